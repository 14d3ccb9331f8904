package sim_test

import (
	"testing"

	. "tanks/sim"
)

func TestRoundStartsWithCountdown(t *testing.T) {
	s := startRound(t, Round{Mode: Deathmatch, Level: parseLevel(makeLane("0"))}, 1)
	frames := 1 + s.runUntil(func() bool { return s.Phase == Playing }, Intent{Move: Drive(Right), Fire: true})
	assertEqual(t, "frames", frames, second)
	s.assertPicture(makeLane("0"))
	assertEqual(t, "state", s.Tanks[0].State, Alive)
	s.runFrames(1)
	assertEqual(t, "shots buffered during the countdown", s.countShots(), 0)
}

func TestRespawnGrantsShieldAndResetsStars(t *testing.T) {
	s := poseRound(t, Deathmatch, makeLane("0...1"))
	s.Players[1].Stars = 3
	s.fireAndWait(fireToward(Right))
	assertEqual(t, "feed entry", s.Feed[0], FeedEntry{Kind: TankDestroyed, Frame: s.Feed[0].Frame, Actor: 0, Victim: 1})
	assertEqual(t, "stars", s.Players[1].Stars, 0)
	s.runUntil(s.isAlive(1))
	s.fireAndWait(fireToward(Right))
	assertEqual(t, "deaths", s.Players[1].Deaths, 1)

	s.Tanks[1] = Tank{}
	s.runUntil(func() bool { return s.Tanks[1].State == Spawning })
	assertEqual(t, "Spawning duration", s.runUntil(s.isAlive(1)), 27)
	assertEqual(t, "frames of shield", s.runUntil(func() bool { return s.Tanks[1].Shield == 0 }), 3*second)
}

func TestSpawnAvoidsBasesAndTanks(t *testing.T) {
	l := parseLevel(`
		@@@@@@@@@@
		0.........
		..........`)
	l.Bases, l.EnemySpawns, l.Wave = l.Spawns, l.Spawns, []Kind{Basic}
	s := startRound(t, Round{Level: l}, 1)
	s.applyEvents(Event{Kind: Join, Seat: 1})
	s.runUntil(func() bool { return s.Tanks[MaxSeats].State == Spawning })
	s.assertPicture(`
		@@@@@@@@@@
		A.0.1.E...
		..........`)
}

func TestFallbackSpawnIsReachable(t *testing.T) {
	s := startRound(t, Round{Level: parseLevel(`
		..@0.##..
		..@..##..`)}, 1)
	s.applyEvents(Event{Kind: Join, Seat: 1})
	s.assertPicture(`
		..@0.##1.
		..@..##..`)
}

func TestSpawnRetriesWhileFieldIsFull(t *testing.T) {
	s := poseRound(t, Deathmatch, "0.. ...")
	s.applyEvents(Event{Kind: Join, Seat: 1})
	s.runFrames(3 * second)
	s.assertPicture("0.. ...")
	s.applyEvents(Event{Kind: Leave, Seat: 0})
	s.runFrames(second)
	s.assertPicture("1.. ...")
}

func TestDeathmatchSpawnMaximizesOpponentDistance(t *testing.T) {
	s := poseRound(t, Deathmatch, makeLane("0...1...2.......3"))
	s.applyEvents(Event{Kind: Leave, Seat: 1}, Event{Kind: Leave, Seat: 2}, Event{Kind: Leave, Seat: 3})
	s.applyEvents(Event{Kind: Return, Seat: 1})
	s.assertPicture(makeLane("0...............1"))
}

func TestTeamsSpawnOnTheirOwnSide(t *testing.T) {
	for seed := range uint64(20) {
		s := startRound(t, Round{Mode: CaptureTheFlag, Level: parseLevel(makeLane("0...2...............3...1")), LevelSeed: seed}, 8)
		for seat := range Seat(MaxSeats) {
			assertEqual(t, "on the right", s.Tanks[seat].Position.ToCell().X > 12, s.Players[seat].Team == 1)
		}
	}
}

func TestLeaveKeepsScoreAndJoinResetsIt(t *testing.T) {
	s := poseRound(t, Deathmatch, makeLane("0...1"))
	s.fireAndWait(fireToward(Right))
	s.applyEvents(Event{Kind: Leave, Seat: 0})
	s.runFrames(5 * second)
	assertEqual(t, "tank while away", s.Tanks[0], Tank{})
	s.applyEvents(Event{Kind: Return, Seat: 0})
	s.runUntil(s.isAlive(0))
	assertEqual(t, "score on return", s.Players[0].Score, 1)
	assertEqual(t, "deaths on return", s.Players[0].Deaths, 0)

	shot := s.Players[0].Shot
	s.applyEvents(Event{Kind: Join, Seat: 0})
	assertEqual(t, "new player", s.Players[0], Player{Seated: true, Present: true, Shot: shot})
}

func TestInvalidEventsAreIgnored(t *testing.T) {
	s := poseRound(t, Deathmatch, makeLane("0"))
	expected := *s.World
	expected.Step(Inputs{})
	s.applyEvents(Event{Kind: Return, Seat: 5}, Event{Kind: Leave, Seat: 6}, Event{Kind: Join, Seat: 200}, Event{Kind: 99})
	assertEqual(t, "difference", Diff(s.World, &expected), "")
}

func TestJoinBeforeFirstRound(t *testing.T) {
	var w World
	w.Step(Inputs{}, Event{Kind: Join, Seat: 3, Team: 1})
	w.Start(Round{Mode: TeamBattle, Level: parseLevel(makeLane("0...1"))})
	assertEqual(t, "player", w.Players[3], Player{Seated: true, Present: true, Team: 1, Shot: FirstShotNumber})
	assertEqual(t, "position", w.Tanks[3].Position.ToCell(), Cell{X: 4})
}

func TestAnySeatCanPauseAndResume(t *testing.T) {
	s := poseRound(t, Deathmatch, makeLane("0.........1"))
	s.runFrames(1, fireToward(Right))
	s.applyEvents(Event{Kind: Pause, Seat: 1}, Event{Kind: Pause, Seat: 0})
	assertEqual(t, "paused by", s.PausedBy, 1)

	expected := *s.World
	s.runFrames(1, idle, fireToward(Left))
	s.runFrames(second, driveToward(Right))
	expected.Frame += second + 1
	expected.Players[1].Shot = expected.Players[1].Shot.Next()
	assertEqual(t, "change while paused", Diff(s.World, &expected), "")

	s.applyEvents(Event{Kind: Resume, Seat: 0})
	s.runFrames(second)
	assertEqual(t, "kills after resuming", s.Players[0].Kills, 1)
}
