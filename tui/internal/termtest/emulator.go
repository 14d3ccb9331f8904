// Package termtest provides terminals for tests, at three levels:
//
//   - [Screen] is a tcell.Screen in memory, for code that only draws.
//   - [Tty] is a tcell.Tty behind a simulated link, for an application in virtual time.
//   - [Emulator] interprets output. It is behind Tty, and behind the ptys of package e2e.
package termtest

import (
	"image/color"
	"io"
	"sync"

	"charm.land/cvt"
)

// The bytes that a terminal sends for some keys.
const (
	KeyUp    = "\x1b[A"
	KeyDown  = "\x1b[B"
	KeyRight = "\x1b[C"
	KeyLeft  = "\x1b[D"
	KeyEnter = "\r"
	KeyCtrlC = "\x03"
	KeyCtrlZ = "\x1a"
)

// Emulator is a terminal emulator that is safe for concurrent use.
type Emulator struct {
	mu       sync.Mutex
	emulator *cvt.Emulator
}

// NewEmulator returns an emulator that writes its replies to queries to replies, until Close.
func NewEmulator(width, height int, replies io.Writer) *Emulator {
	e := &Emulator{emulator: cvt.NewEmulator(width, height)}
	go func() {
		io.Copy(replies, e.emulator)
		io.Copy(io.Discard, e.emulator) // an unread reply would block Write
	}()
	return e
}

func (e *Emulator) Close() error { return e.emulator.InputPipe().(io.Closer).Close() }

func (e *Emulator) Write(data []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.emulator.Write(data)
}

func (e *Emulator) Resize(width, height int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.emulator.Resize(width, height)
}

// GetText returns the displayed characters, one line per row.
func (e *Emulator) GetText() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.emulator.String()
}

// EmulatorCell is one displayed cell, with reverse video applied to its colors. A default color is nil.
type EmulatorCell struct {
	Glyph                  string
	Foreground, Background color.Color
	IsBold, IsUnderlined   bool
}

func (e *Emulator) GetCell(x, y int) EmulatorCell {
	e.mu.Lock()
	defer e.mu.Unlock()
	c := e.emulator.CellAt(x, y)
	if c == nil {
		return EmulatorCell{}
	}
	const boldBit, reverseBit = 1 << 0, 1 << 5
	displayed := EmulatorCell{c.Content, c.Style.Fg, c.Style.Bg, c.Style.Attrs&boldBit != 0, c.Style.Underline != 0}
	if c.Style.Attrs&reverseBit != 0 {
		displayed.Foreground, displayed.Background = displayed.Background, displayed.Foreground
	}
	return displayed
}

// IsRestored reports whether the main screen and the cursor are displayed.
func (e *Emulator) IsRestored() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return !e.emulator.IsAltScreen() && !e.emulator.CursorHidden()
}
