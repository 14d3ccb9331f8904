// Package setup holds the pages that choose what to play, and the form that they share with the lobby.
package setup

import (
	"fmt"
	"slices"
	"strconv"

	"tanks/levels"
	"tanks/sim"
	"tanks/sim/bot"
	"tanks/transport/match"
	"tanks/tui/arena"
	"tanks/tui/page"
	"tanks/tui/ui"
)

var (
	difficulties = []sim.Difficulty{sim.Easy, sim.Normal, sim.Hard}
	skills       = []bot.Skill{bot.Easy, bot.Normal, bot.Hard}
)

// Form edits a match.Setup.
type Form struct {
	Setup match.Setup
	// OnChanged, if not nil, is called after each edit.
	OnChanged  func()
	IsReadOnly bool

	stack      *ui.Stack
	console    *page.Console
	recordsErr error // from LoadRecords; nil once it has been reported

	// The user's levels are read only when they are selected, because validating hundreds is slow.
	filePaths []string
	fileIndex int              // of fileLevel in filePaths
	fileLevel levels.Selection // the last one read
	// externalLevels came from --level or from another player, and stay selectable.
	externalLevels []levels.Selection
}

// NewForm offers the levels in levelsDirectory too, unless that is empty.
func NewForm(stack *ui.Stack, console *page.Console, levelsDirectory string, setup match.Setup) *Form {
	f := &Form{Setup: setup, stack: stack, console: console}
	f.recordsErr = console.LoadRecords()
	f.filePaths, _ = levels.ListFiles(levelsDirectory) // the level list reports the error
	return f
}

// ReportUnreadableProgress posts one notice if the form offers the campaign without the player's progress.
func (f *Form) ReportUnreadableProgress(stack *ui.Stack) {
	if f.recordsErr != nil && page.IsCampaign(&f.Setup) {
		stack.PostNotice("Cannot read your progress: " + stack.ExplainError(f.recordsErr))
		f.recordsErr = nil
	}
}

// BuildItems returns one item for each setting that applies.
func (f *Form) BuildItems() []ui.MenuItem {
	s := &f.Setup
	items := []ui.MenuItem{
		{Label: "Mode", Value: arena.GetModeName(s.Mode), OnChange: f.changeMode, Description: page.ModeGoals[s.Mode]},
		{Label: "Level", Value: f.getLevelName(), OnChange: f.changeLevel, Description: "Random makes a new level for each round. Levels from the editor come last."},
	}
	if len(s.Playlist) > 0 {
		items[0].Value, items[0].Description = "Playlist", "A different mode in each round."
		items = slices.Insert(items, 1, ui.MenuItem{
			Label: "Playlist", Value: fmt.Sprint(len(s.Playlist), " in turn"), OnSelect: f.openPlaylist,
			Description: "Enter shows the modes and levels, which are played in turn.",
		})
	}
	if page.IsCampaign(s) && max(f.countUnlockedStages(), s.Stage) > 1 {
		items = append(items, ui.MenuItem{
			Label: "Stage", Value: strconv.Itoa(max(s.Stage, 1)), Description: "Clear a stage to open the next.",
			OnChange: func(step int) { s.Stage = 1 + ui.WrapIndex(max(s.Stage, 1)-1+step, f.countUnlockedStages()) },
		})
	}
	if s.Mode == sim.Coop {
		items = append(items, f.buildDifficultyItem())
	} else {
		items = append(items, f.buildVersusItems()...)
	}
	items = append(items, ui.MenuItem{
		Label: "Bots", Value: strconv.Itoa(s.BotCount), Description: "Bots take seats that people leave free.",
		OnChange: func(step int) { s.BotCount = ui.WrapIndex(s.BotCount+step, sim.MaxSeats) },
	})
	if s.BotCount > 0 || HasTeamRound(s) && !s.AllowsUnevenTeams {
		items = append(items, ui.MenuItem{
			Label: "Bot skill", Value: ui.Capitalize(s.Skill.String()), Description: "How well the bots play.",
			OnChange: func(step int) { s.Skill = ui.CycleValue(skills, s.Skill, step) },
		})
	}
	for i, original := range items {
		items[i].OnChange = nil
		if original.OnChange != nil && !f.IsReadOnly {
			items[i].OnChange = func(step int) {
				original.OnChange(step)
				f.notifyChanged()
			}
		}
	}
	return items
}

func (f *Form) notifyChanged() {
	if f.OnChanged != nil {
		f.OnChanged()
	}
}

func (f *Form) buildDifficultyItem() ui.MenuItem {
	s := &f.Setup
	return ui.MenuItem{
		Label: "Difficulty", Value: ui.Capitalize(s.Difficulty.String()), Description: "How hard the enemies press. Each difficulty keeps its own progress.",
		OnChange: func(step int) {
			s.Difficulty = ui.CycleValue(difficulties, s.Difficulty, step)
			s.Stage = min(s.Stage, f.countUnlockedStages())
		},
	}
}

func (f *Form) changeMode(step int) {
	s := &f.Setup
	previousMode := s.Mode
	playlistIndex, index := len(levels.Modes), slices.Index(levels.Modes, s.Mode) // the playlist follows the modes
	if len(s.Playlist) > 0 {
		index = playlistIndex
	}
	s.Playlist, s.Stage, s.ScoreLimit = nil, 1, 0
	if index = ui.WrapIndex(index+step, playlistIndex+1); index == playlistIndex {
		s.Playlist, s.TimeLimit = match.NewFullPlaylist(), 0
		s.Mode = s.Playlist[0].Mode
	} else {
		s.Mode = levels.Modes[index]
	}
	if (previousMode == sim.Coop) != (s.Mode == sim.Coop) && s.Level.Name != levels.RandomName {
		s.Level.Name = "" // co-op and versus have separate built-in levels
	}
}

func (f *Form) changeLevel(step int) {
	s := &f.Setup
	isCustom := len(s.Level.Custom) > 0
	isFile := isCustom && s.Level.Equal(f.fileLevel)
	if isCustom && !isFile && !slices.ContainsFunc(f.externalLevels, s.Level.Equal) {
		f.externalLevels = append(f.externalLevels, s.Level)
	}
	choices := []levels.Selection{{}, {Name: levels.RandomName}}
	if s.Mode != sim.Coop {
		for _, entry := range levels.ListBuiltin(s.Mode) {
			choices = append(choices, levels.Selection{Name: entry.Name})
		}
	}
	choices = append(choices, f.externalLevels...)
	index := slices.IndexFunc(choices, s.Level.Equal) // the files follow choices
	if isFile {
		index = len(choices) + f.fileIndex
	}
	for s.Stage = 1; ; { // skips the files that are invalid, or do not suit the mode
		if index = ui.WrapIndex(index+step, len(choices)+len(f.filePaths)); index < len(choices) {
			s.Level = choices[index]
			return
		}
		if level, err := levels.ResolveSelection(f.filePaths[index-len(choices)], s.Mode, ""); err == nil {
			s.Level, f.fileLevel, f.fileIndex = level, level, index-len(choices)
			return
		}
	}
}

func (f *Form) getLevelName() string {
	if page.IsCampaign(&f.Setup) {
		return "Campaign"
	}
	return f.Setup.Level.String()
}

func (f *Form) countUnlockedStages() int { return f.console.CountUnlockedStages(f.Setup.Difficulty) }
