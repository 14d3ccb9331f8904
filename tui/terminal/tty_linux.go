package terminal

import (
	"errors"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/gdamore/tcell/v2"

	"tanks/transport/rawio"
)

// rawTty is tcell's controlling terminal, with reads and writes from [rawio]. It opens the
// device again, because tcell does not expose its own file.
type rawTty struct {
	tcell.Tty
	device atomic.Pointer[ttyDevice] // replaced by each Start
}

type ttyDevice struct {
	io.ReadWriter
	file *os.File
}

// wrapTty returns tty itself for a console or a serial terminal. The kernel draws a console
// within the write, which would delay the match.
func wrapTty(tty tcell.Tty, p profile) tcell.Tty {
	if p.isLegacy {
		return tty
	}
	return &rawTty{Tty: tty}
}

func (t *rawTty) Start() error {
	file, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return err
	}
	if err := t.Tty.Start(); err != nil {
		file.Close()
		return err
	}
	t.device.Store(&ttyDevice{rawio.WrapStream(file), file})
	return nil
}

func (t *rawTty) Read(buffer []byte) (int, error) { return t.device.Load().Read(buffer) }
func (t *rawTty) Write(data []byte) (int, error)  { return t.device.Load().Write(data) }

func (t *rawTty) Drain() error {
	return errors.Join(t.device.Load().file.SetReadDeadline(time.Now()), t.Tty.Drain())
}

func (t *rawTty) Stop() error { return errors.Join(t.Tty.Stop(), t.device.Load().file.Close()) }
