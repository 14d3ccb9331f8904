package sim

// serializeVersion2 codes the state that RulesVersion 2 appended to the snapshot.
func (w *World) serializeVersion2(c *codec) {
	f := &w.Field
	w.Rules.serializeVersion2(c)
	c.codeUints(&w.DeathCount, &w.Progress.StageCount)
	c.codeUints(&w.Progress.Played)
	c.codeUints(&w.Wave.BossArmor)
	w.Zone.serialize(c, f)
	for s := range w.Players {
		w.Players[s].Stats.serialize(c)
		w.Players[s].LastDeath.serialize(c, f)
	}
	for i := range w.Mines {
		w.Mines[i].serialize(c, f)
	}
}

func (z *Zone) serialize(c *codec, f *Field) {
	for _, corner := range [...]*Cell{&z.Bounds.Min, &z.Bounds.Max, &z.Next.Min, &z.Next.Max, &z.Target.Min, &z.Target.Max} {
		c.codeMax(&corner.X, f.Width)
		c.codeMax(&corner.Y, f.Height)
	}
	c.codeUints(&z.Timer, &z.HoldFrames)
	c.codeUints(&z.ShrinkCount)
	c.codeMax(&z.OccupantCount, MaxSeats)
	c.codeMax(&z.Occupant, MaxSeats-1)
	c.codeBool(&z.Captured)
	c.codeMax(&z.Owner, MaxSeats-1)
}

func (s *Stats) serialize(c *codec) {
	c.codeUints(&s.ShotCount, &s.Streak, &s.BestStreak)
	c.codeMax(&s.HitCount, s.ShotCount)
	for victim := range s.KillsBySeat {
		c.codeUints(&s.KillsBySeat[victim])
	}
}

func (d *Death) serialize(c *codec, f *Field) {
	if !c.codeBool(&d.Exists) {
		return
	}
	c.codeUints(&d.Frame)
	c.codePoint(f, &d.Position, 0, 2*CellSize)
	c.codeMax(&d.Killer, MaxTanks-1)
	c.codeMax(&d.KillerKind, KindCount-1)
	c.codeMax(&d.Cause, causeCount-1)
}

func (m *Mine) serialize(c *codec, f *Field) {
	if c.codeUints(&m.RemainingTime); m.RemainingTime == 0 {
		return
	}
	c.codeUints(&m.ArmTimer)
	c.codeCell(f, &m.Position)
	c.codeMax(&m.Owner, MaxTanks-1)
	c.codeKind(&m.OwnerKind, m.Owner)
}

func (r *Rules) serializeVersion2(c *codec) {
	for kind := range r.TankSpecs {
		spec := &r.TankSpecs[kind]
		c.codeBool(&spec.HasTwoShots)
		c.codeBool(&spec.SlidesIntoGaps)
		c.codeBool(&spec.ResistsGrenade)
	}
	for i := range r.WaveScalings {
		c.codeUints(&r.WaveScalings[i].BossArmorPercent)
	}
	for kind := range r.Ammo {
		c.codeUints(&r.Ammo[kind])
	}
	for cause := range r.Damage {
		c.codeUints(&r.Damage[cause])
	}
	c.codeUints(&r.MineArmDelay, &r.MineLifetime, &r.LaserWarning, &r.BeamDuration, &r.BoostDuration, &r.BossRearmInterval,
		&r.ZoneInterval, &r.HillPointInterval, &r.ShrinkDelay, &r.ZoneDamageInterval, &r.HitFlashDuration, &r.HitShield)
	c.codeUints(&r.MaxBounces, &r.ShrinkStepCount, &r.StreakInterval)
	c.codeRange(&r.RicochetSpeed, minSpeed, maxShotSpeed)
	c.codeRange(&r.BoostSpeed, minSpeed, maxMovePerFrame)
	c.codeMax(&r.BoostSlideDistance, maxDistance)
	c.codeBool(&r.HasBoss)
	c.codeMax(&r.BossWeapon, DropKindCount-1)
	c.codeRange(&r.ZoneSize, 2, MaxCells)
}
