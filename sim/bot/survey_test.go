package bot_test

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"tanks/levels"
	"tanks/sim"
	"tanks/sim/bot"
	"tanks/sim/internal/simtest"
)

var surveySeeds = flag.Int("survey", 0, "play this many seeds on every built-in level, and print the bots' results")

// roundResult holds the statistics of one round.
type roundResult struct {
	world       *sim.World
	ownBaseHits int // hits by bots on their own base
	// maxIdleFrames is the longest time for which a tank stayed within one tile of a position
	// without firing or waiting for an objective.
	maxIdleFrames sim.Frame
}

const roundTimeout = 10 * 60 * second

func playRound(r sim.Round, seed uint64, skills ...bot.Skill) roundResult {
	m := simtest.NewMatch(r, seed, skills...)
	w := &m.World
	o := roundResult{world: w}
	var anchor [sim.MaxSeats]sim.Point
	var idle [sim.MaxSeats]sim.Frame
	for m.IsRunning() && w.Played < roundTimeout {
		m.Step()
		for _, n := range w.Feed {
			hit := n.Kind == sim.BaseHit || n.Kind == sim.BaseDestroyed
			if hit && n.Frame == w.Frame && !n.Actor.IsEnemy() && w.Players[n.Actor].Team == n.Team {
				o.ownBaseHits++
			}
		}
		for s := range skills {
			t := &w.Tanks[s]
			waitsWithFlag := w.Flags[w.Players[s].Team.GetOpponent()].IsCarriedBy(sim.TankID(s)) && !w.Flags[w.Players[s].Team].IsAtHome()
			holdsHill := w.Mode == sim.Hill && w.Zone.Bounds.ContainsTank(t.Position)
			if idle[s]++; t.State != sim.Alive || holdsHill || t.Reload > 0 || waitsWithFlag || t.Position.MeasureDistance(anchor[s]) > 2*sim.CellSize {
				anchor[s], idle[s] = t.Position, 0
			}
			o.maxIdleFrames = max(o.maxIdleFrames, idle[s])
		}
	}
	return o
}

// loadBuiltinRound returns a round on a mode's built-in levels or, past their end in co-op, a generated one.
func loadBuiltinRound(tb testing.TB, mode sim.Mode, stage int) sim.Round {
	return loadRound(tb, levels.Selection{}, mode, stage, 0)
}

func loadRound(tb testing.TB, c levels.Selection, mode sim.Mode, stage int, seed uint64) sim.Round {
	tb.Helper()
	level, err := c.BuildLevel(simtest.GetLevelMode(mode), stage, seed)
	if err != nil {
		tb.Fatal(err)
	}
	return sim.Round{Mode: mode, Level: level, Stage: uint16(stage)}
}

func repeatSkill(n int, skill bot.Skill) []bot.Skill { return slices.Repeat([]bot.Skill{skill}, n) }

// roundSummary aggregates round results.
type roundSummary struct {
	roundCount, timeoutCount, ownBaseHits int
	wins                                  [sim.MaxSeats]int
	playedFrames, maxIdleFrames           sim.Frame
	deathCount                            int
}

func (s *roundSummary) addResult(o roundResult) {
	s.roundCount++
	for _, seat := range o.world.GetWinners() {
		s.wins[seat]++
	}
	if o.world.Phase == sim.Playing || o.world.Mode != sim.Coop && o.world.GetRemainingTime() == 0 {
		s.timeoutCount++
	}
	for _, p := range o.world.Players {
		s.deathCount += int(p.Deaths)
	}
	s.ownBaseHits += o.ownBaseHits
	s.playedFrames += o.world.Played
	s.maxIdleFrames = max(s.maxIdleFrames, o.maxIdleFrames)
}

// TestSurvey is a tool for level design. It fails only if a bot harms its own base.
func TestSurvey(t *testing.T) {
	if *surveySeeds == 0 {
		t.Skip("run with -v -survey SEEDS")
	}
	for _, c := range []struct {
		mode  sim.Mode
		bots  int
		skill bot.Skill
	}{
		{sim.Coop, 1, bot.Normal}, {sim.Coop, 2, bot.Hard}, {sim.Coop, 8, bot.Normal},
		{sim.Deathmatch, 2, bot.Hard}, {sim.Deathmatch, 8, bot.Normal},
		{sim.TeamBattle, 2, bot.Hard}, {sim.TeamBattle, 6, bot.Normal},
		{sim.CaptureTheFlag, 2, bot.Hard}, {sim.CaptureTheFlag, 6, bot.Normal},
		{sim.Survival, 2, bot.Hard}, {sim.Survival, 8, bot.Normal},
		{sim.Hill, 2, bot.Hard}, {sim.Hill, 8, bot.Normal},
	} {
		t.Run(fmt.Sprintf("%v/%d-%v", c.mode, c.bots, c.skill), func(t *testing.T) {
			reportLevel := func(title string, round func(seed uint64) sim.Round) {
				var s roundSummary
				for seed := range uint64(*surveySeeds) {
					s.addResult(playRound(round(seed), seed, repeatSkill(c.bots, c.skill)...))
				}
				t.Logf("%-16s wins %3d  timed out %2d  mean %3d s  deaths %4.1f  longest idle %2d s", title, s.wins[:c.bots],
					s.timeoutCount, int(s.playedFrames)/s.roundCount/second, float64(s.deathCount)/float64(s.roundCount), s.maxIdleFrames/second)
				if s.ownBaseHits > 0 {
					t.Errorf("%s: bots hit their own base %d times", title, s.ownBaseHits)
				}
			}
			for i := range levels.ListBuiltin(c.mode) {
				r := loadBuiltinRound(t, c.mode, i+1)
				reportLevel(r.Level.Title, func(uint64) sim.Round { return r })
			}
			reportLevel("(generated)", func(seed uint64) sim.Round {
				return loadRound(t, levels.Selection{Name: levels.RandomName}, c.mode, 5, seed)
			})
		})
	}
}
