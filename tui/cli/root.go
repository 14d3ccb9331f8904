// Package cli is the command line and the program's composition root: it connects the other
// packages to each other and to the user's files (compose.go), and prints their errors.
package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"unicode"

	"github.com/spf13/cobra"

	"tanks/transport/server"
	"tanks/tui"
	"tanks/tui/advice"
	"tanks/tui/terminal"
)

// Main runs the command in os.Args and returns the exit status.
func Main() int {
	cobra.MousetrapHelpText = "" // on Windows, a double click opens the menu
	err := newRootCommand().Execute()
	if signalErr, ok := errors.AsType[terminal.SignalError](err); ok {
		number, _ := signalErr.Signal.(syscall.Signal)
		return 128 + int(number) // as a shell reports it
	}
	if configErr, ok := errors.AsType[*server.ConfigError](err); ok {
		for line := range strings.Lines(configErr.Error()) {
			printWarning(line)
		}
		return 1
	}
	if err != nil {
		printWarning(advice.Explain(err, advice.CommandLine))
		return 1
	}
	return 0
}

// printWarning writes message to standard error as one line without control characters.
func printWarning(message string) {
	fields := strings.FieldsFunc(message, func(r rune) bool { return r == ' ' || unicode.IsControl(r) })
	fmt.Fprintln(os.Stderr, "tanks:", strings.Join(fields, " "))
}

func newRootCommand() *cobra.Command {
	var player playerFlags
	root := &cobra.Command{
		Use:   "tanks",
		Short: "A multiplayer tank battle for the terminal",
		Long: `A multiplayer tank battle for the terminal.

With no command it opens the menu, from which everything can be reached.`,
		Version:                    getBuildVersion(),
		SilenceErrors:              true,
		SilenceUsage:               true,
		SuggestionsMinimumDistance: 2,
		Args:                       rejectArguments,
		RunE: func(*cobra.Command, []string) error {
			return player.runApp(func(app *tui.App) error {
				app.OpenTitleMenu()
				return nil
			})
		},
	}
	root.Flags().StringVar(&player.listenAddress, "listen", "", "keep games from the menu to this `ADDR:PORT` (default: every interface)")
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	addLogFlag(root)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(newPlayCommand(), newHostCommand(), newJoinCommand(), newServeCommand(), newReplayCommand(),
		newLevelsCommand(), newDoctorCommand(), newVersionCommand())
	return root
}

func rejectArguments(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return nil
	case !cmd.HasSubCommands():
		return fmt.Errorf("%s takes flags only, not %q; see %[1]s --help", cmd.CommandPath(), args[0])
	case len(cmd.SuggestionsFor(args[0])) > 0:
		return fmt.Errorf("there is no command %q; did you mean %s %s?", args[0], cmd.CommandPath(), cmd.SuggestionsFor(args[0])[0])
	}
	return fmt.Errorf("there is no command %q; see %s --help", args[0], cmd.CommandPath())
}
