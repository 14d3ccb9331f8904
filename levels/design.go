// Package levels parses, formats, validates and generates levels.
//
// A [Design] is a level as authored. [Parse] and [Format] convert it from and to text,
// [Design.Validate] finds the errors that prevent play, and [Design.BuildLevel] adapts it to
// one mode and adds any missing pieces. A selection identifies the levels of a whole match in a
// serializable form.
package levels

import (
	"cmp"
	"fmt"
	"slices"

	"tanks/sim"
)

// MinTiles is the minimum width and height of a level, in tiles.
const MinTiles = 5

// Design is a mode-independent level. It may be incomplete or invalid.
type Design struct {
	Title       string
	Description string   // one line, shown in level lists
	Comments    []string // the comments of the file
	Field       sim.Field
	Markers     []Marker   // in row-major order
	Wave        []sim.Kind // if empty, the stage's default wave is used
	// NoWalls disables the brick wall that is built around each base.
	NoWalls bool
}

// Piece is a map object other than terrain. The values below EnemySpawn are the player spawns,
// indexed by seat.
type Piece uint8

const (
	EnemySpawn Piece = sim.MaxSeats + iota
	FirstBase
	SecondBase
	FirstFlag
	SecondFlag
)

const pieceSymbols = "12345678EABFG"

// GetSymbol returns the character that represents p in a level file.
func (p Piece) GetSymbol() byte { return pieceSymbols[p] }

// IsSpawn reports whether p is a player spawn.
func (p Piece) IsSpawn() bool { return p < EnemySpawn }

// IsBase reports whether p is either team's base.
func (p Piece) IsBase() bool { return p == FirstBase || p == SecondBase }

func (p Piece) String() string {
	name := "flag"
	switch {
	case p == EnemySpawn:
		return "enemy spawn"
	case p.IsSpawn():
		name = "spawn"
	case p.IsBase():
		name = "base"
	}
	return fmt.Sprintf("%s %c", name, p.GetSymbol())
}

// Marker is a piece and the top-left cell of its 2x2 footprint.
type Marker struct {
	Piece    Piece
	Position sim.Cell
}

// CoversCell reports whether c is in the marker's footprint.
func (m Marker) CoversCell(c sim.Cell) bool {
	return c.X >= m.Position.X && c.X <= m.Position.X+1 && c.Y >= m.Position.Y && c.Y <= m.Position.Y+1
}

// NewEmptyDesign returns a design of width by height tiles, with no terrain or pieces.
func NewEmptyDesign(width, height int) Design {
	return Design{Field: sim.Field{Width: int8(2 * width), Height: int8(2 * height)}}
}

// Clone returns a deep copy of d.
func (d *Design) Clone() Design {
	clone := *d
	clone.Comments = slices.Clone(d.Comments)
	clone.Markers = slices.Clone(d.Markers)
	clone.Wave = slices.Clone(d.Wave)
	return clone
}

// Equal reports whether all fields of d and other are equal.
func (d *Design) Equal(other *Design) bool {
	return d.Title == other.Title && d.Description == other.Description && d.NoWalls == other.NoWalls &&
		d.Field == other.Field && slices.Equal(d.Comments, other.Comments) &&
		slices.Equal(d.Markers, other.Markers) && slices.Equal(d.Wave, other.Wave)
}

// GetPositions returns the positions of p: at most one, unless p is EnemySpawn.
func (d *Design) GetPositions(p Piece) []sim.Cell {
	var positions []sim.Cell
	for _, m := range d.Markers {
		if m.Piece == p {
			positions = append(positions, m.Position)
		}
	}
	return positions
}

// HasPiece reports whether the design contains p.
func (d *Design) HasPiece(p Piece) bool {
	return slices.ContainsFunc(d.Markers, func(m Marker) bool { return m.Piece == p })
}

// FindMarkerAt returns the marker that covers c, if any.
func (d *Design) FindMarkerAt(c sim.Cell) (Marker, bool) {
	for _, m := range d.Markers {
		if m.CoversCell(c) {
			return m, true
		}
	}
	return Marker{}, false
}

// findOverlappingMarker returns a marker that overlaps the footprint whose top-left cell is pos.
func (d *Design) findOverlappingMarker(pos sim.Cell) (Marker, bool) {
	for _, c := range getFootprint(pos) {
		if m, found := d.FindMarkerAt(c); found {
			return m, true
		}
	}
	return Marker{}, false
}

// PlacePiece clears the footprint whose top-left cell is pos, removes any overlapping markers,
// and adds p. A piece other than EnemySpawn is moved if it already exists. The footprint must
// be in bounds.
func (d *Design) PlacePiece(p Piece, pos sim.Cell) {
	d.Markers = slices.DeleteFunc(d.Markers, func(m Marker) bool {
		return IsOverlapping(m.Position, pos) || m.Piece == p && p != EnemySpawn
	})
	for _, c := range getFootprint(pos) {
		d.Field.Cells[c.Y][c.X] = sim.Empty
	}
	d.Markers = append(d.Markers, Marker{p, pos})
	slices.SortFunc(d.Markers, func(a, b Marker) int {
		return cmp.Or(cmp.Compare(a.Position.Y, b.Position.Y), cmp.Compare(a.Position.X, b.Position.X))
	})
}

// BuildWalledField returns the field at the start of a round: the empty cells adjacent to each
// base are set to brick.
func (d *Design) BuildWalledField() sim.Field {
	field := d.Field
	for _, m := range d.Markers {
		if !m.Piece.IsBase() || d.NoWalls {
			continue
		}
		for y := max(m.Position.Y-1, 0); y < min(m.Position.Y+3, field.Height); y++ {
			for x := max(m.Position.X-1, 0); x < min(m.Position.X+3, field.Width); x++ {
				if _, isOccupied := d.FindMarkerAt(sim.Cell{X: x, Y: y}); !isOccupied && field.Cells[y][x] == sim.Empty {
					field.Cells[y][x] = sim.Brick
				}
			}
		}
	}
	return field
}

func newCell(x, y int) sim.Cell { return sim.Cell{X: int8(x), Y: int8(y)} }

// getFootprint returns the 2x2 cells whose top-left cell is pos, in row-major order.
func getFootprint(pos sim.Cell) [4]sim.Cell {
	return [4]sim.Cell{pos, {X: pos.X + 1, Y: pos.Y}, {X: pos.X, Y: pos.Y + 1}, {X: pos.X + 1, Y: pos.Y + 1}}
}

// isInBounds reports whether the footprint whose top-left cell is pos lies inside field.
func isInBounds(field *sim.Field, pos sim.Cell) bool {
	return pos.X >= 0 && pos.Y >= 0 && pos.X < field.Width-1 && pos.Y < field.Height-1
}

// IsOverlapping reports whether the footprints at a and b share a cell.
func IsOverlapping(a, b sim.Cell) bool { return getChebyshevDistance(a, b) < 2 }

// getChebyshevDistance returns the larger of the x and y distances between a and b, in cells.
func getChebyshevDistance(a, b sim.Cell) int { return max(abs(int(a.X-b.X)), abs(int(a.Y-b.Y))) }

// getManhattanDistance returns the sum of the x and y distances between a and b, in cells.
func getManhattanDistance(a, b sim.Cell) int { return abs(int(a.X-b.X)) + abs(int(a.Y-b.Y)) }

func abs(n int) int { return max(n, -n) }
