package sim_test

import (
	"slices"
	"testing"

	. "tanks/sim"
	"tanks/sim/fixed"
)

// layMine makes seat 0 lay a mine at its position and drive to the left edge.
func (s *fixture) layMine() {
	s.giveDrop(0, Mines)
	s.runFrames(1, fireToward(Up))
	s.runFrames(2*second, driveToward(Left))
}

func TestMineDestroysOpponent(t *testing.T) {
	s := poseRound(t, Deathmatch, makeLane("....0.....1"))
	s.layMine()
	s.assertPicture(makeLane("0...m.....1"))
	s.runUntil(func() bool { return s.Kills > 0 }, idle, driveToward(Left))
	s.assertPicture(makeLane("0"))
	assertEqual(t, "feed entry", s.Feed[0], FeedEntry{Kind: TankDestroyed, Frame: s.Frame, Victim: 1, Cause: ByMine})
	assertEqual(t, "score", s.Players[0].Score, 1)
}

func TestMineIgnoresOwnTeam(t *testing.T) {
	s := poseRound(t, TeamBattle, makeLane("....0.....2.......1"))
	s.layMine()
	s.fireAndWait(idle, fireToward(Up), fireToward(Left))
	s.runFrames(4*second, idle, idle, driveToward(Left))
	s.assertPicture(makeLane("0.2.m.............1"))
}

func TestMineCounters(t *testing.T) {
	const picture = `
		....0.....1.
		............`
	for name, counter := range map[string]func(*fixture){
		"shot":    func(s *fixture) { s.fireAndWait(idle, fireToward(Left)) },
		"shield":  func(s *fixture) { s.giveDrop(1, Helmet) },
		"timeout": func(s *fixture) { s.runFrames(28 * second) },
	} {
		s := poseRound(t, Deathmatch, picture)
		s.layMine()
		counter(s)
		s.runFrames(2*second, idle, driveToward(Left))
		s.assertPicture("0.1......... ............")
		assertEqual(t, "kills after "+name, s.Kills, 0)
	}
}

func TestMineArmsAfterOneSecond(t *testing.T) {
	s := poseRound(t, Deathmatch, makeLane("0...1"))
	s.giveDrop(0, Mines)
	s.runFrames(1, fireToward(Up))
	s.Tanks[0].Position, s.Tanks[1].Position = s.Tanks[1].Position, s.Tanks[0].Position
	assertEqual(t, "frames until the kill", 1+s.runUntil(func() bool { return s.Kills > 0 }), second)
}

func TestMinesDoNotStackAndRunOut(t *testing.T) {
	s := poseRound(t, Deathmatch, makeLane("0"))
	s.giveDrop(0, Mines)
	for range 5 {
		s.fireAndWait(fireToward(Up))
		s.fireAndWait(fireToward(Up))
		s.runFrames(16, driveToward(Right))
	}
	s.assertPicture(makeLane("m..m..m........0"))
	assertEqual(t, "weapon", s.Tanks[0].Weapon, NoDrop)
}

func TestRicochetTurnsTowardTheLongerSide(t *testing.T) {
	s := poseRound(t, Deathmatch, `
		@@@@@@2.##
		@@@@@@..##
		0.......##
		........##
		@@@@@@..##
		@@@@@@..@@
		1.......@@
		........@@`)
	s.giveDrop(0, Ricochet)
	s.Tanks[2].Shield = 10 * second
	s.fireAndWait(fireToward(Right))
	s.assertPicture(`
		@@@@@@2.##
		@@@@@@..##
		0........#
		.........#
		@@@@@@..##
		@@@@@@..@@
		........@@
		........@@`)
	assertEqual(t, "cause", s.Players[1].LastDeath.Cause, ByRicochet)
	assertEqual(t, "ammo", s.Tanks[0].Ammo, 7)
}

func TestRicochetReversesInDeadEndAndBouncesTwice(t *testing.T) {
	s := poseRound(t, Deathmatch, "###..0...### ###......###")
	s.giveDrop(0, Ricochet)
	s.fireAndWait(fireToward(Right))
	s.assertPicture("##...0.....# ##.........#")
	assertEqual(t, "kills", s.Kills, 0)
}

func TestOpposingShotCancelsRicochet(t *testing.T) {
	s := poseRound(t, Deathmatch, makeLane("0.........1"))
	s.giveDrop(0, Ricochet)
	s.fireAndWait(fireToward(Right), fireToward(Left))
	s.assertPicture(makeLane("0.........1"))
}

func TestLaserWarnsThenPiercesBrickAndTanks(t *testing.T) {
	const picture = `
		0.##1.#2.@3.
		..##..#..@..`
	s := poseRound(t, Deathmatch, picture)
	s.giveDrop(0, Laser)
	s.runFrames(1, fireToward(Right))
	beam, active := s.GetBeam(0)
	assertEqual(t, "active", active, true)
	assertEqual(t, "warning", beam, Beam{Origin: Point{X: fixed.One, Y: fixed.Half}, Heading: Right, Length: fixed.Ratio(7, 2)})
	s.runFrames(17, driveToward(Down))
	s.assertPicture(picture)
	s.runFrames(1)
	s.assertPicture(`
		0........@3.
		.........@..`)
	beam, _ = s.GetBeam(0)
	assertEqual(t, "fired", beam.Fired, true)
	assertEqual(t, "cause", s.Players[2].LastDeath.Cause, ByLaser)
	assertEqual(t, "hits", s.Players[0].Stats.HitCount, 1)
	s.runFrames(6)
	_, active = s.GetBeam(0)
	assertEqual(t, "active after fading", active, false)
}

func TestLaserCounters(t *testing.T) {
	for expected, counter := range map[string]Intent{
		"0....... ........ .....1.. ........": driveToward(Down),
		".....1.. ........ ........ ........": fireToward(Left),
	} {
		s := poseRound(t, Deathmatch, "0....1.. ........ ........ ........")
		s.giveDrop(0, Laser)
		s.runFrames(1, fireToward(Right))
		s.runFrames(5)
		s.runFrames(20, driveToward(Right), counter)
		s.assertPicture(expected)
	}
}

func TestSimultaneousLasersBothKill(t *testing.T) {
	s := poseRound(t, Deathmatch, makeLane("0.....1"))
	s.giveDrop(0, Laser)
	s.giveDrop(1, Laser)
	s.runFrames(19, fireToward(Right), fireToward(Left))
	s.assertPicture(makeLane(""))
	for _, p := range s.Players[:2] {
		assertEqual(t, "streaks", [2]uint16{p.Stats.Streak, p.Stats.BestStreak}, [2]uint16{0, 1})
	}
}

func TestLaserHitsBaseOnceAndDestroysMines(t *testing.T) {
	s := poseRound(t, TeamBattle, makeLane("A.0......B.1"))
	s.Mines[0] = Mine{RemainingTime: 10 * second, Position: Cell{X: 6}, Owner: 1}
	s.giveDrop(0, Laser)
	s.runFrames(1, fireToward(Right))
	s.runFrames(second)
	s.assertPicture(makeLane("A.0......B.1"))
	assertEqual(t, "base armor", s.Bases[1].Armor, 7)
}

func TestBoostSpeedSlideAndDuration(t *testing.T) {
	s := poseRound(t, Deathmatch, makeLane("0"))
	s.giveDrop(0, Speed)
	s.runFrames(second, driveToward(Right))
	assertNear(t, "distance in one second", s.Tanks[0].Position.X, 420)
	s.runFrames(second)
	assertNear(t, "distance after the slide", s.Tanks[0].Position.X, 470)
	s.runFrames(8 * second)
	s.runFrames(second, driveToward(Right))
	assertNear(t, "distance after the boost", s.Tanks[0].Position.X, 750)
}

func TestForestDoesNotHideBoostedTank(t *testing.T) {
	s := poseRound(t, Deathmatch, "0% %%")
	s.Field.Cells[0][0] = Forest
	assertEqual(t, "hidden", s.IsHidden(0), true)
	s.giveDrop(0, Speed)
	assertEqual(t, "hidden while boosted", s.IsHidden(0), false)
}

func TestDropSets(t *testing.T) {
	for set, expected := range map[DropSet][]DropKind{
		AllDrops:     {Star, Helmet, Mines, Ricochet, Laser, Speed},
		ClassicDrops: {Star, Helmet},
		NoDrops:      nil,
	} {
		s := startRound(t, Round{Mode: Deathmatch, Drops: set, Level: parseLevel(makeLane("0")), TimeLimit: 600 * second}, 0)
		var kinds []DropKind
		for s.Phase != Over {
			s.runFrames(5 * second)
			if kind := s.Drops[0].Kind; kind != NoDrop {
				kinds = append(kinds, kind)
			}
			clear(s.Drops[:])
		}
		if slices.Sort(kinds); !slices.Equal(slices.Compact(kinds), expected) {
			t.Errorf("%v: got %v, expected %v", set, slices.Compact(kinds), expected)
		}
		var parsed DropSet
		text, _ := set.MarshalText()
		assertEqual(t, "parse error", parsed.UnmarshalText(text), nil)
		assertEqual(t, "parsed set", parsed, set)
	}
}

func TestNoDropsDisablesCarriers(t *testing.T) {
	s := startRound(t, Round{Drops: NoDrops, Level: makeWaveLevel(20, Basic)}, 1)
	s.runUntil(func() bool { return s.countEnemies() == 4 })
	assertEqual(t, "has a carrier", slices.ContainsFunc(s.Tanks[:], func(tank Tank) bool { return tank.Carrier }), false)
}
