package editor

import (
	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"tanks/sim"
)

// mouseDrag lasts from a button's press on the map to its release.
type mouseDrag struct {
	brush       brush
	hasUndoStep bool
}

var wheelDirections = map[tview.MouseAction]sim.Cell{
	tview.MouseScrollUp: {Y: -1}, tview.MouseScrollDown: {Y: 1},
	tview.MouseScrollLeft: {X: -1}, tview.MouseScrollRight: {X: 1},
}

func (e *Editor) handleMouse(action tview.MouseAction, event *tcell.EventMouse) (needsRedraw bool) {
	if event.Buttons()&(tcell.ButtonPrimary|tcell.ButtonSecondary) == 0 {
		e.drag = nil
	}
	if e.viewport == nil {
		return false
	}
	if direction, isWheel := wheelDirections[action]; isWheel {
		const cellsPerWheelStep = 4
		e.scrollTarget = e.snapToGrid(offsetCell(e.scrollTarget, direction, cellsPerWheelStep))
		return true
	}
	if action == tview.MouseLeftDown {
		regions := layOutPage(e.GetRegion())
		buttons := append(layOutCommandButtons(regions.panel, e.buildCommandRows()), e.layOutStatusButtons(regions.statusBar)...)
		if e.clearStatus(); buttons.HandleMouse(action, event) {
			return true
		}
	}
	cell, isOnMap := e.viewport.FindCellAt(event.Position())
	return isOnMap && e.handleMouseOnMap(action, e.snapToGrid(cell))
}

// handleMouseOnMap leaves e.scrollTarget unchanged, because scrolling would change the cell under the pointer.
func (e *Editor) handleMouseOnMap(action tview.MouseAction, cell sim.Cell) (needsRedraw bool) {
	switch {
	case action == tview.MouseLeftDown, action == tview.MouseRightDown:
		e.cursor, e.drag = cell, &mouseDrag{brush: e.brush}
		if action == tview.MouseRightDown {
			e.drag.brush = eraser
		}
		e.applyBrush(e.drag.brush)
	case action != tview.MouseMove || cell == e.cursor:
		return false
	case e.drag == nil:
		e.cursor = cell
	case !e.drag.brush.isPiece:
		e.applyEdit(func() { e.paintLine(e.cursor, cell, e.drag.brush.terrain) })
		e.cursor = cell
	}
	return true
}

// paintLine interpolates between two mouse events, which can be several cells apart. It excludes start.
func (e *Editor) paintLine(start, end sim.Cell, terrain sim.Terrain) {
	stride := int(e.getStride())
	dx, dy := int(end.X-start.X)/stride, int(end.Y-start.Y)/stride
	stepCount := max(dx, -dx, dy, -dy)
	for i := 1; i <= stepCount; i++ {
		cell := sim.Cell{X: start.X + int8(dx*i/stepCount*stride), Y: start.Y + int8(dy*i/stepCount*stride)}
		e.paintBox(cell, cell, terrain)
	}
}
