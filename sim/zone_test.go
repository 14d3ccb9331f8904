package sim_test

import (
	"strings"
	"testing"

	. "tanks/sim"
	"tanks/sim/fixed"
	"tanks/sim/internal/simtest"
)

const zonePicture = `
	0.................1.
	....................
	....................
	....................
	....................
	....................
	....................
	....................
	2...................
	....................`

var centerCell = Cell{X: 9, Y: 4}

// assertZone compares Zone.Bounds with a picture in which + marks its cells.
func (s *fixture) assertZone(picture string) {
	s.t.Helper()
	assertEqual(s.t, "zone", "\n"+simtest.RenderArea(&s.Field, s.Zone.Bounds), "\n"+strings.Join(strings.Fields(picture), "\n"))
}

func (s *fixture) isOver() bool { return s.Phase == Over }

func TestSafeAreaShrinksToTheCenterAndVanishes(t *testing.T) {
	s := poseRound(t, Survival, zonePicture)
	s.Rules.ZoneDamageInterval = 100 * second
	assertEqual(t, "frames until the first shrink", s.runUntil(func() bool { return s.Zone.ShrinkCount == 1 }), 10*second)
	assertEqual(t, "feed entry", s.Feed[0].Kind, ZoneClosing)
	s.runFrames(3*6*second - 1)
	announced := s.Zone.Next
	s.runFrames(1)
	assertEqual(t, "bounds", s.Zone.Bounds, announced)
	s.assertZone("...................." + strings.Repeat(" ...++++++++++++++...", 8) + " ....................")
	s.runFrames(4 * 6 * second)
	const margin = " .................... .................... "
	s.assertZone(margin + strings.Repeat(" .......++++++.......", 6) + margin)
	s.runFrames(6 * second)
	assertEqual(t, "empty", s.Zone.Bounds.IsEmpty(), true)
}

func TestZoneIsReachableWhenTheCenterIsNot(t *testing.T) {
	s := poseRound(t, Hill, `
		0.....@@@@@@@@@@@@@@
		......@@@@@@@@@@@@@@`)
	s.assertZone(`
		..++++++............
		..++++++............`)
}

func TestZoneDamagesThroughShield(t *testing.T) {
	s := poseRound(t, Survival, zonePicture)
	s.Tanks[0].Position, s.Tanks[1].Shield, s.Tanks[2].Armor = centerCell.ToPoint(), 100*second, 2
	s.runUntil(func() bool { return s.Tanks[1].Armor == 4 })
	assertEqual(t, "frames until the last hit", s.runUntil(s.isOver), 4*second)
	s.assertWinners("[0]")
	assertEqual(t, "death", s.Players[1].LastDeath, Death{Exists: true, Frame: s.Frame, Position: Cell{X: 18}.ToPoint(), Killer: NoTank, Cause: ByZone})
	assertEqual(t, "scores", [3]int32{s.Players[0].Score, s.Players[1].Score, s.Players[2].Score}, [3]int32{2, 1, 0})
}

func TestSurvivalEndsInDrawWhenTheLastTanksDieTogether(t *testing.T) {
	s := poseRound(t, Survival, "0.1. ....")
	s.runUntil(s.isOver)
	s.assertWinners("[]")
	assertEqual(t, "survivors", s.CountSurvivors(), 0)
	assertEqual(t, "ended before the time limit", s.GetRemainingTime() > 0, true)
}

func TestSurvivalHasOneLifeOfFiveHits(t *testing.T) {
	s := poseRound(t, Survival, makeLane("0.1...............2"))
	s.runFrames(second, fireToward(Right))
	assertEqual(t, "armor after one second of fire", s.Tanks[1].Armor, 4)
	assertEqual(t, "feed entry", s.Feed[0], FeedEntry{Kind: TankHit, Frame: s.Feed[0].Frame, Victim: 1, Count: 4})
	s.runUntil(func() bool { return s.IsEliminated(1) }, fireToward(Right))
	assertEqual(t, "hits", s.Players[0].Stats.HitCount, 5)
	assertEqual(t, "feed entry before the two of the victim", s.Feed[2].Kind, NoFeedEntry)
	s.applyEvents(Event{Kind: Join, Seat: 1}, Event{Kind: Join, Seat: 3})
	s.runFrames(3 * second)
	s.assertPicture(makeLane("0.................2"))
	_, respawns := s.GetRespawnTime(1)
	assertEqual(t, "respawns", respawns, false)
}

func TestSurvivalAdmitsPlayersUntilTheFirstShrink(t *testing.T) {
	s := startRound(t, Round{Mode: Survival, Level: parseLevel(zonePicture)}, 1)
	s.runFrames(10 * second)
	s.applyEvents(Event{Kind: Join, Seat: 1})
	s.runFrames(second)
	s.applyEvents(Event{Kind: Join, Seat: 2})
	s.runFrames(second)
	assertEqual(t, "survivors", s.CountSurvivors(), 2)
	assertEqual(t, "late joiner is eliminated", s.IsEliminated(2), true)
	assertEqual(t, "phase", s.Phase, Playing)
}

func TestSurvivalKeepsDisconnectedTankForTenSeconds(t *testing.T) {
	s := poseRound(t, Survival, "0.1. ....")
	for _, rejoin := range []EventKind{Return, Join} {
		s.applyEvents(Event{Kind: Leave, Seat: 1})
		s.runFrames(9 * second)
		s.applyEvents(Event{Kind: rejoin, Seat: 1})
		s.runFrames(2 * second)
		s.assertPicture("0.1. ....")
		assertEqual(t, "eliminated", s.IsEliminated(1), false)
	}
	s.applyEvents(Event{Kind: Leave, Seat: 1})
	assertEqual(t, "frames until Over", 1+s.runUntil(s.isOver), 10*second)
	s.assertWinners("[0]")
	assertEqual(t, "cause", s.Players[1].LastDeath.Cause, ByDisconnect)
}

func TestHillScoresOnlyForASoleOccupant(t *testing.T) {
	s := poseRound(t, Hill, zonePicture)
	s.Rules.ScoreLimit = 4
	s.Tanks[1].Position = centerCell.ToPoint()
	s.runFrames(second)
	assertEqual(t, "feed entry", s.Feed[0], FeedEntry{Kind: ZoneCaptured, Frame: s.Frame, Actor: 1})
	s.runFrames(second + second/2)
	s.Tanks[0].Position = centerCell.ToPoint().Translate(Left, fixed.One)
	s.runFrames(5 * second)
	assertEqual(t, "occupants", s.Zone.OccupantCount, 2)
	assertEqual(t, "scores while contested", [2]int32{s.Players[0].Score, s.Players[1].Score}, [2]int32{0, 2})
	assertEqual(t, "frames until the limit", s.runUntil(s.isOver, fireToward(Right)), 4*second)
	s.assertWinners("[0]")
	assertEqual(t, "captures", s.Players[0].Captures, 1)
}

func TestHillMovesToTheAnnouncedArea(t *testing.T) {
	s := startRound(t, simtest.MakeRound(Hill), 0)
	s.runUntil(func() bool { return s.Phase == Playing })
	for range 10 {
		previous := s.Zone
		assertEqual(t, "frames until the move", s.runUntil(func() bool { return s.Zone.Bounds != previous.Bounds }), 20*second)
		assertEqual(t, "bounds", s.Zone.Bounds, previous.Next)
		assertEqual(t, "overlaps the previous hill", s.Zone.Bounds.GetBox().Overlaps(previous.Bounds.GetBox()), false)
		assertEqual(t, "feed entry", s.Feed[0], FeedEntry{Kind: ZoneMoved, Frame: s.Frame, Actor: NoTank})
	}
}

func TestSpawnAvoidsTheHill(t *testing.T) {
	s := poseRound(t, Hill, makeLane("0...1..............2"))
	s.applyEvents(Event{Kind: Leave, Seat: 1}, Event{Kind: Leave, Seat: 2})
	s.applyEvents(Event{Kind: Return, Seat: 2})
	s.assertPicture(makeLane("0...2"))
}
