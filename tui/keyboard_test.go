package tui

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"tanks/sim"
	"tanks/transport/match"
	"tanks/tui/controls"
	"tanks/tui/internal/termtest"
	"tanks/tui/settings"
	"tanks/tui/terminal"
)

// kittyTty tracks the depth of the kitty keyboard flag stack.
type kittyTty struct {
	*termtest.Tty
	stackDepth int
}

func (t *kittyTty) sendInput(sequences ...string) {
	for _, sequence := range sequences {
		t.SendInput(sequence)
		synctest.Wait()
	}
}

func (t *kittyTty) assertStackDepth(h *appHarness, expected int) {
	h.Helper()
	time.Sleep(2 * time.Second)
	output := t.TakeOutput()
	if t.stackDepth += strings.Count(output, "\x1b[>31u") - strings.Count(output, "\x1b[<u"); t.stackDepth != expected {
		h.Errorf("keyboard flag stack depth is %d, expected %d on\n%s", t.stackDepth, expected, h.getScreenText())
	}
}

// runInKitty runs test on the main menu, in a terminal with the kitty keyboard protocol.
func runInKitty(t *testing.T, isSSHGuest bool, test func(*appHarness, *kittyTty)) {
	synctest.Test(t, func(t *testing.T) {
		tty := &kittyTty{Tty: termtest.NewTty(t, termtest.Link{DropsOutput: true})}
		screen, err := terminal.New(tty, []string{"TERM=xterm-kitty"})
		if err != nil {
			t.Fatal(err)
		}
		tty.sendInput("\x1b[?0u")
		h := &appHarness{T: t, tty: tty.Tty, done: make(chan error, 1)}
		if isSSHGuest {
			h.app = newGuestApp(screen, "mira")
		} else {
			h.app = NewApp(screen, Config{Settings: settings.NewDefault(), NameOverride: "mira"})
		}
		h.app.OpenTitleMenu()
		go func() { h.done <- h.app.Run() }()
		defer h.quitApp()
		synctest.Wait()
		test(h, tty)
	})
}

func startBattle(h *appHarness) {
	h.app.loop.Post(func() { makeMatchOpener(match.Setup{Mode: sim.Coop})(h.app) })
	h.waitForText("fire")
}

func TestKeyboardFlagsArePushedOnlyInBattle(t *testing.T) {
	runInKitty(t, false, func(h *appHarness, tty *kittyTty) {
		tty.assertStackDepth(h, 0)
		startBattle(h)
		tty.assertStackDepth(h, 1)
		h.pressKeys("Esc", "y")
		tty.assertStackDepth(h, 0)
	})
}

func TestSSHGuestOptsInToKeyboardFlags(t *testing.T) {
	runInKitty(t, true, func(h *appHarness, tty *kittyTty) {
		startBattle(h)
		h.waitForText("Your terminal can")
		tty.assertStackDepth(h, 0)
		h.pressKeys("?")
		h.waitForText("Press c")
		h.pressKeys("c", "Esc")
		tty.assertStackDepth(h, 1)
		tty.sendInput("\x1b[119;1:3u")
		h.pressKeys("?")
		h.waitForText("Held controls")
		h.pressKeys("c")
		h.waitForText("Latched controls")
		h.pressKeys("Esc")
		tty.assertStackDepth(h, 0)
	})
}

func TestRussianLayoutWorksWithBaseKeys(t *testing.T) {
	runInKitty(t, false, func(h *appHarness, tty *kittyTty) {
		startBattle(h)
		tty.sendInput("\x1b[1081::113;;1081u") // й at the position of q
		h.waitForText("Leave the game?")
		tty.sendInput("\x1b[1085::121;;1085u") // н at the position of y
		h.waitForText("a tank battle")
	})
}

func TestNonLatinLetterIsExplainedOnce(t *testing.T) {
	runAppTest(t, (*App).OpenTitleMenu, func(h *appHarness) {
		h.openItem("Settings")
		h.openItem("Name")
		h.typeText("юя")
		h.waitForText("юя")
		h.pressKeys("Esc", "Esc", "ц")
		h.waitForText("ц does nothing")
		h.pressKeys("Enter", "ы")
		if screen := h.getScreenText(); strings.Contains(screen, "does nothing") {
			h.Errorf("the notice was shown twice:\n%s", screen)
		}
	})
}

func TestAZERTYLeftKey(t *testing.T) {
	runInKitty(t, false, func(h *appHarness, tty *kittyTty) {
		startBattle(h)
		tty.sendInput("q") // as from a terminal that reports no base key
		h.waitForText("on AZERTY too")
		h.pressKeys("n")
		tty.sendInput("\x1b[113::97;;113u")
		if screen := h.getScreenText(); strings.Contains(screen, "Leave the game?") || !strings.Contains(screen, "Esc") {
			h.Errorf("expected the battle, with Esc as the hint for %v:\n%s", controls.Quit, screen)
		}
	})
}
