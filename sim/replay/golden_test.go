package replay

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"tanks/sim"
	"tanks/sim/bot"
	"tanks/sim/internal/simtest"
)

var recordGolden = flag.Bool("record", false, "record the golden replays of this sim.RulesVersion; never once it is released")

func getGoldenPath(mode sim.Mode, version int) string {
	return filepath.Join("testdata", fmt.Sprintf("%v-%d.replay", mode, version))
}

// getFirstVersion returns the sim.RulesVersion that introduced mode.
func getFirstVersion(mode sim.Mode) int {
	if mode <= sim.CaptureTheFlag {
		return 1
	}
	return 2
}

func readGolden(t *testing.T, mode sim.Mode, version int) *Replay {
	t.Helper()
	data, err := os.ReadFile(getGoldenPath(mode, version))
	if err != nil {
		t.Fatal(err)
	}
	return mustRead(t, data)
}

// TestGoldenReplays fails when a change to the rules or the format would break
// the replays that players have kept.
func TestGoldenReplays(t *testing.T) {
	for _, mode := range simtest.Modes {
		if *recordGolden {
			data := playAllEventKinds(t, mode, minute/3).playEdgeCases().endRecording()
			if err := os.WriteFile(getGoldenPath(mode, sim.RulesVersion), data, 0o666); err != nil {
				t.Fatal(err)
			}
		}
		for version := getFirstVersion(mode); version <= sim.RulesVersion; version++ {
			path := getGoldenPath(mode, version)
			t.Run(filepath.Base(path), func(t *testing.T) {
				r := readGolden(t, mode, version)
				world, err := r.Verify()
				if err != nil {
					t.Fatalf("%v\nSee \"Changing the rules\" in docs/replays.md", err)
				}
				if !r.Ended || r.Mode != mode || r.Length < 3*minute || world.Kills == 0 {
					t.Errorf("it holds %d frames of %v with %d kills, ended %v", r.Length, r.Mode, world.Kills, r.Ended)
				}
			})
		}
	}
}

// A rule that no golden replay exercises could change without failing TestGoldenReplays.
func TestGoldenReplaysCoverEveryFeedKindAndCause(t *testing.T) {
	missing := map[string]bool{}
	for kind := sim.TankDestroyed; kind <= sim.BossArrived; kind++ {
		missing[fmt.Sprint("feed kind ", kind)] = true
	}
	for cause := range sim.ByDisconnect + 1 {
		missing[fmt.Sprint("cause ", cause)] = true
	}
	for drop := sim.Star; drop < sim.DropKindCount; drop++ {
		missing[fmt.Sprint("drop ", drop)] = true
	}
	for _, mode := range simtest.Modes {
		for p := readGolden(t, mode, sim.RulesVersion).Play(); p.Step(); {
			for _, entry := range p.World.Feed {
				if entry.Frame == p.World.Frame {
					delete(missing, fmt.Sprint("feed kind ", entry.Kind))
					delete(missing, fmt.Sprint("cause ", entry.Cause))
					delete(missing, fmt.Sprint("drop ", entry.Drop))
				}
			}
		}
	}
	if len(missing) > 0 {
		t.Errorf("not covered: %v", missing)
	}
}

// playBosses plays the start of each boss's stage, with a wave of one other enemy.
func (m *botMatch) playBosses() {
	round := simtest.MakeRound(sim.Coop)
	round.Level.Wave = round.Level.Wave[:1]
	for round.Stage = sim.BossInterval; round.Stage <= sim.CampaignStageCount; round.Stage += sim.BossInterval {
		m.world.Start(round)
		r := &m.world.Rules
		r.BossRearmInterval, r.DropInterval, m.world.DropTimer = sim.FramesPerSecond, 2*sim.FramesPerSecond, 1
		m.writeSnapshot("boss")
		m.playFrames(minute / 3)
	}
}

// playWeapons plays a round in which every tank starts with extra armor and a weapon with ample
// ammo, and the zone changes every second.
func (m *botMatch) playWeapons() {
	w := &m.world
	w.Start(simtest.MakeRound(w.Mode))
	w.Rules.ZoneInterval, w.Zone.Timer = sim.FramesPerSecond, min(w.Zone.Timer, sim.FramesPerSecond)
	for seat := range sim.MaxSeats {
		if t := &w.Tanks[seat]; t.State != sim.Gone {
			t.Armor, t.Weapon, t.Ammo = 10, sim.Mines+sim.DropKind(seat%3), 100
		}
	}
	m.writeSnapshot("weapons")
	m.playFrames(minute / 2)
}

// playEdgeCases plays two rounds on every terrain, with rules tuned to trigger rare cases: first
// with all seats occupied, then with one spawn and most players leaving.
func (m *botMatch) playEdgeCases() *botMatch {
	const second = sim.FramesPerSecond
	round := simtest.MakeRound(m.world.Mode)
	for seat := range sim.Seat(sim.MaxSeats) {
		m.joinBot(seat)
		m.bots[seat] = bot.New(seat, bot.Skill(seat%3), 3) // weaker bots drive onto mines
	}
	if round.Mode == sim.Coop {
		m.playBosses()
	} else {
		m.playWeapons()
	}
	m.world.Start(round)
	r := &m.world.Rules
	r.DropInterval, m.world.DropTimer, r.DropLifetime, r.Shovel, r.FlagReturnDelay = second, second, 4*second, 3*second, second
	r.ExtraLifeInterval, r.SteelStars, r.BaseArmor = 1000, 2, 3
	for kind := sim.Basic; kind <= sim.Armor; kind++ {
		r.TankSpecs[kind].WanderDuration, r.TankSpecs[kind].ChaseDuration = second, 3*second
	}
	m.writeSnapshot("all seats")
	m.playFrames(minute)

	round.Level.Spawns = round.Level.Spawns[:1]
	m.world.Start(round)
	r.TimeLimit, r.SpawnShield = minute/2, 0
	m.world.Players[0].Lives = 0
	m.writeSnapshot("one player")
	m.playFrames(5 * second)
	for seat := sim.Seat(1); seat < sim.MaxSeats; seat++ {
		m.stepFrame(sim.Event{Kind: sim.Leave, Seat: seat})
	}
	return m.playFrames(minute / 2)
}
