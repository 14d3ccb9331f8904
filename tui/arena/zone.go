package arena

import (
	"image"

	"tanks/sim"
)

// zoneWarningDuration is how long before a zone changes its successor is emphasized.
const zoneWarningDuration = 5 * framesPerSecond

func (r *Renderer) drawZone(s *Scene) {
	// Occupancy decides points, so it must not roll back.
	switch z := &s.Confirmed.Zone; s.Confirmed.Mode {
	case sim.Survival:
		r.drawSafeArea(z, r.measureField(&s.Next.Field))
	case sim.Hill:
		if next := r.projectArea(z.Next); z.Timer <= zoneWarningDuration {
			r.drawOutline(next, &r.symbols.dashedOutline, r.palette.dim)
			r.drawCaption(next, "next hill", r.palette.dim)
		}
		caption, color := r.describeHill(s)
		r.drawHill(r.projectArea(z.Bounds), color)
		r.drawCaption(r.projectArea(z.Bounds), caption, color)
	}
}

// drawSafeArea shades the part of a field of fieldSize pixels that is outside z.Bounds, and
// outlines z.Next.
func (r *rasterizer) drawSafeArea(z *sim.Zone, fieldSize image.Point) {
	for _, area := range splitAround(image.Rectangle{Max: fieldSize}, r.projectArea(z.Bounds)) {
		r.shadeFloor(area, pixel{r.palette.hazard.background, materialHazard})
	}
	color := r.palette.dim
	if z.Timer <= zoneWarningDuration {
		color = r.palette.danger
	}
	r.drawOutline(r.projectArea(z.Next), &r.symbols.dashedOutline, color)
}

var hillHolderCaptions = formatForEachSeat("HELD BY ")

// describeHill returns the caption and color that show who holds the hill.
func (r *rasterizer) describeHill(s *Scene) (caption string, color paletteIndex) {
	z := &s.Confirmed.Zone
	switch {
	case z.OccupantCount == 0:
		return "HILL", r.palette.hill.foreground
	case z.OccupantCount > 1:
		return "CONTESTED", r.palette.danger
	}
	colors, _ := r.mode.getBadge(s, z.Occupant)
	if s.isOnlyLocal(sim.TankID(z.Occupant)) {
		return "YOUR HILL", colors.hull
	}
	return hillHolderCaptions[z.Occupant], colors.hull
}

func (r *rasterizer) drawHill(area image.Rectangle, color paletteIndex) {
	r.mapper.hillColor = color
	r.shadeFloor(area, pixel{r.palette.hill.background, materialHill})
	r.drawOutline(area, &r.symbols.solidOutline, color)
}

// shadeFloor replaces the bare floor in area with value. Forest takes the color of value
// and keeps its pattern, because it still hides tanks.
func (r *rasterizer) shadeFloor(area image.Rectangle, value pixel) {
	area = area.Intersect(r.window)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		start, cell := r.getIndexes(image.Pt(area.Min.X, y))
		for i := start; i < start+area.Dx(); i++ {
			r.markTouched(cell + i - start)
			switch p := &r.pixels[i]; {
			case p.material <= materialIce:
				*p = value
			case p.material == materialForest && value.color != r.palette.forest.foreground:
				p.color = value.color
			}
		}
	}
}

// drawOutline draws a rectangle in the outermost cells of area, except over walls.
func (r *rasterizer) drawOutline(area image.Rectangle, glyphs *outlineGlyphs, color paletteIndex) {
	if area.Empty() {
		return
	}
	drawGlyph := func(x, y int, glyph string) {
		if position := image.Pt(x, y); r.getCellMaterial(position) <= materialForest {
			r.writeOverlay(position, glyph, color)
		}
	}
	columns, rows := [...]int{area.Min.X, area.Max.X - 1}, [...]int{area.Min.Y, area.Max.Y - 1}
	for _, x := range columns {
		for y := area.Min.Y; y < area.Max.Y; y += 2 {
			drawGlyph(x, y, glyphs.vertical)
		}
	}
	for i, y := range rows {
		for x := area.Min.X; x < area.Max.X; x++ {
			drawGlyph(x, y, glyphs.horizontal)
		}
		for j, x := range columns {
			drawGlyph(x, y, glyphs.corners[i][j])
		}
	}
}
