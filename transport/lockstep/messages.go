package lockstep

import "time"

const (
	// controlPrefix starts a controlMessage. An inputPacket starts with a 0 bit.
	controlPrefix = 0x80
	// hintPrefix starts an inputHint.
	hintPrefix = 0x81
	// ApplicationPrefix starts no lockstep message, so the caller may use it to multiplex its own.
	ApplicationPrefix = 0xff
)

// inputPacket is sent to every peer once per frame. It repeats all unacknowledged data, so a
// loss is repaired by the next packet and needs no retransmission timeout.
type inputPacket struct {
	sequence      sequenceNumber
	hasAck        bool
	ackedSequence sequenceNumber
	ackDelay      time.Duration // since ackedSequence arrived; subtracted from the round trip

	// isRelative omits epoch, which equals that of the acknowledged packet, and codes frame as
	// an offset from baseFrame, the frame of that packet. No field is truncated.
	isRelative bool
	baseFrame  Frame

	epoch           Epoch
	fork            forkPoint // zero unless the receiver may enter epoch without a snapshot
	sequencerStatus sequencerStatus
	isJoining       bool        // see Node.isJoining; implies that sequencerStatus is not sequencerAlive
	weight          groupWeight // zero if the receiver has no use for it

	frame       Frame // the sender's clock
	commitFrame Frame // the sender has committed turns up to this frame
	ackFrame    Frame // the sender needs none of the receiver's inputs before this frame

	actions []action
	turns   []committedTurn // consecutive
}

// action holds one seat's inputs for the consecutive frames before end.
type action struct {
	seat   Seat
	end    Frame
	inputs []Input
}

// inputHint is the input that a seat will probably have from frame on. See hint.go.
type inputHint struct {
	seat  Seat
	frame Frame
	input Input
}

// committedTurn is the final content of a turn, as decided by the sequencer.
type committedTurn struct {
	start      Frame
	length     Frame
	nextLength Frame
	changes    []inputChange // in order of frame
	events     []turnEvent
	checksum   checksum
}

// inputChange is an input that differs from the same seat's input in the previous frame.
type inputChange struct {
	offset Frame
	seat   Seat
	input  Input
}

type turnEvent struct {
	kind    EventKind
	peer    PeerID
	command commandFragment
}

// checksum is the truncated hash of the confirmed state just before frame. The zero value means none.
type checksum struct {
	frame Frame
	hash  uint32
}

// commandFragment is a command or a part of one. HasMore is false on the last fragment.
type commandFragment struct {
	Number  commandNumber `cbor:"1,keyasint"`
	HasMore bool          `cbor:"2,keyasint"`
	Body    []byte        `cbor:"3,keyasint"`
	// IsCompressed marks the fragments of a command that was gzipped before it was split.
	IsCompressed bool `cbor:"4,keyasint,omitempty"`
}

// Epoch identifies the term of one sequencer. All peers in an epoch execute the same turns.
type Epoch struct {
	Number          uint32     `cbor:"1,keyasint"` // greater than any that its sequencer had seen
	Sequencer       PeerID     `cbor:"2,keyasint"`
	SequencerNumber PeerNumber `cbor:"3,keyasint"`
}

// forkPoint is the state from which an epoch started: that of the previous epoch just before frame.
type forkPoint struct {
	epoch Epoch
	frame Frame
}

// groupWeight decides which of two groups keeps its game when they merge. Its
// fields are compared in order.
type groupWeight struct {
	// PlayerCount is the sum of the active seats of the group's peers. A peer with
	// no active seat counts as 1 if it has a seat that is not in RemoteSeats.
	PlayerCount uint8 `cbor:"1,keyasint"`
	// ActiveCount is the number of seats whose users have acted since the group last lost a peer.
	ActiveCount uint8 `cbor:"2,keyasint"`
	PeerCount   uint8 `cbor:"3,keyasint"`
}

// controlMessage carries commands and snapshots. It is infrequent, so it uses CBOR.
type controlMessage struct {
	Commands []commandFragment `cbor:"1,keyasint,omitempty"` // the sender's uncommitted ones, oldest first
	Request  *snapshotRequest  `cbor:"2,keyasint,omitempty"`
	Chunk    *snapshotChunk    `cbor:"3,keyasint,omitempty"`
}

// snapshotRequest requests the missing chunks of a snapshot, and acknowledges the others.
type snapshotRequest struct {
	Attempt      uint32 `cbor:"1,keyasint"` // a new number asks for a new snapshot
	ReceivedMask uint64 `cbor:"2,keyasint"` // one bit per chunk
	DesyncFrame  Frame  `cbor:"3,keyasint"` // of the checksum mismatch; 0 if there is none
	// AckedSequence is the highest snapshotChunk.Sequence received.
	AckedSequence uint32 `cbor:"4,keyasint"`
}

// snapshotChunk is a reply to a snapshotRequest. With a Count of 0 it is a probe, and has no data.
type snapshotChunk struct {
	Attempt  uint32 `cbor:"1,keyasint"`
	Index    int    `cbor:"2,keyasint,omitempty"`
	Count    int    `cbor:"3,keyasint,omitempty"`
	Data     []byte `cbor:"4,keyasint,omitempty"`
	Sequence uint32 `cbor:"5,keyasint"`
}

func (m controlMessage) encode() []byte { return append([]byte{controlPrefix}, Marshal(m)...) }

func decodeControlMessage(data []byte) (m controlMessage, ok bool) {
	return m, Unmarshal(data[1:], &m) == nil
}

// snapshot transfers the whole state to a peer that committed turns cannot update: after a
// join, a long lag, a desync or a change of epoch.
type snapshot struct {
	Epoch          Epoch          `cbor:"1,keyasint"`
	Weight         groupWeight    `cbor:"2,keyasint"`
	Position       executionState `cbor:"3,keyasint"`
	PreviousInputs Inputs         `cbor:"4,keyasint"`
	Game           []byte         `cbor:"5,keyasint"`
	StateHistory   []byte         `cbor:"6,keyasint"`
	Ancestry       ancestry       `cbor:"7,keyasint"`
}

// executionState is the protocol's part of the replicated state.
type executionState struct {
	Turn     TurnNumber                 `cbor:"1,keyasint"` // the next to run
	Frame    Frame                      `cbor:"2,keyasint"` // its first frame
	Length   Frame                      `cbor:"3,keyasint"` // its length in frames
	Commands map[PeerID]commandProgress `cbor:"4,keyasint"`
}

// commandProgress is the last executed fragment number of one peer, and its incomplete command.
type commandProgress struct {
	Number  commandNumber `cbor:"1,keyasint"`
	Partial []byte        `cbor:"2,keyasint"`
}

type epochStart struct {
	Epoch Epoch `cbor:"1,keyasint"`
	Frame Frame `cbor:"2,keyasint"`
}
