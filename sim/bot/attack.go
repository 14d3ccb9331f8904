package bot

import (
	"tanks/sim"
	"tanks/sim/fixed"
)

// forestSightRange is the distance within which a bot sees a hidden tank.
const forestSightRange = 5 * fixed.Half

// makeShot returns the shot that the bot would fire after turning toward d.
func (b *Bot) makeShot(w *sim.World, d sim.Direction) sim.Shot {
	return w.MakeShot(b.id, b.getTank(w).Position, d)
}

// decideAttack returns the intent that fires at the nearest target in a line of fire, once the aim
// delay has elapsed.
func (b *Bot) decideAttack(w *sim.World) (sim.Intent, bool) {
	direction, nearest := sim.Up, b.params.fireRange
	for d := range sim.Direction(4) {
		shot := b.makeShot(w, d)
		if distance := b.measureTargetDistance(w, &shot, nearest); distance < nearest && b.isShotSafe(w, &shot, distance) {
			direction, nearest = d, distance
		} else if distance := b.measureRicochetDistance(w, shot, nearest); distance < nearest {
			direction, nearest = d, distance
		}
	}
	if nearest == b.params.fireRange {
		b.aimedFrames = max(b.aimedFrames-1, 0)
		return sim.Intent{}, false
	}
	if !w.CanFire(b.seat) {
		return sim.Intent{}, false
	}
	if b.aimedFrames++; b.aimedFrames < b.addJitter(b.params.aimFrames) {
		return sim.Intent{}, false
	}
	b.aimedFrames = 0
	return sim.Intent{Move: sim.Face(direction), Fire: true}, true
}

// measureRicochetDistance returns the length of the path to a target that shot would hit after one
// bounce, or limit if there is none closer.
func (b *Bot) measureRicochetDistance(w *sim.World, shot sim.Shot, limit fixed.Num) fixed.Num {
	if !shot.Ricochets || !b.params.aimsRicochets {
		return limit
	}
	wall := w.Field.MeasureClearance(shot.GetBox(), shot.Heading, limit, sim.StopsShots)
	if wall == limit || !b.isShotSafe(w, &shot, wall) {
		return limit
	}
	shot.Position = shot.Position.Translate(shot.Heading, wall)
	bounced, ok := w.GetBounce(shot)
	if !ok {
		return limit
	}
	return wall + b.measureTargetDistance(w, &bounced, limit-wall)
}

// measureTargetDistance returns the distance to the first opponent or opposing base that shot
// would hit, or limit if there is none closer.
func (b *Bot) measureTargetDistance(w *sim.World, shot *sim.Shot, limit fixed.Num) fixed.Num {
	box, d, nearest := shot.GetBox(), shot.Heading, limit
	solid, hasLaser := sim.StopsShots, b.getTank(w).Weapon == sim.Laser
	if hasLaser {
		solid = 1 << sim.Steel
	}
	// Only an opponent near the line of fire can enter it before the shot arrives.
	corridor := box.Sweep(d, limit).Expand(2 * fixed.One)
	for id := range sim.TankID(sim.MaxTanks) {
		t := &w.Tanks[id]
		if t.State == sim.Gone || !corridor.Overlaps(t.Position.GetBox()) || !w.AreOpponents(b.id, id) {
			continue
		}
		flightFrames := max(shot.Position.MeasureAhead(d, t.Position.GetCenter())-fixed.Half, 0) / shot.Speed
		if hasLaser {
			flightFrames = fixed.Num(w.Rules.LaserWarning)
		}
		at := t.Position
		if b.params.leadsTarget && t.Moving && t.Facing.IsVertical() != d.IsVertical() {
			leadDistance := w.GetSpeed(t) * min(flightFrames+1, sim.FramesPerSecond)
			at = at.Translate(t.Facing, w.Field.MeasureClearance(at.GetBox(), t.Facing, leadDistance, sim.StopsTanks))
		}
		distance := box.MeasureClearance(d, nearest, at.GetBox())
		if distance < nearest && b.getInvulnerableFrames(w, t) <= int(flightFrames) && (distance < forestSightRange || !w.IsHidden(id)) {
			nearest = distance
		}
	}
	if base := &w.Bases[b.getTeam(w).GetOpponent()]; base.Exists && base.Armor > 0 {
		nearest = box.MeasureClearance(d, nearest, base.Position.GetBox())
	}
	if nearest < limit && w.Field.MeasureClearance(box, d, nearest, solid) < nearest {
		return limit
	}
	return nearest
}

// safeRowCount is the number of wall rows required in front of the bot's own base for it to fire
// in that direction. With fewer, a miss would destroy the last row.
const safeRowCount = 2

// isShotSafe reports whether shot, aimed at a target at distance, hits no teammate, and cannot
// expose or hit the bot's own base if it misses.
func (b *Bot) isShotSafe(w *sim.World, shot *sim.Shot, distance fixed.Num) bool {
	path := shot.GetBox().Sweep(shot.Heading, distance)
	// A beam does not stop at its target. A blocked bot fires regardless, to use up the laser.
	if t := b.getTank(w); t.Weapon == sim.Laser && b.blockedFrames < blockedTimeout/2 {
		beam := w.MakeBeam(t.Position, shot.Heading)
		path = beam.GetBox()
		if base := &w.Bases[b.getTeam(w)]; base.Exists && path.Overlaps(base.Position.GetBox().Expand(sim.CellSize)) {
			return false
		}
	}
	for id := range sim.TankID(sim.MaxSeats) {
		if t := &w.Tanks[id]; id != b.id && t.State == sim.Alive && !w.AreOpponents(b.id, id) && path.Overlaps(t.Position.GetBox()) {
			return false
		}
	}
	rows := b.countRowsBeforeBase(w, b.getTank(w).Position.ToCell(), shot.Heading)
	if rows >= safeRowCount {
		return true
	}
	hitsWall := w.Field.MeasureClearance(shot.GetBox(), shot.Heading, distance+1, sim.StopsShots) <= distance
	return !hitsWall && (!w.Rules.OwnBaseDamage || rows > 0 && distance < 2*fixed.One)
}

// countRowsBeforeBase counts, up to safeRowCount, the wall rows between c and the bot's own base
// toward d. It returns safeRowCount if the base is not in that line.
func (b *Bot) countRowsBeforeBase(w *sim.World, c sim.Cell, d sim.Direction) (rows int) {
	base := &w.Bases[b.getTeam(w)]
	if !base.Exists {
		return safeRowCount
	}
	from, to := c.ToPoint(), base.Position.ToPoint()
	if from.MeasureAhead(d.Clockwise(), to).Abs() >= fixed.One || from.MeasureAhead(d, to) <= 0 {
		return safeRowCount
	}
	for ; rows < safeRowCount && c.ToPoint().MeasureAhead(d, to) > fixed.One; c = c.Next(d) {
		if getFrontTerrains(&w.Field, c, d)&sim.StopsShots != 0 {
			rows++
		}
	}
	return rows
}
