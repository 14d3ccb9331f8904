package controls

import (
	"slices"
	"strings"
	"testing"

	"github.com/gdamore/tcell/v2"

	"tanks/sim"
	"tanks/tui/terminal"
)

// controlsHarness is a small world and a fake Keyboard, which supports releases after the
// first one.
type controlsHarness struct {
	*Controls
	t              *testing.T
	world          sim.World
	triggers       [MaxLocalPlayers]sim.Trigger
	pressedKeys    map[terminal.Key]bool
	hasSeenRelease bool
	baseRunes      map[rune]rune
}

func (h *controlsHarness) ReportsReleases() bool           { return h.hasSeenRelease }
func (h *controlsHarness) IsKeyHeld(key terminal.Key) bool { return h.pressedKeys[key] }

func (h *controlsHarness) GetBaseKey(key terminal.Key) (terminal.Key, bool) {
	baseRune, ok := h.baseRunes[key.Rune]
	return terminal.Key{Code: tcell.KeyRune, Rune: baseRune}, ok
}

// newControlsHarness starts a round in a horizontal corridor with one opening in its lower
// wall. Each character of rows is one cell.
func newControlsHarness(t *testing.T, config Config, playerCount int) *controlsHarness {
	rows := []string{
		"....................",
		"....................",
		"@@@@@@..@@@@@@@@@@@@",
		"@@@@@@..@@@@@@@@@@@@",
		"....................",
		"....................",
	}
	level := sim.Level{Spawns: []sim.Cell{{X: 0, Y: 0}, {X: 18, Y: 4}}[:playerCount]}
	level.Field.Width, level.Field.Height = int8(len(rows[0])), int8(len(rows))
	for y, row := range rows {
		for x, c := range row {
			if c == '@' {
				level.Field.Cells[y][x] = sim.Steel
			}
		}
	}
	h := &controlsHarness{t: t, pressedKeys: map[terminal.Key]bool{}}
	h.Controls = New(config, playerCount, h)
	for seat := range sim.Seat(playerCount) {
		h.world.Players[seat] = sim.Player{Seated: true, Present: true, Shot: sim.FirstShotNumber}
	}
	h.world.Start(sim.Round{Mode: sim.Deathmatch, Level: level})
	for h.world.Phase != sim.Playing || h.world.Tanks[0].State != sim.Alive {
		h.world.Step(sim.Inputs{})
	}
	return h
}

func (h *controlsHarness) parseKey(name string) terminal.Key {
	key, err := terminal.ParseKey(name)
	if err != nil {
		h.t.Fatal(err)
	}
	return key
}

// runScript executes script: "name" presses a key, "-name" releases it, "^name" presses it
// with Shift, and "." steps one frame. It returns one symbol per frame for player 0: ^>v<
// drive, URDL face, _ stay; "!" follows a frame that fires.
func (h *controlsHarness) runScript(script string) (frames string) {
	for word := range strings.FieldsSeq(script) {
		switch word[0] {
		case '.':
			for range len(word) {
				frames += h.stepFrame()[0]
			}
		case '-':
			h.hasSeenRelease = true
			delete(h.pressedKeys, h.parseKey(word[1:]))
		case '^':
			h.HandleKey(tcell.NewEventKey(h.parseKey(word[1:]).Code, 0, tcell.ModShift))
		default:
			key := h.parseKey(word)
			h.pressedKeys[key] = true
			if len(word) == 1 {
				key.Rune = rune(word[0])
			}
			h.HandleKey(tcell.NewEventKey(key.Code, key.Rune, tcell.ModNone))
		}
	}
	return frames
}

func (h *controlsHarness) stepFrame() (symbols [MaxLocalPlayers]string) {
	var inputs sim.Inputs
	for player := range h.inputStates {
		seat := sim.Seat(player)
		peeked := h.PeekIntent(player, &h.world, seat)
		intent := h.ConsumeIntent(player, &h.world, seat)
		if peeked != intent {
			h.t.Errorf("PeekIntent returned %v, but ConsumeIntent returned %v", peeked, intent)
		}
		inputs[seat] = h.triggers[seat].Input(intent, h.world.Players[seat].Shot)
		symbols[player] = string("_^>v<URDL"[intent.Move])
		if intent.Fire {
			symbols[player] += "!"
		}
	}
	h.world.Step(inputs)
	return symbols
}

func TestDriving(t *testing.T) {
	for _, c := range []struct{ name, script, expected string }{
		{"a press latches", "d ....", ">>>>"},
		{"every key set drives, with Caps Lock too", "D .. h . Right .", ">><>"},
		{"repeats change nothing", "d . d d . d .", ">>>"},
		{"firing does not stop the tank", "d . Space ..", ">>!>"},
		{"the stop key", "d .. x ..", ">>__"},
		{"a stop within the frame still turns", "d x ..", ">_"},
		{"Shift rotates in place", "d . ^Left ..", ">L_"},
		{"a wall clears the latch", "w ...", "^__"},
		{"a turn with no opening is immediate", "d .. s ..", ">>v_"},

		{"held: a release stops", "d .. -d ..", ">>__"},
		{"held: a tap within a frame counts", "d -d ..", ">_"},
		{"held: the latest direction has priority", "-x d . s . a . -a . -s . -d .", ">v<v>_"},
		{"held: a wall keeps the direction", "-x w ...", "^^^"},
		{"auto-repeat buffers one shot at a time", "Space . Space . Space . Space . Space ..", "_!_!____!"},
		{"held: firing does not stop the tank", "-x d . Space -Space ..", ">>!>"},
	} {
		if actual := newControlsHarness(t, DefaultConfig(), 1).runScript(c.script); actual != c.expected {
			t.Errorf("%s: got %s, expected %s", c.name, actual, c.expected)
		}
	}
}

func TestEarlyTurnIsBuffered(t *testing.T) {
	var successfulFrames []int
	for frames := 1; frames < 45; frames++ {
		h := newControlsHarness(t, DefaultConfig(), 1)
		h.runScript("d " + strings.Repeat(".", frames) + " s ............")
		if h.world.Tanks[0].Position.Y > 0 {
			successfulFrames = append(successfulFrames, frames)
		}
	}
	// The opening is within lane-snapping distance for 5 or 6 frames.
	if n := len(successfulFrames); n < 5+turnBufferFrames || n > 6+turnBufferFrames || successfulFrames[n-1]-successfulFrames[0] != n-1 {
		t.Errorf("the turn succeeded at frame offsets: %v", successfulFrames)
	}
}

func TestLatchedSchemeIgnoresReleases(t *testing.T) {
	config := DefaultConfig()
	config.Scheme = SchemeLatched
	if actual := newControlsHarness(t, config, 1).runScript("d . -d .."); actual != ">>>" {
		t.Errorf("got %s", actual)
	}
}

func TestContinuousFire(t *testing.T) {
	autofire := DefaultConfig()
	autofire.Autofire = true
	pause := " " + strings.Repeat(".", 15) + " "
	for _, c := range []struct {
		name     string
		config   Config
		script   string
		isFiring bool
	}{
		{"one press", DefaultConfig(), "Space", false},
		{"held", DefaultConfig(), "-x Space", true},
		{"released", DefaultConfig(), "-x Space . -Space", false},
		{"autofire on", autofire, "Space", true},
		{"autofire off again", autofire, "Space" + pause + "Space", false},
		{"autofire with the key repeating", autofire, "Space" + pause + "Space . Space . Space", true},
	} {
		h := newControlsHarness(t, c.config, 1)
		h.runScript(c.script + pause)
		if shotCount := strings.Count(h.runScript(strings.Repeat(pause, 8)), "!"); (shotCount > 1) != c.isFiring || shotCount > 30 {
			t.Errorf("%s: %d shots", c.name, shotCount)
		}
	}
}

func TestResetAndTankLossClearInput(t *testing.T) {
	h := newControlsHarness(t, DefaultConfig(), 1)
	h.runScript("d .")
	h.ResetInput()
	if actual := h.runScript(". d ."); actual != "_>" {
		t.Errorf("after ResetInput: %s", actual)
	}
	h.world.Tanks[0].State = sim.Gone
	if actual := h.runScript("..."); actual != "___" {
		t.Errorf("after losing the tank: %s", actual)
	}
}

func TestTwoPlayersShareTheKeyboard(t *testing.T) {
	h := newControlsHarness(t, DefaultConfig(), 2)
	h.world.Tanks[0].Position, h.world.Tanks[1].Position = sim.Cell{X: 4}.ToPoint(), sim.Cell{X: 10, Y: 4}.ToPoint()
	h.runScript("d Left Enter")
	if actual := h.stepFrame(); actual != [2]string{">", "<!"} {
		t.Errorf("got %q", actual)
	}
	h.runScript("/ Space")
	if actual := h.stepFrame(); actual != [2]string{">!", "_"} {
		t.Errorf("got %q", actual)
	}
}

func TestRebinding(t *testing.T) {
	h := newControlsHarness(t, DefaultConfig(), 1)
	config := DefaultConfig()
	before := config.Keys
	config.Keys, _ = before.WithBinding(Binding{0, Right}, h.parseKey("q"))
	if before.FindBinding(h.parseKey("q")).Action != Quit {
		t.Error("WithBinding modified its receiver")
	}
	if _, err := before.WithBinding(Binding{0, Fire}, h.parseKey("Ctrl-C")); err == nil {
		t.Error("WithBinding accepted Ctrl-C")
	}
	h = newControlsHarness(t, config, 1)
	if actual := h.runScript("d . q ."); actual != "_>" || h.GetKeyName(Quit) != "Esc" {
		t.Errorf("got %s, quit key %s", actual, h.GetKeyName(Quit))
	}
}

func TestHelpDependsOnScheme(t *testing.T) {
	h := newControlsHarness(t, DefaultConfig(), 1)
	stop := HelpLine{"x, /", "stop"}
	if help := h.GetHelpLines(); help[0] != (HelpLine{"wasd, arrows, hjkl", "drive, and keep going"}) || !slices.Contains(help, stop) {
		t.Errorf("latched: %q", help)
	}
	h.runScript("-w")
	if help := h.GetHelpLines(); help[0].Description != "drive while held" || slices.Contains(help, stop) {
		t.Errorf("held: %q", help)
	}
	spectator := New(DefaultConfig(), 0, h)
	spectator.HandleKey(tcell.NewEventKey(tcell.KeyUp, 0, tcell.ModNone))
	if help := spectator.GetHelpLines(); help[0] != (HelpLine{"t", "chat"}) {
		t.Errorf("spectator help: %q", help)
	}
}

func TestHints(t *testing.T) {
	for playerCount, expected := range [][]HelpLine{
		nil,
		{{"arrows", "drive"}, {"Space", "fire"}, {"x", "stop"}},
		{{"wasd Space x", "P1"}, {"arrows Enter /", "P2"}},
	} {
		if actual := New(DefaultConfig(), playerCount, &controlsHarness{}).GetHints(); !slices.Equal(actual, expected) {
			t.Errorf("%d players: got %q", playerCount, actual)
		}
	}
}
