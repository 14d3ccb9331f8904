package play

import (
	"fmt"
	"math"

	"tanks/sim"
	"tanks/transport/match"
	"tanks/tui/controls"
	"tanks/tui/page/options"
	"tanks/tui/ui"
)

// hasPauseMenu is false for the other players, whose driving keys would operate it by accident.
func (b *battle) hasPauseMenu() bool {
	return b.view.Confirmed.Paused && b.isLocalSeat(b.view.Confirmed.PausedBy)
}

func (b *battle) buildPauseItems() []ui.MenuItem {
	items := []ui.MenuItem{{Label: "Resume", OnSelect: func() { b.room.SetPaused(false) }}}
	if b.view.IsLeader && b.view.Confirmed.Phase <= sim.Playing {
		items = append(items, ui.MenuItem{Label: "Restart", OnSelect: b.confirmRestart})
	}
	items = append(items, ui.MenuItem{Label: "Settings", OnSelect: b.openSettings})
	items = append(items, b.buildSeatingItems()...)
	return append(items, ui.MenuItem{Label: "Leave", OnSelect: func() { b.confirmLeave() }})
}

func (b *battle) confirmRestart() {
	title, message := "Restart the round?", "It does not count towards the standings."
	if b.view.Confirmed.Mode == sim.Coop {
		title, message = "Restart the stage?", "You begin it with new lives, no stars and no score."
	}
	b.Stack.ShowConfirmation(title, message, "Restart", "Cancel", b.room.RestartRound)
}

func (p *MatchPage) openSettings() {
	options.OpenMatchSettings(p.Stack, p.console, func() {
		p.controls.SetConfig(p.console.Settings.Controls)
		p.battle.hintKey = hintKey{}
	})
}

func (b *battle) drawPauseMenu(r ui.Region) {
	const width = 24
	lines := []ui.Line{{ui.NewSpan("by "+b.getSeatName(b.view.Confirmed.PausedBy), ui.Plain)}}
	for _, hint := range formatPauseHints(b.view, b.controls.GetKeyName(controls.Pause)) {
		lines = append(lines, ui.Line{ui.NewSpan(hint, ui.Dim)})
	}
	items := b.buildPauseItems()
	body := r.DrawDialogFrame("PAUSED", width, len(lines)+1+len(items))
	for y, line := range lines {
		body.DrawCentered(y, line...)
	}
	b.pauseMenu.Draw(body.SkipRows(len(lines)+1), items)
}

// formatPauseHints says how and when a pause ends. A spectator cannot resume.
func formatPauseHints(view *match.View, pauseKey string) (hints []string) {
	if len(view.LocalSeats) > 0 && pauseKey != "" {
		hints = append(hints, pauseKey+" resumes")
	}
	if view.PauseRemaining > 0 {
		hints = append(hints, fmt.Sprintf("ends in %.0f s", math.Ceil(view.PauseRemaining.Seconds())))
	}
	return hints
}
