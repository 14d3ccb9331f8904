package sim

import "tanks/sim/fixed"

// RulesVersion rises whenever Step or a snapshot's layout changes, and the change
// then applies only where World.Version is that new, so that old replays still
// verify. Tuning DefaultRules needs no new version: a snapshot carries its Rules.
const RulesVersion = 2

const (
	second = FramesPerSecond
	minute = 60 * second
)

// Rules holds every tunable parameter. Speeds are in tiles per frame. A parameter that a
// snapshot's version lacks is zero, which disables its rule.
type Rules struct {
	TankSpecs [KindCount]TankSpec

	// Rounds
	ScoreLimit      int32 // zero unless Mode.HasScoreLimit
	TimeLimit       Frame // zero in co-op
	Countdown       Timer
	ClearedDuration Timer
	OverDuration    Timer

	// Players
	Lives                  uint8 // if Mode.HasLives
	MinStageLives          uint8 // minimum lives at the start of the next stage
	ExtraLifeInterval      int32 // points
	RespawnDelay           Timer // from a death to the Spawning state
	SpawnRetryInterval     Timer // between spawn attempts while no cell is vacant
	ReconnectGraceDuration Timer // how long a disconnected player's lives defer a co-op loss
	SpawnDuration          Timer
	SpawnShield            Timer
	HitShield              Timer // shield after a player survives an opponent's hit
	Stun                   Timer
	FireBufferDuration     Timer // how long a trigger pull is buffered until the tank can fire
	IceSlideDistance       fixed.Num
	FastShotSpeed          fixed.Num
	FastShotStars          uint8
	TwoShotStars           uint8
	SteelStars             uint8

	// Waves
	WaveScalings       [MaxSeats]WaveScaling // indexed by player count minus one
	FirstCarrier       uint8                 // counted from 1
	CarrierInterval    uint8
	JunctionTurnChance Percent // per half tile driven
	BlockedTurnChance  Percent // per frame in which an enemy is blocked
	SightRange         fixed.Num

	// Drops
	PickupInset  fixed.Num            // overlap required to collect a drop or a flag
	DropWeights  [DropKindCount]uint8 // relative probabilities
	DropInterval Timer                // zero in co-op, where destroyed carriers spawn drops
	DropLifetime Timer
	DropPoints   int32
	Helmet       Timer
	Clock        Timer
	Shovel       Timer

	// Bases and flags
	BaseArmor       uint8
	OwnBaseDamage   bool // whether a team's shots damage its own base
	RestartDelay    Timer
	FlagReturnDelay Timer
	ObjectivePoints int32 // for destroying a base or capturing a flag

	// Weapons and boost
	Ammo               [DropKindCount]uint8 // uses per drop of a weapon
	Damage             [causeCount]uint8    // armor removed; at least 1
	MineArmDelay       Timer
	MineLifetime       Timer
	RicochetSpeed      fixed.Num
	MaxBounces         uint8
	LaserWarning       Timer // from the trigger pull to the beam
	BeamDuration       Timer // how long the beam is shown; it only hits in its first frame
	BoostDuration      Timer
	BoostSpeed         fixed.Num
	BoostSlideDistance fixed.Num

	// Boss
	HasBoss           bool
	BossWeapon        DropKind
	BossRearmInterval Timer

	// Zones
	ZoneSize           int8  // side of the hill and of the last safe area, in cells
	ZoneInterval       Timer // between two changes of Zone.Bounds
	HillPointInterval  Timer // time alone on the hill per point
	ShrinkDelay        Timer // before the first shrink
	ShrinkStepCount    uint8 // shrinks from the whole field to Zone.Target
	ZoneDamageInterval Timer // time outside the safe area per hit

	// Feed and effects
	StreakInterval   uint8 // kills between two StreakReached entries
	HitFlashDuration Timer
	SmallBlast       Timer
	BigBlast         Timer
}

// TankSpec holds the parameters of one Kind of tank and, for an enemy, of its AI.
type TankSpec struct {
	Speed     fixed.Num
	ShotSpeed fixed.Num
	Reload    Timer
	Armor     uint8
	Points    int32 // for destroying one

	HasTwoShots    bool // without stars
	SlidesIntoGaps bool
	ResistsGrenade bool // it takes Rules.Damage instead of being destroyed

	WanderDuration   Timer
	ChaseDuration    Timer
	SeekChance       Percent // that a new direction leads toward the target
	BreachChance     Percent // that it fires at blocking brick instead of turning
	RandomFireChance Percent // per frame, of firing without a target
	AimedFireChance  Percent // per frame, of turning and firing at a visible player
}

// WaveScaling scales a wave to the player count.
type WaveScaling struct {
	MaxActive        uint8
	Interval         Timer  // between two enemies
	SizePercent      uint16 // of the level's wave length
	BossArmorPercent uint16 // of the Boss's TankSpec.Armor
}
