package cli

import (
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"tanks/transport/match"
)

// addLogFlag adds --log to root and its subcommands. Before a command runs, it sets the default
// logger, which compose.go passes to the libraries.
func addLogFlag(root *cobra.Command) {
	path := root.PersistentFlags().String("log", "", "append diagnostics to this `FILE`; it gets no chat and no join code")
	root.RegisterFlagCompletionFunc("log", completePaths)
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		if *path == "" {
			slog.SetDefault(slog.New(slog.DiscardHandler))
			return nil
		}
		// The file is private because it names peers' addresses. It is unbuffered, and stays open until exit.
		file, err := os.OpenFile(*path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return fmt.Errorf("cannot log to %s: %w", *path, errors.Unwrap(err))
		}
		slog.SetDefault(slog.New(slog.NewTextHandler(file, &slog.HandlerOptions{Level: slog.LevelDebug})))
		slog.Info("started", "command", cmd.CommandPath(), "version", getBuildVersion(), "compatibility", match.Version)
		return nil
	}
}
