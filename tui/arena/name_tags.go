package arena

import (
	"image"

	"tanks/sim"
)

const maxTagWidth = 8

// drawNameTags labels a local tank that has just spawned, the tank that destroyed it until
// then, and every friendly tank during a pause or the countdown.
func (r *Renderer) drawNameTags(h hudRenderer, s *Scene, field image.Rectangle) {
	w := s.Confirmed
	if w.Phase > sim.Playing {
		return
	}
	isStopped := w.Paused || w.Phase == sim.Countdown
	for id := range sim.TankID(sim.MaxSeats) {
		if isStopped && s.isFriendly(id) && !s.isLocal(id) {
			r.drawNameTag(h, s, field, id, false)
		}
	}
	for _, seat := range s.LocalSeats {
		// An enemy's TankID can be reused by then, so only players are tagged.
		killer := w.Players[seat].LastDeath.Killer
		if w.Tanks[seat].State == sim.Gone && hasDiedRecently(w, seat) && !killer.IsEnemy() && s.isVisible(killer) {
			r.drawNameTag(h, s, field, killer, false)
		}
	}
	for _, seat := range s.LocalSeats {
		if isStopped || r.motion.isJustSpawned(seat) {
			r.drawNameTag(h, s, field, sim.TankID(seat), true)
		}
	}
}

// drawNameTag draws the name of player id above or below its tank, whichever is nearer the
// window's center. If hasArrow is set, an arrow is inserted between them.
func (r *Renderer) drawNameTag(h hudRenderer, s *Scene, field image.Rectangle, id sim.TankID, hasArrow bool) {
	t := &r.motion.tanks[id]
	origin := r.projectPoint(t.Position)
	if t.State == sim.Gone || !makeSquare(origin, r.scale).Overlaps(r.window) {
		return
	}
	origin = origin.Sub(r.window.Min)
	column, y, rowStep, arrowDirection := field.Min.X+r.getLabelPosition(origin).X, origin.Y>>1-1, -1, sim.Down
	if origin.Y < field.Dy() {
		y, rowStep, arrowDirection = (origin.Y+r.scale+1)>>1, 1, sim.Up
	}
	colors, _ := r.mode.getBadge(s, sim.Seat(id))
	name := s.getPlayerName(sim.Seat(id))
	if s.isOnlyLocal(id) {
		name = "YOU"
	}
	var label textLine
	if hasArrow {
		h.drawLeft(MakeRect(column, field.Min.Y+y, 1, 1).Intersect(field), h.makeSpan(colors.hull, r.symbols.arrows[arrowDirection]))
		label.add(h.makeInverseSpan(colors.hull, " ")).addTruncated(h.makeInverseSpan(colors.hull, name), maxTagWidth).addText(" ")
		y += rowStep
	} else {
		label.addTruncated(h.makeSpan(colors.hull, name), maxTagWidth)
	}
	width := label.measureWidth()
	left := min(max(column-width/2, field.Min.X), field.Max.X-width)
	h.drawLeft(MakeRect(left, field.Min.Y+y, width, 1).Intersect(field), label.getSpans()...)
}

var defaultPlayerNames = formatForEachSeat("player ")

// formatForEachSeat returns prefix followed by the label of each seat.
func formatForEachSeat(prefix string) (texts [sim.MaxSeats]string) {
	for seat := range sim.Seat(sim.MaxSeats) {
		texts[seat] = prefix + formatSeatLabel(seat)
	}
	return texts
}

// getPlayerName returns the display name of seat.
func (s *Scene) getPlayerName(seat sim.Seat) string {
	if name := s.Seats[seat].Name; name != "" {
		return name
	}
	return defaultPlayerNames[seat]
}
