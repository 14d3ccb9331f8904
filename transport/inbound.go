package transport

import (
	"errors"
	"net"
	"net/netip"
	"slices"

	"tanks/transport/internal/dtlsfilter"
	"tanks/transport/internal/ratelimit"
	"tanks/transport/internal/udpsock"
	"tanks/transport/pathmux"
)

// maxPendingConns limits the inbound connections that are not yet authenticated.
const maxPendingConns = 256

// runReceiveLoop routes datagrams until the socket is closed.
func (e *Endpoint) runReceiveLoop() {
	buffer := make([]byte, udpsock.ReadBufferSize)
	for {
		datagram, from, err := e.mux.ReadPayload(buffer)
		if errors.Is(err, net.ErrClosed) || err != nil && e.ctx.Err() != nil {
			return
		}
		if err != nil {
			e.logger.Warn("UDP read failed", "error", err)
		} else {
			e.routeDatagram(datagram, from)
		}
	}
}

// routeDatagram passes datagram to every connection of its source address and of its peer.
// DTLS 1.2 has no connection IDs, so each of them attempts to decrypt an encrypted record.
func (e *Endpoint) routeDatagram(datagram []byte, from pathmux.Source) {
	switch kind, lastRecord := dtlsfilter.ClassifyDatagram(datagram); kind {
	case dtlsfilter.KindInvalid:
	case dtlsfilter.KindClientHello, dtlsfilter.KindCookieHello:
		if reply := e.handleClientHello(kind, datagram, from.Route); reply != nil {
			e.writeDatagram(reply, from.Route)
		}
	default:
		e.mu.Lock()
		defer e.mu.Unlock()
		for _, conn := range e.connsByAddr[from.Remote] {
			conn.handleDatagram(kind, datagram, lastRecord)
		}
		for _, conn := range e.connsByAddr[pathmux.GetVirtualAddr(from.Peer)] {
			if from.Peer != 0 && conn.addr != from.Remote {
				conn.handleDatagram(kind, datagram, lastRecord)
			}
		}
	}
}

// writeDatagram treats an error as packet loss, because an unreachable network is often transient.
func (e *Endpoint) writeDatagram(datagram []byte, to udpsock.Route) {
	if err := e.mux.WritePayload(datagram, to); err != nil {
		e.logger.Warn("UDP send failed", "remote", to.Remote, "error", err)
	}
}

// handleClientHello passes a ClientHello to its connection, creates a connection for it, or
// returns the limiter's reply. The source address may be spoofed, so its completed handshakes
// are unaffected.
func (e *Endpoint) handleClientHello(kind dtlsfilter.DatagramKind, datagram []byte, from udpsock.Route) (reply []byte) {
	hello, ok := dtlsfilter.ParseClientHello(datagram)
	e.mu.Lock()
	defer e.mu.Unlock()
	if !ok || e.ctx.Err() != nil || e.authPolicy == authPinnedOnly && len(e.pinnedPeers) == 0 {
		return nil
	}
	for _, conn := range e.connsByAddr[from.Remote] {
		if !conn.isClient && conn.clientRandom == hello.Random {
			conn.handleDatagram(kind, datagram, datagram)
			return nil
		}
	}
	if ok, reply := e.handshakeLimiter.allowHandshake(kind, hello, from.Remote); !ok {
		return reply
	}
	e.evictPendingLocked(from.Remote)
	conn := e.addConnLocked(from, false)
	conn.clientRandom = hello.Random
	conn.handleDatagram(kind, datagram, datagram)
	e.goroutines.Go(func() { e.serveConn(conn) })
	return nil
}

// evictPendingLocked removes the incomplete inbound handshakes of from and, at
// maxPendingConns, the oldest pending connection of the source that has the most.
func (e *Endpoint) evictPendingLocked(from netip.AddrPort) {
	for _, conn := range slices.Clone(e.connsByAddr[from]) {
		if !conn.isClient && conn.state < stateAuthenticating {
			e.removeConnLocked(conn)
		}
	}
	pending := e.filterConnsLocked(func(conn *peerConn) bool { return !conn.isClient && conn.state != stateEstablished })
	if len(pending) >= maxPendingConns {
		slices.SortFunc(pending, compareLastActive)
		e.removeConnLocked(ratelimit.SelectEvictionVictim(pending, func(conn *peerConn) netip.Addr { return conn.addr.Addr() }))
	}
}
