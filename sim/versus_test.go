package sim_test

import (
	"fmt"
	"math"
	"testing"

	. "tanks/sim"
)

func (s *fixture) assertWinners(expected string) {
	s.t.Helper()
	assertEqual(s.t, "phase", s.Phase, Over)
	assertEqual(s.t, "winners", fmt.Sprintf("%d", s.GetWinners()), expected)
}

func TestDeathmatchEndsAtScoreLimit(t *testing.T) {
	s := poseRound(t, Deathmatch, makeLane("2...1...0"))
	s.Rules.ScoreLimit = 2
	s.fireAndWait(idle, fireToward(Left))
	assertEqual(t, "winners so far", len(s.GetWinners()), 0)
	s.fireAndWait(idle, fireToward(Right))
	s.assertWinners("[1]")
	s.runUntil(s.IsPhaseDone)

	s.Start(Round{Mode: Deathmatch, Level: parseLevel(makeLane("0")), ScoreLimit: 7})
	assertEqual(t, "score in the next round", s.Players[1].Score, 0)
	assertEqual(t, "its limit", s.Rules.ScoreLimit, 7)
}

func TestWinnersAtTimeLimit(t *testing.T) {
	for _, c := range []struct {
		mode    Mode
		scores  [3]int32
		winners string
	}{
		{Deathmatch, [3]int32{1, 2, 0}, "[1]"},
		{Deathmatch, [3]int32{2, 1, 2}, "[0 2]"},
		{Deathmatch, [3]int32{1, 1, 1}, "[]"},
		{TeamBattle, [3]int32{1, 0, 9}, "[0 2]"},
		{CaptureTheFlag, [3]int32{1, 1, 9}, "[]"},
	} {
		s := startRound(t, Round{Mode: c.mode, Level: parseLevel(makeLane("0")), TimeLimit: 2 * second}, 3)
		for seat, score := range c.scores {
			s.Players[seat].Score = score
		}
		if c.mode.HasTeams() {
			copy(s.TeamScores[:], c.scores[:])
		}
		s.runFrames(2*second - 1)
		assertEqual(t, "time left", s.GetRemainingTime(), second)
		s.runFrames(second)
		s.assertWinners(c.winners)
	}
}

func TestBaseDestructionScoresAndRestartsPlay(t *testing.T) {
	const home = `
		A.#0.......1.#B.
		..#..........#..
		................
		................`
	s := poseRound(t, TeamBattle, home)
	s.Rules.ScoreLimit = 2
	destroyBase := func(score int32) {
		s.runUntil(s.isAlive(0))
		s.Tanks[0].Position, s.Tanks[1].Position = Cell{X: 9}.ToPoint(), Cell{X: 11, Y: 2}.ToPoint()
		s.runUntil(func() bool { return s.TeamScores[0] == score }, fireToward(Right))
	}
	destroyBase(1)
	s.assertPicture(`
		A.#.............
		..#.............
		................
		................`)
	s.applyEvents(Event{Kind: Join, Seat: 1, Team: 1})
	assertEqual(t, "state of a joiner before the restart", s.Tanks[1].State, Gone)
	s.runUntil(s.isAlive(0))
	s.assertPicture(home)
	assertEqual(t, "armour", s.Bases[1].Armor, 8)
	assertEqual(t, "deaths", s.Players[0].Deaths, 0)
	destroyBase(2)
	s.assertWinners("[0]")
}

func TestTeamCannotDamageOwnBase(t *testing.T) {
	s := poseRound(t, TeamBattle, makeLane("A.0.1.B"))
	s.fireAndWait(fireToward(Left), fireToward(Right))
	assertEqual(t, "armour", s.Bases[0].Armor+s.Bases[1].Armor, 2*s.Rules.BaseArmor)
}

func TestSimultaneousBaseDestructionsBothScore(t *testing.T) {
	s := poseRound(t, TeamBattle, makeLane("A.1.0.B"))
	s.Rules.ScoreLimit = 1
	s.runUntil(func() bool { return s.Phase == Over }, fireToward(Right), fireToward(Left))
	s.assertWinners("[]")
}

const flagPicture = `
	a...0...b...1...
	................`

func (s *fixture) takeFlag() {
	s.runUntil(func() bool { return s.Flags[1].Carried }, driveToward(Right))
	assertEqual(s.t, "feed entry", s.Feed[0], FeedEntry{Kind: FlagTaken, Frame: s.Frame, Team: 1})
}

func TestFlagCapture(t *testing.T) {
	s := poseRound(t, CaptureTheFlag, flagPicture)
	s.Rules.ScoreLimit = 1
	s.takeFlag()
	s.runUntil(func() bool { return s.Phase == Over }, driveToward(Left))
	s.assertWinners("[0]")
	s.assertPicture(`
		a0......b...1...
		................`)
	assertEqual(t, "captures", s.Players[0].Captures, 1)
}

func TestNoCaptureWhileOwnFlagIsAway(t *testing.T) {
	s := poseRound(t, CaptureTheFlag, flagPicture)
	s.takeFlag()
	s.Flags[0].Carried, s.Flags[0].Carrier = true, 1
	s.runFrames(3*second, driveToward(Left))
	assertEqual(t, "score", s.TeamScores[0], 0)
	s.applyEvents(Event{Kind: Leave, Seat: 1}) // which drops it
	assertEqual(t, "frames until the flag returns and the capture counts", 1+s.runUntil(func() bool { return s.TeamScores[0] == 1 }), 15*second)
	assertEqual(t, "feed entry", s.Feed[1], FeedEntry{Kind: FlagReturned, Frame: s.Frame, Actor: NoTank})
}

func TestDroppedFlagIsReturnedByItsTeam(t *testing.T) {
	s := poseRound(t, CaptureTheFlag, flagPicture)
	s.takeFlag()
	s.runFrames(11, driveToward(Left))
	s.fireAndWait(idle, fireToward(Left))
	s.assertPicture(`
		a....b......1...
		................`)
	s.runUntil(s.Flags[1].IsAtHome, idle, driveToward(Left))
	s.assertPicture(`
		a.....1.b.......
		................`)
}

func TestCountersSaturateOrWrap(t *testing.T) {
	s := poseRound(t, Coop, makeLane("0...E"))
	s.Frame, s.Kills, s.PhaseAge, s.Played = math.MaxUint32-2, math.MaxUint32, math.MaxUint32-2, math.MaxUint32-2
	p := &s.Players[0]
	p.Score, p.Kills, p.Lives = math.MaxInt32-1, math.MaxUint16, MaxLives
	s.fireAndWait(fireToward(Right))
	s.giveDrop(0, ExtraLife)
	s.assertPicture(makeLane("0"))
	assertEqual(t, "the frame count wrapped", s.Frame < second, true)
	assertEqual(t, "match kills", s.Kills, 0)
	assertEqual(t, "phase age", s.PhaseAge, math.MaxUint32)
	assertEqual(t, "score", p.Score, math.MaxInt32)
	assertEqual(t, "kills", p.Kills, math.MaxUint16)
	assertEqual(t, "lives", p.Lives, MaxLives)
	assertRoundTrip(t, s.World)
}
