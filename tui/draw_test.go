package tui

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/gdamore/tcell/v2"

	"tanks/sim"
	"tanks/transport/match"
	"tanks/tui/internal/termtest"
	"tanks/tui/ui"
)

// assertDrawIsPure sends key, updates the stack once and then draws it three times: without the
// user's levels, with them, and after a delay. If Draw reads a level file, or advances any state
// by call or by clock, the screens differ.
func (h *appHarness) assertDrawIsPure(key tcell.Key, expectedText string) {
	h.Helper()
	h.waitForText(expectedText)
	screens := make(chan [3]string)
	h.app.loop.Post(func() {
		stack, levelsDirectory := h.app.Stack, h.paths.LevelsDirectory
		drawStack := func() string {
			screen := termtest.NewScreen(h.app.console.Screen.Size())
			stack.Draw(screen)
			return termtest.FormatScreen(screen)
		}
		stack.InputHandler()(tcell.NewEventKey(key, 0, tcell.ModNone), nil)
		stack.Update(h.app.console.Screen.Size())
		os.Rename(levelsDirectory, levelsDirectory+".moved")
		withoutFiles := drawStack()
		os.Rename(levelsDirectory+".moved", levelsDirectory)
		withFiles := drawStack()
		time.Sleep(ui.NoticeDuration + time.Second) // blocks the event loop, so no update runs
		screens <- [3]string{withoutFiles, withFiles, drawStack()}
	})
	if s := <-screens; s[0] != s[1] || s[1] != s[2] {
		h.Errorf("draws of the page with %q differ\nwithout files:\n%s\nwith files:\n%s\nafter a delay:\n%s", expectedText, s[0], s[1], s[2])
	}
}

func TestDrawIsPureOnLocalPages(t *testing.T) {
	runAppTest(t, (*App).OpenTitleMenu, func(h *appHarness) {
		writeUserFile(h.T, filepath.Join(h.paths.LevelsDirectory, "flat.level"), "tiles:\n1....\n.....\n..#..\n.....\n....2\n")
		h.assertDrawIsPure(tcell.KeyDown, "a tank battle")
		for _, page := range []struct{ item, text string }{
			{"Campaign", "stages cleared"}, {"Battle", "Score limit"}, {"Host a game", "Who can join"}, {"Join a game", "Type an address"},
			{"High scores", "None yet"}, {"Settings", "Autofire"}, {"Help", "Latched controls"},
		} {
			h.openItem(page.item)
			h.assertDrawIsPure(tcell.KeyDown, page.text)
			h.pressKeys("Esc")
		}
		h.openItem("Level editor")
		h.assertDrawIsPure(tcell.KeyDown, "flat") // selects the level, whose preview is not loaded yet
		h.pressKeys("Enter")
		h.assertDrawIsPure(tcell.KeyLeft, "5x5 tiles")
		h.pressKeys("Esc", "Esc")

		h.startMatch(match.Setup{Mode: sim.Deathmatch, BotCount: 1, Seed: 1, TimeLimit: 5 * sim.FramesPerSecond})
		h.assertDrawIsPure(tcell.KeyLeft, "0:04")
		h.assertDrawIsPure(tcell.KeyDown, "Next round")
		h.openItem("Leave")
		time.Sleep(time.Second)
		h.openItem("Replays")
		h.assertDrawIsPure(tcell.KeyEnter, "Deathmatch") // opens the viewer
	})
}

func TestDrawIsPureOnOnlinePages(t *testing.T) {
	runOnlineTest(t, func(host, guest *appHarness) {
		joinLobby(host, guest, match.Setup{Mode: sim.Deathmatch, Seed: 1})
		host.selectItem("Mode")
		host.assertDrawIsPure(tcell.KeyRight, "Lobby") // the form holds an edit that is not replicated yet
		host.openItem("Start")
		guest.waitForText("fire")
		guest.typeText("thello")
		guest.pressKeys("Enter")
		host.assertDrawIsPure(tcell.KeyLeft, "hello") // the delay exceeds the chat's lifetime
	})
}
