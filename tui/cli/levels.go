package cli

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"tanks/levels"
	"tanks/sim"
	"tanks/tui/text"
	"tanks/tui/userdata"
)

func newLevelsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "levels",
		Short: "List, show, check, generate and edit levels",
		Long: `List, show, check, generate and edit levels.

A LEVEL is a built-in level's name, a path, or the name of a file in your level
folder. Any of them can be played with --level.`,
		Args: rejectArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newLevelsListCommand(), newLevelsShowCommand(), newLevelsCheckCommand(), newLevelsGenerateCommand(), newLevelsEditCommand())
	return cmd
}

// requireLevelArgs accepts 1 to maxCount arguments. A maxCount of 0 means no limit.
func requireLevelArgs(maxCount int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 || maxCount > 0 && len(args) > maxCount {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		return nil
	}
}

func newLevelsListCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the built-in levels and your own",
		Args:  rejectArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			out, directory := cmd.OutOrStdout(), userdata.GetUserPaths().LevelsDirectory
			listLevels(out, "Campaign (coop)", levels.ListBuiltin(sim.Coop))
			listLevels(out, "\nArenas (deathmatch, teams, ctf, survival, hill)", levels.ListBuiltin(sim.Deathmatch))
			userLevels, err := levels.ListDirectory(directory)
			listLevels(out, "\nYours, in "+directory, userLevels)
			if len(userLevels) == 0 && err == nil {
				fmt.Fprintln(out, "    none yet; the editor in the title menu saves there")
			}
			return err
		},
	}
}

func listLevels(out io.Writer, heading string, entries []levels.Entry) {
	fmt.Fprintln(out, heading)
	nameWidth := 0
	for _, entry := range entries {
		nameWidth = max(nameWidth, text.MeasureWidth(entry.Name))
	}
	for _, entry := range entries {
		stage, description := "", entry.Description
		if entry.Stage > 0 {
			stage = fmt.Sprint(entry.Stage)
		}
		if description == "" {
			description = entry.Title
		}
		description = fmt.Sprintf("%5s  %s", fmt.Sprintf("%dx%d", entry.Width, entry.Height), description)
		if entry.Err != nil {
			description = "cannot be played: " + entry.Err.Error()
		}
		line := fmt.Sprintf("%3s %s  %s", stage, text.PadRight(entry.Name, nameWidth), description)
		if width := getTerminalWidth(out); width > 0 {
			line = text.Truncate(line, width)
		}
		fmt.Fprintln(out, line)
	}
}

// getTerminalWidth returns 0 if out is not a terminal.
func getTerminalWidth(out io.Writer) int {
	file, ok := out.(*os.File)
	if !ok {
		return 0
	}
	width, _, _ := term.GetSize(int(file.Fd()))
	return width
}

func newLevelsShowCommand() *cobra.Command {
	var mode sim.Mode
	cmd := &cobra.Command{
		Use:   "show LEVEL",
		Short: "Print a level in the game's own format",
		Example: `  tanks levels show two-bridges
  tanks levels show lagoon --mode coop
  tanks levels show stage-1.json > converted.level`,
		Args:              requireLevelArgs(1),
		ValidArgsFunction: newLevelCompleter(),
		RunE: func(cmd *cobra.Command, args []string) error {
			design, original, err := findDesign(args[0])
			if err == nil && cmd.Flags().Changed("mode") {
				design, err = design.AdaptToMode(mode, 1)
			}
			if err != nil {
				return err
			}
			return printLevel(cmd.OutOrStdout(), &design, original)
		},
	}
	addModeFlag(cmd, &mode, "show the pieces that this `MODE` plays with")
	cmd.Flags().Lookup("mode").DefValue = ""
	return cmd
}

// findDesign parses a level without validating it, and also returns the content of its file.
func findDesign(arg string) (levels.Design, []byte, error) {
	source, err := levels.FindSource(arg, userdata.GetUserPaths().LevelsDirectory)
	if err != nil {
		return levels.Design{}, nil, err
	}
	design, err := levels.Parse(source.Text)
	if err != nil {
		return design, nil, fmt.Errorf("level %s: %w", source.GetLabel(), err)
	}
	return design, source.Text, nil
}

// symbolColors holds the SGR parameters for the symbols of a map.
var symbolColors = map[rune]string{
	'.': "2", '#': "30;43", '^': "33", 'v': "33", '<': "33", '>': "33",
	'@': "30;47", '~': "37;44", '%': "30;42", '-': "30;46", 'E': "1;31",
}

// printLevel writes a level's file. On a terminal the map is colored and
// padded to square cells, which still parses as the same level.
func printLevel(out io.Writer, design *levels.Design, original []byte) error {
	file := string(levels.Reformat(design, original))
	if getTerminalWidth(out) < 2*int(design.Field.Width) || os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" {
		_, err := io.WriteString(out, file)
		return err
	}
	mapStart := strings.LastIndex(file, ":\n") + len(":\n")
	var colored strings.Builder
	for _, symbol := range file[mapStart:] {
		color, isKnown := symbolColors[symbol]
		if !isKnown {
			color = "1"
		}
		if symbol == '\n' {
			colored.WriteRune(symbol)
		} else {
			fmt.Fprintf(&colored, "\x1b[%sm%c \x1b[m", color, symbol)
		}
	}
	_, err := io.WriteString(out, file[:mapStart]+colored.String())
	return err
}

func newLevelsCheckCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "check LEVEL...",
		Short:             "Find the faults in levels, by line and column",
		Args:              requireLevelArgs(0),
		ValidArgsFunction: newLevelCompleter(),
		RunE: func(cmd *cobra.Command, args []string) error {
			invalidCount := 0
			for _, arg := range args {
				if !checkLevel(cmd.OutOrStdout(), arg) {
					invalidCount++
				}
			}
			switch {
			case invalidCount == 0:
				return nil
			case len(args) == 1:
				return errors.New("the level cannot be played")
			}
			return fmt.Errorf("%d of the %d levels cannot be played", invalidCount, len(args))
		},
	}
}

// checkLevel prints each diagnostic as FILE:LINE:COLUMN, so that editors can jump to it.
func checkLevel(out io.Writer, arg string) (isPlayable bool) {
	source, err := levels.FindSource(arg, userdata.GetUserPaths().LevelsDirectory)
	if err != nil {
		fmt.Fprintln(out, levels.CleanText(err.Error()))
		return false
	}
	design, diagnostics, warnings := levels.Check(source.Text)
	for _, warning := range warnings {
		fmt.Fprintf(out, "%s:%d:%d: warning: %s\n", source.GetLabel(), warning.Line, warning.Column, warning.Message)
	}
	for _, diagnostic := range diagnostics {
		fmt.Fprintf(out, "%s:%d:%d: %s\n", source.GetLabel(), diagnostic.Line, diagnostic.Column, diagnostic.Message)
	}
	if len(diagnostics) > 0 {
		return false
	}
	var modes []string
	for _, mode := range levels.Modes {
		if _, err := design.AdaptToMode(mode, 1); err != nil {
			fmt.Fprintf(out, "%s: %v\n", source.GetLabel(), err)
		} else {
			modes = append(modes, mode.String())
		}
	}
	if len(modes) > 0 {
		fmt.Fprintf(out, "%s: ok, %dx%d tiles, plays in %s\n",
			source.GetLabel(), design.Field.Width/2, design.Field.Height/2, strings.Join(modes, ", "))
	}
	return len(modes) > 0
}

func newLevelsGenerateCommand() *cobra.Command {
	var (
		mode  sim.Mode
		seed  uint64
		stage uint16
	)
	cmd := &cobra.Command{
		Use:     "generate",
		Short:   "Print a new level, as --level random makes them",
		Example: "  tanks levels generate --mode ctf --seed 7 > mine.level",
		Args:    rejectArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if stage == 0 {
				return errors.New("--stage counts from 1")
			}
			if !cmd.Flags().Changed("seed") {
				const seedLimit = 1_000_000
				seed = rand.Uint64N(seedLimit)
			}
			design := levels.Generate(mode, int(stage), seed)
			design.Comments = []string{fmt.Sprintf("tanks levels generate --mode %v --stage %d --seed %d", mode, stage, seed)}
			return printLevel(cmd.OutOrStdout(), &design, nil)
		},
	}
	addModeFlag(cmd, &mode, "the `MODE` to make it for")
	cmd.Flags().Uint64Var(&seed, "seed", 0, "the same `N` gives the same level (default: any)")
	cmd.Flags().Uint16Var(&stage, "stage", 1, "make it as hard as stage `N` of co-op")
	return cmd
}
