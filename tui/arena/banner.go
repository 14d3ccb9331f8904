package arena

import (
	"image"
	"strings"

	"tanks/sim"
	"tanks/tui/text"
)

// memo caches the result of a function that allocates, for its most recent argument.
type memo[K comparable, V any] struct {
	key     K
	value   V
	isValid bool
}

func (m *memo[K, V]) get(key K, compute func(K) V) V {
	if !m.isValid || m.key != key {
		*m = memo[K, V]{key, compute(key), true}
	}
	return m.value
}

type wrapArguments struct {
	text  string
	width int
}

// bannerCache holds the strings that drawBanners would otherwise allocate in every frame.
type bannerCache struct {
	title   memo[string, string]
	outcome memo[sim.Frame, string] // by the frame in which the round ended
	notice  memo[wrapArguments, []string]
}

// drawBanners draws the phase banner, the notices, the alerts and the overlay over field.
func (r *Renderer) drawBanners(h hudRenderer, s *Scene, field image.Rectangle) {
	h.drawPhaseBanner(s, &r.banners, field)
	rows := &rowAllocator{field}
	if len(s.BlockingPeers) > 0 {
		var line textLine
		line.add(h.makeInverseSpan(h.palette.danger, "Waiting for "))
		for i, name := range s.BlockingPeers {
			if i > 0 {
				line.addText(", ")
			}
			line.addText(name)
		}
		h.drawPadded(rows.takeRow(), &line)
	}
	if s.Notice != "" {
		wrap := func(a wrapArguments) []string { return text.WrapLines(a.text, a.width) }
		for _, part := range r.banners.notice.get(wrapArguments{s.Notice, field.Dx() - 2}, wrap) {
			h.drawPadded(rows.takeRow(), new(textLine).add(h.makeInverseSpan(h.palette.accent, part)))
		}
	}
	h.drawAlerts(s, &r.alerts, rows)

	width := 0
	for _, line := range s.Overlay {
		width = max(width, text.MeasureWidth(line))
	}
	// The overlay starts below the alert row, so that an alert does not move it.
	rows.Min.Y, rows.Max.X = max(rows.Min.Y, field.Min.Y+1), min(rows.Max.X, rows.Min.X+width+2)
	for _, line := range s.Overlay {
		row := rows.takeRow()
		h.clearArea(row)
		h.drawLeft(row, h.makeTextSpan(" "), h.makeTextSpan(line))
	}
}

func (h hudRenderer) drawPhaseBanner(s *Scene, cache *bannerCache, field image.Rectangle) {
	w := s.Confirmed
	if w.Phase == sim.Playing && !w.Paused && w.RestartTimer == 0 {
		return // before lines is zeroed, which would otherwise cost every frame
	}
	var lines [4]textLine
	lineCount := 0
	addLine := func(content string) *textLine {
		lineCount = min(lineCount+1, len(lines))
		return lines[lineCount-1].add(h.makeTextSpan(content))
	}
	var heading string
	switch {
	case w.Paused:
		heading = "PAUSED"
		addLine("by ").addText(s.getPlayerName(w.PausedBy))
		for _, hint := range s.PauseHints {
			addLine(hint)
		}
	case w.Phase == sim.Countdown:
		heading = cache.title.get(s.Title, strings.ToUpper)
		addObjective(addLine(""), s)
		addLine("").addNumber(3 - min(2, int(3*w.PhaseAge/sim.Frame(max(w.Rules.Countdown, 1)))))
	case w.Phase > sim.Playing:
		heading = cache.outcome.get(w.Frame-w.PhaseAge, func(sim.Frame) string {
			subject, predicate := DescribeOutcome(w, s.getPlayerName)
			return strings.ToUpper(subject + predicate)
		})
	default:
		switch isBlueLost, isGoldLost := w.Bases[0].Armor == 0, w.Bases[1].Armor == 0; {
		case isBlueLost && isGoldLost:
			heading = "BOTH SCORE"
		case isBlueLost:
			heading = "GOLD SCORES"
		default:
			heading = "BLUE SCORES"
		}
		addLine("").addNumber(int(w.TeamScores[0])).addText(" : ").addNumber(int(w.TeamScores[1]))
	}
	h.drawMessageBox(field, heading, lines[:lineCount])
}

// drawMessageBox draws heading and lines in the center of field.
func (h hudRenderer) drawMessageBox(field image.Rectangle, heading string, lines []textLine) {
	width := text.MeasureWidth(heading)
	for i := range lines {
		width = max(width, lines[i].measureWidth())
	}
	size := image.Pt(width+4, 1+len(lines))
	origin := field.Min.Add(field.Size().Sub(size).Div(2))
	rows := rowAllocator{image.Rectangle{origin, origin.Add(size)}.Intersect(field)}
	h.clearArea(rows.Rectangle)
	first := rows.takeRow()
	for cell := first; !cell.Empty(); cell.Min.X++ {
		h.drawLeft(cell, h.makeInverseSpan(h.palette.accent, " "))
	}
	h.drawCentered(first, h.makeInverseSpan(h.palette.accent, heading))
	for i := range lines {
		h.drawCentered(rows.takeRow(), lines[i].getSpans()...)
	}
}
