package ui

const (
	// In a larger window a page is centered.
	maxPageWidth, maxPageHeight = 132, 44

	// DialogWidth is the usual width of a dialog's body.
	DialogWidth = 52
	// DialogMargin is the width of the border and padding on each side of a dialog's body.
	DialogMargin = 3
)

func (r Region) getPageArea() Region {
	return r.GetCenter(min(r.GetWidth()-2, maxPageWidth), maxPageHeight)
}

// GetPageBody returns the region that DrawPageFrame would, without drawing.
func (r Region) GetPageBody() Region {
	area := r.getPageArea()
	return area.GetSubregion(0, 2, area.GetWidth(), area.GetHeight()-3)
}

// DrawPageFrame clears r, draws title and the leading hints that fit, and returns the region between them.
func (r Region) DrawPageFrame(title string, hints ...Hint) (body Region) {
	r.Fill(Plain)
	area := r.getPageArea()
	area.DrawSpans(0, 0, Span{" TANKS ", Selected}, Span{" " + title, Strong})
	for FormatHints(hints...).MeasureWidth() > area.GetWidth() {
		hints = hints[:len(hints)-1]
	}
	area.DrawSpans(0, area.GetHeight()-1, FormatHints(hints...)...)
	return r.GetPageBody()
}

// DrawDialogFrame draws a centered border around a body of width x height, and returns the body.
func (r Region) DrawDialogFrame(title string, width, height int, hints ...Hint) (body Region) {
	footer := FormatHints(hints...)
	r = r.GetCenter(max(width, footer.MeasureWidth())+2*DialogMargin, height+4)
	r.DrawBorder(title, footer)
	return r.GetSubregion(DialogMargin, 2, r.GetWidth()-2*DialogMargin, r.GetHeight()-4)
}

// DrawBorder clears r and outlines it, with title on the top edge and footer on the bottom edge.
func (r Region) DrawBorder(title string, footer Line) {
	r.Fill(Plain)
	right, bottom := r.GetWidth()-1, r.GetHeight()-1
	for x := 1; x < right; x++ {
		r.DrawSpans(x, 0, Span{"─", Dim})
		r.DrawSpans(x, bottom, Span{"─", Dim})
	}
	for y := range r.GetHeight() {
		sides := [2]string{"│", "│"}
		switch y {
		case 0:
			sides = [2]string{"┌", "┐"}
		case bottom:
			sides = [2]string{"└", "┘"}
		}
		r.DrawSpans(0, y, Span{sides[0], Dim})
		r.DrawSpans(right, y, Span{sides[1], Dim})
	}
	inner := r.GetSubregion(1, 0, r.GetWidth()-2, r.GetHeight())
	inner.DrawCentered(0, Span{" " + title + " ", Selected})
	if len(footer) > 0 {
		inner.DrawCentered(bottom, append(append(Line{{" ", Plain}}, footer...), Span{" ", Plain})...)
	}
}

// GetNarrowColumn returns a centered column for a menu that is alone on its page.
func (r Region) GetNarrowColumn() Region { return r.GetCenter(56, r.GetHeight()) }

// getDialogWidth returns DialogWidth, reduced to fit r.
func (r Region) getDialogWidth() int { return min(DialogWidth, r.GetWidth()-2*DialogMargin) }
