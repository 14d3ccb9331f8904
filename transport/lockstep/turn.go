package lockstep

import (
	"cmp"
	"slices"
)

const (
	maxTurnsPerTick = 8
	// retainedFrames is how long a turn is kept after it has run, for peers that are
	// catching up. It exceeds the time that a snapshot takes on the slowest playable link.
	retainedFrames = 256
)

func (t *committedTurn) getEndFrame() Frame { return t.start + t.length }

// getDueFrame returns the frame at which t executes: the first frame of turn T+2.
func (t *committedTurn) getDueFrame() Frame { return t.getEndFrame() + t.nextLength }

// getCommittedTurnsFrom returns the retained turns from the one that starts at frame, or nil
// if there is no such turn.
func (n *Node) getCommittedTurnsFrom(frame Frame) []committedTurn {
	i, found := slices.BinarySearchFunc(n.committed, frame, func(t committedTurn, f Frame) int { return cmp.Compare(t.start, f) })
	if !found {
		return nil
	}
	return n.committed[i:]
}

// getNextUncommittedTurn returns a turn with only start and length set.
func (n *Node) getNextUncommittedTurn() committedTurn {
	t := committedTurn{start: n.pending.commitFrame, length: n.position.Length}
	if len(n.committed) > 0 {
		t.length = n.committed[len(n.committed)-1].nextLength
	}
	return t
}

// receiveTurns appends each turn that directly follows the last committed one and fits in the
// input buffer. It ignores duplicates and turns after a gap.
func (n *Node) receiveTurns(turns []committedTurn) {
	for _, t := range turns {
		next := n.getNextUncommittedTurn()
		if t.start == next.start && t.length == next.length && t.getEndFrame() < n.position.Frame+inputBufferFrames {
			n.appendCommittedTurn(t)
		}
	}
}

// appendCommittedTurn appends t to n.committed and makes its inputs final.
func (n *Node) appendCommittedTurn(t committedTurn) {
	inputs := n.pending.GetInputs(t.start - 1)
	for offset := range t.length {
		for _, c := range t.changes {
			if c.offset == offset {
				inputs[c.seat] = c.input
			}
		}
		n.pending.CommitInputs(inputs)
	}
	n.committed = append(n.committed, t)
	if n.committed[0].start < n.position.Frame-retainedFrames {
		n.committed = n.committed[1:]
	}
}

// isMissingInputOrAck reports whether t lacks the action of peer, or its acknowledgement of
// the local action.
func (n *Node) isMissingInputOrAck(peer *peerState, t *committedTurn) bool {
	return !n.pending.HasInputs(peer.member.Seats, t.getEndFrame()) ||
		n.getSeats(n.self) != 0 && !n.confirmed.HasAck(peer.id, t.getEndFrame())
}

// updateTurnReadiness reports whether every awaited peer has delivered its action for t and
// acknowledged the local one. A peer that exceeds the input timeout stops being awaited.
func (n *Node) updateTurnReadiness(t *committedTurn) bool {
	timeout := Auto.getInputTimeout()
	if n.IsSequencer() {
		timeout = n.roster.SyncPolicy.getInputTimeout()
	}
	overdue, isDue := n.clock.getTimeSinceFrame(t.getDueFrame(), n.GetActiveTime())
	isReady := true
	for _, peer := range n.peers {
		if peer.isAwaited && n.isMissingInputOrAck(peer, t) {
			// Without the half-frame tolerance, a slightly early tick would wait one more frame.
			peer.isAwaited = !isDue || overdue < timeout-FrameTime/2
			isReady = isReady && !peer.isAwaited
		}
	}
	return isReady
}

// resumeWaitingForPeers marks each peer that was on time for t as awaited again.
func (n *Node) resumeWaitingForPeers(t *committedTurn) {
	isStrict := n.IsSequencer() && n.roster.SyncPolicy == Strict
	for _, peer := range n.peers {
		// Strict tolerates any acknowledgement delay, so it requires only the action.
		if peer.isPlaying() && peer.receivedEnd >= t.getEndFrame() && (isStrict || n.clock.frame == t.getDueFrame() && !n.isMissingInputOrAck(peer, t)) {
			peer.isAwaited = true
		}
	}
}

// executeDueTurns executes each committed turn that is due and ready, up to maxTurnsPerTick.
func (n *Node) executeDueTurns() {
	for range maxTurnsPerTick {
		turns := n.getCommittedTurnsFrom(n.position.Frame)
		if len(turns) == 0 || n.clock.frame < turns[0].getDueFrame() || !n.updateTurnReadiness(&turns[0]) {
			return
		}
		n.resumeWaitingForPeers(&turns[0])
		n.executeTurn(&turns[0])
	}
}

// executeTurn passes t to the game, and advances n.position past it.
func (n *Node) executeTurn(t *committedTurn) {
	turn := Turn{Number: n.position.Turn, Start: t.start, Events: n.reassembleEvents(t.events)}
	for frame := t.start; frame < t.getEndFrame(); frame++ {
		inputs := n.pending.GetInputs(frame)
		turn.Frames = append(turn.Frames, inputs)
		n.activity.recordInputs(frame, inputs, n.roster.SteeringMask)
	}
	n.game.RunTurn(turn)
	n.position.Turn, n.position.Frame, n.position.Length = n.position.Turn+1, t.getEndFrame(), t.nextLength
	n.commands.removeExecuted(n.position.Commands[n.self].Number)
	n.syncRoster()
	if len(n.peers) > 0 { // otherwise no peer could compare the hash
		n.desyncDetector.verifyTurn(t, n.game)
	}
}
