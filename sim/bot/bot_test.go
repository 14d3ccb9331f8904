package bot_test

import (
	"math"
	"testing"

	"tanks/sim"
	"tanks/sim/bot"
	"tanks/sim/internal/simtest"
)

const second = sim.FramesPerSecond

// poseMatch starts a round from picture with a bot in seat 0. Other players are idle, enemies are
// frozen, and no tank has a shield.
func poseMatch(mode sim.Mode, skill bot.Skill, seed uint64, picture string) *simtest.Match {
	level := simtest.ParseLevel(picture)
	level.Wave = []sim.Kind{sim.Basic}
	m := simtest.NewMatch(sim.Round{Mode: mode, Level: level}, seed, skill)
	simtest.PlaceTanks(&m.World, &level)
	return m
}

// runUntil reports whether done returns true within the given number of frames.
func runUntil(m *simtest.Match, frames int, done func(*sim.World) bool) bool {
	for range frames {
		if m.Step(); done(&m.World) {
			return true
		}
	}
	return false
}

func hasKill(w *sim.World) bool { return w.Players[0].Kills > 0 }

func TestEverySkillCompletesScenarios(t *testing.T) {
	for _, c := range []struct {
		name    string
		mode    sim.Mode
		seconds int
		done    func(*sim.World) bool
		picture string
	}{
		{"navigates a maze", sim.Deathmatch, 12, hasKill, `
			0.@@......@@1.
			..@@......@@..
			..@@..@@..@@..
			..~~..@@..@@..
			......@@......
			......@@......`},
		{"shoots across water that it cannot cross", sim.Deathmatch, 4, hasKill, `
			0.~~~~..
			..~~~~..
			..~~~~1.
			..~~~~..`},
		{"destroys a hidden opponent", sim.Deathmatch, 12, hasKill, `
			0.~~~~%%%
			..~~~~1%%
			..~~~~%%%`},
		{"drives around its base to shoot an enemy behind it", sim.Coop, 8,
			func(w *sim.World) bool { return hasKill(w) && w.Bases[0].Armor > 0 }, `
			............
			............
			....####....
			0...#A.#..E.
			....#..#....`},
		{"drives around a teammate and does not stun it", sim.Coop, 6,
			func(w *sim.World) bool { return hasKill(w) && w.Tanks[1].Stun == 0 }, `
			..........
			..........
			0...1...E.
			..........`},
		{"destroys the opposing base", sim.TeamBattle, 14, func(w *sim.World) bool { return w.TeamScores[0] == 1 }, `
			A.#0....@...###
			..#.....@...#B.
			###.........#..
			............###`},
		{"captures the flag", sim.CaptureTheFlag, 10, func(w *sim.World) bool { return w.TeamScores[0] == 1 }, `
			a.0.@@..b.
			....@@....
			....##....
			....##....`},
		{"holds the hill", sim.Hill, 8, func(w *sim.World) bool { return w.Players[0].Score >= 3 }, `
			0.@@..........@@1.
			..@@..........@@..
			..##..........@@..
			..##..........@@..`},
		{"clears a contested hill", sim.Hill, 10, func(w *sim.World) bool { return w.Players[0].Score >= 1 }, `
			0.@@....1.........
			..@@..............
			..................
			..................`},
		{"outlasts an opponent outside the safe area", sim.Survival, 60,
			func(w *sim.World) bool { return w.Phase == sim.Over && w.Tanks[0].Armor == 5 }, `
			0.................@@1.
			..................@@..`},
	} {
		for _, skill := range []bot.Skill{bot.Easy, bot.Normal, bot.Hard} {
			for seed := range uint64(5) {
				if m := poseMatch(c.mode, skill, seed, c.picture); !runUntil(m, c.seconds*second, c.done) {
					t.Errorf("%v, seed %d: scenario %q timed out:\n%s", skill, seed, c.name, simtest.RenderWorld(&m.World))
				}
			}
		}
	}
}

func TestBotPrefersBreachToDetour(t *testing.T) {
	m := poseMatch(sim.CaptureTheFlag, bot.Normal, 1, `
		a.0...##...b.
		......##.....
		......##.....
		......##.....
		.............
		.............`)
	hasLeftRow := func(w *sim.World) bool { return w.Tanks[0].Position.Y != 0 }
	runUntil(m, 5*second, func(w *sim.World) bool { return hasLeftRow(w) || w.Flags[1].Carried })
	if !m.World.Flags[1].Carried || hasLeftRow(&m.World) {
		t.Errorf("unexpected final state:\n%s", simtest.RenderWorld(&m.World))
	}
}

func TestBotCollectsDrop(t *testing.T) {
	m := poseMatch(sim.Deathmatch, bot.Normal, 1, `
		......0.............1.
		......................`)
	m.World.Drops[0] = sim.Drop{Kind: sim.Star, Position: sim.Cell{X: 2}, RemainingTime: 20 * second}
	m.World.Tanks[1].Shield = math.MaxUint8
	if !runUntil(m, second, func(w *sim.World) bool { return w.Players[0].Stars == 1 }) {
		t.Errorf("unexpected final state:\n%s", simtest.RenderWorld(&m.World))
	}
}

func TestHigherSkillSurvivesMoreShots(t *testing.T) {
	for name, c := range map[string]struct {
		picture string
		reload  sim.Timer
	}{
		"by dodging":    {"..~~~~~~~~.. ..~~~~~~~~.. 0.~~~~~~~~1. ..~~~~~~~~.. ..~~~~~~~~.. ..~~~~~~~~..", 5 * second},
		"by cancelling": {"0.~~~~~~~~1. ..~~~~~~~~..", 0},
	} {
		countSurvivals := func(skill bot.Skill) (n int) {
			for seed := range uint64(50) {
				m := poseMatch(sim.Deathmatch, skill, seed, c.picture)
				w := &m.World
				// The opponent is shielded, so the bot fires only to cancel the shot.
				w.Tanks[0].Reload, w.Tanks[1].Shield = c.reload, 5*second
				w.GetShots(1)[0] = w.MakeShot(1, w.Tanks[1].Position, sim.Left)
				if !runUntil(m, second, func(w *sim.World) bool { return w.Kills > 0 }) {
					n++
				}
			}
			return n
		}
		if easy, hard := countSurvivals(bot.Easy), countSurvivals(bot.Hard); hard < 45 || easy > 35 {
			t.Errorf("%s, of 50 shots an easy bot survived %d and a hard one %d", name, easy, hard)
		}
	}
}

func TestCorridorDuelTerminates(t *testing.T) {
	for _, skill := range []bot.Skill{bot.Easy, bot.Normal, bot.Hard} {
		for seed := range uint64(10) {
			r := sim.Round{Mode: sim.Deathmatch, Level: simtest.ParseLevel("0...------...1. ....------.....")}
			m := simtest.NewMatch(r, seed, skill, skill)
			if !runUntil(m, 20*second, func(w *sim.World) bool { return w.Kills > 0 }) {
				t.Errorf("%v, seed %d: no kill", skill, seed)
			}
		}
	}
}

// Rollback passes a bot earlier worlds, and a new round passes a field of another size.
func TestBotToleratesDiscontinuousWorlds(t *testing.T) {
	large := simtest.NewMatch(simtest.MakeRound(sim.Deathmatch), 1, bot.Hard, bot.Hard)
	m := poseMatch(sim.Deathmatch, bot.Hard, 1, "0.@@.. ..@@.. ....1. ......")
	smallWorld := m.World
	for range 10 * second {
		large.Step()
		m.World = large.World
		m.Step()
		m.World = smallWorld
		m.Step()
	}
	if !runUntil(m, 3*second, hasKill) {
		t.Errorf("unexpected final state:\n%s", simtest.RenderWorld(&m.World))
	}
}

// countSeeds returns the number of seeds below 20 for which trial returns true.
func countSeeds(succeeds func(seed uint64) bool) (count int) {
	for seed := range uint64(20) {
		if succeeds(seed) {
			count++
		}
	}
	return count
}

func TestHardBotCountersWeapons(t *testing.T) {
	for name, c := range map[string]struct {
		picture string
		arm     func(w *sim.World)
	}{
		"mine in a corridor": {"0.........@@ ..........@@ @@@@@@@@..1. @@@@@@@@....", func(w *sim.World) {
			w.Mines[0] = sim.Mine{RemainingTime: 30 * second, Position: sim.Cell{X: 4}, Owner: 1}
		}},
		"laser": {"..~~~~.. ..~~~~.. 0.~~~~1. ..~~~~.. ..~~~~.. ..~~~~..", func(w *sim.World) {
			t := &w.Tanks[1]
			t.Facing, t.Weapon, t.Ammo, t.FireBufferTimer, t.Shield = sim.Left, sim.Laser, 1, 2, second
		}},
	} {
		wins := countSeeds(func(seed uint64) bool {
			m := poseMatch(sim.Deathmatch, bot.Hard, seed, c.picture)
			c.arm(&m.World)
			return runUntil(m, 6*second, hasKill) && m.World.Players[0].Deaths == 0
		})
		if wins < 18 {
			t.Errorf("%s: the bot won %d of 20 trials, expected at least 18", name, wins)
		}
	}
}

func TestBotUsesWeaponToHitCoveredOpponent(t *testing.T) {
	for _, c := range []struct {
		weapon  sim.DropKind
		cause   sim.Cause
		picture string
	}{
		{sim.Ricochet, sim.ByRicochet, "0.~~~~ ..~~~~ @@@@~~ @@@@1. @@@@.."},
		{sim.Laser, sim.ByLaser, "0.####1. ..####.."},
	} {
		m := poseMatch(sim.Deathmatch, bot.Normal, 1, c.picture)
		m.World.Tanks[0].Weapon, m.World.Tanks[0].Ammo = c.weapon, 1
		if !runUntil(m, 2*second, hasKill) || m.World.Players[1].LastDeath.Cause != c.cause {
			t.Errorf("%v: unexpected final state:\n%s", c.weapon, simtest.RenderWorld(&m.World))
		}
	}
}
