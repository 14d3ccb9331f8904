package sim_test

import (
	"testing"

	. "tanks/sim"
)

// startBossRound starts a stage whose wave has one other enemy, and runs it until the Boss is Alive.
func startBossRound(t *testing.T, stage uint16, players int) (*fixture, *Tank) {
	s := startRound(t, Round{Level: makeWaveLevel(1, Basic), Stage: stage}, players)
	s.runUntil(func() bool { return s.Feed[0].Kind == BossArrived })
	id, _ := s.FindBoss()
	s.runUntil(s.isAlive(id))
	return s, &s.Tanks[id]
}

func TestEveryEighthStageAddsABoss(t *testing.T) {
	for stage, expected := range map[uint16]int{1: 20, 7: 20, 8: 21, 9: 20, 16: 21, 24: 21, 32: 21} {
		s := startRound(t, Round{Level: makeWaveLevel(20, Basic), Stage: stage}, 1)
		assertEqual(t, "enemies", s.CountRemainingEnemies(), expected)
	}
}

func TestBossArmorAndWeapon(t *testing.T) {
	for _, c := range []struct {
		stage   uint16
		players int
		armor   uint8
		weapon  DropKind
	}{{8, 1, 8, Mines}, {8, 2, 12, Mines}, {16, 1, 11, Ricochet}, {24, 1, 14, Laser}, {24, 8, 63, Laser}, {32, 1, 14, Mines}} {
		s, boss := startBossRound(t, c.stage, c.players)
		assertEqual(t, "armor", [2]uint8{boss.Armor, s.Wave.BossArmor}, [2]uint8{c.armor, c.armor})
		assertEqual(t, "spawned last", s.Wave.SpawnedCount, s.Wave.Total)
		s.runUntil(func() bool { return boss.Ammo > 0 })
		assertEqual(t, "weapon", boss.Weapon, c.weapon)
	}
}

func TestBossLaserSparesEnemiesAndBase(t *testing.T) {
	s := poseRound(t, Coop, makeLane("E.E.0.##A"))
	boss := s.placeEnemy(0, Boss, Point{})
	boss.Facing, boss.Weapon, boss.Ammo, boss.FireBufferTimer = Right, Laser, 1, 2
	s.runFrames(20)
	s.assertPicture("E.E.....A" + makeLane("")[9:])
	assertEqual(t, "killer", s.Players[0].LastDeath.KillerKind, Boss)
	assertEqual(t, "stun of the other enemy", s.Tanks[MaxSeats+1].Stun, 0)
}

func TestClearingTheLastStageWinsTheCampaign(t *testing.T) {
	s := poseRound(t, Coop, makeLane("0...E"))
	s.Wave.SpawnedCount = s.Wave.Total
	s.fireAndWait(fireToward(Right))
	assertEqual(t, "campaign won after stage 1", s.IsCampaignWon(), false)
	played := s.Played

	s.Start(Round{Level: makeWaveLevel(1, Basic), Stage: CampaignStageCount})
	assertEqual(t, "progress", s.Progress, Progress{StageCount: 1, Played: played})
	s.runUntil(func() bool { return s.Feed[0].Kind == BossArrived })
	id, _ := s.FindBoss()
	s.runUntil(s.isAlive(id))
	for _, armor := range []uint8{10, 6, 2, 0} {
		assertEqual(t, "campaign won", s.IsCampaignWon(), false)
		s.giveDrop(0, Grenade)
		assertEqual(t, "boss armor after a grenade", s.Tanks[id].Armor, armor)
	}
	assertEqual(t, "campaign won", s.IsCampaignWon(), true)
	assertEqual(t, "boss kills", s.Players[0].KillsByKind[Boss], 1)
	assertEqual(t, "frames of the ending", s.runUntil(s.IsPhaseDone), 15*second)
}
