package ui

import (
	"image"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"
)

// Button is a clickable rectangle. A page lays out its buttons from its geometry,
// for each draw and each click, so it stores none.
type Button struct {
	Bounds  image.Rectangle
	Spans   Line
	OnClick func()
}

// LayOutButton returns a button that shows spans from column x of row y, clipped to r.
func (r Region) LayOutButton(x, y int, onClick func(), spans ...Span) Button {
	return Button{r.GetSubregion(x, y, Line(spans).MeasureWidth(), 1).Bounds, spans, onClick}
}

// FormatShortcut returns the spans of a button that key also activates.
func FormatShortcut(key, label string, labelStyle tcell.Style) Line {
	return Line{{key, Accent}, {" ", Plain}, {label, labelStyle}}
}

type Buttons []Button

func (buttons Buttons) Draw(screen tcell.Screen) {
	for _, b := range buttons {
		NewRegion(screen, b.Bounds).DrawSpans(0, 0, b.Spans...)
	}
}

// HandleMouse runs the button under a left click, and reports whether there was one.
func (buttons Buttons) HandleMouse(action tview.MouseAction, event *tcell.EventMouse) bool {
	if action != tview.MouseLeftDown {
		return false
	}
	for _, b := range buttons {
		if image.Pt(event.Position()).In(b.Bounds) {
			b.OnClick()
			return true
		}
	}
	return false
}
