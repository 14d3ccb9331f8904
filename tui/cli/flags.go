package cli

import (
	"encoding"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tanks/levels"
	"tanks/sim"
	"tanks/transport/lockstep"
	"tanks/transport/match"
	"tanks/tui/userdata"
)

// playerFlags are shared by play, host and join.
type playerFlags struct {
	name, recordPath, listenAddress string
	isHeadless                      bool
}

func (f *playerFlags) registerFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.name, "name", "", "the `NAME` that others see (default: from the settings, or your login name)")
	flags.StringVar(&f.recordPath, "record", "", "record to this `FILE`, in place of the replay directory")
	cmd.RegisterFlagCompletionFunc("record", completePaths)
	flags.BoolVar(&f.isHeadless, "headless", false, "use no terminal: a bot drives, and JSON lines are printed")
}

// setupFlags are shared by play and host.
type setupFlags struct {
	setup     match.Setup
	level     string
	playlist  []string
	timeLimit time.Duration
}

func (f *setupFlags) registerFlags(cmd *cobra.Command, defaultBotsText string) {
	flags, s := cmd.Flags(), &f.setup
	addModeFlag(cmd, &s.Mode, "the `MODE`")
	addChoiceFlag(cmd, &s.Difficulty, "difficulty", "co-op's `DIFFICULTY`", "easy", "normal", "hard")
	addChoiceFlag(cmd, &s.Drops, "drops", "the `SET` of drops", "all", "classic", "off")
	addChoiceFlag(cmd, &s.Skill, "skill", "the bots' `SKILL`", "easy", "normal", "hard")
	flags.StringVar(&f.level, "level", "", "a `LEVEL`'s name, a file, or random (default: the campaign, or the arenas in turn)")
	flags.StringSliceVar(&f.playlist, "playlist", nil, "play these `ROUNDS` in turn: all, or modes with optional levels, such as hill,ctf:random")
	flags.IntVar(&s.WinTarget, "series", s.GetWinTarget(), "make the first to win `N` versus rounds the champion; 1 for single rounds")
	flags.BoolVar(&s.AllowsUnevenTeams, "uneven-teams", false, "add no bot to a smaller team, and let none drive for a player who has left")
	flags.IntVar(&s.Stage, "stage", 1, "start from stage `N` of the campaign")
	flags.IntVar(&s.BotCount, "bots", 0, "fill `N` free seats with bots"+defaultBotsText)
	flags.IntVar(&s.ScoreLimit, "score-limit", 0, "end a versus round at a score of `N` (default: the mode's)")
	flags.DurationVar(&f.timeLimit, "time-limit", 0, "end a versus round after this `TIME`, such as 90s or 10m (default: the mode's)")
	flags.Uint64Var(&s.Seed, "seed", 0, "fix the levels, the drops, the enemies and the bots by the number `N`")
	flags.Uint32Var((*uint32)(&s.FrameLimit), "frames", 0, "end the match after exactly `N` frames, at 30 a second")
	cmd.RegisterFlagCompletionFunc("playlist", cobra.FixedCompletions([]string{"all"}, cobra.ShellCompDirectiveNoFileComp))
	cmd.RegisterFlagCompletionFunc("level", newLevelCompleter(levels.RandomName))
}

// buildSetup returns the validated setup that the flags specify.
func (f *setupFlags) buildSetup(cmd *cobra.Command) (setup match.Setup, err error) {
	setup = f.setup
	if !cmd.Flags().Changed("seed") {
		setup.Seed = rand.Uint64()
	}
	if f.timeLimit != 0 && (f.timeLimit < time.Second || f.timeLimit > 24*time.Hour) {
		return setup, errors.New("--time-limit must be from 1s to 24h")
	}
	setup.TimeLimit = sim.Frame(f.timeLimit / lockstep.FrameTime)
	if len(f.playlist) > 0 && cmd.Flags().Changed("mode") {
		return setup, errors.New("a --playlist sets the --mode of each round: give one or the other")
	}
	if setup.Playlist, err = parsePlaylist(f.playlist); err != nil {
		return setup, err
	}
	setup.Mode = setup.PlanRound(match.Rotation{}).Mode
	if setup.Level, err = levels.ResolveSelection(f.level, setup.Mode, userdata.GetUserPaths().LevelsDirectory); err != nil {
		return setup, err
	}
	return setup, setup.Validate()
}

type textValue interface {
	encoding.TextMarshaler
	encoding.TextUnmarshaler
}

// addChoiceFlag adds a flag that accepts one of choices, with shell completion.
func addChoiceFlag(cmd *cobra.Command, value textValue, name, description string, choices ...string) {
	cmd.Flags().TextVar(value, name, value, description+": "+strings.Join(choices, ", "))
	cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

func addModeFlag(cmd *cobra.Command, mode *sim.Mode, description string) {
	var names []string
	for _, candidate := range levels.Modes {
		names = append(names, candidate.String())
	}
	addChoiceFlag(cmd, mode, "mode", description, names...)
}

// completePaths makes the shell complete paths, which the root command disables by default.
var completePaths = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)

// newLevelCompleter completes level names and extraNames. The shell completes paths.
func newLevelCompleter(extraNames ...string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, input string) ([]cobra.Completion, cobra.ShellCompDirective) {
		userLevels, _ := levels.ListDirectory(userdata.GetUserPaths().LevelsDirectory)
		names := slices.Clone(extraNames)
		for _, entry := range slices.Concat(levels.ListBuiltin(sim.Coop), levels.ListBuiltin(sim.Deathmatch), userLevels) {
			names = append(names, cobra.CompletionWithDesc(entry.Name, entry.Description))
		}
		// A shell falls back to paths only if no name matches.
		return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, input) }), cobra.ShellCompDirectiveDefault
	}
}
