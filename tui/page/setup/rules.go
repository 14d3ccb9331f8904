package setup

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gdamore/tcell/v2"

	"tanks/sim"
	"tanks/transport/match"
	"tanks/tui/arena"
	"tanks/tui/ui"
)

var (
	dropSets         = []sim.DropSet{sim.AllDrops, sim.ClassicDrops, sim.NoDrops}
	scoreLimits      = []int{1, 2, 3, 5, 10, 15, 20, 30, 50, 100}
	timeLimitMinutes = []int{1, 2, 3, 5, 10, 15, 20, 30, 60}
	winTargets       = []int{1, 2, 3, 4, 5, 7, 10}
)

const framesPerMinute = 60 * sim.FramesPerSecond

// getLimits returns zero for a limit that does not apply, or that each mode of a playlist sets.
func getLimits(s *match.Setup) (scoreLimit int, timeLimit sim.Frame) {
	if len(s.Playlist) > 0 {
		return s.ScoreLimit, s.TimeLimit
	}
	defaults := sim.DefaultRules(s.Mode, s.Difficulty, 1)
	if s.Mode.HasScoreLimit() {
		scoreLimit = cmp.Or(s.ScoreLimit, int(defaults.ScoreLimit))
	}
	return scoreLimit, cmp.Or(s.TimeLimit, defaults.TimeLimit)
}

func formatSeries(s *match.Setup) string {
	if s.GetWinTarget() == 1 {
		return "Off"
	}
	return fmt.Sprintf("First to %d", s.GetWinTarget())
}

// buildVersusItems returns the items that co-op lacks.
func (f *Form) buildVersusItems() []ui.MenuItem {
	s := &f.Setup
	items := []ui.MenuItem{{
		Label: "Series", Value: formatSeries(s), Description: "The first to win this many rounds is the champion.",
		OnChange: func(step int) { s.WinTarget = ui.CycleValue(winTargets, s.GetWinTarget(), step) },
	}}
	scoreLimit, timeLimit := getLimits(s)
	if scoreLimit > 0 {
		items = append(items, ui.MenuItem{
			Label: "Score limit", Value: strconv.Itoa(scoreLimit), Description: "The first to reach this score wins the round.",
			OnChange: func(step int) { s.ScoreLimit = ui.CycleValue(scoreLimits, scoreLimit, step) },
		})
	}
	if timeLimit > 0 {
		items = append(items, ui.MenuItem{
			Label: "Time limit", Value: arena.FormatDuration(timeLimit), Description: "When time is up, the best score wins.",
			OnChange: func(step int) {
				s.TimeLimit = framesPerMinute * sim.Frame(ui.CycleValue(timeLimitMinutes, int(timeLimit/framesPerMinute), step))
			},
		})
	}
	items = append(items, ui.MenuItem{
		Label: "Drops", Value: ui.Capitalize(s.Drops.String()), Description: "Classic leaves out mines, ricochet shots, the laser and speed.",
		OnChange: func(step int) { s.Drops = ui.CycleValue(dropSets, s.Drops, step) },
	})
	if HasTeamRound(s) {
		items = append(items, ui.MenuItem{
			Label: "Even teams", Value: ui.FormatOnOff(!s.AllowsUnevenTeams), Description: "A bot joins the smaller team, and drives for a player who leaves.",
			OnChange: func(int) { s.AllowsUnevenTeams = !s.AllowsUnevenTeams },
		})
	}
	return items
}

// HasTeamRound reports whether any round of s is played in teams.
func HasTeamRound(s *match.Setup) bool {
	return s.Mode.HasTeams() || slices.ContainsFunc(s.Playlist, func(e match.PlaylistEntry) bool { return e.Mode.HasTeams() })
}

// BuildSummaryItems is BuildItems for a page that is short of rows: in a versus mode, one item
// summarizes the less common settings, and opens them in a dialog.
func (f *Form) BuildSummaryItems() []ui.MenuItem {
	if f.Setup.Mode == sim.Coop {
		return f.BuildItems()
	}
	items := slices.DeleteFunc(f.BuildItems(), func(item ui.MenuItem) bool { return !f.isInSummary(item) })
	return append(items, ui.MenuItem{
		Label: "Rules", Value: f.summarizeRules(), OnSelect: f.openRules, Description: "The series, the limits, the drops and the bots' skill.",
	})
}

func (f *Form) isInSummary(item ui.MenuItem) bool {
	return slices.Contains([]string{"Mode", "Playlist", "Bots"}, item.Label) || item.Label == "Level" && len(f.Setup.Playlist) == 0
}

func (f *Form) summarizeRules() string {
	s := &f.Setup
	var parts []string
	if s.GetWinTarget() > 1 {
		parts = append(parts, fmt.Sprint(s.GetWinTarget(), " wins"))
	}
	scoreLimit, timeLimit := getLimits(s)
	if scoreLimit > 0 {
		parts = append(parts, fmt.Sprint("score ", scoreLimit))
	}
	if timeLimit > 0 {
		parts = append(parts, arena.FormatDuration(timeLimit))
	}
	if s.Drops != sim.AllDrops || len(parts) == 0 {
		parts = append(parts, "drops "+s.Drops.String())
	}
	return strings.Join(parts, ", ")
}

func (f *Form) openRules() {
	const width, descriptionHeight = 40, 5
	var (
		menu   ui.Menu
		dialog *ui.Page
	)
	buildItems := func() []ui.MenuItem { return slices.DeleteFunc(f.BuildItems(), f.isInSummary) }
	dialog = f.stack.NewOverlay(func(r ui.Region) {
		if items := buildItems(); f.IsReadOnly {
			menu.Draw(r.DrawDialogFrame("Rules", width, len(items), ui.BackHint), items)
		} else {
			menu.DrawWithDescription(r.DrawDialogFrame("Rules", width, len(items)+descriptionHeight, ui.SelectHint, ui.ChangeHint, ui.BackHint), items)
		}
	}, func(event *tcell.EventKey) {
		if ui.IsBackKey(event) {
			dialog.Close()
		} else {
			menu.HandleKey(event, buildItems())
		}
	})
	dialog.Open()
}
