package sim_test

import (
	"slices"
	"strings"
	"testing"

	. "tanks/sim"
	"tanks/sim/fixed"
)

// enclosedPicture is an open field with three enemy spawns, and a player and base behind steel.
var enclosedPicture = "E...........E...........E. " + strings.Repeat(".......................... ", 19) + `
	@@@@@@@@@@@@@@@@@@@@@@@@@@
	0...........A.............
	..........................`

func makeWaveLevel(n int, kind Kind) Level {
	l := parseLevel(enclosedPicture)
	l.Wave = slices.Repeat([]Kind{kind}, n)
	return l
}

func (s *fixture) countEnemies() int {
	return s.CountRemainingEnemies() - int(s.Wave.Total-s.Wave.SpawnedCount)
}

func TestEnemySpecs(t *testing.T) {
	for _, c := range []struct {
		kind             Kind
		speed, shotSpeed int
		hits             int
		points           int32
	}{
		{Basic, 190, 750, 1, 100},
		{Fast, 375, 750, 1, 200},
		{Power, 190, 1500, 1, 300},
		{Armor, 190, 750, 4, 400},
	} {
		s := poseRound(t, Coop, makeLane("0"))
		enemy := s.placeEnemy(0, c.kind, Point{X: fixed.Int(2)})
		enemy.Facing, enemy.Moving = Right, true
		s.Freeze, s.Rules.JunctionTurnChance = 0, 0
		s.Rules.TankSpecs[c.kind].AimedFireChance, s.Rules.TankSpecs[c.kind].RandomFireChance = 0, 100
		s.runFrames(second)
		assertNear(t, c.kind.String()+" speed", enemy.Position.X-fixed.Int(2), c.speed)
		assertNear(t, c.kind.String()+" shot speed", s.GetShots(MaxSeats)[0].Speed*second, c.shotSpeed)

		s.Freeze = 60 * second
		hits := 0
		for ; enemy.State == Alive; hits++ {
			s.fireAndWait(fireToward(Right))
		}
		assertEqual(t, "hits", hits, c.hits)
		assertEqual(t, "points", s.Players[0].Score, c.points)
		assertEqual(t, "KillsByKind", s.Players[0].KillsByKind[c.kind], 1)
	}
}

func TestEnemiesShootThroughEachOther(t *testing.T) {
	s := poseRound(t, Coop, makeLane("E...E...0"))
	s.GetShots(MaxSeats)[0] = s.MakeShot(MaxSeats, Point{}, Right)
	s.fireAndWait()
	s.assertPicture(makeLane("E...E"))
	assertEqual(t, "lives", s.Players[0].Lives, 2)
}

func TestWaveScalesWithPlayerCount(t *testing.T) {
	for _, c := range []struct{ players, onField, total int }{{1, 4, 20}, {2, 6, 20}, {4, 10, 40}, {8, 16, 80}} {
		s := startRound(t, Round{Level: makeWaveLevel(20, Basic)}, c.players)
		s.runFrames(40 * second)
		assertEqual(t, "enemies on the field", s.countEnemies(), c.onField)
		assertEqual(t, "total enemies", s.CountRemainingEnemies(), c.total)
	}
}

func TestSpawnIntervalDecreasesWithStage(t *testing.T) {
	for number, expected := range map[uint16]int{1: 93, 12: 60, 24: 24, 1000: 24} {
		s := startRound(t, Round{Level: makeWaveLevel(20, Basic), Stage: number}, 1)
		s.runUntil(func() bool { return s.countEnemies() == 1 })
		assertEqual(t, "frames between enemies", s.runUntil(func() bool { return s.countEnemies() == 2 }), expected)
	}
}

func TestBaseSurvivalDecreasesWithDifficulty(t *testing.T) {
	// Measures how long an undefended base survives.
	measureSurvival := func(d Difficulty, number uint16) (frames int) {
		l := makeWaveLevel(20, Basic)
		l.Bases[0].Y = 18
		for seed := range uint64(20) {
			s := startRound(t, Round{Level: l, Difficulty: d, Stage: number, AISeed: seed}, 1)
			frames += s.runUntil(func() bool { return s.Phase == Over })
		}
		return frames
	}
	if order := []int{measureSurvival(Hard, 1), measureSurvival(Normal, 1), measureSurvival(Easy, 1)}; !slices.IsSorted(order) {
		t.Errorf("on hard, normal and easy the base lasted %v frames", order)
	}
	if early, late := measureSurvival(Normal, 1), measureSurvival(Normal, 24); late >= early {
		t.Errorf("the base lasted %d frames in the first stage and %d in a late one", early, late)
	}
}

func TestEnemyWandersThenChasesThenTargetsBase(t *testing.T) {
	var toPlayer, toBase [3]fixed.Num // summed over seeds, at the end of each AI phase
	for seed := range uint64(20) {
		s := poseRound(t, Coop, enclosedPicture)
		s.AIRandom.Seed(seed, 0)
		s.Freeze, s.Bases[0].Position.X = 0, 24
		clear(s.Tanks[MaxSeats:])
		enemy := s.placeEnemy(0, Basic, Point{X: fixed.Int(6)})
		for phase := range 3 {
			s.runFrames(14 * second)
			toPlayer[phase] += enemy.Position.MeasureDistance(s.Tanks[0].Position)
			toBase[phase] += enemy.Position.MeasureDistance(s.Bases[0].Position.ToPoint())
		}
	}
	if toPlayer[1] >= min(toPlayer[0], toPlayer[2]) || toBase[2] >= min(toBase[0], toBase[1]) {
		t.Errorf("distances to the player were %v, and to the base %v", toPlayer, toBase)
	}
}

func TestPowerTankFiresAtVisiblePlayer(t *testing.T) {
	for picture, seen := range map[string]bool{
		"E...~.0. ....~...": true,
		"E...#.0. ....#...": false,
		"E.....0% ......%%": false,
	} {
		s := poseRound(t, Coop, picture)
		s.Field.Cells[0][6] = s.Field.Cells[1][6]
		s.Freeze, s.Rules.TankSpecs[Power].AimedFireChance, s.Rules.TankSpecs[Power].RandomFireChance = 0, 100, 0
		s.placeEnemy(0, Power, Point{})
		s.runFrames(1)
		assertEqual(t, "fired in "+picture, s.countShots() == 1, seen)
	}
}

func TestEnemiesDependOnlyOnAISeed(t *testing.T) {
	after := func(levelSeed, aiSeed uint64) [MaxTanks]Tank {
		s := startRound(t, Round{Level: makeWaveLevel(20, Fast), LevelSeed: levelSeed, AISeed: aiSeed}, 1)
		s.runFrames(20 * second)
		return s.Tanks
	}
	assertEqual(t, "the same with another level seed", after(1, 1) == after(2, 1), true)
	assertEqual(t, "the same with another AI seed", after(1, 1) == after(1, 2), false)
}

func TestCarrierIndexes(t *testing.T) {
	s := startRound(t, Round{Level: makeWaveLevel(20, Basic)}, 1)
	var carriers []int
	for n := 1; n <= 20; n++ {
		s.runUntil(s.isAlive(MaxSeats))
		s.giveDrop(0, Grenade)
		if slices.ContainsFunc(s.Drops[:], func(d Drop) bool { return d.Kind != NoDrop }) {
			carriers = append(carriers, n)
		}
		clear(s.Drops[:])
	}
	if !slices.Equal(carriers, []int{4, 11, 18}) {
		t.Errorf("drops came from %v", carriers)
	}
	assertEqual(t, "phase", s.Phase, Cleared)
}

func TestBaseDestructionEndsCoop(t *testing.T) {
	s := poseRound(t, Coop, makeLane("0...A"))
	s.fireAndWait(fireToward(Right))
	assertEqual(t, "phase", s.Phase, Over)
	assertEqual(t, "feed entry", s.Feed[0].Kind, BaseDestroyed)
	assertEqual(t, "winners", len(s.GetWinners()), 0)
}

func TestEasyDisablesOwnBaseDamage(t *testing.T) {
	s := poseRound(t, Coop, makeLane("0...A"))
	s.Rules.OwnBaseDamage = DefaultRules(Coop, Easy, 1).OwnBaseDamage
	s.fireAndWait(fireToward(Right))
	s.assertPicture(makeLane("0...A"))
}

// killPlayer waits for the seat's tank to be Alive and destroys it with an enemy shot.
func (s *fixture) killPlayer(seat TankID) {
	s.runUntil(s.isAlive(seat))
	s.Tanks[seat].Shield = 0
	s.GetShots(MaxSeats)[0] = s.MakeShot(MaxSeats, s.Tanks[seat].Position.Translate(Right, fixed.One), Left)
	s.runFrames(1)
}

func TestCoopEndsWhenNoLivesRemain(t *testing.T) {
	s := poseRound(t, Coop, makeLane("0...1...E"))
	for range 3 {
		s.killPlayer(0)
	}
	s.runFrames(5 * second)
	s.assertPicture(makeLane("....1...E"))
	for range 3 {
		assertEqual(t, "phase with a life left", s.Phase, Playing)
		s.killPlayer(1)
	}
	assertEqual(t, "phase", s.Phase, Over)

	s.Start(Round{Level: makeWaveLevel(1, Basic)})
	assertEqual(t, "player in a new game", s.Players[0], Player{Seated: true, Present: true, Lives: 3, Shot: FirstShotNumber})
}

func TestReconnectGraceDelaysCoopLoss(t *testing.T) {
	s := poseRound(t, Coop, makeLane("0...1...E"))
	for range 3 {
		s.killPlayer(0)
	}
	s.applyEvents(Event{Kind: Leave, Seat: 1})
	s.runFrames(9 * second)
	s.applyEvents(Event{Kind: Return, Seat: 1})
	s.runFrames(2 * second)
	assertEqual(t, "phase after Return", s.Phase, Playing)

	s.applyEvents(Event{Kind: Leave, Seat: 1})
	assertEqual(t, "frames until Over", 1+s.runUntil(func() bool { return s.Phase == Over }), 10*second)
}

func TestNextStageKeepsProgressAndResetsFreeze(t *testing.T) {
	s := poseRound(t, Coop, makeLane("0...1...E"))
	for range 3 {
		s.killPlayer(0)
	}
	s.giveDrop(1, Star)
	s.giveDrop(1, Clock)
	s.Wave.SpawnedCount = s.Wave.Total
	s.fireAndWait(idle, fireToward(Right))
	assertEqual(t, "phase", s.Phase, Cleared)
	assertEqual(t, "winners", len(s.GetWinners()), 2)
	s.runUntil(s.IsPhaseDone)
	assertEqual(t, "Cleared duration", s.PhaseAge, 5*second)

	frame, shot := s.Frame, s.Players[1].Shot
	s.Start(Round{Level: makeWaveLevel(20, Basic), Stage: 2})
	assertEqual(t, "frame", s.Frame, frame)
	assertEqual(t, "kills", s.Kills, 4)
	assertEqual(t, "lives of the eliminated player", s.Players[0].Lives, 1)
	assertEqual(t, "surviving player", s.Players[1], Player{Seated: true, Present: true, Lives: 3, Stars: 1, Score: 1100, Kills: 1, Shot: shot,
		Stats: Stats{ShotCount: 1, HitCount: 1, Streak: 1, BestStreak: 1}})
	s.runFrames(3*second, driveToward(Right))
	assertEqual(t, "the player drives", s.Tanks[0].Position.X > 0, true)
	assertEqual(t, "the enemy drives", s.Tanks[MaxSeats].Position != Point{}, true)
}

func TestExtraLifeInterval(t *testing.T) {
	s := poseRound(t, Coop, makeLane("0...E...E"))
	s.Players[0].Score = 19_900
	s.fireAndWait(fireToward(Right))
	s.fireAndWait(fireToward(Right))
	assertEqual(t, "lives", s.Players[0].Lives, 4)
}
