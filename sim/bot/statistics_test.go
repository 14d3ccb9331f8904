package bot_test

import (
	"flag"
	"slices"
	"testing"

	"tanks/levels"
	"tanks/sim"
	"tanks/sim/bot"
	"tanks/sim/internal/simtest"
)

var fullRun = flag.Bool("full", false, "measure the bots over hundreds of seeds")

// getSeedCount returns how many rounds a measurement plays.
func getSeedCount(quickCount, fullCount uint64) uint64 {
	if *fullRun {
		return fullCount
	}
	return quickCount
}

// loadArenaRound maps seeds to the built-in arenas, round robin.
func loadArenaRound(t *testing.T, mode sim.Mode, seed uint64) sim.Round {
	return loadBuiltinRound(t, mode, 1+int(seed)%len(levels.ListBuiltin(mode)))
}

func TestHigherSkillBotWinsDuels(t *testing.T) {
	for _, c := range []struct {
		mode   sim.Mode
		skills [2]bot.Skill // the stronger first
	}{
		{sim.Deathmatch, [2]bot.Skill{bot.Hard, bot.Easy}}, {sim.Deathmatch, [2]bot.Skill{bot.Hard, bot.Normal}},
		{sim.Deathmatch, [2]bot.Skill{bot.Normal, bot.Easy}},
		{sim.Survival, [2]bot.Skill{bot.Hard, bot.Easy}}, {sim.Hill, [2]bot.Skill{bot.Hard, bot.Easy}},
	} {
		rounds, wins := getSeedCount(10, 200), uint64(0)
		for seed := range rounds {
			strongerSeat := sim.Seat(seed / 10 % 2) // each arena from both seats
			r := loadArenaRound(t, c.mode, seed)
			r.ScoreLimit = int(getSeedCount(5, 0))
			winners := playRound(r, seed, c.skills[strongerSeat], c.skills[1-strongerSeat]).world.GetWinners()
			if len(winners) == 1 && winners[0] == strongerSeat {
				wins++
			}
		}
		t.Logf("%v: %v beats %v in %d of %d duels", c.mode, c.skills[0], c.skills[1], wins, rounds)
		if wins*100 < rounds*80 {
			t.Error("expected at least 80%")
		}
	}
}

func TestBotsDecideZoneModesOnEveryLevel(t *testing.T) {
	var selections []levels.Selection
	for _, entry := range slices.Concat(levels.ListBuiltin(sim.Coop), levels.ListBuiltin(sim.Deathmatch)) {
		selections = append(selections, levels.Selection{Name: entry.Name})
	}
	for range getSeedCount(4, 200) {
		selections = append(selections, levels.Selection{Name: levels.RandomName})
	}
	for seed, selection := range selections {
		for _, mode := range []sim.Mode{sim.Survival, sim.Hill} {
			r := loadRound(t, selection, mode, 1, uint64(seed))
			r.ScoreLimit = int(getSeedCount(3, 0))
			if w := playRound(r, uint64(seed), bot.Normal, bot.Normal).world; w.Phase != sim.Over || w.GetRemainingTime() == 0 {
				t.Errorf("%v on %s, seed %d: undecided at the time limit", mode, selection.Name, seed)
			}
		}
	}
}

func TestTwoHardBotsClearTheFirstStage(t *testing.T) {
	var s roundSummary
	for seed := range getSeedCount(10, 200) {
		s.addResult(playRound(loadBuiltinRound(t, sim.Coop, 1), seed, bot.Hard, bot.Hard))
	}
	t.Logf("cleared in %d of %d seeds", s.wins[0], s.roundCount)
	if s.wins[0]*100 < s.roundCount*90 {
		t.Error("expected at least 90%")
	}
}

func TestBotClearsFewerStagesInEachPartOfTheCampaign(t *testing.T) {
	partLength, seedCount := int(getSeedCount(8, 4)), getSeedCount(2, 100)
	wins := make([]int, sim.CampaignStageCount/partLength)
	for index := range sim.CampaignStageCount {
		r := loadBuiltinRound(t, sim.Coop, index+1)
		for seed := range seedCount {
			wins[index/partLength] += len(playRound(r, seed, bot.Normal).world.GetWinners())
		}
	}
	t.Logf("stages cleared in each part of %d stages, of %d attempts: %v", partLength, partLength*int(seedCount), wins)
	for i := 1; i < len(wins); i++ {
		if wins[i] >= wins[i-1] {
			t.Errorf("part %d is not harder than part %d", i+1, i)
		}
	}
}

func TestIdenticalBotsWinEquallyFromEverySeat(t *testing.T) {
	// Critical values of chi-squared at p = 0.001, by number of sides.
	limits := map[int]float64{2: 10.83, 4: 16.27, 8: 24.32}
	for _, c := range []struct {
		mode        sim.Mode
		bots, sides int
	}{
		{sim.Deathmatch, 2, 2}, {sim.Deathmatch, 4, 4}, {sim.Deathmatch, 8, 8},
		{sim.TeamBattle, 4, 2}, {sim.CaptureTheFlag, 4, 2}, {sim.Survival, 4, 4}, {sim.Hill, 4, 4},
	} {
		var s roundSummary
		for seed := range getSeedCount(30, 2000) {
			r := loadArenaRound(t, c.mode, seed)
			r.ScoreLimit = int(getSeedCount(1, 3))
			s.addResult(playRound(r, seed, repeatSkill(c.bots, bot.Normal)...))
		}
		wins, total, chiSquared := s.wins[:c.sides], 0.0, 0.0
		for _, n := range wins {
			total += float64(n)
		}
		for _, n := range wins {
			expected := total / float64(c.sides)
			chiSquared += (float64(n) - expected) * (float64(n) - expected) / expected
		}
		t.Logf("%v with %d bots: wins %v, chi-squared %.1f", c.mode, c.bots, wins, chiSquared)
		if !(chiSquared < limits[c.sides]) {
			t.Errorf("expected less than %v", limits[c.sides])
		}
	}
}

func TestBotsNeverStallOrHitOwnBase(t *testing.T) {
	const idleTimeout = 20 * second
	for _, mode := range simtest.Modes {
		var s roundSummary
		for seed := range getSeedCount(6, 500) {
			choice := levels.Selection{}
			if seed%2 == 1 {
				choice.Name = levels.RandomName
			}
			r := loadRound(t, choice, mode, 1+int(seed/2*7%sim.CampaignStageCount), seed)
			r.ScoreLimit = int(getSeedCount(2, 0))
			o := playRound(r, seed, repeatSkill(2+int(seed%7), bot.Skill(seed%3))...)
			if o.maxIdleFrames > idleTimeout || o.ownBaseHits > 0 || o.world.Phase == sim.Playing {
				t.Errorf("%v, seed %d: idle for %d frames, %d hits on own base, ended in phase %d",
					mode, seed, o.maxIdleFrames, o.ownBaseHits, o.world.Phase)
			}
			s.addResult(o)
		}
		t.Logf("%v: %d rounds, %d timed out, longest idle %d frames, %d hits on own base",
			mode, s.roundCount, s.timeoutCount, s.maxIdleFrames, s.ownBaseHits)
	}
}

// BenchmarkFrame times eight hard bots and the Step that follows them.
func BenchmarkFrame(b *testing.B) {
	run := func(name string, r sim.Round) {
		b.Run(name, func(b *testing.B) {
			var m *simtest.Match
			for seed := uint64(0); b.Loop(); m.Step() {
				if m == nil || !m.IsRunning() {
					seed++
					m = simtest.NewMatch(r, seed, repeatSkill(sim.MaxSeats, bot.Hard)...)
				}
			}
		})
	}
	for _, mode := range simtest.Modes {
		run(mode.String(), loadBuiltinRound(b, mode, 1))
	}
	largest := simtest.MakeRound(sim.CaptureTheFlag)
	largest.Level.Field.Width, largest.Level.Field.Height = sim.MaxCells, sim.MaxCells
	largest.Level.Flags[1] = sim.Cell{X: sim.MaxCells - 2, Y: sim.MaxCells - 2}
	run("largest", largest)
}
