package terminal

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"tanks/tui/internal/termtest"
)

// pasteRecorder records the pastes and counts the keys that reach a primitive.
type pasteRecorder struct {
	*tview.Box
	pastes   []string
	keyCount int
}

func (r *pasteRecorder) PasteHandler() func(string, func(tview.Primitive)) {
	return func(text string, _ func(tview.Primitive)) { r.pastes = append(r.pastes, text) }
}

func (r *pasteRecorder) InputHandler() func(*tcell.EventKey, func(tview.Primitive)) {
	return func(*tcell.EventKey, func(tview.Primitive)) { r.keyCount++ }
}

func TestPostNeitherBlocksNorIsLost(t *testing.T) {
	for name, input := range map[string]string{"full queue": strings.Repeat("x", 300), "paste": "\x1b[200~x", "one key": "x"} {
		runScreenTest(t, termtest.Link{}, xtermEnv, func(t *testing.T, s *Screen, tty *termtest.Tty) {
			app, _ := runApp(s, &pasteRecorder{Box: tview.NewBox()})
			defer app.Quit()
			unblock, runCount := make(chan struct{}), 0
			app.Post(func() {
				app.EnablePaste(true)
				<-unblock
			})
			synctest.Wait()
			tty.SendInput(input)
			synctest.Wait()
			for range 300 {
				app.Post(func() { runCount++ }) // synctest reports a deadlock if it blocks
			}
			close(unblock)
			synctest.Sleep(pasteIdleTimeout)
			if runCount != 300 {
				t.Errorf("%s: %d posted functions ran, expected 300", name, runCount)
			}
		})
	}
}

func TestUnterminatedPasteIsBounded(t *testing.T) {
	for name, c := range map[string]struct {
		chunk    string
		interval time.Duration
	}{
		"fast":      {strings.Repeat("x", 1000), time.Millisecond},
		"slow":      {"x", pasteIdleTimeout / 2},
		"restarted": {"\x1b[200~x", pasteIdleTimeout / 2},
	} {
		runScreenTest(t, termtest.Link{}, xtermEnv, func(t *testing.T, s *Screen, tty *termtest.Tty) {
			recorder := &pasteRecorder{Box: tview.NewBox()}
			app, _ := runApp(s, recorder)
			defer app.Quit()
			app.Post(func() { app.EnablePaste(true) })
			synctest.Wait()
			tty.SendInput("\x1b[200~")
			for range 20 {
				tty.SendInput(c.chunk)
				time.Sleep(c.interval)
			}
			isResponsive := false
			app.Post(func() { isResponsive = true })
			synctest.Wait()
			if !isResponsive || len(recorder.pastes) != 1 || len(recorder.pastes[0]) > maxPasteKeys || recorder.keyCount > 0 {
				t.Errorf("%s: isResponsive %v, %d pastes, %d keys; expected true, 1, 0", name, isResponsive, len(recorder.pastes), recorder.keyCount)
			}
			time.Sleep(pasteIdleTimeout)
			tty.SendInput("x")
			synctest.Wait()
			if recorder.keyCount != 1 {
				t.Errorf("%s: %d keys after the paste timed out, expected 1", name, recorder.keyCount)
			}
		})
	}
}
