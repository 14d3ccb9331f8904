package lockstep

import (
	"errors"
	"fmt"
	"time"
)

const (
	maxSnapshotSize = 1 << 20
	// maxFrame bounds the frame and turn numbers that peers send, far from overflow.
	maxFrame = 1 << 48
)

func (n *Node) encodeSnapshot(recipient PeerID, desyncFrame Frame) []byte {
	s := snapshot{
		Epoch: n.epoch, Weight: n.getAdvertisedWeight(), Ancestry: n.ancestry,
		Position: n.position, PreviousInputs: n.pending.GetInputs(n.position.Frame - 1), Game: n.game.EncodeSnapshot(recipient),
	}
	if desyncFrame > 0 {
		s.StateHistory = n.game.GetStateHistory(desyncFrame)
	}
	return compress(Marshal(s))
}

// decodeSnapshot decodes and validates an untrusted snapshot, except for its Game.
func decodeSnapshot(compressed []byte) (s snapshot, err error) {
	data, ok := decompress(compressed, maxSnapshotSize)
	if !ok {
		return s, fmt.Errorf("invalid snapshot: not a gzip stream of at most %d bytes", maxSnapshotSize)
	}
	if err := Unmarshal(data, &s); err != nil {
		return s, fmt.Errorf("decode snapshot: %w", err)
	}
	switch p := s.Position; {
	case s.Epoch.Sequencer == 0:
		err = errors.New("invalid snapshot: Epoch.Sequencer is 0")
	case p.Commands == nil:
		err = errors.New("invalid snapshot: Position.Commands is missing")
	case p.Turn < 0 || p.Turn >= maxFrame:
		err = fmt.Errorf("invalid snapshot: turn %d is outside the range [0, %d)", p.Turn, Frame(maxFrame))
	case p.Frame < firstFrame || p.Frame >= maxFrame:
		err = fmt.Errorf("invalid snapshot: frame %d is outside the range [%d, %d)", p.Frame, firstFrame, Frame(maxFrame))
	case p.Length < 1 || p.Length > MaxTurnLength:
		err = fmt.Errorf("invalid snapshot: turn length %d is outside the range [1, %d]", p.Length, MaxTurnLength)
	case len(s.Ancestry) > maxAncestors:
		err = fmt.Errorf("invalid snapshot: ancestor count %d exceeds maxAncestors (%d)", len(s.Ancestry), maxAncestors)
	}
	return s, err
}

// canInstallSnapshot reports whether s, the result of n.download, should replace the local state.
func (n *Node) canInstallSnapshot(s *snapshot) bool {
	switch {
	case s.Epoch.Sequencer == n.self:
		return false // others may hold turns of that epoch that this node has discarded
	case !n.HasState():
		return true
	}
	// The weights may have changed during the download.
	return s.Epoch == n.download.epoch && (s.Epoch == n.epoch || n.shouldJoinGroup(s.Weight, s.Epoch))
}

// installSnapshot replaces the state with s and enters its epoch. desyncFrame is 0 unless s
// repairs a desync.
func (n *Node) installSnapshot(s snapshot, desyncFrame Frame, downloadTime time.Duration) error {
	if desyncFrame != 0 {
		n.game.HandleDesync(desyncFrame, s.StateHistory)
	}
	if err := n.game.RestoreSnapshot(s.Game, s.Position.Frame); err != nil {
		return err
	}
	if discarded := n.ancestry.countDiscardedFrames(n.position.Frame, s.Ancestry); discarded > maxTakeoverRollback {
		n.game.HandleRollback(discarded)
	}
	if lead := n.clock.frame - s.Position.Frame; lead < -1 || lead >= MaxPrediction+MaxTurnLength {
		n.clock.frame, n.pending, n.hints = s.Position.Frame-1, PendingActions{}, [MaxSeats]hintState{}
		clear(n.confirmed)
	}
	n.position, n.ancestry, n.downloadLag = s.Position, s.Ancestry, Frame(downloadTime/FrameTime)
	n.setWeight(s.Weight)
	n.enterEpoch(s.Epoch, s.PreviousInputs)
	n.commands.removeExecuted(n.position.Commands[n.self].Number)
	n.syncRoster()
	return nil
}
