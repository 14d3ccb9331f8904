package netsim

import (
	"maps"
	"slices"

	"tanks/transport/lockstep"
)

// selectLink returns the direct link or, if that has been a Blackhole for FailoverDelay, a path
// through another host. It models package pathmux.
func (n *Network) selectLink(from, to lockstep.PeerID) Link {
	direct, pair := n.Route(from, to), [2]lockstep.PeerID{from, to}
	if n.FailoverDelay == 0 || direct != Blackhole {
		delete(n.outages, pair)
		return direct
	}
	startedAt, isKnown := n.outages[pair]
	if !isKnown {
		n.outages[pair] = n.now
	} else if n.now-startedAt >= n.FailoverDelay {
		for _, id := range slices.Sorted(maps.Keys(n.hosts)) {
			if id != from && id != to && n.now >= n.hosts[id].resumeAt && n.areNeighbors(from, id) && n.areNeighbors(id, to) {
				first, second := n.Route(from, id), n.Route(id, to)
				return Link{Delay: first.Delay + second.Delay, Jitter: first.Jitter + second.Jitter, Loss: 1 - (1-first.Loss)*(1-second.Loss)}
			}
		}
	}
	return direct
}

func (n *Network) areNeighbors(a, b lockstep.PeerID) bool {
	return n.Route(a, b) != Blackhole && n.Route(b, a) != Blackhole
}
