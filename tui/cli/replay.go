package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"tanks/sim/replay/store"
	"tanks/sim/sanitize"
	"tanks/tui"
	"tanks/tui/arena"
	"tanks/tui/terminal"
	"tanks/tui/userdata"
)

func newReplayCommand() *cobra.Command {
	var verify bool
	cmd := &cobra.Command{
		Use:   "replay [FILE]",
		Short: "List recorded matches, or watch one",
		Long: `List recorded matches, or watch one.

FILE is a path, or a name from the list. In the viewer, ? shows the keys.`,
		ValidArgsFunction: completeReplays,
		RunE: func(cmd *cobra.Command, args []string) error {
			directory := userdata.GetUserPaths().ReplaysDirectory
			switch {
			case len(args) > 1:
				return fmt.Errorf("tanks replay takes one FILE, and was given %d", len(args))
			case len(args) == 0 && verify:
				return errors.New("--verify needs a FILE; tanks replay lists them")
			case len(args) == 0:
				return listReplays(cmd.OutOrStdout(), directory)
			}
			path, err := findReplay(args[0], directory)
			switch {
			case err != nil:
				return err
			case verify:
				return verifyReplay(cmd.OutOrStdout(), path)
			}
			return watchReplay(path)
		},
	}
	cmd.Flags().BoolVar(&verify, "verify", false, "run it with no screen, check every hash, and print its last JSON line")
	return cmd
}

// findReplay searches the working directory and then directory, with and without the extension.
func findReplay(arg, directory string) (string, error) {
	for _, path := range []string{arg, filepath.Join(directory, arg)} {
		for _, path := range []string{path, path + store.Extension} {
			if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
				return path, nil
			}
		}
	}
	return "", fmt.Errorf("there is no recording or file called %q; `tanks replay` lists the recordings", arg)
}

// completeReplays completes the names in the replay directory. The shell completes paths.
func completeReplays(_ *cobra.Command, _ []string, input string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	files, _ := os.ReadDir(userdata.GetUserPaths().ReplaysDirectory)
	for _, file := range files {
		if strings.HasPrefix(file.Name(), input) {
			names = append(names, file.Name())
		}
	}
	return names, cobra.ShellCompDirectiveDefault
}

func listReplays(out io.Writer, directory string) error {
	entries, err := store.ListDirectory(directory)
	if err != nil {
		return err
	}
	if len(entries) == 0 {
		_, err := fmt.Fprintf(out, "No recordings yet. Every match that you play is recorded in %s\n", directory)
		return err
	}
	const maxFileName = 255
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "In %s, newest first:\n", directory)
	for _, e := range entries {
		name := sanitize.CleanLine(filepath.Base(e.Path), maxFileName)
		if e.Err != nil {
			fmt.Fprintf(table, "%s\t-\t%s\n", name, sanitize.CleanLine(e.Err.Error(), maxFileName))
			continue
		}
		description := e.Title + ": " + strings.Join(e.PlayerNames, ", ")
		if e.IsTruncated {
			description += " (cut off)"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", name, arena.FormatDuration(e.FrameCount), description)
	}
	return table.Flush()
}

func verifyReplay(out io.Writer, path string) error {
	r, err := store.LoadReplay(path)
	if err != nil {
		return err
	}
	world, err := r.Verify()
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if !r.Ended {
		printWarning(fmt.Sprintf("%s was cut off at frame %d, and is sound up to there", path, world.Frame))
	}
	return printEvent(out, newEndEvent(world, r.Stats))
}

func watchReplay(path string) error {
	r, err := store.LoadReplay(path)
	if err != nil {
		return err
	}
	err = runApp(func(app *tui.App) error {
		app.OpenViewer(r)
		return nil
	})
	if errors.Is(err, terminal.ErrNoTerminal) {
		return errors.New("no terminal to draw on: watch the replay in one, or check it with --verify")
	}
	return err
}
