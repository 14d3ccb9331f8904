package lockstep

import (
	"slices"
	"time"
)

const (
	// isolationTimeout is how long a node with no reachable members waits before it starts a
	// new epoch. It exceeds maxFailureTimeout because a local network failure is more likely than
	// the failure of every other peer.
	isolationTimeout = 3 * time.Second
	// maxCatchUpFrames is the lag above which a snapshot is faster than executing the missed turns.
	maxCatchUpFrames = 60
)

// getUpstreamPeer returns the source of committed turns: the sequencer or, while this node is
// joining, a member that receives from it. It returns nil if there is none, or if this node is
// the sequencer.
func (n *Node) getUpstreamPeer() *peerState {
	for _, peer := range n.peers {
		if n.canSendTurns(peer) && n.isReachableInEpoch(peer) && peer.sequencerStatus == sequencerAlive {
			return peer
		}
	}
	return nil
}

// runElection runs once per tick. It joins a preferred epoch, replaces a lost sequencer, or
// requests a snapshot of the current epoch after a desync or a long lag.
func (n *Node) runElection() {
	if n.IsSequencer() {
		n.setWeight(n.measureWeight())
	}
	preferred, upstream := n.findPreferredEpochPeer(), n.getUpstreamPeer()
	if upstream != nil && upstream.lastReceivedActiveTime > n.epochStartedAt && upstream.commitFrame-n.position.Frame < MaxPrediction {
		n.downloadLag = 0
	}
	switch {
	case preferred != nil && n.shouldJoinGroup(preferred.weight, preferred.epoch):
		n.startDownload(preferred, preferred.epoch)
	case n.isSequencerLost() && n.isSuccessor():
		n.startEpoch()
	case upstream != nil && (n.desyncDetector.desyncFrame != 0 || n.isTooFarBehind(upstream)):
		n.startDownload(upstream, n.epoch)
	case n.download.isInProgress(n.now) && n.now-n.download.source.lastReceivedAt >= suspectTimeout:
	// On a slow link the download itself delays the source's packets, so it continues.
	default:
		n.download.cancel()
	}
}

// shouldJoinGroup reports whether this node should discard its state for that of the group
// with weight and epoch.
func (n *Node) shouldJoinGroup(weight groupWeight, epoch Epoch) bool {
	return n.isSequencerLost() || compareGroups(weight, epoch, n.weight, n.epoch) > 0
}

// getReachableMembers returns the other members that are reachable and in this node's epoch.
func (n *Node) getReachableMembers() (members []*peerState) {
	for _, peer := range n.peers {
		if peer.isMember && n.isReachableInEpoch(peer) {
			members = append(members, peer)
		}
	}
	return members
}

// isSequencerLost reports whether the sequencer has departed, or has failed according to this
// node and every reachable member.
func (n *Node) isSequencerLost() bool {
	return n.getSequencerStatus() == sequencerFailed &&
		(n.hasSequencerDeparted() || !slices.ContainsFunc(n.getReachableMembers(), func(peer *peerState) bool { return peer.sequencerStatus != sequencerFailed }))
}

// isTooFarBehind reports whether this node lags upstream so far that it needs a snapshot.
func (n *Node) isTooFarBehind(upstream *peerState) bool {
	// Another snapshot would be as old on arrival as the last one was.
	return upstream.commitFrame-n.position.Frame > min(maxCatchUpFrames+n.downloadLag, retainedFrames)
}

// findPreferredEpochPeer returns a reachable member with a live sequencer in another epoch,
// from the group that compareGroups ranks highest. It returns nil if there is none.
func (n *Node) findPreferredEpochPeer() (best *peerState) {
	for _, peer := range n.peers {
		isCandidate := peer.isMember && n.isReachable(peer) && peer.sequencerStatus == sequencerAlive &&
			peer.epoch != n.epoch && peer.epoch.Sequencer != n.self
		if isCandidate && (best == nil || compareGroups(peer.weight, peer.epoch, best.weight, best.epoch) > 0) {
			best = peer
		}
	}
	return best
}

// isSuccessor reports whether this node should replace a lost sequencer.
func (n *Node) isSuccessor() bool {
	self, isMember := n.roster.findMember(n.self)
	if !isMember {
		return false
	}
	reachable := n.getReachableMembers()
	// Players precede spectators, so that a spectator's link never delays a player.
	precedes := func(peer *peerState) bool {
		if isSpectator := peer.member.Seats == 0; isSpectator != (self.Seats == 0) {
			return !isSpectator
		}
		return peer.member.Number < self.Number
	}
	_, isSequencerMember := n.roster.findMember(n.epoch.Sequencer)
	isFirst := !slices.ContainsFunc(reachable, precedes)
	timeout := isolationTimeout
	if !isFirst {
		// The fallback, in case the preceding member does not start an epoch.
		timeout += maxFailureTimeout
	}
	return isFirst && (len(reachable) > 0 || !isSequencerMember) ||
		n.getSequencerIdleTime() >= timeout && n.getUpstreamPeer() == nil
}

// startEpoch makes this node the sequencer of a new epoch that continues from its confirmed state.
func (n *Node) startEpoch() {
	self, _ := n.roster.findMember(n.self)
	n.fork, n.canMeetDeadlines = forkPoint{n.epoch, n.position.Frame}, true
	n.enterEpoch(Epoch{n.maxEpochNumber + 1, n.self, self.Number}, n.pending.GetInputs(n.position.Frame-1))
	n.ancestry = n.ancestry.appendEpoch(n.epoch, n.position.Frame)
	n.lastContact, n.activity.startFrame = n.getCheckpoint(), n.clock.frame
	n.setWeight(n.measureWeight())
	n.turnLength = turnLengthState{n.position.Length, n.now}
	for _, peer := range n.peers {
		// A peer that only the previous sequencer could reach needs time to find another path.
		peer.lastInEpochActiveTime = max(peer.lastInEpochActiveTime, n.GetActiveTime()-DropTimeout/2)
	}
}

// SkipEpochs adds count to the number of the next epoch that n starts, so that a simulator can
// model a long history without running it.
func (n *Node) SkipEpochs(count uint32) { n.maxEpochNumber += count }

// enterEpoch resets the per-epoch state at n.position. previous holds the inputs of the preceding frame.
func (n *Node) enterEpoch(e Epoch, previous Inputs) {
	n.epoch, n.epochStartedAt, n.maxEpochNumber = e, n.GetActiveTime(), max(n.maxEpochNumber, e.Number)
	n.committed, n.desyncDetector = nil, desyncDetector{}
	n.clock.resetSync()
	n.pending.resetCommitFrame(n.position.Frame, previous)
	n.download.cancel()
	for _, peer := range n.peers {
		peer.isAwaited, peer.turnBatch = false, turnBatch{}
	}
}
