package lockstep

import "time"

const (
	// maxInputLead is how many frames ahead of the local clock an input is accepted.
	maxInputLead = MaxPrediction + 2
	// probeInterval is the time between packets to a joining peer that has sent none.
	probeInterval = time.Second
)

func (n *Node) sendInputPackets() {
	n.sendHistory.addRecord(n.now, n.epoch, n.clock.frame)
	for _, peer := range n.peers {
		if n.now-peer.lastSentAt >= n.getPacketInterval(peer) {
			peer.lastSentAt = n.now
			packet := n.buildInputPacket(peer)
			n.enqueueMessage(peer, packet.encode())
		}
	}
}

// getPacketInterval returns the minimum time between input packets to peer.
func (n *Node) getPacketInterval(peer *peerState) time.Duration {
	self, _ := n.roster.findMember(n.self)
	switch {
	case peer.sequenceToAckAt == never && (!peer.isMember || peer.member.Number > self.Number):
		// A joining peer needs its bandwidth for the snapshot, and sends packets as soon as it
		// has installed it.
		return probeInterval
	case peer.lastReceivedAt != never && n.GetActiveTime()-peer.lastReceivedActiveTime > maxAckAge:
		// The cause may be a full queue, which drains only if every second packet is omitted.
		return FrameTime * 3 / 2
	}
	return 0
}

// buildInputPacket returns this tick's packet for peer. It carries committed turns if this
// node is the sequencer, or if peer is joining.
func (n *Node) buildInputPacket(peer *peerState) inputPacket {
	packet := inputPacket{
		sequence: n.sendHistory.newest, epoch: n.epoch, sequencerStatus: n.getSequencerStatus(), isJoining: n.isJoining(),
		frame: n.clock.frame, commitFrame: n.pending.commitFrame, ackFrame: max(peer.receivedEnd, n.pending.commitFrame),
		actions: n.collectActions(peer),
	}
	if ackDelay := n.now - peer.sequenceToAckAt; ackDelay < maxAckAge {
		packet.hasAck, packet.ackedSequence, packet.ackDelay = true, peer.sequenceToAck, ackDelay
	}
	isInEpoch := n.isReachableInEpoch(peer)
	if isInEpoch && packet.hasAck && peer.sequenceToAck == peer.sequence && max(packet.frame-peer.frame, peer.frame-packet.frame) < maxFrameOffset {
		packet.isRelative, packet.baseFrame = true, peer.frame
	}
	isUpstream := n.IsSequencer() || peer.isJoining
	if n.canContinueFromFork(peer) {
		packet.fork, packet.turns = n.fork, n.selectTurns(peer)
	} else if isInEpoch && isUpstream {
		packet.turns = n.selectTurns(peer)
	}
	if !isInEpoch || isUpstream {
		packet.weight = n.getAdvertisedWeight()
	}
	return packet
}

// collectActions returns the local inputs that the peer to has not acknowledged, and those
// that a hub forwards.
func (n *Node) collectActions(to *peerState) (actions []action) {
	addActions := func(seats SeatSet, first Frame) {
		for seat := range seats.All {
			a := action{seat: seat, end: n.pending.receivedEnd[seat]}
			for frame := max(first, n.pending.commitFrame); frame < a.end; frame++ {
				a.inputs = append(a.inputs, n.pending.GetInputs(frame)[seat])
			}
			if len(a.inputs) > 0 {
				actions = append(actions, a)
			}
		}
	}
	addActions(n.getSeats(n.self), n.confirmed[to.id])
	addActions(n.getHubForwardedSeats(to), 0)
	return actions
}

// receiveInputPacket takes inputs and acknowledgements from a packet of any epoch. It takes
// turns, the group weight and the clock only from a packet of this node's epoch.
func (n *Node) receiveInputPacket(peer *peerState, packet *inputPacket) {
	if !n.acceptPacket(peer, packet) {
		return
	}
	peer.epoch, peer.sequencerStatus, peer.weight, peer.frame, peer.commitFrame = packet.epoch, packet.sequencerStatus, packet.weight, packet.frame, packet.commitFrame
	peer.isJoining = packet.isJoining
	if peer.isMember {
		n.maxEpochNumber = max(n.maxEpochNumber, packet.epoch.Number)
	}
	n.confirmed.RecordAck(peer.id, packet.ackFrame)
	n.receiveActions(packet.actions, n.getAuthorizedSeats(peer))
	peer.receivedEnd = min(packet.frame+1, n.clock.frame+maxInputLead)
	if packet.epoch != n.epoch {
		if n.continueFromFork(peer, packet); packet.epoch != n.epoch {
			return
		}
	}

	peer.lastInEpochActiveTime = n.GetActiveTime()
	if n.IsSequencer() {
		return
	}
	if n.canSendTurns(peer) {
		n.receiveTurns(packet.turns)
	}
	if peer == n.getUpstreamPeer() {
		n.setWeight(packet.weight)
		n.syncClock(peer, packet.frame)
	}
}

func (n *Node) receiveActions(actions []action, seats SeatSet) {
	for _, a := range actions {
		for i, in := range a.inputs {
			if frame := a.end - Frame(len(a.inputs)-i); seats.Contains(a.seat) && frame < n.clock.frame+maxInputLead {
				n.pending.AddInput(a.seat, frame, in)
			}
		}
	}
}
