package lockstep

// After a takeover, most members have executed exactly the turns that the new sequencer had. By
// the invariant they have its state, so they enter its epoch without a snapshot.

// canContinueFromFork reports whether peer may be able to enter this sequencer's epoch without a
// snapshot: it is in the previous epoch, and has the committed turns up to the start of this one.
func (n *Node) canContinueFromFork(peer *peerState) bool {
	return n.IsSequencer() && peer.isMember && n.isReachable(peer) && n.fork == forkPoint{peer.epoch, peer.commitFrame}
}

// continueFromFork enters the epoch of packet, if this node has the state from which that epoch
// started and would otherwise download its snapshot.
func (n *Node) continueFromFork(sender *peerState, packet *inputPacket) {
	isFromSequencer := sender.isMember && sender.id == packet.epoch.Sequencer && !n.roster.isStar()
	if isFromSequencer && packet.fork == (forkPoint{n.epoch, n.position.Frame}) && n.shouldJoinGroup(packet.weight, packet.epoch) {
		n.enterEpoch(packet.epoch, n.pending.GetInputs(n.position.Frame-1))
		n.ancestry = n.ancestry.appendEpoch(n.epoch, n.position.Frame)
	}
}
