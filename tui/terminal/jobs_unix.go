//go:build unix

package terminal

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// stopTimeout is how long to wait for SIGCONT if SIGSTOP does not stop the process.
const stopTimeout = 200 * time.Millisecond

// jobControl restores the terminal before the process stops, on Ctrl-Z (which
// raw mode does not turn into a signal) and on SIGTSTP.
type jobControl struct {
	suspendRequests chan struct{}
	stopSignals     chan os.Signal
	continueSignals chan os.Signal
}

func newJobControl() jobControl {
	return jobControl{make(chan struct{}, 1), make(chan os.Signal, 1), make(chan os.Signal, 1)}
}

// getSuspendFunc returns the function that requests suspension of the process group.
func (j jobControl) getSuspendFunc() func() { return func() { signalChannel(j.suspendRequests) } }

// runSignalLoop handles suspension until s closes.
func (j jobControl) runSignalLoop(s *Screen) {
	signal.Notify(j.stopSignals, syscall.SIGTSTP)
	defer signal.Stop(j.stopSignals)
	signal.Notify(j.continueSignals, syscall.SIGCONT)
	defer signal.Stop(j.continueSignals)
	for {
		select {
		case <-s.closed:
			return
		case <-j.continueSignals: // after an external SIGSTOP, the shell has used the terminal
			s.Suspend()
		case <-j.stopSignals:
			s.Suspend()
			j.stopUntilContinued(os.Getpid())
		case <-j.suspendRequests:
			s.Suspend()
			j.stopUntilContinued(0) // the process group, which may include "go run"
		}
		if err := s.Resume(); err != nil {
			s.closeWithError(err)
		}
	}
}

// stopUntilContinued stops pid with SIGSTOP, because Go never restores the default
// action of SIGTSTP after signal.Notify. Like SIGTSTP, it does nothing in the session
// leader's process group ("ssh -t host tanks"), which no shell would continue.
func (j jobControl) stopUntilContinued(pid int) {
	sessionID, _ := unix.Getsid(0) // neither call can fail for the calling process
	if groupID, _ := unix.Getpgid(0); groupID == sessionID {
		return
	}
	syscall.Kill(pid, syscall.SIGSTOP)
	select {
	case <-j.continueSignals:
	case <-time.After(stopTimeout):
	}
}
