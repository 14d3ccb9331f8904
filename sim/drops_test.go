package sim_test

import (
	"testing"

	. "tanks/sim"
)

func TestStarsSaturateAtThree(t *testing.T) {
	s := poseRound(t, Coop, makeLane("0"))
	for _, expected := range []uint8{1, 2, 3, 3} {
		s.giveDrop(0, Star)
		assertEqual(t, "stars", s.Players[0].Stars, expected)
	}
	assertEqual(t, "points", s.Players[0].Score, 2000)
	assertEqual(t, "feed entry", s.Feed[0], FeedEntry{Kind: DropTaken, Frame: s.Frame, Drop: Star})
}

func TestHelmetShieldsForTenSeconds(t *testing.T) {
	s := poseRound(t, Deathmatch, makeLane("0.1"))
	s.giveDrop(1, Helmet)
	s.runFrames(10*second-1, fireToward(Right))
	assertEqual(t, "kills while shielded", s.Kills, 0)
	s.runFrames(10, fireToward(Right))
	assertEqual(t, "kills after", s.Kills, 1)
}

func TestClockFreezesEnemiesForTenSeconds(t *testing.T) {
	s := poseRound(t, Coop, "0.@E. ..@.. ..@.. ..@..")
	s.giveDrop(0, Clock)
	previous := s.Tanks[MaxSeats]
	assertEqual(t, "frozen frames", s.runUntil(func() bool { return s.Tanks[MaxSeats] != previous })-1, 10*second)
}

func TestShovelBuildsSteelThenRestoresWall(t *testing.T) {
	s := poseRound(t, Coop, `
		....####..
		0...#A.#..
		....#..#..
		....#~~#..`)
	s.fireAndWait(fireToward(Right))
	s.giveDrop(0, Shovel)
	s.runFrames(20*second - 1)
	s.assertPicture(`
		....@@@@..
		0...@A.@..
		....@..@..
		....@~~@..`)
	s.runFrames(1)
	s.assertPicture(`
		....####..
		0...#A.#..
		....#..#..
		....#~~#..`)
}

func TestShovelSkipsOccupiedCells(t *testing.T) {
	s := poseRound(t, Coop, `
		......
		0.A...
		......`)
	s.giveDrop(0, Shovel)
	s.assertPicture(`
		.@@@@.
		0.A.@.
		....@.`)
}

func TestGrenadeDestroysAllActiveEnemies(t *testing.T) {
	s := poseRound(t, Coop, makeLane("0.1.E.E"))
	s.placeEnemy(1, Armor, s.Tanks[MaxSeats+1].Position)
	s.giveDrop(0, Grenade)
	s.assertPicture(makeLane("0.1"))
	assertEqual(t, "kills", s.Kills, 2)
}

func TestExtraLifeDropAddsLife(t *testing.T) {
	s := poseRound(t, Coop, makeLane("0"))
	s.giveDrop(0, ExtraLife)
	assertEqual(t, "lives", s.Players[0].Lives, 4)
}

func TestDropsSpawnOnReachableCellsAndExpire(t *testing.T) {
	kinds := map[DropKind]bool{}
	for seed := range uint64(60) {
		s := poseRound(t, Coop, `
			0.....##%%..~~....
			......##%%..~~....`)
		s.LevelRandom.Seed(seed, 0)
		s.DropTimer = 1
		s.runFrames(1)
		drop := s.Drops[0]
		kinds[drop.Kind] = true
		if x := drop.Position.X; (x < 2 || x > 4) && x != 10 {
			t.Errorf("a drop appeared at %v", drop.Position)
		}
		assertEqual(t, "frames on the field", s.runUntil(func() bool { return s.Drops[0].Kind == NoDrop }), 20*second)
	}
	assertEqual(t, "kinds seen", len(kinds), 6)
}

func TestVersusDropsSpawnOnTimer(t *testing.T) {
	for set, expected := range map[DropSet]Frame{AllDrops: 15 * second / 2, ClassicDrops: 15 * second} {
		s := startRound(t, Round{Mode: Deathmatch, Drops: set, Level: parseLevel(makeLane("0"))}, 1)
		s.runUntil(func() bool { return s.Drops[0].Kind != NoDrop })
		assertEqual(t, "frames played", s.Played, expected)
	}
}
