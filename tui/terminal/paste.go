package terminal

import (
	"time"

	"github.com/gdamore/tcell/v2"
)

// tview buffers a paste and draws nothing until it ends, so a paste is truncated
// at either limit. Both far exceed what any text field accepts.
const (
	maxPasteKeys     = 16 << 10
	maxPasteDuration = 3 * time.Second
)

type pasteState uint8

const (
	pasteIdle       pasteState = iota
	pasteBuffering             // tview is buffering the keys
	pasteDiscarding            // truncated; the remaining keys must not act as commands
)

// pasteLimiter bounds the size and duration of a bracketed paste. Only the
// goroutine that calls PollEvent uses it.
type pasteLimiter struct {
	state                pasteState
	keyCount             int
	startedAt, lastKeyAt time.Time
}

// filterEvent returns the event to deliver for event, or nil to drop it.
func (p *pasteLimiter) filterEvent(event tcell.Event, now time.Time) tcell.Event {
	if p.state == pasteDiscarding && now.Sub(p.lastKeyAt) >= pasteIdleTimeout {
		p.state = pasteIdle
	}
	switch event := event.(type) {
	case *tcell.EventPaste:
		previousState := p.state
		switch {
		case event.Start() && previousState == pasteIdle:
			*p = pasteLimiter{state: pasteBuffering, startedAt: now, lastKeyAt: now}
			return event
		case event.End():
			if p.state = pasteIdle; previousState == pasteBuffering {
				return event
			}
		}
		return nil
	case *tcell.EventKey:
		p.lastKeyAt = now
		switch p.state {
		case pasteDiscarding:
			if event.Key() != tcell.KeyCtrlC {
				return nil
			}
		case pasteBuffering:
			if p.keyCount++; p.keyCount > maxPasteKeys || now.Sub(p.startedAt) > maxPasteDuration {
				return p.truncate()
			}
		}
	}
	return event
}

// truncate returns the event that ends the paste for tview.
func (p *pasteLimiter) truncate() tcell.Event {
	p.state = pasteDiscarding
	return tcell.NewEventPaste(false)
}
