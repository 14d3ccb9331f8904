package cli

import "github.com/spf13/cobra"

// GetCommandTree returns the root command, for the manual generator.
func GetCommandTree() *cobra.Command { return newRootCommand() }
