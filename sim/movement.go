package sim

import "tanks/sim/fixed"

// moveTanks moves all tanks simultaneously. Each target position is computed against the previous
// positions, and two tanks whose targets overlap both stay. The result is independent of tank
// order, and no tank can pass through another.
func (w *World) moveTanks(intents *tankIntents) {
	var (
		tanks     broadPhaseGrid
		targets   [MaxTanks]Point
		nearby    [MaxTanks]indexSet
		movers    indexSet
		advancing indexSet
	)
	w.insertTanks(&tanks)
	for id := range w.Tanks {
		t := &w.Tanks[id]
		if t.State != Alive {
			continue
		}
		t.Moving = false
		d, distance, steered := w.steerTank(t, intents[id].Move)
		if !steered {
			continue
		}
		nearby[id] = tanks.findCandidates(t.Position.GetBox().Expand(2 * maxMovePerFrame)).removeIndex(id)
		from := w.snapToFreeLane(t.Position, d, nearby[id])
		clearance := w.measureMoveDistance(from, d, distance, nearby[id])
		if clearance == 0 && intents[id].Move.IsDriving() {
			if side, offset := w.measureGapSlide(TankID(id), d, nearby[id]); offset > 0 {
				from, d, clearance = t.Position, side, min(offset, distance)
			}
		}
		targets[id] = from.Translate(d, clearance)
		movers |= 1 << id
		if targets[id] != from {
			advancing |= 1 << id
		}
	}
	for id := range movers.iterateIndexes {
		t := &w.Tanks[id]
		if !hasCollision(&targets, id, nearby[id]&movers) {
			t.Position, t.Moving = targets[id], advancing.hasIndex(id)
		}
		if !t.Moving {
			t.SlideDistance = 0
		}
	}
}

func hasCollision(targets *[MaxTanks]Point, id int, others indexSet) bool {
	for other := range others.iterateIndexes {
		if areTanksOverlapping(targets[id], targets[other]) {
			return true
		}
	}
	return false
}

// areTanksOverlapping is a.Box().Overlaps(b.Box()), without the branches.
func areTanksOverlapping(a, b Point) bool { return max((a.X-b.X).Abs(), (a.Y-b.Y).Abs()) < fixed.One }

// maxMovePerFrame bounds a tank's displacement along either axis in one frame, by lane snapping or
// by driving.
const maxMovePerFrame = CellSize

// steerTank applies m to t's facing and slide state, and returns the direction and distance to
// move. A turn in place has distance 0 and still snaps to a lane.
func (w *World) steerTank(t *Tank, m Move) (d Direction, distance fixed.Num, steered bool) {
	if t.LaserTimer > 0 {
		return t.Facing, 0, false
	}
	d, steered = m.Direction()
	if steered {
		t.Facing = d
	}
	speed, maxSlide := w.GetSpeed(t), fixed.Num(0)
	if t.Kind == PlayerTank && (m.IsDriving() || t.SlideDistance > 0) {
		maxSlide = w.getMaxSlide(t)
	}
	if maxSlide == 0 || t.Stun > 0 {
		t.SlideDistance = 0
	}
	switch {
	case t.Stun > 0:
		return d, 0, false
	case m.IsDriving():
		if maxSlide > 0 {
			t.SlideDirection, t.SlideDistance = d, maxSlide
		}
		return d, speed, true
	case t.SlideDistance > 0:
		distance = min(speed, t.SlideDistance)
		t.SlideDistance -= distance
		return t.SlideDirection, distance, true
	}
	return d, 0, steered
}

// GetSpeed returns the distance that t drives in one frame.
func (w *World) GetSpeed(t *Tank) fixed.Num {
	if t.Boost > 0 {
		return w.Rules.BoostSpeed
	}
	return w.Rules.TankSpecs[t.Kind].Speed
}

// getMaxSlide returns how far a player's tank slides when it stops driving at its position.
func (w *World) getMaxSlide(t *Tank) fixed.Num {
	switch {
	case w.Field.GetTerrainsUnder(t.Position.GetBox().Expand(-CellSize / 2)).Has(Ice):
		return w.Rules.IceSlideDistance
	case t.Boost > 0:
		return w.Rules.BoostSlideDistance
	}
	return 0
}

// measureGapSlide returns how tank id can move sideways toward a gap, if terrain blocks its lane
// toward d and an adjacent lane is open. At most one is: each shares a cell with the blocked lane.
func (w *World) measureGapSlide(id TankID, d Direction, nearby indexSet) (side Direction, distance fixed.Num) {
	t := &w.Tanks[id]
	lane := t.Position.SnapToLane(d)
	if !w.Rules.TankSpecs[t.Kind].SlidesIntoGaps || w.Field.MeasureClearance(lane.GetBox(), d, 1, StopsTanks) > 0 {
		return 0, 0
	}
	for _, side := range [...]Direction{d.Clockwise(), d.Clockwise().Opposite()} {
		gap := lane.Translate(side, CellSize)
		if entrance := gap.GetBox().Sweep(d, 1); w.Field.GetTerrainsUnder(entrance)&StopsTanks == 0 && !w.OverlapsBase(entrance) {
			return side, w.measureMoveDistance(t.Position, side, min(t.Position.MeasureAhead(side, gap), maxMovePerFrame), nearby)
		}
	}
	return 0, 0
}

// snapToFreeLane returns at, snapped to the nearest lane along d, or to the second nearest if a
// tank occupies the first. The tank already overlaps both lanes, so neither contains a wall.
func (w *World) snapToFreeLane(at Point, d Direction, nearby indexSet) Point {
	nearest := at.SnapToLane(d)
	if nearest == at || !w.overlapsTank(nearest, nearby) {
		return nearest
	}
	back, _ := nearest.GetDirectionTo(at)
	if other := nearest.Translate(back, CellSize); !w.overlapsTank(other, nearby) {
		return other
	}
	return at
}

func (w *World) overlapsTank(at Point, nearby indexSet) bool {
	for id := range nearby.iterateIndexes {
		if areTanksOverlapping(at, w.Tanks[id].Position) {
			return true
		}
	}
	return false
}

// measureMoveDistance returns how far a tank can move toward d, up to limit. limit is at most
// maxMovePerFrame, so any obstacle overlaps the end position.
func (w *World) measureMoveDistance(at Point, d Direction, limit fixed.Num, nearby indexSet) fixed.Num {
	box := at.GetBox()
	limit = w.Field.MeasureClearance(box, d, limit, StopsTanks)
	end := at.Translate(d, limit)
	for i := range w.Bases {
		if base := &w.Bases[i]; base.Exists && areTanksOverlapping(end, base.Position.ToPoint()) {
			limit = box.MeasureClearance(d, limit, base.Position.GetBox())
		}
	}
	for id := range nearby.iterateIndexes {
		if other := w.Tanks[id].Position; areTanksOverlapping(end, other) {
			limit = box.MeasureClearance(d, limit, other.GetBox())
		}
	}
	return limit
}

// MeasureClearance returns the position of seat s's tank after turning toward d, and the distance,
// up to limit, that it could then drive if nothing else moved.
func (w *World) MeasureClearance(s Seat, d Direction, limit fixed.Num) (from Point, clearance fixed.Num) {
	others := w.getOtherTanks(s)
	from = w.snapToFreeLane(w.Tanks[s].Position, d, others)
	for clearance < limit {
		step := w.measureMoveDistance(from.Translate(d, clearance), d, min(limit-clearance, maxMovePerFrame), others)
		if step == 0 {
			break
		}
		clearance += step
	}
	return from, clearance
}

func (w *World) getOtherTanks(s Seat) (others indexSet) {
	for id := range w.Tanks {
		if w.Tanks[id].State != Gone && id != int(s) {
			others |= 1 << id
		}
	}
	return others
}

// CanDrive reports whether seat s has a tank that driving toward d would move, forward or into an
// adjacent gap. It ignores pause, stun and a charging laser.
func (w *World) CanDrive(s Seat, d Direction) bool {
	if s >= MaxSeats || w.Tanks[s].State == Gone {
		return false
	}
	_, clearance := w.MeasureClearance(s, d, 1)
	_, slide := w.measureGapSlide(TankID(s), d, w.getOtherTanks(s))
	return clearance > 0 || slide > 0
}
