package arena

import (
	"cmp"
	"image"
	"slices"

	"tanks/sim"
	"tanks/tui/text"
)

// rowAllocator allocates the rows of a rectangle from the top down.
type rowAllocator struct{ image.Rectangle }

func (a *rowAllocator) takeRow() image.Rectangle {
	row := getRow(a.Rectangle, 0)
	a.Min.Y++
	return row
}

// takeLastRows removes the last count rows from a, and returns them.
func (a *rowAllocator) takeLastRows(count int) rowAllocator {
	last := *a
	a.Max.Y -= count
	last.Min.Y = a.Max.Y
	return last
}

// drawPanel draws the side panel. As area gets shorter it omits the gaps first, then the
// hints, the feed and finally the chat.
func (h hudRenderer) drawPanel(s *Scene, cache *standingsCache, area image.Rectangle) {
	seatCount := CountSeatedPlayers(s.Confirmed)
	layout := panelLayout{hasGaps: area.Dy() >= 15+seatCount, hasTwoRowsPerPlayer: area.Dy() >= 16+2*seatCount && area.Dx() < widePanelWidth}
	rows := &rowAllocator{area}
	if h.drawHeading(s, rows); layout.hasGaps {
		rows.takeRow()
	}
	h.drawObjectiveStatus(s, rows)
	h.drawEquipment(s, rows)
	cache.drawStandings(h, s, rows.Rectangle, layout)
}

type panelLayout struct{ hasGaps, hasTwoRowsPerPlayer bool }

// drawStandings draws the players, the feed, the chat and the hints. Whatever it reads of s must
// be in standingsKey.
func (h hudRenderer) drawStandings(s *Scene, chat *chatLayout, area image.Rectangle, layout panelLayout) {
	var seatBuffer [sim.MaxSeats]sim.Seat
	seats := AppendRankedSeats(seatBuffer[:0], s.Confirmed)
	if w := s.Confirmed; !w.Mode.IsFreeForAll() {
		// Teammates do not compete, so their rows stay in place.
		slices.SortFunc(seats, func(a, b sim.Seat) int {
			return cmp.Or(cmp.Compare(w.Players[a].Team, w.Players[b].Team), cmp.Compare(a, b))
		})
	}
	rows := &rowAllocator{area}
	if h.drawPlayers(s, seats, rows, layout.hasTwoRowsPerPlayer); layout.hasGaps {
		rows.takeRow()
	}
	chat.update(s.Chat, rows.Dx(), rows.Dy()-1)
	if count := countHintRows(s.Hints, rows.Dx()); rows.Dy() >= count+2+len(chat.rows) {
		h.drawHints(s.Hints, rows.takeLastRows(count))
		rows.takeLastRows(1)
	}
	h.drawChat(s, chat, rows.takeLastRows(len(chat.rows)))
	h.drawFeed(s, rows)
}

const hintGap = "  "

// cutHintRow splits hints after the last one that fits in width columns, or after the first.
func cutHintRow(hints []KeyHint, width int) (row, rest []KeyHint) {
	for i, hint := range hints {
		if width -= text.MeasureWidth(hint.Key) + 1 + text.MeasureWidth(hint.Description); width < 0 && i > 0 {
			return hints[:i], hints[i:]
		}
		width -= len(hintGap)
	}
	return hints, nil
}

func countHintRows(hints []KeyHint, width int) (count int) {
	for ; len(hints) > 0; count++ {
		_, hints = cutHintRow(hints, width)
	}
	return count
}

func (h hudRenderer) drawHints(hints []KeyHint, rows rowAllocator) {
	for len(hints) > 0 {
		var row []KeyHint
		var line textLine
		row, hints = cutHintRow(hints, rows.Dx())
		for i, hint := range row {
			if i > 0 {
				line.addText(hintGap)
			}
			line.add(h.makeTextSpan(hint.Key), h.makeDimSpan(" ")).addText(hint.Description)
		}
		h.drawLeft(rows.takeRow(), line.getSpans()...)
	}
}
