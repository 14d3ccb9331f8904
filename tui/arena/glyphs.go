package arena

import "tanks/tui/text"

// glyphMapper converts a cell's two pixels to a glyph.
type glyphMapper struct {
	*palette
	mode      RenderMode
	textOnly  bool
	hillColor paletteIndex // of the pattern on the hill
	// patterns holds the repeating glyph pattern of each textured material.
	patterns *[materialCount][][]rune
	// halfCellGlyphs holds the glyphs of a text-only mode for an upper and a lower pixel.
	halfCellGlyphs *[materialCount][2]rune
}

func (m *glyphMapper) convertGlyph(g glyph) text.Cell {
	return text.Cell{Rune: g.symbol, Style: m.mode.packStyle(g.style)}
}

func makeGlyphMapper(renderMode RenderMode) glyphMapper {
	m := glyphMapper{palette: renderMode.getPalette(), mode: renderMode, textOnly: renderMode.isTextOnly(), patterns: &pixelPatterns}
	switch {
	case renderMode.ASCIIOnly && renderMode.isMonochrome():
		m.patterns, m.halfCellGlyphs = &asciiMonochromePatterns, &asciiHalfCellGlyphs
	case renderMode.ASCIIOnly:
		m.patterns, m.halfCellGlyphs = &asciiPatterns, &asciiHalfCellGlyphs
	case renderMode.isMonochrome():
		m.patterns, m.halfCellGlyphs = &monochromePatterns, &monochromeHalfCellGlyphs
	}
	return m
}

func parsePattern(rows ...string) (symbols [][]rune) {
	for _, row := range rows {
		symbols = append(symbols, []rune(row))
	}
	return symbols
}

var (
	waterPattern = parsePattern("~ ", " ~")
	hillPattern  = parsePattern("+ ", " +")
	icePattern   = parsePattern("* . .  ", " .  * .", ".  . . ")

	pixelPatterns = [materialCount][][]rune{
		materialHill: hillPattern, materialHazard: parsePattern("╱"),
		materialIce: icePattern, materialWater: waterPattern, materialForest: parsePattern("♣♠♣", "♠♣♣"), materialBrick: parsePattern("┴┬", "┬┴"),
	}
	asciiPatterns = [materialCount][][]rune{
		materialHill: parsePattern(" "), materialHazard: parsePattern(":"),
		materialIce: icePattern, materialWater: waterPattern, materialForest: parsePattern("%"), materialBrick: parsePattern("#"), materialSteel: parsePattern("="),
		materialFire: parsePattern("*"),
	}
	asciiMonochromePatterns = [materialCount][][]rune{
		materialHill: parsePattern(" "), materialHazard: parsePattern(":"),
		materialIce: parsePattern("."), materialWater: parsePattern("~"), materialForest: parsePattern("%"), materialBrick: parsePattern("#"), materialSteel: parsePattern("="),
		materialFire: parsePattern("*"),
	}
	monochromePatterns = [materialCount][][]rune{
		materialHill: hillPattern, materialHazard: parsePattern("╱"),
		materialIce: parsePattern("·"), materialWater: parsePattern("≈"), materialForest: parsePattern("♣"), materialBrick: parsePattern("┼"), materialSteel: parsePattern("▒"),
		materialBorder: parsePattern("░"), materialFire: parsePattern("*"),
	}

	asciiHalfCellGlyphs = [materialCount][2]rune{
		materialHill: {' ', ' '}, materialHazard: {':', ':'},
		materialIce: {'.', '.'}, materialWater: {'~', '~'}, materialForest: {'%', '%'}, materialBorder: {'-', '-'},
		materialBrick: {'"', 'm'}, materialSteel: {'=', '='}, materialSprite: {'\'', '.'}, materialFire: {'*', '*'}, materialShot: {'o', 'o'},
	}
	monochromeHalfCellGlyphs = [materialCount][2]rune{
		materialHill: {' ', ' '}, materialHazard: {'╱', '╱'},
		materialIce: {'·', '·'}, materialWater: {'~', '~'}, materialForest: {'♣', '♣'}, materialBorder: {'─', '─'},
		materialBrick: {'┴', '┬'}, materialSteel: {'▀', '▄'}, materialSprite: {'▀', '▄'}, materialFire: {'*', '*'}, materialShot: {'•', '•'},
	}
)

// mapPixelRun sets cells, which all have the same pixels and start at column and row of the field.
func (m *glyphMapper) mapPixelRun(cells []text.Cell, upper, lower pixel, column, row int) {
	rows := m.findPattern(upper, lower)
	if rows == nil {
		text.FillCells(cells, m.convertGlyph(m.mapPixels(upper, lower)))
		return
	}
	line := rows[uint(row)%uint(len(rows))]
	index, style := int(uint(column)%uint(len(line))), text.Style(0)
	for i := range cells {
		if i == 0 || upper.material == materialForest { // the only pattern whose style varies
			style = m.mode.packStyle(m.getPatternStyle(upper, column+i+row))
		}
		cells[i] = text.Cell{Rune: line[index], Style: style}
		if index++; index == len(line) {
			index = 0
		}
	}
}

// mapPixels returns the glyph for a cell that has no pattern.
func (m *glyphMapper) mapPixels(upper, lower pixel) glyph {
	switch {
	case m.textOnly:
		return m.mapPixelsToText(upper, lower)
	case upper.color == lower.color:
		return m.makeSolidGlyph(upper.color)
	case luminance[upper.color] > luminance[lower.color]:
		// The darker color is the background; otherwise gaps around the font's glyph show as
		// bright lines.
		return glyph{'▀', cellStyle{foreground: upper.color, background: lower.color}}
	}
	return glyph{'▄', cellStyle{foreground: lower.color, background: upper.color}}
}

// makeSolidGlyph returns a blank on color. All blanks share one foreground, so a run of
// them needs no foreground escape sequence.
func (m *glyphMapper) makeSolidGlyph(color paletteIndex) glyph {
	return glyph{' ', cellStyle{foreground: m.shot, background: color}}
}

// getPatternStyle returns the style of a pattern on p. stripe varies the forest's color.
func (m *glyphMapper) getPatternStyle(p pixel, stripe int) cellStyle {
	style := cellStyle{background: p.color}
	switch p.material {
	case materialHill:
		style.foreground = m.hillColor
	case materialHazard:
		style.foreground = m.hazard.foreground
	case materialIce:
		style.foreground = m.ice.foreground
	case materialWater:
		style.foreground = m.water.foreground
	case materialBrick:
		style.foreground = m.brick.foreground
	case materialSteel:
		style.foreground = m.ground
	case materialForest:
		if style.foreground = m.forest.foreground; stripe%3 == 0 {
			style.foreground = m.forestHighlight
		}
	default:
		return cellStyle{foreground: p.color, background: m.ground, bold: p.material == materialFire}
	}
	return style
}

// mapPixelsToText returns a character for the pixel with the greater material.
func (m *glyphMapper) mapPixelsToText(upper, lower pixel) glyph {
	shown, other, half := upper, lower, 0
	if lower.material > upper.material {
		shown, other, half = lower, upper, 1
	}
	if shown.material == other.material && shown.material != materialShot {
		g := m.makeSolidGlyph(shown.color)
		g.style.inverse = shown.material != materialGround
		return g
	}
	style := cellStyle{foreground: shown.color, background: other.color, bold: shown.material == materialShot}
	if other.material == materialBorder { // otherwise a wall at the border resembles steel
		style.background = m.ground
	}
	if shown.material <= materialForest { // these colors are too dark for thin strokes
		style.foreground = m.getPatternStyle(shown, 0).foreground
	}
	if style.foreground == style.background {
		style.foreground = shown.color
	}
	return glyph{m.halfCellGlyphs[shown.material][half], style}
}

// findPattern returns the pattern of a cell whose pixels share a textured material, or
// nil.
func (m *glyphMapper) findPattern(upper, lower pixel) [][]rune {
	if upper.material != lower.material || upper.color != lower.color && !m.textOnly {
		return nil
	}
	return m.patterns[upper.material]
}
