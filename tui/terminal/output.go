package terminal

import (
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/gdamore/tcell/v2"
)

const (
	hideCursor  = csi + "?25l"
	showCursor  = csi + "?25h"
	queryStatus = csi + "5n"

	// The alternate screen, with autowrap disabled.
	enterAltScreen = csi + "?1049h" + hideCursor + csi + "?7l"
	clearScreen    = csi + "m" + csi + "H" + csi + "2J"
	// Leaving it restores the saved cursor, which some terminals share with frameEncoder.restoreCursor.
	leaveAltScreen = clearScreen + csi + "?1049l" + csi + "m" + csi + "?7h" + showCursor

	// Focus reports, and the query that detects the kitty keyboard protocol.
	enableExtensions  = csi + "?1004h" + queryKeyboardFlags
	disableExtensions = csi + "?1004l" + disableMouse + disablePaste

	enableMouse  = csi + "?1000h" + csi + "?1002h" + csi + "?1003h" + csi + "?1006h"
	disableMouse = csi + "?1003l" + csi + "?1002l" + csi + "?1000l" + csi + "?1006l"
	enablePaste  = csi + "?2004h"
	disablePaste = csi + "?2004l"

	// glyphProbe prints two ambiguous-width glyphs and a narrow one, then queries the cursor
	// position. A column above wideProbeColumn means that they were not decoded as UTF-8. It uses
	// probeRow because a reply from row 1 has the same encoding as F3.
	glyphProbe        = csi + "2H┴♣ã" + csi + "6n"
	probeRow          = 2
	narrowProbeColumn = 4
	wideProbeColumn   = 6

	// A frame above syncUpdateThreshold bytes is sent as a synchronized update, to prevent
	// tearing.
	beginSyncUpdate     = csi + "?2026h"
	endSyncUpdate       = csi + "?2026l"
	syncUpdateThreshold = 2000

	// maxRowDeferral is how long a stream of key responses may delay the other rows.
	maxRowDeferral = 100 * time.Millisecond

	// After maxPartialFrames consecutive partial frames, the drawing area is reduced.
	maxPartialFrames            = 90
	reducedWidth, reducedHeight = 80, 24
	reducedSizeNotice           = "The link is slow, so the picture is small. Ctrl-L tries the whole window again."
)

// outputState holds unsent output, including at most one frame.
type outputState struct {
	pendingFrame      cellBuffer
	rowStates         []rowState
	isDirty           bool
	encoder           *frameEncoder // nil forces a full redraw
	isKeyResponse     bool          // pendingFrame is the response to a key
	dirtyRowsSentAt   time.Time     // when the changes that no key caused last had a budget
	partialFrameCount int           // consecutive writes that left dirty rows

	isBellPending                  bool
	isMouseEnabled, isPasteEnabled bool
	hasModeChange                  bool

	isEnhancedKeyboardEnabled bool // as requested
	hasPushedKeyboardFlags    bool // as written to the terminal
}

// Show passes the back buffer to the writer, replacing any unsent frame.
func (s *Screen) Show() {
	s.mu.Lock()
	defer s.mu.Unlock()
	o := &s.output
	if s.isBackBufferNew {
		o.pendingFrame, o.rowStates = newCellBuffer(s.backBuffer.width, s.backBuffer.height), make([]rowState, s.backBuffer.height)
		o.encoder, s.isBackBufferNew = nil, false
	}
	o.pendingFrame.clusters = s.backBuffer.clusters
	hasChanged := o.encoder == nil
	for y := range s.backBuffer.height {
		pendingRow, row := o.pendingFrame.getRow(y), s.backBuffer.getRow(y)
		span := &o.rowStates[y].changedOtherwise
		if s.hasNewKeyEvent {
			span = &o.rowStates[y].changedByKey
		}
		for x := findDifference(pendingRow, row, 0); x < len(row); x = findDifference(pendingRow, row, x) {
			start := x
			for ; x < len(row) && pendingRow[x] != row[x]; x++ {
				pendingRow[x] = row[x]
			}
			span.extend(start, min(x+1, len(row))) // a wide glyph that is replaced uncovers the next cell
			hasChanged = true
		}
	}
	if s.drawingCells != nil {
		s.releaseDrawingCells(o.pendingFrame.cells)
	}
	cursor := s.backBuffer.cursor
	if !s.backBuffer.containsPoint(cursor.x, cursor.y) {
		cursor = invalidPoint
	}
	if hasChanged || cursor != o.pendingFrame.cursor {
		o.pendingFrame.cursor, o.isDirty, o.isKeyResponse = cursor, true, o.isKeyResponse || s.hasNewKeyEvent
		signalChannel(s.writerWakeSignal)
	}
	s.hasNewKeyEvent = false
}

// Sync is Show with a full redraw.
func (s *Screen) Sync() {
	s.updateOutput(func(o *outputState) { o.encoder = nil })
	s.Show()
}

func (s *Screen) Beep() error {
	s.updateOutput(func(o *outputState) { o.isBellPending = true })
	return nil
}

func (s *Screen) EnableMouse(...tcell.MouseFlags) { s.setMode(&s.output.isMouseEnabled, true) }
func (s *Screen) DisableMouse()                   { s.setMode(&s.output.isMouseEnabled, false) }
func (s *Screen) EnablePaste()                    { s.setMode(&s.output.isPasteEnabled, true) }
func (s *Screen) DisablePaste()                   { s.setMode(&s.output.isPasteEnabled, false) }

func (s *Screen) setMode(mode *bool, on bool) {
	s.updateOutput(func(o *outputState) { *mode, o.hasModeChange = on, true })
}

func (s *Screen) updateOutput(change func(*outputState)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.output)
	signalChannel(s.writerWakeSignal)
}

// runWriteLoop is the only goroutine that writes to the tty, so only it can block on output.
// Write errors are ignored; runReadLoop detects a closed tty.
func (s *Screen) runWriteLoop(session *ttySession) {
	defer close(session.writerDone)
	defer s.recoverPanic()
	setup, teardown := s.buildSetupAndTeardown()
	defer func() { s.tty.Write(s.trackSequence(s.releaseKeyboardFlags() + teardown)) }() // also after a panic
	s.tty.Write(s.trackSequence(""))                                                     // see setupQueryCount
	s.tty.Write(s.trackSequence(setup))
	var out []byte
	retryTimer := time.NewTimer(time.Hour)
	retryTimer.Stop()
	for !isClosed(session.stopWriting) {
		var retryDelay time.Duration
		var isUrgent bool
		if out, isUrgent, retryDelay = s.appendNextOutput(out[:0]); len(out) > 0 {
			if !isUrgent {
				// Let a server's other screens draw first. Drawing and the network stack evict each
				// other's code from the CPU's caches, so doing each in a batch saves a tenth.
				runtime.Gosched()
			}
			s.tty.Write(out)
			continue
		}
		if retryDelay <= 0 {
			<-s.writerWakeSignal
			continue
		}
		retryTimer.Reset(retryDelay)
		select {
		case <-s.writerWakeSignal:
			retryTimer.Stop()
		case <-retryTimer.C:
		}
	}
}

func (s *Screen) buildSetupAndTeardown() (setup, teardown string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	setup, teardown = enterAltScreen, leaveAltScreen
	if !s.detectedProfile.isLegacy {
		setup, teardown = setup+enableExtensions, disableExtensions+teardown
	}
	if s.detectedProfile.isWindowsConsole {
		setup, teardown = setup+enableWin32InputMode, disableWin32InputMode+teardown
	}
	if !s.detectedProfile.ASCIIOnly {
		setup += glyphProbe
	}
	return setup + clearScreen, teardown
}

func (s *Screen) trackSequence(sequence string) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.trackWriteLocked([]byte(sequence), time.Now(), true)
}

// trackWriteLocked records out with the flow controller and appends queryStatus if required.
func (s *Screen) trackWriteLocked(out []byte, now time.Time, requestsAck bool) []byte {
	if s.flow.recordWrite(now, len(out), requestsAck) {
		out = append(out, queryStatus...)
	}
	return out
}

// appendNextOutput appends the output that may be written now. If there is none and retryDelay
// is positive, call it again after retryDelay.
func (s *Screen) appendNextOutput(out []byte) (_ []byte, isUrgent bool, retryDelay time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	o := &s.output
	// A frame drawn for a different window size would wrap.
	hasFrame := o.isDirty && s.size == point{o.pendingFrame.width, o.pendingFrame.height}
	if !hasFrame && !o.isBellPending && !o.hasModeChange {
		return out, false, 0
	}
	now, isUrgent := time.Now(), o.isKeyResponse || !s.profile.isRemote
	if retryDelay, mustWait := s.flow.getSendDelay(now, o.isKeyResponse); mustWait {
		return out, false, retryDelay
	}
	if !o.isKeyResponse && s.flow.needsRTTProbe() {
		return s.trackWriteLocked(out, now, true), true, 0
	}
	if o.hasModeChange && !s.profile.isLegacy {
		out = append(out, selectString(o.isMouseEnabled, enableMouse, disableMouse)+selectString(o.isPasteEnabled, enablePaste, disablePaste)...)
		out = o.appendKeyboardFlags(out, o.isEnhancedKeyboardEnabled)
	}
	if o.isBellPending {
		out = append(out, '\a')
	}
	o.hasModeChange, o.isBellPending = false, false
	if hasFrame {
		budget := s.flow.getFrameBudget()
		if o.isKeyResponse && s.flow.isCongested() && now.Sub(o.dirtyRowsSentAt) < maxRowDeferral {
			budget = 0 // the shorter the response, the sooner it arrives
		} else {
			o.dirtyRowsSentAt = now
		}
		out = o.appendFrame(out, s.profile, budget)
		if o.partialFrameCount >= maxPartialFrames && s.profile.isRemote && s.size.y > reducedHeight {
			out = s.reduceSizeLocked(out)
		}
	}
	if len(out) == 0 {
		if hasFrame && o.isDirty { // the key's cells were unchanged, and the others remain
			signalChannel(s.writerWakeSignal)
		}
		return out, false, 0
	}
	return s.trackWriteLocked(out, now, false), isUrgent, 0
}

// reduceSizeLocked limits the drawing area to reducedWidth x reducedHeight until the next
// resize. Output per moving tank grows with the square of its size.
func (s *Screen) reduceSizeLocked(out []byte) []byte {
	s.size = point{min(s.size.x, reducedWidth), reducedHeight}
	s.redrawLocked()
	return fmt.Appendf(out, "%s%s%dH%s", clearScreen, csi, reducedHeight+1, reducedSizeNotice)
}

func (o *outputState) appendFrame(out []byte, p profile, budget int) []byte {
	if o.encoder == nil {
		o.encoder, o.partialFrameCount = newFrameEncoder(p, o.pendingFrame.width, o.pendingFrame.height), 0
		for y := range o.rowStates {
			o.rowStates[y].changedOtherwise.extend(0, o.pendingFrame.width)
		}
	}
	o.encoder.profile = p
	frame := o.encoder.encodeFrame(&o.pendingFrame, o.rowStates, budget)
	o.isDirty, o.isKeyResponse = slices.ContainsFunc(o.rowStates, rowState.isDirty), false
	if !o.isDirty {
		o.partialFrameCount = 0
	} else if budget > 0 {
		o.partialFrameCount++
	}
	if len(frame) > syncUpdateThreshold && !p.isLegacy {
		return append(append(append(out, beginSyncUpdate...), frame...), endSyncUpdate...)
	}
	return append(out, frame...)
}

func selectString(condition bool, ifTrue, ifFalse string) string {
	if condition {
		return ifTrue
	}
	return ifFalse
}
