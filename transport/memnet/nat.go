package memnet

import (
	"net/netip"
	"time"
)

// NATType is the behavior of a [Router], in the terms of RFC 4787. Filtering is
// address-and-port-dependent for every type, and none supports hairpinning.
type NATType uint8

const (
	// Cone has endpoint-independent mapping.
	Cone NATType = iota
	// Symmetric has address-and-port-dependent mapping.
	Symmetric
	// NoUDP drops every datagram that would cross the router.
	NoUDP
)

// MappingTimeout is how long a flow stays open after its last outbound datagram.
const MappingTimeout = 30 * time.Second

// Router is a NAT between a private network and the public one.
type Router struct {
	network *Network
	natType NATType

	// Guarded by network.mu.
	publicAddr netip.Addr
	nextPort   uint16
	conns      map[netip.AddrPort]*Conn
	mappings   map[mappingKey]*mapping
	byPort     map[uint16]*mapping
}

type mappingKey struct {
	internal netip.AddrPort
	remote   netip.AddrPort // zero unless the router is Symmetric
}

type mapping struct {
	internal   netip.AddrPort
	port       uint16
	isStatic   bool // accepts datagrams from any source
	lastSentAt map[netip.AddrPort]time.Time
}

// AddRouter adds a router with a public address such as "203.0.113.2".
func (n *Network) AddRouter(publicAddr string, natType NATType) *Router {
	r := &Router{network: n, natType: natType, nextPort: 20000, conns: map[netip.AddrPort]*Conn{}}
	r.Rebind(publicAddr)
	return r
}

// Listen opens a socket behind r, at an address such as "192.168.1.2:8265".
func (r *Router) Listen(address string) *Conn { return r.network.addConn(address, r, r.conns) }

// Rebind discards all mappings and sets the public address, which may be the current one.
func (r *Router) Rebind(publicAddr string) {
	r.network.mu.Lock()
	defer r.network.mu.Unlock()
	delete(r.network.routers, r.publicAddr)
	r.publicAddr = netip.MustParseAddr(publicAddr)
	r.network.routers[r.publicAddr] = r
	r.mappings, r.byPort = map[mappingKey]*mapping{}, map[uint16]*mapping{}
}

// MapPort adds a static mapping to conn, as UPnP would, and returns its public address.
func (r *Router) MapPort(conn *Conn) netip.AddrPort {
	r.network.mu.Lock()
	defer r.network.mu.Unlock()
	m := r.addMapping(mappingKey{internal: conn.addr})
	m.isStatic = true
	return netip.AddrPortFrom(r.publicAddr, m.port)
}

func (r *Router) addMapping(key mappingKey) *mapping {
	r.nextPort++
	m := &mapping{internal: key.internal, port: r.nextPort, lastSentAt: map[netip.AddrPort]time.Time{}}
	r.mappings[key], r.byPort[m.port] = m, m
	return m
}

// translateOutbound returns the public source address of a datagram from internal to remote.
func (r *Router) translateOutbound(internal, remote netip.AddrPort) (source netip.AddrPort, ok bool) {
	if r.natType == NoUDP || remote.Addr() == r.publicAddr {
		return netip.AddrPort{}, false
	}
	key := mappingKey{internal: internal}
	if r.natType == Symmetric {
		key.remote = remote
	}
	m := r.mappings[key]
	if static := r.mappings[mappingKey{internal: internal}]; m == nil && static != nil {
		if _, isReply := static.lastSentAt[remote]; isReply {
			m = static
		}
	}
	if m == nil {
		m = r.addMapping(key)
	}
	m.lastSentAt[remote] = time.Now()
	return netip.AddrPortFrom(r.publicAddr, m.port), true
}

// translateInbound returns the socket that receives a datagram from remote to port, or nil.
func (r *Router) translateInbound(remote netip.AddrPort, port uint16) *Conn {
	m := r.byPort[port]
	if m == nil || r.natType == NoUDP {
		return nil
	}
	if m.isStatic {
		m.lastSentAt[remote] = time.Now()
	}
	if time.Since(m.lastSentAt[remote]) >= MappingTimeout {
		return nil
	}
	return r.conns[m.internal]
}
