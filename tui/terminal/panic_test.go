package terminal

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/rivo/tview"

	"tanks/tui/internal/termtest"
)

// panickingTty panics once in Read or Write, when that method's flag is set.
type panickingTty struct {
	*termtest.Tty
	onRead, onWrite atomic.Bool
}

func (p *panickingTty) Read(buffer []byte) (int, error) {
	n, err := p.Tty.Read(buffer)
	if p.onRead.Swap(false) {
		panic("injected fault")
	}
	return n, err
}

func (p *panickingTty) Write(data []byte) (int, error) {
	if p.onWrite.Swap(false) {
		panic("injected fault")
	}
	return p.Tty.Write(data)
}

func TestReaderAndWriterPanicsReachTheCallerOfRun(t *testing.T) {
	for _, method := range []string{"Read", "Write"} {
		runScreenTest(t, termtest.Link{}, xtermEnv, func(t *testing.T, s *Screen, tty *termtest.Tty) {
			panicking := &panickingTty{Tty: tty}
			s.Suspend()
			synctest.Wait()
			s.tty = panicking
			s.Resume()
			app := NewApp(s)
			app.SetRoot(tview.NewBox(), true)
			recovered := make(chan any)
			go func() {
				defer func() { recovered <- recover() }()
				app.Run()
			}()
			tty.TakeOutput()
			panicking.onRead.Store(method == "Read")
			panicking.onWrite.Store(method == "Write")
			tty.SendInput("\f") // Ctrl-L causes a write too
			if message := fmt.Sprint(<-recovered); !strings.Contains(message, "injected fault") {
				t.Errorf("%s: Run panicked with %q, expected the injected fault", method, message)
			}
			if output := tty.TakeOutput(); tty.IsRaw() || !strings.Contains(output, "?1049l") {
				t.Errorf("%s: terminal not restored: raw mode %v, output %q", method, tty.IsRaw(), output)
			}
		})
	}
}
