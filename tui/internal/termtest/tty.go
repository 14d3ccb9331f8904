package termtest

import (
	"bytes"
	"io"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gdamore/tcell/v2"
)

// packetOverhead approximates the bytes that SSH, TCP and IP add to a write.
const packetOverhead = 90

// Link describes the simulated link between a Tty and its emulator. Its buffers are unbounded.
type Link struct {
	OneWayDelay    time.Duration
	BytesPerSecond int // in each direction; 0 is unlimited
	DropsReplies   bool
	DropsOutput    bool // saves the cost of emulation; output is still recorded
	BlocksWrites   bool // until Close
}

// transmit queues data in the direction that is busy until *busyUntil.
func (l Link) transmit(data []byte, busyUntil *time.Time) delayedChunk {
	if busyUntil.Before(time.Now()) {
		*busyUntil = time.Now()
	}
	if l.BytesPerSecond > 0 {
		*busyUntil = busyUntil.Add(time.Duration(len(data)+packetOverhead) * time.Second / time.Duration(l.BytesPerSecond))
	}
	return delayedChunk{busyUntil.Add(l.OneWayDelay), data}
}

// Tty is a tcell.Tty whose terminal is an Emulator behind a Link. Use it inside a synctest
// bubble.
type Tty struct {
	Emulator *Emulator

	input, output chan delayedChunk
	closed        chan struct{}

	mu   sync.Mutex
	link Link
	// The times at which each direction has transmitted its queue.
	inputBusyUntil, outputBusyUntil time.Time
	drained                         chan struct{}
	isRaw                           bool
	written                         []byte
	writeCount                      int
	onResize                        func()
	size                            tcell.WindowSize
}

type delayedChunk struct {
	arrivesAt time.Time
	data      []byte
}

// NewTty returns an 80x24 Tty, whose goroutines end with the test.
func NewTty(t testing.TB, link Link) *Tty {
	tty := &Tty{
		link: link, size: tcell.WindowSize{Width: 80, Height: 24},
		input: make(chan delayedChunk, 1<<12), output: make(chan delayedChunk, 1<<12), closed: make(chan struct{}),
	}
	tty.Emulator = NewEmulator(80, 24, replyWriter{tty})
	var emulation sync.WaitGroup
	emulation.Go(func() {
		defer tty.Emulator.Close()
		for {
			select {
			case chunk := <-tty.output:
				time.Sleep(time.Until(chunk.arrivesAt))
				tty.Emulator.Write(chunk.data)
			case <-t.Context().Done():
				return
			}
		}
	})
	t.Cleanup(emulation.Wait)
	return tty
}

type replyWriter struct{ tty *Tty }

func (w replyWriter) Write(data []byte) (int, error) {
	if !w.tty.getLink().DropsReplies {
		w.tty.SendInput(string(data))
	}
	return len(data), nil
}

func (t *Tty) getLink() Link {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.link
}

func (t *Tty) SetLink(link Link) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.link = link
}

// StallLink delays the output that is written during the next duration until its end.
func (t *Tty) StallLink(duration time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.outputBusyUntil = time.Now().Add(duration)
}

// SendInput sends keys over the link.
func (t *Tty) SendInput(keys string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.input <- t.link.transmit([]byte(keys), &t.inputBusyUntil)
}

// Disconnect makes Read return io.EOF after the input that was sent before.
func (t *Tty) Disconnect() { t.SendInput("") }

// HasUnreadInput reports whether Read has yet to return a key or a reply.
func (t *Tty) HasUnreadInput() bool { return len(t.input) > 0 }

// GetText waits until the bubble is idle, and returns the emulator's text.
func (t *Tty) GetText() string {
	synctest.Wait()
	return t.Emulator.GetText()
}

// TakeOutput waits until the bubble is idle, and returns the output since the previous call.
func (t *Tty) TakeOutput() string {
	synctest.Wait()
	t.mu.Lock()
	defer t.mu.Unlock()
	written := string(t.written)
	t.written = nil
	return written
}

// GetWriteCount returns the total number of calls to Write.
func (t *Tty) GetWriteCount() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.writeCount
}

// IsRaw reports whether the tty is between Start and Stop.
func (t *Tty) IsRaw() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.isRaw
}

// ResizeWindow reports any size, but emulates at most 200x100 cells.
func (t *Tty) ResizeWindow(width, height int) {
	t.Emulator.Resize(min(width, 200), min(height, 100))
	t.mu.Lock()
	t.size = tcell.WindowSize{Width: width, Height: height}
	onResize := t.onResize
	t.mu.Unlock()
	if onResize != nil {
		onResize()
	}
}

func (t *Tty) Write(data []byte) (int, error) {
	if t.getLink().BlocksWrites {
		<-t.closed
		return 0, io.ErrClosedPipe
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.written = append(t.written, data...)
	t.writeCount++
	if t.link.DropsOutput {
		return len(data), nil
	}
	t.output <- t.link.transmit(bytes.Clone(data), &t.outputBusyUntil)
	return len(data), nil
}

func (t *Tty) Read(buffer []byte) (int, error) {
	t.mu.Lock()
	drained := t.drained
	t.mu.Unlock()
	select {
	case chunk := <-t.input:
		time.Sleep(time.Until(chunk.arrivesAt))
		if len(chunk.data) > 0 {
			return copy(buffer, chunk.data), nil
		}
	case <-drained:
	}
	return 0, io.EOF
}

func (t *Tty) Start() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.isRaw, t.drained = true, make(chan struct{})
	return nil
}

func (t *Tty) Stop() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.isRaw = false
	return nil
}

func (t *Tty) Drain() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	close(t.drained)
	return nil
}

func (t *Tty) Close() error {
	close(t.closed)
	return nil
}

func (t *Tty) WindowSize() (tcell.WindowSize, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.size, nil
}

func (t *Tty) NotifyResize(onResize func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.onResize = onResize
}
