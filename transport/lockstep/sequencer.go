package lockstep

import (
	"math"
	"slices"
	"time"
)

// turnShrinkInterval is the minimum time between decreases of the turn length.
const turnShrinkInterval = 2 * time.Second

// turnLengthState is the turn length that the sequencer currently selects.
type turnLengthState struct {
	length         Frame
	lastRequiredAt Time // or the time of the last decrease
}

// updateTurnLength returns the next turn length: 1.5 times the median round trip, which covers
// an action and its acknowledgement. It increases immediately and decreases by one frame per
// turnShrinkInterval, so that it does not oscillate.
func (n *Node) updateTurnLength() Frame {
	if n.roster.isStar() {
		return 1
	}
	roundTrips := make([]time.Duration, 0, MaxSeats)
	for _, peer := range n.peers {
		// Wait for a full sample window, because a peer's first round trips are often slow.
		if peer.isPlaying() && n.isReachable(peer) && peer.sampleCount >= len(peer.roundTrips) {
			roundTrips = append(roundTrips, peer.getRoundTrip())
		}
	}
	required := min(max(Frame(math.Ceil(1.5*toFrames(computeLowerMedian(roundTrips)))), 1), MaxTurnLength)
	if required >= n.turnLength.length {
		n.turnLength = turnLengthState{required, n.now}
	} else if n.now-n.turnLength.lastRequiredAt >= turnShrinkInterval {
		n.turnLength = turnLengthState{n.turnLength.length - 1, n.now}
	}
	return n.turnLength.length
}

// commitTurns commits each ready turn that ends by unissued, the first frame without local input.
func (n *Node) commitTurns(firstUnissuedFrame Frame) {
	nextLength := n.updateTurnLength()
	for {
		t := n.getNextUncommittedTurn()
		t.nextLength = nextLength
		if t.getEndFrame() > firstUnissuedFrame || !n.updateTurnReadiness(&t) {
			return
		}
		// A peer that is not awaited can still deliver its input until the turn is due.
		isLate := func(peer *peerState) bool {
			return peer.isPlaying() && !n.pending.HasInputs(peer.member.Seats, t.getEndFrame())
		}
		if n.clock.frame < t.getDueFrame() && slices.ContainsFunc(n.peers, isLate) {
			return
		}
		t.changes = n.collectInputChanges(&t)
		t.events = append(n.collectPresenceEvents(), n.collectCommandEvents()...)
		t.checksum = n.desyncDetector.takeUnsentChecksum()
		n.appendCommittedTurn(t)
	}
}

// collectInputChanges delta-codes the inputs of t against each preceding frame.
func (n *Node) collectInputChanges(t *committedTurn) (changes []inputChange) {
	for offset := range t.length {
		before, inputs := n.pending.GetInputs(t.start+offset-1), n.pending.GetInputs(t.start+offset)
		for seat, in := range inputs {
			if in != before[seat] {
				changes = append(changes, inputChange{offset, Seat(seat), in})
			}
		}
	}
	return changes
}

// iterateUnexecutedEvents yields the events of the turns that are committed but not yet executed.
func (n *Node) iterateUnexecutedEvents(yield func(turnEvent) bool) {
	for _, t := range n.getCommittedTurnsFrom(n.position.Frame) {
		for _, e := range t.events {
			if !yield(e) {
				return
			}
		}
	}
}

// collectPresenceEvents returns an event for each member that has timed out or reconnected.
func (n *Node) collectPresenceEvents() (events []turnEvent) {
	addEvent := func(m Member, idleTime time.Duration) {
		isDisconnected := m.Disconnected
		for e := range n.iterateUnexecutedEvents {
			if e.peer == m.ID && e.kind != CommandEvent {
				isDisconnected = e.kind == PeerDisconnected
			}
		}
		if !isDisconnected && idleTime >= DropTimeout {
			events = append(events, turnEvent{kind: PeerDisconnected, peer: m.ID})
		} else if isDisconnected && idleTime < suspectTimeout {
			events = append(events, turnEvent{kind: PeerReconnected, peer: m.ID})
		}
	}
	for _, m := range n.roster.Members {
		addEvent(m, n.GetIdleTime(m.ID))
	}
	return events[:min(len(events), MaxSeats)] // the rest fit in the next turn
}
