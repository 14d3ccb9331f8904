package lockstep

import "time"

// A hint announces a seat's next input between two ticks, so that the other peers need not wait
// for the next input packet to predict it. It is sent once and never acknowledged. It does not
// enter PendingActions, so it cannot affect a turn, and the issued input supersedes it.

// A receiver allows twice the sender's rate and burst, because jitter compresses the intervals.
const (
	hintInterval = 2 * FrameTime // per seat, sustained
	hintBurst    = 4
)

// hintState is the newest hint for one seat.
type hintState struct {
	inputHint
	// budgetRestoredAt is when the seat may use a whole burst again.
	budgetRestoredAt Time
}

// consumeBudget reports whether one more hint at now stays within the rate limit.
func (s *hintState) consumeBudget(now Time, interval time.Duration, burst int) bool {
	restoredAt := max(s.budgetRestoredAt, now) + interval
	if restoredAt-now > time.Duration(burst)*interval {
		return false
	}
	s.budgetRestoredAt = restoredAt
	return true
}

// SubmitHint announces in as the next input of a local seat, unless that is already predicted or
// the seat exceeds its rate limit.
func (n *Node) SubmitHint(now Time, seat Seat, in Input) {
	n.setTime(now)
	hint := inputHint{seat, n.clock.frame + 1, in}
	if n.getSeats(n.self).Contains(seat) && n.PredictInputs(hint.frame)[seat] != in && n.hints[seat].consumeBudget(n.now, hintInterval, hintBurst) {
		n.storeHint(hint)
		n.broadcastHint(hint)
	}
}

func (n *Node) receiveHint(sender *peerState, hint inputHint) {
	seats := n.getSeats(sender.id)
	if sender.id == n.roster.Hub {
		seats = ^n.getSeats(n.self)
	}
	state := &n.hints[hint.seat]
	isCurrent := hint.frame >= n.pending.receivedEnd[hint.seat] && hint.frame < n.clock.frame+maxInputLead
	if sender.isMember && n.isReachableInEpoch(sender) && seats.Contains(hint.seat) && isCurrent && state.consumeBudget(n.now, hintInterval/2, 2*hintBurst) {
		n.storeHint(hint)
		if n.roster.Hub == n.self {
			n.broadcastHint(hint)
		}
	}
}

func (n *Node) storeHint(hint inputHint) {
	n.hints[hint.seat].inputHint = hint
	n.hintedSeats |= 1 << hint.seat
}

// broadcastHint sends hint to the other players, or in a star to the hub.
func (n *Node) broadcastHint(hint inputHint) {
	data := hint.encode()
	for _, peer := range n.peers {
		if (peer.isPlaying() || peer.id == n.roster.Hub) && n.isReachableInEpoch(peer) && !peer.member.Seats.Contains(hint.seat) {
			n.enqueueMessage(peer, data)
		}
	}
}

// DrainHintedSeats returns the seats, local or remote, that were hinted since the previous call.
func (n *Node) DrainHintedSeats() (seats SeatSet) {
	seats, n.hintedSeats = n.hintedSeats, 0
	return seats
}

// PredictInputs returns the inputs of frame. A seat whose input has not arrived repeats its
// newest input or hint.
func (n *Node) PredictInputs(frame Frame) Inputs {
	inputs := n.pending.PredictInputs(frame)
	for seat := range n.hints {
		if hint := &n.hints[seat]; n.pending.receivedEnd[seat] <= hint.frame && hint.frame <= frame {
			inputs[seat] = hint.input
		}
	}
	return inputs
}

// PredictNextInputs returns the inputs to display for the frame after the clock's. A hint for one
// frame later applies too, because its sender's clock can lead by a fraction of a frame.
func (n *Node) PredictNextInputs() Inputs {
	next := n.clock.frame + 1
	inputs, later := n.PredictInputs(next), n.PredictInputs(next+1)
	for seat := range n.hints {
		if n.hints[seat].frame == next+1 {
			inputs[seat] = later[seat]
		}
	}
	return inputs
}
