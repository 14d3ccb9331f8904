package replay

import (
	"fmt"
	"sort"

	"tanks/sim"
)

// Player runs a Replay through the simulation. A copy of a Player is independent of the original.
type Player struct {
	World sim.World
	Title string // of the level in play
	Names Names

	replay              *Replay
	position            sim.Frame
	nextRecord          int    // index of the record after the loaded frames
	inputs              []byte // the loaded frames that have not run yet
	lastInputs          sim.Inputs
	expectedHash        uint64 // of the world after the loaded frames
	pendingEventRecords int    // event records that apply to the first loaded frame
	err                 error
}

// Play returns a Player at the start.
func (r *Replay) Play() *Player {
	p := &Player{replay: r}
	p.loadNextRecords()
	return p
}

// Verify runs the whole replay and checks every hash. It returns the last world.
func (r *Replay) Verify() (*sim.World, error) {
	p := r.Play()
	for p.err == nil && p.Step() {
	}
	return &p.World, p.err
}

// GetPosition returns how many frames of the replay have run.
func (p *Player) GetPosition() sim.Frame { return p.position }

// Err returns the first hash mismatch. Playback continues after one, and is correct again from the
// next snapshot or keyframe.
func (p *Player) Err() error { return p.err }

// Step runs one frame, unless the replay is at its end.
func (p *Player) Step() bool {
	if len(p.inputs) == 0 {
		return false
	}
	p.inputs = readInputs(p.inputs, &p.lastInputs)
	p.World.Step(p.lastInputs, p.consumeEvents()...)
	p.position++
	if len(p.inputs) == 0 {
		p.verifyHash(p.World.Hash(), p.expectedHash)
		p.loadNextRecords()
	}
	return true
}

// Seek moves to frame target, or to the end if the replay is shorter. It simulates at most
// keyframeInterval frames.
func (p *Player) Seek(target sim.Frame) {
	r := p.replay
	after := sort.Search(len(r.worldIndexes), func(i int) bool { return r.records[r.worldIndexes[i]].position > target })
	if start := r.worldIndexes[after-1]; target < p.position || start >= p.nextRecord {
		*p = Player{replay: r, position: r.records[start].position, nextRecord: start + 1, err: p.err}
		p.Title, _ = readWorld(r.records[start].payload, &p.World)
		if namesIndex := sort.SearchInts(r.namesIndexes, start); namesIndex > 0 {
			p.Names, _ = readNames(r.records[r.namesIndexes[namesIndex-1]].payload)
		}
		p.loadNextRecords()
	}
	for p.position < target && p.Step() {
	}
}

// loadNextRecords applies records until frames are loaded. Read has validated every record.
func (p *Player) loadNextRecords() {
	for len(p.inputs) == 0 && p.nextRecord < len(p.replay.records) {
		rec := &p.replay.records[p.nextRecord]
		p.nextRecord++
		switch rec.kind {
		case snapshotRecord:
			p.Title, _ = readWorld(rec.payload, &p.World)
			p.lastInputs = sim.Inputs{}
		case keyframeRecord:
			actual := p.World.Hash()
			p.Title, _ = readWorld(rec.payload, &p.World)
			p.lastInputs = sim.Inputs{}
			p.verifyHash(actual, p.World.Hash())
		case namesRecord:
			p.Names, _ = readNames(rec.payload)
		case eventsRecord:
			p.pendingEventRecords++
		case framesRecord:
			p.expectedHash, p.inputs = byteOrder.Uint64(rec.payload), rec.payload[hashBytes+1:]
		}
	}
}

// consumeEvents decodes the event records that directly precede the loaded frames.
func (p *Player) consumeEvents() (events []sim.Event) {
	for _, rec := range p.replay.records[p.nextRecord-1-p.pendingEventRecords : p.nextRecord-1] {
		for b := rec.payload; len(b) > 0; b = b[eventBytes:] {
			events = append(events, sim.Event{Kind: sim.EventKind(b[0]), Seat: sim.Seat(b[1]), Team: sim.Team(b[2])})
		}
	}
	p.pendingEventRecords = 0
	return events
}

func (p *Player) verifyHash(actual, expected uint64) {
	if actual != expected && p.err == nil {
		p.err = fmt.Errorf("%w: at frame %d the world's hash is %016x, and %016x was recorded",
			ErrMismatch, p.World.Frame, actual, expected)
	}
}
