package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"

	"github.com/spf13/cobra"

	"tanks/levels"
	"tanks/sim"
	"tanks/tui"
	"tanks/tui/userdata"
)

func newLevelsEditCommand() *cobra.Command {
	var from string
	cmd := &cobra.Command{
		Use:   "edit FILE",
		Short: "Paint a level with keys and mouse, and try it",
		Long: `Paint a level with keys and mouse, and try it.

FILE is a path, which need not exist yet, or the name of a level in your folder.`,
		Example: `  tanks levels edit mine.level
  tanks levels edit mine.level --from lagoon`,
		Args:              requireLevelArgs(1),
		ValidArgsFunction: completePaths,
		RunE: func(_ *cobra.Command, args []string) error {
			path, err := resolveEditPath(args[0])
			if err != nil {
				return err
			}
			return runApp(func(app *tui.App) error {
				if from != "" {
					if err := copyLevel(from, path); err != nil {
						return err
					}
				}
				return app.OpenEditor(path, nil)
			})
		},
	}
	cmd.Flags().StringVar(&from, "from", "", "start a new file as a copy of this `LEVEL`, or of a random one")
	cmd.RegisterFlagCompletionFunc("from", newLevelCompleter(levels.RandomName))
	return cmd
}

func resolveEditPath(arg string) (string, error) {
	source, err := levels.FindSource(arg, userdata.GetUserPaths().LevelsDirectory)
	switch {
	case arg == "":
		return "", errors.New("the file's name is empty")
	case errors.Is(err, fs.ErrNotExist):
		return arg, nil
	case err == nil && !source.IsFile:
		return "", fmt.Errorf("%s is built in; edit a copy with: tanks levels edit mine.level --from %[1]s", source.Name)
	}
	return source.Name, err
}

// copyLevel writes a level to a file that does not exist yet.
func copyLevel(from, path string) error {
	design := levels.Generate(sim.Coop, 1, rand.Uint64())
	var original []byte
	if from != levels.RandomName {
		var err error
		if design, original, err = findDesign(from); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already; leave out --from to edit it", path)
	} else if err != nil {
		return err
	}
	_, err = file.Write(levels.Reformat(&design, original))
	return errors.Join(err, file.Close())
}
