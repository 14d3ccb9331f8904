package lockstep

import (
	"slices"
	"time"
)

// Node is one peer's protocol state machine. The caller passes each message to Receive, calls
// Advance when GetDeadline is reached, and after either sends the result of DrainOutbox. A
// Node is not safe for concurrent use.
type Node struct {
	self   PeerID
	game   Game
	roster Roster

	now           Time
	suspendedTime time.Duration // total; excluded from the idle time of peers
	resumedAt     Time
	clock         frameClock
	// canMeetDeadlines is false until the clock has first reached its target. Earlier inputs would be late.
	canMeetDeadlines bool

	epoch          Epoch // zero until the first snapshot
	epochStartedAt Time  // in active time
	maxEpochNumber uint32
	ancestry       ancestry
	fork           forkPoint // of the last epoch that this node started

	weight                groupWeight
	suspendedTimeAtWeight time.Duration // suspendedTime when weight was set
	lastContact           checkpoint    // when this node last sequenced for another peer
	activity              activityTracker

	position       executionState // of the confirmed state, which is the result of the executed turns
	pending        PendingActions
	confirmed      ConfirmedActions // acknowledgements of local inputs; unrelated to the confirmed state
	committed      []committedTurn  // recent turns in order, executed or not
	turnLength     turnLengthState
	desyncDetector desyncDetector
	commands       commandQueue
	hints          [MaxSeats]hintState
	hintedSeats    SeatSet // since DrainHintedSeats

	peers       []*peerState
	sendHistory sendHistory
	download    snapshotDownload
	// downloadLag is how many frames the last snapshot took to download, until this node has caught up.
	downloadLag Frame
	outbox      []Message
}

// Message is a datagram to send.
type Message struct {
	To   PeerID
	Data []byte
}

// firstFrame is 1 because the first turn is delta-coded against the inputs of frame 0.
const firstFrame Frame = 1

// Bootstrap returns the first node of a game, which is the sequencer. self must be in the roster.
func Bootstrap(now Time, self PeerID, game Game) *Node {
	n := NewNode(now, self, game)
	n.position = executionState{Frame: firstFrame, Length: 1, Commands: map[PeerID]commandProgress{}}
	n.clock.frame = firstFrame - 1
	n.pending.resetCommitFrame(firstFrame, Inputs{})
	n.syncRoster()
	n.startEpoch()
	return n
}

// NewNode returns a node with no state. Call [Node.RequestSnapshot] to obtain it.
func NewNode(now Time, self PeerID, game Game) *Node {
	return &Node{self: self, game: game, now: now, resumedAt: now, clock: frameClock{nextTickAt: now}, confirmed: ConfirmedActions{}}
}

// GetDeadline returns the time of the next tick.
func (n *Node) GetDeadline() Time { return n.clock.nextTickAt }

// Advance runs one tick, if one is due.
func (n *Node) Advance(now Time) {
	n.setTime(now)
	if now < n.clock.nextTickAt {
		return
	}
	frameCount := n.clock.scheduleNextTick(now)
	if n.HasState() {
		n.runTick(frameCount)
	}
	n.sendSnapshotRequestIfDue()
}

// runTick is the protocol's main loop body. It advances the clock by frames, up to
// MaxPrediction ahead of the confirmed state; then it commits, executes, samples and sends.
func (n *Node) runTick(frameCount Frame) {
	n.removeExpiredPeers()
	if n.roster.isStar() {
		n.repairFromHub()
	} else {
		n.runElection()
	}
	lastIssuedFrame := n.clock.frame
	n.clock.advanceFrames(frameCount, n.position.Frame+MaxPrediction-1, n.GetActiveTime())
	if n.IsSequencer() {
		n.commitTurns(lastIssuedFrame + 1)
	}
	n.executeDueTurns()
	if n.clock.frame > lastIssuedFrame {
		n.issueInputs(lastIssuedFrame + 1)
	}
	n.sendInputPackets()
	n.sendCommands()
}

// issueInputs samples the local seats for the clock's frame. Skipped frames, from first on,
// repeat the previous input.
func (n *Node) issueInputs(first Frame) {
	seats := n.getSeats(n.self)
	if !n.canMeetDeadlines {
		seats = 0 // the game keeps its keys for a frame that they can reach
	}
	repeated, sampled := n.pending.PredictInputs(first), n.game.SampleInputs(n.clock.frame, seats)
	for seat := range seats.All {
		for frame := first; frame < n.clock.frame; frame++ {
			n.pending.AddInput(seat, frame, repeated[seat])
		}
		n.pending.AddInput(seat, n.clock.frame, sampled[seat])
	}
}

// Receive handles one message. It ignores malformed data and unknown senders.
func (n *Node) Receive(now Time, from PeerID, data []byte) {
	n.setTime(now)
	peer := n.findPeer(from)
	if peer == nil || len(data) == 0 || len(data) > MaxMessageSize {
		return
	}
	peer.bytesReceived += len(data)
	switch data[0] {
	case controlPrefix:
		if m, ok := decodeControlMessage(data); ok {
			n.receiveControlMessage(peer, m)
		}
	case hintPrefix:
		if hint, ok := decodeHint(data); ok {
			n.receiveHint(peer, hint)
		}
	default:
		if packet, ok := decodeInputPacket(data, &n.sendHistory); ok && n.HasState() {
			n.receiveInputPacket(peer, &packet)
		}
	}
}

func (n *Node) receiveControlMessage(peer *peerState, m controlMessage) {
	switch {
	case m.Request != nil && n.HasState():
		n.serveSnapshot(peer, *m.Request)
	case m.Chunk != nil:
		n.receiveChunk(peer, *m.Chunk)
	case m.Commands != nil:
		peer.receiveCommands(m.Commands)
	}
}

// DrainOutbox removes and returns the messages to send. The slice is valid until the next call on n.
func (n *Node) DrainOutbox() []Message {
	out := n.outbox
	n.outbox = n.outbox[:0]
	return out
}

func (n *Node) enqueueMessage(peer *peerState, data []byte) {
	peer.bytesSent += len(data)
	n.outbox = append(n.outbox, Message{peer.id, data})
}

// HasState reports whether the node was bootstrapped or has installed a snapshot.
func (n *Node) HasState() bool { return n.epoch != Epoch{} }

// IsSequencer reports whether this node commits the turns.
func (n *Node) IsSequencer() bool { return n.epoch.Sequencer == n.self }

// IsReplicated reports whether every reachable member has the committed turns before frame. On
// the sequencer, it also requires this of unreachable members that are not yet disconnected.
func (n *Node) IsReplicated(frame Frame) bool {
	return !slices.ContainsFunc(n.peers, func(peer *peerState) bool {
		return peer.isMember && peer.commitFrame < frame && (n.isReachableInEpoch(peer) || n.IsSequencer() && !peer.member.Disconnected)
	})
}

// setTime advances n.now, and counts a gap of several frames as a suspension of this process.
func (n *Node) setTime(now Time) {
	const maxTickGap = 4 * FrameTime
	if gap := now - n.now; gap > maxTickGap {
		n.suspendedTime += gap - FrameTime
		n.resumedAt = now
	}
	n.now = max(n.now, now)
}

// GetActiveTime returns the current time minus the time that this process was suspended.
func (n *Node) GetActiveTime() Time { return n.now - n.suspendedTime }

// getSeats returns the seats that id controls, including SequencerSeats if it is the sequencer.
func (n *Node) getSeats(id PeerID) SeatSet {
	m, _ := n.roster.findMember(id)
	if id == n.epoch.Sequencer {
		return m.Seats | n.roster.SequencerSeats
	}
	return m.Seats
}

// syncRoster reads the game's roster and keeps a peerState for each member. A removed member
// remains as a provisional peer, so that it can receive the turn that removes it.
func (n *Node) syncRoster() {
	n.roster = n.game.GetRoster()
	for _, m := range n.roster.Members {
		if n.hasLinkTo(m.ID) {
			n.AddProvisionalPeer(m.ID)
		}
	}
	for _, peer := range n.peers {
		wasMember := peer.isMember
		if peer.member, peer.isMember = n.roster.findMember(peer.id); wasMember && !peer.isMember {
			n.AddProvisionalPeer(peer.id)
		}
		peer.isAwaited = peer.isAwaited && peer.isPlaying()
	}
	for id := range n.position.Commands {
		if _, ok := n.roster.findMember(id); !ok {
			delete(n.position.Commands, id)
		}
	}
}
