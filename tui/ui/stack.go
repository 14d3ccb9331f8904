// Package ui holds the widgets that all pages share: regions, styles, menus,
// dialogs, forms and the page stack. It imports nothing of the game.
//
// Pages belong to the event loop's goroutine. Other goroutines may call only
// Post, Redraw, Quit and PostNotice.
package ui

import (
	"fmt"
	"image"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"
)

// EventLoop is the goroutine that runs a Stack. Its methods never block.
type EventLoop interface {
	// Post schedules a function, followed by a redraw.
	Post(func())
	Redraw()
	Quit()
}

// Stack is the root primitive: the open pages, of which the top one receives the input.
type Stack struct {
	*tview.Box
	EventLoop
	// MinSize is the smallest window in which pages are drawn.
	MinSize image.Point
	// ExplainError converts an error to text for this stack's user.
	ExplainError func(error) string
	// FilterKey may replace a key before the top page receives it.
	FilterKey func(*tcell.EventKey, KeyMode) *tcell.EventKey
	// HidesStackTraces omits them from a panic's message, for a remote user.
	HidesStackTraces bool

	pages           []*Page
	backgroundTasks sync.WaitGroup
	taskPanic       atomic.Pointer[string] // the first in a background task
	err             error

	mu             sync.Mutex
	pendingNotices []string
}

func NewStack(loop EventLoop) *Stack {
	return &Stack{
		Box: tview.NewBox(), EventLoop: loop, ExplainError: error.Error,
		FilterKey: func(event *tcell.EventKey, _ KeyMode) *tcell.EventKey { return event },
	}
}

// getTopPage returns nil if the stack is empty.
func (s *Stack) getTopPage() *Page {
	if len(s.pages) == 0 {
		return nil
	}
	return s.pages[len(s.pages)-1]
}

func (s *Stack) truncatePages(depth int) {
	for len(s.pages) > depth {
		top := s.getTopPage()
		s.pages = s.pages[:len(s.pages)-1]
		if top.OnClose != nil {
			top.OnClose()
		}
	}
}

// CloseAll closes every page, from the top.
func (s *Stack) CloseAll() { s.truncatePages(0) }

// Shutdown closes every page, waits for the background tasks, and returns the error kept by ReportFailure.
func (s *Stack) Shutdown() error {
	s.CloseAll()
	s.backgroundTasks.Wait()
	if message := s.taskPanic.Load(); message != nil {
		panic(*message)
	}
	return s.err
}

// UsesMouse reports whether the top page handles mouse events.
func (s *Stack) UsesMouse() bool { return len(s.pages) > 0 && s.getTopPage().OnMouse != nil }

// CapturesCtrlC reports whether the top page handles Ctrl-C.
func (s *Stack) CapturesCtrlC() bool { return len(s.pages) > 0 && s.getTopPage().CapturesCtrlC }

func (s *Stack) isTooSmall() bool {
	size := getBounds(s.Box).Size()
	return size.X < s.MinSize.X || size.Y < s.MinSize.Y
}

// getVisiblePages returns the topmost page that is not an overlay, and the pages above it.
func (s *Stack) getVisiblePages() []*Page {
	bottom := max(len(s.pages)-1, 0)
	for bottom > 0 && s.pages[bottom].IsOverlay {
		bottom--
	}
	return s.pages[bottom:]
}

// Update prepares the next Draw, for a window of width x height. It quits the loop if no page is open.
func (s *Stack) Update(width, height int) {
	s.SetRect(0, 0, width, height)
	switch top := s.getTopPage(); {
	case top == nil:
		s.Quit()
	case !s.isTooSmall():
		for _, p := range s.getVisiblePages() {
			p.SetRect(s.GetRect())
			if p.OnUpdate != nil {
				p.OnUpdate()
			}
		}
	case top.OnHidden != nil:
		top.OnHidden()
	}
}

func (s *Stack) Draw(screen tcell.Screen) {
	r, pages := Region{screen, getBounds(s.Box)}, s.getVisiblePages()
	switch {
	case len(pages) == 0:
	case s.isTooSmall():
		screen.HideCursor()
		r.Fill(Plain)
		message := fmt.Sprintf("This window is %dx%d. Make it at least %dx%d.", r.GetWidth(), r.GetHeight(), s.MinSize.X, s.MinSize.Y)
		lines := WrapText(message, r.GetWidth(), Accent)
		r.GetCenter(len(message), len(lines)).DrawLines(lines)
	default:
		if pages[0].IsOverlay {
			r.Fill(Plain)
		}
		for _, p := range pages {
			screen.HideCursor() // only the top page's text field shows it
			p.Draw(screen)
		}
	}
}

func (s *Stack) HasFocus() bool { return true }

func (s *Stack) InputHandler() func(*tcell.EventKey, func(tview.Primitive)) {
	return func(event *tcell.EventKey, setFocus func(tview.Primitive)) {
		if top := s.getTopPage(); top != nil {
			top.InputHandler()(s.FilterKey(event, top.KeyMode), setFocus)
		}
	}
}

func (s *Stack) PasteHandler() func(string, func(tview.Primitive)) {
	if top := s.getTopPage(); top != nil {
		return top.PasteHandler()
	}
	return nil
}

func (s *Stack) MouseHandler() func(tview.MouseAction, *tcell.EventMouse, func(tview.Primitive)) (bool, tview.Primitive) {
	if top := s.getTopPage(); top != nil {
		return top.MouseHandler()
	}
	return nil
}

// PostNotice shows notice on the page that has OnNotice, or else in a dialog.
func (s *Stack) PostNotice(notice string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pendingNotices = append(s.pendingNotices, notice)
	s.Post(s.deliverNotices)
}

func (s *Stack) deliverNotices() {
	if len(s.pages) == 0 {
		return
	}
	for _, notice := range s.DrainNotices() {
		if i := slices.IndexFunc(s.pages, func(p *Page) bool { return p.OnNotice != nil }); i >= 0 {
			s.pages[i].OnNotice(notice)
		} else {
			s.ShowChoiceDialog("Notice", notice, MenuItem{Label: "OK"})
		}
	}
}

// DrainNotices removes and returns the notices that have not been shown.
func (s *Stack) DrainNotices() (notices []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	notices, s.pendingNotices = s.pendingNotices, nil
	return notices
}
