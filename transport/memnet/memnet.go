// Package memnet is an in-memory UDP network with NAT routers, for tests that run real
// endpoints in the virtual time of testing/synctest.
package memnet

import (
	"errors"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"
)

// lanDelay is the one-way delay between sockets behind one router.
const lanDelay = 200 * time.Microsecond

// Datagram is a datagram as its sender wrote it, before any translation.
type Datagram struct {
	From, To netip.AddrPort
	Data     []byte
}

// Link is the quality of the public network. Loss applies in each direction.
type Link struct {
	RoundTrip time.Duration
	// Jitter is the maximum extra one-way delay. It reorders datagrams.
	Jitter time.Duration
	Loss   float64
}

// Network is the public network. It is safe for concurrent use.
type Network struct {
	mu         sync.Mutex
	link       Link
	random     *rand.Rand
	filter     func(Datagram) bool
	conns      map[netip.AddrPort]*Conn
	routers    map[netip.Addr]*Router
	lastSentAt time.Time
}

// New returns a network whose loss and jitter are drawn from seed.
func New(seed uint64, link Link) *Network {
	return &Network{
		link:    link,
		random:  rand.New(rand.NewPCG(seed, 0)),
		conns:   map[netip.AddrPort]*Conn{},
		routers: map[netip.Addr]*Router{},
	}
}

// SetLink replaces the quality of the public network.
func (n *Network) SetLink(link Link) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.link = link
}

// SetDropFilter drops each datagram for which shouldDrop returns true. Calls of
// shouldDrop are serialized. It may be nil, and must not call the network.
func (n *Network) SetDropFilter(shouldDrop func(Datagram) bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.filter = shouldDrop
}

// Listen opens a socket at a public address such as "203.0.113.1:8266".
func (n *Network) Listen(address string) *Conn { return n.addConn(address, nil, n.conns) }

func (n *Network) addConn(address string, router *Router, table map[netip.AddrPort]*Conn) *Conn {
	c := &Conn{
		network: n, router: router, table: table, addr: netip.MustParseAddrPort(address),
		inbox: make(chan Datagram, 1024), closed: make(chan struct{}),
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	table[c.addr] = c
	return c
}

func (n *Network) sendDatagram(sender *Conn, to netip.AddrPort, data []byte) {
	n.mu.Lock()
	defer n.mu.Unlock()
	d := Datagram{sender.addr, to, slices.Clone(data)}
	if sender.table[sender.addr] != sender || n.filter != nil && n.filter(d) {
		return
	}
	if router := sender.router; router != nil {
		if router.conns[to] != nil {
			n.scheduleDeliveryLocked(lanDelay, d, func() *Conn { return router.conns[to] })
			return
		}
		var ok bool
		if d.From, ok = router.translateOutbound(d.From, to); !ok {
			return
		}
	}
	n.sendPublicLocked(d)
}

// Inject sends d on the public network. Its source address may be forged.
func (n *Network) Inject(d Datagram) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.filter == nil || !n.filter(d) {
		n.sendPublicLocked(d)
	}
}

func (n *Network) sendPublicLocked(d Datagram) {
	if n.random.Float64() < n.link.Loss {
		return
	}
	jitter := time.Duration(n.random.Float64() * float64(n.link.Jitter))
	n.scheduleDeliveryLocked(n.link.RoundTrip/2+jitter, d, func() *Conn {
		if router := n.routers[d.To.Addr()]; router != nil {
			return router.translateInbound(d.From, d.To.Port())
		}
		return n.conns[d.To]
	})
}

// scheduleDeliveryLocked calls findReceiver on arrival, when the NAT state that matters is known.
func (n *Network) scheduleDeliveryLocked(delay time.Duration, d Datagram, findReceiver func() *Conn) {
	// Timers of one instant fire in any order, so each send gets an instant of its own.
	n.lastSentAt = slices.MaxFunc([]time.Time{n.lastSentAt.Add(1), time.Now()}, time.Time.Compare)
	time.AfterFunc(time.Until(n.lastSentAt)+delay, func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		if receiver := findReceiver(); receiver != nil {
			select {
			case receiver.inbox <- d:
			default:
			}
		}
	})
}

// Conn is a socket: a [net.PacketConn] without deadlines.
type Conn struct {
	network   *Network
	router    *Router                  // nil for a public socket
	table     map[netip.AddrPort]*Conn // of the network that it is attached to
	inbox     chan Datagram
	closed    chan struct{}
	closeOnce sync.Once

	// Guarded by network.mu.
	addr netip.AddrPort
}

// GetAddr returns the socket's own address, which is private behind a router.
func (c *Conn) GetAddr() netip.AddrPort {
	c.network.mu.Lock()
	defer c.network.mu.Unlock()
	return c.addr
}

// SetAddr moves the socket to another address of its network, and undoes Disconnect.
func (c *Conn) SetAddr(address string) {
	c.Disconnect()
	c.network.mu.Lock()
	defer c.network.mu.Unlock()
	c.addr = netip.MustParseAddrPort(address)
	c.table[c.addr] = c
}

// Disconnect drops all further traffic of the socket, as a crash would.
func (c *Conn) Disconnect() {
	c.network.mu.Lock()
	defer c.network.mu.Unlock()
	if c.table[c.addr] == c {
		delete(c.table, c.addr)
	}
}

func (c *Conn) ReadFrom(buffer []byte) (int, net.Addr, error) {
	select {
	case d := <-c.inbox:
		return copy(buffer, d.Data), net.UDPAddrFromAddrPort(d.From), nil
	case <-c.closed:
		return 0, nil, net.ErrClosed
	}
}

func (c *Conn) WriteTo(data []byte, to net.Addr) (int, error) {
	c.network.sendDatagram(c, to.(*net.UDPAddr).AddrPort(), data)
	return len(data), nil
}

func (c *Conn) Close() error {
	c.Disconnect()
	c.closeOnce.Do(func() { close(c.closed) })
	return nil
}

func (c *Conn) LocalAddr() net.Addr              { return net.UDPAddrFromAddrPort(c.GetAddr()) }
func (c *Conn) SetDeadline(time.Time) error      { return errors.ErrUnsupported }
func (c *Conn) SetReadDeadline(time.Time) error  { return errors.ErrUnsupported }
func (c *Conn) SetWriteDeadline(time.Time) error { return errors.ErrUnsupported }
