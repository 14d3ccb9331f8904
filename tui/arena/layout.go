package arena

import (
	"image"
	"slices"

	"tanks/sim"
)

const (
	// MinWidth and MinHeight are the minimum size, in cells, of the area passed to Draw.
	MinWidth, MinHeight = 56, 16

	// minScale is the smallest scale that shows a tank's facing and every hit on a wall.
	minScale = 3
	// minDetailScale is the smallest scale at which effects are drawn with pixels.
	minDetailScale = 5

	// The panel widths include the one-column gap after the field.
	minPanelWidth, maxPanelWidth = 21, 34
	minPanelHeight               = 24
)

func (r *rasterizer) getScales() []int {
	if r.mode.isTextOnly() {
		return textScales
	}
	return pixelScales
}

// chooseScale selects the largest of scales at which f fits in available, in cells, or the
// smallest if none fits.
func (r *rasterizer) chooseScale(scales []int, f *sim.Field, available image.Point) {
	for _, scale := range slices.Backward(scales) {
		r.scale = scale
		if size := r.measureField(f); size.X <= available.X && size.Y <= 2*available.Y {
			return
		}
	}
}

// measureWithBorder returns the size in cells of f and its border, limited to available.
func (r *rasterizer) measureWithBorder(f *sim.Field, available image.Point) image.Point {
	size := r.measureField(f)
	return image.Pt(min(size.X+4, available.X), min((size.Y+1)/2+2, available.Y))
}

// layOutScreen selects the scale, and centers the field and the panel side by side in
// area.
func (r *rasterizer) layOutScreen(area image.Rectangle, f *sim.Field) (field, panel image.Rectangle) {
	available := area.Size().Sub(image.Pt(minPanelWidth, 0))
	r.chooseScale(r.getScales(), f, available.Sub(image.Pt(2, 0)))
	size := r.measureWithBorder(f, available)
	panelWidth := min(area.Dx()-size.X, maxPanelWidth)
	panelHeight := min(max(size.Y, minPanelHeight), area.Dy())
	left := area.Min.X + (area.Dx()-size.X-panelWidth)/2
	field = MakeRect(left, area.Min.Y+(area.Dy()-size.Y)/2, size.X, size.Y)
	panel = MakeRect(field.Max.X+1, area.Min.Y+(area.Dy()-panelHeight)/2, panelWidth-1, panelHeight)
	if panel.Max.X == area.Max.X && panel.Dx() > minPanelWidth {
		panel.Max.X-- // right margin
	}
	return field, panel
}
