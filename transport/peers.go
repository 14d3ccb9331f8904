package transport

import (
	"net/netip"
	"slices"
	"time"

	"tanks/transport/internal/udpsock"
	"tanks/transport/joincode"
	"tanks/transport/pathmux"
)

const (
	// redialInterval is how long a pinned peer may be idle before it is redialed.
	redialInterval = 1500 * time.Millisecond
	// idleTimeout is how long an evictable connection may be idle before it is closed.
	idleTimeout = 5 * time.Second
	// indirectDialDelay is the head start of a dial to a configured address, which on a LAN
	// makes a second handshake through a forwarder unnecessary.
	indirectDialDelay = 100 * time.Millisecond
	// timerInterval is the period of runTimers.
	timerInterval = 250 * time.Millisecond
	// These limit the established connections.
	maxConnsPerPeer   = 4
	maxEvictableConns = 256
)

// Peer is an endpoint to stay connected to.
type Peer struct {
	Fingerprint Fingerprint `cbor:"1,keyasint"`
	// Addr is an address to dial. If it is zero, only a relay or a member can reach the peer.
	Addr netip.AddrPort `cbor:"2,keyasint"`
}

type pinnedPeer struct {
	configuredAddr netip.AddrPort // from SetPeers
	observedAddr   netip.AddrPort // of the last direct path
	dialingSince   time.Time      // zero while the peer is active
}

// SetPeers replaces the set of pinned peers, which need no join code. A pinned peer that is
// unconnected or idle for 1.5 s is dialed at its observed, configured and virtual addresses,
// so peers should exchange payloads several times a second. If a pinned peer has not pinned this
// endpoint, the code from [Endpoint.AcceptWithCode] authenticates the redial. Pinned peers
// forward datagrams for each other. SetPeers does not block.
func (e *Endpoint) SetPeers(peers []Peer) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for fingerprint := range e.pinnedPeers {
		if !slices.ContainsFunc(peers, func(p Peer) bool { return p.Fingerprint == fingerprint }) {
			delete(e.pinnedPeers, fingerprint)
		}
	}
	for _, d := range e.dials {
		if d.pinned != nil && e.pinnedPeers[*d.pinned] == nil {
			d.cancel()
		}
	}
	members := make([]pathmux.PeerID, len(peers))
	for index, p := range peers {
		members[index] = p.Fingerprint.GetPeerID()
	}
	e.mux.SetMembers(members)
	for _, p := range peers {
		if p.Fingerprint == e.fingerprint {
			continue
		}
		isNew := e.pinnedPeers[p.Fingerprint] == nil
		if isNew {
			e.pinnedPeers[p.Fingerprint] = &pinnedPeer{}
			e.wakeTimers()
		}
		if peer := e.pinnedPeers[p.Fingerprint]; isNew || peer.configuredAddr != udpsock.Unmap(p.Addr) {
			peer.configuredAddr, peer.dialingSince = udpsock.Unmap(p.Addr), time.Time{}
			e.redialIfIdleLocked(p.Fingerprint, peer)
		}
	}
}

func (e *Endpoint) isPinned(fingerprint Fingerprint) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.pinnedPeers[fingerprint] != nil
}

// runTimers removes expired connections and redials idle peers until the endpoint closes.
func (e *Endpoint) runTimers() {
	for ; e.ctx.Err() == nil; sleepContext(e.ctx, timerInterval) {
		e.mu.Lock()
		for _, conn := range e.filterConnsLocked(e.isExpiredLocked) {
			e.removeConnLocked(conn)
		}
		for fingerprint, peer := range e.pinnedPeers {
			e.redialIfIdleLocked(fingerprint, peer)
		}
		isIdle := len(e.connsByAddr) == 0 && len(e.pinnedPeers) == 0
		e.mu.Unlock()
		if isIdle {
			select {
			case <-e.timerWakeSignal:
			case <-e.ctx.Done():
			}
		}
	}
}

// wakeTimers resumes runTimers, which blocks while there is no connection and no pinned peer.
func (e *Endpoint) wakeTimers() {
	select {
	case e.timerWakeSignal <- struct{}{}:
	default:
	}
}

// markEstablished moves conn to stateEstablished, evicting others at the limits. It returns
// false if conn has closed.
func (e *Endpoint) markEstablished(conn *peerConn) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if conn.ctx.Err() != nil {
		return false
	}
	if peerConns := e.findPeerConnsLocked(conn.fingerprint); len(peerConns) >= maxConnsPerPeer {
		e.removeConnLocked(slices.MinFunc(peerConns, compareLastActive))
	}
	if evictable := e.filterConnsLocked(e.isEvictableLocked); len(evictable) >= maxEvictableConns {
		e.removeConnLocked(slices.MinFunc(evictable, compareLastActive))
	}
	conn.state = stateEstablished
	for _, addr := range conn.listAddrs()[1:] {
		e.connsByAddr[addr] = append(e.connsByAddr[addr], conn)
	}
	handshakeRoute := conn.muxed.route.Swap(&udpsock.Route{Remote: conn.fingerprint.getVirtualAddr()})
	e.mux.AddPeer(conn.fingerprint.GetPeerID(), *handshakeRoute)
	e.markActiveLocked(conn)
	return true
}

// markActiveLocked selects conn for sending to its peer. This one rule resolves restarts
// and simultaneous opens: the other connections become idle and expire.
func (e *Endpoint) markActiveLocked(conn *peerConn) {
	if conn.ctx.Err() != nil {
		return
	}
	conn.lastActiveAt = time.Now()
	e.activeConns[conn.fingerprint] = conn
	if peer := e.pinnedPeers[conn.fingerprint]; peer != nil {
		peer.dialingSince = time.Time{}
	}
}

// isEvictableLocked reports whether conn is established and is not the active connection of a
// pinned peer.
func (e *Endpoint) isEvictableLocked(conn *peerConn) bool {
	return conn.state == stateEstablished && (e.pinnedPeers[conn.fingerprint] == nil || e.activeConns[conn.fingerprint] != conn)
}

func (e *Endpoint) isExpiredLocked(conn *peerConn) bool {
	switch idleTime := time.Since(conn.lastActiveAt); conn.state {
	case stateHello:
		return idleTime >= responseTimeout
	case stateEstablished:
		return idleTime >= idleTimeout && e.isEvictableLocked(conn)
	default:
		return idleTime >= handshakeTimeout
	}
}

func (e *Endpoint) redialIfIdleLocked(fingerprint Fingerprint, peer *pinnedPeer) {
	if conn := e.activeConns[fingerprint]; conn != nil {
		if path := e.GetPath(fingerprint); path.Kind == pathmux.Direct {
			peer.observedAddr = path.Addr
		}
		if time.Since(conn.lastActiveAt) < redialInterval {
			return
		}
	}
	if peer.dialingSince.IsZero() {
		peer.dialingSince = time.Now()
	}
	addrs, elapsed := []netip.AddrPort{peer.observedAddr, peer.configuredAddr}, time.Since(peer.dialingSince)
	if (!peer.configuredAddr.IsValid() || elapsed >= indirectDialDelay) && e.mux.HasIndirectPath(fingerprint.GetPeerID()) {
		addrs = append(addrs, fingerprint.getVirtualAddr())
	}
	for _, addr := range addrs {
		if addr.IsValid() && e.dials[addr] == nil && e.ctx.Err() == nil {
			d := e.beginDialLocked(e.ctx, addr, &fingerprint)
			// The backoff ends at one ClientHello for each attempt, which lasts responseTimeout.
			d.helloInterval = elapsed / 4
			go e.redialPeer(d, e.code)
		}
	}
}

func (e *Endpoint) redialPeer(d *pendingDial, code joincode.Code) {
	defer e.endDial(d)
	_, err := e.connectWithRetry(d, credentials{d.pinned, code})
	if err != nil && e.ctx.Err() == nil {
		e.logger.Debug("redial failed", "remote", d.addr, "error", err)
	}
	if err != nil && err != ErrNoResponse {
		// The remote endpoint responded but the connection failed. Wait redialInterval before
		// dialing d.addr again.
		sleepContext(d.ctx, redialInterval)
	}
}

// removeConnLocked cancels conn and stops routing to it. It is idempotent.
func (e *Endpoint) removeConnLocked(conn *peerConn) {
	conn.cancel()
	for _, addr := range conn.listAddrs() {
		e.connsByAddr[addr] = slices.DeleteFunc(e.connsByAddr[addr], func(other *peerConn) bool { return other == conn })
		if len(e.connsByAddr[addr]) == 0 {
			delete(e.connsByAddr, addr)
		}
	}
	if conn.state == stateEstablished && e.activeConns[conn.fingerprint] == conn {
		delete(e.activeConns, conn.fingerprint)
		if remaining := e.findPeerConnsLocked(conn.fingerprint); len(remaining) > 0 {
			e.activeConns[conn.fingerprint] = slices.MaxFunc(remaining, compareLastActive)
		}
	}
}

func (e *Endpoint) findPeerConnsLocked(fingerprint Fingerprint) []*peerConn {
	return e.filterConnsLocked(func(conn *peerConn) bool { return conn.state == stateEstablished && conn.fingerprint == fingerprint })
}

func (e *Endpoint) filterConnsLocked(match func(*peerConn) bool) []*peerConn {
	var found []*peerConn
	for addr, conns := range e.connsByAddr {
		for _, conn := range conns {
			if conn.addr == addr && match(conn) {
				found = append(found, conn)
			}
		}
	}
	return found
}

func compareLastActive(a, b *peerConn) int { return a.lastActiveAt.Compare(b.lastActiveAt) }
