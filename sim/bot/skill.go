// Package bot implements computer players. A bot reads the world and produces the same intents as
// a human player.
package bot

import (
	"tanks/sim"
	"tanks/sim/fixed"
)

// Skill is how well a bot plays.
type Skill uint8

const (
	Normal Skill = iota
	Easy
	Hard
)

// Skill uses the text form of sim.Difficulty.

func (s Skill) String() string               { return sim.Difficulty(s).String() }
func (s Skill) MarshalText() ([]byte, error) { return sim.Difficulty(s).MarshalText() }
func (s *Skill) UnmarshalText(text []byte) error {
	return (*sim.Difficulty)(s).UnmarshalText(text)
}

// skillParams holds the parameters of a Skill. They model human limitations only: a bot's tank is
// identical to a player's. Times are in frames.
type skillParams struct {
	reactionFrames   int       // minimum delay before reacting to a shot
	missPercent      int       // shots, beams and mines that it never reacts to
	aimFrames        int       // minimum delay between acquiring a target and firing
	fireRange        fixed.Num // maximum target distance
	leadsTarget      bool      // whether it aims at a target's predicted position
	aimsRicochets    bool      // whether it fires at walls to hit a target with the bounce
	replanInterval   int       // minimum time between route searches
	idlePercent      int       // route searches that are followed by a pause
	pickupDetourCost cost      // extra path cost accepted to collect a drop
}

var skillTable = [...]skillParams{
	Easy:   {reactionFrames: 11, missPercent: 50, aimFrames: 9, fireRange: fixed.Int(6), replanInterval: 18, idlePercent: 35, pickupDetourCost: 30},
	Normal: {aimsRicochets: true, reactionFrames: 7, missPercent: 20, aimFrames: 4, fireRange: fixed.Int(8), replanInterval: 10, idlePercent: 8, pickupDetourCost: 70},
	Hard:   {aimsRicochets: true, reactionFrames: 3, missPercent: 3, aimFrames: 1, fireRange: fixed.Int(10), leadsTarget: true, replanInterval: 5, pickupDetourCost: 110},
}
