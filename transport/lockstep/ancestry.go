package lockstep

import "slices"

const (
	maxAncestors = 8
	// maxTakeoverRollback is the most frames by which a peer's confirmed game leads
	// that of a new sequencer in its own group. Prediction hides a rollback this short.
	maxTakeoverRollback = 2 * MaxTurnLength
)

// ancestry lists the most recent epochs that produced a game, oldest first.
type ancestry []epochStart

func (a ancestry) appendEpoch(epoch Epoch, frame Frame) ancestry {
	return append(a[max(0, len(a)+1-maxAncestors):], epochStart{epoch, frame})
}

// countDiscardedFrames returns how many of the frames before end, in the game
// with ancestry a, are not in the history of the game with ancestry adopted.
func (a ancestry) countDiscardedFrames(end Frame, adopted ancestry) Frame {
	forkFrame := end
	for _, ancestor := range slices.Backward(a) {
		if i := slices.Index(adopted, ancestor); i >= 0 {
			if i+1 < len(adopted) {
				forkFrame = min(forkFrame, adopted[i+1].Frame)
			}
			break
		}
		forkFrame = ancestor.Frame
	}
	return end - forkFrame
}
