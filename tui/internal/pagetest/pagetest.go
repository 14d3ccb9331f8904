// Package pagetest runs a page stack on a screen in memory, on the test's goroutine.
package pagetest

import (
	"image"
	"sync/atomic"
	"testing"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"tanks/tui/internal/termtest"
	"tanks/tui/ui"
)

// Harness is the stack's event loop. Like the real one, it renders after every event.
type Harness struct {
	Stack  *ui.Stack
	Screen *termtest.Screen
	// RedrawCount is the number of calls to Redraw.
	RedrawCount atomic.Int32

	t           testing.TB
	postedFuncs chan func()
}

// NewHarness returns a harness with an empty stack and a screen of 80x24.
func NewHarness(t testing.TB) *Harness {
	h := &Harness{t: t, Screen: termtest.NewScreen(80, 24), postedFuncs: make(chan func(), 1024)}
	h.Stack = ui.NewStack(h)
	return h
}

// Post queues f for the next Render.
func (h *Harness) Post(f func()) { h.postedFuncs <- f }
func (h *Harness) Redraw()       { h.RedrawCount.Add(1) }
func (h *Harness) Quit()         {}

// Render runs the posted functions, and then updates and draws the stack.
func (h *Harness) Render() {
	for len(h.postedFuncs) > 0 {
		(<-h.postedFuncs)()
	}
	h.Stack.Update(h.Screen.Size())
	h.Stack.Draw(h.Screen)
}

func (h *Harness) Resize(width, height int) {
	h.Screen = termtest.NewScreen(width, height)
	h.Render()
}

var keysBySymbol = map[rune]tcell.Key{
	'←': tcell.KeyLeft, '→': tcell.KeyRight, '↑': tcell.KeyUp, '↓': tcell.KeyDown,
	'⇤': tcell.KeyHome, '⇥': tcell.KeyEnd, '⤒': tcell.KeyPgUp, '⤓': tcell.KeyPgDn,
	'\n': tcell.KeyEnter, '\t': tcell.KeyTab, '⎋': tcell.KeyEscape, '⌦': tcell.KeyDelete,
	'Ⓢ': tcell.KeyCtrlS, 'Ⓒ': tcell.KeyCtrlC, 'Ⓤ': tcell.KeyCtrlU,
}

// PressKeys sends one key for each rune: the key in keysBySymbol, or else the rune itself.
func (h *Harness) PressKeys(keys string) {
	for _, symbol := range keys {
		event := tcell.NewEventKey(tcell.KeyRune, symbol, tcell.ModNone)
		if key, ok := keysBySymbol[symbol]; ok {
			event = tcell.NewEventKey(key, 0, tcell.ModNone)
		}
		h.SendKey(event)
	}
}

func (h *Harness) SendKey(event *tcell.EventKey) {
	h.Stack.InputHandler()(event, nil)
	h.Render()
}

func (h *Harness) Paste(text string) {
	h.Stack.PasteHandler()(text, nil)
	h.Render()
}

func (h *Harness) SendMouse(action tview.MouseAction, position image.Point, buttons tcell.ButtonMask) {
	if handler := h.Stack.MouseHandler(); handler != nil {
		handler(action, tcell.NewEventMouse(position.X, position.Y, buttons, tcell.ModNone), nil)
	}
	h.Render()
}

// ClickText presses the left button on the first cell of text.
func (h *Harness) ClickText(text string) {
	h.t.Helper()
	h.SendMouse(tview.MouseLeftDown, h.RequireText(text), tcell.ButtonPrimary)
}

// RequireText returns the position of text. It ends the test if the screen does not show it.
func (h *Harness) RequireText(text string) image.Point {
	h.t.Helper()
	position, isFound := termtest.FindText(h.Screen, text)
	if !isFound {
		h.t.Fatalf("expected %q on the screen:\n%s", text, termtest.GetText(h.Screen))
	}
	return position
}
