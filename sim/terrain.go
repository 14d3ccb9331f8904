package sim

import "tanks/sim/fixed"

// Terrains is a set of kinds of terrain.
type Terrains uint8

const (
	StopsTanks Terrains = 1<<Brick | 1<<Steel | 1<<Water
	StopsShots Terrains = 1<<Brick | 1<<Steel
	// Impassable is the terrain that a tank can neither cross nor, without stars, destroy.
	Impassable Terrains = 1<<Steel | 1<<Water
)

// Has reports whether t is in the set.
func (s Terrains) Has(t Terrain) bool { return s>>(t%8)&1 != 0 }

// Contains reports whether c is on the field.
func (f *Field) Contains(c Cell) bool {
	return uint8(c.X) < uint8(f.Width) && uint8(c.Y) < uint8(f.Height)
}

// GetTerrain returns the terrain of c, or Steel if c is outside the field.
func (f *Field) GetTerrain(c Cell) Terrain {
	if !f.Contains(c) {
		return Steel
	}
	return f.Cells[c.Y][c.X]
}

func (f *Field) setTerrain(c Cell, t Terrain) {
	if f.Contains(c) {
		f.Cells[c.Y][c.X] = t
	}
}

// getCellRange returns the first and last of the cells that b overlaps.
func (b Box) getCellRange() (first, last Cell) {
	return Cell{int8(getCellIndex(b.Min.X)), int8(getCellIndex(b.Min.Y))},
		Cell{int8(getCellIndex(b.Max.X - 1)), int8(getCellIndex(b.Max.Y - 1))}
}

// GetTerrainsUnder returns every kind of terrain that b overlaps.
func (f *Field) GetTerrainsUnder(b Box) Terrains { return f.getTerrainsInRange(b.getCellRange()) }

func (f *Field) getTerrainsInRange(first, last Cell) (found Terrains) {
	for y := first.Y; y <= last.Y; y++ {
		for x := first.X; x <= last.X; x++ {
			found |= 1 << (f.GetTerrain(Cell{x, y}) % 8)
		}
	}
	return found
}

// clearTerrain sets to Empty the cells under b whose terrain is in kinds.
func (f *Field) clearTerrain(b Box, kinds Terrains) {
	first, last := b.getCellRange()
	for y := first.Y; y <= last.Y; y++ {
		for x := first.X; x <= last.X; x++ {
			if c := (Cell{x, y}); kinds.Has(f.GetTerrain(c)) {
				f.setTerrain(c, Empty)
			}
		}
	}
}

// MeasureClearance returns how far b can move toward d before it collides with terrain in solid,
// up to limit. It tests every row of cells on the path, so nothing tunnels. solid must include
// Steel, which bounds the field.
func (f *Field) MeasureClearance(b Box, d Direction, limit fixed.Num, solid Terrains) fixed.Num {
	const cellMask = CellSize - 1
	var clearance fixed.Num
	switch d {
	case Up:
		clearance = b.Min.Y & cellMask
	case Right:
		clearance = -b.Max.X & cellMask
	case Down:
		clearance = -b.Max.Y & cellMask
	case Left:
		clearance = b.Min.X & cellMask
	}
	if clearance >= limit {
		return limit
	}
	first, last := b.getCellRange()
	switch d {
	case Up:
		last.Y = first.Y
	case Right:
		first.X = last.X
	case Down:
		first.Y = last.Y
	case Left:
		last.X = first.X
	}
	for ; clearance < limit; clearance += CellSize {
		first, last = first.Next(d), last.Next(d)
		if f.getTerrainsInRange(first, last)&solid != 0 {
			return clearance
		}
	}
	return limit
}

// IsHidden reports whether forest covers the whole of a tank that is neither boosted nor using
// a laser.
func (w *World) IsHidden(id TankID) bool {
	t := &w.Tanks[id]
	return t.Boost == 0 && t.LaserTimer == 0 && w.Field.GetTerrainsUnder(t.Position.GetBox()) == 1<<Forest
}

// OverlapsBase reports whether b overlaps a base, intact or destroyed.
func (w *World) OverlapsBase(b Box) bool {
	for i := range w.Bases {
		if base := &w.Bases[i]; base.Exists && b.Overlaps(base.Position.GetBox()) {
			return true
		}
	}
	return false
}

// isPassable reports whether a tank fits at c, ignoring other tanks.
func (w *World) isPassable(c Cell) bool {
	return w.Field.GetTerrainsUnder(c.GetBox())&StopsTanks == 0 && !w.OverlapsBase(c.GetBox())
}

// visitReachableCells visits, breadth first from start, the cells that a tank can reach by driving
// and destroying brick, until visit returns false.
func (w *World) visitReachableCells(start Cell, visit func(Cell) bool) {
	var visited [MaxCells][MaxCells]bool
	queue := append(make([]Cell, 0, MaxCells*MaxCells), start)
	visited[start.Y][start.X] = true
	for i := 0; i < len(queue) && visit(queue[i]); i++ {
		for d := range Direction(4) {
			c := queue[i].Next(d)
			if !w.Field.Contains(c) || visited[c.Y][c.X] {
				continue
			}
			visited[c.Y][c.X] = true
			// Bases do not block the search, so that a spawn on a base has reachable neighbors.
			if w.Field.GetTerrainsUnder(c.GetBox())&Impassable == 0 {
				queue = append(queue, c)
			}
		}
	}
}
