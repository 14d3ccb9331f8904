package editor

import (
	"image"
	"slices"

	"github.com/gdamore/tcell/v2"

	"tanks/levels"
	"tanks/sim"
	"tanks/tui/arena"
	"tanks/tui/ui"
)

// viewport maps between level cells and screen cells. It is an overviewViewport or an arena.Viewport.
type viewport interface {
	FindCellAt(x, y int) (sim.Cell, bool)
	GetCellArea(sim.Cell) image.Rectangle
}

// overviewViewport shows the whole of a level that is too large for arena's editor view.
// A screen row can hold parts of two tiles, so it addresses whole tiles only.
type overviewViewport struct {
	bounds        image.Rectangle
	pixelsPerTile int // a screen cell is 1x2 pixels
}

func (v overviewViewport) FindCellAt(x, y int) (sim.Cell, bool) {
	offset := image.Pt(x, y).Sub(v.bounds.Min)
	cell := sim.Cell{X: int8(offset.X / v.pixelsPerTile * cellsPerTile), Y: int8(2 * offset.Y / v.pixelsPerTile * cellsPerTile)}
	return cell, image.Pt(x, y).In(v.bounds)
}

// GetCellArea returns the screen row that is entirely inside the tile of cell.
func (v overviewViewport) GetCellArea(cell sim.Cell) image.Rectangle {
	x, y := int(cell.X/cellsPerTile)*v.pixelsPerTile, (int(cell.Y/cellsPerTile)*v.pixelsPerTile+1)/2
	return image.Rect(x, y, x+v.pixelsPerTile, y+1).Add(v.bounds.Min)
}

// updateViewport fits the whole level if it can, and otherwise scrolls to e.scrollTarget.
func (e *Editor) updateViewport() {
	const minEditorViewPixelsPerTile, minOverviewPixelsPerTile = 4, 2
	e.renderer.SetMode(e.config.GetRenderMode())
	r, field := layOutPage(e.GetRegion()).levelMap, &e.design.Field
	for pixelsPerTile := minEditorViewPixelsPerTile; pixelsPerTile >= minOverviewPixelsPerTile && !e.isHalfTileMode; pixelsPerTile-- {
		width, height := int(field.Width/cellsPerTile)*pixelsPerTile, (int(field.Height/cellsPerTile)*pixelsPerTile+1)/2
		if width > r.GetWidth() || height > r.GetHeight() {
			continue
		}
		if pixelsPerTile == minEditorViewPixelsPerTile {
			break
		}
		e.viewport = overviewViewport{r.GetCenter(width, height).Bounds, pixelsPerTile}
		return
	}
	e.viewport = e.renderer.LayOutEditorView(r.Bounds, field, e.scrollTarget)
}

func (e *Editor) drawMap(r ui.Region) {
	level, mode := e.buildDisplayLevel()
	switch v := e.viewport.(type) {
	case arena.Viewport:
		e.renderer.DrawLevel(r.Screen, v, &level, mode)
	case overviewViewport:
		// DrawPreview centers the level, so the border must be equal on opposite sides.
		margin := v.bounds.Min.Sub(r.Bounds.Min)
		border := image.Pt(min(margin.X, 2), min(margin.Y, 1))
		e.renderer.DrawPreview(r.Screen, image.Rectangle{v.bounds.Min.Sub(border), v.bounds.Max.Add(border)}, &level, mode)
	}
}

// buildDisplayLevel returns a level with every piece of the design, and the mode that selects their colors.
func (e *Editor) buildDisplayLevel() (sim.Level, sim.Mode) {
	// A piece's index selects its color, so a missing piece takes the position of the next one, which hides it.
	listPositions := func(first, last levels.Piece) (positions []sim.Cell) {
		for piece := first; piece <= last; piece++ {
			if piecePositions := e.design.GetPositions(piece); len(piecePositions) > 0 {
				positions = append(positions, slices.Repeat(piecePositions, int(piece-first)+1-len(positions))...)
			}
		}
		return positions
	}
	level := sim.Level{
		Field:       e.design.BuildWalledField(),
		Spawns:      listPositions(0, sim.MaxSeats-1),
		EnemySpawns: e.design.GetPositions(levels.EnemySpawn),
		Bases:       listPositions(levels.FirstBase, levels.SecondBase),
		Flags:       listPositions(levels.FirstFlag, levels.SecondFlag),
	}
	if len(level.Bases) == sim.Teams {
		return level, sim.TeamBattle
	}
	return level, e.mode
}

// getSquareBounds returns the screen rectangle of size x size cells from origin.
func (e *Editor) getSquareBounds(origin sim.Cell, size int8) (bounds image.Rectangle) {
	for y := range size {
		for x := range size {
			bounds = bounds.Union(e.viewport.GetCellArea(sim.Cell{X: origin.X + x, Y: origin.Y + y}))
		}
	}
	return bounds
}

// drawMapOverlays draws the pieces' symbols, the diagnostics, the unfinished box, the mirrored cursors and the cursor.
func (e *Editor) drawMapOverlays(screen tcell.Screen) {
	drawBrackets := func(origin sim.Cell, size int8, left, right string, style tcell.Style) {
		bounds := e.getSquareBounds(origin, size)
		for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
			screen.Put(bounds.Min.X, y, left, style)
			screen.Put(bounds.Max.X-1, y, right, style)
		}
	}
	for _, marker := range e.design.Markers {
		r := ui.NewRegion(screen, e.getSquareBounds(marker.Position, cellsPerTile))
		r.DrawCentered(r.GetHeight()/2, ui.NewSpan(string(marker.Piece.GetSymbol()), pieceSymbolStyle))
	}
	for _, diagnostic := range e.diagnostics {
		drawBrackets(diagnostic.Cell, cellsPerTile, "!", "!", diagnosticStyle)
	}
	size := e.getBrushSize()
	if anchor := e.boxAnchor; anchor != nil {
		for y := min(anchor.Y, e.cursor.Y); y <= max(anchor.Y, e.cursor.Y); y += size {
			for x := min(anchor.X, e.cursor.X); x <= max(anchor.X, e.cursor.X); x += size {
				drawBrackets(sim.Cell{X: x, Y: y}, size, ":", ":", ui.InputField)
			}
		}
	}
	for _, position := range e.listMirroredPositions(e.cursor, size)[1:] {
		drawBrackets(position, size, "(", ")", ui.InputField)
	}
	drawBrackets(e.cursor, size, "[", "]", ui.Selected)
}
