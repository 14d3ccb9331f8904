package page

import (
	"tanks/levels"
	"tanks/sim"
	"tanks/transport/match"
)

// ModeGoals describes each mode in one line.
var ModeGoals = [...]string{
	sim.Coop:           "Together, destroy every enemy before one reaches your base.",
	sim.Deathmatch:     "Every tank for itself. The most kills win.",
	sim.TeamBattle:     "Two teams. Destroy their base and guard your own.",
	sim.CaptureTheFlag: "Two teams. Carry their flag to yours.",
	sim.Survival:       "One life, in a field that closes in. The last tank wins.",
	sim.Hill:           "Score for each second alone in the zone, which moves.",
}

// IsCampaign reports whether setup is co-op on the built-in stages.
func IsCampaign(setup *match.Setup) bool {
	return setup.Mode == sim.Coop && setup.Level.Equal(levels.Selection{})
}
