package levels

// A theme restricts a generated level to a few terrain types, for a consistent appearance.
type theme struct {
	titleNouns     []string       // the second word of a title
	patterns       []blockPattern // sampled uniformly, so duplicates add weight
	barrierSymbols []byte         // terrain that may block a lane
	features       []func(*generator)
}

var themes = []theme{
	{
		titleNouns:     []string{"Market", "Alleys", "Square", "Terraces"},
		patterns:       []blockPattern{newSolidPattern('#'), newCorePattern('#', '@'), newCorePattern('#', '@'), newRingPattern('%'), getThinWallSymbol, newCornerPattern('#', '%'), newEndCapPattern('#', '@')},
		barrierSymbols: []byte("##%"),
		features:       []func(*generator){newDiamondFeature('%', '@'), drawRiver, newBandFeature('%')},
	},
	{
		titleNouns:     []string{"Woods", "Thicket", "Grove", "Clearing"},
		patterns:       []blockPattern{newSolidPattern('%'), newCorePattern('%', '@'), newCornerPattern('#', '%'), newCornerPattern('#', '%'), newCheckerPattern('#', '%'), newSolidPattern('#'), newRingPattern('%')},
		barrierSymbols: []byte("%%#"),
		features:       []func(*generator){newBandFeature('%'), newDiamondFeature('%', '~'), newDiamondFeature('.', '@')},
	},
	{
		titleNouns:     []string{"Harbour", "Ford", "Marsh", "Quays"},
		patterns:       []blockPattern{newSolidPattern('~'), newCornerPattern('#', '~'), newCornerPattern('%', '~'), newSolidPattern('#'), newCorePattern('#', '@'), newEndCapPattern('#', '@'), getThinWallSymbol},
		barrierSymbols: []byte("#%"),
		features:       []func(*generator){drawRiver, drawRiver, newDiamondFeature('.', '~')},
	},
	{
		titleNouns:     []string{"Tundra", "Floes", "Drifts", "Pass"},
		patterns:       []blockPattern{newCorePattern('-', '@'), newCornerPattern('#', '-'), newSolidPattern('#'), newCorePattern('#', '@'), newEndCapPattern('#', '@'), getThinWallSymbol},
		barrierSymbols: []byte("--#"),
		features:       []func(*generator){newBandFeature('-'), newDiamondFeature('-', '@'), newDiamondFeature('-', '~')},
	},
	{
		titleNouns:     []string{"Foundry", "Depot", "Bunkers", "Yards"},
		patterns:       []blockPattern{newEndCapPattern('#', '@'), newCheckerPattern('#', '@'), newCornerPattern('@', '#'), newSolidPattern('#'), newSolidPattern('#'), getThinWallSymbol, newRingPattern('.')},
		barrierSymbols: []byte("#"),
		features:       []func(*generator){drawRiver, newDiamondFeature('-', '@'), newDiamondFeature('%', '@')},
	},
}

var titleAdjectives = []string{
	"Broken", "Silent", "Old", "Burnt", "Hidden", "Iron", "Lost", "Crooked",
	"Far", "Grey", "High", "Lonely", "Narrow", "Rusty", "Twin", "Bitter",
}

// A blockPattern returns the map symbol for tile (x, y) of a width by height block.
type blockPattern func(x, y, width, height int) byte

func selectSymbol(condition bool, ifTrue, ifFalse byte) byte {
	if condition {
		return ifTrue
	}
	return ifFalse
}

// isCentralIndex reports whether i is the middle index, or one of the two middle indices, of [0, n).
func isCentralIndex(i, n int) bool { return i == n/2 || i == (n-1)/2 }

func newSolidPattern(symbol byte) blockPattern { return func(_, _, _, _ int) byte { return symbol } }

// newCorePattern fills a block with outside, and its center with core if its longer side exceeds two tiles.
func newCorePattern(outside, core byte) blockPattern {
	return func(x, y, width, height int) byte {
		return selectSymbol(max(width, height) > 2 && isCentralIndex(x, width) && isCentralIndex(y, height), core, outside)
	}
}

// newEndCapPattern fills a block with body, and the last tiles along its longer axis with end.
func newEndCapPattern(body, end byte) blockPattern {
	return func(x, y, width, height int) byte {
		return selectSymbol(width > height && x == width-1 || width <= height && y == height-1, end, body)
	}
}

// newCornerPattern puts wall on the top and left edges of a block, and inside elsewhere.
func newCornerPattern(wall, inside byte) blockPattern {
	return func(x, y, width, height int) byte {
		return selectSymbol(x == 0 && width > 1 || y == 0 && height > 1, wall, inside)
	}
}

func newCheckerPattern(even, odd byte) blockPattern {
	return func(x, y, _, _ int) byte { return selectSymbol((x+y)%2 == 0, even, odd) }
}

// newRingPattern puts brick on the edges of a block, and inside elsewhere.
func newRingPattern(inside byte) blockPattern {
	return func(x, y, width, height int) byte {
		return selectSymbol(x == 0 || y == 0 || x == width-1 || y == height-1, '#', inside)
	}
}

// getThinWallSymbol is the blockPattern with half-brick walls along the two longer edges.
func getThinWallSymbol(x, y, width, height int) byte {
	switch {
	case min(width, height) == 1:
		return '#'
	case width > height:
		return selectSymbol(y == 0, '^', selectSymbol(y == height-1, 'V', '.'))
	}
	return selectSymbol(x == 0, '<', selectSymbol(x == width-1, '>', '.'))
}

// getMidlineTile returns the tile at index along on the line between the two sides, displaced
// perpendicularly by offset, and the length of that line.
func (g *generator) getMidlineTile(along, offset int) (x, y, length int) {
	if g.isCoop {
		return along, g.rows[(len(g.rows)-1)/2].start + offset, g.width
	}
	return g.width/2 + offset, along, g.height
}

// drawRiver draws water on the midline, except where an open lane crosses it.
func drawRiver(g *generator) {
	_, _, length := g.getMidlineTile(0, 0)
	for along := 1; along < length-1; along++ {
		x, y, _ := g.getMidlineTile(along, 0)
		if g.getTile(x, y) != (tile{}) {
			g.drawTile(x, y, '~')
		}
	}
	// Clear one crossing and its reflection, in case merged blocks cover every lane.
	lane := g.rows[0].getEnd()
	if g.isCoop {
		lane = pickRandom(g.random, g.columns[:len(g.columns)/2]).getEnd()
	}
	for offset := -1; offset <= 1; offset++ {
		x, y, _ := g.getMidlineTile(lane, offset)
		g.drawTile(x, y, '.')
	}
}

// newBandFeature fills the empty tiles within one tile of the midline with cover.
func newBandFeature(cover byte) func(*generator) {
	return func(g *generator) {
		_, _, length := g.getMidlineTile(0, 0)
		for along := range length {
			for offset := -1; offset <= 1; offset++ {
				if x, y, _ := g.getMidlineTile(along, offset); y > 0 && g.getTile(x, y) == (tile{}) {
					g.drawTile(x, y, cover)
				}
			}
		}
	}
}

// newDiamondFeature draws a diamond of ground at the middle of the map, with a core of center.
func newDiamondFeature(ground, center byte) func(*generator) {
	return func(g *generator) {
		radius := 3 + g.random.IntN(2)
		core := g.random.IntN(2)
		centerY := g.height / 2
		if g.isCoop {
			centerY-- // avoids the terrain in front of the base
		}
		for y := -radius; y <= radius; y++ {
			for x := -radius; x <= radius; x++ {
				if distance := abs(x) + abs(y); distance <= radius {
					g.drawTile(g.width/2+x, centerY+y, selectSymbol(distance <= core, center, selectSymbol(distance < radius, ground, '.')))
				}
			}
		}
	}
}
