package termtest

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"

	"tanks/tui/text"
)

// Screen implements the drawing methods of tcell.Screen in memory; the others panic. It
// allocates only for the first occurrence of a rune.
type Screen struct {
	tcell.Screen
	// OutOfBoundsCount is the number of cells that were written outside the screen's bounds.
	OutOfBoundsCount int

	bounds      image.Rectangle
	cells       []ScreenCell
	runeStrings map[rune]string
}

// ScreenCell is one cell of a Screen. Glyph is empty if the cell was never written, or is the
// right half of a wide glyph.
type ScreenCell struct {
	Glyph string
	Style tcell.Style
}

func NewScreen(width, height int) *Screen {
	return NewScreenWithBounds(image.Rect(0, 0, width, height))
}

// NewScreenWithBounds returns a Screen that has only the cells in bounds.
func NewScreenWithBounds(bounds image.Rectangle) *Screen {
	return &Screen{bounds: bounds, cells: make([]ScreenCell, bounds.Dx()*bounds.Dy()), runeStrings: map[rune]string{}}
}

// findCell returns nil if (x, y) is out of bounds.
func (s *Screen) findCell(x, y int) *ScreenCell {
	if !image.Pt(x, y).In(s.bounds) {
		return nil
	}
	return &s.cells[(y-s.bounds.Min.Y)*s.bounds.Dx()+x-s.bounds.Min.X]
}

// GetCell returns the zero value if (x, y) is out of bounds.
func (s *Screen) GetCell(x, y int) ScreenCell {
	if c := s.findCell(x, y); c != nil {
		return *c
	}
	return ScreenCell{}
}

// GetWrittenCells returns the cells that have a glyph.
func (s *Screen) GetWrittenCells() map[image.Point]ScreenCell {
	written := map[image.Point]ScreenCell{}
	for i, c := range s.cells {
		if c.Glyph != "" {
			written[s.bounds.Min.Add(image.Pt(i%s.bounds.Dx(), i/s.bounds.Dx()))] = c
		}
	}
	return written
}

func (s *Screen) Size() (width, height int) { return s.bounds.Max.X, s.bounds.Max.Y }

func (s *Screen) Put(x, y int, str string, style tcell.Style) (rest string, width int) {
	glyph, rest, width := text.SplitFirstGlyph(str)
	for column := x; column < x+width; column++ {
		if c := s.findCell(column, y); c != nil {
			*c = ScreenCell{glyph, style}
		} else {
			s.OutOfBoundsCount++
		}
		glyph = ""
	}
	return rest, width
}

func (s *Screen) SetContent(x, y int, first rune, combiningRunes []rune, style tcell.Style) {
	if s.runeStrings[first] == "" {
		s.runeStrings[first] = string(first)
	}
	s.Put(x, y, s.runeStrings[first]+string(combiningRunes), style)
}

func (s *Screen) Get(x, y int) (glyph string, style tcell.Style, width int) {
	c := s.GetCell(x, y)
	return c.Glyph, c.Style, text.MeasureWidth(c.Glyph)
}

func (s *Screen) GetContent(x, y int) (first rune, combiningRunes []rune, style tcell.Style, width int) {
	glyph, style, width := s.Get(x, y)
	if runes := []rune(glyph); len(runes) > 0 {
		return runes[0], runes[1:], style, width
	}
	return ' ', nil, style, 1
}

func (s *Screen) ShowCursor(x, y int) {}
func (s *Screen) HideCursor()         {}

// GetText returns the glyphs of screen, one line per row, without trailing spaces.
func GetText(screen tcell.Screen) string {
	width, height := screen.Size()
	return GetTextInArea(screen, image.Rect(0, 0, width, height))
}

// GetTextInArea is GetText for a part of screen.
func GetTextInArea(screen tcell.Screen, area image.Rectangle) string {
	var lines strings.Builder
	for y := area.Min.Y; y < area.Max.Y; y++ {
		var line strings.Builder
		for x := area.Min.X; x < area.Max.X; {
			glyph, _, width := screen.Get(x, y)
			if glyph == "" {
				glyph = " "
			}
			line.WriteString(glyph)
			x += max(width, 1)
		}
		lines.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	return lines.String()
}

// FindText returns the cell at which the first occurrence of substring starts.
func FindText(screen tcell.Screen, substring string) (position image.Point, isFound bool) {
	before, _, isFound := strings.Cut(GetText(screen), substring)
	if !isFound {
		return image.Point{}, false
	}
	return image.Pt(text.MeasureWidth(before[strings.LastIndexByte(before, '\n')+1:]), strings.Count(before, "\n")), true
}

// FormatScreen returns the content of a golden file: the glyphs of screen, then one symbol per
// cell for its style, then the symbols' legend.
func FormatScreen(screen tcell.Screen) string {
	symbols := []rune(".abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789αβγδεζηθικλμνξπρστυφχψω")
	var (
		glyphRows, styleRows, legend strings.Builder
		styles                       []tcell.Style
	)
	width, height := screen.Size()
	for y := range height {
		for x := range width {
			glyph, style, _ := screen.Get(x, y)
			index := slices.Index(styles, style)
			if index < 0 {
				index, styles = len(styles), append(styles, style)
				foreground, background, attributes := style.Decompose()
				fmt.Fprintf(&legend, "%c %s on %s, attributes %d\n", symbols[index], foreground.CSS(), background.CSS(), attributes)
			}
			glyphRows.WriteString(glyph)
			styleRows.WriteRune(symbols[index])
		}
		glyphRows.WriteString("|\n")
		styleRows.WriteString("|\n")
	}
	return glyphRows.String() + "\n" + styleRows.String() + "\n" + legend.String()
}
