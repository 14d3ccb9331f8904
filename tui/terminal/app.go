package terminal

import (
	"errors"
	"sync"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"
)

// App runs tview on a Screen. Other goroutines must use Post, Redraw and Quit: tview's
// QueueUpdate and Draw block forever after it stops, and calling its Stop before Run makes it
// open the process's terminal.
type App struct {
	*tview.Application
	screen *Screen
	// runningFuncs swaps with postedFuncs, so that posting does not allocate.
	runningFuncs []func()

	mu          sync.Mutex
	postedFuncs []func()
	isStopped   bool
}

func NewApp(screen *Screen) *App {
	a := &App{Application: tview.NewApplication().SetScreen(screen), screen: screen}
	screen.waker.setQueue(func(event tcell.Event) { a.QueueEvent(event) })
	return a.SetInputCapture(func(key *tcell.EventKey) *tcell.EventKey { return key })
}

// SetInputCapture wraps tview's method, because App uses the capture hook for wakeEvent.
func (a *App) SetInputCapture(capture func(*tcell.EventKey) *tcell.EventKey) *App {
	a.Application.SetInputCapture(func(key *tcell.EventKey) *tcell.EventKey {
		if key != wakeEvent {
			a.screen.hasNewKeyEvent = true
			return capture(key)
		}
		a.screen.waker.acknowledgeWake()
		a.mu.Lock()
		a.runningFuncs, a.postedFuncs = a.postedFuncs, a.runningFuncs[:0]
		a.mu.Unlock()
		for _, f := range a.runningFuncs {
			f()
		}
		clear(a.runningFuncs)
		return nil // tview redraws after a captured key
	})
	return a
}

// Run restores the terminal and returns nil after Quit or Ctrl-C, or else the screen's Err. A
// panic in a draw or key handler also restores the terminal. A panic in the screen's reader or
// writer is raised here.
func (a *App) Run() error {
	a.Application.Run() // its only error duplicates a.screen.Err
	a.mu.Lock()
	defer a.mu.Unlock()
	a.isStopped, a.postedFuncs = true, nil
	err := a.screen.Err()
	if recovered, ok := errors.AsType[*panicError](err); ok {
		panic(recovered)
	}
	return err
}

// Post schedules f on the App's goroutine, followed by a redraw. It never blocks, and does
// nothing after the App has stopped.
func (a *App) Post(f func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if f != nil && !a.isStopped {
		a.postedFuncs = append(a.postedFuncs, f)
	}
	a.screen.waker.requestWake()
}

// Redraw schedules a redraw. Calls made before it runs are coalesced.
func (a *App) Redraw() { a.Post(nil) }

// Quit makes Run return.
func (a *App) Quit() {
	a.Post(func() {
		a.screen.Fini() // Stop would block on the tty while holding tview's lock
		a.Stop()
	})
}
