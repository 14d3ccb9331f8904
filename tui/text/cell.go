package text

import (
	"image"

	"github.com/gdamore/tcell/v2"
)

// Style is the colors and attributes of a tcell.Style in 32 bits. Each color is a palette index
// or the default. The zero value is tcell.StyleDefault.
type Style uint32

// Each color takes 9 bits: 0 for the default, or hasColorBit and an index.
const (
	hasColorBit     = 1 << 8
	backgroundShift = 9
	attributesShift = 18
	attributesMask  = tcell.AttrStrikeThrough<<1 - 1
)

// MakeStyle rounds an RGB color to the palette's color cube.
func MakeStyle(foreground, background tcell.Color, attributes tcell.AttrMask) Style {
	return packColor(foreground) | packColor(background)<<backgroundShift | Style(attributes&attributesMask)<<attributesShift
}

// MakePaletteStyle is MakeStyle for two palette indexes.
func MakePaletteStyle(foreground, background uint8, attributes tcell.AttrMask) Style {
	return hasColorBit | Style(foreground) | (hasColorBit|Style(background))<<backgroundShift | Style(attributes&attributesMask)<<attributesShift
}

// PackStyle drops the URL of style, and the shape and color of its underline.
func PackStyle(style tcell.Style) Style { return MakeStyle(style.Decompose()) }

func packColor(c tcell.Color) Style {
	if c-tcell.ColorValid <= 255 {
		return hasColorBit | Style(uint8(c))
	}
	return packOtherColor(c)
}

func packOtherColor(c tcell.Color) Style {
	r, g, b := c.RGB()
	if r < 0 {
		return 0
	}
	// The cube's levels are 0, 95, 135, 175, 215 and 255.
	findLevel := func(value int32) Style { return Style(max(min(value/48, 1), (value-35)/40)) }
	return hasColorBit | (16 + 36*findLevel(r) + 6*findLevel(g) + findLevel(b))
}

// GetForeground returns a palette index, unless the color is the default.
func (s Style) GetForeground() (index uint8, isSet bool) { return uint8(s), s&hasColorBit != 0 }

// GetBackground returns a palette index, unless the color is the default.
func (s Style) GetBackground() (index uint8, isSet bool) {
	return (s >> backgroundShift).GetForeground()
}

func (s Style) GetAttributes() tcell.AttrMask { return tcell.AttrMask(s >> attributesShift) }

func (s Style) UnpackStyle() tcell.Style {
	style := tcell.StyleDefault.Attributes(s.GetAttributes()).Underline(s.GetAttributes()&tcell.AttrUnderline != 0)
	if index, isSet := s.GetForeground(); isSet {
		style = style.Foreground(tcell.PaletteColor(int(index)))
	}
	if index, isSet := s.GetBackground(); isSet {
		style = style.Background(tcell.PaletteColor(int(index)))
	}
	return style
}

// Cell is a rune of width 1 with its style. It is one machine word, because every frame writes
// and compares all cells.
type Cell struct {
	Rune  rune
	Style Style
}

// CellBuffer is a screen that stores Cells, which this package then writes directly. On any
// other tcell.Screen it calls Put for each glyph, which is about ten times slower.
type CellBuffer interface {
	// EditCells returns count cells from (x, y), all of which the caller must overwrite. It returns
	// nil if any of them is outside the screen.
	EditCells(x, y, count int) []Cell
	// ReadCells is EditCells for reading. It also returns nil if a glyph is not one narrow rune.
	ReadCells(x, y, count int) []Cell
}

// CellCache is a copy of a rectangle of a CellBuffer.
type CellCache struct {
	area    image.Rectangle
	cells   []Cell
	isValid bool
}

// Save copies area from screen, if ReadCells allows it.
func (c *CellCache) Save(screen tcell.Screen, area image.Rectangle) {
	c.area, c.cells = area, c.cells[:0]
	buffer, isBuffer := screen.(CellBuffer)
	for y := area.Min.Y; isBuffer && y < area.Max.Y; y++ {
		c.cells = append(c.cells, buffer.ReadCells(area.Min.X, y, area.Dx())...)
	}
	c.isValid = len(c.cells) == area.Dx()*area.Dy()
}

// Restore draws the saved cells at their position, and reports whether there are any.
func (c *CellCache) Restore(screen tcell.Screen) bool {
	for row, width := 0, c.area.Dx(); c.isValid && row < c.area.Dy(); row++ {
		DrawCells(screen, c.area.Min.X, c.area.Min.Y+row, c.cells[row*width:][:width])
	}
	return c.isValid
}

func editCells(screen tcell.Screen, x, y, count int) []Cell {
	if buffer, ok := screen.(CellBuffer); ok {
		return buffer.EditCells(x, y, count)
	}
	return nil
}

// DrawCells draws cells in a row from (x, y).
func DrawCells(screen tcell.Screen, x, y int, cells []Cell) {
	if copy(editCells(screen, x, y, len(cells)), cells) > 0 {
		return
	}
	for i, c := range cells {
		screen.SetContent(x+i, y, c.Rune, nil, c.Style.UnpackStyle())
	}
}

// FillRect fills area with spaces.
func FillRect(screen tcell.Screen, area image.Rectangle, style Style) {
	if area.Empty() {
		return
	}
	var filledRow []Cell
	for y := area.Min.Y; y < area.Max.Y; y++ {
		switch cells := editCells(screen, area.Min.X, y, area.Dx()); {
		case cells == nil:
			for x := area.Min.X; x < area.Max.X; x++ {
				screen.Put(x, y, " ", style.UnpackStyle())
			}
		case filledRow == nil:
			filledRow = cells
			FillCells(cells, Cell{' ', style})
		default:
			copy(cells, filledRow)
		}
	}
}

// FillCells sets every element of cells to value.
func FillCells(cells []Cell, value Cell) {
	filledCount := min(len(cells), 8)
	for i := range filledCount {
		cells[i] = value
	}
	for ; filledCount < len(cells); filledCount *= 2 {
		copy(cells[filledCount:], cells[:filledCount])
	}
}
