package arena

import (
	"image"

	"tanks/sim"
	"tanks/tui/text"
)

// killVerbs names the weapon of a kill.
var killVerbs = [...]string{
	sim.ByShot: " shot ", sim.ByRicochet: " banked ", sim.ByMine: " mined ", sim.ByLaser: " zapped ",
	sim.ByGrenade: " bombed ", sim.ByZone: " got ", sim.ByDisconnect: " left",
}

// drawFeed draws the feed, newest first. Consecutive hits on a base share one row.
func (h hudRenderer) drawFeed(s *Scene, rows *rowAllocator) {
	// Each new entry scrolls, and so retransmits, every row.
	const maxFeedRows = 4
	rows.Max.Y = min(rows.Max.Y, rows.Min.Y+maxFeedRows)
	var newer *sim.FeedEntry
	for i := range s.Confirmed.Feed {
		entry := &s.Confirmed.Feed[i]
		if entry.Kind == sim.NoFeedEntry || rows.Empty() {
			return
		}
		isRepeat := entry.Kind == sim.BaseHit && newer != nil && newer.Kind == entry.Kind && newer.Actor == entry.Actor && newer.Team == entry.Team
		// The field and the armor column show hits, which would displace the kills.
		if !isRepeat && entry.Kind != sim.TankHit {
			h.drawFeedEntry(s, entry, rows.takeRow())
		}
		newer = entry
	}
}

// drawFeedEntry draws one row of the feed. It truncates the actor's name first.
func (h hudRenderer) drawFeedEntry(s *Scene, entry *sim.FeedEntry, area image.Rectangle) {
	actor, verb, object := h.describeFeedEntry(s, entry)
	available := area.Dx() - len(verb)
	var line textLine
	line.addTruncated(actor, max(available/2, available-text.MeasureWidth(object.text))).add(h.makeDimSpan(verb))
	if entry.Kind == sim.StreakReached {
		line.add(h.makeSpan(h.palette.accent, "")).addNumber(int(entry.Count))
	}
	line.add(object)
	if entry.Kind == sim.TankDestroyed && entry.Victim.IsEnemy() && entry.VictimKind != sim.Boss && line.measureWidth()+len(" tank") <= area.Dx() {
		line.addText(" tank")
	}
	h.drawLeft(area, line.getSpans()...)
}

func (h hudRenderer) describeFeedEntry(s *Scene, entry *sim.FeedEntry) (actor span, verb string, object span) {
	actor = h.formatTankName(s, entry.Actor, entry.ActorKind)
	teamColor := h.palette.getTeamColors(entry.Team).hull
	if s.Confirmed.Mode == sim.Coop {
		teamColor = h.palette.text
	}
	base, flag, none := h.makeSpan(teamColor, "the base"), h.makeSpan(teamColor, "the flag"), h.makeTextSpan("")
	switch entry.Kind {
	case sim.TankDestroyed:
		victim := h.formatTankName(s, entry.Victim, entry.VictimKind)
		switch entry.Cause {
		case sim.ByDisconnect:
			return victim, killVerbs[entry.Cause], none
		case sim.ByZone:
			actor = h.makeSpan(h.palette.danger, "the zone")
		}
		return actor, killVerbs[entry.Cause], victim
	case sim.DropTaken:
		return actor, " got ", h.makeSpan(h.palette.drops[entry.Drop], entry.Drop.String())
	case sim.BaseHit:
		return actor, " hit ", base
	case sim.BaseDestroyed:
		return actor, " razed ", base
	case sim.FlagTaken:
		return actor, " took ", flag
	case sim.FlagDropped:
		return actor, " lost ", flag
	case sim.FlagReturned:
		if entry.Actor == sim.NoTank {
			return flag, " is home", none
		}
		return actor, " saved ", flag
	case sim.FlagCaptured:
		return actor, " scored!", none
	case sim.StreakReached:
		return actor, ": ", h.makeSpan(h.palette.accent, " in a row")
	case sim.ZoneCaptured:
		return actor, " took ", h.makeTextSpan("the hill")
	case sim.ZoneMoved:
		return h.makeTextSpan("the hill"), " moved", none
	case sim.ZoneClosing:
		return h.makeTextSpan("the zone"), " is closing", none
	case sim.BossArrived:
		return h.makeSpan(h.palette.danger, "the boss"), " is here", none
	}
	return none, "", none
}

func (h hudRenderer) formatTankName(s *Scene, id sim.TankID, kind sim.Kind) span {
	if id.IsEnemy() {
		return h.makeSpan(h.palette.enemies[kind].highlight, kind.String())
	}
	colors, _ := h.mode.getBadge(s, sim.Seat(id))
	if s.isOnlyLocal(id) {
		return h.makeSpan(colors.hull, "you")
	}
	return h.makeSpan(colors.hull, s.getPlayerName(sim.Seat(id)))
}
