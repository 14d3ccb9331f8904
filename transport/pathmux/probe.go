package pathmux

import (
	"net/netip"
	"slices"
	"time"
)

const (
	// Probes go out every probeInterval for fastProbePeriod, and then back off.
	probeInterval   = 100 * time.Millisecond
	fastProbePeriod = 2 * time.Second
	// maxRecoveryInterval bounds the backoff while no path works.
	maxRecoveryInterval = time.Second
	// maxUpgradeInterval bounds it while an indirect path works. It is below the
	// timeout of NAT mappings, so the two sides' probes still meet.
	maxUpgradeInterval = 10 * time.Second
	// pathTimeout is how long an unused path that is no candidate is remembered.
	pathTimeout = 30 * time.Second
	// minInvalidationInterval lets one recovery finish before a ping that was
	// already in flight starts another.
	minInvalidationInterval = 300 * time.Millisecond
	probedForwarderCount    = 2
)

// computeBackoff returns minInterval for fastProbePeriod, and then an interval
// that grows with elapsed up to maxInterval.
func computeBackoff(elapsed, minInterval, maxInterval time.Duration) time.Duration {
	return min(max(elapsed-fastProbePeriod, minInterval), maxInterval)
}

// invalidatePaths makes p use every path until a pong validates one.
func (r *router) invalidatePaths(now time.Time, p *peer) {
	p.invalidatedAt = now
	r.markInfoStale(now)
	r.restartProbes(now, p)
}

func (r *router) restartProbes(now time.Time, p *peer) {
	p.probeStartAt, p.nextProbeAt = now, now
	r.scheduleAdvance(now)
}

// sendProbes pings every path that is better than the current one, or all while p is silent.
func (r *router) sendProbes(now time.Time, p *peer) {
	currentKind, maxInterval := p.getValidKind(), maxUpgradeInterval
	if p.isSilent || currentKind == NoPath {
		currentKind, maxInterval = NoPath, maxRecoveryInterval
	}
	if currentKind == Direct || !p.hasRemoteInfo() {
		p.nextProbeAt = time.Time{}
		return
	}
	p.nextProbeAt = now.Add(computeBackoff(now.Sub(p.probeStartAt), probeInterval, maxInterval))

	paths := r.listIndirectPaths(p.id, probedForwarderCount)
	for _, addr := range p.remote.Candidates {
		paths = append(paths, Path{Kind: Direct, Addr: addr})
	}
	r.removePaths(p, func(s *pathState) bool {
		return s != p.selected && now.Sub(s.lastSeenAt) > pathTimeout && !slices.Contains(paths, s.Path)
	})
	for _, path := range paths {
		r.getPathState(p, path)
	}
	for _, state := range p.paths {
		if state.Kind > currentKind {
			r.sendPing(now, state)
		}
	}
}

func (r *router) sendPing(now time.Time, state *pathState) {
	if now.Sub(state.pings[0].sentAt) < probeInterval/2 {
		return
	}
	p := state.peer
	p.pingCounter++
	ping := probe{Type: typePing, Sender: r.self, Nonce: r.random.Uint64(), Counter: p.pingCounter, IsSilent: p.isSilent}
	copy(state.pings[1:], state.pings[:])
	state.pings[0] = sentPing{ping.Nonce, now}
	localAddr := state.localAddr
	if ping.Nonce%2 == 0 { // half of the pings test whether another interface has taken over
		localAddr = netip.Addr{}
	}
	r.sendOnPath(p.id, state.Path, localAddr, p.remote.Key.encodeProbe(ping))
}

func (r *router) handleProbe(now time.Time, path Path, localAddr netip.Addr, datagram []byte) {
	message, ok := decodeProbe(datagram)
	p := r.peers[message.Sender]
	if !ok || p == nil || !p.hasRemoteInfo() || !p.local.Key.verifyProbe(datagram) {
		return
	}
	if message.Type == typePing {
		r.handlePing(now, p, path, localAddr, message)
		return
	}
	for _, state := range p.paths {
		index := slices.IndexFunc(state.pings[:], func(ping sentPing) bool { return ping.nonce == message.Nonce && !ping.sentAt.IsZero() })
		if state.Path == path && index >= 0 && state.pings[index].sentAt.After(state.validatedAt) {
			state.validatedAt = state.pings[index].sentAt
			r.selectPath(now, r.bindPath(now, p, path, localAddr))
			return
		}
	}
}

func (r *router) handlePing(now time.Time, p *peer, path Path, localAddr netip.Addr, ping probe) {
	accept, isNew := p.seenPings.Check(ping.Counter)
	if !isNew {
		return
	}
	accept()
	state := r.bindPath(now, p, path, localAddr)
	r.sendOnPath(p.id, path, localAddr, p.remote.Key.encodeProbe(probe{Type: typePong, Sender: r.self, Nonce: ping.Nonce}))
	// Only the receiver can detect a failure in one direction.
	if ping.IsSilent && now.Sub(p.lastSentAt) < idleTimeout && now.Sub(p.invalidatedAt) >= minInvalidationInterval {
		r.invalidatePaths(now, p)
	}
	// The ping has just opened both NATs for this path, as in ICE's triggered check.
	if path.Kind > p.getValidKind() {
		r.sendPing(now, state)
	}
}
