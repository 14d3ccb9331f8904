package sshd

import (
	"cmp"
	"io"
	"os"
	"slices"
	"sync"
)

// A larger window is used only in part, because memory and drawing time grow with its area.
const maxColumns, maxRows = 400, 120

// Terminal is a client's pty, which the client itself puts in raw mode. Its methods follow the
// contract of tcell.Tty.
type Terminal struct {
	channel   io.ReadWriter
	input     chan []byte
	unread    []byte // accessed only by Read
	closed    chan struct{}
	startOnce sync.Once
	closeOnce sync.Once

	mu                    sync.Mutex
	columnCount, rowCount int
	onResize              func()
	drained               chan struct{} // closed from Drain until the next Start
}

func newTerminal(channel io.ReadWriter) *Terminal {
	return &Terminal{channel: channel, input: make(chan []byte), closed: make(chan struct{}), drained: make(chan struct{})}
}

// runReadLoop reads the channel, which has no deadlines, so that Read can be unblocked.
func (t *Terminal) runReadLoop() {
	defer close(t.input)
	buffer := make([]byte, 1024)
	for {
		n, err := t.channel.Read(buffer)
		if err != nil {
			return
		}
		select {
		case t.input <- slices.Clone(buffer[:n]):
		case <-t.closed:
			return
		}
	}
}

func (t *Terminal) Read(b []byte) (int, error) {
	t.startOnce.Do(func() { go t.runReadLoop() })
	if len(t.unread) == 0 {
		t.mu.Lock()
		drained := t.drained
		t.mu.Unlock()
		var isOpen bool
		select {
		case t.unread, isOpen = <-t.input:
		case <-t.closed:
		case <-drained:
			return 0, os.ErrDeadlineExceeded
		}
		if !isOpen {
			return 0, io.EOF
		}
	}
	n := copy(b, t.unread)
	t.unread = t.unread[n:]
	return n, nil
}

func (t *Terminal) Write(b []byte) (int, error) {
	if isClosed(t.closed) {
		return 0, os.ErrClosed
	}
	return t.channel.Write(b)
}

func (t *Terminal) Start() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if isClosed(t.drained) {
		t.drained = make(chan struct{})
	}
	return nil
}

// Drain makes Read return an error until the next Start.
func (t *Terminal) Drain() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !isClosed(t.drained) {
		close(t.drained)
	}
	return nil
}

func (t *Terminal) Stop() error { return nil }

// Close leaves the channel open for the handler's error and the exit status.
func (t *Terminal) Close() error {
	t.closeOnce.Do(func() { close(t.closed) })
	return nil
}

func (t *Terminal) NotifyResize(callback func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.onResize = callback
}

// GetSize returns the size of the client's window, limited to maxColumns by maxRows.
func (t *Terminal) GetSize() (columnCount, rowCount int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.columnCount, t.rowCount
}

// setSize substitutes 80x24 for zero, which a client sends for an unknown size.
func (t *Terminal) setSize(columns, rows uint32) {
	t.mu.Lock()
	t.columnCount, t.rowCount = int(min(cmp.Or(columns, 80), maxColumns)), int(min(cmp.Or(rows, 24), maxRows))
	notify := t.onResize
	t.mu.Unlock()
	if notify != nil {
		notify()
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
