package levels

import (
	"math/rand/v2"
	"slices"
	"strings"

	"tanks/sim"
)

// Generate returns a level for mode, deterministically on every platform. It partitions the
// map into blocks separated by lanes, fills each block with a pattern, adds one central
// feature, and places the pieces. Co-op levels have left-right mirror symmetry; the others
// have 180-degree rotational symmetry.
func Generate(mode sim.Mode, stage int, seed uint64) Design {
	stage = max(stage, 1)
	random := rand.New(rand.NewPCG(seed, uint64(stage)<<8|uint64(mode)))
	for { // rejection sampling
		g := newGenerator(random, mode)
		g.fillBlocks()
		pickRandom(random, g.theme.features)(g)
		if mode == sim.Coop {
			g.placeCoopPieces(stage)
		} else {
			g.placeVersusPieces()
		}
		if g.isAcceptable() {
			g.Title = pickRandom(random, titleAdjectives) + " " + pickRandom(random, g.theme.titleNouns)
			return g.Design
		}
	}
}

// A reflection maps a tile to its image under one symmetry of the map.
type reflection struct{ flipX, flipY bool }

var (
	mirrorSymmetry       = []reflection{{}, {flipX: true}}
	rotationalSymmetry   = []reflection{{}, {flipX: true, flipY: true}}
	doubleMirrorSymmetry = []reflection{{}, {flipX: true}, {flipY: true}, {flipX: true, flipY: true}}
)

// generator is the state of one generation attempt, in tile coordinates. width and height are
// odd, so that there is a center row and column.
type generator struct {
	Design
	random        *rand.Rand
	theme         theme
	isCoop        bool
	symmetry      []reflection
	width, height int
	columns, rows []interval
}

// An interval is the range of tiles between two lanes, along one axis.
type interval struct{ start, size int }

func (s interval) getEnd() int { return s.start + s.size }

func pickRandom[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func newGenerator(random *rand.Rand, mode sim.Mode) *generator {
	g := &generator{random: random, theme: pickRandom(random, themes), isCoop: mode == sim.Coop}
	g.width, g.height = pickRandom(random, []int{17, 19, 19}), pickRandom(random, []int{13, 15, 15})
	switch {
	case mode == sim.Coop:
		g.symmetry, g.width = mirrorSymmetry, pickRandom(random, []int{15, 17, 19})
	case mode.IsFreeForAll() || random.IntN(2) == 0:
		g.symmetry = doubleMirrorSymmetry
	default:
		g.symmetry = rotationalSymmetry
	}
	g.Design = NewEmptyDesign(g.width, g.height)
	g.columns = g.partitionSymmetrically(g.width)
	if mode == sim.Coop {
		g.rows = g.partitionRange(1, g.height-2)
	} else {
		g.rows = g.partitionSymmetrically(g.height)
	}
	return g
}

// partitionRange divides [start, end) into intervals separated by one-tile lanes.
func (g *generator) partitionRange(start, end int) []interval {
	var strips []interval
	for start < end {
		size := pickRandom(g.random, []int{1, 2, 2, 2, 3, 3})
		if remaining := end - start; remaining-size < 2 { // the remainder cannot hold a lane and another interval
			if size = remaining; remaining == 4 {
				size = 1 + g.random.IntN(2)
			}
		}
		strips = append(strips, interval{start, size})
		start += size + 1
	}
	return strips
}

// partitionSymmetrically divides [0, length) into a symmetric sequence of intervals, with a
// lane at each edge and an interval at the center.
func (g *generator) partitionSymmetrically(length int) []interval {
	size := pickRandom(g.random, []int{1, 3, 3})
	middle := interval{(length - size) / 2, size}
	half := g.partitionRange(1, middle.start-1)
	strips := append(half, middle)
	for _, element := range slices.Backward(half) {
		strips = append(strips, interval{length - element.getEnd(), element.size})
	}
	return strips
}

// drawTile sets tile (x, y) and its reflections to symbol.
func (g *generator) drawTile(x, y int, symbol byte) {
	if x < 0 || y < 0 || x >= g.width || y >= g.height {
		return
	}
	t := symbolTiles[strings.IndexByte(tileSymbols, symbol)]
	for _, f := range g.symmetry {
		if pos, image := g.reflectTile(x, y, t, f); pos == newCell(2*x, 2*y) && image != t {
			t = newSolidTile(sim.Brick) // this half brick is asymmetric about the axis that it lies on
		}
	}
	for _, f := range g.symmetry {
		pos, image := g.reflectTile(x, y, t, f)
		setTile(&g.Field, pos, image)
	}
}

func (g *generator) reflectTile(x, y int, t tile, f reflection) (sim.Cell, tile) {
	if f.flipX {
		x, t = g.width-1-x, tile{t[1], t[0], t[3], t[2]}
	}
	if f.flipY {
		y, t = g.height-1-y, tile{t[2], t[3], t[0], t[1]}
	}
	return newCell(2*x, 2*y), t
}

func (g *generator) fillBlock(xRange, yRange interval, m blockPattern) {
	for y := range yRange.size {
		for x := range xRange.size {
			g.drawTile(xRange.start+x, yRange.start+y, m(x, y, xRange.size, yRange.size))
		}
	}
}

func (g *generator) getTile(x, y int) tile { return getTile(&g.Field, newCell(2*x, 2*y)) }

// fillBlocks fills each block with a pattern. It merges some adjacent blocks and adds barriers
// to some lanes, so that not every lane is open from edge to edge.
func (g *generator) fillBlocks() {
	type block struct{ column, row int }
	var filled []block
	for row, yRange := range g.rows {
		for column, xRange := range g.columns {
			if slices.Contains(filled, block{column, row}) || !g.isSourceBlock(xRange, yRange) {
				continue
			}
			yRange := yRange
			right, below := column+1 < len(g.columns), row+1 < len(g.rows)
			const maxBlockSize = 5
			switch sample := g.random.IntN(10); {
			case sample < 2 && right && !slices.Contains(filled, block{column + 1, row}) &&
				g.columns[column+1].getEnd()-xRange.start <= maxBlockSize && xRange.getEnd() < g.width/2-1:
				xRange.size = g.columns[column+1].getEnd() - xRange.start
				filled = append(filled, block{column + 1, row})
			case sample < 4 && below && g.rows[row+1].getEnd()-yRange.start <= maxBlockSize:
				yRange.size = g.rows[row+1].getEnd() - yRange.start
				filled = append(filled, block{column, row + 1})
			case sample >= 4 && sample < 6 && right:
				g.fillBlock(interval{xRange.getEnd(), 1}, yRange, newSolidPattern(pickRandom(g.random, g.theme.barrierSymbols)))
			case sample == 6 && below:
				g.fillBlock(xRange, interval{yRange.getEnd(), 1}, newSolidPattern(pickRandom(g.random, g.theme.barrierSymbols)))
			}
			g.fillBlock(xRange, yRange, pickRandom(g.random, g.theme.patterns))
		}
	}
}

// isSourceBlock reports whether the block is drawn directly, rather than as a reflection of another.
func (g *generator) isSourceBlock(xRange, yRange interval) bool {
	left, top := xRange.start <= g.width/2, yRange.start <= g.height/2
	switch {
	case g.isCoop:
		return left
	case slices.Equal(g.symmetry, rotationalSymmetry):
		return top && (left || yRange.getEnd() <= g.height/2)
	}
	return left && top
}

// placePiece clears tile (x, y) and its reflections, and places p on that tile.
func (g *generator) placePiece(p Piece, x, y int) {
	g.drawTile(x, y, '.')
	g.PlacePiece(p, newCell(2*x, 2*y))
}

// placeCoopPieces places the base at the bottom center behind steel, the player spawns on both
// sides of it, and the enemy spawns in the top row.
func (g *generator) placeCoopPieces(stage int) {
	middle, bottom := g.width/2, g.height-1
	g.fillBlock(interval{middle - 2, 3}, interval{bottom - 3, 4}, newSolidPattern('.'))
	g.fillBlock(interval{middle - 1, 2}, interval{bottom - 3, 2}, newSolidPattern('#'))
	g.drawTile(middle, bottom-2, '@')
	g.drawTile(middle-3, bottom, '#')
	g.drawTile(middle-5, bottom, '@')
	g.placePiece(FirstBase, middle, bottom)
	for i, offset := range [][2]int{{2, 0}, {4, 0}, {2, 2}, {6, 0}} {
		g.placePiece(Piece(2*i), middle-offset[0], bottom-offset[1])
		g.placePiece(Piece(2*i+1), middle+offset[0], bottom-offset[1])
	}
	// Block the edge lanes, which would otherwise connect the enemy spawns directly to the bottom row.
	g.fillBlock(interval{0, 1}, pickRandom(g.random, g.rows[1:]), newSolidPattern('#'))

	spawnColumns := []int{0, middle}
	if stage > sim.CampaignStageCount/2 {
		spawnColumns = append(spawnColumns, middle/2)
	}
	for _, x := range spawnColumns {
		g.placePiece(EnemySpawn, x, 0)
		g.placePiece(EnemySpawn, g.width-1-x, 0)
	}
	g.Wave = buildDefaultWave(stage, defaultWaveSize)
}

// placeVersusPieces places each team at one end of the map: a base and a flag behind steel,
// and spawns at two corners and two lane intersections.
func (g *generator) placeVersusPieces() {
	middle := g.height / 2
	g.fillBlock(interval{0, 3}, interval{middle - 1, 3}, newSolidPattern('.'))
	g.drawTile(3, middle, '@')
	innerColumn := g.columns[0].getEnd()
	if innerColumn < 3 {
		innerColumn = g.columns[1].getEnd()
	}
	innerColumn = min(innerColumn, g.width/2-2)
	upperRow := min(g.rows[0].getEnd(), middle-2)
	for _, m := range []struct {
		piece Piece
		x, y  int
	}{
		{0, 0, 0}, {2, 0, g.height - 1}, {4, innerColumn, upperRow}, {6, innerColumn, g.height - 1 - upperRow},
		{FirstBase, 0, middle}, {FirstFlag, 2, middle},
	} {
		g.placePiece(m.piece, m.x, m.y)
		g.placePiece(m.piece+1, g.width-1-m.x, g.height-1-m.y)
	}
	// Block the lines of sight between spawns.
	g.drawTile(0, middle-2, '#')
	g.drawTile(0, middle+2, '#')
	for _, pair := range findLinesOfSight(&g.Design) {
		a, b := pair[0].Position, pair[1].Position
		g.drawTile(int(a.X+b.X)/4, int(a.Y+b.Y)/4, pickRandom(g.random, []byte("#@")))
	}
}

// findLinesOfSight returns the pairs of player spawns with no terrain between them that stops shots.
func findLinesOfSight(d *Design) (pairs [][2]Marker) {
	for i, a := range d.Markers {
		for _, b := range d.Markers[i+1:] {
			if a.Piece.IsSpawn() && b.Piece.IsSpawn() && hasLineOfSight(&d.Field, a.Position, b.Position) {
				pairs = append(pairs, [2]Marker{a, b})
			}
		}
	}
	return pairs
}

// hasLineOfSight reports whether a shot can travel between from and to, which must be in row-major order.
func hasLineOfSight(field *sim.Field, from, to sim.Cell) bool {
	between := sim.Box{Min: from.ToPoint(), Max: to.GetBox().Max}
	return (from.X == to.X || from.Y == to.Y) && field.GetTerrainsUnder(between)&sim.StopsShots == 0
}

// isAcceptable reports whether the level is valid, forms one connected region, and has terrain
// proportions within the limits below.
func (g *generator) isAcceptable() bool {
	var cellCounts [sim.Ice + 1]int
	for _, row := range g.Field.Cells[:g.Field.Height] {
		for _, terrain := range row[:g.Field.Width] {
			cellCounts[terrain]++
		}
	}
	percent := func(cells int) int { return 100 * cells / (4 * g.width * g.height) }
	const expectedRegionCount = 2
	return percent(cellCounts[sim.Empty]) <= 62 && percent(cellCounts[sim.Empty]) >= 40 &&
		percent(cellCounts[sim.Brick]) >= 15 && percent(cellCounts[sim.Steel]) <= 12 &&
		percent(cellCounts[sim.Water]+cellCounts[sim.Forest]+cellCounts[sim.Ice]) >= 5 &&
		len(findRegions(&g.Design).sizes) == expectedRegionCount && len(g.Validate()) == 0
}
