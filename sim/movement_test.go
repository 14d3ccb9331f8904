package sim_test

import (
	"testing"

	. "tanks/sim"
	"tanks/sim/fixed"
)

func TestPlayerSpeed(t *testing.T) {
	s := poseRound(t, Deathmatch, makeLane("0"))
	s.runFrames(second, driveToward(Right))
	assertNear(t, "distance in one second", s.Tanks[0].Position.X, 280)
}

func TestTankObstacles(t *testing.T) {
	s := poseRound(t, Coop, `
		0.....#...
		..........
		1.........
		......@...
		2.....~~..
		......~~..
		3..%%--...
		...%%--...
		4.....A...
		..........
		5.....E...
		..........`)
	right := driveToward(Right)
	s.runFrames(3*second, right, right, right, right, right, right)
	s.assertPicture(`
		....0.#...
		..........
		....1.....
		......@...
		....2.~~..
		......~~..
		...%%--.3.
		...%%--...
		....4.A...
		..........
		....5.E...
		..........`)
	for seat := range Seat(6) {
		assertEqual(t, "gap before the obstacle", s.Tanks[seat].Position, s.Tanks[seat].Position.ToCell().ToPoint())
		assertEqual(t, "can drive forward", s.CanDrive(seat, Right), false)
		assertEqual(t, "can drive back", s.CanDrive(seat, Left), true)
	}
}

func TestQuarterTurnSnapsToLane(t *testing.T) {
	for frames := 14; frames <= 18; frames++ { // anywhere within a quarter tile of it
		s := poseRound(t, Deathmatch, `
			0.......
			........
			@@@..@@@
			@@@..@@@`)
		s.runFrames(frames, driveToward(Right))
		s.runFrames(second, driveToward(Down))
		s.assertPicture(`
			........
			........
			@@@0.@@@
			@@@..@@@`)
	}
}

func TestHalfTurnDoesNotSnap(t *testing.T) {
	s := poseRound(t, Deathmatch, makeLane("0"))
	s.runFrames(2, driveToward(Right))
	previous := s.Tanks[0].Position
	s.runFrames(1, faceToward(Left))
	assertEqual(t, "position", s.Tanks[0].Position, previous)
	assertEqual(t, "facing", s.Tanks[0].Facing, Left)
}

func TestSnapAvoidsOccupiedLane(t *testing.T) {
	s := poseRound(t, Deathmatch, `
		0..1..
		......
		......`)
	s.Tanks[0].Position.X, s.Tanks[1].Position.X = fixed.Ratio(4, 10), fixed.Ratio(14, 10)
	s.runFrames(1, faceToward(Down))
	assertEqual(t, "the other lane", s.Tanks[0].Position.X, 0)
}

func TestHeadOnTanksDoNotPass(t *testing.T) {
	for offset := range fixed.Num(16) {
		s := poseRound(t, Deathmatch, makeLane("0.......1"))
		s.Tanks[0].Position.X = offset * fixed.One / 64
		s.runFrames(3*second, driveToward(Right), driveToward(Left))
		if gap := s.Tanks[1].Position.X - s.Tanks[0].Position.X - fixed.One; gap < 0 || gap > fixed.One/5 {
			t.Errorf("they stopped %v apart", gap)
		}
	}
}

func TestConflictingMovesAreSymmetric(t *testing.T) {
	s := poseRound(t, Deathmatch, `
		....1.
		......
		......
		......
		0.....
		......`)
	s.runFrames(second, driveToward(Right), driveToward(Down))
	assertEqual(t, "seat 0's drive against seat 1's", s.Tanks[0].Position.X, s.Tanks[1].Position.Y)
}

func TestIceSlideDistance(t *testing.T) {
	for _, c := range []struct {
		name, picture string
		expected      Intent
		hundredths    int
	}{
		{"on ground", "0", idle, 0},
		{"on ice", "0------------", idle, 175},
		{"turning on ice", "0------------", faceToward(Down), 175},
		{"to the edge of the ice", "0--", idle, 84},
		{"into a wall", "0---@", idle, 53},
	} {
		s := poseRound(t, Deathmatch, makeLane(c.picture))
		s.runFrames(5, driveToward(Right))
		from := s.Tanks[0].Position.X
		s.runFrames(5, c.expected)
		s.runFrames(2 * second)
		assertNear(t, c.name, s.Tanks[0].Position.X-from, c.hundredths)
	}
}

func TestForestHidesOnlyFullyCoveredTank(t *testing.T) {
	s := poseRound(t, Deathmatch, `
		0.%%%...
		..%%%...`)
	s.runFrames(8, driveToward(Right))
	assertEqual(t, "hidden while half in", s.IsHidden(0), false)
	s.runFrames(5, driveToward(Right))
	assertEqual(t, "hidden while in", s.IsHidden(0), true)
}

func TestUndefinedMovesAreIgnored(t *testing.T) {
	s := poseRound(t, Deathmatch, makeLane("..0"))
	previous := s.Tanks[0]
	for in := Input(9); in < 16; in++ {
		s.Step(Inputs{in})
	}
	assertEqual(t, "tank", s.Tanks[0], previous)
}

func TestTankSlidesIntoGapHalfATileOff(t *testing.T) {
	s := poseRound(t, Deathmatch, `
		0.......1.....2....
		...................
		@..@@@@..#####~~..~
		@..@@@@..#####~~..~`)
	assertEqual(t, "can drive", [3]bool{s.CanDrive(0, Down), s.CanDrive(1, Down), s.CanDrive(2, Down)}, [3]bool{true, true, false})
	down := driveToward(Down)
	s.runFrames(second, down, down, down)
	s.assertPicture(`
		..............2....
		...................
		@0.@@@@1.#####~~..~
		@..@@@@..#####~~..~`)
}

func TestTurningInPlaceDoesNotSlideIntoGap(t *testing.T) {
	const picture = "0... .... @..@ @..@"
	s := poseRound(t, Deathmatch, picture)
	s.runFrames(second, faceToward(Down))
	s.assertPicture(picture)
}
