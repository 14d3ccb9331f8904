package levels

import (
	"testing"

	"tanks/sim"
	"tanks/sim/bot"
)

// These benchmarks report statistics of the levels, not of the code's speed. Use -benchtime
// 100x for 100 rounds per level.

// playBotRound simulates one round with only bots, and stops after ten minutes of game time.
func playBotRound(b *testing.B, selection Selection, mode sim.Mode, stage, players int, skill bot.Skill, seed uint64) *sim.World {
	level, err := selection.BuildLevel(mode, stage, seed)
	if err != nil {
		b.Fatal(err)
	}
	w := new(sim.World)
	w.Start(sim.Round{Mode: mode, Level: level, Stage: uint16(stage), LevelSeed: seed, AISeed: seed})
	var (
		bots     []*bot.Bot
		joins    []sim.Event
		triggers [sim.MaxSeats]sim.Trigger
	)
	for seat := range sim.Seat(players) {
		bots = append(bots, bot.New(seat, skill, seed))
		joins = append(joins, sim.Event{Kind: sim.Join, Seat: seat, Team: sim.Team(seat % sim.Teams)})
	}
	for w.Step(sim.Inputs{}, joins...); w.Phase <= sim.Playing && w.Frame < 600*sim.FramesPerSecond; {
		var inputs sim.Inputs
		for seat, element := range bots {
			inputs[seat] = triggers[seat].Input(element.Decide(w), w.Players[seat].Shot)
		}
		w.Step(inputs)
	}
	return w
}

// metricSums accumulates each metric over the rounds of a benchmark.
type metricSums map[string]float64

func (t metricSums) addPercentage(name string, occurred bool) {
	if t[name] += 0; occurred {
		t[name] += 100
	}
}

func (t metricSums) reportMeans(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	for name, total := range t {
		b.ReportMetric(total/float64(b.N), name)
	}
}

// BenchmarkDifficulty runs one normal-skill bot on each stage, with no upgrades carried over.
func BenchmarkDifficulty(b *testing.B) {
	for _, entry := range append(ListBuiltin(sim.Coop), Entry{Name: RandomName, Stage: sim.CampaignStageCount + 1}) {
		b.Run(entry.Name, func(b *testing.B) {
			sum := metricSums{}
			for seed := uint64(0); b.Loop(); seed++ {
				w := playBotRound(b, Selection{}, sim.Coop, entry.Stage, 1, bot.Normal, seed)
				sum.addPercentage("%cleared", w.Phase == sim.Cleared)
				sum.addPercentage("%base-lost", w.Bases[0].Armor == 0)
				sum.addPercentage("%unfinished", w.Phase == sim.Playing)
				sum["deaths"] += float64(w.Players[0].Deaths)
				sum["seconds"] += float64(w.Frame) / sim.FramesPerSecond
			}
			sum.reportMeans(b)
		})
	}
}

// BenchmarkFairness runs four bots of equal skill on each arena. Odd and even spawns should
// have equal win rates.
func BenchmarkFairness(b *testing.B) {
	for _, mode := range Modes[1:] {
		for _, entry := range append(ListBuiltin(mode), Entry{Name: RandomName}) {
			b.Run(mode.String()+"/"+entry.Name, func(b *testing.B) {
				sum := metricSums{}
				for seed := uint64(0); b.Loop(); seed++ {
					w := playBotRound(b, Selection{Name: entry.Name}, mode, 1, 4, bot.Normal, seed)
					winners := w.GetWinners()
					sum.addPercentage("%first-side", len(winners) > 0 && winners[0]%sim.Teams == 0)
					sum.addPercentage("%second-side", len(winners) > 0 && winners[0]%sim.Teams == 1)
					sum.addPercentage("%timed-out", w.GetRemainingTime() == 0)
					sum["seconds"] += float64(w.Frame) / sim.FramesPerSecond
				}
				sum.reportMeans(b)
			})
		}
	}
}
