//go:build amd64 || arm64

package rawio

import (
	"io"
	"os"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// After maxRawBacklog reads without a wait, a read wakes the monitor thread after all. Only that
// thread can preempt a reader that is flooded.
const maxRawBacklog = 64

// systemCall is one direction of a descriptor. Its mutex also guards the memory that argument points to.
type systemCall struct {
	sync.Mutex
	name   string
	number uintptr
	// poll is the Read or Write of a syscall.RawConn. It calls attempt until that returns true.
	poll    func(attempt func(descriptor uintptr) bool) error
	attempt func(descriptor uintptr) bool // attemptCall, bound once so that invoke does not allocate

	backlogCount int // reads since the descriptor was last empty

	argument    unsafe.Pointer
	sizeOrFlags uintptr
	result      uintptr
	errno       syscall.Errno
}

func newSystemCall(name string, number uintptr, poll func(func(uintptr) bool) error) *systemCall {
	c := &systemCall{name: name, number: number, poll: poll}
	c.attempt = c.attemptCall
	return c
}

func (c *systemCall) attemptCall(descriptor uintptr) (isDone bool) {
	for c.errno = syscall.EINTR; c.errno == syscall.EINTR; {
		if c.backlogCount < maxRawBacklog {
			c.result, _, c.errno = syscall.RawSyscall(c.number, descriptor, uintptr(c.argument), c.sizeOrFlags)
		} else {
			c.result, _, c.errno = syscall.Syscall(c.number, descriptor, uintptr(c.argument), c.sizeOrFlags)
		}
	}
	if c.errno == syscall.EAGAIN {
		c.backlogCount = 0
		return false
	}
	if c.number == syscall.SYS_READ || c.number == syscall.SYS_RECVMSG {
		c.backlogCount++
	}
	return true
}

// invoke waits until the descriptor is ready, and returns the call's byte count. c must be locked.
func (c *systemCall) invoke(argument unsafe.Pointer, sizeOrFlags int) (int, error) {
	c.argument, c.sizeOrFlags = argument, uintptr(sizeOrFlags)
	if err := c.poll(c.attempt); err != nil {
		return 0, err
	}
	if c.errno != 0 {
		return 0, os.NewSyscallError(c.name, c.errno)
	}
	return int(c.result), nil
}

type rawStream struct{ read, write *systemCall }

// WrapStream returns a replacement for the Read and Write of stream, which the caller still closes.
func WrapStream(stream Stream) io.ReadWriter {
	var flags int
	conn, err := stream.SyscallConn()
	if err == nil {
		conn.Control(func(descriptor uintptr) { flags, _ = unix.FcntlInt(descriptor, unix.F_GETFL, 0) })
	}
	if flags&unix.O_NONBLOCK == 0 {
		return stream // a direct call that blocks would stop every goroutine
	}
	return rawStream{newSystemCall("read", syscall.SYS_READ, conn.Read), newSystemCall("write", syscall.SYS_WRITE, conn.Write)}
}

func (s rawStream) Read(buffer []byte) (int, error) {
	s.read.Lock()
	defer s.read.Unlock()
	size, err := s.read.invoke(unsafe.Pointer(unsafe.SliceData(buffer)), len(buffer))
	if size == 0 && err == nil && len(buffer) > 0 {
		err = io.EOF
	}
	return size, err
}

func (s rawStream) Write(data []byte) (totalSize int, err error) {
	s.write.Lock()
	defer s.write.Unlock()
	for size := 0; totalSize < len(data) && err == nil; totalSize += size {
		if size, err = s.write.invoke(unsafe.Pointer(&data[totalSize]), len(data)-totalSize); size == 0 && err == nil {
			err = io.ErrShortWrite
		}
	}
	return totalSize, err
}
