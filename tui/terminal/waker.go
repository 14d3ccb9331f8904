package terminal

import (
	"sync"

	"github.com/gdamore/tcell/v2"
)

// wakeEvent makes tview's goroutine run App.postedFuncs and redraw. It is a key event because
// tview ignores custom event types.
var wakeEvent = tcell.NewEventKey(tcell.KeyF64, 0, tcell.ModHyper)

// uiWaker delivers at most one wakeEvent at a time, and never blocks.
type uiWaker struct {
	signal chan struct{} // makes PollEvent return wakeEvent
	// queueEvent, unless nil, adds to tview's queue. That saves a goroutine switch for each frame,
	// but it would block on a full queue, and tview would discard wakeEvent during a paste.
	queueEvent func(tcell.Event)

	mu        sync.Mutex
	isPending bool
	// hasPolledInput means that PollEvent has returned another event since its last wakeEvent.
	hasPolledInput bool
}

func (w *uiWaker) requestWake() {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.isPending:
	case w.hasPolledInput || w.queueEvent == nil:
		signalChannel(w.signal)
	default:
		w.queueEvent(wakeEvent)
	}
	w.isPending = true
}

// recordPolledEvent must precede the delivery of each result of PollEvent.
func (w *uiWaker) recordPolledEvent(event tcell.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.hasPolledInput = event != wakeEvent
}

// acknowledgeWake must be called when tview delivers wakeEvent.
func (w *uiWaker) acknowledgeWake() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.isPending = false
}

func (w *uiWaker) setQueue(queueEvent func(tcell.Event)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.queueEvent = queueEvent
}
