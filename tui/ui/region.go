package ui

import (
	"image"

	"github.com/gdamore/tcell/v2"

	"tanks/tui/text"
)

// Region is a clipped rectangle of a screen, with its own origin. The methods
// that only compute geometry do not use Screen.
type Region struct {
	Screen tcell.Screen
	Bounds image.Rectangle
}

func NewRegion(screen tcell.Screen, bounds image.Rectangle) Region { return Region{screen, bounds} }

func (r Region) GetWidth() int  { return r.Bounds.Dx() }
func (r Region) GetHeight() int { return r.Bounds.Dy() }

func (r Region) GetSubregion(x, y, width, height int) Region {
	origin := r.Bounds.Min.Add(image.Pt(x, y))
	size := image.Pt(max(width, 0), max(height, 0))
	return Region{r.Screen, image.Rectangle{origin, origin.Add(size)}.Intersect(r.Bounds)}
}

// GetCenter returns the centered subregion of at most width x height.
func (r Region) GetCenter(width, height int) Region {
	width, height = min(width, r.GetWidth()), min(height, r.GetHeight())
	return r.GetSubregion((r.GetWidth()-width)/2, (r.GetHeight()-height)/2, width, height)
}

// SkipRows returns r without its first rowCount rows.
func (r Region) SkipRows(rowCount int) Region {
	return r.GetSubregion(0, rowCount, r.GetWidth(), r.GetHeight()-rowCount)
}

// SplitColumns divides r after leftWidth columns, with a gutter between the parts.
func (r Region) SplitColumns(leftWidth int) (left, right Region) {
	const gutterWidth = 2
	return r.GetSubregion(0, 0, leftWidth, r.GetHeight()), r.GetSubregion(leftWidth+gutterWidth, 0, r.GetWidth(), r.GetHeight())
}

// SplitRows divides r above its last bottomHeight rows.
func (r Region) SplitRows(bottomHeight int) (top, bottom Region) {
	return r.GetSubregion(0, 0, r.GetWidth(), r.GetHeight()-bottomHeight), r.SkipRows(r.GetHeight() - bottomHeight)
}

func (r Region) Fill(style tcell.Style) { text.FillRect(r.Screen, r.Bounds, text.PackStyle(style)) }

// DrawSpans draws spans from column x of row y, and returns the column after the last.
func (r Region) DrawSpans(x, y int, spans ...Span) int {
	if x < 0 || y < 0 || y >= r.GetHeight() {
		return x
	}
	for _, s := range spans {
		x += text.DrawString(r.Screen, r.Bounds.Min.X+x, r.Bounds.Min.Y+y, r.GetWidth()-x, s.Text, s.Style)
	}
	return x
}

func (r Region) DrawCentered(y int, spans ...Span) {
	r.DrawSpans(max(r.GetWidth()-Line(spans).MeasureWidth(), 0)/2, y, spans...)
}

// DrawRightAligned returns the column at which the spans begin.
func (r Region) DrawRightAligned(y int, spans ...Span) int {
	x := max(r.GetWidth()-Line(spans).MeasureWidth(), 0)
	r.DrawSpans(x, y, spans...)
	return x
}

func (r Region) DrawLines(lines []Line) {
	for y, line := range lines {
		r.DrawSpans(0, y, line...)
	}
}

// DrawParagraph draws wrapped text, and returns the rows below it.
func (r Region) DrawParagraph(paragraph string, style tcell.Style) Region {
	lines := WrapText(paragraph, r.GetWidth(), style)
	r.DrawLines(lines)
	return r.SkipRows(len(lines))
}
