package levels

import (
	"cmp"
	"fmt"
	"slices"

	"tanks/sim"
)

// Modes lists every mode.
var Modes = []sim.Mode{sim.Coop, sim.Deathmatch, sim.TeamBattle, sim.CaptureTheFlag, sim.Survival, sim.Hill}

// BuildLevel returns the initial level of a round in mode. See [Design.AdaptToMode].
func (d *Design) BuildLevel(mode sim.Mode, stage int) (sim.Level, error) {
	adapted, err := d.AdaptToMode(mode, stage)
	if err != nil {
		return sim.Level{}, err
	}
	level := sim.Level{
		Title:       d.Title,
		Field:       adapted.BuildWalledField(),
		EnemySpawns: adapted.GetPositions(EnemySpawn),
		Bases:       append(adapted.GetPositions(FirstBase), adapted.GetPositions(SecondBase)...),
		Flags:       append(adapted.GetPositions(FirstFlag), adapted.GetPositions(SecondFlag)...),
		Wave:        adapted.Wave,
	}
	for p := Piece(0); p.IsSpawn() && adapted.HasPiece(p); p++ {
		level.Spawns = append(level.Spawns, adapted.GetPositions(p)...)
	}
	return level, nil
}

// AdaptToMode returns a copy of d without the pieces that mode does not use, and with the
// missing ones that it needs. stage (1-based) selects the wave if d has none.
func (d *Design) AdaptToMode(mode sim.Mode, stage int) (Design, error) {
	if diagnostics := d.Validate(); len(diagnostics) > 0 {
		return Design{}, diagnostics[0]
	}
	ma := &modeAdapter{Design: d.Clone(), original: d}
	ma.Markers = nil
	switch {
	case mode == sim.Coop:
		ma.adaptToCoop()
	case mode.IsFreeForAll():
		ma.adaptToDeathmatch()
	case mode == sim.TeamBattle:
		ma.adaptToTeams(FirstBase, FirstFlag)
	case mode == sim.CaptureTheFlag:
		ma.adaptToTeams(FirstFlag, FirstBase)
	default:
		return Design{}, fmt.Errorf("invalid mode %v", mode)
	}
	if ma.unplacedPiece != nil {
		return Design{}, fmt.Errorf("%v needs %s, and the map has no room for it", mode, *ma.unplacedPiece)
	}
	if addedPieces := ma.regions != nil; addedPieces {
		if diagnostics := ma.Validate(); len(diagnostics) > 0 {
			return Design{}, fmt.Errorf("with the pieces that %v adds, %s; place them yourself", mode, diagnostics[0].Message)
		}
	}
	if mode != sim.Coop {
		ma.Wave = nil
	} else if len(ma.Wave) == 0 {
		ma.Wave = buildDefaultWave(stage, defaultWaveSize)
	}
	return ma.Design, nil
}

// GetIntendedModes returns the modes whose pieces the author placed.
func (d *Design) GetIntendedModes() []sim.Mode {
	return slices.DeleteFunc(slices.Clone(Modes), func(mode sim.Mode) bool {
		switch mode {
		case sim.Coop:
			return !d.HasPiece(EnemySpawn)
		case sim.TeamBattle:
			return !d.HasPiece(SecondBase)
		case sim.CaptureTheFlag:
			return !d.HasPiece(SecondFlag)
		}
		return d.isCoopOnly()
	})
}

// hasTwoTeams reports whether the even spawns belong to a second team.
func (d *Design) hasTwoTeams() bool { return d.HasPiece(SecondBase) || d.HasPiece(SecondFlag) }

// isCoopOnly reports whether all player spawns belong to one team.
func (d *Design) isCoopOnly() bool { return d.HasPiece(EnemySpawn) && !d.hasTwoTeams() }

// modeAdapter builds the design for one mode. Its Design starts with no markers.
type modeAdapter struct {
	Design
	original      *Design
	regions       *regionMap // of original; computed lazily
	mainRegion    regionID
	unplacedPiece *Piece // the first required piece with no valid position
}

// adaptToCoop places the co-op pieces. On a two-team map, the players take the first team's side.
func (ma *modeAdapter) adaptToCoop() {
	hasTwoTeams := ma.original.hasTwoTeams()
	ma.copyMarkers(func(p Piece) bool {
		return p == FirstBase || p == EnemySpawn || p.IsSpawn() && (!hasTwoTeams || p%2 == 0)
	})
	base := ma.ensurePiece(FirstBase, ma.getOriginalPosition(ma.getBottomCenter(), FirstFlag))
	if !ma.HasPiece(EnemySpawn) {
		for _, pos := range ma.getFarEdgePositions(base) {
			ma.placeAtLowestCost(EnemySpawn, newDistanceCost(pos))
		}
		ma.ensurePiece(EnemySpawn, ma.getOppositePosition(base))
	}
	ma.ensurePiece(0, base)
	ma.fillSpawns(func(Piece) costFunc { return newDistanceCost(base) })
}

// getFarEdgePositions returns three enemy spawn positions on the edge opposite base.
func (ma *modeAdapter) getFarEdgePositions(base sim.Cell) []sim.Cell {
	right, bottom := ma.Field.Width-2, ma.Field.Height-2
	opposite := ma.getOppositePosition(base)
	if abs(int(opposite.X-base.X)) > abs(int(opposite.Y-base.Y)) {
		x := right * int8(min(max(int(opposite.X-base.X), 0), 1))
		return []sim.Cell{{X: x}, {X: x, Y: bottom / 2}, {X: x, Y: bottom}}
	}
	y := bottom * int8(min(max(int(opposite.Y-base.Y), 0), 1))
	return []sim.Cell{{Y: y}, {X: right / 2, Y: y}, {X: right, Y: y}}
}

func (ma *modeAdapter) adaptToDeathmatch() {
	ma.copyMarkers(func(p Piece) bool { return p.IsSpawn() && !ma.original.isCoopOnly() })
	first := ma.ensurePiece(0, sim.Cell{})
	ma.ensurePiece(1, ma.getOppositePosition(first))
	ma.fillSpawns(func(Piece) costFunc { return ma.getProximityCost })
}

// adaptToTeams places each team's goal (a base or a flag) at its original position, or else at
// the position of the piece other.
func (ma *modeAdapter) adaptToTeams(goal, other Piece) {
	ma.copyMarkers(func(p Piece) bool {
		return p == goal || p == goal+1 || p.IsSpawn() && (!ma.original.isCoopOnly() || p%2 == 0)
	})
	if goal == FirstFlag {
		// A flag is captured by driving to it, so spawns across water are replaced.
		ma.ensureRegions()
		ma.Markers = slices.DeleteFunc(ma.Markers, func(m Marker) bool { return ma.regions.getRegion(m.Position) != ma.mainRegion })
	}
	fallback := ma.getBottomCenter()
	if !ma.original.isCoopOnly() {
		fallback = ma.getOriginalPosition(fallback, 0)
	}
	var goalPositions [sim.Teams]sim.Cell
	goalPositions[0] = ma.ensurePiece(goal, ma.getOriginalPosition(fallback, other))
	goalPositions[1] = ma.ensurePiece(goal+1, ma.getOriginalPosition(ma.getOppositePosition(goalPositions[0]), other+1))
	ma.ensurePiece(1, ma.getOppositePosition(ma.ensurePiece(0, goalPositions[0])))
	ma.fillSpawns(func(p Piece) costFunc {
		if opponent := ma.GetPositions(p ^ 1); len(opponent) > 0 {
			return newDistanceCost(ma.getOppositePosition(opponent[0]))
		}
		return newDistanceCost(goalPositions[p%sim.Teams])
	})
}

func (ma *modeAdapter) copyMarkers(include func(Piece) bool) {
	for _, m := range ma.original.Markers {
		if include(m.Piece) {
			ma.Markers = append(ma.Markers, m)
		}
	}
}

// getOriginalPosition returns the position of p in the original design, or fallback if it has none.
func (ma *modeAdapter) getOriginalPosition(fallback sim.Cell, p Piece) sim.Cell {
	return append(ma.original.GetPositions(p), fallback)[0]
}

// getBottomCenter returns the position at the center of the bottom row.
func (ma *modeAdapter) getBottomCenter() sim.Cell {
	return sim.Cell{X: ma.Field.Width/2 - 1, Y: ma.Field.Height - 2}
}

// getOppositePosition returns pos rotated by 180 degrees about the center of the map.
func (d *Design) getOppositePosition(pos sim.Cell) sim.Cell {
	return sim.Cell{X: d.Field.Width - 2 - pos.X, Y: d.Field.Height - 2 - pos.Y}
}

// ensurePiece returns the position of p. If p is missing, it is first placed as near to
// preferred as possible.
func (ma *modeAdapter) ensurePiece(p Piece, preferred sim.Cell) sim.Cell {
	if !ma.HasPiece(p) && !ma.placeAtLowestCost(p, newDistanceCost(preferred)) {
		ma.unplacedPiece = cmp.Or(ma.unplacedPiece, &p)
		return preferred
	}
	return ma.GetPositions(p)[0]
}

// fillSpawns adds the missing player spawns in order, until one has no valid position.
func (ma *modeAdapter) fillSpawns(getCost func(Piece) costFunc) {
	for p := Piece(0); p.IsSpawn(); p++ {
		if !ma.HasPiece(p) && !ma.placeAtLowestCost(p, getCost(p)) {
			return
		}
	}
}

// A costFunc ranks candidate positions for a piece; lower is better.
type costFunc func(sim.Cell) int

func newDistanceCost(preferred sim.Cell) costFunc {
	return func(pos sim.Cell) int { return getManhattanDistance(pos, preferred) }
}

// getProximityCost returns the negated distance from pos to the nearest marker.
func (ma *modeAdapter) getProximityCost(pos sim.Cell) int {
	nearest := 2 * sim.MaxCells
	for _, m := range ma.Markers {
		nearest = min(nearest, getManhattanDistance(pos, m.Position))
	}
	return -nearest
}

func (ma *modeAdapter) ensureRegions() {
	if ma.regions == nil {
		ma.regions = findRegions(&Design{Field: ma.Field})
		ma.mainRegion = ma.regions.selectMainRegion(&ma.Field, ma.original.Markers)
	}
}

// placeAtLowestCost places p at the free position in mainRegion that minimizes getCost, and
// reports whether one exists.
func (ma *modeAdapter) placeAtLowestCost(p Piece, getCost costFunc) bool {
	ma.ensureRegions()
	// Penalties, in cells of distance, for clearing terrain and for each axis that is not tile-aligned.
	const clearingCost, offGridCost = 10, 2
	var best sim.Cell
	lowest, found := 0, false
	for y := range ma.Field.Height - 1 {
		for x := range ma.Field.Width - 1 {
			pos := sim.Cell{X: x, Y: y}
			if ma.mainRegion == 0 || ma.regions.getRegion(pos) != ma.mainRegion {
				continue
			}
			c := getCost(pos) + offGridCost*int(x%2+y%2)
			if getTile(&ma.Field, pos) != newSolidTile(sim.Empty) {
				c += clearingCost
			}
			if (!found || c < lowest) && ma.hasClearance(pos) {
				best, lowest, found = pos, c, true
			}
		}
	}
	if found {
		ma.PlacePiece(p, best)
		if p.IsBase() && !ma.original.HasPiece(p) {
			ma.NoWalls = false
		}
	}
	return found
}

// hasClearance reports whether at least one tile separates pos from every marker, which a
// base's wall requires.
func (ma *modeAdapter) hasClearance(pos sim.Cell) bool {
	return !slices.ContainsFunc(ma.Markers, func(m Marker) bool { return getChebyshevDistance(m.Position, pos) < 4 })
}
