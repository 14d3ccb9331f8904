package sim

import "tanks/sim/fixed"

func (w *World) updateHill() {
	if w.Mode != Hill {
		return
	}
	z := &w.Zone
	if z.Timer.countDown() {
		w.moveHill()
		w.appendFeedEntry(FeedEntry{Kind: ZoneMoved, Actor: NoTank})
	}
	previous := z.Occupant
	z.OccupantCount, z.Occupant = 0, 0
	for s := range Seat(MaxSeats) {
		if t := &w.Tanks[s]; t.State == Alive && z.Bounds.ContainsTank(t.Position) {
			z.OccupantCount, z.Occupant = z.OccupantCount+1, s
		}
	}
	if z.OccupantCount != 1 {
		z.Occupant, z.HoldFrames = 0, 0
		return
	}
	if z.Occupant != previous {
		z.HoldFrames = 0
	}
	if z.HoldFrames++; z.HoldFrames < w.Rules.HillPointInterval {
		return
	}
	z.HoldFrames = 0
	w.awardPoints(z.Occupant, 1)
	if !z.Captured || z.Owner != z.Occupant {
		z.Captured, z.Owner = true, z.Occupant
		incrementCounter(&w.Players[z.Owner].Captures)
		w.appendFeedEntry(FeedEntry{Kind: ZoneCaptured, Actor: TankID(z.Owner)})
	}
}

// moveHill activates Zone.Next and picks its successor among w.DropSpots, which are reachable: a
// random one at least two zone widths away, or else the most distant.
func (w *World) moveHill() {
	z := &w.Zone
	*z = Zone{Bounds: z.Next, Timer: w.Rules.ZoneInterval}
	cells := w.DropSpots.All()
	shuffleSlice(&w.LevelRandom, cells)
	minDistance, bestDistance := 2*fixed.Num(w.Rules.ZoneSize)*CellSize, fixed.Num(-1)
	for _, c := range cells {
		area := w.makeZoneArea(c)
		if distance := min(area.Min.ToPoint().MeasureDistance(z.Bounds.Min.ToPoint()), minDistance); distance > bestDistance {
			z.Next, bestDistance = area, distance
		}
	}
}
