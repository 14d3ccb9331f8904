package lockstep

import (
	"fmt"
	"reflect"
	"testing"
	"time"

	"tanks/transport/internal/wiretest"
)

func TestWireFieldsHaveIntegerKeys(t *testing.T) {
	for _, root := range []reflect.Type{reflect.TypeFor[controlMessage](), reflect.TypeFor[snapshot]()} {
		for _, err := range wiretest.FindKeyErrors(root) {
			t.Error(err)
		}
	}
}

func TestWireFormatMatchesGolden(t *testing.T) {
	absolute := inputPacket{
		sequence: 0x1234, hasAck: true, ackedSequence: 0x5678, ackDelay: 9 * time.Millisecond,
		epoch: Epoch{0x0102, 0x1122334455667788, 0x0304}, fork: forkPoint{Epoch{1, 2, 3}, 69996}, sequencerStatus: sequencerSuspected, isJoining: true, weight: groupWeight{3, 2, 1},
		frame: 70000, commitFrame: 69998, ackFrame: 69999,
		actions: []action{{5, 70001, []Input{0x11, 0x11, 0x12}}},
		turns: []committedTurn{{
			start: 69996, length: 2, nextLength: 3, changes: []inputChange{{1, 5, 0x11}}, checksum: checksum{69992, 0xabcdef},
			events: []turnEvent{{CommandEvent, 7, commandFragment{Number: 8, HasMore: true, Body: []byte("go")}}, {kind: PeerReconnected, peer: 9}},
		}},
	}
	relative := absolute
	relative.isRelative, relative.baseFrame, relative.weight, relative.turns = true, 69999, groupWeight{}, nil

	lines := []string{fmt.Sprintf("absolute report: %x", absolute.encode()), fmt.Sprintf("relative report: %x", relative.encode()), fmt.Sprintf("hint: %x", inputHint{5, 70001, 0x12}.encode())}
	sample := wiretest.BuildSample[controlMessage]()
	for _, message := range []controlMessage{{Commands: sample.Commands}, {Request: sample.Request}, {Chunk: sample.Chunk}} {
		data := message.encode()
		lines = append(lines, wiretest.FormatCBOR(t, fmt.Sprintf("message %#x", data[0]), data[1:]))
	}
	wiretest.CheckGolden(t, append(lines, wiretest.FormatCBOR(t, "snapshot", Marshal(wiretest.BuildSample[snapshot]())))...)
}
