package lockstep

import (
	"slices"
	"time"
)

const (
	// maxAckAge is the maximum age of the packet that an accepted packet acknowledges. Without
	// it, a sequencer that resumes with a full socket buffer would treat stale packets as
	// proof that its peers are still in its epoch.
	maxAckAge = time.Second
	// provisionalTimeout is the lifetime of a non-member's peerState.
	provisionalTimeout = 3 * time.Second
	// never is a Time earlier than any clock reading.
	never = -time.Hour * 24 * 365
)

// sequenceNumber numbers a node's ticks. Its acknowledgement yields a round-trip sample. It
// wraps after 36 minutes, far longer than a datagram can be in transit.
type sequenceNumber uint16

// sendHistory records the local state at recent sequence numbers.
type sendHistory struct {
	newest  sequenceNumber
	records [64]sendRecord // covers more than maxAckAge
}

type sendRecord struct {
	sequence sequenceNumber
	sentAt   Time
	epoch    Epoch
	frame    Frame
}

func (s *sendHistory) addRecord(now Time, epoch Epoch, frame Frame) {
	s.newest++
	s.records[int(s.newest)%len(s.records)] = sendRecord{s.newest, now, epoch, frame}
}

// findRecord returns the zero record and false if sequence is no longer in the history.
func (s *sendHistory) findRecord(sequence sequenceNumber) (sendRecord, bool) {
	if record := s.records[int(sequence)%len(s.records)]; record.sequence == sequence && record.epoch != (Epoch{}) {
		return record, true
	}
	return sendRecord{}, false
}

// peerState is the protocol state for one remote peer.
type peerState struct {
	id        PeerID
	member    Member
	isMember  bool
	expiresAt Time // in active time; ignored for a member

	sequenceToAck   sequenceNumber // the newest received, even in a packet that was rejected as stale
	sequenceToAckAt Time
	roundTrips      [9]time.Duration
	sampleCount     int
	peakGapExcess   time.Duration // the largest recent gap between its packets, minus FrameTime
	failureTimeout  time.Duration // the idle time after which it is unreachable

	lastReceivedAt         Time
	lastReceivedActiveTime Time // lastReceivedAt in active time
	lastInEpochActiveTime  Time

	// From the newest accepted packet:
	sequence        sequenceNumber
	epoch           Epoch
	sequencerStatus sequencerStatus
	isJoining       bool
	weight          groupWeight
	ackedSequence   sequenceNumber
	frame           Frame
	commitFrame     Frame

	receivedEnd Frame // none of its inputs before this frame is outstanding
	isAwaited   bool
	commands    []commandFragment // received from it, and possibly not yet committed
	upload      snapshotUpload
	lastSentAt  Time
	turnBatch   turnBatch

	lossRate                 float64
	bytesReceived, bytesSent int
}

// AddProvisionalPeer accepts messages from id for provisionalTimeout even if it is not a
// member, so that it can download a snapshot.
func (n *Node) AddProvisionalPeer(id PeerID) {
	peer := n.findPeer(id)
	if peer == nil {
		peer = &peerState{id: id, sequenceToAckAt: never, lastSentAt: never, lastReceivedAt: never, lastReceivedActiveTime: n.GetActiveTime() - maxFailureTimeout, failureTimeout: maxFailureTimeout, lastInEpochActiveTime: n.GetActiveTime()}
		n.peers = append(n.peers, peer)
	}
	peer.expiresAt = n.GetActiveTime() + provisionalTimeout
}

func (n *Node) removeExpiredPeers() {
	n.peers = slices.DeleteFunc(n.peers, func(peer *peerState) bool {
		isExpired := !peer.isMember && n.GetActiveTime() > peer.expiresAt
		if isExpired {
			delete(n.confirmed, peer.id)
		}
		return isExpired
	})
}

func (n *Node) findPeer(id PeerID) *peerState {
	for _, peer := range n.peers {
		if peer.id == id {
			return peer
		}
	}
	return nil
}

// isPlaying reports whether the peer is connected and has a seat. Only such peers are awaited.
func (peer *peerState) isPlaying() bool { return peer.member.Seats != 0 && !peer.member.Disconnected }

func (n *Node) isReachable(peer *peerState) bool {
	return n.now-peer.lastReceivedAt < peer.failureTimeout
}

func (n *Node) isReachableInEpoch(peer *peerState) bool {
	return n.isReachable(peer) && peer.epoch == n.epoch
}

// acceptPacket updates the liveness, round-trip and loss estimates of peer. It returns false
// for a stale, duplicate or reordered packet. Dropping a reordered one loses nothing, because
// each packet repeats all unacknowledged data.
func (n *Node) acceptPacket(peer *peerState, packet *inputPacket) bool {
	gap := int16(packet.sequence - peer.sequence)
	if gap <= 0 && n.now-peer.lastReceivedAt < maxAckAge {
		return false
	}
	peer.sequenceToAck, peer.sequenceToAckAt = packet.sequence, n.now
	acked, isRecent := n.sendHistory.findRecord(packet.ackedSequence)
	sentAt := acked.sentAt
	if !packet.hasAck || !isRecent || n.now-sentAt >= maxAckAge {
		return false
	}
	if sentAt >= n.resumedAt {
		peer.roundTrips[peer.sampleCount%len(peer.roundTrips)] = max(0, n.now-sentAt-packet.ackDelay)
		peer.sampleCount++
	}
	if n.now-peer.lastReceivedAt < maxFailureTimeout {
		const lossWindow = 64 // packets
		peer.lossRate += (float64(gap-1) - peer.lossRate*float64(gap)) / lossWindow
		peer.updateFailureTimeout(n.GetActiveTime() - peer.lastReceivedActiveTime)
	}
	peer.sequence, peer.ackedSequence, peer.lastReceivedAt, peer.lastReceivedActiveTime = packet.sequence, packet.ackedSequence, n.now, n.GetActiveTime()
	return true
}

// getRoundTrip returns the median of the recent samples, which ignores outliers.
func (peer *peerState) getRoundTrip() time.Duration {
	roundTrips := peer.roundTrips
	return computeLowerMedian(roundTrips[:min(peer.sampleCount, len(roundTrips))])
}

// computeLowerMedian sorts times in place. It returns 0 if times is empty.
func computeLowerMedian(times []time.Duration) time.Duration {
	if len(times) == 0 {
		return 0
	}
	slices.Sort(times)
	return times[(len(times)-1)/2]
}
