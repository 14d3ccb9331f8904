// Package lockstep replicates a deterministic game across peers by exchanging only inputs.
//
// Frames are grouped into turns of 1 to 8 frames. An action issued in turn T executes in turn
// T+2 on every peer. One peer, the sequencer, commits each turn by broadcasting its inputs and
// events, and peers execute only committed turns. So two peers at the same [Epoch] and turn
// have the same state, regardless of loss, delay or reordering.
//
// A [Node] is one peer's state machine. It owns no socket, goroutine or clock, and accesses
// the game only through [Game]. docs/protocol.md specifies the protocol. To read the code,
// start with [Node.Advance] in node.go, then:
//
//	actions.go    PendingActions and ConfirmedActions, which gate each turn
//	sequencer.go  committing turns
//	turn.go       executing committed turns
//	packet.go     the input exchange; messages.go and wire.go hold the formats
//	hint.go       input changes between ticks, for prediction only
//	clock.go      clock synchronization
//	command.go    reliable commands; bulk.go paces large ones
//	checksum.go   desync detection
//	failure.go    failure detection
//	epoch.go      sequencer election; takeover.go avoids its snapshot
//	weight.go     which of two groups keeps its game in a merge; ancestry.go measures the loss
//	authorize.go  which peer may send which data
//	star.go       a fixed sequencer, for members that do not trust each other
//	snapshot.go   state transfer, over transfer.go
package lockstep

import (
	"fmt"
	"slices"
	"time"
)

const (
	// FrameTime is the duration of one frame.
	FrameTime = time.Second / 30
	MaxSeats  = 8
	// MaxTurnLength is the longest turn, in frames.
	MaxTurnLength = 8
	// MaxPrediction is how many frames the clock may lead the confirmed state.
	MaxPrediction = 30
	// MaxMessageSize is the payload of a 1,200-byte DTLS datagram.
	MaxMessageSize = 1163
	// DropTimeout is how long a peer may be idle before it is marked as disconnected.
	DropTimeout = 5 * time.Second
)

// Time is a reading of the caller's clock, from any origin.
type Time = time.Duration

// Frame counts ticks since the first peer started. It is too wide to wrap.
type Frame int64

// TurnNumber counts turns since the first peer started.
type TurnNumber int64

// PeerID identifies one run of one peer. Zero is invalid.
type PeerID uint64

// PeerNumber is a peer's position in the order of admission.
type PeerNumber uint32

// Seat is the index of one input stream, below MaxSeats.
type Seat uint8

// SeatSet has one bit for each seat.
type SeatSet uint8

func (s SeatSet) Contains(seat Seat) bool { return s>>seat&1 != 0 }

// All yields the seats in order.
func (s SeatSet) All(yield func(Seat) bool) {
	for seat := range Seat(MaxSeats) {
		if s.Contains(seat) && !yield(seat) {
			return
		}
	}
}

// Input is one seat's input for one frame. Zero is substituted for an input that misses its turn.
type Input uint8

// Inputs holds every seat's Input for one frame.
type Inputs [MaxSeats]Input

// Turn is a committed turn, as passed to [Game.RunTurn].
type Turn struct {
	Number TurnNumber
	Start  Frame
	Events []Event  // applied before the first frame
	Frames []Inputs // one seat's inputs over these frames are its action
}

// Event is a command or a presence change. All peers apply it in the same turn.
type Event struct {
	Kind EventKind
	Peer PeerID
	Body []byte // set for CommandEvent
}

type EventKind uint8

const (
	CommandEvent     EventKind = iota // the peer called [Node.SubmitCommand]
	PeerDisconnected                  // the peer has been idle for DropTimeout
	PeerReconnected
)

// Game is the replicated state machine. A Node calls it only from within its own methods. The
// Game may call [Node.PredictInputs], [Node.SubmitCommand] and [Node.RecordActivity]
// reentrantly.
type Game interface {
	// GetRoster returns the membership. Only RunTurn and RestoreSnapshot may change it.
	GetRoster() Roster
	// SampleInputs returns the local inputs of seats for frame, the clock's current frame.
	SampleInputs(frame Frame, seats SeatSet) Inputs
	// RunTurn applies turn. The result must depend only on the state and turn.
	RunTurn(turn Turn)
	// ComputeHash returns a hash of the state, for desync detection.
	ComputeHash() uint64
	// EncodeSnapshot encodes the state for recipient.
	EncodeSnapshot(recipient PeerID) []byte
	// RestoreSnapshot replaces the state with a snapshot taken just before frame. On error it
	// must leave the state unchanged.
	RestoreSnapshot(snapshot []byte, frame Frame) error
	// GetStateHistory encodes the states that preceded frame, for a peer whose checksum differed there.
	GetStateHistory(frame Frame) []byte
	// HandleDesync receives another peer's GetStateHistory, just before RestoreSnapshot
	// repairs the state.
	HandleDesync(frame Frame, history []byte)
	// HandleRollback is called after RestoreSnapshot if a merge with another group discarded
	// the last frameCount frames that this peer executed.
	HandleRollback(frameCount Frame)
	// HandleSnapshotError reports a snapshot from source that was invalid, and so was ignored.
	HandleSnapshotError(source PeerID, err error)
}

// Roster is the part of the game's state that the protocol depends on.
type Roster struct {
	Members        []Member // in the order they joined
	SequencerSeats SeatSet  // controlled by the current sequencer, such as bots
	SyncPolicy     SyncPolicy
	// SteeringMask selects the bits of an Input that change only when a user acts.
	SteeringMask Input
	// Hub, unless zero, makes the group a star. The hub must be the first node. It is always the
	// sequencer, the others have a link only to it, and it accepts inputs and commands only from
	// their owners. Turns last one frame, so that no member's link affects another member.
	Hub PeerID
}

// Member is one peer in the Roster.
type Member struct {
	ID           PeerID
	Number       PeerNumber
	Seats        SeatSet
	Disconnected bool
	// RemoteSeats is the subset of Seats whose users reach this peer over a connection of their own, such as SSH.
	RemoteSeats SeatSet
}

func (r Roster) findMember(id PeerID) (Member, bool) {
	if i := slices.IndexFunc(r.Members, func(m Member) bool { return m.ID == id }); i >= 0 {
		return r.Members[i], true
	}
	return Member{}, false
}

// SyncPolicy selects how long the sequencer waits for a late input.
type SyncPolicy uint8

const (
	Auto       SyncPolicy = iota // 3 frames, so that a slow link affects only its own peer
	Strict                       // until DropTimeout
	Optimistic                   // no wait
)

var syncPolicyNames = []string{"auto", "strict", "optimistic"}

func (p SyncPolicy) getInputTimeout() time.Duration {
	switch p {
	case Strict:
		return DropTimeout
	case Optimistic:
		return 0
	}
	return 3 * FrameTime
}

func (p SyncPolicy) String() string { return syncPolicyNames[min(int(p), len(syncPolicyNames)-1)] }

func (p SyncPolicy) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

func (p *SyncPolicy) UnmarshalText(text []byte) error {
	i := slices.Index(syncPolicyNames, string(text))
	if i < 0 {
		return fmt.Errorf("%q is not a sync policy: try auto, strict or optimistic", text)
	}
	*p = SyncPolicy(i)
	return nil
}
