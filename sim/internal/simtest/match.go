// Package simtest provides the fixtures shared by the tests of sim and bot: levels written as
// ASCII pictures, and matches between bots.
package simtest

import (
	"tanks/sim"
	"tanks/sim/bot"
)

// Match is a world whose seats are driven by bots.
type Match struct {
	World    sim.World
	bots     []*bot.Bot
	triggers [sim.MaxSeats]sim.Trigger
}

// NewMatch starts a round with a bot of each skill given, in seats from 0 and on
// alternate teams. The seed fixes both random streams and the bots.
func NewMatch(r sim.Round, seed uint64, skills ...bot.Skill) *Match {
	m := new(Match)
	r.LevelSeed, r.AISeed = seed, seed
	m.World.Start(r)
	var joins []sim.Event
	for s, skill := range skills {
		m.bots = append(m.bots, bot.New(sim.Seat(s), skill, seed))
		joins = append(joins, sim.Event{Kind: sim.Join, Seat: sim.Seat(s), Team: sim.Team(s % sim.Teams)})
	}
	m.World.Step(sim.Inputs{}, joins...)
	return m
}

// SampleInputs returns every bot's next input.
func (m *Match) SampleInputs() (in sim.Inputs) {
	for s, b := range m.bots {
		in[s] = m.triggers[s].Input(b.Decide(&m.World), m.World.Players[s].Shot)
	}
	return in
}

// Step runs one frame.
func (m *Match) Step() { m.World.Step(m.SampleInputs()) }

// IsRunning reports whether the round is in progress.
func (m *Match) IsRunning() bool { return m.World.Phase <= sim.Playing }
