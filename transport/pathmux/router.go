package pathmux

import (
	"crypto/rand"
	"log/slog"
	mathrand "math/rand/v2"
	"net/netip"
	"slices"
	"time"

	"tanks/transport/internal/udpsock"
	"tanks/transport/relay"
)

const (
	// silenceTimeout is how long we send to a peer without receiving from it
	// before its path is suspected. In play a peer sends every 33 ms.
	silenceTimeout = 150 * time.Millisecond
	// idleTimeout is the gap in our own sending after which silence is measured anew.
	idleTimeout = 500 * time.Millisecond
	// maxPathsPerPeer covers the candidates, as many addresses learned from pings, and the indirect paths.
	maxPathsPerPeer = 2*maxCandidates + 4
)

// output is what a router has to send.
type output struct {
	datagrams []udpsock.Datagram
	signals   []outboundSignal
}

type outboundSignal struct {
	peer PeerID
	data []byte
}

// router selects the path of each datagram. It is not safe for concurrent use.
type router struct {
	self   PeerID
	isHub  bool
	logger *slog.Logger
	random *mathrand.ChaCha8

	peers       map[PeerID]*peer
	directPaths map[netip.AddrPort]*pathState // those on which the peer has authenticated itself
	members     []PeerID                      // in ascending order
	candidates  []netip.AddrPort              // local and port-mapped
	relay       *relay.Client                 // nil without a server

	output output
	// deadline is when advance must next be called; zero if never.
	deadline time.Time
	// isInfoStale is set by any change that may alter the peerInfo that we send.
	isInfoStale bool
}

func newRouter(self PeerID, isHub bool, logger *slog.Logger) *router {
	var seed [32]byte
	rand.Read(seed[:])
	return &router{
		self: self, isHub: isHub, logger: logger, random: mathrand.NewChaCha8(seed),
		peers: map[PeerID]*peer{}, directPaths: map[netip.AddrPort]*pathState{},
	}
}

// scheduleAdvance moves the deadline forward to dueAt, unless dueAt is zero.
func (r *router) scheduleAdvance(dueAt time.Time) {
	if !dueAt.IsZero() && (r.deadline.IsZero() || dueAt.Before(r.deadline)) {
		r.deadline = dueAt
	}
}

func (r *router) markInfoStale(now time.Time) {
	r.isInfoStale = true
	r.scheduleAdvance(now)
}

func isDue(now, dueAt time.Time) bool { return !dueAt.IsZero() && !now.Before(dueAt) }

// advance sends the requests, signals and probes that are due.
func (r *router) advance(now time.Time) {
	r.deadline = time.Time{}
	if r.relay != nil {
		if request, ok := r.relay.PollRequest(now); ok {
			r.output.datagrams = append(r.output.datagrams, request)
		}
		r.scheduleAdvance(r.relay.GetDeadline())
	}
	if r.isInfoStale {
		r.isInfoStale = false
		r.updateLocalInfo(now)
	}
	for _, p := range r.peers {
		if isDue(now, p.nextSignalAt) {
			r.sendSignal(now, p)
		}
		if isDue(now, p.nextProbeAt) {
			r.sendProbes(now, p)
		}
		r.scheduleAdvance(p.nextSignalAt)
		r.scheduleAdvance(p.nextProbeAt)
	}
}

// addPeer records that DTLS has admitted id over route. The handshake validates a direct route.
func (r *router) addPeer(now time.Time, id PeerID, route udpsock.Route) {
	p := r.peers[id]
	if p == nil {
		// A random first version cannot match an acknowledgement of an earlier connection.
		p = &peer{id: id, forwardLimiter: relay.NewMemberLimiter(), localVersion: r.random.Uint64() >> 33}
		r.random.Read(p.local.Key[:])
		r.peers[id] = p
	}
	if _, isVirtual := ParseVirtualAddr(route.Remote); !isVirtual {
		state := r.bindPath(now, p, Path{Kind: Direct, Addr: route.Remote}, route.Local)
		state.validatedAt, p.selected = now, state
	}
	// The peer may have discarded its state together with an earlier connection.
	r.restartSignals(now, p)
	r.markInfoStale(now)
}

func (r *router) removePeer(now time.Time, id PeerID) {
	if p := r.peers[id]; p != nil {
		r.removePaths(p, func(*pathState) bool { return true })
		delete(r.peers, id)
		r.markInfoStale(now)
	}
}

func (r *router) setMembers(now time.Time, members []PeerID) {
	r.members = slices.Sorted(slices.Values(members))
	r.markInfoStale(now)
}

// getForwardingPeer returns the peer id if datagrams may be forwarded to, from or through it.
func (r *router) getForwardingPeer(id PeerID) *peer {
	if _, isMember := slices.BinarySearch(r.members, id); !isMember || r.isHub {
		return nil
	}
	return r.peers[id]
}

// getPathState returns the state of path, which it adds to p if necessary.
func (r *router) getPathState(p *peer, path Path) *pathState {
	if index := slices.IndexFunc(p.paths, func(s *pathState) bool { return s.Path == path }); index >= 0 {
		return p.paths[index]
	}
	if len(p.paths) >= maxPathsPerPeer {
		unselected := slices.DeleteFunc(slices.Clone(p.paths), func(s *pathState) bool { return s == p.selected })
		oldest := slices.MinFunc(unselected, func(a, b *pathState) int { return a.lastSeenAt.Compare(b.lastSeenAt) })
		r.removePaths(p, func(s *pathState) bool { return s == oldest })
	}
	state := &pathState{Path: path, peer: p}
	p.paths = append(p.paths, state)
	return state
}

// bindPath records that p has authenticated itself on path.
func (r *router) bindPath(now time.Time, p *peer, path Path, localAddr netip.Addr) *pathState {
	state := r.getPathState(p, path)
	state.lastSeenAt, state.localAddr = now, localAddr
	if path.Kind == Direct {
		r.directPaths[path.Addr] = state
	}
	return state
}

func (r *router) removePaths(p *peer, shouldRemove func(*pathState) bool) {
	p.paths = slices.DeleteFunc(p.paths, func(s *pathState) bool {
		isRemoved := shouldRemove(s)
		if isRemoved && r.directPaths[s.Addr] == s {
			delete(r.directPaths, s.Addr)
		}
		return isRemoved
	})
}

// selectPath selects a valid path if it is better than the current one. Among
// paths of one kind the first to be validated stays, and that is the fastest.
func (r *router) selectPath(now time.Time, state *pathState) {
	p := state.peer
	if !state.isValid() || state.Kind <= p.getValidKind() {
		return
	}
	if p.selected != state {
		r.logger.Debug("path selected", "peer", p.id, "kind", state.Kind, "addr", state.Addr)
	}
	p.selected = state
	r.markInfoStale(now)
}

// sendPayload sends a DTLS datagram to the virtual address of id. The output may alias payload.
func (r *router) sendPayload(now time.Time, id PeerID, payload []byte) {
	var selected Path
	// The receiver takes a handshake on a direct path for that of a stranger at that address.
	if p := r.peers[id]; p != nil && isEncryptedRecord(payload) {
		r.detectSilence(now, p)
		if p.selected != nil {
			selected = p.selected.Path
			r.sendOnPath(id, selected, p.selected.localAddr, payload)
		}
		if p.selected.isValid() {
			return
		}
	}
	for _, path := range r.listIndirectPaths(id, 1) {
		if path != selected { // DTLS discards the duplicates
			r.sendOnPath(id, path, netip.Addr{}, payload)
		}
	}
}

func (r *router) detectSilence(now time.Time, p *peer) {
	if now.Sub(p.lastSentAt) > idleTimeout {
		p.silenceStartAt = now
	}
	p.lastSentAt = now
	if !p.isSilent && now.Sub(p.silenceStartAt) >= silenceTimeout {
		p.isSilent = true
		r.invalidatePaths(now, p)
	}
}

// listIndirectPaths returns the relay, and up to forwarderCount members that report a direct path to id.
func (r *router) listIndirectPaths(id PeerID, forwarderCount int) (paths []Path) {
	if r.relay != nil && r.relay.GetStatus().IsConnected {
		paths = append(paths, Path{Kind: Relayed})
	}
	for _, member := range r.members {
		if p := r.getForwardingPeer(member); forwarderCount > 0 && p != nil && p.isNeighbor() && slices.Contains(p.remote.Neighbors, id) {
			paths = append(paths, Path{Kind: Forwarded, Forwarder: member})
			forwarderCount--
		}
	}
	return paths
}

func (r *router) sendOnPath(id PeerID, path Path, localAddr netip.Addr, data []byte) {
	switch path.Kind {
	case Direct:
		r.output.datagrams = append(r.output.datagrams, udpsock.Datagram{Route: udpsock.Route{Remote: path.Addr, Local: localAddr}, Data: data})
	case Relayed:
		if r.relay != nil {
			r.output.datagrams = append(r.output.datagrams, r.relay.EncodeData(id, data))
		}
	case Forwarded:
		r.sendToNeighbor(path.Forwarder, encodeForward(typeForwardRequest, id, data))
	}
}

// sendToNeighbor uses only a direct path, which limits forwarding to one hop.
func (r *router) sendToNeighbor(id PeerID, data []byte) {
	if p := r.getForwardingPeer(id); p != nil && p.selected != nil && p.selected.Kind == Direct {
		r.sendOnPath(id, p.selected.Path, p.selected.localAddr, data)
	}
}

func (r *router) startRelay(now time.Time, config relay.ClientConfig) {
	if r.relay != nil && r.relay.GetStatus().Ticket.Room == config.Ticket.Room {
		r.relay.SetTicket(now, config.Ticket)
	} else {
		r.stopRelay()
		r.relay = relay.NewClient(now, r.self, config)
	}
	r.scheduleAdvance(r.relay.GetDeadline())
}

func (r *router) stopRelay() {
	if r.relay != nil {
		r.output.datagrams = append(r.output.datagrams, r.relay.EncodeLeave())
		r.relay = nil
	}
}
