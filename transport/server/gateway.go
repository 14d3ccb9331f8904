package server

import (
	"cmp"
	"context"
	"net/netip"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/time/rate"

	"tanks/transport"
	"tanks/transport/internal/ratelimit"
	"tanks/transport/lockstep"
	"tanks/transport/server/store"
)

const (
	// maxPendingConns bounds the connections that have not logged in.
	maxPendingConns = 256
	// A connection may send connByteRate, with each packet counted as at least minPacketCost.
	// Play uses a quarter of it.
	connByteRate  = 16 << 10
	minPacketCost = 128
	// staleConnTimeout is how long a connection may be silent before a login with its key replaces it.
	staleConnTimeout = 3 * pollInterval
	// finalReplyCount is how often a reply that nothing acknowledges is sent.
	finalReplyCount = 3
)

// gateway connects the peers of an endpoint to the server.
type gateway struct {
	server   *Server
	endpoint *transport.Endpoint
	hostKey  ssh.Signer

	mutex        sync.Mutex
	conns        map[transport.Fingerprint]*clientConn
	pendingConns []*clientConn // oldest first
}

// clientConn is one client's connection. Its goroutine, runConn, serves its calls.
type clientConn struct {
	fingerprint transport.Fingerprint
	addr        netip.Addr
	limiter     *rate.Limiter
	fragments   chan fragment
	cancel      context.CancelFunc
	done        chan struct{}
	reservation atomic.Pointer[reservation] // the last one; it may have ended
	receivedAt  atomic.Int64                // in Unix nanoseconds
	visitor     *Visitor                    // nil before the login; written under gateway.mutex
}

// ServeEndpoint serves installed players until endpoint is closed, which the caller does after
// closing the server. hostKey is the key that they pin.
func (s *Server) ServeEndpoint(endpoint *transport.Endpoint, hostKey ssh.Signer) {
	g := &gateway{server: s, endpoint: endpoint, hostKey: hostKey, conns: map[transport.Fingerprint]*clientConn{}}
	endpoint.AcceptWithCode(s.config.AccessCode)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	for packet := range endpoint.GetReceiveChannel() {
		g.routePacket(ctx, packet)
	}
}

func (g *gateway) routePacket(ctx context.Context, packet transport.Packet) {
	conn, now := g.findOrAddConn(ctx, packet), time.Now()
	if conn == nil || !conn.limiter.AllowN(now, max(len(packet.Data), minPacketCost)) {
		return
	}
	conn.receivedAt.Store(now.UnixNano())
	if !isFragment(packet.Data) {
		if res := conn.reservation.Load(); res != nil && !res.hasEnded() {
			res.room.network.deliverPacket(res.alias, packet.Data)
		}
	} else if f, ok := decodeFragment(packet.Data, maxCallFragments); ok {
		select {
		case conn.fragments <- f:
		default:
		}
	}
}

// findOrAddConn returns nil for a packet of a match from an unknown connection.
func (g *gateway) findOrAddConn(ctx context.Context, packet transport.Packet) *clientConn {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if conn := g.conns[packet.From]; conn != nil || !isFragment(packet.Data) {
		return conn
	}
	if len(g.pendingConns) >= maxPendingConns {
		victim := ratelimit.SelectEvictionVictim(g.pendingConns, func(conn *clientConn) netip.Addr { return conn.addr })
		victim.cancel()
		g.removePendingConnLocked(victim)
	}
	conn := &clientConn{
		fingerprint: packet.From, addr: packet.Addr.Addr(), limiter: rate.NewLimiter(connByteRate, 2*connByteRate),
		fragments: make(chan fragment, maxCallFragments), done: make(chan struct{}),
	}
	ctx, conn.cancel = context.WithCancel(ctx)
	g.conns[conn.fingerprint], g.pendingConns = conn, append(g.pendingConns, conn)
	go g.runConn(ctx, conn)
	return conn
}

func (g *gateway) removePendingConnLocked(conn *clientConn) {
	g.pendingConns = slices.DeleteFunc(g.pendingConns, func(other *clientConn) bool { return other == conn })
}

// pinVisitorsLocked exempts the visitors' connections from the endpoint's limit on unpinned ones.
func (g *gateway) pinVisitorsLocked() {
	var peers []transport.Peer
	for _, conn := range g.conns {
		if conn.visitor != nil {
			peers = append(peers, transport.Peer{Fingerprint: conn.fingerprint})
		}
	}
	g.endpoint.SetPeers(peers)
}

func (g *gateway) sendDatagrams(conn *clientConn, datagrams [][]byte) {
	for _, datagram := range datagrams {
		g.endpoint.Send(conn.fingerprint, datagram)
	}
}

// runConn serves calls until the visit ends or the client is silent for connectionTimeout.
func (g *gateway) runConn(ctx context.Context, conn *clientConn) {
	defer g.removeConn(conn)
	defer func() {
		// A panic in one visitor's call must not end the process.
		if cause := recover(); cause != nil {
			g.server.logger.Error("DTLS call panicked", "error", cause, "stack", string(debug.Stack()))
		}
	}()
	var (
		incoming   reassembler
		lastID     callID
		lastReply  [][]byte
		repliedAt  time.Time
		visitEnded <-chan struct{}
	)
	for timeout := time.NewTimer(connectionTimeout); ; timeout.Reset(connectionTimeout) {
		var f fragment
		select {
		case f = <-conn.fragments:
		case <-timeout.C:
			return
		case <-ctx.Done():
			return
		case <-visitEnded:
			return
		}
		if res := conn.reservation.Load(); res != nil {
			res.endIfAbsent()
		}
		var c call
		switch {
		case f.id == finalReplyID:
			return // the client has left
		case f.id == lastID && time.Since(repliedAt) >= retryInterval/2:
		case f.id > lastID && lockstep.Unmarshal(incoming.addFragment(f), &c) == nil:
			result, err := g.runCall(ctx, conn, c)
			if err != nil {
				result = reply{Error: cmp.Or(ConvertError(err), &Error{Reason: ErrVisitExpired})}
			}
			if lastID, lastReply = f.id, encodeFragments(f.id, result); conn.visitor != nil {
				visitEnded = conn.visitor.ctx.Done()
			}
		default:
			continue
		}
		repliedAt = time.Now()
		g.sendDatagrams(conn, lastReply)
	}
}

func (g *gateway) removeConn(conn *clientConn) {
	conn.cancel()
	if conn.visitor != nil {
		conn.visitor.Close()
		final := reply{Error: cmp.Or(ConvertError(context.Cause(conn.visitor.ctx)), &Error{Reason: ErrVisitExpired})}
		g.sendDatagrams(conn, slices.Repeat(encodeFragments(finalReplyID, final), finalReplyCount))
		defer g.server.tasks.Done()
	}
	g.mutex.Lock()
	defer g.mutex.Unlock()
	delete(g.conns, conn.fingerprint)
	if g.removePendingConnLocked(conn); conn.visitor != nil {
		g.pinVisitorsLocked()
	}
	close(conn.done)
}

func (g *gateway) runCall(ctx context.Context, conn *clientConn, c call) (r reply, err error) {
	switch v := conn.visitor; {
	case c.IsHello:
		r.ServerProof, err = signProof(g.hostKey, g.endpoint.GetFingerprint(), conn.fingerprint)
	case v == nil && c.Login != nil:
		if err = g.logIn(ctx, conn, c.Login); err == nil {
			r.Profile = &conn.visitor.profile
		}
	case v == nil:
		err = ErrVisitExpired
	case c.Request != nil:
		r.Response = new(Response)
		*r.Response, err = v.Call(v.ctx, *c.Request)
	case c.Enter != nil:
		var res *reservation
		if res, err = v.beginReservation(v.ctx, *c.Enter, func(data []byte) { g.endpoint.Send(conn.fingerprint, data) }); err == nil {
			conn.reservation.Store(res)
			invite := res.room.invite
			r.Ticket = &ticket{res.alias, res.room.network.fingerprint, res.name, res.isSpectator, invitation{invite.Command, invite.SSHCommand, invite.Code}}
		}
	case c.Leave != nil:
		if res := conn.reservation.Load(); res != nil && res.alias == *c.Leave {
			res.endReservation()
		}
	default:
		res := conn.reservation.Load()
		r.IsInRoom = res != nil && !res.hasEnded()
		for range len(v.events) {
			r.Events = append(r.Events, <-v.events)
		}
	}
	return r, err
}

func (g *gateway) logIn(ctx context.Context, conn *clientConn, request *login) error {
	identity := Identity{Transport: TransportDTLS, Name: request.Name, Addr: conn.addr}
	if request.Proof != nil {
		key := verifyProof(request.Proof, conn.fingerprint, g.endpoint.GetFingerprint())
		if key == nil {
			return newArgumentError("the login's signature does not cover this connection")
		}
		identity.PublicKey = key.Marshal()
		g.evictStaleConns(getKey(key))
	}
	v, err := g.server.Connect(ctx, identity)
	if err != nil {
		return err
	}
	// Close must wait for the final reply, which the endpoint could otherwise no longer send.
	if !g.server.addTask() {
		return ErrShutdown
	}
	g.mutex.Lock()
	defer g.mutex.Unlock()
	conn.visitor = v
	g.removePendingConnLocked(conn)
	g.pinVisitorsLocked()
	return nil
}

// evictStaleConns lets a restarted client regain its account. A connection that sends a packet
// meanwhile belongs to another running process.
func (g *gateway) evictStaleConns(key store.Key) {
	startedAt := time.Now().UnixNano()
	var holder *clientConn
	g.mutex.Lock()
	for _, conn := range g.conns {
		if conn.visitor != nil && conn.visitor.profile.Key == key && conn.visitor.playerID != 0 {
			holder = conn
		}
	}
	g.mutex.Unlock()
	for holder != nil && holder.receivedAt.Load() <= startedAt {
		if time.Since(time.Unix(0, holder.receivedAt.Load())) >= staleConnTimeout {
			holder.cancel()
		}
		select {
		case <-holder.done:
			return
		case <-time.After(retryInterval / 2):
		}
	}
}
