package replay

import (
	"encoding/binary"
	"io"
	"math"
	"slices"

	"tanks/sim"
	"tanks/sim/sanitize"
)

// Writer records one match, starting with a Snapshot. Each write to the output is one complete
// record. It stops at the first error.
type Writer struct {
	output      io.Writer
	err         error
	byteCount   int
	recordCount int

	title string
	world sim.World // after the last frame
	// inputs holds the frames that are not yet in a record.
	inputs                []byte
	frameCount            int
	lastInputs            sim.Inputs
	flushedKills          uint32 // of the world when those frames began
	framesSinceWorld      int    // frames since a snapshot or keyframe
	payload, recordBuffer []byte // buffers
}

// NewWriter returns a Writer that has written nothing yet.
func NewWriter(output io.Writer) *Writer { return &Writer{output: output} }

// Err returns the error that stopped the recording, if any.
func (w *Writer) Err() error { return w.err }

// IsHalfFull reports whether half of MaxBytes or MaxRecords is used, after which the caller should
// start a new recording.
func (w *Writer) IsHalfFull() bool { return w.byteCount > MaxBytes/2 || w.recordCount > MaxRecords/2 }

// WriteSnapshot records that world, on the level with this title, replaces the current world.
func (w *Writer) WriteSnapshot(world *sim.World, title string) {
	w.flushFrames()
	w.world, w.title = *world, title
	w.writeWorld(snapshotRecord)
}

// WriteNames records who has each seat from now on.
func (w *Writer) WriteNames(names Names) {
	w.flushFrames()
	w.payload = w.payload[:0]
	for _, name := range names {
		w.payload = appendText(w.payload, name)
	}
	w.writeRecord(namesRecord)
}

// WriteFrame records one call of Step, and the world after it.
func (w *Writer) WriteFrame(in sim.Inputs, events []sim.Event, after *sim.World) {
	for chunk := range slices.Chunk(events, math.MaxUint16/eventBytes) {
		w.flushFrames()
		w.payload = w.payload[:0]
		for _, e := range chunk {
			w.payload = append(w.payload, byte(e.Kind), byte(e.Seat), byte(e.Team))
		}
		w.writeRecord(eventsRecord)
	}
	w.inputs, w.lastInputs = appendInputs(w.inputs, w.lastInputs, in), in
	w.world = *after
	w.frameCount++
	w.framesSinceWorld++
	if w.frameCount == framesPerRecord {
		w.flushFrames()
	}
}

// WriteEnd writes the end record, which distinguishes a complete recording from a truncated one.
func (w *Writer) WriteEnd(s Stats) {
	w.flushFrames()
	w.payload = w.payload[:0]
	for _, n := range [...]int64{
		int64(s.Desyncs), int64(s.StalledFrames), int64(s.LongestStall), int64(s.LongestPause), int64(s.LateInputs),
	} {
		w.payload = binary.AppendVarint(w.payload, n)
	}
	w.writeRecord(endRecord)
}

func (w *Writer) flushFrames() {
	if w.frameCount == 0 {
		return
	}
	w.payload = byteOrder.AppendUint64(w.payload[:0], w.world.Hash())
	w.payload = append(w.payload, byte(min(w.world.Kills-w.flushedKills, math.MaxUint8)))
	w.payload = append(w.payload, w.inputs...)
	w.writeRecord(framesRecord)
	w.inputs, w.frameCount, w.flushedKills = w.inputs[:0], 0, w.world.Kills
	if w.framesSinceWorld >= keyframeInterval {
		w.writeWorld(keyframeRecord)
	}
}

// writeWorld writes the world and resets the input delta state, so that playback can start at this
// record.
func (w *Writer) writeWorld(k recordKind) {
	w.payload, _ = w.world.AppendBinary(appendText(w.payload[:0], w.title))
	w.writeRecord(k)
	w.lastInputs, w.flushedKills, w.framesSinceWorld = sim.Inputs{}, w.world.Kills, 0
}

func (w *Writer) writeRecord(k recordKind) {
	if w.err != nil {
		return
	}
	w.recordBuffer = w.recordBuffer[:0]
	if w.recordCount == 0 {
		w.recordBuffer = append(append(w.recordBuffer, magic...), Version, sim.RulesVersion)
	}
	w.recordBuffer = appendRecord(w.recordBuffer, k, w.payload)
	w.byteCount += len(w.recordBuffer)
	w.recordCount++
	if w.byteCount > MaxBytes || w.recordCount > MaxRecords {
		w.err = ErrTooLarge
		return
	}
	_, w.err = w.output.Write(w.recordBuffer)
}

func appendText(b []byte, text string) []byte {
	text = sanitize.CleanLine(text, maxTextRunes)
	return append(append(b, byte(len(text))), text...)
}
