package sim

const (
	// MaxTiles is the greatest width or height of a level. A tile is one tank wide.
	MaxTiles = 40
	// MaxCells is the same in cells. A cell, half a tile each way, is the unit of terrain.
	MaxCells = 2 * MaxTiles

	MaxEnemySpawns = 8
	MaxWave        = 200
)

// Terrain is what fills one cell.
type Terrain uint8

const (
	Empty Terrain = iota
	Brick
	Steel
	Water
	Forest
	Ice
)

// Cell is a grid coordinate. A tank, base or flag is addressed by the top-left of the four cells
// that it covers.
type Cell struct{ X, Y int8 }

// Field is the terrain. Cells is indexed by row, then column.
type Field struct {
	Width, Height int8 // in cells
	Cells         [MaxCells][MaxCells]Terrain
}

// Level is a field and the initial positions of a round.
type Level struct {
	Title string
	Field Field
	// Spawns holds 1 to MaxSeats player spawn cells. In team modes even indexes belong to team 0
	// and odd indexes to team 1.
	Spawns      []Cell
	EnemySpawns []Cell
	Bases       []Cell // one for co-op; one a team for Teams
	Flags       []Cell // one a team for CaptureTheFlag
	Wave        []Kind // co-op's enemies, in spawn order
}
