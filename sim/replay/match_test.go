package replay

import (
	"bytes"
	"fmt"
	"testing"

	"tanks/levels"
	"tanks/sim"
	"tanks/sim/bot"
	"tanks/sim/internal/simtest"
)

const minute = 60 * sim.FramesPerSecond

// botMatch plays round after round between bots, and records them.
type botMatch struct {
	t        testing.TB
	file     bytes.Buffer
	writer   *Writer
	world    sim.World
	names    Names
	bots     [sim.MaxSeats]*bot.Bot
	triggers [sim.MaxSeats]sim.Trigger
	stage    int
	// hashes holds the world's hash at each time in the recording.
	hashes []uint64
}

func newBotMatch(t testing.TB, mode sim.Mode, players int) *botMatch {
	m := &botMatch{t: t, hashes: []uint64{0}}
	m.writer = NewWriter(&m.file)
	m.world.Mode = mode
	m.startRound()
	for seat := range sim.Seat(players) {
		m.joinBot(seat)
	}
	return m
}

func (m *botMatch) startRound() {
	m.stage++
	level, err := levels.Selection{}.BuildLevel(simtest.GetLevelMode(m.world.Mode), m.stage, 1)
	if err != nil {
		m.t.Fatal(err)
	}
	m.world.Start(sim.Round{Mode: m.world.Mode, Level: level, Stage: uint16(m.stage), LevelSeed: 1, AISeed: 2})
	m.writeSnapshot(level.Title)
}

func (m *botMatch) writeSnapshot(title string) {
	m.writer.WriteSnapshot(&m.world, title)
	m.hashes[len(m.hashes)-1] = m.world.Hash()
}

func (m *botMatch) joinBot(seat sim.Seat) {
	m.bots[seat], m.names[seat] = bot.New(seat, bot.Hard, 3), fmt.Sprint("bot-", seat+1)
	m.writer.WriteNames(m.names)
	m.stepFrame(sim.Event{Kind: sim.Join, Seat: seat, Team: sim.Team(seat % sim.Teams)})
}

func (m *botMatch) stepFrame(events ...sim.Event) {
	var in sim.Inputs
	for seat, b := range m.bots {
		if b != nil {
			in[seat] = m.triggers[seat].Input(b.Decide(&m.world), m.world.Players[seat].Shot)
		}
	}
	m.world.Step(in, events...)
	m.writer.WriteFrame(in, events, &m.world)
	m.hashes = append(m.hashes, m.world.Hash())
	if m.world.IsPhaseDone() {
		m.startRound()
	}
}

func (m *botMatch) playFrames(frames int) *botMatch {
	for range frames {
		m.stepFrame()
	}
	return m
}

func (m *botMatch) endRecording() []byte {
	m.writer.WriteEnd(Stats{})
	if err := m.writer.Err(); err != nil {
		m.t.Fatal(err)
	}
	return m.file.Bytes()
}

// playAllEventKinds plays a match with a late join, a leave, a pause, a takeover that rolls the
// world back, and a new round.
func playAllEventKinds(t testing.TB, mode sim.Mode, intervalFrames int) *botMatch {
	m := newBotMatch(t, mode, 3).playFrames(intervalFrames)
	m.joinBot(3)
	m.playFrames(intervalFrames).stepFrame(sim.Event{Kind: sim.Leave, Seat: 1}, sim.Event{Kind: sim.Pause, Seat: 2})
	m.playFrames(7).stepFrame(sim.Event{Kind: sim.Resume})
	m.playFrames(intervalFrames).stepFrame(sim.Event{Kind: sim.Return, Seat: 1})
	earlier := m.world
	m.playFrames(11).world = earlier
	m.writeSnapshot("taken over")
	m.playFrames(intervalFrames).startRound()
	return m.playFrames(intervalFrames)
}

func mustRead(t testing.TB, data []byte) *Replay {
	t.Helper()
	r, err := Read(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return r
}
