// Package sim holds the rules of the game. It has no I/O, clock, goroutine,
// float or map, so the same inputs give the same World on every machine.
package sim

import (
	"math/rand/v2"

	"tanks/sim/fixed"
)

const (
	FramesPerSecond = 30
	MaxSeats        = 8
	MaxEnemies      = 16
	// MaxTanks counts World.Tanks: one for each seat, then the enemies.
	MaxTanks = MaxSeats + MaxEnemies
	Teams    = 2
	MaxStars = 3
	MaxLives = 99
)

// Frame is a number of logic frames: a timestamp or a duration.
type Frame uint32

// Seat is a player's index in a match.
type Seat uint8

// Team is 0 or 1. In co-op everyone is in team 0.
type Team uint8

// TankID indexes World.Tanks. A seat's tank has the seat's number.
type TankID uint8

type Difficulty uint8

const (
	Normal Difficulty = iota
	Easy
	Hard
)

// Kind is a tank type.
type Kind uint8

const (
	PlayerTank Kind = iota
	Basic
	Fast
	Power
	Armor
	Boss // never listed in a Level

	KindCount = iota
)

type DropKind uint8

const (
	NoDrop DropKind = iota
	Star
	Helmet
	Clock
	Shovel
	Grenade
	ExtraLife
	Mines    // each shot also lays a Mine
	Ricochet // shots bounce off walls
	Laser    // a Beam replaces the shot
	Speed    // sets Tank.Boost

	DropKindCount = iota
)

// DropSet selects the kinds of drop that appear in a round.
type DropSet uint8

const (
	AllDrops     DropSet = iota
	ClassicDrops         // no Mines, Ricochet, Laser or Speed; equal to AllDrops in co-op
	NoDrops
)

// Phase is the state of a round.
type Phase uint8

const (
	Countdown Phase = iota
	Playing
	Cleared // a co-op stage is won
	Over    // co-op is lost, or a versus round is decided
)

// Point is a position in tiles from the field's top-left corner.
type Point struct{ X, Y fixed.Num }

// Timer counts frames down to zero.
type Timer uint16

// countDown decrements a running timer and reports whether it has just expired.
func (t *Timer) countDown() bool {
	if *t == 0 {
		return false
	}
	*t--
	return *t == 0
}

type TankState uint8

const (
	Gone TankState = iota
	Spawning
	Alive
)

// Tank is the zero value while it is Gone. So is every other inactive entity, which lets a
// snapshot omit it.
type Tank struct {
	State           TankState
	Kind            Kind
	Position        Point // the top-left corner
	Facing          Direction
	Armor           uint8 // hits left
	Carrier         bool  // leaves a drop
	SpawnTimer      Timer
	Shield          Timer
	Stun            Timer
	Reload          Timer
	FireBufferTimer Timer // runs while a trigger pull is buffered
	Moving          bool  // it advanced in the last frame
	SlideDirection  Direction
	SlideDistance   fixed.Num // remaining slide on ice, toward SlideDirection
	WanderTimer     Timer     // an enemy moves at random until this expires,
	ChaseTimer      Timer     // then chases players until this expires, then targets the base
	Weapon          DropKind  // Mines, Ricochet, Laser, or NoDrop
	Ammo            uint8     // remaining uses of Weapon
	LaserTimer      Timer     // runs during a laser's warning and beam; see World.GetBeam
	Boost           Timer     // the tank drives at Rules.BoostSpeed until this expires
	HitTimer        Timer     // runs after non-lethal damage; it is only rendered
	ExposureFrames  Timer     // frames outside the safe area, toward Rules.ZoneDamageInterval
}

type Shot struct {
	Active      bool
	Position    Point // the centre
	Heading     Direction
	Owner       TankID
	OwnerKind   Kind // the owner may be Gone when the shot hits
	Speed       fixed.Num
	BreaksSteel bool
	Ricochets   bool
	BounceCount uint8
}

type Player struct {
	Seated              bool // has joined this match
	Present             bool // and has not left
	Team                Team
	Lives               uint8
	Stars               uint8
	Score               int32
	Kills               uint16
	Deaths              uint16
	Captures            uint16
	KillsByKind         [KindCount]uint16 // this round's kills by Kind
	RespawnTimer        Timer
	ReconnectGraceTimer Timer      // runs after Leave
	Shot                ShotNumber // the last trigger pull applied
	Stats               Stats
	LastDeath           Death // in this round
}

type Base struct {
	Exists   bool
	Position Cell
	Armor    uint8                  // hits left; 0 if destroyed
	Shovel   Timer                  // the wall is steel until this expires
	Wall     [wallCellCount]Terrain // the initial terrain around the base, for rebuilding
}

type Flag struct {
	Exists   bool
	Home     Cell
	Position Point // the top-left corner
	Carried  bool
	Carrier  Seat
	Return   Timer // runs while the flag lies dropped
}

type Drop struct {
	Kind          DropKind
	Position      Cell
	RemainingTime Timer
}

// Blast is an explosion. It is only rendered, and affects no rule.
type Blast struct {
	Position      Point // the centre
	Big           bool
	RemainingTime Timer
}

// CellList is a fixed-capacity list of cells.
type CellList struct {
	Count uint8
	Cells [16]Cell
}

// All returns the list as a slice.
func (p *CellList) All() []Cell { return p.Cells[:p.Count] }

// Wave is the enemies of a co-op stage.
type Wave struct {
	Length       uint8 // of the level's list in Kinds, which repeats if Total is larger
	Kinds        [MaxWave]Kind
	Total        uint16 // number of enemies in the stage
	SpawnedCount uint16
	SpawnTimer   Timer
	BossArmor    uint8 // initial armor of the Boss, the last of Total; zero if there is none
}

// World is the whole state of a match: a flat value, copied by assignment.
type World struct {
	Version uint8  // the RulesVersion that started the round
	Frame   Frame  // frames run; it never resets
	Kills   uint32 // tanks destroyed in the whole match

	Rules       Rules
	LevelRandom rand.PCG // drops and tie breaks between seats
	AIRandom    rand.PCG // the enemy AI

	Mode       Mode
	Difficulty Difficulty
	Stage      uint16 // from 1
	Phase      Phase
	PhaseAge   Frame // unpaused frames since the phase began
	Played     Frame // frames of this round spent Playing
	Paused     bool
	PausedBy   Seat
	TeamScores [Teams]int32
	DeathCount uint16   // player tanks destroyed in this round
	Progress   Progress // co-op only
	Zone       Zone

	Wave         Wave
	Freeze       Timer // enemies do not act until this expires
	DropTimer    Timer // in versus modes
	RestartTimer Timer // runs from a base's destruction until play restarts

	Field       Field
	Spawns      CellList
	EnemySpawns CellList
	DropSpots   CellList

	Players [MaxSeats]Player
	Tanks   [MaxTanks]Tank
	Shots   [2 * MaxTanks]Shot
	Bases   [Teams]Base
	Flags   [Teams]Flag
	Drops   [4]Drop
	Mines   [MaxMines]Mine
	Blasts  [16]Blast
	Feed    [8]FeedEntry // newest first
}
