package sim

import "tanks/sim/fixed"

// Area is a rectangle of cells that includes Min and excludes Max.
type Area struct{ Min, Max Cell }

// GetBox returns the area in tile coordinates.
func (a Area) GetBox() Box { return Box{a.Min.ToPoint(), a.Max.ToPoint()} }

// IsEmpty reports whether a contains no cell.
func (a Area) IsEmpty() bool { return a.Min.X >= a.Max.X || a.Min.Y >= a.Max.Y }

// ContainsCell reports whether c is in a.
func (a Area) ContainsCell(c Cell) bool {
	return a.Min.X <= c.X && c.X < a.Max.X && a.Min.Y <= c.Y && c.Y < a.Max.Y
}

// ContainsTank reports whether the center of a tank at position is in a. All four edges count as
// inside, so that no side of the field is favored.
func (a Area) ContainsTank(position Point) bool {
	center := position.GetCenter()
	return !a.IsEmpty() && a.GetBox().Overlaps(Box{center, center}.Expand(1))
}

// Zone is the safe area in Survival and the scoring area in Hill. It is zero in other modes.
type Zone struct {
	Bounds Area
	Next   Area  // replaces Bounds when Timer expires
	Timer  Timer // zero once Bounds is final

	// Survival
	Target      Area // the last non-empty Bounds
	ShrinkCount uint8

	// Hill
	OccupantCount uint8 // more than one: the hill is contested
	Occupant      Seat  // valid if OccupantCount is 1
	HoldFrames    Timer // Occupant's progress toward Rules.HillPointInterval
	Captured      bool  // Owner is valid
	Owner         Seat  // the last seat that scored on the current Bounds
}

// initializeZone derives the first zone from the field, so that a level needs no marker for it.
func (w *World) initializeZone() {
	z := &w.Zone
	switch w.Mode {
	case Survival:
		z.Target, z.Timer = w.makeZoneArea(w.findCentralCell()), w.Rules.ShrinkDelay
		z.Bounds, z.Next = w.getSafeArea(0), w.getSafeArea(1)
	case Hill:
		z.Next = w.makeZoneArea(w.findCentralCell())
		w.moveHill()
	}
}

// findCentralCell returns the reachable tank position nearest to the center of the field, breaking
// ties at random. It may contain brick.
func (w *World) findCentralCell() (best Cell) {
	corner := Cell{w.Field.Width - 2, w.Field.Height - 2}.ToPoint()
	center, bestDistance, tieCount := Point{corner.X / 2, corner.Y / 2}, fixed.Num(maxDistance), 0
	w.visitReachableCells(w.Spawns.Cells[0], func(c Cell) bool {
		distance := c.ToPoint().MeasureDistance(center)
		if distance < bestDistance {
			bestDistance, tieCount = distance, 0
		}
		if distance == bestDistance {
			if tieCount++; randomInt(&w.LevelRandom, tieCount) == 0 {
				best = c
			}
		}
		return true
	})
	return best
}

// makeZoneArea returns the square of Rules.ZoneSize cells around the tile at c, shifted and
// cropped to fit the field.
func (w *World) makeZoneArea(c Cell) Area {
	fitAxis := func(position, length int8) (low, high int8) {
		size := min(w.Rules.ZoneSize, length)
		low = min(max(position+1-size/2, 0), length-size)
		return low, low + size
	}
	var a Area
	a.Min.X, a.Max.X = fitAxis(c.X, w.Field.Width)
	a.Min.Y, a.Max.Y = fitAxis(c.Y, w.Field.Height)
	return a
}
