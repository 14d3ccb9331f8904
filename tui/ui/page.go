package ui

import (
	"image"
	"slices"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"
)

// Page is a screen or a dialog. It is the tview.Primitive that each page type
// embeds, and it calls that type's handlers, all of which but OnDraw and OnKey may be nil.
type Page struct {
	*tview.Box
	Stack *Stack

	// OnUpdate runs before each draw. It prepares whatever OnDraw reads.
	OnUpdate func()
	// OnDraw must change no state and read no file.
	OnDraw  func(Region)
	OnKey   func(*tcell.EventKey)
	OnPaste func(string)
	// OnMouse enables mouse reporting while the page is on top. Elsewhere the terminal can select text.
	OnMouse func(tview.MouseAction, *tcell.EventMouse) (needsRedraw bool)
	// OnNotice receives the stack's notices, in place of a dialog.
	OnNotice func(string)
	// OnHidden runs when the page is on top and the window is too small to draw it.
	OnHidden func()
	OnClose  func()

	// IsOverlay leaves the page below visible.
	IsOverlay bool
	// CapturesCtrlC delivers Ctrl-C to OnKey. Otherwise it ends the program.
	CapturesCtrlC bool
	KeyMode       KeyMode
}

// KeyMode tells [Stack.FilterKey] how a page interprets letters.
type KeyMode uint8

const (
	KeyModeCommands   KeyMode = iota // as Latin command letters
	KeyModeLiteral                   // as typed
	KeyModePositional                // the page resolves keyboard layouts itself
)

// NewPage returns a page that is not yet open.
func (s *Stack) NewPage(onDraw func(Region), onKey func(*tcell.EventKey)) *Page {
	return &Page{Box: tview.NewBox(), Stack: s, OnDraw: onDraw, OnKey: onKey}
}

// NewOverlay is NewPage for a dialog.
func (s *Stack) NewOverlay(onDraw func(Region), onKey func(*tcell.EventKey)) *Page {
	p := s.NewPage(onDraw, onKey)
	p.IsOverlay = true
	return p
}

// NewMenuPage returns a page whose keys go to menu, except that Escape closes it.
func (s *Stack) NewMenuPage(onDraw func(Region), menu *Menu, buildItems func() []MenuItem) *Page {
	p := s.NewPage(onDraw, nil)
	p.OnKey = func(event *tcell.EventKey) {
		if IsBackKey(event) {
			p.Close()
		} else {
			menu.HandleKey(event, buildItems())
		}
	}
	return p
}

// Open pushes p on its stack.
func (p *Page) Open() {
	p.SetRect(p.Stack.GetRect())
	p.Stack.pages = append(p.Stack.pages, p)
}

// Close removes p and the pages above it. It does nothing if p is not open.
func (p *Page) Close() {
	if depth := slices.Index(p.Stack.pages, p); depth >= 0 {
		p.Stack.truncatePages(depth)
	}
}

// CloseAbove removes the pages above p, which must be open.
func (p *Page) CloseAbove() { p.Stack.truncatePages(slices.Index(p.Stack.pages, p) + 1) }

// IsOnTop reports whether p receives the input. It is false for a nil page.
func (p *Page) IsOnTop() bool { return p != nil && p.Stack.getTopPage() == p }

// GetRegion returns the page's geometry, with no screen, for layout outside OnDraw.
func (p *Page) GetRegion() Region { return Region{Bounds: getBounds(p.Box)} }

func getBounds(box *tview.Box) image.Rectangle {
	x, y, width, height := box.GetRect()
	return image.Rect(x, y, x+width, y+height)
}

func (p *Page) Draw(screen tcell.Screen) { p.OnDraw(Region{screen, getBounds(p.Box)}) }

func (p *Page) InputHandler() func(*tcell.EventKey, func(tview.Primitive)) {
	return func(event *tcell.EventKey, _ func(tview.Primitive)) { p.OnKey(event) }
}

func (p *Page) PasteHandler() func(string, func(tview.Primitive)) {
	return func(text string, _ func(tview.Primitive)) {
		if p.OnPaste != nil {
			p.OnPaste(text)
		}
	}
}

func (p *Page) MouseHandler() func(tview.MouseAction, *tcell.EventMouse, func(tview.Primitive)) (bool, tview.Primitive) {
	return func(action tview.MouseAction, event *tcell.EventMouse, _ func(tview.Primitive)) (bool, tview.Primitive) {
		return p.OnMouse != nil && p.OnMouse(action, event), nil
	}
}
