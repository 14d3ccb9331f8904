package replay

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"
	"strings"
	"time"

	"tanks/sim"
	"tanks/sim/sanitize"
)

// Replay is a validated recording. Its positions are frame counts from its start, which differ
// from World.Frame for a late joiner.
type Replay struct {
	Length sim.Frame
	// Ended is false if the recording is truncated or still being written.
	Ended bool
	Stats Stats

	Mode  sim.Mode
	Title string // of the first level
	Names Names  // each seat's last name
	// Kills holds the start of each half second in which a tank was destroyed.
	Kills []sim.Frame
	// Rounds holds the start of each round.
	Rounds []sim.Frame

	records      []record
	worldIndexes []int // indexes of the records that hold a world
	namesIndexes []int // indexes of the records that hold names
}

type record struct {
	kind     recordKind
	position sim.Frame
	payload  []byte
}

// Read reads a recording up to its last complete record. It validates every record's structure;
// Verify and Player check the hashes.
func Read(reader io.Reader) (*Replay, error) {
	if err := readHeader(reader); err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(reader, MaxBytes))
	if err != nil {
		return nil, err
	}
	size := fileHeaderBytes + len(data)
	if size > MaxBytes {
		return nil, ErrTooLarge
	}
	r := new(Replay)
	for len(data) > 0 {
		k, payload, rest, err := cutRecord(data)
		if err == io.ErrUnexpectedEOF && !r.Ended {
			break
		}
		if r.Ended {
			err = errors.New("data follows the end record")
		} else if err == nil {
			err = r.addRecord(record{k, r.Length, payload})
		}
		if err != nil {
			return nil, fmt.Errorf("%w at byte %d, after %d frames: %w", ErrDamaged, size-len(data), r.Length, err)
		}
		if len(r.records) > MaxRecords {
			return nil, ErrTooLarge
		}
		data = rest
	}
	if len(r.worldIndexes) == 0 {
		return nil, ErrEmpty
	}
	return r, nil
}

const fileHeaderBytes = len(magic) + 2

func readHeader(reader io.Reader) error {
	var header [fileHeaderBytes]byte
	n, err := io.ReadFull(reader, header[:])
	switch format, rules := header[len(magic)], header[len(magic)+1]; {
	case err != nil && err != io.EOF && err != io.ErrUnexpectedEOF:
		return err
	case !strings.HasPrefix(magic, string(header[:min(n, len(magic))])):
		return fmt.Errorf("%w, or its start is damaged", ErrNotReplay)
	case err != nil:
		return ErrEmpty
	case format > Version || rules > sim.RulesVersion:
		return fmt.Errorf("%w (format %d, rules %d; this one has %d and %d): update tanks to play it",
			ErrVersion, format, rules, Version, sim.RulesVersion)
	case format == 0 || rules == 0:
		return fmt.Errorf("%w: the header has version 0", ErrDamaged)
	}
	return nil
}

// cutRecord splits off the first record. It returns io.ErrUnexpectedEOF if data is a partial
// record, or the zero padding that a power failure can leave.
func cutRecord(data []byte) (k recordKind, payload, rest []byte, err error) {
	if len(data) < recordHeaderBytes || len(bytes.TrimLeft(data, "\x00")) == 0 {
		return 0, nil, nil, io.ErrUnexpectedEOF
	}
	if data[recordHeaderBytes-1] != computeHeaderCheck(data) {
		return 0, nil, nil, errors.New("record header check mismatch")
	}
	end := recordHeaderBytes + int(byteOrder.Uint16(data[1:]))
	if len(data) < end+checksumBytes {
		return 0, nil, nil, io.ErrUnexpectedEOF
	}
	if byteOrder.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]) {
		return 0, nil, nil, errors.New("record checksum mismatch")
	}
	return recordKind(data[0]), data[recordHeaderBytes:end], data[end+checksumBytes:], nil
}

var errMalformed = errors.New("malformed record payload")

// addRecord validates rec, so that Player does not have to, and updates r's indexes and summary.
func (r *Replay) addRecord(rec record) error {
	if len(r.worldIndexes) == 0 && rec.kind != snapshotRecord && rec.kind != namesRecord {
		return errors.New("no snapshot precedes the record")
	}
	var err error
	switch rec.kind {
	case snapshotRecord, keyframeRecord:
		err = r.addWorld(rec)
	case namesRecord:
		var names Names
		names, err = readNames(rec.payload)
		for seat, name := range names {
			if name != "" {
				r.Names[seat] = name
			}
		}
		r.namesIndexes = append(r.namesIndexes, len(r.records))
	case eventsRecord:
		if len(rec.payload)%eventBytes != 0 {
			err = errMalformed
		}
	case framesRecord:
		err = r.addFrames(rec)
	case endRecord:
		r.Stats, err = readStats(rec.payload)
		r.Ended = true
	default:
		err = fmt.Errorf("unknown record kind %d", rec.kind)
	}
	if len(r.records) > 0 && r.records[len(r.records)-1].kind == eventsRecord && rec.kind != eventsRecord && rec.kind != framesRecord {
		return errors.New("events record is not followed by a frames record")
	}
	r.records = append(r.records, rec)
	return err
}

func (r *Replay) addWorld(rec record) error {
	var w sim.World
	title, err := readWorld(rec.payload, &w)
	if len(r.worldIndexes) == 0 {
		r.Mode, r.Title = w.Mode, title
	}
	if len(r.worldIndexes) == 0 || rec.kind == snapshotRecord && w.Phase == sim.Countdown && w.PhaseAge == 0 {
		r.Rounds = append(r.Rounds, rec.position)
	}
	r.worldIndexes = append(r.worldIndexes, len(r.records))
	return err
}

func (r *Replay) addFrames(rec record) error {
	offset := hashBytes + 1
	for offset < len(rec.payload) {
		offset += 1 + bits.OnesCount8(rec.payload[offset])
		r.Length++
	}
	if frames := r.Length - rec.position; offset != len(rec.payload) || frames == 0 || frames > framesPerRecord {
		return errMalformed
	}
	if kills := rec.payload[hashBytes]; kills > 0 {
		r.Kills = append(r.Kills, rec.position)
	}
	return nil
}

func cutText(data []byte) (text string, rest []byte, err error) {
	if len(data) == 0 || len(data) <= int(data[0]) {
		return "", nil, errMalformed
	}
	end := 1 + int(data[0])
	return sanitize.CleanLine(string(data[1:end]), maxTextRunes), data[end:], nil
}

func readWorld(data []byte, w *sim.World) (title string, err error) {
	if title, data, err = cutText(data); err != nil {
		return "", err
	}
	return title, w.UnmarshalBinary(data)
}

func readNames(data []byte) (names Names, err error) {
	for seat := range names {
		if names[seat], data, err = cutText(data); err != nil {
			return Names{}, err
		}
	}
	return names, nil
}

func readStats(data []byte) (Stats, error) {
	var numbers [5]int64
	for i := range numbers {
		n, size := binary.Varint(data)
		if size <= 0 {
			return Stats{}, errMalformed
		}
		numbers[i], data = n, data[size:]
	}
	return Stats{
		Desyncs: int(numbers[0]), StalledFrames: int(numbers[1]),
		LongestStall: time.Duration(numbers[2]), LongestPause: time.Duration(numbers[3]), LateInputs: int(numbers[4]),
	}, nil
}
