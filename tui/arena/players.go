package arena

import (
	"image"
	"slices"
	"time"

	"tanks/sim"
)

const (
	// widePanelWidth is the minimum width at which a player's long form fits in one row.
	widePanelWidth = 28
	// highPingThreshold is the round-trip time from which a ping is highlighted.
	highPingThreshold = 150 * time.Millisecond
)

// playerLayout describes the columns of the players' table.
type playerLayout struct {
	hasTwoRows bool // the connection and the counters have a row of their own
	isLongForm bool
	linkWidth  int // zero if the first row has no connection column
}

// takeColumns removes the last width columns from row, and returns them.
func takeColumns(row *image.Rectangle, width int) image.Rectangle {
	columns := *row
	row.Max.X = max(row.Max.X-width, row.Min.X)
	columns.Min.X = row.Max.X
	return columns
}

// drawPlayers draws a heading for the figures, and then a row or two for each of seats.
func (h hudRenderer) drawPlayers(s *Scene, seats []sim.Seat, rows *rowAllocator, hasTwoRows bool) {
	layout := playerLayout{hasTwoRows: hasTwoRows, isLongForm: hasTwoRows || rows.Dx() >= widePanelWidth}
	heading := rows.takeRow()
	if !hasTwoRows && slices.ContainsFunc(seats, s.isRemote) {
		if layout.linkWidth = len(" PING"); layout.isLongForm {
			layout.linkWidth = len("  999 ms")
		}
		h.drawRight(takeColumns(&heading, layout.linkWidth), h.makeDimSpan("PING"))
	}
	h.drawRight(heading, h.makeDimSpan(modeSpecs[s.Confirmed.Mode].scoreLabel))
	for _, seat := range seats {
		h.drawPlayer(s, seat, rows, layout)
	}
}

// drawPlayer draws the badge, name, lives, score and connection of seat.
func (h hudRenderer) drawPlayer(s *Scene, seat sim.Seat, rows *rowAllocator, layout playerLayout) {
	w := s.Confirmed
	player := &w.Players[seat]
	colors, label := h.mode.getBadge(s, seat)
	name := h.makeSpan(colors.hull, s.getPlayerName(seat))
	if !player.Present || w.IsEliminated(seat) {
		name = h.makeDimSpan(name.text)
	}
	var link, score, counters textLine
	h.addLink(&link, s, seat, layout.isLongForm)
	scoreWidth := h.addScore(&score, w, seat, layout.isLongForm)
	if w.Mode == sim.Coop {
		h.addLives(&counters, int(player.Lives), layout.isLongForm)
	}

	row := rows.takeRow()
	h.drawRight(takeColumns(&row, layout.linkWidth), link.getSpans()...)
	h.drawRight(takeColumns(&row, max(scoreWidth, score.measureWidth())+1), score.getSpans()...)
	if layout.hasTwoRows {
		if w.Mode != sim.Coop {
			counters.add(h.makeDimSpan("K ")).addNumber(int(player.Kills)).addText("  D ").addNumber(int(player.Deaths))
		}
		second := h.drawRight(rows.takeRow(), link.getSpans()...)
		second.Min.X += 2
		h.drawLeft(second, counters.getSpans()...)
	} else if counters.count > 0 {
		width := 2
		if layout.isLongForm {
			width = 3
		}
		h.drawLeft(takeColumns(&row, max(width, counters.measureWidth())), counters.getSpans()...)
		takeColumns(&row, 1)
	}
	h.drawLeft(row, h.makeInverseSpan(colors.hull, label), h.makeTextSpan(" "), name)
}

// addScore appends the score of seat, or its armor in Survival, and returns the width of
// the column.
func (h hudRenderer) addScore(line *textLine, w *sim.World, seat sim.Seat, isLongForm bool) (width int) {
	score := int(w.Players[seat].Score)
	switch {
	case w.Mode == sim.Survival && w.IsEliminated(seat):
		line.add(h.makeDimSpan("out"))
	case w.Mode == sim.Survival:
		armor, maxArmor := int(w.Tanks[seat].Armor), int(w.Rules.TankSpecs[sim.PlayerTank].Armor)
		line.add(h.makeSpan(h.palette.danger, takeGlyphs(h.symbols.hearts, armor)), h.makeDimSpan(takeGlyphs(h.symbols.emptyBar, maxArmor-armor)))
	case w.Mode != sim.Coop:
		line.add(h.makeTextSpan("")).addNumber(score)
	case isLongForm:
		line.add(h.makeTextSpan("")).addNumber(score)
		return 6
	case score >= 10_000:
		line.add(h.makeTextSpan("")).addNumber(score / 1000).addText("k")
		return 4
	default:
		line.add(h.makeTextSpan("")).addNumber(score)
		return 4
	}
	return 2
}

func (h hudRenderer) addLives(line *textLine, lives int, isLongForm bool) {
	switch {
	case lives == 0 && isLongForm:
		line.add(h.makeDimSpan("out"))
	case lives == 0:
		line.add(h.makeDimSpan("--"))
	case lives <= 3 && isLongForm:
		line.add(h.makeSpan(h.palette.danger, takeGlyphs(h.symbols.hearts, lives)))
	default:
		line.add(h.makeSpan(h.palette.danger, takeGlyphs(h.symbols.hearts, 1))).addNumber(lives)
	}
}

// linkLabels holds the short and long label of each LinkState.
var linkLabels = [...]struct{ short, long string }{
	LinkLate:         {"lag", "late"},
	LinkForwarded:    {"via", "via"},
	LinkUnresponsive: {"???", "silent"},
	LinkDisconnected: {"off", "away"},
}

// GetLabel returns the name of l in three columns, or in at most six if isLongForm is set.
// LinkGood has none.
func (l LinkState) GetLabel(isLongForm bool) string {
	if isLongForm {
		return linkLabels[l].long
	}
	return linkLabels[l].short
}

// addLink appends the connection state of seat, or its ping if the connection is good.
func (h hudRenderer) addLink(line *textLine, s *Scene, seat sim.Seat, isLongForm bool) {
	switch info := &s.Seats[seat]; {
	case info.LinkState == LinkDisconnected || !s.Confirmed.Players[seat].Present:
		line.add(h.makeDimSpan(LinkDisconnected.GetLabel(isLongForm)))
	case info.LinkState == LinkForwarded:
		line.add(h.makeSpan(h.palette.accent, info.LinkState.GetLabel(isLongForm)))
	case info.LinkState != LinkGood:
		line.add(h.makeSpan(h.palette.danger, info.LinkState.GetLabel(isLongForm)))
	case info.Bot:
		line.add(h.makeDimSpan("bot"))
	case s.isRemote(seat):
		color := h.palette.dim
		if info.Ping >= highPingThreshold {
			color = h.palette.accent
		}
		if line.add(h.makeSpan(color, "")).addNumber(int(min(info.Ping.Milliseconds(), 999))); isLongForm {
			line.addText(" ms")
		}
	}
}
