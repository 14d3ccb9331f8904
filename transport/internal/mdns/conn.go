package mdns

import (
	"io"
	"log/slog"
	"net"
	"net/netip"
	"slices"

	"golang.org/x/net/dns/dnsmessage"

	"tanks/transport/netaddr/netif"
)

const mdnsPort = 5353

var (
	groupIPv4 = netip.AddrPortFrom(netip.MustParseAddr("224.0.0.251"), mdnsPort)
	groupIPv6 = netip.AddrPortFrom(netip.MustParseAddr("ff02::fb"), mdnsPort)
)

// socket is a UDP socket on one interface. Tests substitute an in-memory one.
type socket interface {
	io.Closer
	readFrom(buffer []byte) (int, netip.AddrPort, error)
	writeTo(data []byte, destination netip.AddrPort) error
}

// openSocketFunc opens a socket that sends from local. port is mdnsPort, or 0
// for an ephemeral port.
type openSocketFunc func(local netif.Address, port uint16) (socket, error)

// link is a socket with the addresses of its interface.
type link struct {
	socket
	local          netif.Address
	port           uint16
	interfaceAddrs []netif.Address
}

// packet is a valid message from a source on the link.
type packet struct {
	dnsmessage.Message
	link   *link
	source netip.AddrPort
}

// conn keeps a link for each of ports on each IPv4 address and IPv6 interface.
// One goroutine calls its methods and receives from packets.
type conn struct {
	listAddresses func() []netif.Address
	openSocket    openSocketFunc
	ports         []uint16
	logger        *slog.Logger

	addresses []netif.Address
	links     []*link
	packets   chan packet
}

func newConn(listAddresses func() []netif.Address, openSocket openSocketFunc, ports ...uint16) *conn {
	const queueLength = 256
	return &conn{listAddresses: listAddresses, openSocket: openSocket, ports: ports, logger: slog.New(slog.DiscardHandler), packets: make(chan packet, queueLength)}
}

// refreshLinks reopens the links if the addresses have changed, and reports whether they have.
func (c *conn) refreshLinks() bool {
	addresses := slices.DeleteFunc(c.listAddresses(), func(a netif.Address) bool { return a.Flags&net.FlagMulticast == 0 })
	if slices.Equal(addresses, c.addresses) {
		return false
	}
	c.closeLinks()
	c.addresses = addresses
	for _, local := range addresses {
		interfaceAddrs := slices.DeleteFunc(slices.Clone(addresses), func(a netif.Address) bool { return a.InterfaceIndex != local.InterfaceIndex })
		if local.Addr().Is6() && local != selectIPv6Source(interfaceAddrs) {
			continue
		}
		for _, port := range c.ports {
			if s, err := c.openSocket(local, port); err == nil { // the other links work without this one
				l := &link{s, local, port, interfaceAddrs}
				c.links = append(c.links, l)
				go l.runReadLoop(c.packets)
			} else {
				c.logger.Warn("opening an mDNS socket failed", "interface", local.InterfaceName, "error", err)
			}
		}
	}
	return true
}

// selectIPv6Source prefers a link-local address, which every receiver accepts as on-link.
func selectIPv6Source(addresses []netif.Address) (source netif.Address) {
	for _, a := range addresses {
		if a.Addr().Is6() && !source.Addr().IsLinkLocalUnicast() {
			source = a
		}
	}
	return source
}

func (c *conn) closeLinks() {
	for _, l := range c.links {
		l.Close()
	}
	c.links = nil
}

// runReadLoop queues valid packets until the socket is closed, and drops them if packets is full.
func (l *link) runReadLoop(packets chan<- packet) {
	buffer := make([]byte, 1<<16) // Windows fails the read of a datagram that does not fit
	for {
		n, source, err := l.readFrom(buffer)
		if err != nil {
			return
		}
		p := packet{link: l, source: source}
		if !l.isOnLink(source.Addr()) || p.Unpack(buffer[:n]) != nil ||
			p.OpCode != 0 || p.RCode != dnsmessage.RCodeSuccess || // sections 18.3 and 18.11
			p.Response && source.Port() != mdnsPort { // section 6
			continue
		}
		select {
		case packets <- p:
		default:
		}
	}
}

func (l *link) isOnLink(source netip.Addr) bool {
	switch {
	case source.Is4():
		return l.local.Contains(source)
	case source.IsLinkLocalUnicast():
		return source.Zone() == l.local.InterfaceName
	}
	return slices.ContainsFunc(l.interfaceAddrs, func(a netif.Address) bool { return a.Contains(source) })
}

func (l *link) sendTo(message dnsmessage.Message, destination netip.AddrPort) error {
	data, err := message.Pack()
	if err != nil {
		return err
	}
	return l.writeTo(data, destination)
}

func (l *link) sendMulticast(message dnsmessage.Message) error {
	return l.sendTo(message, getGroup(l.local))
}

func getGroup(local netif.Address) netip.AddrPort {
	if local.Addr().Is4() {
		return groupIPv4
	}
	return netip.AddrPortFrom(groupIPv6.Addr().WithZone(local.InterfaceName), mdnsPort)
}

// addZone qualifies a link-local IPv6 addr with the interface of local.
func addZone(addr netip.Addr, local netif.Address) netip.Addr {
	if addr.IsLinkLocalUnicast() {
		return addr.WithZone(local.InterfaceName) // no effect on IPv4
	}
	return addr
}
