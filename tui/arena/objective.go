package arena

import (
	"tanks/sim"
	"tanks/tui/text"
)

// statusLabelWidth is the width of the label that starts each status row of the panel.
const statusLabelWidth = 6

// modeSpec holds the text that differs between modes.
type modeSpec struct {
	heading    string
	scoreLabel string // the heading of the players' score column
	// The win condition is objective, then the score limit or the other team's name, then
	// objectiveSuffix.
	objective, objectiveSuffix string
}

var modeSpecs = [sim.LastMode + 1]modeSpec{
	sim.Coop:           {"STAGE ", "PTS", "Defend the base", ""},
	sim.Deathmatch:     {"DEATHMATCH", "KILLS", "First to ", " kills wins"},
	sim.TeamBattle:     {"TEAMS", "PTS", "Destroy the ", " base"},
	sim.CaptureTheFlag: {"FLAGS", "PTS", "Bring the ", " flag home"},
	sim.Survival:       {"SURVIVAL", "ARMOUR", "One life. The last tank wins", ""},
	sim.Hill:           {"HILL", "SECONDS", "Hold the hill alone for ", " s"},
}

// addObjective appends the win condition of the round.
func addObjective(line *textLine, s *Scene) {
	w := s.Confirmed
	line.addText(modeSpecs[w.Mode].objective)
	switch {
	case w.Mode.HasTeams() && len(s.LocalSeats) == 1:
		line.addText(GetTeamName(w.Players[s.LocalSeats[0]].Team.GetOpponent()))
	case w.Mode.HasTeams():
		line.addText("other")
	case w.Mode.HasScoreLimit():
		line.addNumber(int(w.Rules.ScoreLimit))
	case w.Rules.HasBoss:
		line.addText(" and beat the boss")
	}
	line.addText(modeSpecs[w.Mode].objectiveSuffix)
}

// drawHeading draws the mode, the clock, the level's title and the score limit.
func (h hudRenderer) drawHeading(s *Scene, rows *rowAllocator) {
	w := s.Confirmed
	var mode, clock, limit textLine
	mode.add(h.makeInverseSpan(h.palette.accent, " ")).addText(modeSpecs[w.Mode].heading)
	switch remaining := w.GetRemainingTime(); {
	case w.Mode == sim.Coop:
		mode.addNumber(int(w.Stage))
		clock.add(h.makeDimSpan("")).addClock(w.Played)
	case remaining < 10*framesPerSecond:
		clock.add(h.makeSpan(h.palette.danger, "")).addClock(remaining + framesPerSecond - 1)
	default:
		clock.add(h.makeTextSpan("")).addClock(remaining + framesPerSecond - 1)
	}
	h.drawLeft(h.drawRight(rows.takeRow(), clock.getSpans()...), mode.addText(" ").getSpans()...)

	row := rows.takeRow()
	if w.Mode.HasScoreLimit() {
		limit.add(h.makeDimSpan(" first")).addText(" to ").addNumber(int(w.Rules.ScoreLimit))
		spans := limit.getSpans()
		if text.MeasureWidth(s.Title)+limit.measureWidth() >= row.Dx() {
			spans = spans[1:]
		}
		row = h.drawRight(row, spans...)
	}
	h.drawLeft(row, h.makeTextSpan(s.Title))
}

// drawStatus draws label and spans in the next row.
func (h hudRenderer) drawStatus(rows *rowAllocator, label string, spans ...span) {
	row := rows.takeRow()
	h.drawLeft(row, h.makeDimSpan(label))
	row.Min.X += statusLabelWidth
	h.drawLeft(row, spans...)
}

// drawBarStatus draws label, value, and a bar for value out of maxValue, in the next row.
func (h hudRenderer) drawBarStatus(rows *rowAllocator, label string, value, maxValue int) {
	var line textLine
	if line.add(h.makeTextSpan("")).addNumber(value).addText(" "); value < 10 {
		line.addText(" ")
	}
	width := min(rows.Dx()-statusLabelWidth-line.measureWidth(), maxValue)
	line.add(h.makeSpan(h.palette.danger, takeGlyphs(h.symbols.bar, scaleToBar(value, maxValue, width))))
	h.drawStatus(rows, label, line.getSpans()...)
}

// drawObjectiveStatus draws the state of the mode's objective. The row count is constant
// during a round, so the rows below never move.
func (h hudRenderer) drawObjectiveStatus(s *Scene, rows *rowAllocator) {
	switch w := s.Confirmed; w.Mode {
	case sim.Coop:
		h.drawCoopStatus(w, rows)
	case sim.TeamBattle, sim.CaptureTheFlag:
		for team := range sim.Team(sim.Teams) {
			h.drawTeamStatus(w, team, rows)
		}
	case sim.Survival:
		h.drawSurvivalStatus(w, rows)
	case sim.Hill:
		h.drawHillStatus(s, rows)
	}
}

func (h hudRenderer) drawCoopStatus(w *sim.World, rows *rowAllocator) {
	remaining := w.CountRemainingEnemies()
	h.drawBarStatus(rows, "ENEMY", remaining, max(int(w.Wave.Total), remaining))
	if id, isPresent := w.FindBoss(); isPresent {
		h.drawBarStatus(rows, "BOSS", int(w.Tanks[id].Armor), int(w.Wave.BossArmor))
	} else if w.Rules.HasBoss && w.Wave.SpawnedCount < w.Wave.Total {
		h.drawStatus(rows, "BOSS", h.makeDimSpan("comes last"))
	} else if w.Rules.HasBoss {
		h.drawStatus(rows, "BOSS", h.makeSpan(h.palette.success, "destroyed"))
	}
	h.drawStatus(rows, "BASE", h.formatBaseStatus(w))
}

// formatBaseStatus returns the state of the co-op base, with a warning if an enemy is near
// it.
func (h hudRenderer) formatBaseStatus(w *sim.World) span {
	const dangerDistance = 8 // cells
	base := &w.Bases[0]
	if base.Armor == 0 {
		return h.makeSpan(h.palette.danger, "lost")
	}
	for i := sim.MaxSeats; i < sim.MaxTanks; i++ {
		t := &w.Tanks[i]
		dx, dy := (2*t.Position.X).Floor()-int(base.Position.X), (2*t.Position.Y).Floor()-int(base.Position.Y)
		if t.State == sim.Alive && max(abs(dx), abs(dy)) <= dangerDistance {
			return h.makeInverseSpan(h.palette.danger, " DANGER ")
		}
	}
	return h.makeSpan(h.palette.success, "safe")
}

func (h hudRenderer) drawTeamStatus(w *sim.World, team sim.Team, rows *rowAllocator) {
	color := h.palette.getTeamColors(team).hull
	var line textLine
	line.add(h.makeInverseSpan(color, " ")).addText(GetTeamName(team), " ").add(h.makeTextSpan(" "))
	if line.addNumber(int(w.TeamScores[team])).addText(" "); w.TeamScores[team] < 10 {
		line.addText(" ")
	}
	switch armor, flag := int(w.Bases[team].Armor), &w.Flags[team]; {
	case w.Mode == sim.TeamBattle && armor == 0:
		line.add(h.makeSpan(h.palette.danger, "base lost"))
	case w.Mode == sim.TeamBattle:
		if isBaseHitWithin(w, team, flashDuration) {
			color = h.palette.danger
		}
		line.add(h.makeSpan(color, h.symbols.base)).addText(" ", takeGlyphs(h.symbols.bar, armor))
		line.add(h.makeDimSpan(takeGlyphs(h.symbols.emptyBar, int(w.Rules.BaseArmor)-armor)))
	case flag.Carried:
		line.add(h.makeInverseSpan(h.palette.danger, "FLAG TAKEN"))
	case !flag.IsAtHome():
		line.add(h.makeSpan(h.palette.accent, "flag down"))
	default:
		line.add(h.makeDimSpan("flag home"))
	}
	h.drawLeft(rows.takeRow(), line.getSpans()...)
}

// drawZoneTimer draws label, verb and the time until z changes, in the next row.
func (h hudRenderer) drawZoneTimer(z *sim.Zone, label, verb string, rows *rowAllocator) {
	color := h.palette.text
	if z.Timer <= zoneWarningDuration {
		color = h.palette.accent
	}
	var line textLine
	h.drawStatus(rows, label, line.add(h.makeSpan(color, verb)).addText(" in ").addSeconds(sim.Frame(z.Timer)).getSpans()...)
}

func (h hudRenderer) drawSurvivalStatus(w *sim.World, rows *rowAllocator) {
	var line textLine
	h.drawStatus(rows, "ALIVE", line.add(h.makeTextSpan("")).addNumber(w.CountSurvivors()).getSpans()...)
	switch z := &w.Zone; {
	case z.Bounds.IsEmpty():
		h.drawStatus(rows, "ZONE", h.makeSpan(h.palette.danger, "closed"))
	case z.Next.IsEmpty():
		h.drawZoneTimer(z, "ZONE", "closes", rows)
	default:
		h.drawZoneTimer(z, "ZONE", "shrinks", rows)
	}
}

func (h hudRenderer) drawHillStatus(s *Scene, rows *rowAllocator) {
	z := &s.Confirmed.Zone
	holder := h.makeDimSpan("empty")
	if z.OccupantCount == 1 {
		holder = h.formatTankName(s, sim.TankID(z.Occupant), sim.PlayerTank)
	} else if z.OccupantCount > 1 {
		holder = h.makeSpan(h.palette.danger, "contested")
	}
	h.drawStatus(rows, "HILL", holder)
	h.drawZoneTimer(z, "", "moves", rows)
}

// drawEquipment draws each local player's stars, weapon and ammunition, and then their
// remaining boost if the round has that drop.
func (h hudRenderer) drawEquipment(s *Scene, rows *rowAllocator) {
	const boostBarWidth = 10
	w := s.Confirmed
	var boosts textLine
	for _, seat := range s.LocalSeats {
		// The prediction makes the ammunition count drop with the key press.
		t, stars := &s.Next.Tanks[seat], int(w.Players[seat].Stars)
		colors, _ := h.mode.getBadge(s, seat)
		var gun textLine
		gun.add(h.makeSpan(colors.hull, takeGlyphs(h.symbols.stars, min(stars, sim.MaxStars))))
		gun.add(h.makeDimSpan(takeGlyphs(h.symbols.emptyStars, sim.MaxStars-stars)))
		if t.Weapon != sim.NoDrop {
			gun.addText(" ").add(h.makeSpan(h.palette.drops[t.Weapon], t.Weapon.String())).addText(h.symbols.times).addNumber(int(t.Ammo))
		}
		h.drawStatus(rows, "GUN", gun.getSpans()...)
		if t.Boost > 0 {
			length := scaleToBar(int(t.Boost), int(w.Rules.BoostDuration), boostBarWidth/len(s.LocalSeats))
			boosts.add(h.makeSpan(colors.hull, takeGlyphs(h.symbols.bar, length))).addText(" ")
		}
	}
	if boosts.count > 0 {
		h.drawStatus(rows, "SPEED", boosts.getSpans()...)
	} else if len(s.LocalSeats) > 0 && w.Rules.DropWeights[sim.Speed] > 0 {
		rows.takeRow()
	}
}
