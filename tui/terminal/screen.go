// Package terminal is a tcell.Screen for real-time rendering on local and
// remote terminals.
//
// tcell supplies the tty, the style types and legacy key decoding. This package
// adds:
//
//   - Drawing goes to a back buffer, and only changed cells are sent.
//   - Show never blocks. Frames that exceed the link's capacity are skipped.
//   - Colors and glyphs are adapted to each screen's terminal, independently of
//     the process environment.
//   - Held keys are tracked if the terminal reports releases.
//
// Open and New return a Screen, and NewApp runs tview on it.
package terminal

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/gdamore/tcell/v2"
)

const (
	// The window size is clamped to these values, which bounds a screen's memory.
	maxWidth, maxHeight = 1000, 300
	// teardownTimeout limits the wait for the writer, and then for the reader, in releaseTty.
	teardownTimeout = time.Second
	// firstAckTimeout is the time after which a terminal that has not acked is assumed never to.
	firstAckTimeout = 300 * time.Millisecond
)

// ErrClosed is the Err of a screen whose tty returned a read error.
var ErrClosed = errors.New("the terminal was closed")

// Screen draws on one terminal. The drawing methods, including Show, must be called from one
// goroutine. The others are safe for concurrent use.
type Screen struct {
	tty             tcell.Tty
	backBuffer      cellBuffer
	drawingCells    *[]cell         // from drawingCellsPool; nil after Show, until the next write
	clusterIDs      map[string]rune // the inverse of backBuffer.clusters
	isBackBufferNew bool            // Fill has replaced backBuffer since the last Show
	hasNewKeyEvent  bool            // the next Show is the response to a key

	events           chan tcell.Event
	waker            uiWaker
	paste            pasteLimiter
	writerWakeSignal chan struct{}
	allAckedSignal   chan struct{} // signalled when no query is unacked
	closed           chan struct{}
	// suspendProcess stops the process. It is nil unless tty is the controlling terminal.
	suspendProcess func()

	// lifecycleLock serialises acquireTty and releaseTty, which can block. It is a channel because
	// synctest does not advance time while a goroutine waits for a mutex.
	lifecycleLock chan struct{}
	session       *ttySession

	mu                sync.Mutex
	detectedProfile   profile
	colorMode         ColorMode
	glyphMode         GlyphMode
	profile           profile // detectedProfile with colorMode and glyphMode applied
	size              point
	output            outputState
	flow              flowController
	heldKeys          map[int]Key
	baseRunes         map[rune]rune // typed character to US-layout character
	hasSeenRelease    bool
	isSuspendDisabled bool
	err               error
	isErrReported     bool
}

// ttySession spans one acquireTty and its releaseTty.
type ttySession struct {
	startedAt              time.Time
	stopWriting            chan struct{}
	stopReading            chan struct{}
	writerDone, readerDone chan struct{}
}

// New acquires a remote terminal. env holds its environment (TERM, locale) as NAME=value
// entries. The caller must call Fini, which closes tty.
func New(tty tcell.Tty, env []string) (*Screen, error) {
	p := detectProfile(env)
	p.isRemote = true
	return startScreen(tty, p, nil)
}

func startScreen(tty tcell.Tty, p profile, suspend func()) (*Screen, error) {
	if p.term == "dumb" {
		return nil, errors.New("TERM is dumb, so the cursor cannot move: use a terminal emulator, or set TERM=xterm")
	}
	s := &Screen{
		tty: tty, suspendProcess: suspend, detectedProfile: p, profile: p, heldKeys: map[int]Key{}, baseRunes: map[rune]rune{},
		events: make(chan tcell.Event, 256), closed: make(chan struct{}), lifecycleLock: make(chan struct{}, 1),
		waker: uiWaker{signal: make(chan struct{}, 1)}, writerWakeSignal: make(chan struct{}, 1), allAckedSignal: make(chan struct{}, 1),
	}
	defer s.lockLifecycle()()
	if err := s.acquireTty(); err != nil {
		return nil, err
	}
	s.Clear()
	return s, nil
}

// Init is a no-op: tview would discard its error, so New and Open initialise the screen.
func (s *Screen) Init() error { return nil }

// Fini restores the terminal. It is idempotent, and times out if the terminal has stopped
// reading.
func (s *Screen) Fini() { s.closeWithError(nil) }

// Err returns the cause if the screen closed without Fini: ErrClosed, a SignalError, a failed
// Resume or a recovered panic.
func (s *Screen) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

func (s *Screen) closeWithError(cause error) {
	defer s.lockLifecycle()()
	if isClosed(s.closed) {
		return
	}
	s.releaseTty()
	s.tty.Close()
	s.mu.Lock()
	s.err = cause
	s.mu.Unlock()
	close(s.closed)
}

// Suspend restores the terminal until Resume. Drawing may continue in between.
func (s *Screen) Suspend() error {
	defer s.lockLifecycle()()
	s.releaseTty()
	return nil
}

func (s *Screen) Resume() error {
	defer s.lockLifecycle()()
	if s.session != nil || isClosed(s.closed) {
		return nil
	}
	return s.acquireTty()
}

func (s *Screen) lockLifecycle() (unlock func()) {
	s.lifecycleLock <- struct{}{}
	return func() { <-s.lifecycleLock }
}

func (s *Screen) acquireTty() error {
	if err := s.tty.Start(); err != nil {
		return fmt.Errorf("start the terminal in raw mode: %w", err)
	}
	s.session = &ttySession{time.Now(), make(chan struct{}), make(chan struct{}), make(chan struct{}), make(chan struct{})}
	s.mu.Lock()
	s.flow = flowController{isRemote: s.profile.isRemote}
	s.output.hasModeChange = true
	clear(s.heldKeys)
	win32Input := s.detectedProfile.isWindowsConsole
	s.mu.Unlock()
	s.tty.NotifyResize(s.handleResize)
	s.handleResize()
	go s.runWriteLoop(s.session)
	go s.runReadLoop(s.session, win32Input)
	return nil
}

func (s *Screen) releaseTty() {
	session := s.session
	if session == nil {
		return
	}
	s.session = nil
	s.tty.NotifyResize(nil)
	deadline := time.Now().Add(teardownTimeout)
	close(session.stopWriting)
	signalChannel(s.writerWakeSignal)
	select {
	case <-session.writerDone:
		s.waitForAcks(session, deadline)
	case <-time.After(time.Until(deadline)):
	}
	close(session.stopReading)
	s.tty.Drain()
	select {
	case <-session.readerDone:
	case <-time.After(teardownTimeout):
	}
	s.tty.Stop()
}

// waitForAcks waits until deadline for outstanding replies, which the shell would otherwise
// read as input.
func (s *Screen) waitForAcks(session *ttySession, deadline time.Time) {
	for {
		s.mu.Lock()
		hasUnackedQueries, waitDeadline := s.flow.unackedQueryCount > 0, deadline
		if !s.flow.hasReceivedAck {
			waitDeadline = session.startedAt.Add(firstAckTimeout)
		}
		s.mu.Unlock()
		if !hasUnackedQueries || !time.Now().Before(waitDeadline) {
			return
		}
		select {
		case <-s.allAckedSignal:
		case <-session.readerDone:
			return
		case <-time.After(time.Until(waitDeadline)):
		}
	}
}

func (s *Screen) handleResize() {
	window, err := s.tty.WindowSize()
	if err != nil || window.Width <= 0 || window.Height <= 0 {
		window = tcell.WindowSize{Width: 80, Height: 24}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.size = point{min(window.Width, maxWidth), min(window.Height, maxHeight)}
	s.redrawLocked()
}

// redrawLocked makes the application draw again and the writer send every cell.
func (s *Screen) redrawLocked() {
	s.output.encoder = nil
	s.PostEvent(tcell.NewEventResize(s.size.x, s.size.y))
}

func (s *Screen) Size() (width, height int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.size.x, s.size.y
}

// GetCapabilities returns the effective capabilities. They can change, so call it for each
// frame.
func (s *Screen) GetCapabilities() Capabilities {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.profile.Capabilities
}

// SetDisplayOverrides overrides the detected color count and character set.
func (s *Screen) SetDisplayOverrides(colorMode ColorMode, glyphMode GlyphMode) {
	s.updateProfile(func() { s.colorMode, s.glyphMode = colorMode, glyphMode })
}

// updateProfile calls change with s.mu held, and recomputes s.profile. It repaints the terminal
// only if that changes the picture.
func (s *Screen) updateProfile(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	previous := s.profile
	change()
	s.profile = s.detectedProfile.applyOverrides(s.colorMode, s.glyphMode)
	if s.profile.Capabilities != previous.Capabilities || s.profile.isUTF8 != previous.isUTF8 {
		s.redrawLocked()
	} else if s.profile.hasKittyKeyboard != previous.hasKittyKeyboard {
		s.PostEvent(tcell.NewEventResize(s.size.x, s.size.y)) // a page may offer the held scheme
	}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// signalChannel does a non-blocking send on c, which must have capacity 1.
func signalChannel(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
