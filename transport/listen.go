package transport

import (
	"net"
	"net/netip"

	"tanks/transport/netaddr"
)

const (
	// maxPortAttempts is how many consecutive ports ListenHost tries.
	maxPortAttempts = 100
	// socketBufferSize absorbs a burst of traffic or a scheduling delay.
	socketBufferSize = 2 << 20
)

// Listen opens an endpoint at address, which [netaddr.ParseListenAddr] parses. The default
// host is the dual-stack wildcard, and the default port is ephemeral.
func (c Config) Listen(address string) (*Endpoint, error) {
	return c.listenFromPort(address, 0)
}

// ListenHost is like [Config.Listen], but the default port is the first free one from [netaddr.DefaultPort].
func (c Config) ListenHost(address string) (*Endpoint, error) {
	return c.listenFromPort(address, netaddr.DefaultPort)
}

func (c Config) listenFromPort(address string, firstPort uint16) (*Endpoint, error) {
	addr, err := netaddr.ParseListenAddr(address, firstPort)
	if err != nil {
		return nil, err
	}
	attemptCount := 1
	if _, port, _ := netaddr.SplitHostPort(address, 0); port != addr.Port() { // address has no port
		attemptCount = maxPortAttempts
	}
	for {
		conn, err := bindUDP(addr)
		if err == nil {
			return c.NewEndpoint(conn)
		}
		if attemptCount--; attemptCount == 0 || !netaddr.IsAddrInUse(err) {
			return nil, err
		}
		addr = netip.AddrPortFrom(addr.Addr(), addr.Port()+1)
	}
}

// ListenUDP opens a socket like that of an endpoint, for a server that shares its port
// between protocols. It also returns the bound address.
func ListenUDP(address string, defaultPort uint16) (*net.UDPConn, netip.AddrPort, error) {
	addr, err := netaddr.ParseListenAddr(address, defaultPort)
	if err != nil {
		return nil, addr, err
	}
	conn, err := bindUDP(addr)
	if err != nil {
		return nil, addr, err
	}
	return conn, netip.AddrPortFrom(addr.Addr(), conn.LocalAddr().(*net.UDPAddr).AddrPort().Port()), nil
}

func bindUDP(addr netip.AddrPort) (*net.UDPConn, error) {
	conn, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(addr))
	if err != nil {
		return nil, &netaddr.ListenError{Network: "udp", Addr: addr, Err: err}
	}
	conn.SetReadBuffer(socketBufferSize) // the system may grant less
	conn.SetWriteBuffer(socketBufferSize)
	return conn, nil
}
