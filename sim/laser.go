package sim

import "tanks/sim/fixed"

// Beam is the line of a laser. It passes through tanks, mines and brick, and ends at steel or a base.
type Beam struct {
	Origin  Point // on the front edge of the tank
	Heading Direction
	Length  fixed.Num
	Fired   bool // false while the line is only a warning
}

// GetBox returns the area that the beam hits. It is as wide as a shot.
func (b *Beam) GetBox() Box {
	return (&Shot{Position: b.Origin.Translate(b.Heading, -ShotRadius)}).GetBox().Sweep(b.Heading, b.Length)
}

// GetBeam returns the beam of tank id, if it is charging or has just fired a laser.
func (w *World) GetBeam(id TankID) (beam Beam, active bool) {
	t := &w.Tanks[id]
	if t.LaserTimer == 0 {
		return Beam{}, false
	}
	beam = w.MakeBeam(t.Position, t.Facing)
	beam.Fired = t.LaserTimer <= w.Rules.BeamDuration
	return beam, true
}

// MakeBeam returns the beam that a tank at position would fire toward d.
func (w *World) MakeBeam(position Point, d Direction) Beam {
	beam := Beam{Origin: position.SnapToLane(d).GetCenter().Translate(d, fixed.Half), Heading: d}
	muzzle := beam.GetBox()
	beam.Length = w.Field.MeasureClearance(muzzle, d, maxDistance, 1<<Steel)
	for i := range w.Bases {
		if base := &w.Bases[i]; base.Exists {
			beam.Length = muzzle.MeasureClearance(d, beam.Length, base.Position.GetBox())
		}
	}
	return beam
}

// chargeLaser starts the warning. The tank cannot move, turn or fire until the beam has faded.
func (w *World) chargeLaser(t *Tank) {
	t.LaserTimer, t.SlideDistance = w.Rules.LaserWarning+w.Rules.BeamDuration, 0
	t.Reload = max(t.Reload, t.LaserTimer+1)
}

// updateLasers fires the lasers whose warning has elapsed. It computes all beams before it applies
// any, so two lasers can destroy each other.
func (w *World) updateLasers() {
	type discharge struct {
		attack
		beam Beam
	}
	var firing indexSet
	for id := range w.Tanks {
		if t := &w.Tanks[id]; t.LaserTimer > 0 {
			if t.LaserTimer--; t.LaserTimer == w.Rules.BeamDuration {
				firing |= 1 << id
			}
		}
	}
	if firing == 0 {
		return
	}
	discharges := make([]discharge, 0, MaxTanks)
	for id := range firing.iterateIndexes {
		t := &w.Tanks[id]
		discharges = append(discharges, discharge{attack{TankID(id), t.Kind, ByLaser}, w.MakeBeam(t.Position, t.Facing)})
	}
	shuffleSlice(&w.LevelRandom, discharges)
	for i := range discharges {
		w.applyBeam(&discharges[i].beam, discharges[i].attack)
	}
}

func (w *World) applyBeam(beam *Beam, a attack) {
	box, damaged := beam.GetBox(), false
	w.Field.clearTerrain(box, 1<<Brick)
	for id := range TankID(MaxTanks) {
		if t := &w.Tanks[id]; t.State == Alive && canHit(a.attacker, id) && box.Overlaps(t.Position.GetBox()) {
			damaged = w.hitTank(id, a) || damaged
		}
	}
	for i := range w.getActiveMines().iterateIndexes {
		if m := &w.Mines[i]; box.Overlaps(m.GetTargetBox()) && w.AreOpponents(a.attacker, m.Owner) {
			w.explodeMine(m)
		}
	}
	for team := range Team(Teams) {
		// An enemy's beam would end co-op from across the field, so only players' beams damage a base.
		if base := &w.Bases[team]; base.Exists && !a.attacker.IsEnemy() && box.Sweep(beam.Heading, 1).Overlaps(base.Position.GetBox()) {
			damaged = w.hitBase(team, a) || damaged
		}
	}
	if damaged {
		w.recordHit(a.attacker)
	}
}
