package lockstep

// This file restricts which peer may send which data. DTLS authenticates the sender of each
// message, so a peer sends only its own. There are two exceptions: a star's hub forwards inputs,
// and members forward turns to a joining peer.

// isJoining reports whether this node has never received from its sequencer. It may have joined
// through another member, and can connect to the rest only after the turn that admits it.
func (n *Node) isJoining() bool {
	sequencer := n.findPeer(n.epoch.Sequencer)
	return sequencer != nil && sequencer.lastReceivedAt == never
}

// canSendTurns requires sender to be in this node's epoch.
func (n *Node) canSendTurns(sender *peerState) bool {
	return sender.id == n.epoch.Sequencer || sender.isMember && n.isJoining()
}

// getAuthorizedSeats returns the seats for which sender may deliver inputs.
func (n *Node) getAuthorizedSeats(sender *peerState) SeatSet {
	// A member's own inputs are valid in any epoch, so none is lost during a takeover.
	if !sender.isMember || sender.epoch != n.epoch || n.roster.Hub == n.self {
		return sender.member.Seats
	}
	// Unassigned seats are included: sender may already have run the turn that seats it.
	seats := ^n.getSeats(n.self)
	for _, peer := range n.peers {
		if peer != sender {
			seats &^= n.getSeats(peer.id)
		}
	}
	return seats
}
