//go:build unix

package mdns

import (
	"errors"
	"net"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"tanks/transport/netaddr/netif"
)

// listenGroup binds a socket to the group address, so that it receives no unicast
// packet meant for the system's responder (section 15.1). Package net would bind
// the wildcard address instead.
func listenGroup(local netif.Address) (*net.UDPConn, error) {
	family, group := unix.AF_INET, unix.Sockaddr(&unix.SockaddrInet4{Port: mdnsPort, Addr: groupIPv4.Addr().As4()})
	if local.Addr().Is6() {
		family, group = unix.AF_INET6, &unix.SockaddrInet6{Port: mdnsPort, Addr: groupIPv6.Addr().As16(), ZoneId: uint32(local.InterfaceIndex)}
	}
	syscall.ForkLock.RLock() // macOS has no SOCK_CLOEXEC
	fd, err := unix.Socket(family, unix.SOCK_DGRAM, 0)
	if err == nil {
		unix.CloseOnExec(fd)
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), "mdns")
	defer file.Close() // FilePacketConn duplicates fd
	if err := errors.Join(
		unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1),
		unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEPORT, 1),
		unix.Bind(fd, group),
	); err != nil {
		return nil, err
	}
	conn, err := net.FilePacketConn(file)
	if err != nil {
		return nil, err
	}
	return conn.(*net.UDPConn), nil
}
