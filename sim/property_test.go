package sim_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	. "tanks/sim"
	"tanks/sim/fixed"
	"tanks/sim/internal/simtest"
)

var propertySeeds = flag.Uint64("seeds", 60, "how many random matches the property tests play")

// makeRandomRound returns a round on a small level of random terrain. Its markers may be missing,
// overlapping, enclosed or outside the field.
func makeRandomRound(r *rand.Rand) Round {
	l := Level{Field: Field{Width: int8(r.IntN(24)), Height: int8(r.IntN(24))}}
	for range r.IntN(150) {
		l.Field.Cells[r.IntN(24)][r.IntN(24)] = Terrain(r.IntN(int(Ice) + 1))
	}
	cells := func(maxCount int) (cells []Cell) {
		for range r.IntN(maxCount + 1) {
			cells = append(cells, Cell{X: int8(r.IntN(26) - 1), Y: int8(r.IntN(26) - 1)})
		}
		return cells
	}
	l.Spawns, l.EnemySpawns, l.Bases, l.Flags = cells(9), cells(9), cells(3), cells(3)
	for range r.IntN(40) {
		l.Wave = append(l.Wave, Kind(r.IntN(KindCount+1)))
	}
	return Round{
		Mode: Mode(r.IntN(int(LastMode) + 1)), Difficulty: Difficulty(r.IntN(3)), Level: l,
		Stage: uint16(r.IntN(40)), LevelSeed: r.Uint64(), AISeed: r.Uint64(),
	}
}

// runRandomMatch plays random rounds with random inputs, events and drops, and calls check after each frame.
func runRandomMatch(t *testing.T, seed uint64, checkStep func(before, after *World) error) {
	r := rand.New(rand.NewPCG(seed, 0))
	var w World
	for seat := range Seat(MaxSeats) {
		w.Step(Inputs{}, Event{Kind: Join, Seat: seat, Team: Team(r.IntN(Teams))})
	}
	w.Start(makeRandomRound(r))
	var in Inputs
	for range 30 * second {
		if w.Phase > Playing {
			w.Start(makeRandomRound(r))
		}
		in[r.IntN(MaxSeats)] = Input(r.IntN(16)<<4 | r.IntN(9))
		var events []Event
		switch r.IntN(60) {
		case 0:
			events = []Event{{Kind: EventKind(r.IntN(3)), Seat: Seat(r.IntN(MaxSeats)), Team: Team(r.IntN(Teams))}}
		case 1, 2:
			w.Drops[0] = Drop{Kind: Star + DropKind(r.IntN(DropKindCount-1)), Position: w.Tanks[r.IntN(MaxSeats)].Position.ToCell(), RemainingTime: second}
		}
		before := w
		w.Step(in, events...)
		if err := checkStep(&before, &w); err != nil {
			t.Fatalf("seed %d, frame %d: %v in\n%s", seed, w.Frame, err, simtest.RenderWorld(&w))
		}
	}
	assertRoundTrip(t, &w)
}

func TestTanksNeverOverlapObstacles(t *testing.T) {
	for seed := range *propertySeeds {
		runRandomMatch(t, seed, func(_, w *World) error {
			for id := range w.Tanks {
				if w.Tanks[id].State == Gone {
					continue
				}
				box := w.Tanks[id].Position.GetBox()
				if w.Field.GetTerrainsUnder(box)&StopsTanks != 0 || w.OverlapsBase(box) {
					return fmt.Errorf("tank %d is in a wall or base", id)
				}
				for other := range id {
					if w.Tanks[other].State != Gone && box.Overlaps(w.Tanks[other].Position.GetBox()) {
						return fmt.Errorf("tank %d is in tank %d", id, other)
					}
				}
			}
			return nil
		})
	}
}

func TestShotsNeverTunnel(t *testing.T) {
	for seed := range *propertySeeds {
		runRandomMatch(t, seed, func(before, w *World) error {
			for i := range w.Shots {
				// A shot that has just bounced has not moved along its new heading.
				if s := &w.Shots[i]; s.Active && s.BounceCount <= before.Shots[i].BounceCount {
					if err := checkShotPath(before, w, s); err != nil {
						return fmt.Errorf("shot %d %w", i, err)
					}
				}
			}
			return nil
		})
	}
}

// checkShotPath validates the last frame's path of an active shot.
func checkShotPath(before, w *World, s *Shot) error {
	path := s.GetBox().Sweep(s.Heading.Opposite(), s.Speed)
	for traveled := fixed.Num(0); traveled <= s.Speed; traveled += ShotRadius {
		probe := Shot{Position: s.Position.Translate(s.Heading, -traveled)}
		// A shovel may build a wall on a shot, which is allowed to leave it.
		entered := w.Field.GetTerrainsUnder(probe.GetBox())&before.Field.GetTerrainsUnder(probe.GetBox())&StopsShots != 0
		start := Shot{Position: s.Position.Translate(s.Heading, -s.Speed)}
		if entered && before.Field.GetTerrainsUnder(start.GetBox())&StopsShots == 0 {
			return fmt.Errorf("passed a wall at %v", probe.Position)
		}
	}
	for id := range TankID(MaxTanks) {
		solid := w.Tanks[id].State == Alive && id != s.Owner && !(id.IsEnemy() && s.Owner.IsEnemy())
		if solid && path.Overlaps(w.Tanks[id].Position.GetBox()) {
			return fmt.Errorf("passed tank %d", id)
		}
	}
	if w.OverlapsBase(path) {
		return fmt.Errorf("passed a base at %v", s.Position)
	}
	return nil
}

// permuteSeats returns p with every reference to a seat s replaced by permutation[s].
func permuteSeats(p Player, permutation []int) Player {
	for victim, count := range p.Stats.KillsBySeat {
		p.Stats.KillsBySeat[permutation[victim]] = count
	}
	if killer := &p.LastDeath.Killer; p.LastDeath.Exists && !killer.IsEnemy() {
		*killer = TankID(permutation[*killer])
	}
	return p
}

// Exact ties are broken at random. Until the first one, permuting the seats must not change the
// outcome.
func TestStepIsInvariantUnderSeatPermutation(t *testing.T) {
	const crowdedPicture = `
		0.1.#2.3..
		....#.....
		..--..@...
		4.5-.6.7..
		..........
		...#......`
	compared := 0
	for seed := range *propertySeeds {
		r := rand.New(rand.NewPCG(seed, 1))
		mode := []Mode{Deathmatch, Survival, Hill}[seed%3]
		a, b, seatInB := poseRound(t, mode, crowdedPicture), poseRound(t, mode, crowdedPicture), r.Perm(MaxSeats)
		a.Rules.RespawnDelay, b.Rules.RespawnDelay = 60*second, 60*second
		for seat := range MaxSeats {
			a.Tanks[seat].Weapon, a.Tanks[seat].Ammo = []DropKind{NoDrop, Mines, Ricochet, Laser}[r.IntN(4)], 3
			b.Tanks[seatInB[seat]], b.Players[seatInB[seat]] = a.Tanks[seat], a.Players[seat]
		}
		var intentsA, intentsB [MaxSeats]Intent
		for range 10 * second {
			seat := r.IntN(MaxSeats)
			intentsA[seat] = Intent{Move: Move(r.IntN(9)), Fire: r.IntN(20) == 0}
			intentsB[seatInB[seat]] = intentsA[seat]
			randomState := a.LevelRandom
			a.runFrames(1, intentsA[:]...)
			b.runFrames(1, intentsB[:]...)
			if a.LevelRandom != randomState {
				break
			}
			for seat := range MaxSeats {
				if a.Tanks[seat] != b.Tanks[seatInB[seat]] || permuteSeats(a.Players[seat], seatInB) != b.Players[seatInB[seat]] {
					t.Fatalf("seed %d, frame %d: seat %d has a different state as seat %d", seed, a.Frame, seat, seatInB[seat])
				}
			}
			compared++
		}
	}
	if compared < int(*propertySeeds)*second {
		t.Errorf("only %d frames were compared", compared)
	}
}

// Unlike the fuzzer, this test accumulates mutations that the decoder accepts.
func TestAcceptedSnapshotsArePlayable(t *testing.T) {
	for _, mode := range simtest.Modes {
		w, r := makeMidRoundWorld(mode), rand.New(rand.NewPCG(uint64(mode), 2))
		for range *propertySeeds / 2 {
			snapshot, _ := w.MarshalBinary()
			var mutated World
			for range 100 {
				i := r.IntN(len(snapshot))
				previous := snapshot[i]
				if snapshot[i] = previous&0x80 | []byte{0, 1, 0x7f, byte(r.IntN(0x80))}[r.IntN(4)]; mutated.UnmarshalBinary(snapshot) != nil {
					snapshot[i] = previous
				}
			}
			assertPlayable(t, &mutated, snapshot)
		}
	}
}
