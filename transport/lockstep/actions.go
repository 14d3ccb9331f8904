package lockstep

// inputBufferFrames is the capacity of the input ring buffer.
const inputBufferFrames = 128

// PendingActions buffers the inputs that have arrived and have not yet executed. It implements
// the first condition for a turn: every peer's action has arrived.
type PendingActions struct {
	slots [inputBufferFrames]pendingFrame
	// receivedEnd[s] is the frame after the newest input of seat s. A sender repeats all
	// unacknowledged inputs in each packet, so no earlier input is outstanding.
	receivedEnd [MaxSeats]Frame
	// commitFrame is the first frame that is not in a committed turn.
	commitFrame Frame
}

type pendingFrame struct {
	frame  Frame
	inputs Inputs
}

// AddInput stores the input of seat for frame, unless frame is already committed.
func (p *PendingActions) AddInput(seat Seat, frame Frame, in Input) {
	if frame < p.commitFrame {
		return
	}
	inputs := p.GetInputs(frame)
	inputs[seat] = in
	p.slots[frame%inputBufferFrames] = pendingFrame{frame, inputs}
	p.receivedEnd[seat] = max(p.receivedEnd[seat], frame+1)
}

// CommitInputs makes inputs final for commitFrame, and increments commitFrame.
func (p *PendingActions) CommitInputs(inputs Inputs) {
	p.slots[p.commitFrame%inputBufferFrames] = pendingFrame{p.commitFrame, inputs}
	p.commitFrame++
	for seat := range p.receivedEnd {
		p.receivedEnd[seat] = max(p.receivedEnd[seat], p.commitFrame)
	}
}

// HasInputs reports whether the inputs of seats have arrived for all frames before end.
func (p *PendingActions) HasInputs(seats SeatSet, end Frame) bool {
	for seat := range seats.All {
		if p.receivedEnd[seat] < end {
			return false
		}
	}
	return true
}

// GetInputs returns the inputs of frame, with zero for each that has not arrived.
func (p *PendingActions) GetInputs(frame Frame) Inputs {
	if frame < 0 || p.slots[frame%inputBufferFrames].frame != frame {
		return Inputs{}
	}
	return p.slots[frame%inputBufferFrames].inputs
}

// PredictInputs is like GetInputs, but repeats a seat's newest input for frames after it.
func (p *PendingActions) PredictInputs(frame Frame) (inputs Inputs) {
	for seat, end := range p.receivedEnd {
		inputs[seat] = p.GetInputs(min(frame, end-1))[seat]
	}
	return inputs
}

// resetCommitFrame sets commitFrame to frame at the start of an epoch. previous holds the
// inputs of frame-1. Inputs for later frames are kept, because they are valid in any epoch.
func (p *PendingActions) resetCommitFrame(frame Frame, previous Inputs) {
	p.commitFrame = frame - 1
	p.CommitInputs(previous)
}

// ConfirmedActions maps each peer to the first frame of local input that it has not
// acknowledged. It implements the second condition for a turn: every peer has confirmed the
// local action.
type ConfirmedActions map[PeerID]Frame

// RecordAck records that peer needs no local input before end.
func (c ConfirmedActions) RecordAck(peer PeerID, end Frame) { c[peer] = end }

// HasAck reports whether peer has acknowledged all local inputs before end.
func (c ConfirmedActions) HasAck(peer PeerID, end Frame) bool { return c[peer] >= end }
