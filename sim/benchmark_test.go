package sim_test

import (
	"testing"

	. "tanks/sim"
	"tanks/sim/internal/simtest"
)

// makeFullWave returns a world with eight players and sixteen enemies, and ten seconds of inputs.
// No tank is destroyed, so the load is constant.
func makeFullWave() (*World, []Inputs) {
	m := simtest.NewMatch(simtest.MakeRound(Coop), 1, mixedSkills...)
	w := &m.World
	w.Rules.SpawnShield, w.Bases[0].Armor = 100*second, 255
	for kind := Basic; kind <= Armor; kind++ {
		w.Rules.TankSpecs[kind].Armor = 255
	}
	for w.Wave.SpawnedCount < MaxEnemies {
		m.Step()
	}
	return recordInputs(m)
}

func TestStepDoesNotAllocate(t *testing.T) {
	for _, mode := range simtest.Modes {
		r := simtest.MakeRound(mode)
		r.Level.Spawns = r.Level.Spawns[:2] // so that spawning has to search
		m := simtest.NewMatch(r, 1, mixedSkills...)
		m.World.Rules.DropInterval, m.World.DropTimer = second/2, 1 // so that every weapon is used
		from := m.World
		var inputs []Inputs
		for range 30 * second {
			inputs = append(inputs, m.SampleInputs())
			m.World.Step(inputs[len(inputs)-1])
		}
		assertEqual(t, "allocations", testing.AllocsPerRun(1, func() {
			m.World = from
			for _, in := range inputs {
				m.World.Step(in, Event{Kind: Resume})
			}
		}), 0)
	}
}

// makeArmedBattle returns eight players on the hill who have mines, ricochets and lasers with
// unlimited ammo, and ten seconds of their inputs.
func makeArmedBattle() (*World, []Inputs) {
	m := simtest.NewMatch(simtest.MakeRound(Hill), 1, mixedSkills...)
	w := &m.World
	w.Rules.SpawnShield, w.Rules.HitShield, w.Rules.TankSpecs[PlayerTank].Armor = 0, 0, 255
	for s := range MaxSeats {
		t := &w.Tanks[s]
		t.Armor, t.Weapon, t.Ammo = 255, Mines+DropKind(s%3), 255
	}
	for range 10 * second {
		m.Step()
	}
	return recordInputs(m)
}

// recordInputs returns m's current world and the inputs of its next ten seconds.
func recordInputs(m *simtest.Match) (*World, []Inputs) {
	from := m.World
	inputs := make([]Inputs, 10*second)
	for i := range inputs {
		inputs[i] = m.SampleInputs()
		m.World.Step(inputs[i])
	}
	return &from, inputs
}

func BenchmarkStep(b *testing.B) {
	run := func(name string, makeWorld func() (*World, []Inputs)) {
		b.Run(name, func(b *testing.B) {
			from, inputs := makeWorld()
			var w World
			for i := 0; b.Loop(); i = (i + 1) % len(inputs) {
				if i == 0 {
					w = *from
				}
				w.Step(inputs[i])
			}
		})
	}
	run("wave", makeFullWave)
	run("weapons", makeArmedBattle)
}

func BenchmarkSnapshot(b *testing.B) {
	w, _ := makeFullWave()
	snapshot, _ := w.MarshalBinary()
	b.Run("append", func(b *testing.B) {
		for b.Loop() {
			snapshot, _ = w.AppendBinary(snapshot[:0])
		}
		b.ReportMetric(float64(len(snapshot)), "bytes")
	})
	b.Run("hash", func(b *testing.B) {
		for b.Loop() {
			w.Hash()
		}
	})
	b.Run("unmarshal", func(b *testing.B) {
		for b.Loop() {
			if err := w.UnmarshalBinary(snapshot); err != nil {
				b.Fatal(err)
			}
		}
	})
}
