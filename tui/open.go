package tui

import (
	"math/rand/v2"

	"tanks/levels"
	"tanks/sim"
	"tanks/sim/replay"
	"tanks/transport/match"
	"tanks/transport/room"
	"tanks/tui/controls"
	"tanks/tui/page"
	"tanks/tui/page/editor"
	"tanks/tui/page/play"
	"tanks/tui/page/viewer"
)

// getLevelsDirectory returns "" if the App has no access to files.
func (a *App) getLevelsDirectory() string {
	if a.config.Paths == nil {
		return ""
	}
	return a.config.Paths.LevelsDirectory
}

func (a *App) openOnlineMatch(entered *room.Room, input *controls.Controls) {
	play.OpenMatch(a.Stack, a.console, play.Config{Room: entered, Controls: input, LevelsDirectory: a.getLevelsDirectory(), SavesRecords: true})
}

// StartLocalMatch starts a match for playerCount people at this keyboard.
func (a *App) StartLocalMatch(setup match.Setup, playerCount int) error {
	return a.openLocalMatch(a.config.LocalRoom, setup, playerCount, true)
}

// startTestMatch plays a level from the editor, with no recording and no high score.
func (a *App) startTestMatch(level levels.Selection, mode sim.Mode) error {
	setup := match.Setup{Mode: mode, Level: level, BotCount: page.GetDefaultBotCount(mode, 1), Seed: rand.Uint64()}
	return a.openLocalMatch(room.Config{}, setup, 1, false)
}

func (a *App) openLocalMatch(config room.Config, setup match.Setup, playerCount int, savesRecords bool) error {
	options, input := a.console.NewMatchOptions(playerCount)
	started, err := room.StartLocal(config, options, setup)
	if err == nil {
		play.OpenMatch(a.Stack, a.console, play.Config{Room: started, Controls: input, SavesRecords: savesRecords})
	}
	return err
}

// OpenEditor opens the level editor on path, which need not exist. It calls onClose when the user leaves.
func (a *App) OpenEditor(path string, onClose func()) error {
	_, err := editor.Open(a.Stack, path, editor.Config{GetRenderMode: a.console.GetRenderMode, StartTestMatch: a.startTestMatch, OnExit: onClose})
	return err
}

func (a *App) OpenViewer(recording *replay.Replay) {
	viewer.Open(a.Stack, recording, a.console.GetRenderMode)
}
