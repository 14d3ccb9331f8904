package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"tanks/transport/match"
)

// version is set by a release build, with -ldflags "-X tanks/tui/cli.version=...".
var version string

func getBuildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "(devel)"
}

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  rejectArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			fmt.Fprintf(cmd.OutOrStdout(), "tanks %s (%s, %s/%s)\n", getBuildVersion(), match.Version, runtime.GOOS, runtime.GOARCH)
			return nil
		},
	}
}
