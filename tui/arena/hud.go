package arena

import (
	"image"

	"github.com/gdamore/tcell/v2"

	"tanks/tui/text"
)

// hudRenderer draws the text beside and over the field.
type hudRenderer struct {
	screen  tcell.Screen
	mode    RenderMode
	palette *palette
	symbols *symbolSet
}

// span is a ui.Span with a palette style, which keeps a textLine small enough for the stack.
type span struct {
	text  string
	style cellStyle
}

func (h hudRenderer) makeSpan(color paletteIndex, s string) span {
	return span{s, cellStyle{foreground: color, background: h.palette.background}}
}

func (h hudRenderer) makeTextSpan(s string) span { return h.makeSpan(h.palette.text, s) }
func (h hudRenderer) makeDimSpan(s string) span  { return h.makeSpan(h.palette.dim, s) }

// makeInverseSpan returns dark text on a background of color.
func (h hudRenderer) makeInverseSpan(color paletteIndex, s string) span {
	return span{s, h.palette.makeInverseStyle(color)}
}

func (h hudRenderer) clearArea(area image.Rectangle) {
	text.FillRect(h.screen, area, h.mode.packStyle(h.makeTextSpan("").style))
}

// clearAround clears area except for part, which the caller draws.
func (h hudRenderer) clearAround(area, part image.Rectangle) {
	for _, side := range splitAround(area, part) {
		h.clearArea(side)
	}
}

func measureSpans(spans []span) (width int) {
	for _, s := range spans {
		width += text.MeasureWidth(s.text)
	}
	return width
}

// drawLeft draws spans left-aligned in the first row of area, clipped to it.
func (h hudRenderer) drawLeft(area image.Rectangle, spans ...span) {
	for _, s := range spans {
		if s.text != "" && !area.Empty() {
			area.Min.X += text.DrawPackedString(h.screen, area.Min.X, area.Min.Y, area.Dx(), s.text, h.mode.packStyle(s.style))
		}
	}
}

// drawRight draws spans right-aligned in the first row of area, and returns the unused
// part of area.
func (h hudRenderer) drawRight(area image.Rectangle, spans ...span) image.Rectangle {
	rest := area
	area.Min.X = max(area.Min.X, area.Max.X-measureSpans(spans))
	h.drawLeft(area, spans...)
	rest.Max.X = area.Min.X
	return rest
}

func (h hudRenderer) drawCentered(area image.Rectangle, spans ...span) {
	area.Min.X += max(0, area.Dx()-measureSpans(spans)) / 2
	h.drawLeft(area, spans...)
}

// getRow returns row index of area, or an empty rectangle if index is out of range.
func getRow(area image.Rectangle, index int) image.Rectangle {
	return MakeRect(area.Min.X, area.Min.Y+index, area.Dx(), 1).Intersect(area)
}
