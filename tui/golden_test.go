package tui

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"tanks/levels"
	"tanks/sim"
	"tanks/sim/bot"
	"tanks/transport/match"
	"tanks/transport/room"
	"tanks/tui/internal/termtest"
	"tanks/tui/settings"
	"tanks/tui/userdata"
)

var shouldUpdate = flag.Bool("update", false, "rewrite the golden screens in testdata/screens")

// goldenDirectory is absolute because the golden tests change the working directory.
var goldenDirectory, _ = filepath.Abs(filepath.Join("testdata", "screens"))

// assertGolden compares the screen with testdata/screens/name.txt.
func (h *appHarness) assertGolden(name string) {
	h.Helper()
	result := make(chan string, 1)
	synctest.Wait()
	h.app.loop.Post(func() { result <- termtest.FormatScreen(h.app.console.Screen) })
	actual, path := <-result, filepath.Join(goldenDirectory, name+".txt")
	if *shouldUpdate {
		writeUserFile(h.T, path, actual)
	}
	if expected, err := os.ReadFile(path); err != nil || string(expected) != actual {
		h.Errorf("screen differs from %s (read error: %v); if that is intended, run with -update\nactual:\n%s", path, err, actual)
	}
}

// runGoldenTest runs test on the title menu, with relative paths because some screens show them.
func runGoldenTest(t *testing.T, test func(*appHarness)) {
	t.Chdir(t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		h := startApp(t, "mira", userdata.NewPathsUnder("home"), room.Config{ListenAddress: "127.0.0.1:0"}, (*App).OpenTitleMenu)
		defer h.quitApp()
		test(h)
	})
}

// startMatch starts a local match, and offsets the test's clock from the frame ticks.
func (h *appHarness) startMatch(setup match.Setup) {
	h.app.loop.Post(func() { makeMatchOpener(setup)(h.app) })
	time.Sleep(time.Millisecond)
}

func TestGoldenMenus(t *testing.T) {
	runGoldenTest(t, func(h *appHarness) {
		h.assertGolden("title")
		h.resizeWindow(56, 16)
		h.assertGolden("title-56x16")
		h.resizeWindow(50, 10)
		h.assertGolden("window-too-small")
		h.resizeWindow(80, 24)

		settings.RecordClearedStage(h.paths.RecordsFile, sim.Normal, 18)
		h.openItem("Campaign")
		h.assertGolden("campaign")
		h.pressKeys("Up", "Up", "Up")
		h.assertGolden("campaign-scrolled")
		h.pressKeys("Esc")

		h.openItem("Battle")
		h.selectItem("Level")
		h.pressKeys("Right", "Right")
		h.assertGolden("setup")
		h.pressKeys("Esc")

		h.openItem("Host a game")
		h.openItem("Join code")
		h.pressKeys("Ctrl-U")
		h.typeText("red-oak-owl")
		h.pressKeys("Enter")
		h.assertGolden("hosting")
		h.pressKeys("Enter")
		h.assertGolden("hosting-prompt")
		h.pressKeys("Esc", "Esc")

		h.openItem("Join a game")
		h.assertGolden("browser")
		h.pressKeys("Esc")

		settings.AddScore(h.paths.RecordsFile, settings.Score{Name: "mira", Points: 4200, Stage: 3, PlayerCount: 1, AchievedAt: time.Date(2026, 5, 4, 12, 0, 0, 0, time.Local)})
		h.openItem("High scores")
		h.assertGolden("high-scores")
		h.pressKeys("Esc")

		h.openItem("Settings")
		h.openItem("Name")
		h.typeText("mira")
		h.pressKeys("Enter")
		h.assertGolden("settings")
		h.openItem("Player 2 fire")
		h.assertGolden("settings-key-prompt")
		h.pressKeys("Esc", "Esc")

		h.openItem("Help")
		for _, tab := range []string{"keys", "field", "rules"} {
			h.assertGolden("help-" + tab)
			h.pressKeys("Right")
		}
		h.resizeWindow(56, 16)
		h.pressKeys("Down", "Down", "Down", "Up")
		h.assertGolden("help-scrolled")
	})
}

func TestGoldenBattleAndReplay(t *testing.T) {
	runGoldenTest(t, func(h *appHarness) {
		h.startMatch(match.Setup{Mode: sim.Deathmatch, BotCount: 3, Skill: bot.Hard, Seed: 1, TimeLimit: 10 * sim.FramesPerSecond})
		time.Sleep(8 * time.Second)
		h.assertGolden("battle")
		h.pressKeys("Tab")
		h.assertGolden("battle-scores")
		h.pressKeys("Tab", "q")
		time.Sleep(time.Second)
		h.assertGolden("battle-leave-dialog")
		h.pressKeys("n")
		h.waitForText("FINAL KILL")
		time.Sleep(time.Second)
		h.assertGolden("battle-final-kill")
		h.waitForText("Next round")
		h.assertGolden("results")
		h.openItem("Leave")
		time.Sleep(time.Second)

		paths, _ := filepath.Glob(filepath.Join(h.paths.ReplaysDirectory, "*.replay"))
		path, modifiedAt := filepath.Join(h.paths.ReplaysDirectory, "golden.replay"), time.Date(2026, 5, 4, 12, 0, 0, 0, time.Local)
		os.Rename(paths[0], path)
		os.Chtimes(path, modifiedAt, modifiedAt)
		h.openItem("Replays")
		h.assertGolden("replays")
		h.pressKeys("Enter", "Space", "Right")
		h.assertGolden("viewer")
		h.pressKeys("?")
		h.assertGolden("viewer-help")
	})
}

func TestGoldenCoopStage(t *testing.T) {
	runGoldenTest(t, func(h *appHarness) {
		h.startMatch(match.Setup{Level: levels.Selection{Custom: []byte(yardLevel)}})
		for !strings.Contains(h.getScreenText(), "Stage 1 cleared") {
			h.pressKeys("Enter")
			time.Sleep(time.Second / 4)
		}
		time.Sleep(time.Second / 2)
		h.assertGolden("stage-cleared")
	})
}

func TestGoldenEditor(t *testing.T) {
	runGoldenTest(t, func(h *appHarness) {
		writeUserFile(h.T, filepath.Join(h.paths.LevelsDirectory, "yard.level"), yardLevel)
		h.openItem("Level editor")
		h.selectItem("yard")
		h.assertGolden("levels")
		h.openItem("New level")
		h.typeText("moat")
		h.pressKeys("Enter", "m", "w", "Space", "Left", "r", "Left", "Up")
		h.assertGolden("editor")
		h.pressKeys("Esc", "?")
		h.assertGolden("editor-help")
		h.pressKeys("Esc", "t", "Tab")
		h.assertGolden("editor-form")
		h.pressKeys("Esc", "q")
		h.assertGolden("editor-save-dialog")
	})
}
