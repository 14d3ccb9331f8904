package terminal

import (
	"strings"
	"testing"
	"testing/synctest"

	"github.com/gdamore/tcell/v2"

	"tanks/tui/internal/termtest"
)

func TestKeyboardFlagsArePushedOnlyOnRequest(t *testing.T) {
	runScreenTest(t, termtest.Link{}, xtermEnv, func(t *testing.T, s *Screen, tty *termtest.Tty) {
		for _, step := range []struct {
			name         string
			run          func()
			pushes, pops int
		}{
			{"start", func() {}, 0, 0},
			{"enable", func() { s.SetEnhancedKeyboard(true) }, 1, 0},
			{"enable again, with another mode", func() { s.SetEnhancedKeyboard(true); s.EnableMouse() }, 0, 0},
			{"suspend", func() { s.Suspend() }, 0, 1},
			{"resume", func() { s.Resume() }, 1, 0},
			{"disable", func() { s.SetEnhancedKeyboard(false) }, 0, 1},
			{"close", s.Fini, 0, 0},
		} {
			step.run()
			output := tty.TakeOutput()
			if strings.Count(output, "\x1b[>31u") != step.pushes || strings.Count(output, "\x1b[<u") != step.pops {
				t.Errorf("%s: expected %d pushes and %d pops in %q", step.name, step.pushes, step.pops, output)
			}
		}
	})
}

func TestArrowPressedBeforeThePushIsNotHeld(t *testing.T) {
	runScreenTest(t, termtest.Link{}, xtermEnv, func(t *testing.T, s *Screen, tty *termtest.Tty) {
		tty.SendInput("\x1b[A\x1b[?31u")
		synctest.Wait()
		if s.IsKeyHeld(Key{Code: tcell.KeyUp}) {
			t.Error("Up is held, but it was pressed before release reporting began")
		}
	})
}

func TestBaseLayoutKeys(t *testing.T) {
	runScreenTest(t, termtest.Link{}, xtermEnv, func(t *testing.T, s *Screen, tty *termtest.Tty) {
		for _, step := range []struct {
			sent            string
			typed, expected rune
		}{
			{"ц", 'ц', 0},
			{"\x1b[1094::119;;1094u", 'ц', 'w'},
			{"\x1b[1092:1060:97;2;1060u", 'ф', 'a'}, // with Shift
			{"ц", 'ц', 'w'},                         // after the flags are popped
			{"\x1b[113::97;;113u", 'q', 'a'},        // AZERTY
			{"\x1b[113;;113u", 'q', 0},              // after a switch to QWERTY
		} {
			tty.SendInput(step.sent)
			synctest.Wait()
			if base, ok := s.GetBaseKey(Key{tcell.KeyRune, step.typed}); base.Rune != step.expected || ok != (step.expected != 0) {
				t.Errorf("after %q: GetBaseKey(%q) = %q, %v; expected %q", step.sent, step.typed, base.Rune, ok, step.expected)
			}
		}
	})
}
