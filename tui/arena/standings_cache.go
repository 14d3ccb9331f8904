package arena

import (
	"image"
	"slices"

	"tanks/sim"
	"tanks/tui/text"
)

// standingsCache holds the cells of the panel's lower part. That is most of a frame's text, and
// changes only a few times a second.
type standingsCache struct {
	key        standingsKey
	localSeats []sim.Seat
	hints      []KeyHint
	chat       chatLayout
	cells      text.CellCache
}

// standingsKey holds the comparable inputs of hudRenderer.drawStandings.
type standingsKey struct {
	area       image.Rectangle
	layout     panelLayout
	renderMode RenderMode
	mode       sim.Mode
	isReplay   bool
	maxArmor   uint8
	seats      [sim.MaxSeats]SeatInfo
	players    [sim.MaxSeats]playerKey
	feed       [len(sim.World{}.Feed)]sim.FeedEntry
}

type playerKey struct {
	score                             int32
	kills, deaths                     uint16
	team                              sim.Team
	lives, armor                      uint8
	isSeated, isPresent, isEliminated bool
}

// drawStandings has the effect of h.drawStandings, on an area that is blank.
func (c *standingsCache) drawStandings(h hudRenderer, s *Scene, area image.Rectangle, layout panelLayout) {
	w := s.Confirmed
	key := standingsKey{
		area: area, layout: layout, renderMode: h.mode, mode: w.Mode, isReplay: s.Predicted == w,
		maxArmor: w.Rules.TankSpecs[sim.PlayerTank].Armor, seats: s.Seats, feed: w.Feed,
	}
	for seat := range sim.Seat(sim.MaxSeats) {
		p := &w.Players[seat]
		key.players[seat] = playerKey{p.Score, p.Kills, p.Deaths, p.Team, p.Lives, w.Tanks[seat].Armor, p.Seated, p.Present, w.IsEliminated(seat)}
	}
	isUnchanged := key == c.key && slices.Equal(s.LocalSeats, c.localSeats) && slices.Equal(s.Hints, c.hints) && slices.Equal(s.Chat, c.chat.messages)
	if isUnchanged && c.cells.Restore(h.screen) {
		return
	}
	c.key, c.localSeats, c.hints = key, append(c.localSeats[:0], s.LocalSeats...), append(c.hints[:0], s.Hints...)
	h.drawStandings(s, &c.chat, area, layout)
	c.cells.Save(h.screen, area)
}
