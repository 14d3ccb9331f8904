package sim_test

import (
	"strings"
	"testing"

	. "tanks/sim"
	"tanks/sim/fixed"
)

func TestShotClearsOneTankWidthOfBrick(t *testing.T) {
	s := poseRound(t, Deathmatch, `
		....###.
		0...###.
		....###.
		....###.`)
	s.fireAndWait(fireToward(Right))
	s.assertPicture(`
		....###.
		0....##.
		.....##.
		....###.`)
	s.fireAndWait(fireToward(Right))
	s.fireAndWait(fireToward(Right))
	s.runFrames(2*second, driveToward(Right))
	s.assertPicture(`
		....###.
		......0.
		........
		....###.`)
}

func TestShotObstacles(t *testing.T) {
	s := poseRound(t, Coop, `
		0..@..#
		...@..#
		1..~%-#
		...~%-#
		2..#..#
		...@..#`)
	s.fireAndWait(fireToward(Right), fireToward(Right), fireToward(Right))
	s.assertPicture(`
		0..@..#
		...@..#
		1..~%-.
		...~%-.
		2.....#
		...@..#`)
}

func TestAdjacentWallStopsShot(t *testing.T) {
	const picture = `
		...1....
		........
		...@@...
		4.@0.@2.
		..@..@..
		...@@...
		...3....
		........`
	for stars := range uint8(MaxStars + 1) {
		for d := range Direction(4) {
			s := poseRound(t, Deathmatch, picture)
			s.Players[0].Stars = stars
			s.fireAndWait(fireToward(d))
			assertEqual(t, "kills", s.Kills, 0)
			assertEqual(t, "the wall is broken", s.CanDrive(0, d), stars == 3)
		}
	}
}

func TestShotSpeeds(t *testing.T) {
	for stars, hundredths := range []int{750, 1500, 1500, 1500} {
		s := poseRound(t, Deathmatch, makeLane("0"))
		s.Players[0].Stars = uint8(stars)
		s.runFrames(1, fireToward(Right))
		from := s.Shots[0].Position.X
		s.runFrames(second)
		assertNear(t, "shot distance in one second", s.Shots[0].Position.X-from, hundredths)
	}
}

func TestSecondStarAllowsSecondShot(t *testing.T) {
	for stars, expected := range []int{1, 1, 2, 2} {
		s := poseRound(t, Deathmatch, makeLane("0"))
		s.Players[0].Stars = uint8(stars)
		s.runFrames(20, fireToward(Right))
		assertEqual(t, "shots in flight", s.countShots(), expected)
	}
}

func TestCanFirePredictsNextFrame(t *testing.T) {
	s := poseRound(t, Deathmatch, makeLane("0....@"))
	s.Rules.FireBufferDuration = 0
	for range 2 * second {
		could := s.CanFire(0)
		s.runFrames(1, fireToward(Right))
		assertEqual(t, "fired", s.Tanks[0].Reload == s.Rules.TankSpecs[PlayerTank].Reload, could)
	}
}

func TestFireInputIsBuffered(t *testing.T) {
	s := poseRound(t, Deathmatch, "0.#### ..####")
	s.runFrames(1, fireToward(Right))
	s.runFrames(3)
	s.runFrames(1, fireToward(Right))
	s.runFrames(second)
	s.assertPicture("0...## ....##")
}

func TestHeadOnShotsCancel(t *testing.T) {
	for stars := range uint8(2) {
		for gap := fixed.Num(0); gap < 3*fixed.One; gap += fixed.One / 32 {
			s := poseRound(t, Deathmatch, makeLane("0.1"))
			s.Players[0].Stars, s.Players[1].Stars = 1, stars
			s.Tanks[1].Position.X += gap
			s.fireAndWait(fireToward(Right), fireToward(Left))
			assertEqual(t, "kills at a gap of "+gap.String(), s.Kills, 0)
		}
	}
}

func TestShotsInAdjacentLanesDoNotCancel(t *testing.T) {
	s := poseRound(t, Deathmatch, `
		0.........
		........1.
		..........`)
	s.fireAndWait(fireToward(Right), fireToward(Left))
	assertEqual(t, "seat 0's score", s.Players[0].Score, 1)
	assertEqual(t, "seat 1's score", s.Players[1].Score, 1)
}

func TestTieBreaksAreUniform(t *testing.T) {
	for name, firstWins := range map[string]func(seed uint64) bool{
		"two shots on one tank": func(seed uint64) bool {
			s := poseRound(t, Deathmatch, makeLane("0...2...1"))
			s.LevelRandom.Seed(seed, 0)
			s.fireAndWait(fireToward(Right), fireToward(Left))
			assertEqual(t, "kills credited", s.Players[0].Kills+s.Players[1].Kills, 1)
			return s.Players[0].Kills == 1
		},
		"one shot between two tanks": func(seed uint64) bool {
			s := poseRound(t, Deathmatch, "....0. 2..... ....1. ......")
			s.LevelRandom.Seed(seed, 0)
			s.fireAndWait(idle, idle, fireToward(Right))
			assertEqual(t, "kills", s.Kills, 1)
			return s.Players[0].Deaths == 0
		},
		"two tanks on one drop": func(seed uint64) bool {
			s := poseRound(t, Deathmatch, makeLane("0.1"))
			s.LevelRandom.Seed(seed, 0)
			s.Drops[0] = Drop{Kind: Star, Position: Cell{X: 1}, RemainingTime: second}
			s.runFrames(1)
			assertEqual(t, "stars given", s.Players[0].Stars+s.Players[1].Stars, 1)
			return s.Players[0].Stars == 1
		},
		"two tanks for one spawn": func(seed uint64) bool {
			s := startRound(t, Round{Mode: Deathmatch, Level: parseLevel(makeLane("0")), LevelSeed: seed}, 2)
			return s.Tanks[0].Position == Point{}
		},
	} {
		wins := 0
		for seed := range uint64(200) {
			if firstWins(seed) {
				wins++
			}
		}
		if wins < 75 || wins > 125 {
			t.Errorf("%s: the lower seat won %d of 200", name, wins)
		}
	}
}

func TestFriendlyFireStuns(t *testing.T) {
	s := poseRound(t, Coop, makeLane("0...1"))
	s.runFrames(1, fireToward(Right))
	s.runUntil(func() bool { return s.Tanks[1].Stun > 0 })
	previous := s.Tanks[1].Position
	// More hits do not lengthen it.
	frames := s.runUntil(func() bool { return s.Tanks[1].Position != previous }, fireToward(Right), driveToward(Right))
	assertEqual(t, "frames stunned", frames, 2*second)
	assertEqual(t, "kills", s.Kills, 0)
}

func TestLateFireInputAppliesOnce(t *testing.T) {
	s := poseRound(t, Deathmatch, "0.#### ..####")
	var trigger Trigger
	trigger.Input(fireToward(Right), s.Players[0].Shot) // this input is lost
	s.Step(Inputs{})
	for range 2 * second {
		s.Step(Inputs{trigger.Input(faceToward(Right), FirstShotNumber)})
	}
	s.assertPicture("0..### ...###")
}

func TestUnconfirmedPullsAreQueued(t *testing.T) {
	const burst = 14
	var trigger Trigger
	for range burst {
		trigger.Input(fireToward(Right), FirstShotNumber)
	}
	confirmed, pulls := FirstShotNumber, 0
	for ; trigger.Input(faceToward(Right), confirmed).Shot().MeasureLead(confirmed) > 0; pulls++ {
		confirmed = confirmed.Next()
	}
	assertEqual(t, "pulls", pulls, burst)
}

func TestShotNumbersWrap(t *testing.T) {
	s := poseRound(t, Deathmatch, makeLane("0."+strings.Repeat("#", 38)))
	for range 38 {
		s.fireAndWait(fireToward(Right))
	}
	s.assertPicture(makeLane("0"))
}
