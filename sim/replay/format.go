// Package replay writes, reads, verifies and seeks in match recordings. A recording is a header
// followed by self-contained, checksummed records, so a truncated file is valid up to its last
// complete record. It holds world snapshots and the inputs that follow them. Nothing is
// compressed, so memory use is close to the file size. docs/replays.md specifies the format.
package replay

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"time"

	"tanks/sim"
)

const (
	// Version is the format version that Writer writes.
	Version = 1

	// MaxBytes and MaxRecords limit a recording. Each allows several days of play.
	MaxBytes   = 64 << 20
	MaxRecords = 1 << 20

	magic = "\x89TANKS\r\n"

	// framesPerRecord bounds what a crash loses to half a second.
	framesPerRecord = sim.FramesPerSecond / 2
	// keyframeInterval bounds the frames that a seek has to run.
	keyframeInterval = 60 * sim.FramesPerSecond

	maxTextRunes = 60 // so that a text's length in bytes fits in one
	eventBytes   = 3

	recordHeaderBytes = 4 // a record's kind, its length and a check of those
	checksumBytes     = 4
	hashBytes         = 8
)

// recordKind identifies a record's payload.
type recordKind uint8

const (
	snapshotRecord recordKind = iota + 1 // a title and a world that replaces the current one
	keyframeRecord                       // the same, of the current world
	namesRecord
	eventsRecord // for the first frame of the next framesRecord
	framesRecord
	endRecord
)

// Stats holds the performance counters of the machine that recorded the match.
type Stats struct {
	Desyncs       int
	StalledFrames int // frames that were due in real time while the display could not advance
	LongestStall  time.Duration
	LongestPause  time.Duration // of the confirmed world
	LateInputs    int           // frames in which an empty input replaced the local one
}

// Names holds the name of each seat's player.
type Names = [sim.MaxSeats]string

var (
	ErrNotReplay = errors.New("this is not a tanks replay")
	ErrVersion   = errors.New("the replay is from a newer version of tanks")
	ErrDamaged   = errors.New("the replay is damaged")
	ErrEmpty     = errors.New("the replay was cut off before its first frame")
	ErrTooLarge  = errors.New("the replay is over the limit of 64 MiB or a million records")
	ErrMismatch  = errors.New("the replay does not match its hashes")
)

var byteOrder = binary.LittleEndian

// computeHeaderCheck returns the check byte of a record header. Without it, a corrupt length that
// points past the end of the file would be indistinguishable from truncation.
func computeHeaderCheck(header []byte) byte { return ^(header[0] ^ header[1] ^ header[2]) }

func appendRecord(b []byte, k recordKind, payload []byte) []byte {
	start := len(b)
	b = byteOrder.AppendUint16(append(b, byte(k)), uint16(len(payload)))
	b = append(append(b, computeHeaderCheck(b[start:])), payload...)
	return byteOrder.AppendUint32(b, crc32.ChecksumIEEE(b[start:]))
}

// appendInputs writes a byte with a bit for each seat whose input has changed,
// and then those inputs.
func appendInputs(b []byte, last, in sim.Inputs) []byte {
	changed := len(b)
	b = append(b, 0)
	for seat := range in {
		if in[seat] != last[seat] {
			b[changed] |= 1 << seat
			b = append(b, byte(in[seat]))
		}
	}
	return b
}

// readInputs decodes one frame written by appendInputs. data must have been validated.
func readInputs(data []byte, in *sim.Inputs) (rest []byte) {
	changed, rest := data[0], data[1:]
	for seat := range in {
		if changed>>seat&1 != 0 {
			in[seat], rest = sim.Input(rest[0]), rest[1:]
		}
	}
	return rest
}
