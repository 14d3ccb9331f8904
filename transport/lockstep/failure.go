package lockstep

import "time"

// This file is the failure detector: it decides from a link's measurements when a peer has
// been idle for too long.

const (
	// A peer is unreachable, and a sequencer has failed, after an idle time between these two.
	minFailureTimeout = 230 * time.Millisecond
	maxFailureTimeout = 700 * time.Millisecond
	// gapFactor is the ratio of the gap that is tolerated to the largest that was measured.
	gapFactor = 5
	// gapDecayTime is the time constant with which peakGapExcess decays.
	gapDecayTime = 2 * time.Minute
	// minGapSampleCount is the number of packets before which a link's gaps are unknown.
	minGapSampleCount = 90
	// suspectTimeout is the idle time after which a peer is shown as unreachable.
	suspectTimeout = 250 * time.Millisecond
)

// sequencerStatus is the output of a node's failure detector. Every input packet carries it.
type sequencerStatus uint8

const (
	sequencerAlive     sequencerStatus = iota
	sequencerSuspected                 // idle for suspectTimeout, or not yet seen in this epoch
	sequencerFailed                    // idle for its failure timeout, or departed
)

// updateFailureTimeout takes the active time between two consecutive accepted packets. Loss,
// jitter and the scheduling of either process all lengthen that gap beyond FrameTime.
func (peer *peerState) updateFailureTimeout(gap time.Duration) {
	decayed := peer.peakGapExcess - peer.peakGapExcess/(gapDecayTime/FrameTime)
	peer.peakGapExcess = max(decayed, gap-FrameTime)
	toleratedGap := max(gapFactor*(FrameTime+peer.getGapExcess()), minFailureTimeout)
	// A longer path has more queues, and takes longer to repair.
	peer.failureTimeout = min(toleratedGap+peer.getRoundTrip()/2, maxFailureTimeout)
}

// getGapExcess returns by how much peer's next packet can be expected to be late.
func (peer *peerState) getGapExcess() time.Duration {
	if peer.sampleCount < minGapSampleCount {
		return maxFailureTimeout
	}
	return peer.peakGapExcess
}

func (n *Node) getSequencerStatus() sequencerStatus {
	if n.IsSequencer() {
		return sequencerAlive
	}
	peer := n.findPeer(n.epoch.Sequencer)
	switch {
	case n.hasSequencerDeparted() || n.getSequencerIdleTime() >= peer.failureTimeout:
		return sequencerFailed
	case peer.epoch != n.epoch || n.GetActiveTime()-peer.lastReceivedActiveTime >= suspectTimeout:
		return sequencerSuspected
	}
	return sequencerAlive
}

// hasSequencerDeparted reports whether the sequencer is known to have left the roster or the epoch.
func (n *Node) hasSequencerDeparted() bool {
	peer := n.findPeer(n.epoch.Sequencer)
	return peer == nil || !peer.isMember || peer.epoch != n.epoch && peer.lastReceivedActiveTime > n.epochStartedAt
}

func (n *Node) getSequencerIdleTime() time.Duration {
	since := n.epochStartedAt
	if peer := n.findPeer(n.epoch.Sequencer); peer != nil && peer.epoch == n.epoch {
		since = max(since, peer.lastReceivedActiveTime)
	}
	return n.GetActiveTime() - since
}
