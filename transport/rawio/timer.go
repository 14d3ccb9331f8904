package rawio

import "time"

// Timer holds the members of a time.Timer that [NewKernelTimer] replaces. Stop is final.
type Timer struct {
	C     <-chan time.Time
	Reset func(delay time.Duration)
	Stop  func()
}

// NewRuntimeTimer returns a time.Timer that expires at once.
func NewRuntimeTimer() Timer {
	t := time.NewTimer(0)
	return Timer{t.C, func(delay time.Duration) { t.Reset(delay) }, func() { t.Stop() }}
}
