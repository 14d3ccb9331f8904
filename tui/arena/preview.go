package arena

import (
	"image"

	"github.com/gdamore/tcell/v2"

	"tanks/sim"
)

// DrawPreview draws level centered in area at the largest scale that fits, and returns the
// rectangle that it drew. Other cells are unchanged.
func (r *Renderer) DrawPreview(screen tcell.Screen, area image.Rectangle, level *sim.Level, mode sim.Mode) image.Rectangle {
	if area.Empty() {
		return area
	}
	r.chooseScale(append([]int{1, 2}, r.getScales()...), &level.Field, area.Size())
	size := r.measureField(&level.Field)
	if size.X > area.Dx() || size.Y > 2*area.Dy() {
		level = downsampleLevel(level, max((size.X+area.Dx()-1)/area.Dx(), (size.Y+2*area.Dy()-1)/(2*area.Dy())))
	}
	viewport := r.layOutField(area, &level.Field, image.Point{})
	r.DrawLevel(screen, viewport, level, mode)
	return viewport.area
}

// downsampleLevel returns level reduced by factor on both axes, with nearest-neighbor
// sampling.
func downsampleLevel(level *sim.Level, factor int) *sim.Level {
	downsampled := &sim.Level{Field: sim.Field{
		Width: int8(max(2, int(level.Field.Width)/factor)), Height: int8(max(2, int(level.Field.Height)/factor)),
	}}
	for y := range int(downsampled.Field.Height) {
		for x := range int(downsampled.Field.Width) {
			downsampled.Field.Cells[y][x] = level.Field.Cells[min(y*factor, sim.MaxCells-1)][min(x*factor, sim.MaxCells-1)]
		}
	}
	return downsampled
}

// LayOutEditorView centers field in area. Each level cell covers whole screen cells, so the
// mouse can address it. A field that does not fit scrolls with cursor.
func (r *Renderer) LayOutEditorView(area image.Rectangle, field *sim.Field, cursor sim.Cell) Viewport {
	scales := []int{4, 8, 12}
	if r.mode.isTextOnly() {
		scales = scales[:1]
	}
	r.chooseScale(scales, field, area.Size())
	return r.layOutField(area, field, r.projectCell(cursor))
}

// layOutField centers field in area at the current scale, and moves the camera to focus.
func (r *Renderer) layOutField(area image.Rectangle, field *sim.Field, focus image.Point) Viewport {
	size := r.measureWithBorder(field, area.Size())
	origin := area.Min.Add(area.Size().Sub(size).Div(2))
	area = image.Rectangle{origin, origin.Add(size)}
	window := r.updateCamera(&r.cameras[0], area, r.measureField(field), focus)
	return Viewport{
		area:      area,
		window:    window,
		origin:    area.Min.Sub(image.Pt(window.Min.X, window.Min.Y/2)),
		cellSize:  image.Pt(r.scale/2, r.scale/4),
		levelSize: image.Pt(int(field.Width), int(field.Height)),
	}
}

// DrawLevel draws the initial state of level. viewport must be r's most recent layout.
func (r *Renderer) DrawLevel(screen tcell.Screen, viewport Viewport, level *sim.Level, mode sim.Mode) {
	r.drawTerrain(&level.Field, viewport.window)

	for _, position := range level.EnemySpawns {
		enemy := spriteInstance{origin: r.projectCell(position), colors: r.palette.enemies[sim.Basic], label: r.mode.getEnemyLabel(sim.Basic), facing: sim.Down}
		r.drawTank(enemy, sim.Basic)
	}
	for i, position := range level.Spawns[:min(len(level.Spawns), sim.MaxSeats)] {
		instance := spriteInstance{origin: r.projectCell(position), colors: r.palette.getSeatColors(ColorIndex(i)), label: formatSeatLabel(sim.Seat(i))}
		if mode.HasTeams() {
			instance.colors = r.palette.getTeamColors(sim.Team(i))
		}
		if position.Y < level.Field.Height/2-1 {
			instance.facing = sim.Down
		}
		r.drawTank(instance, sim.PlayerTank)
	}
	for team, position := range level.Bases {
		r.drawBase(r.projectCell(position), r.getBaseColors(mode, sim.Team(team)))
	}
	for team, position := range level.Flags {
		r.drawFlag(r.projectCell(position), sim.Team(team))
	}
	r.blitToScreen(screen, viewport.area.Min, nil, &r.mapper)
}

// Viewport maps between level cells and screen cells.
type Viewport struct {
	area      image.Rectangle
	window    image.Rectangle // the visible pixels
	origin    image.Point     // screen position of the level's top-left corner; may be outside area
	cellSize  image.Point     // in screen cells
	levelSize image.Point     // in level cells
}

// FindCellAt returns the level cell at screen column x and row y.
func (v Viewport) FindCellAt(x, y int) (sim.Cell, bool) {
	level := MakeRect(v.origin.X, v.origin.Y, v.levelSize.X*v.cellSize.X, v.levelSize.Y*v.cellSize.Y)
	if !image.Pt(x, y).In(level.Intersect(v.area)) {
		return sim.Cell{}, false
	}
	return sim.Cell{X: int8((x - v.origin.X) / v.cellSize.X), Y: int8((y - v.origin.Y) / v.cellSize.Y)}, true
}

// GetCellArea returns the screen rectangle of level cell c, which is empty if c is not
// visible.
func (v Viewport) GetCellArea(c sim.Cell) image.Rectangle {
	return MakeRect(v.origin.X+int(c.X)*v.cellSize.X, v.origin.Y+int(c.Y)*v.cellSize.Y, v.cellSize.X, v.cellSize.Y).Intersect(v.area)
}
