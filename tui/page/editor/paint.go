package editor

import (
	"fmt"
	"slices"

	"tanks/levels"
	"tanks/sim"
	"tanks/tui/ui"
)

const cellsPerTile = 2

// brush paints terrain or places a piece. Painting sim.Empty also removes pieces.
type brush struct {
	isPiece bool
	terrain sim.Terrain
	piece   levels.Piece
}

func makeTerrainBrush(terrain sim.Terrain) brush { return brush{terrain: terrain} }
func makePieceBrush(piece levels.Piece) brush    { return brush{isPiece: true, piece: piece} }

var (
	eraser       = makeTerrainBrush(sim.Empty)
	terrainNames = [...]string{"ground", "brick", "steel", "water", "forest", "ice"}
)

func (b brush) String() string {
	if b.isPiece {
		return b.piece.String()
	}
	return terrainNames[b.terrain]
}

type reflection struct{ flipsX, flipsY bool }

// mirrorModes lists the symmetries. Each edit is repeated for each of a mode's reflections.
var mirrorModes = [...]struct {
	name        string
	reflections []reflection
}{
	{"off", nil},
	{"left-right", []reflection{{flipsX: true}}},
	{"top-bottom", []reflection{{flipsY: true}}},
	{"half turn", []reflection{{flipsX: true, flipsY: true}}},
	// This order maps spawn 1 to spawns 2, 3 and 4, each on its team's side.
	{"four ways", []reflection{{flipsX: true, flipsY: true}, {flipsY: true}, {flipsX: true}}},
}

func (e *Editor) selectNextMirrorMode() {
	e.mirrorIndex = ui.WrapIndex(e.mirrorIndex+1, len(mirrorModes))
}

// listMirroredPositions returns origin, and then the origin of each reflection of a square of size x size cells.
func (e *Editor) listMirroredPositions(origin sim.Cell, size int8) []sim.Cell {
	positions := []sim.Cell{origin}
	for _, r := range mirrorModes[e.mirrorIndex].reflections {
		position := origin
		if r.flipsX {
			position.X = e.design.Field.Width - size - origin.X
		}
		if r.flipsY {
			position.Y = e.design.Field.Height - size - origin.Y
		}
		positions = append(positions, position)
	}
	return positions
}

// getStride returns the length of one cursor step, in cells.
func (e *Editor) getStride() int8 {
	if e.isHalfTileMode {
		return 1
	}
	return cellsPerTile
}

// getBrushSize returns the side of the square that the brush covers, in cells.
func (e *Editor) getBrushSize() int8 {
	if e.brush.isPiece {
		return cellsPerTile
	}
	return e.getStride()
}

// snapToGrid clamps cell so that the brush is inside the field, and rounds it down to the stride.
func (e *Editor) snapToGrid(cell sim.Cell) sim.Cell {
	snapCoordinate := func(coordinate, length int8) int8 {
		coordinate = min(max(coordinate, 0), length-e.getBrushSize())
		return coordinate - coordinate%e.getStride()
	}
	return sim.Cell{X: snapCoordinate(cell.X, e.design.Field.Width), Y: snapCoordinate(cell.Y, e.design.Field.Height)}
}

func offsetCell(cell, direction sim.Cell, distance int8) sim.Cell {
	return sim.Cell{X: cell.X + direction.X*distance, Y: cell.Y + direction.Y*distance}
}

func (e *Editor) moveCursor(cell sim.Cell) {
	e.cursor = e.snapToGrid(cell)
	e.scrollTarget = e.cursor
}

// stepCursor moves by one stride. If isPainting, it paints the old and the new position.
func (e *Editor) stepCursor(direction sim.Cell, isPainting bool) {
	start := e.cursor
	e.moveCursor(offsetCell(start, direction, e.getStride()))
	if isPainting && e.boxAnchor == nil && !e.brush.isPiece {
		e.applyEdit(func() { e.paintBox(start, e.cursor, e.brush.terrain) })
	}
}

func (e *Editor) selectBrush(b brush) {
	if e.brush = b; b.isPiece {
		e.boxAnchor = nil
	}
	e.cursor = e.snapToGrid(e.cursor)
}

func (e *Editor) toggleHalfTileMode() {
	e.isHalfTileMode, e.boxAnchor = !e.isHalfTileMode, nil
	e.moveCursor(e.cursor)
}

// applyBrush applies b to the unfinished box, or else at the cursor.
func (e *Editor) applyBrush(b brush) {
	corner := e.cursor
	if e.boxAnchor != nil {
		corner, e.boxAnchor = *e.boxAnchor, nil
	}
	e.applyEdit(func() {
		if b.isPiece {
			e.placePiece(b.piece)
		} else {
			e.paintBox(corner, e.cursor, b.terrain)
		}
	})
}

// markBoxCorner starts a box at the cursor, or paints the unfinished one.
func (e *Editor) markBoxCorner() {
	if e.boxAnchor != nil {
		e.applyBrush(e.brush)
	} else if e.requireTerrainBrush() {
		e.boxAnchor = new(e.cursor)
	}
}

// requireTerrainBrush reports whether the brush paints terrain, and sets the status if it does not.
func (e *Editor) requireTerrainBrush() bool {
	if e.brush.isPiece {
		e.setStatus("That works with terrain. Choose brick, steel, water, forest, ice or erase first.")
	}
	return !e.brush.isPiece
}

func (e *Editor) paintBox(corner, oppositeCorner sim.Cell, terrain sim.Terrain) {
	for y := min(corner.Y, oppositeCorner.Y); y < max(corner.Y, oppositeCorner.Y)+e.getBrushSize(); y++ {
		for x := min(corner.X, oppositeCorner.X); x < max(corner.X, oppositeCorner.X)+e.getBrushSize(); x++ {
			if terrain == sim.Empty {
				e.removePieces(sim.Cell{X: x, Y: y})
			}
			e.paintCell(sim.Cell{X: x, Y: y}, terrain)
		}
	}
}

// removePieces removes the pieces that cover cell or its reflections.
func (e *Editor) removePieces(cell sim.Cell) {
	positions := e.listMirroredPositions(cell, 1)
	e.design.Markers = slices.DeleteFunc(e.design.Markers, func(m levels.Marker) bool { return slices.ContainsFunc(positions, m.CoversCell) })
}

// paintCell sets cell and its reflections, except where a piece covers them.
func (e *Editor) paintCell(cell sim.Cell, terrain sim.Terrain) {
	for _, position := range e.listMirroredPositions(cell, 1) {
		if _, isOccupied := e.design.FindMarkerAt(position); !isOccupied {
			e.design.Field.Cells[position.Y][position.X] = terrain
		}
	}
}

// floodFill paints the connected area of equal terrain under the cursor.
func (e *Editor) floodFill() {
	if !e.requireTerrainBrush() {
		return
	}
	e.applyEdit(func() {
		field := e.design.Field // a copy, because mirrored writes could disconnect the area
		replacedTerrain := field.Cells[e.cursor.Y][e.cursor.X]
		var isVisited [sim.MaxCells][sim.MaxCells]bool
		for queue := []sim.Cell{e.cursor}; len(queue) > 0; queue = queue[1:] {
			cell := queue[0]
			if !field.Contains(cell) || isVisited[cell.Y][cell.X] || field.Cells[cell.Y][cell.X] != replacedTerrain {
				continue
			}
			isVisited[cell.Y][cell.X] = true
			e.paintCell(cell, e.brush.terrain)
			queue = append(queue, cell.Next(sim.Up), cell.Next(sim.Right), cell.Next(sim.Down), cell.Next(sim.Left))
		}
	})
}

// placePiece puts piece at the cursor, and its mirrored pieces at the cursor's reflections.
func (e *Editor) placePiece(piece levels.Piece) {
	var usedPositions []sim.Cell
	for i, position := range e.listMirroredPositions(e.cursor, cellsPerTile) {
		mirroredPiece, exists := getMirroredPiece(piece, i)
		if !exists || slices.ContainsFunc(usedPositions, func(used sim.Cell) bool { return levels.IsOverlapping(position, used) }) {
			continue
		}
		candidate := e.design.Clone()
		if candidate.PlacePiece(mirroredPiece, position); len(candidate.GetPositions(levels.EnemySpawn)) > sim.MaxEnemySpawns {
			e.setErrorStatus(fmt.Errorf("a level has at most %d enemy spawns; erase one first", sim.MaxEnemySpawns))
			return
		}
		e.design, usedPositions = candidate, append(usedPositions, position)
	}
}

// getMirroredPiece returns the piece for an index into the result of listMirroredPositions.
func getMirroredPiece(piece levels.Piece, index int) (_ levels.Piece, exists bool) {
	switch {
	case piece == levels.EnemySpawn:
		return piece, true
	case piece.IsSpawn():
		return piece ^ levels.Piece(index), true
	}
	return levels.FirstBase + ((piece - levels.FirstBase) ^ levels.Piece(index)), index < sim.Teams
}
