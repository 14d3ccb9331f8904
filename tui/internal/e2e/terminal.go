//go:build unix

package e2e

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"tanks/tui/internal/termtest"
)

// DefaultTimeout is how long a wait may last before it fails the test.
const DefaultTimeout = 20 * time.Second

// NewEnv returns an environment with a 256-color UTF-8 terminal and a new home directory.
// Processes with the same environment share an account.
func NewEnv(t testing.TB, overrides ...string) []string {
	home := t.TempDir()
	return append([]string{
		"PATH=" + os.Getenv("PATH"), "TERM=xterm-256color", "LANG=C.UTF-8", "HOME=" + home,
		"XDG_CONFIG_HOME=" + home, "XDG_DATA_HOME=" + home, "XDG_STATE_HOME=" + home,
	}, overrides...)
}

// Terminal is a process on a pty, and the emulator that displays its output.
type Terminal struct {
	*termtest.Emulator
	Cmd *exec.Cmd

	t            testing.TB
	pty          *os.File
	outputSignal chan struct{}
	exited       chan struct{}

	mu        sync.Mutex
	output    []byte
	chunks    []outputChunk
	shownSize int // the part of output that Emulator has received
}

// outputChunk is one read from the pty.
type outputChunk struct {
	endOffset int
	arrivedAt time.Time
}

// StartTerminal runs cmd on a pty until the test ends. cmd.Env defaults to NewEnv.
func StartTerminal(t testing.TB, cmd *exec.Cmd, width, height int) *Terminal {
	t.Helper()
	if cmd.Env == nil {
		cmd.Env = NewEnv(t)
	}
	device, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
	if err != nil {
		t.Fatal(err)
	}
	term := &Terminal{
		Emulator: termtest.NewEmulator(width, height, device), Cmd: cmd, t: t, pty: device,
		outputSignal: make(chan struct{}, 1), exited: make(chan struct{}),
	}
	go func() {
		io.Copy(outputRecorder{term}, device)
		term.Emulator.Close()
		cmd.Wait()
		close(term.exited)
	}()
	t.Cleanup(term.KillProcessGroup)
	return term
}

// KillProcessGroup kills the process and its children, if it is still running.
func (term *Terminal) KillProcessGroup() {
	select {
	case <-term.exited:
	default:
		syscall.Kill(-term.Cmd.Process.Pid, syscall.SIGKILL)
	}
	term.pty.Close()
	select {
	case <-term.exited:
	case <-time.After(DefaultTimeout):
		term.t.Errorf("a child of %s still holds the pty", term.Cmd.Path)
	}
}

type outputRecorder struct{ term *Terminal }

func (r outputRecorder) Write(data []byte) (int, error) {
	term, arrivedAt := r.term, time.Now()
	term.mu.Lock()
	defer term.mu.Unlock()
	term.output = append(term.output, data...)
	term.chunks = append(term.chunks, outputChunk{len(term.output), arrivedAt})
	// As in a real terminal, a synchronized update shows at once, so a test never reads half of a large frame.
	if pending := term.output[term.shownSize:]; bytes.LastIndex(pending, []byte("\x1b[?2026h")) > bytes.LastIndex(pending, []byte("\x1b[?2026l")) {
		return len(data), nil
	}
	_, err := term.Emulator.Write(term.output[term.shownSize:])
	term.shownSize = len(term.output)
	select {
	case term.outputSignal <- struct{}{}:
	default:
	}
	return len(data), err
}

func (term *Terminal) SendKeys(keys string) {
	term.t.Helper()
	if _, err := term.pty.WriteString(keys); err != nil {
		term.t.Fatalf("send %q: %v\n%s", keys, err, term.GetText())
	}
}

// GetOutput returns every byte that the process has written. The caller must not modify it.
func (term *Terminal) GetOutput() []byte {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.output
}

// GetArrivalTime returns when the byte at offset in GetOutput was read.
func (term *Terminal) GetArrivalTime(offset int) time.Time {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.chunks[sort.Search(len(term.chunks), func(i int) bool { return term.chunks[i].endOffset > offset })].arrivedAt
}

// WaitWithTimeout evaluates condition after each chunk of output. It returns false if timeout
// expires or the process exits before condition is true.
func (term *Terminal) WaitWithTimeout(timeout time.Duration, condition func() bool) bool {
	for expired := time.After(timeout); !condition(); {
		select {
		case <-term.outputSignal:
		case <-term.exited:
			return condition()
		case <-expired:
			return false
		}
	}
	return true
}

// WaitUntil fails the test, with description, unless condition is true within DefaultTimeout.
// It returns the arrival time of the latest output.
func (term *Terminal) WaitUntil(description string, condition func() bool) time.Time {
	term.t.Helper()
	if !term.WaitWithTimeout(DefaultTimeout, condition) {
		term.t.Fatalf("timed out waiting for %s:\n%s", description, term.GetText())
	}
	if byteCount := len(term.GetOutput()); byteCount > 0 {
		return term.GetArrivalTime(byteCount - 1)
	}
	return time.Time{}
}

// WaitForSubmatch is WaitUntil for pattern on the screen, and returns the text of its first group.
func (term *Terminal) WaitForSubmatch(pattern *regexp.Regexp) string {
	term.t.Helper()
	var groups []string
	term.WaitUntil(pattern.String(), func() bool {
		groups = pattern.FindStringSubmatch(term.GetText())
		return groups != nil
	})
	return groups[1]
}

// WaitForText is WaitUntil for text on the screen.
func (term *Terminal) WaitForText(text string) time.Time {
	term.t.Helper()
	return term.WaitUntil(strconv.Quote(text), func() bool { return strings.Contains(term.GetText(), text) })
}

// WaitForExit returns the exit status of the process.
func (term *Terminal) WaitForExit() int {
	term.t.Helper()
	select {
	case <-term.exited:
	case <-time.After(DefaultTimeout):
		term.t.Fatalf("timed out waiting for the process to exit:\n%s", term.GetText())
	}
	return term.Cmd.ProcessState.ExitCode()
}
