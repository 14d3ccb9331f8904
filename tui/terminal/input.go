package terminal

import (
	"cmp"
	"sync"
	"time"

	"github.com/gdamore/tcell/v2"
)

const (
	// escapeTimeout is how long to wait for the rest of a sequence after an ESC byte.
	escapeTimeout = 50 * time.Millisecond
	// pasteIdleTimeout ends a paste that receives no key for this long.
	pasteIdleTimeout = time.Second
	// maxHeldKeys bounds Screen.heldKeys when releases are not reported.
	maxHeldKeys = 32
)

// runReadLoop decodes tty input into events until session.stopReading closes.
func (s *Screen) runReadLoop(session *ttySession, win32Input bool) {
	defer close(session.readerDone)
	defer s.recoverPanic()
	var decoderMutex sync.Mutex
	d := newDecoder()
	if win32Input {
		d.enableWin32Input()
	}
	flushTimer := time.AfterFunc(escapeTimeout, func() {
		defer s.recoverPanic()
		decoderMutex.Lock()
		defer decoderMutex.Unlock()
		s.handleInputs(session, d.flushAmbiguousInput())
	})
	defer flushTimer.Stop()
	decodeChunk := func(data []byte) {
		flushTimer.Stop()
		decoderMutex.Lock()
		defer decoderMutex.Unlock()
		s.handleInputs(session, d.decodeBytes(data))
		if d.hasAmbiguousInput() {
			flushTimer.Reset(escapeTimeout)
		}
	}
	buffer := make([]byte, 1024)
	for {
		n, err := s.tty.Read(buffer)
		if isClosed(session.stopReading) {
			return
		}
		decodeChunk(buffer[:n])
		if err != nil {
			go s.closeWithError(ErrClosed)
			return
		}
	}
}

func (s *Screen) handleInputs(session *ttySession, inputs []decodedInput) {
	for _, in := range inputs {
		switch in.kind {
		case cursorPositionReply:
			s.updateProfile(func() { s.detectedProfile.applyGlyphProbe(in.code) })
		case keyboardFlagsReply:
			s.updateProfile(func() {
				s.detectedProfile.hasKittyKeyboard = true
				clear(s.heldKeys) // presses before this reply may never get a release
			})
		default:
			s.updateInputState(in)
		}
		if in.event != nil && !s.handleGlobalKey(in.event) {
			select {
			case s.events <- in.event:
			case <-session.stopWriting: // drop the event, so that the remaining replies are still read
			}
		}
	}
}

// updateInputState applies acks, key presses, key releases and focus loss.
func (s *Screen) updateInputState(in decodedInput) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch in.kind {
	case statusReply:
		s.flow.handleAck(time.Now())
		if o := &s.output; o.isDirty || o.isBellPending || o.hasModeChange {
			signalChannel(s.writerWakeSignal)
		}
		if s.flow.unackedQueryCount == 0 {
			signalChannel(s.allAckedSignal)
		}
	case keyPressed:
		key := GetEventKey(in.event.(*tcell.EventKey))
		s.recordBaseKeyLocked(key, in.baseRune)
		// A repeat keeps the first press's key, because Shift may have changed the character.
		if _, isRepeat := s.heldKeys[in.code]; !isRepeat && len(s.heldKeys) < maxHeldKeys {
			s.heldKeys[in.code] = key
		}
	case keyReleased:
		s.hasSeenRelease = true
		delete(s.heldKeys, in.code)
		s.waker.requestWake() // a release is no tcell event, but changes what is drawn
	}
	if focus, ok := in.event.(*tcell.EventFocus); ok && !focus.Focused {
		clear(s.heldKeys)
		s.waker.requestWake()
	}
}

// handleGlobalKey handles Ctrl-L and Ctrl-Z, and reports whether it consumed event.
func (s *Screen) handleGlobalKey(event tcell.Event) bool {
	key, ok := event.(*tcell.EventKey)
	switch {
	case !ok:
		return false
	case key.Key() == tcell.KeyCtrlL:
		s.handleResize()
	case key.Key() == tcell.KeyCtrlZ && s.canSuspend():
		s.suspendProcess()
	default:
		return false
	}
	return true
}

// AllowSuspend sets whether Ctrl-Z stops the process. Pass false while the process serves SSH
// guests.
func (s *Screen) AllowSuspend(allow bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.isSuspendDisabled = !allow
}

func (s *Screen) canSuspend() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.suspendProcess != nil && !s.isSuspendDisabled
}

// ReportsReleases reports whether a key release has been received.
func (s *Screen) ReportsReleases() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.hasSeenRelease
}

// IsKeyHeld reports whether key is down. The result is valid only if ReportsReleases is true.
func (s *Screen) IsKeyHeld(key Key) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, held := range s.heldKeys {
		if held == key {
			return true
		}
	}
	return false
}

// PollEvent returns the next event. After the screen closes it returns one tcell.EventError,
// which stops tview, and then nil. On nil alone tview would wait for a replacement screen.
func (s *Screen) PollEvent() tcell.Event {
	event := s.waitForEvent()
	s.waker.recordPolledEvent(event)
	return event
}

func (s *Screen) waitForEvent() tcell.Event {
	for {
		// tview would buffer wakeEvent as pasted text, so it is withheld during a paste.
		uiWakeSignal := s.waker.signal
		var pasteTimedOut <-chan time.Time
		if s.paste.state == pasteBuffering {
			uiWakeSignal, pasteTimedOut = nil, time.After(time.Until(s.paste.lastKeyAt.Add(pasteIdleTimeout)))
		}
		select {
		case <-uiWakeSignal:
			return wakeEvent
		case <-pasteTimedOut:
			return s.paste.truncate()
		case event := <-s.events:
			event = s.paste.filterEvent(event, time.Now())
			if event != nil {
				return event
			}
		case <-s.closed:
			return s.takeCloseEvent()
		}
	}
}

// takeCloseEvent returns a tcell.EventError on the first call and nil afterwards.
func (s *Screen) takeCloseEvent() tcell.Event {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.isErrReported {
		return nil
	}
	s.isErrReported = true
	return tcell.NewEventError(cmp.Or(s.err, ErrClosed))
}

func (s *Screen) HasPendingEvent() bool { return len(s.events) > 0 }

func (s *Screen) PostEvent(event tcell.Event) error {
	select {
	case s.events <- event:
		return nil
	default:
		return tcell.ErrEventQFull
	}
}

func (s *Screen) PostEventWait(event tcell.Event) {
	select {
	case s.events <- event:
	case <-s.closed:
	}
}

func (s *Screen) ChannelEvents(events chan<- tcell.Event, quit <-chan struct{}) {
	defer close(events)
	for event := s.PollEvent(); event != nil; event = s.PollEvent() {
		select {
		case events <- event:
		case <-quit:
			return
		}
	}
}
