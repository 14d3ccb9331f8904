package levels

import (
	"slices"

	"tanks/sim"
)

// A regionID identifies a connected component of tank positions, with brick treated as
// passable. Zero marks positions that no tank can occupy.
type regionID int16

// regionMap holds the regionID of each position, indexed by row and column, and the size of each region.
type regionMap struct {
	ids   [sim.MaxCells][sim.MaxCells]regionID
	sizes []int
}

// findRegions labels the connected components by flood fill. Steel, water and bases are impassable.
func findRegions(d *Design) *regionMap {
	field := d.Field
	for _, m := range d.Markers {
		if m.Piece.IsBase() {
			setTile(&field, m.Position, newSolidTile(sim.Steel))
		}
	}
	r := &regionMap{sizes: []int{0}}
	queue := make([]sim.Cell, 0, int(field.Width)*int(field.Height))
	visit := func(pos sim.Cell) {
		if isInBounds(&field, pos) && r.getRegion(pos) == 0 && field.GetTerrainsUnder(pos.GetBox())&sim.Impassable == 0 {
			r.ids[pos.Y][pos.X] = regionID(len(r.sizes))
			queue = append(queue, pos)
		}
	}
	for y := range field.Height {
		for x := range field.Width {
			queue = queue[:0]
			visit(sim.Cell{X: x, Y: y})
			for i := 0; i < len(queue); i++ {
				for direction := range sim.Direction(4) {
					visit(queue[i].Next(direction))
				}
			}
			if len(queue) > 0 {
				r.sizes = append(r.sizes, len(queue))
			}
		}
	}
	return r
}

func (r *regionMap) getRegion(c sim.Cell) regionID { return r.ids[c.Y][c.X] }

// selectMainRegion returns the region in which missing pieces are placed: the one with the
// most markers, with ties broken by size. If it has no player spawn but is in the line of fire
// of a region that has one, that region is returned instead.
func (r *regionMap) selectMainRegion(field *sim.Field, markers []Marker) regionID {
	count := make([]int, len(r.sizes))
	for _, m := range markers {
		count[r.getRegion(m.Position)]++
	}
	count[0] = 0
	best := 0
	for i, size := range r.sizes {
		if count[i] > count[best] || count[i] == count[best] && size > r.sizes[best] {
			best = i
		}
	}
	if slices.ContainsFunc(markers, func(m Marker) bool { return m.Piece.IsSpawn() && r.getRegion(m.Position) == regionID(best) }) {
		return regionID(best)
	}
	for _, m := range markers {
		if m.Piece.IsSpawn() && r.canShootInto(field, r.getRegion(m.Position), regionID(best)) {
			return r.getRegion(m.Position)
		}
	}
	return regionID(best)
}

// canShootInto reports whether a tank in region from can hit a tank somewhere in
// region target, across water. A pocket that a base or steel closes does not qualify.
func (r *regionMap) canShootInto(field *sim.Field, from, target regionID) bool {
	if from == 0 || target == 0 {
		return false
	}
	for y := range field.Height - 1 {
		for x := range field.Width - 1 {
			pos := sim.Cell{X: x, Y: y}
			if r.getRegion(pos) != target {
				continue
			}
			for direction := range sim.Direction(4) {
				// A shot enters the region at its boundary, so interior cells are skipped.
				if next := pos.Next(direction); isInBounds(field, next) && r.getRegion(next) != target && r.canShootAlong(field, from, pos, direction, true) {
					return true
				}
			}
		}
	}
	return false
}

// canShoot reports whether a tank in region from has a line of fire to target with no steel in
// between. Shots cross water, and still hit at a lateral offset of one cell.
func (r *regionMap) canShoot(field *sim.Field, from regionID, target sim.Cell) bool {
	for direction := range sim.Direction(4) {
		if r.canShootAlong(field, from, target, direction, false) {
			return true
		}
	}
	return false
}

// canShootAlong is canShoot for the shooters that lie in one direction from target. If requiresWater
// is set, water must lie between them.
func (r *regionMap) canShootAlong(field *sim.Field, from regionID, target sim.Cell, direction sim.Direction, requiresWater bool) bool {
	adjacent, side := target.Next(direction).Next(direction), direction.Clockwise()
	for _, pos := range [...]sim.Cell{adjacent, adjacent.Next(side), adjacent.Next(side.Opposite())} {
		crossesWater := false
		for ; !field.GetTerrainsUnder(pos.GetBox()).Has(sim.Steel); pos = pos.Next(direction) {
			crossesWater = crossesWater || field.GetTerrainsUnder(pos.GetBox()).Has(sim.Water)
			if from != 0 && r.getRegion(pos) == from && (crossesWater || !requiresWater) {
				return true
			}
		}
	}
	return false
}

// getObstacleName returns the name of a terrain in t that blocks tanks, or "".
func getObstacleName(t sim.Terrains) string {
	switch {
	case t.Has(sim.Steel):
		return "steel"
	case t.Has(sim.Water):
		return "water"
	case t.Has(sim.Brick):
		return "brick"
	}
	return ""
}

// Validate returns an error for each piece that is obstructed or unreachable. A missing piece
// is not an error, since [Design.AdaptToMode] adds it.
func (d *Design) Validate() []Diagnostic {
	diagnostics, _ := d.collectDiagnostics()
	return diagnostics
}

// collectDiagnostics returns the errors of Validate, and a warning for each spawn that only
// shots can reach.
func (d *Design) collectDiagnostics() (diagnostics, warnings []Diagnostic) {
	regions := findRegions(d)
	mainRegion := regions.selectMainRegion(&d.Field, d.Markers)
	for _, m := range d.Markers {
		report := func(list *[]Diagnostic, message string) {
			*list = append(*list, Diagnostic{Cell: m.Position, Message: m.Piece.String() + " " + message})
		}
		markerRegion := regions.getRegion(m.Position)
		switch obstacleName := getObstacleName(d.Field.GetTerrainsUnder(m.Position.GetBox())); {
		case obstacleName != "":
			report(&diagnostics, "is blocked by "+obstacleName)
		case m.Piece.IsBase():
			canShootBase := func(spawn Marker) bool {
				return spawn.Piece <= EnemySpawn && regions.canShoot(&d.Field, regions.getRegion(spawn.Position), m.Position)
			}
			if !regions.canShoot(&d.Field, mainRegion, m.Position) && !slices.ContainsFunc(d.Markers, canShootBase) {
				report(&diagnostics, "is cut off: no tank can get a shot at it")
			}
		case markerRegion != mainRegion && (m.Piece > EnemySpawn || !regions.canShootInto(&d.Field, mainRegion, markerRegion)):
			report(&diagnostics, "is cut off: no way out is a tile wide")
		case regions.sizes[markerRegion] == 1:
			report(&diagnostics, "is shut in: a tank there cannot move")
		case markerRegion != mainRegion:
			report(&warnings, "is across water: shots reach it, but tanks cannot")
		}
	}
	return diagnostics, warnings
}
