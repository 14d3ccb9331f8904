//go:build amd64 || arm64

package rawio

import (
	"encoding/binary"
	"net"
	"net/netip"
	"strconv"
	"syscall"
	"unsafe"
)

// socketAddress is a sockaddr_in or a sockaddr_in6.
type socketAddress struct {
	family  uint16
	port    [2]byte // big-endian
	ipv4    [4]byte // in a sockaddr_in6, the flow label
	ipv6    [16]byte
	scopeID uint32
}

// messageCall is recvmsg or sendmsg, with its arguments.
type messageCall struct {
	*systemCall
	header  syscall.Msghdr
	vector  syscall.Iovec
	address socketAddress
}

func (c *messageCall) transferMessage(payload, control []byte) (int, error) {
	c.vector = syscall.Iovec{Base: unsafe.SliceData(payload), Len: uint64(len(payload))}
	c.header = syscall.Msghdr{
		Name: (*byte)(unsafe.Pointer(&c.address)), Namelen: syscall.SizeofSockaddrInet6,
		Iov: &c.vector, Iovlen: 1, Control: unsafe.SliceData(control), Controllen: uint64(len(control)),
	}
	return c.invoke(unsafe.Pointer(&c.header), 0)
}

type rawUDPConn struct {
	conn          *net.UDPConn
	isIPv4        bool // otherwise the socket is IPv6 or dual-stack
	receive, send messageCall
	zoneNames     map[uint32]string // by scopeID; guarded by receive
}

// WrapUDP returns a replacement for two methods of conn, which must not be connected. The caller still closes it.
func WrapUDP(conn *net.UDPConn) UDPConn {
	raw, err := conn.SyscallConn()
	if err != nil {
		return conn // it is nil, which its own methods report
	}
	c := &rawUDPConn{conn: conn, isIPv4: len(conn.LocalAddr().(*net.UDPAddr).IP) == net.IPv4len, zoneNames: map[uint32]string{}}
	c.receive.systemCall = newSystemCall("recvmsg", syscall.SYS_RECVMSG, raw.Read)
	c.send.systemCall = newSystemCall("sendmsg", syscall.SYS_SENDMSG, raw.Write)
	return c
}

func (c *rawUDPConn) ReadMsgUDPAddrPort(payload, control []byte) (size, controlSize, flags int, from netip.AddrPort, err error) {
	c.receive.Lock()
	defer c.receive.Unlock()
	if size, err = c.receive.transferMessage(payload, control); err != nil {
		return 0, 0, 0, from, err
	}
	address := &c.receive.address
	ip := netip.AddrFrom4(address.ipv4)
	if address.family == syscall.AF_INET6 {
		ip = netip.AddrFrom16(address.ipv6).WithZone(c.getZoneName(address.scopeID))
	}
	return size, int(c.receive.header.Controllen), int(c.receive.header.Flags), netip.AddrPortFrom(ip, binary.BigEndian.Uint16(address.port[:])), nil
}

// getZoneName returns the name that package net gives to scopeID.
func (c *rawUDPConn) getZoneName(scopeID uint32) string {
	if scopeID != 0 && c.zoneNames[scopeID] == "" {
		c.zoneNames[scopeID] = strconv.Itoa(int(scopeID))
		if networkInterface, err := net.InterfaceByIndex(int(scopeID)); err == nil {
			c.zoneNames[scopeID] = networkInterface.Name
		}
	}
	return c.zoneNames[scopeID]
}

func (c *rawUDPConn) WriteMsgUDPAddrPort(payload, control []byte, to netip.AddrPort) (size, controlSize int, err error) {
	ip := to.Addr()
	if !ip.IsValid() || ip.Zone() != "" || c.isIPv4 && !ip.Is4() {
		return c.conn.WriteMsgUDPAddrPort(payload, control, to) // it resolves the zone, or describes the error
	}
	c.send.Lock()
	defer c.send.Unlock()
	if c.isIPv4 {
		c.send.address = socketAddress{family: syscall.AF_INET, ipv4: ip.As4()}
	} else {
		c.send.address = socketAddress{family: syscall.AF_INET6, ipv6: ip.As16()}
	}
	binary.BigEndian.PutUint16(c.send.address.port[:], to.Port())
	if size, err = c.send.transferMessage(payload, control); err != nil {
		return 0, 0, err
	}
	return size, len(control), nil
}
