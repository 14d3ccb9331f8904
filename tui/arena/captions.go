package arena

import (
	"image"
	"math"
	"unicode/utf8"
)

// writeOverlay writes text in color from the cell that contains position. Each cell keeps
// the color of its terrain as the background, so the text does not look like a gap in a
// wall. Each rune must be one column wide.
func (r *rasterizer) writeOverlay(position image.Point, text string, color paletteIndex) {
	for ; text != ""; position.X++ {
		_, size := utf8.DecodeRuneInString(text)
		if position.In(r.window) {
			r.writeText(position, text[:size], r.getOverlayStyle(position, color))
		}
		text = text[size:]
	}
}

// getOverlayStyle returns the style of text in color over the cell that contains position.
// It substitutes black or white if color has too little contrast there.
func (r *rasterizer) getOverlayStyle(position image.Point, color paletteIndex) cellStyle {
	const minContrast = maxLuminance / 5
	i, _ := r.getIndexes(position)
	if j, _ := r.getIndexes(image.Pt(position.X, position.Y^1)); r.pixels[j].material > r.pixels[i].material {
		i = j
	}
	style := cellStyle{foreground: color, background: r.pixels[i].color, bold: true}
	switch background := luminance[style.background]; {
	case luminance[color]-background >= minContrast:
	case background > maxLuminance*3/5:
		style.foreground = r.palette.ground
	default:
		style.foreground = r.palette.shot
	}
	return style
}

// findCaptionPosition returns the first pixel of a caption of width columns for target.
// It selects the side of target on which the caption occludes the least.
func (r *rasterizer) findCaptionPosition(target image.Rectangle, width int) (best image.Point) {
	centered := (target.Min.X + target.Max.X - width) / 2
	centered = max(min(centered, r.window.Max.X-width), r.window.Min.X)
	middle := (target.Min.Y + target.Max.Y) / 2
	bestCost := math.MaxInt
	for _, candidate := range [...]image.Point{
		{centered, (target.Max.Y + 1) &^ 1}, {centered, target.Min.Y&^1 - 1},
		{target.Max.X + 1, middle}, {target.Min.X - width - 1, middle},
	} {
		cost := 0
		for x := range width {
			cost += r.getOcclusionCost(candidate.Add(image.Pt(x, 0)))
		}
		if cost < bestCost {
			best, bestCost = candidate, cost
		}
	}
	return best
}

// getOcclusionCost returns the relative cost of text over the cell that contains position.
func (r *rasterizer) getOcclusionCost(position image.Point) int {
	const terrainCost, entityCost, clippedCost = 1, 4, 8
	if !position.In(r.window) {
		return clippedCost
	}
	switch _, cell := r.getIndexes(position); {
	case r.glyphs[cell].symbol != 0 || r.getCellMaterial(position) >= materialSprite:
		return entityCost
	case r.getCellMaterial(position) > materialIce:
		return terrainCost
	}
	return 0
}

// drawCaption draws text in color beside target, if target is visible.
func (r *rasterizer) drawCaption(target image.Rectangle, text string, color paletteIndex) {
	if target.Overlaps(r.window) {
		r.writeOverlay(r.findCaptionPosition(target, utf8.RuneCountInString(text)), text, color)
	}
}

// fillBorderWithText replaces each cell that is entirely border with character.
func (r *rasterizer) fillBorderWithText(character string) {
	for y := r.window.Min.Y; y < r.window.Max.Y; y += 2 {
		for x := r.window.Min.X; x < r.window.Max.X; x++ {
			if r.getMaterial(image.Pt(x, y)) == materialBorder && r.getMaterial(image.Pt(x, y+1)) == materialBorder {
				r.writeText(image.Pt(x, y), character, cellStyle{bold: true})
			}
		}
	}
}
