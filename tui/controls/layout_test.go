package controls

import (
	"testing"

	"github.com/gdamore/tcell/v2"
)

func TestKeysOfOtherLayouts(t *testing.T) {
	rebound := DefaultConfig()
	rebound.Keys, _ = rebound.Keys.WithBinding(Binding{0, Fire}, newControlsHarness(t, rebound, 1).parseKey("ц"))
	quitOnlyByQ := DefaultConfig()
	quitOnlyByQ.Keys, _ = quitOnlyByQ.Keys.WithBinding(Binding{0, Quit}, newControlsHarness(t, rebound, 1).parseKey("q"))
	for name, c := range map[string]struct {
		config      Config
		typed, base rune
		expected    Action
	}{
		"Russian direction":      {DefaultConfig(), 'ц', 'w', Up},
		"Russian capital":        {DefaultConfig(), 'Ф', 'a', Left},
		"Russian stop":           {DefaultConfig(), '.', '/', Stop},
		"Greek command":          {DefaultConfig(), 'π', 'p', Pause},
		"explicit binding":       {rebound, 'ц', 'w', Fire},
		"AZERTY up":              {DefaultConfig(), 'z', 'w', Up},
		"AZERTY left":            {DefaultConfig(), 'q', 'a', Left},
		"AZERTY a":               {DefaultConfig(), 'a', 'q', Left},
		"AZERTY, only quit key":  {quitOnlyByQ, 'q', 'a', Quit},
		"Dvorak command":         {DefaultConfig(), 't', 'k', Chat},
		"QWERTZ z is not a chat": {DefaultConfig(), 'z', 'y', None},
	} {
		game := newControlsHarness(t, c.config, 1)
		game.baseRunes = map[rune]rune{game.parseKey(string(c.typed)).Rune: c.base}
		if actual := game.HandleKey(tcell.NewEventKey(tcell.KeyRune, c.typed, tcell.ModNone)); actual != c.expected {
			t.Errorf("%s: got %v, expected %v", name, actual, c.expected)
		}
	}
}

func TestRussianKeyDrivesWhileHeld(t *testing.T) {
	game := newControlsHarness(t, DefaultConfig(), 1)
	game.baseRunes = map[rune]rune{'в': 'd'}
	if frames := game.runScript("-x в ... -в .."); frames != ">>>__" {
		t.Errorf("got %q, expected >>>__", frames)
	}
}
