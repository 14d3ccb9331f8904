package lockstep

import (
	"cmp"
	"slices"
	"time"
)

// compareGroups is positive if the first group's game should survive a merge.
// It is zero only for equal epochs: both sides of a partition can assign the
// same peer number and the same epoch number.
func compareGroups(weight groupWeight, epoch Epoch, otherWeight groupWeight, other Epoch) int {
	return cmp.Or(
		cmp.Compare(weight.PlayerCount, otherWeight.PlayerCount),
		cmp.Compare(weight.ActiveCount, otherWeight.ActiveCount),
		cmp.Compare(weight.PeerCount, otherWeight.PeerCount),
		cmp.Compare(other.SequencerNumber, epoch.SequencerNumber),
		cmp.Compare(epoch.Number, other.Number),
		cmp.Compare(other.Sequencer, epoch.Sequencer),
	)
}

// activityTracker records when the user of each seat last acted. A peer supplies inputs
// for its RemoteSeats even while their users are disconnected, so only a change
// of input shows that those users are playing.
type activityTracker struct {
	steering     Inputs          // the last nonzero input, under Roster.SteeringMask
	changeFrames [MaxSeats]Frame // of the last steering change or RecordActivity call
	group        []Member        // reachable at the previous measurement
	startFrame   Frame           // changes up to this frame do not count
}

func (a *activityTracker) recordInputs(frame Frame, inputs Inputs, steeringMask Input) {
	for seat, input := range inputs {
		// A key release also happens by timeout, so it is no evidence of a user.
		if steering := input & steeringMask; steering != 0 && steering != a.steering[seat] {
			a.steering[seat], a.changeFrames[seat] = steering, frame
		}
	}
}

// RecordActivity reports that the user of seats has acted other than by steering, such as by chatting.
func (n *Node) RecordActivity(seats SeatSet) {
	for seat := range seats.All {
		n.activity.changeFrames[seat] = n.position.Frame
	}
}

func (a *activityTracker) countActiveSeats(seats SeatSet) (count uint8) {
	for seat := range seats.All {
		if a.changeFrames[seat] > a.startFrame {
			count++
		}
	}
	return count
}

// checkpoint is a reading of a node's active time and its total suspended time.
type checkpoint struct {
	activeTime    Time
	suspendedTime time.Duration
}

func (n *Node) getCheckpoint() checkpoint { return checkpoint{n.GetActiveTime(), n.suspendedTime} }

// measureWeight returns the weight of the group that this node sequences.
func (n *Node) measureWeight() (weight groupWeight) {
	self, _ := n.roster.findMember(n.self)
	group := []Member{self}
	for _, peer := range n.getReachableMembers() {
		group = append(group, peer.member)
	}
	if len(group) > 1 {
		n.lastContact = n.getCheckpoint()
	}
	for _, m := range n.roster.Members {
		hasID := func(other Member) bool { return other.ID == m.ID }
		if slices.ContainsFunc(n.activity.group, hasID) && !slices.ContainsFunc(group, hasID) {
			n.activity.startFrame = n.clock.frame
		}
	}
	n.activity.group = group

	// The other peers may have played while this one was suspended. It has no
	// weight until it has run for longer than that, and afterwards it loses ties.
	if suspended := n.suspendedTime - n.lastContact.suspendedTime; suspended < minFailureTimeout {
		weight.PeerCount = uint8(len(group))
	} else if n.GetActiveTime()-n.lastContact.activeTime < suspended+DropTimeout {
		n.activity.startFrame = n.clock.frame
		return groupWeight{}
	}
	for _, m := range group {
		activeCount := n.activity.countActiveSeats(m.Seats)
		weight.ActiveCount += activeCount
		if m.Seats&^m.RemoteSeats != 0 {
			activeCount = max(activeCount, 1)
		}
		weight.PlayerCount += activeCount
	}
	return weight
}

func (n *Node) setWeight(weight groupWeight) {
	n.weight, n.suspendedTimeAtWeight = weight, n.suspendedTime
}

// getAdvertisedWeight returns zero if n.weight predates a suspension, because
// the group that it describes may have moved to another epoch since.
func (n *Node) getAdvertisedWeight() groupWeight {
	if n.suspendedTime-n.suspendedTimeAtWeight >= minFailureTimeout {
		return groupWeight{}
	}
	return n.weight
}
