package sim

import "tanks/sim/fixed"

// convertSpeed converts hundredths of a tile per second to tiles per frame.
func convertSpeed(hundredths int) fixed.Num { return fixed.Ratio(hundredths, 100*second) }

// DefaultRules returns the rules that Start gives a round.
func DefaultRules(mode Mode, difficulty Difficulty, stage uint16) Rules {
	shotSpeed, fastShotSpeed := convertSpeed(750), convertSpeed(1500)
	r := Rules{
		TankSpecs: [...]TankSpec{
			PlayerTank: {Speed: convertSpeed(280), ShotSpeed: shotSpeed, Reload: 6, Armor: 1, Points: 1, SlidesIntoGaps: true},
			Basic: {Speed: convertSpeed(190), ShotSpeed: shotSpeed, Reload: 20, Armor: 1, Points: 100,
				WanderDuration: 14 * second, ChaseDuration: 14 * second, SeekChance: 55, BreachChance: 30, RandomFireChance: 4},
			Fast: {Speed: convertSpeed(375), ShotSpeed: shotSpeed, Reload: 20, Armor: 1, Points: 200,
				WanderDuration: 8 * second, ChaseDuration: 4 * second, SeekChance: 65, RandomFireChance: 4},
			Power: {Speed: convertSpeed(190), ShotSpeed: fastShotSpeed, Reload: 24, Armor: 1, Points: 300,
				WanderDuration: 6 * second, ChaseDuration: 30 * second, SeekChance: 70, BreachChance: 30, RandomFireChance: 3, AimedFireChance: 6},
			Armor: {Speed: convertSpeed(190), ShotSpeed: shotSpeed, Reload: 20, Armor: 4, Points: 400,
				WanderDuration: 8 * second, ChaseDuration: 8 * second, SeekChance: 75, BreachChance: 85, RandomFireChance: 4, AimedFireChance: 2},
			Boss: {Speed: convertSpeed(160), ShotSpeed: shotSpeed, Reload: 16, Armor: 8, Points: 2000, HasTwoShots: true, ResistsGrenade: true,
				ChaseDuration: 90 * second, SeekChance: 85, BreachChance: 85, RandomFireChance: 4, AimedFireChance: 6},
		},
		Countdown: second, ClearedDuration: 5 * second, OverDuration: 6 * second,

		Lives: 3, MinStageLives: 1, ExtraLifeInterval: 20_000,
		RespawnDelay: second, SpawnRetryInterval: second / 2, ReconnectGraceDuration: 10 * second,
		SpawnDuration: 27, SpawnShield: 3 * second, HitShield: second, Stun: 2 * second, FireBufferDuration: 4,
		IceSlideDistance: fixed.Ratio(7, 4), FastShotSpeed: fastShotSpeed,
		FastShotStars: 1, TwoShotStars: 2, SteelStars: 3,

		FirstCarrier: 4, CarrierInterval: 7, JunctionTurnChance: 12, BlockedTurnChance: 20, SightRange: fixed.Int(7),

		PickupInset: CellSize / 2, DropLifetime: 20 * second, Helmet: 10 * second, Clock: 10 * second, Shovel: 20 * second,
		BaseArmor: 1, RestartDelay: 2 * second, FlagReturnDelay: 15 * second, ObjectivePoints: 5,

		Ammo:         [DropKindCount]uint8{Mines: 3, Ricochet: 8, Laser: 3},
		Damage:       [causeCount]uint8{ByShot: 1, ByRicochet: 1, ByMine: 2, ByLaser: 3, ByGrenade: 4, ByZone: 1},
		MineArmDelay: second, MineLifetime: 30 * second, RicochetSpeed: convertSpeed(1200), MaxBounces: 2,
		LaserWarning: 18, BeamDuration: 6,
		BoostDuration: 10 * second, BoostSpeed: convertSpeed(420), BoostSlideDistance: fixed.Half,

		ZoneSize: 6, HillPointInterval: second, ShrinkDelay: 10 * second, ShrinkStepCount: 8, ZoneDamageInterval: second,

		HitFlashDuration: 6, SmallBlast: 6, BigBlast: 15,
	}
	if mode == Coop {
		r.configureCoop(difficulty, stage)
	} else {
		r.configureVersus(mode)
	}
	return r
}

func (r *Rules) configureCoop(difficulty Difficulty, stage uint16) {
	r.DropWeights = [DropKindCount]uint8{Star: 3, Helmet: 2, Clock: 2, Shovel: 2, Grenade: 2, ExtraLife: 1}
	r.DropPoints, r.OwnBaseDamage, r.StreakInterval = 500, true, 10
	r.configureBoss(stage)

	// Difficulty is constant after the campaign.
	progress := min(max(int(stage), 1), CampaignStageCount) - 1
	interval := 93 - 3*progress                           // 3.1 s down to 0.8 s
	phasePercent := 100 - 2*progress                      // scales WanderDuration and ChaseDuration
	extraActive, firePercent, speedPercent := 0, 100, 100 // Normal's values
	switch difficulty {
	case Easy:
		r.Lives, r.BaseArmor, r.OwnBaseDamage = 5, 3, false
		interval, phasePercent = interval*4/3, phasePercent*3/2
		extraActive, firePercent, speedPercent = -1, 50, 85
	case Hard:
		interval, phasePercent = interval*3/4, phasePercent/2
		extraActive, firePercent, speedPercent = 2, 225, 120
	}
	for kind := Basic; kind < KindCount; kind++ {
		spec := &r.TankSpecs[kind]
		spec.WanderDuration, spec.ChaseDuration = Timer(int(spec.WanderDuration)*phasePercent/100), Timer(int(spec.ChaseDuration)*phasePercent/100)
		spec.Speed, spec.ShotSpeed = spec.Speed*fixed.Num(speedPercent)/100, spec.ShotSpeed*fixed.Num(speedPercent)/100
		spec.RandomFireChance, spec.AimedFireChance = Percent(int(spec.RandomFireChance)*firePercent/100), Percent(int(spec.AimedFireChance)*firePercent/100)
	}
	for extraPlayers := range r.WaveScalings {
		r.WaveScalings[extraPlayers] = WaveScaling{
			MaxActive:        uint8(min(4+2*extraPlayers+extraActive, MaxEnemies)),
			Interval:         Timer(interval * 4 / (4 + extraPlayers)),
			SizePercent:      uint16(100 + 50*max(0, extraPlayers-1)),
			BossArmorPercent: uint16(100 + 50*extraPlayers),
		}
	}
}

// bossWeapons holds the weapon of each boss, in stage order. The sequence repeats.
var bossWeapons = [...]DropKind{Mines, Ricochet, Laser}

func (r *Rules) configureBoss(stage uint16) {
	if !IsBossStage(int(stage)) {
		return
	}
	index := int(stage)/BossInterval - 1
	r.HasBoss, r.BossWeapon, r.BossRearmInterval = true, bossWeapons[index%len(bossWeapons)], 3*second
	r.TankSpecs[Boss].Armor += uint8(3 * min(index, len(bossWeapons)-1))
	if stage == CampaignStageCount {
		r.ClearedDuration = 15 * second // for the ending
	}
}

// versusSpecs holds the parameters that differ between the versus modes. In those with an
// objective, a longer respawnDelay gives the attacker time to use a kill.
var versusSpecs = [LastMode + 1]struct {
	scoreLimit, killPoints                    int32
	timeLimit                                 Frame
	respawnDelay, zoneInterval                Timer
	lives, tankArmor, baseArmor, shovelWeight uint8
}{
	Deathmatch:     {scoreLimit: 15, killPoints: 1, timeLimit: 5 * minute, respawnDelay: second, tankArmor: 1},
	TeamBattle:     {scoreLimit: 5, killPoints: 1, timeLimit: 5 * minute, respawnDelay: 3 * second, tankArmor: 1, baseArmor: 8, shovelWeight: 1},
	CaptureTheFlag: {scoreLimit: 5, killPoints: 1, timeLimit: 5 * minute, respawnDelay: 3 * second, tankArmor: 1},
	Survival:       {timeLimit: 75 * second, zoneInterval: 6 * second, lives: 1, tankArmor: 5},
	Hill:           {scoreLimit: 30, timeLimit: 5 * minute, respawnDelay: 2 * second, zoneInterval: 20 * second, tankArmor: 1},
}

func (r *Rules) configureVersus(mode Mode) {
	spec, player := &versusSpecs[min(mode, LastMode)], &r.TankSpecs[PlayerTank]
	r.ScoreLimit, r.TimeLimit, r.RespawnDelay, r.ZoneInterval = spec.scoreLimit, spec.timeLimit, spec.respawnDelay, spec.zoneInterval
	r.Lives, r.BaseArmor, player.Armor, player.Points = spec.lives, spec.baseArmor, spec.tankArmor, spec.killPoints
	r.DropWeights = [DropKindCount]uint8{Star: 3, Helmet: 1, Shovel: spec.shovelWeight, Mines: 1, Ricochet: 1, Laser: 1, Speed: 1}
	r.DropInterval, r.StreakInterval = classicDropInterval/2, 3
}

// classicDropInterval applies to ClassicDrops. AllDrops has twice the total weight and half the
// interval, so stars and helmets are equally frequent in both.
const classicDropInterval = 15 * second

// restrictDrops removes the drops that are not in set.
func (r *Rules) restrictDrops(set DropSet) {
	switch set {
	case ClassicDrops:
		clear(r.DropWeights[Mines:])
		if r.DropInterval > 0 {
			r.DropInterval = classicDropInterval
		}
	case NoDrops:
		clear(r.DropWeights[:])
		r.DropInterval, r.CarrierInterval = 0, 0
	}
}
