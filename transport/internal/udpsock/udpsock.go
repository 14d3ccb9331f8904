// Package udpsock reads and writes UDP datagrams together with their local
// address. A wildcard socket on a machine with several addresses may otherwise
// reply from one that the remote endpoint, or its NAT, does not accept.
package udpsock

import (
	"net"
	"net/netip"
	"runtime"

	"golang.org/x/net/ipv4"
	"golang.org/x/net/ipv6"

	"tanks/transport/rawio"
)

// ReadBufferSize fits any datagram. Windows fails a read into a shorter buffer.
const ReadBufferSize = 1 << 16

// Route is the address pair of a datagram. It implements [net.Addr].
type Route struct {
	Remote netip.AddrPort
	// Local is zero if it is unknown, or if the system should select it.
	Local netip.Addr
}

func (r Route) Network() string { return "udp" }
func (r Route) String() string  { return r.Remote.String() }

// ToRoute converts a Route or a *net.UDPAddr, and returns zero for any other addr.
func ToRoute(addr net.Addr) Route {
	switch addr := addr.(type) {
	case Route:
		return addr
	case *net.UDPAddr:
		return Route{Remote: Unmap(addr.AddrPort())}
	}
	return Route{}
}

// ToAddr returns a *net.UDPAddr unless that would discard r.Local.
func (r Route) ToAddr() net.Addr {
	if r.Local.IsValid() {
		return r
	}
	return net.UDPAddrFromAddrPort(r.Remote)
}

// Unmap converts an IPv4-mapped IPv6 address to IPv4.
func Unmap(addr netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(addr.Addr().Unmap(), addr.Port())
}

// Datagram is a payload and its route.
type Datagram struct {
	Route Route
	Data  []byte
}

// Socket wraps a packet connection whose addresses [ToRoute] converts.
type Socket struct {
	net.PacketConn
	udp     rawio.UDPConn // nil for any other type of connection
	control []byte        // ReadDatagram's buffer; nil if local addresses are not reported
}

// New wraps conn.
func New(conn net.PacketConn) *Socket {
	s := &Socket{PacketConn: conn}
	udp, isUDP := conn.(*net.UDPConn)
	if !isUDP {
		return s
	}
	s.udp = rawio.WrapUDP(udp)
	// Other systems differ in how a dual-stack socket selects an IPv4 source.
	if runtime.GOOS == "linux" && ToRoute(conn.LocalAddr()).Remote.Addr().IsUnspecified() {
		// If either call fails, Route.Local stays zero for that address family.
		ipv4.NewPacketConn(udp).SetControlMessage(ipv4.FlagDst, true)
		ipv6.NewPacketConn(udp).SetControlMessage(ipv6.FlagDst, true)
		s.control = append(ipv4.NewControlMessage(ipv4.FlagDst), ipv6.NewControlMessage(ipv6.FlagDst)...)
	}
	return s
}

// ReadDatagram reads into buffer. Only one goroutine may call it at a time.
func (s *Socket) ReadDatagram(buffer []byte) (Datagram, error) {
	if s.udp == nil {
		size, from, err := s.ReadFrom(buffer)
		return Datagram{ToRoute(from), buffer[:size]}, err
	}
	size, controlSize, _, from, err := s.udp.ReadMsgUDPAddrPort(buffer, s.control)
	if err != nil {
		return Datagram{}, err
	}
	from = Unmap(from)
	return Datagram{Route{from, parseLocalAddr(s.control[:controlSize], from.Addr().Is4())}, buffer[:size]}, nil
}

// WriteDatagram sends d. If d.Route.Local is no longer an address of this
// machine, the system selects the source.
func (s *Socket) WriteDatagram(d Datagram) error {
	if s.udp == nil {
		_, err := s.WriteTo(d.Data, d.Route.ToAddr())
		return err
	}
	if d.Route.Local.IsValid() {
		if _, _, err := s.udp.WriteMsgUDPAddrPort(d.Data, marshalLocalAddr(d.Route.Local), d.Route.Remote); err == nil {
			return nil
		}
	}
	_, _, err := s.udp.WriteMsgUDPAddrPort(d.Data, nil, d.Route.Remote)
	return err
}

func parseLocalAddr(control []byte, isIPv4 bool) netip.Addr {
	var v4 ipv4.ControlMessage
	var v6 ipv6.ControlMessage
	var local netip.Addr
	if isIPv4 && v4.Parse(control) == nil {
		local, _ = netip.AddrFromSlice(v4.Dst)
	} else if !isIPv4 && v6.Parse(control) == nil {
		local, _ = netip.AddrFromSlice(v6.Dst)
	}
	return local.Unmap()
}

func marshalLocalAddr(local netip.Addr) []byte {
	if local.Is4() {
		return (&ipv4.ControlMessage{Src: local.AsSlice()}).Marshal()
	}
	return (&ipv6.ControlMessage{Src: local.AsSlice()}).Marshal()
}
