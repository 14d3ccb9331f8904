//go:build amd64 || arm64

package rawio

import (
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// NewKernelTimer is [NewRuntimeTimer] on a timerfd, and so on the real clock only. Reset does not
// cancel an expiry that is already in C.
//
// The runtime waits in whole milliseconds, so each of its own timers takes two wake-ups, and two
// more of the monitor thread. A timerfd takes one. It is also polled together with the sockets,
// so that on a busy core the ticks cannot starve the input.
func NewKernelTimer() Timer {
	descriptor, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return NewRuntimeTimer() // the process is out of descriptors
	}
	file, expiries := os.NewFile(uintptr(descriptor), "timerfd"), make(chan time.Time, 1)
	conn, _ := file.SyscallConn() // it fails only for a nil file
	// The poller is edge-triggered, and Reset clears the expiry count, so there is nothing to
	// read. The first call precedes any wait, and Stop ends the last wait.
	go conn.Read(func(uintptr) (isDone bool) {
		select {
		case expiries <- time.Time{}:
		default:
		}
		return false
	})
	var setting unix.ItimerSpec
	applySetting := func(descriptor uintptr) {
		syscall.RawSyscall6(unix.SYS_TIMERFD_SETTIME, descriptor, 0, uintptr(unsafe.Pointer(&setting)), 0, 0, 0)
	}
	reset := func(delay time.Duration) {
		setting.Value = unix.NsecToTimespec(max(delay.Nanoseconds(), 1)) // 0 would disarm it
		conn.Control(applySetting)
	}
	return Timer{expiries, reset, func() { file.Close() }}
}
