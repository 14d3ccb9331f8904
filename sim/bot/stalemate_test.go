package bot_test

import (
	"strings"
	"testing"

	"tanks/levels"
	"tanks/sim"
	"tanks/sim/bot"
	"tanks/sim/internal/simtest"
)

// On these levels eight players occupy every open cell, the enemy spawns included.
func TestCoopEndsWhenPlayersOccupyTheEnemySpawns(t *testing.T) {
	for seed := range getSeedCount(6, 120) {
		size := 5 + int(seed/3%2)
		text := "tiles:\n" + strings.Repeat(strings.Repeat("#", size)+"\n", size)
		r := loadRound(t, levels.Selection{Custom: []byte(text)}, sim.Coop, 1, seed)
		r.Difficulty = sim.Easy
		if o := playRound(r, seed, repeatSkill(sim.MaxSeats, bot.Skill(seed%3))...); o.world.Phase == sim.Playing {
			t.Errorf("seed %d: the round did not end; %d of %d enemies spawned:\n%s",
				seed, o.world.Wave.SpawnedCount, o.world.Wave.Total, simtest.RenderWorld(o.world))
		}
	}
}
