package sim_test

import (
	"strings"
	"testing"

	. "tanks/sim"
	"tanks/sim/fixed"
	"tanks/sim/internal/simtest"
)

const second = FramesPerSecond

// fixture is a world under test. Package simtest defines the picture format.
type fixture struct {
	*World
	t        *testing.T
	triggers [MaxSeats]Trigger
}

// startRound starts r and joins players on alternating teams.
func startRound(t *testing.T, r Round, players int) *fixture {
	s := &fixture{World: new(World), t: t}
	s.Start(r)
	var joins []Event
	for seat := range Seat(players) {
		joins = append(joins, Event{Kind: Join, Seat: seat, Team: Team(seat % Teams)})
	}
	s.applyEvents(joins...)
	return s
}

// poseRound starts a round from picture; see simtest.PlaceTanks.
func poseRound(t *testing.T, mode Mode, picture string) *fixture {
	l := parseLevel(picture)
	l.Wave = []Kind{Basic}
	s := startRound(t, Round{Mode: mode, Level: l}, 0)
	simtest.PlaceTanks(s.World, &l)
	return s
}

func (s *fixture) placeEnemy(i int, kind Kind, at Point) *Tank {
	m := s.Rules.TankSpecs[kind]
	s.Tanks[MaxSeats+i] = Tank{State: Alive, Kind: kind, Position: at, Facing: Down, Armor: m.Armor, WanderTimer: m.WanderDuration, ChaseTimer: m.ChaseDuration}
	return &s.Tanks[MaxSeats+i]
}

func (s *fixture) applyEvents(events ...Event) { s.Step(Inputs{}, events...) }

// runFrames steps the world with a constant intent for each seat from 0.
func (s *fixture) runFrames(frames int, intents ...Intent) {
	for range frames {
		var in Inputs
		for seat, intent := range intents {
			in[seat] = s.triggers[seat].Input(intent, s.Players[seat].Shot)
		}
		s.Step(in)
	}
}

// runUntil steps the world until done returns true, and returns the frame count.
func (s *fixture) runUntil(done func() bool, intents ...Intent) int {
	s.t.Helper()
	frames := 0
	for ; !done(); frames++ {
		if frames > 300*second {
			s.t.Fatalf("condition not met before the timeout:\n%s", simtest.RenderWorld(s.World))
		}
		s.runFrames(1, intents...)
	}
	return frames
}

// fireAndWait runs one frame of intents, then steps until no shot is active and the tanks have
// reloaded.
func (s *fixture) fireAndWait(intents ...Intent) {
	s.t.Helper()
	s.runFrames(1, intents...)
	s.runUntil(func() bool { return s.countShots() == 0 })
	s.runFrames(int(s.Rules.TankSpecs[PlayerTank].Reload))
}

func (s *fixture) countShots() (n int) {
	for _, shot := range s.Shots {
		if shot.Active {
			n++
		}
	}
	return n
}

// giveDrop makes a seat collect a drop of the given kind.
func (s *fixture) giveDrop(seat Seat, kind DropKind) {
	s.Drops[0] = Drop{Kind: kind, Position: s.Tanks[seat].Position.ToCell(), RemainingTime: second}
	s.runFrames(1)
}

func (s *fixture) isAlive(id TankID) func() bool {
	return func() bool { return s.Tanks[id].State == Alive }
}

func (s *fixture) assertPicture(picture string) {
	s.t.Helper()
	if actual, expected := simtest.RenderWorld(s.World), strings.Join(strings.Fields(picture), "\n"); actual != expected {
		s.t.Errorf("got\n%s\nexpected\n%s", actual, expected)
	}
}

var idle Intent

func driveToward(d Direction) Intent { return Intent{Move: Drive(d)} }
func faceToward(d Direction) Intent  { return Intent{Move: Face(d)} }
func fireToward(d Direction) Intent  { return Intent{Move: Face(d), Fire: true} }

func assertEqual[T comparable](t *testing.T, label string, actual, expected T) {
	t.Helper()
	if actual != expected {
		t.Errorf("%s: got %v, expected %v", label, actual, expected)
	}
}

// assertNear checks a distance to within 0.01 tiles.
func assertNear(t *testing.T, label string, actual fixed.Num, hundredths int) {
	t.Helper()
	if expected := fixed.Ratio(hundredths, 100); (actual - expected).Abs() > fixed.One/100 {
		t.Errorf("%s: got %v, expected %v", label, actual, expected)
	}
}

// makeLane returns a picture one tank high, padded with open ground to 40 cells.
func makeLane(top string) string {
	return top + strings.Repeat(".", 40-len(top)) + " " + strings.Repeat(".", 40)
}

var parseLevel = simtest.ParseLevel
