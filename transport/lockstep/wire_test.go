package lockstep

import (
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func drawUint[T integer](t *rapid.T, limit uint64) T {
	return T(rapid.Uint64Range(0, limit).Draw(t, ""))
}

func drawTurn(t *rapid.T, start, length Frame) committedTurn {
	turn := committedTurn{start: start, length: length, nextLength: 1 + drawUint[Frame](t, MaxTurnLength-1)}
	for range drawUint[int](t, MaxSeats*MaxTurnLength) {
		turn.changes = append(turn.changes, inputChange{drawUint[Frame](t, uint64(length-1)), drawUint[Seat](t, 7), drawUint[Input](t, 255)})
	}
	if rapid.Bool().Draw(t, "events") {
		body := rapid.SliceOfN(rapid.Byte(), 1, maxFragmentSize).Draw(t, "body")
		turn.events = []turnEvent{{CommandEvent, 7, commandFragment{drawUint[commandNumber](t, 1<<32-1), true, body, true}}, {kind: PeerReconnected, peer: 1 << 63}}
		turn.checksum = checksum{start - drawUint[Frame](t, 30), drawUint[uint32](t, 1<<hashBits-1)}
	}
	return turn
}

func TestInputPacketRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		frame := 1000 + drawUint[Frame](t, 1<<40)
		drawNearFrame := func() Frame { return frame - 100 + drawUint[Frame](t, 200) }
		sent := inputPacket{
			sequence: drawUint[sequenceNumber](t, 1<<16-1), hasAck: true, ackedSequence: drawUint[sequenceNumber](t, 1<<16-1), ackDelay: drawUint[time.Duration](t, 999) * time.Millisecond,
			epoch:           Epoch{drawUint[uint32](t, 1<<32-1), 1 + drawUint[PeerID](t, 1<<64-2), drawUint[PeerNumber](t, 1<<32-1)},
			weight:          groupWeight{drawUint[uint8](t, 8), drawUint[uint8](t, 8), drawUint[uint8](t, 24)},
			sequencerStatus: drawUint[sequencerStatus](t, 2), frame: frame, commitFrame: drawNearFrame(), ackFrame: drawNearFrame(),
		}
		receiverHistory := &sendHistory{newest: sent.ackedSequence - 1}
		if sent.isRelative = rapid.Bool().Draw(t, "isRelative"); sent.isRelative {
			sent.baseFrame = frame - maxFrameOffset + drawUint[Frame](t, 2*maxFrameOffset)
			receiverHistory.addRecord(0, sent.epoch, sent.baseFrame)
		}
		for seat := range drawUint[Seat](t, MaxSeats) {
			inputs := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Input { return drawUint[Input](t, 255) }), 1, 60).Draw(t, "inputs")
			sent.actions = append(sent.actions, action{seat, drawNearFrame(), inputs})
		}
		start, length := drawNearFrame(), 1+drawUint[Frame](t, MaxTurnLength-1)
		for range drawUint[int](t, 4) {
			turn := drawTurn(t, start, length)
			sent.turns, start, length = append(sent.turns, turn), turn.getEndFrame(), turn.nextLength
		}
		data := sent.encode()
		if len(sent.turns) == 0 {
			sent.turns = nil
		}
		actual, ok := decodeInputPacket(data, receiverHistory)
		if !ok || len(data) > MaxMessageSize || data[0] >= controlPrefix || !reflect.DeepEqual(actual, sent) {
			t.Fatalf("sent %+v\nin %d bytes, and got %+v", sent, len(data), actual)
		}
		if _, ok := decodeInputPacket(data[:len(data)-1], receiverHistory); ok {
			t.Fatal("a truncated packet was accepted")
		}
	})
}

func FuzzInputPacket(f *testing.F) {
	f.Add((&inputPacket{hasAck: true, isRelative: true, actions: []action{{1, 2, []Input{3, 3}}}, turns: []committedTurn{{length: 2, nextLength: 1}}}).encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		r, _ := decodeInputPacket(data, &sendHistory{})
		for _, turn := range r.turns {
			if turn.length < 1 || turn.length > MaxTurnLength || len(turn.events) > maxEvents {
				t.Fatalf("%+v", turn)
			}
		}
	})
}

func TestOversizedSnapshotIsRejected(t *testing.T) {
	for size, expected := range map[int]bool{maxSnapshotSize / 2: true, 2 * maxSnapshotSize: false} {
		compressed := compress(Marshal(snapshot{
			Epoch: Epoch{Sequencer: 1}, Game: make([]byte, size),
			Position: executionState{Frame: 1, Length: 1, Commands: map[PeerID]commandProgress{}},
		}))
		if _, err := decodeSnapshot(compressed); (err == nil) != expected {
			t.Errorf("%d bytes: error is %v", size, err)
		}
	}
}
