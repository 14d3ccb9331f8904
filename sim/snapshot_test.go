package sim_test

import (
	"reflect"
	"strings"
	"testing"

	. "tanks/sim"
	"tanks/sim/bot"
	"tanks/sim/fixed"
	"tanks/sim/internal/simtest"
)

var mixedSkills = []bot.Skill{bot.Hard, bot.Normal, bot.Easy, bot.Hard, bot.Normal, bot.Easy, bot.Hard, bot.Normal}

// assertRoundTrip encodes and decodes w, checks that the result is equal, and returns it.
func assertRoundTrip(t testing.TB, w *World) *World {
	t.Helper()
	snapshot, _ := w.MarshalBinary()
	restored := new(World)
	if err := restored.UnmarshalBinary(snapshot); err != nil {
		t.Fatalf("frame %d: %v", w.Frame, err)
	}
	if *restored != *w {
		t.Fatalf("frame %d: restored with %s", w.Frame, Diff(restored, w))
	}
	return restored
}

// makeMidRoundWorld returns the world after 17 seconds of a round between eight bots.
func makeMidRoundWorld(mode Mode) *World {
	m := simtest.NewMatch(simtest.MakeRound(mode), 1, mixedSkills...)
	for range 17 * second {
		m.Step()
	}
	return &m.World
}

func TestSnapshotRoundTripsAtEveryFrame(t *testing.T) {
	for _, mode := range simtest.Modes {
		m := simtest.NewMatch(simtest.MakeRound(mode), 2, mixedSkills...)
		restored := assertRoundTrip(t, &m.World)
		for range 40 * second {
			in := m.SampleInputs()
			m.World.Step(in)
			restored.Step(in)
			if restored = assertRoundTrip(t, restored); restored.Hash() != m.World.Hash() {
				t.Fatalf("%v, frame %d: %s", mode, restored.Frame, Diff(restored, &m.World))
			}
		}
	}
}

func TestUnstartedWorldRoundTrips(t *testing.T) {
	var w World
	assertRoundTrip(t, &w)
	w.Step(Inputs{0xf1}, Event{Kind: Join, Seat: 2}, Event{Kind: Pause})
	assertRoundTrip(t, &w)
}

// A field that serialize omits would be missing from the hash and from a joiner's snapshot.
func TestEveryFieldAffectsHash(t *testing.T) {
	w := makeMidRoundWorld(Coop)
	w.Tanks[0], w.Tanks[MaxSeats] = Tank{State: Alive}, Tank{State: Alive, Kind: Basic}
	w.Shots[0], w.Shots[2*MaxSeats] = Shot{Active: true}, Shot{Active: true}
	w.Flags[0].Exists, w.Drops[0].Kind, w.Blasts[0].RemainingTime = true, Star, 2
	w.Mines[0], w.Players[0].LastDeath.Exists = Mine{RemainingTime: 2, Owner: MaxSeats, OwnerKind: Basic}, true
	hash := w.Hash()

	// reached reports, for each field below v, whether changing it in any element changes the hash.
	reached := map[string]bool{}
	var visit func(path string, v reflect.Value)
	visit = func(path string, v reflect.Value) {
		switch {
		case v.Kind() == reflect.Array:
			for i := range min(v.Len(), 2*MaxSeats+1) {
				visit(path, v.Index(i))
			}
		case v.Kind() == reflect.Struct && v.Field(0).CanSet():
			for i := range v.NumField() {
				visit(path+"."+v.Type().Field(i).Name, v.Field(i))
			}
		case !reached[path]:
			previous := reflect.ValueOf(v.Interface())
			switch {
			case !v.IsZero():
				v.SetZero()
			case v.CanInt():
				v.SetInt(1)
			case v.CanUint():
				v.SetUint(1)
			default:
				v.SetBool(true)
			}
			reached[path] = w.Hash() != hash
			v.Set(previous)
		}
	}
	visit("World", reflect.ValueOf(w).Elem())
	for path, ok := range reached {
		if !ok {
			t.Errorf("%s is not in the snapshot", path)
		}
	}
}

func TestLargestSnapshotFitsMaxSnapshotBytes(t *testing.T) {
	r := simtest.MakeRound(Coop)
	r.Level.Field.Width, r.Level.Field.Height, r.Level.Wave = MaxCells, MaxCells, make([]Kind, MaxWave)
	var w World
	w.Start(r)
	corner := Cell{X: MaxCells - 2, Y: MaxCells - 2}.ToPoint()
	for id := range TankID(MaxTanks) {
		w.Tanks[id] = Tank{State: Alive, Position: corner, Shield: 1 << 15, WanderTimer: 1 << 15, ChaseTimer: 1 << 15, SlideDistance: fixed.One}
		shot := w.MakeShot(id, corner, Up)
		*w.GetShots(id) = [2]Shot{shot, shot}
	}
	for i := range w.Mines {
		w.Mines[i] = Mine{RemainingTime: 1 << 15, ArmTimer: 1 << 15, Owner: MaxSeats, OwnerKind: Boss}
	}
	if snapshot, _ := w.MarshalBinary(); len(snapshot) > MaxSnapshotBytes*3/4 {
		t.Errorf("%d bytes exceeds 75%% of MaxSnapshotBytes", len(snapshot))
	}
}

func TestInvalidSnapshotIsRejectedAtomically(t *testing.T) {
	w := makeMidRoundWorld(Coop)
	valid, _ := w.MarshalBinary()
	assertRejected := func(snapshot []byte, substring string) {
		t.Helper()
		target := *w
		if err := target.UnmarshalBinary(snapshot); err == nil || !strings.Contains(err.Error(), substring) {
			t.Errorf("got %v, expected an error with %q", err, substring)
		}
		assertEqual(t, "world unchanged", target == *w, true)
	}
	assertRejected(nil, "empty")
	for n := 1; n < len(valid); n++ {
		assertRejected(valid[:n], "truncated")
	}
	assertRejected(append(valid[:len(valid):len(valid)], 0), "trailing bytes")
	assertRejected(append([]byte{99}, valid[1:]...), "version 99")
	for _, corrupt := range []func(*World){
		func(w *World) { w.Tanks[0] = Tank{State: Alive, Position: Point{X: -1}} },
		func(w *World) { w.Tanks[0] = Tank{State: Alive, Position: Cell{Y: w.Field.Height - 1}.ToPoint()} },
		func(w *World) { w.Tanks[0] = Tank{State: Alive, Facing: 4} },
		func(w *World) { w.Players[0].Team = 2 },
		func(w *World) { w.Players[0].Shot = 0 },
		func(w *World) { w.Field.Cells[0][0] = Ice + 1 },
		func(w *World) { w.Spawns.Count = 0 },
		func(w *World) { w.Zone.Next.Max.X = w.Field.Width + 1 },
		func(w *World) { w.Version, w.Mode = 1, Hill },
		func(w *World) { w.Rules.WaveScalings[0].MaxActive = MaxEnemies + 1 },
	} {
		invalid := *w
		corrupt(&invalid)
		snapshot, _ := invalid.MarshalBinary()
		assertRejected(snapshot, "invalid snapshot")
	}
}

// Every accepted snapshot must be playable and lead to valid snapshots.
func FuzzSnapshot(f *testing.F) {
	for _, mode := range simtest.Modes {
		snapshot, _ := makeMidRoundWorld(mode).MarshalBinary()
		f.Add(snapshot, []byte{0x21, 0x32, 0x43, 0x54, 0x68})
	}
	f.Fuzz(func(t *testing.T, snapshot, inputs []byte) {
		var w World
		if w.UnmarshalBinary(snapshot) == nil {
			assertPlayable(t, &w, inputs)
		}
	})
}

func assertPlayable(t *testing.T, w *World, inputs []byte) {
	playerBot := bot.New(0, bot.Hard, 1)
	var trigger Trigger
	for _, b := range inputs[:min(len(inputs), 100)] {
		in := Inputs{trigger.Input(playerBot.Decide(w), w.Players[0].Shot)}
		for seat := 1; seat < MaxSeats; seat++ {
			in[seat] = Input(int(b) * seat)
		}
		w.Step(in)
		w.GetWinners()
	}
	assertRoundTrip(t, w)
	w.Start(simtest.MakeRound(w.Mode))
	assertRoundTrip(t, w)
}

func TestDiffReportsFirstDifference(t *testing.T) {
	var a World
	for expected, change := range map[string]func(*World){
		"":                                   func(*World) {},
		"Tanks[3].Position.X: 4.5 != 0":      func(w *World) { w.Tanks[3].Position.X, w.Feed[0].Frame = 9*fixed.Half, 1 },
		"Mode: ctf != coop":                  func(w *World) { w.Mode = CaptureTheFlag },
		"AIRandom.lo: 7 != 0":                func(w *World) { w.AIRandom.Seed(0, 7) },
		"Field.Cells[2][1]: 1 != 0":          func(w *World) { w.Field.Cells[2][1] = Brick },
		"Shots[0].Speed: 0.00002 != 0":       func(w *World) { w.Shots[0].Speed = 1 },
		"Rules.OwnBaseDamage: true != false": func(w *World) { w.Rules.OwnBaseDamage = true },
	} {
		b := a
		change(&b)
		assertEqual(t, "difference", Diff(&b, &a), expected)
	}
}

func TestEnumTextRoundTrips(t *testing.T) {
	for _, expected := range simtest.Modes {
		var actual Mode
		text, _ := expected.MarshalText()
		if err := actual.UnmarshalText([]byte(strings.ToUpper(string(text)))); err != nil || actual != expected {
			t.Errorf("%s was parsed as %v, %v", text, actual, err)
		}
	}
	var skill bot.Skill
	if err := skill.UnmarshalText([]byte("hard")); err != nil || skill != bot.Hard || bot.Easy.String() != "easy" {
		t.Errorf("hard was parsed as %v, %v", skill, err)
	}
	assertEqual(t, "error", skill.UnmarshalText([]byte("x")).Error(), `"x" is not one of normal, easy, hard`)
}
