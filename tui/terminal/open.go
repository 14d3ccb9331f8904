package terminal

import (
	"errors"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/gdamore/tcell/v2"
	"golang.org/x/term"
)

// ErrNoTerminal is returned by Open if the process has no terminal.
var ErrNoTerminal = errors.New("no terminal to draw on: run this in a terminal (over SSH, with ssh -t), or add --headless")

// SignalError is the Err of a screen closed by a termination signal.
type SignalError struct{ Signal os.Signal }

func (e SignalError) Error() string { return "stopped by a signal: " + e.Signal.String() }

// Open acquires the process's controlling terminal. The caller must call Fini, and should
// defer it so that a panic is printed on a restored terminal. A termination signal closes the
// screen; Ctrl-Z and SIGTSTP suspend the process.
func Open() (*Screen, error) {
	if !term.IsTerminal(int(os.Stdin.Fd())) && !term.IsTerminal(int(os.Stdout.Fd())) {
		return nil, ErrNoTerminal
	}
	tty, err := tcell.NewDevTty()
	if err != nil {
		return nil, ErrNoTerminal
	}
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	jobs := newJobControl()
	p := detectProfile(os.Environ())
	p.isWindowsConsole = runtime.GOOS == "windows"
	s, err := startScreen(wrapTty(tty, p), p, jobs.getSuspendFunc())
	if err != nil {
		signal.Stop(stop)
		return nil, err
	}
	go jobs.runSignalLoop(s)
	go func() {
		defer signal.Stop(stop)
		select {
		case received := <-stop:
			s.closeWithError(SignalError{received})
		case <-s.closed:
		}
	}()
	return s, nil
}
