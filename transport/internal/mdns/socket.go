package mdns

import (
	"errors"
	"net"
	"net/netip"

	"golang.org/x/net/ipv4"
	"golang.org/x/net/ipv6"

	"tanks/transport/netaddr/netif"
)

// hopLimit is the IP TTL that section 11 recommends.
const hopLimit = 255

// udpSocket is the operating system's socket. On Windows x/net has no control
// messages: there the group membership selects the interface.
type udpSocket struct {
	*net.UDPConn
	local netif.Address
	// sendControl sets the source address, which a socket bound to the group lacks.
	sendControl []byte
}

// multicastOptions is common to ipv4.PacketConn and ipv6.PacketConn.
type multicastOptions interface {
	JoinGroup(*net.Interface, net.Addr) error
	SetMulticastInterface(*net.Interface) error
	SetMulticastLoopback(bool) error
}

func openUDPSocket(local netif.Address, port uint16) (socket, error) {
	iface, err := net.InterfaceByIndex(local.InterfaceIndex)
	if err != nil {
		return nil, err
	}
	s := &udpSocket{local: local}
	if port == mdnsPort {
		s.UDPConn, err = listenGroup(local)
	} else {
		s.UDPConn, err = net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.AddrPortFrom(addZone(local.Addr(), local), port)))
	}
	if err != nil {
		return nil, err
	}
	// The options whose errors are ignored are optional, and unsupported on some systems.
	var options multicastOptions
	if local.Addr().Is4() {
		conn := ipv4.NewPacketConn(s.UDPConn)
		conn.SetMulticastTTL(hopLimit)
		conn.SetTTL(hopLimit)
		conn.SetControlMessage(ipv4.FlagInterface, port == mdnsPort)
		options, s.sendControl = conn, (&ipv4.ControlMessage{Src: local.Addr().AsSlice()}).Marshal()
	} else {
		conn := ipv6.NewPacketConn(s.UDPConn)
		conn.SetMulticastHopLimit(hopLimit)
		conn.SetHopLimit(hopLimit)
		options, s.sendControl = conn, (&ipv6.ControlMessage{Src: local.Addr().AsSlice(), IfIndex: iface.Index}).Marshal()
	}
	err = errors.Join(options.SetMulticastInterface(iface), options.SetMulticastLoopback(true))
	if err == nil && port == mdnsPort {
		err = options.JoinGroup(iface, net.UDPAddrFromAddrPort(getGroup(local)))
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// readFrom fails only once the socket is closed. It skips IPv4 packets from other
// interfaces, which Linux delivers if any socket has joined the group there.
func (s *udpSocket) readFrom(buffer []byte) (int, netip.AddrPort, error) {
	control := ipv4.NewControlMessage(ipv4.FlagInterface)
	for {
		n, controlSize, _, source, err := s.ReadMsgUDPAddrPort(buffer, control)
		if errors.Is(err, net.ErrClosed) {
			return 0, source, err
		}
		var info ipv4.ControlMessage
		if err == nil && (controlSize == 0 || info.Parse(control[:controlSize]) == nil && info.IfIndex == s.local.InterfaceIndex) {
			return n, source, nil
		}
	}
}

func (s *udpSocket) writeTo(data []byte, destination netip.AddrPort) error {
	_, _, err := s.WriteMsgUDPAddrPort(data, s.sendControl, destination)
	return err
}
