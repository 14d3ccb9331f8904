package terminal

import (
	"fmt"
	"runtime/debug"
)

// panicError is a panic recovered in one of a screen's own goroutines. App.Run
// raises it again, where its caller can confine it to one SSH guest.
type panicError struct {
	value any
	stack []byte
	// isLocal includes stack in the message. A remote user is not sent it.
	isLocal bool
}

func (e *panicError) Error() string {
	if e.isLocal {
		return fmt.Sprintf("%v\n\n%s", e.value, e.stack)
	}
	return fmt.Sprint(e.value)
}

// recoverPanic closes the screen with a panicError if the calling goroutine is
// panicking. It must be deferred directly.
func (s *Screen) recoverPanic() {
	if value := recover(); value != nil {
		go s.closeWithError(&panicError{value, debug.Stack(), s.suspendProcess != nil})
	}
}
