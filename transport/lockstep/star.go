package lockstep

// This file holds the rules of a star, in which the members do not trust each other. See
// Roster.Hub.

func (r *Roster) isStar() bool { return r.Hub != 0 }

// hasLinkTo reports whether this node exchanges packets with the member id.
func (n *Node) hasLinkTo(id PeerID) bool {
	return id != n.self && (!n.roster.isStar() || n.roster.Hub == n.self || n.roster.Hub == id)
}

// repairFromHub replaces runElection in a star. The hub never yields its epoch, and the other
// nodes wait for it indefinitely.
func (n *Node) repairFromHub() {
	hub := n.findPeer(n.roster.Hub)
	if hub == nil {
		return // this node is the hub
	}
	if hub.commitFrame-n.position.Frame < MaxPrediction {
		n.downloadLag = 0
	}
	if n.desyncDetector.desyncFrame != 0 || n.isTooFarBehind(hub) {
		n.startDownload(hub, n.epoch)
	} else {
		n.download.cancel()
	}
}

// getHubForwardedSeats returns the seats of other peers whose uncommitted inputs this node sends to
// recipient, which has no link to them and would otherwise predict them from older inputs.
func (n *Node) getHubForwardedSeats(recipient *peerState) (seats SeatSet) {
	if n.roster.Hub == n.self {
		for _, peer := range n.peers {
			seats |= peer.member.Seats
		}
	}
	return seats &^ recipient.member.Seats
}
