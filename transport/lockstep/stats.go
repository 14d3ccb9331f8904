package lockstep

import "time"

// NetworkStats is a sample of a node's state, for an overlay or a test.
type NetworkStats struct {
	Epoch              Epoch
	Turn               TurnNumber // the next to run
	TurnLength         Frame
	Frame              Frame // that turn's first
	ClockFrame         Frame // the newest issued
	PendingInputCount  int   // inputs that have arrived and not yet run
	AwaitedPeerCount   int   // peers whose input and acknowledgement a turn waits for
	ConfirmedPeerCount int   // awaited peers that have acknowledged the local action for the next turn
	LossRate           float64
	// BytesReceived and BytesSent count the DTLS payload exchanged with the current peers.
	BytesReceived, BytesSent int
	// QueuedCount is the number of retained turns, commands and peer records. It is bounded.
	QueuedCount int
}

// GetStats returns the node's current statistics.
func (n *Node) GetStats() NetworkStats {
	stats := NetworkStats{
		Epoch: n.epoch, Turn: n.position.Turn, TurnLength: n.position.Length, Frame: n.position.Frame, ClockFrame: n.clock.frame,
		QueuedCount: len(n.committed) + len(n.commands.pending) + len(n.peers) + len(n.confirmed),
	}
	seats := n.getSeats(n.self)
	for _, peer := range n.peers {
		seats |= n.getSeats(peer.id)
		stats.BytesReceived += peer.bytesReceived
		stats.BytesSent += peer.bytesSent
		stats.QueuedCount += len(peer.commands)
		if n.isReachable(peer) {
			stats.LossRate = max(stats.LossRate, peer.lossRate)
		}
		if peer.isAwaited {
			stats.AwaitedPeerCount++
			if n.confirmed.HasAck(peer.id, n.position.Frame+n.position.Length) {
				stats.ConfirmedPeerCount++
			}
		}
	}
	for seat := range seats.All {
		stats.PendingInputCount += int(n.pending.receivedEnd[seat] - n.position.Frame)
	}
	return stats
}

// PeerStats describes the connection to one peer.
type PeerStats struct {
	RoundTrip   time.Duration
	IsReachable bool // a packet arrived within the last 250 ms
	IsLate      bool // its inputs are missing their turns
	IsBlocking  bool // the next turn is overdue and waits for this peer
}

// GetPeerStats returns the zero value for an unknown id.
func (n *Node) GetPeerStats(id PeerID) PeerStats {
	peer := n.findPeer(id)
	if peer == nil {
		return PeerStats{}
	}
	next := n.getNextUncommittedTurn()
	next.nextLength = next.length
	overdue, isDue := n.clock.getTimeSinceFrame(next.getDueFrame(), n.GetActiveTime())
	return PeerStats{
		RoundTrip:   peer.getRoundTrip(),
		IsReachable: n.now-peer.lastReceivedAt < suspectTimeout,
		IsLate:      peer.isPlaying() && peer.receivedEnd < n.position.Frame,
		IsBlocking:  isDue && overdue > suspectTimeout && (peer.isPlaying() && peer.receivedEnd < next.getEndFrame() || id == n.epoch.Sequencer && !n.isReachable(peer)),
	}
}

// GetIdleTime returns the active time since id was last seen in this node's epoch. It
// returns 0 for an unknown id.
func (n *Node) GetIdleTime(id PeerID) time.Duration {
	if peer := n.findPeer(id); peer != nil {
		return n.GetActiveTime() - peer.lastInEpochActiveTime
	}
	return 0
}
