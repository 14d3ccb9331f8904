package sim

import (
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/zeebo/xxh3"

	"tanks/sim/fixed"
)

// MaxSnapshotBytes is an upper bound on the size of a snapshot.
const MaxSnapshotBytes = 8 << 10

// AppendBinary appends a snapshot of the world to b. It never fails.
func (w *World) AppendBinary(b []byte) ([]byte, error) {
	c := codec{data: append(b, w.Version), version: w.Version}
	w.serialize(&c)
	return c.data, nil
}

// MarshalBinary returns a snapshot of the world. It never fails.
func (w *World) MarshalBinary() ([]byte, error) { return w.AppendBinary(nil) }

// UnmarshalBinary replaces w with the decoded snapshot. It validates the range of every index,
// kind and position, and leaves w unchanged on error.
func (w *World) UnmarshalBinary(data []byte) error {
	if len(data) == 0 {
		return errors.New("invalid snapshot: empty data")
	}
	decoded := World{Version: data[0]}
	if decoded.Version > RulesVersion {
		return fmt.Errorf("unsupported snapshot: rules version %d exceeds RulesVersion (%d)", decoded.Version, RulesVersion)
	}
	c := codec{data: data[1:], decoding: true, version: decoded.Version}
	decoded.serialize(&c)
	if len(c.data) > 0 {
		c.setError(fmt.Errorf("%d trailing bytes", len(c.data)))
	}
	if c.err != nil {
		return fmt.Errorf("invalid snapshot: %w", c.err)
	}
	*w = decoded
	return nil
}

// Hash returns a digest of the whole world, the same on every machine.
func (w *World) Hash() uint64 {
	buffer := snapshotBufferPool.Get().(*[MaxSnapshotBytes]byte)
	defer snapshotBufferPool.Put(buffer)
	snapshot, _ := w.AppendBinary(buffer[:0])
	return xxh3.Hash(snapshot)
}

var snapshotBufferPool = sync.Pool{New: func() any { return new([MaxSnapshotBytes]byte) }}

// enumLimits holds the last value of each enumeration that has grown between versions.
type enumLimits struct {
	mode Mode
	kind Kind
	drop DropKind
	feed FeedKind
}

func (c *codec) getEnumLimits() enumLimits {
	if c.version < 2 {
		return enumLimits{CaptureTheFlag, Armor, ExtraLife, FlagCaptured}
	}
	return enumLimits{Hill, Boss, Speed, BossArrived}
}

// serialize defines the snapshot layout, and therefore the hash. A field added by a later
// RulesVersion is coded only if w.Version includes it.
func (w *World) serialize(c *codec) {
	c.codeUints(&w.Frame, &w.PhaseAge, &w.Played)
	c.codeUints(&w.Kills)
	c.codeUints(&w.Stage)
	c.codeMax(&w.Mode, c.getEnumLimits().mode)
	c.codeMax(&w.Difficulty, Hard)
	c.codeMax(&w.Phase, Over)
	c.codeBool(&w.Paused)
	c.codeMax(&w.PausedBy, MaxSeats-1)
	for s := range w.Players {
		w.Players[s].serialize(c, w.isStarted())
	}
	if !w.isStarted() {
		return // there is no field yet
	}
	w.Rules.serialize(c)
	c.codeRandom(&w.LevelRandom)
	c.codeRandom(&w.AIRandom)
	c.codeScores(&w.TeamScores[0], &w.TeamScores[1])
	c.codeUints(&w.Freeze, &w.DropTimer, &w.RestartTimer)
	w.Wave.serialize(c)

	f := &w.Field
	c.codeRange(&f.Width, 2, MaxCells)
	c.codeRange(&f.Height, 2, MaxCells)
	for y := range f.Height {
		c.codeTerrainRow(&f.Cells[y], int(f.Width))
	}
	c.codeCellList(f, &w.Spawns)
	c.codeCellList(f, &w.DropSpots)
	if w.Mode == Coop {
		c.codeCellList(f, &w.EnemySpawns)
	}
	w.serializeEntities(c)
	if c.version >= 2 {
		w.serializeVersion2(c)
	}
}

func (w *World) serializeEntities(c *codec) {
	f := &w.Field
	for id := range TankID(MaxTanks) {
		w.Tanks[id].serialize(c, f, id)
	}
	for i := range w.Shots {
		w.Shots[i].serialize(c, f, TankID(i/shotsPerTank))
	}
	for team := range Teams {
		w.Bases[team].serialize(c, f)
		w.Flags[team].serialize(c, f)
	}
	for i := range w.Drops {
		d := &w.Drops[i]
		if c.codeMax(&d.Kind, c.getEnumLimits().drop); d.Kind != NoDrop {
			c.codeCell(f, &d.Position)
			c.codeUints(&d.RemainingTime)
		}
	}
	for i := range w.Blasts {
		b := &w.Blasts[i]
		if c.codeUints(&b.RemainingTime); b.RemainingTime > 0 {
			c.codePoint(f, &b.Position, 0, 0)
			c.codeBool(&b.Big)
		}
	}
	for i := range w.Feed {
		w.Feed[i].serialize(c)
	}
}

func (c *codec) codeScores(scores ...*int32) {
	for _, score := range scores {
		c.codeMax(score, math.MaxInt32)
	}
}

// codeCell codes the top-left cell of a tile-sized object.
func (c *codec) codeCell(f *Field, at *Cell) {
	c.codeMax(&at.X, f.Width-2)
	c.codeMax(&at.Y, f.Height-2)
}

// codePoint codes a point at least minMargin from the field's top and left edges, and maxMargin
// from its bottom and right edges.
func (c *codec) codePoint(f *Field, at *Point, minMargin, maxMargin fixed.Num) {
	corner := Cell{f.Width, f.Height}.ToPoint()
	c.codeRange(&at.X, minMargin, corner.X-maxMargin)
	c.codeRange(&at.Y, minMargin, corner.Y-maxMargin)
}

func (c *codec) codeCellList(f *Field, p *CellList) {
	c.codeRange(&p.Count, 1, uint8(len(p.Cells)))
	for i := range p.Count {
		c.codeCell(f, &p.Cells[i])
	}
}

func (p *Player) serialize(c *codec, started bool) {
	c.codeBool(&p.Seated)
	c.codeBool(&p.Present)
	c.codeMax(&p.Team, Teams-1)
	c.codeMax(&p.Lives, MaxLives)
	c.codeMax(&p.Stars, MaxStars)
	c.codeScores(&p.Score)
	c.codeUints(&p.Kills, &p.Deaths, &p.Captures)
	for kind := range c.getEnumLimits().kind + 1 {
		c.codeUints(&p.KillsByKind[kind])
	}
	c.codeUints(&p.RespawnTimer, &p.ReconnectGraceTimer)
	if started {
		c.codeRange(&p.Shot, FirstShotNumber, shotNumberCount)
	} else {
		c.codeMax(&p.Shot, shotNumberCount)
	}
}

func (v *Wave) serialize(c *codec) {
	c.codeMax(&v.Length, MaxWave)
	for i := range v.Length {
		c.codeRange(&v.Kinds[i], Basic, Armor)
	}
	c.codeUints(&v.Total, &v.SpawnedCount)
	c.codeUints(&v.SpawnTimer)
}

func (t *Tank) serialize(c *codec, f *Field, id TankID) {
	if c.codeMax(&t.State, Alive); t.State == Gone {
		return
	}
	c.codePoint(f, &t.Position, 0, fixed.One)
	c.codeMax(&t.Facing, Left)
	c.codeKind(&t.Kind, id)
	c.codeUints(&t.Armor)
	c.codeBool(&t.Carrier)
	c.codeBool(&t.Moving)
	c.codeUints(&t.SpawnTimer, &t.Shield, &t.Stun, &t.Reload, &t.FireBufferTimer, &t.WanderTimer, &t.ChaseTimer)
	c.codeMax(&t.SlideDirection, Left)
	c.codeMax(&t.SlideDistance, maxDistance)
	if c.version >= 2 {
		c.codeMax(&t.Weapon, DropKindCount-1)
		c.codeUints(&t.Ammo)
		c.codeUints(&t.LaserTimer, &t.Boost, &t.HitTimer, &t.ExposureFrames)
	}
}

// codeKind codes the Kind of tank id. A player's is implicit.
func (c *codec) codeKind(k *Kind, id TankID) {
	if id.IsEnemy() {
		c.codeRange(k, Basic, c.getEnumLimits().kind)
	}
}

func (s *Shot) serialize(c *codec, f *Field, owner TankID) {
	if !c.codeBool(&s.Active) {
		return
	}
	c.codeRange(&s.Owner, owner, owner)
	c.codeKind(&s.OwnerKind, owner)
	c.codePoint(f, &s.Position, ShotRadius, ShotRadius)
	c.codeMax(&s.Heading, Left)
	c.codeRange(&s.Speed, minSpeed, maxShotSpeed)
	c.codeBool(&s.BreaksSteel)
	if c.version >= 2 {
		c.codeBool(&s.Ricochets)
		c.codeUints(&s.BounceCount)
	}
}

func (b *Base) serialize(c *codec, f *Field) {
	if !c.codeBool(&b.Exists) {
		return
	}
	c.codeCell(f, &b.Position)
	c.codeUints(&b.Armor)
	c.codeUints(&b.Shovel)
	for i := range b.Wall {
		c.codeMax(&b.Wall[i], Ice)
	}
}

func (flag *Flag) serialize(c *codec, f *Field) {
	if !c.codeBool(&flag.Exists) {
		return
	}
	c.codeCell(f, &flag.Home)
	c.codePoint(f, &flag.Position, 0, fixed.One)
	c.codeBool(&flag.Carried)
	c.codeMax(&flag.Carrier, MaxSeats-1)
	c.codeUints(&flag.Return)
}

func (entry *FeedEntry) serialize(c *codec) {
	limits := c.getEnumLimits()
	if c.codeMax(&entry.Kind, limits.feed); entry.Kind == NoFeedEntry {
		return
	}
	c.codeUints(&entry.Frame)
	c.codeMax(&entry.Actor, MaxTanks-1)
	c.codeMax(&entry.Victim, MaxTanks-1)
	c.codeMax(&entry.ActorKind, limits.kind)
	c.codeMax(&entry.VictimKind, limits.kind)
	c.codeMax(&entry.Drop, limits.drop)
	c.codeMax(&entry.Team, Teams-1)
	if c.version >= 2 {
		c.codeMax(&entry.Cause, causeCount-1)
		c.codeUints(&entry.Count)
	}
}

const (
	minSpeed     = fixed.One / 256
	maxShotSpeed = 2 * fixed.One
)

func (r *Rules) serialize(c *codec) {
	for kind := range c.getEnumLimits().kind + 1 {
		spec := &r.TankSpecs[kind]
		c.codeRange(&spec.Speed, minSpeed, maxMovePerFrame)
		c.codeRange(&spec.ShotSpeed, minSpeed, maxShotSpeed)
		c.codeUints(&spec.Reload, &spec.WanderDuration, &spec.ChaseDuration)
		c.codeUints(&spec.Armor)
		c.codeScores(&spec.Points)
		c.codeUints(&spec.SeekChance, &spec.BreachChance, &spec.RandomFireChance, &spec.AimedFireChance)
	}
	for i := range r.WaveScalings {
		scaling := &r.WaveScalings[i]
		c.codeMax(&scaling.MaxActive, MaxEnemies)
		c.codeUints(&scaling.Interval)
		c.codeUints(&scaling.SizePercent)
	}
	for kind := range c.getEnumLimits().drop + 1 {
		c.codeUints(&r.DropWeights[kind])
	}
	c.codeScores(&r.ScoreLimit, &r.ExtraLifeInterval, &r.DropPoints, &r.ObjectivePoints)
	c.codeUints(&r.TimeLimit)
	c.codeUints(&r.Countdown, &r.ClearedDuration, &r.OverDuration, &r.RespawnDelay, &r.SpawnRetryInterval, &r.ReconnectGraceDuration, &r.SpawnDuration, &r.SpawnShield,
		&r.Stun, &r.FireBufferDuration, &r.DropInterval, &r.DropLifetime, &r.Helmet, &r.Clock, &r.Shovel, &r.RestartDelay, &r.FlagReturnDelay, &r.SmallBlast, &r.BigBlast)
	c.codeMax(&r.Lives, MaxLives)
	c.codeMax(&r.MinStageLives, MaxLives)
	c.codeUints(&r.FastShotStars, &r.TwoShotStars, &r.SteelStars, &r.FirstCarrier, &r.CarrierInterval, &r.BaseArmor)
	c.codeUints(&r.JunctionTurnChance, &r.BlockedTurnChance)
	c.codeMax(&r.IceSlideDistance, maxDistance)
	c.codeMax(&r.SightRange, maxDistance)
	c.codeMax(&r.PickupInset, CellSize)
	c.codeRange(&r.FastShotSpeed, minSpeed, maxShotSpeed)
	c.codeBool(&r.OwnBaseDamage)
}
