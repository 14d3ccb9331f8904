// Package rawio reads and writes non-blocking descriptors without notifying Go's scheduler.
//
// Each system call of packages net and os wakes the runtime's monitor thread, which then polls
// every 20 µs in case the call blocks. In a process that sleeps between frames, that costs more
// than the frames do. A call on a non-blocking descriptor cannot block, so on Linux this package
// makes it directly. It still waits in the runtime's poller, so deadlines and Close work as usual.
// On other systems, its constructors return their argument.
package rawio

import (
	"io"
	"net/netip"
	"syscall"
)

// Stream is a descriptor, such as a *net.TCPConn, or a terminal from os.OpenFile.
type Stream interface {
	io.ReadWriter
	syscall.Conn
}

// UDPConn holds the methods of *net.UDPConn that [WrapUDP] replaces.
type UDPConn interface {
	ReadMsgUDPAddrPort(payload, control []byte) (size, controlSize, flags int, from netip.AddrPort, err error)
	WriteMsgUDPAddrPort(payload, control []byte, to netip.AddrPort) (size, controlSize int, err error)
}
