package pathmux

import (
	"math"
	"net/netip"
	"slices"
	"time"

	"github.com/pion/transport/v2/replaydetector"
)

const (
	minSignalInterval = 200 * time.Millisecond
	maxSignalInterval = 5 * time.Second
	// pingWindow is how far pings may be reordered between paths.
	pingWindow = 256
)

// updateLocalInfo sends a new version to each peer for which our peerInfo has changed.
func (r *router) updateLocalInfo(now time.Time) {
	var neighbors []PeerID
	for _, id := range r.members {
		if p := r.getForwardingPeer(id); p != nil && p.isNeighbor() && len(neighbors) < maxNeighbors {
			neighbors = append(neighbors, id)
		}
	}
	candidates := r.gatherCandidates()
	for _, p := range r.peers {
		info := peerInfo{Key: p.local.Key, Candidates: candidates}
		if r.getForwardingPeer(p.id) != nil {
			info.Neighbors = neighbors
		}
		if p.selected != nil && isValidCandidate(p.selected.Addr) {
			info.ObservedAddr = p.selected.Addr
		}
		if !slices.Equal(info.Candidates, p.local.Candidates) {
			r.restartProbes(now, p) // hole punching needs both sides to send
		} else if slices.Equal(info.Neighbors, p.local.Neighbors) && info.ObservedAddr == p.local.ObservedAddr {
			continue
		}
		p.local = info
		r.restartSignals(now, p)
	}
}

// gatherCandidates returns our addresses: as the server sees them, as configured,
// and as members see them. The last kind makes a public member act as a STUN server.
func (r *router) gatherCandidates() (candidates []netip.AddrPort) {
	addCandidate := func(addr netip.AddrPort) {
		if len(candidates) < maxCandidates && isValidCandidate(addr) && !slices.Contains(candidates, addr) {
			candidates = append(candidates, addr)
		}
	}
	if r.relay != nil {
		addCandidate(r.relay.GetStatus().ObservedAddr)
	}
	for _, addr := range r.candidates {
		addCandidate(addr)
	}
	for _, id := range r.members {
		if p := r.getForwardingPeer(id); p != nil {
			addCandidate(p.remote.ObservedAddr)
		}
	}
	return candidates
}

func (r *router) restartSignals(now time.Time, p *peer) {
	p.localVersion++
	p.isAcknowledged, p.signalStartAt, p.nextSignalAt = false, now, now
	r.scheduleAdvance(now)
}

func (r *router) sendSignal(now time.Time, p *peer) {
	data := encodeSignal(signal{Info: p.local, Version: p.localVersion, AckVersion: p.remoteVersion, NeedsAck: !p.isAcknowledged})
	r.output.signals = append(r.output.signals, outboundSignal{p.id, data})
	p.nextSignalAt = time.Time{}
	if !p.isAcknowledged {
		p.nextSignalAt = now.Add(computeBackoff(now.Sub(p.signalStartAt), minSignalInterval, maxSignalInterval))
	}
}

func (r *router) handleSignal(now time.Time, id PeerID, data []byte) {
	p := r.peers[id]
	s, ok := decodeSignal(data)
	if p == nil || !ok {
		return
	}
	if s.Info.Key != p.remote.Key {
		if p.hasRemoteInfo() { // the peer has discarded its state, and with it our paths
			r.invalidatePaths(now, p)
			r.restartSignals(now, p)
		}
		p.remote, p.remoteVersion, p.seenPings = peerInfo{}, 0, replaydetector.New(pingWindow, math.MaxInt64)
	}
	if s.Version > p.remoteVersion || !p.hasRemoteInfo() {
		r.applyRemoteInfo(now, p, s.Info)
		p.remoteVersion = s.Version
	}
	if s.AckVersion == p.localVersion && !p.isAcknowledged {
		p.isAcknowledged = true
		r.restartProbes(now, p) // only now is the peer certain to answer
	}
	if s.NeedsAck {
		p.nextSignalAt = now
		r.scheduleAdvance(now)
	}
}

func (r *router) applyRemoteInfo(now time.Time, p *peer, info peerInfo) {
	info.Candidates = slices.DeleteFunc(info.Candidates, func(addr netip.AddrPort) bool { return r.isHub || !isValidCandidate(addr) })
	if !p.hasRemoteInfo() || !slices.Equal(info.Candidates, p.remote.Candidates) {
		r.restartProbes(now, p)
	}
	for _, id := range info.Neighbors {
		if other := r.peers[id]; other != nil && other.getValidKind() == NoPath && !slices.Contains(p.remote.Neighbors, id) {
			r.restartProbes(now, other)
		}
	}
	p.remote = info
	r.markInfoStale(now)
}
