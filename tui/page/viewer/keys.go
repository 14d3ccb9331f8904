package viewer

import (
	"strings"

	"github.com/gdamore/tcell/v2"

	"tanks/tui/arena"
	"tanks/tui/terminal"
)

var keyHints = []arena.KeyHint{
	{Key: "space", Description: "pause"}, {Key: "q", Description: "leave"}, {Key: "arrows", Description: "seek, speed"},
	{Key: ", .", Description: "step"}, {Key: "?", Description: "keys"},
}

var helpLines = []string{
	"space        pause, play",
	", .          a frame back, on",
	"Left Right   5 seconds",
	"PgUp PgDn    a minute",
	"Up Down + -  faster, slower",
	"p n          last kill, next",
	"[ ]          last round, next",
	"0-9 Home End jump",
	"click        jump on the bar",
	"Tab          follow another",
	"q Esc        leave",
}

func (v *Viewer) handleKey(event *tcell.EventKey) {
	key, position := terminal.GetEventKey(event), int(v.player.GetPosition())
	hasRune := func(runes string) bool { return key.Code == tcell.KeyRune && strings.ContainsRune(runes, key.Rune) }
	switch {
	case hasRune("?"), v.isHelpVisible && key.Code == tcell.KeyEscape:
		v.isHelpVisible = !v.isHelpVisible
	case key.Code == tcell.KeyEscape, hasRune("q"):
		v.Close()
	case hasRune(" ") && v.isAtEnd():
		v.isPaused = false
		v.seekToFrame(0)
	case hasRune(" "):
		v.isPaused = !v.isPaused
	case hasRune(",<"):
		v.isPaused = true
		v.seekToFrame(position - 1)
	case hasRune(".>"):
		v.isPaused = true
		v.seekToFrame(position + 1)
	case key.Code == tcell.KeyLeft, hasRune("ha"):
		v.seekToFrame(position - 5*framesPerSecond)
	case key.Code == tcell.KeyRight, hasRune("ld"):
		v.seekToFrame(position + 5*framesPerSecond)
	case key.Code == tcell.KeyPgUp:
		v.seekToFrame(position - 60*framesPerSecond)
	case key.Code == tcell.KeyPgDn:
		v.seekToFrame(position + 60*framesPerSecond)
	case key.Code == tcell.KeyUp, hasRune("+=kw"):
		v.speedIndex = min(v.speedIndex+1, len(speeds)-1)
	case key.Code == tcell.KeyDown, hasRune("-_js"):
		v.speedIndex = max(v.speedIndex-1, 0)
	case hasRune("np"):
		v.seekToMarker(v.replay.Kills, killLeadFrames, hasRune("n"))
	case hasRune("[]"):
		v.seekToMarker(v.replay.Rounds, 0, hasRune("]"))
	case key.Code == tcell.KeyHome:
		v.seekToFrame(0)
	case key.Code == tcell.KeyEnd:
		v.seekToFrame(int(v.replay.Length))
	case hasRune("0123456789"):
		v.seekToFrame(int(v.replay.Length) * int(key.Rune-'0') / 10)
	case key.Code == tcell.KeyTab:
		v.followNextSeat()
	}
}
