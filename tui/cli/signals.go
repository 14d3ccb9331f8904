package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// repeatedSignalDelay is how long further signals count as duplicates of the first. A closing
// terminal and timeout(1) each send two.
const repeatedSignalDelay = time.Second

// newSignalContext returns a context that a stop signal cancels, so that a command without a
// screen can restore its guests' terminals and remove its port mapping. A later signal
// terminates the process immediately.
func newSignalContext(parent context.Context) (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // nohup ignores it
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(parent, signals...)
	context.AfterFunc(ctx, func() { time.AfterFunc(repeatedSignalDelay, stop) })
	return ctx, stop
}
