package arena

import (
	"image"
	"math"

	"tanks/sim"
	"tanks/sim/fixed"
)

// Events are reported in two places that occlude no part of the field: one line of text in
// the top border, and the color of the whole border.
const (
	alertDuration = 2 * framesPerSecond
	flashDuration = framesPerSecond / 2
	// baseAlarmDuration spans the reload time of an attacker, so the border does not flicker.
	baseAlarmDuration = 3 * framesPerSecond / 2
	// deathMessageDuration exceeds the shortest respawn time, which is too short to read in.
	deathMessageDuration = 3 * framesPerSecond
	maxAlertNameWidth    = 10
)

// alertKind classifies an event for the local players. A greater value has priority.
type alertKind uint8

const (
	alertNone alertKind = iota
	alertKill
	alertPickup
	alertZoneChange
	alertStreak
	alertHillCapture
	alertFlagTaken
	alertDamage
	alertBoss
	alertFlagCapture
	alertFlagLost
	alertBaseHit
)

// borderFlash is the state of the field's border.
type borderFlash struct {
	isActive bool
	color    paletteIndex
}

// alertState holds the alerts of one frame.
type alertState struct {
	kind  alertKind
	entry sim.FeedEntry // the event of kind
	flash borderFlash

	// The co-op base falls to one hit, so the alarm starts when a shot nears its wall.
	// baseShotFrame is the last frame in which one did.
	baseShotFrame sim.Frame
	hasBaseShot   bool
}

// measureAge returns the frames since an event. Frame advances during a pause, so events
// count as expired then; otherwise a paused screen would change.
func measureAge(w *sim.World, eventFrame sim.Frame) sim.Frame {
	if w.Paused {
		return math.MaxUint32
	}
	return w.Frame - eventFrame
}

func hasDiedRecently(w *sim.World, seat sim.Seat) bool {
	return hasDiedWithin(w, seat, deathMessageDuration)
}

func hasDiedWithin(w *sim.World, seat sim.Seat, duration sim.Frame) bool {
	death := &w.Players[seat].LastDeath
	return death.Exists && measureAge(w, death.Frame) < duration
}

func isBaseHitWithin(w *sim.World, team sim.Team, duration sim.Frame) bool {
	for i := range w.Feed {
		if entry := &w.Feed[i]; entry.Kind == sim.BaseHit && entry.Team == team && measureAge(w, entry.Frame) < duration {
			return true
		}
	}
	return false
}

// isEnemyShotNearBase reports whether an enemy's shot is within a tile of the co-op base's
// wall and is heading for it.
func isEnemyShotNearBase(w *sim.World) bool {
	if w.Mode != sim.Coop || !w.Bases[0].Exists {
		return false
	}
	wall := w.Bases[0].Position.GetBox().Expand(sim.CellSize)
	for i := range w.Shots {
		if shot := &w.Shots[i]; shot.Active && shot.Owner.IsEnemy() && shot.GetBox().Sweep(shot.Heading, fixed.One).Overlaps(wall) {
			return true
		}
	}
	return false
}

// isLocalTeam reports whether a local player is in team. In co-op, spectators are too.
func (s *Scene) isLocalTeam(team sim.Team) bool {
	for _, seat := range s.LocalSeats {
		if s.Confirmed.Players[seat].Team == team {
			return true
		}
	}
	return s.Confirmed.Mode == sim.Coop
}

// isLocalOutsideZone reports whether a local tank is losing armor to the zone.
func (s *Scene) isLocalOutsideZone() bool {
	for _, seat := range s.LocalSeats {
		t := &s.Next.Tanks[seat]
		if s.Confirmed.Mode == sim.Survival && t.State == sim.Alive && !s.Confirmed.Zone.Bounds.ContainsTank(t.Position) {
			return true
		}
	}
	return false
}

func classifyAlert(s *Scene, entry *sim.FeedEntry) alertKind {
	switch entry.Kind {
	case sim.TankDestroyed:
		if s.isLocal(entry.Actor) && (!entry.Victim.IsEnemy() || entry.VictimKind == sim.Boss) {
			return alertKill
		}
	case sim.TankHit:
		if s.isLocal(entry.Victim) {
			return alertDamage
		}
	case sim.DropTaken:
		if s.isLocal(entry.Actor) {
			return alertPickup
		}
	case sim.BaseHit:
		if s.isLocalTeam(entry.Team) {
			return alertBaseHit
		}
	case sim.FlagTaken:
		if s.isLocalTeam(entry.Team) {
			return alertFlagLost
		}
		return alertFlagTaken
	case sim.FlagCaptured:
		return alertFlagCapture
	case sim.StreakReached:
		return alertStreak
	case sim.ZoneCaptured:
		return alertHillCapture
	case sim.ZoneMoved, sim.ZoneClosing:
		return alertZoneChange
	case sim.BossArrived:
		return alertBoss
	}
	return alertNone
}

// getAlertColor returns the color of an alert's text and border flash.
func (m RenderMode) getAlertColor(s *Scene, kind alertKind, entry *sim.FeedEntry) paletteIndex {
	p := m.getPalette()
	switch kind {
	case alertKill:
		return p.success
	case alertPickup:
		return p.drops[entry.Drop]
	case alertZoneChange:
		return p.accent
	case alertStreak, alertHillCapture, alertFlagTaken, alertFlagCapture:
		if !entry.Actor.IsEnemy() {
			colors, _ := m.getBadge(s, sim.Seat(entry.Actor))
			return colors.hull
		}
	}
	return p.danger
}

// getFlashDuration returns how long an alert colors the border. A flash retransmits the
// whole border, so frequent events have none.
func getFlashDuration(s *Scene, kind alertKind, entry *sim.FeedEntry) sim.Frame {
	switch {
	case kind == alertBaseHit:
		return baseAlarmDuration
	case kind == alertDamage, kind == alertBoss, kind == alertFlagCapture,
		(kind == alertStreak || kind == alertHillCapture) && s.isLocal(entry.Actor):
		return flashDuration
	}
	return 0
}

// update selects the alert and the border color for s.
func (a *alertState) update(s *Scene, mode RenderMode) {
	w := s.Confirmed
	a.kind, a.flash = alertNone, borderFlash{}
	if w.Phase == sim.Countdown || w.Paused {
		return
	}
	flashKind := alertNone
	for i := range w.Feed { // newest first, so that the newest wins a tie
		entry := &w.Feed[i]
		kind, age := classifyAlert(s, entry), measureAge(w, entry.Frame)
		if kind > a.kind && age < alertDuration {
			a.kind, a.entry = kind, *entry
		}
		if kind > flashKind && age < getFlashDuration(s, kind, entry) {
			flashKind, a.flash = kind, borderFlash{true, mode.getAlertColor(s, kind, entry)}
		}
	}
	if isEnemyShotNearBase(w) {
		a.baseShotFrame, a.hasBaseShot = w.Frame, true
	}
	isInDanger := false
	if w.Phase == sim.Playing {
		if a.hasBaseShot && measureAge(w, a.baseShotFrame) < baseAlarmDuration {
			a.kind, isInDanger = alertBaseHit, true
		}
		isInDanger = isInDanger || s.isLocalOutsideZone()
	}
	for _, seat := range s.LocalSeats {
		isInDanger = isInDanger || hasDiedWithin(w, seat, flashDuration)
	}
	if isInDanger {
		a.flash = borderFlash{true, mode.getPalette().danger}
	}
}

// drawAlerts draws the most important message in the first row of rows. It takes a second
// row only if the message is too wide, or if two local players have died.
func (h hudRenderer) drawAlerts(s *Scene, a *alertState, rows *rowAllocator) {
	w := s.Confirmed
	if w.Phase != sim.Playing {
		return
	}
	top := rows.Min.Y
	for _, seat := range s.LocalSeats {
		if _, willRespawn := w.GetRespawnTime(seat); hasDiedRecently(w, seat) || willRespawn && hasDiedWithin(w, seat, 2*deathMessageDuration) {
			h.drawDeathMessage(s, seat, rows)
		}
	}
	if rows.Min.Y > top {
		return
	}
	var message, detail textLine
	start := func(color paletteIndex) {
		message.add(h.makeInverseSpan(color, ""))
		detail.add(h.makeInverseSpan(color, ""))
	}
	switch wipedOut, gracePeriod := w.IsWipedOut(); {
	case wipedOut:
		start(h.palette.accent)
		message.addText("The last player is away")
		detail.addSeconds(sim.Frame(gracePeriod)).addText(" s to come back")
	case s.isLocalOutsideZone():
		start(h.palette.danger)
		message.addText("OUTSIDE THE ZONE")
		detail.addText("losing armour")
	case a.kind != alertNone:
		start(h.mode.getAlertColor(s, a.kind, &a.entry))
		h.composeAlert(s, a.kind, &a.entry, &message, &detail)
	case s.IsEliminated() && w.Mode == sim.Coop:
		start(h.palette.text)
		message.addText("Out of lives until the next stage")
	case s.IsEliminated():
		start(h.palette.text)
		message.addText("You are out")
		seat, _ := s.getCameraSeats()
		h.addAlertName(detail.addText("watching "), s.getPlayerName(seat))
	default:
		return
	}
	h.drawAlertLine(&message, &detail, rows)
}

// drawAlertLine draws message and detail centered in one row, or in two if they do not fit.
func (h hudRenderer) drawAlertLine(message, detail *textLine, rows *rowAllocator) {
	if detail.measureWidth() > 0 {
		if message.measureWidth()+detail.measureWidth()+len("  -  ") > rows.Dx() {
			h.drawPadded(rows.takeRow(), message)
			h.drawPadded(rows.takeRow(), detail)
			return
		}
		message.addText(h.symbols.separator).add(detail.getSpans()...)
	}
	h.drawPadded(rows.takeRow(), message)
}

// drawPadded draws line centered in row, with a space in its style on each side if they fit.
func (h hudRenderer) drawPadded(row image.Rectangle, line *textLine) {
	var padded textLine
	padding := line.spans[0]
	if padding.text = " "; line.measureWidth()+2 > row.Dx() {
		padding.text = ""
	}
	h.drawCentered(row, padded.add(padding).add(line.getSpans()...).add(padding).getSpans()...)
}

func (h hudRenderer) addAlertName(line *textLine, name string) *textLine {
	s := line.spans[0]
	s.text = name
	return line.addTruncated(s, maxAlertNameWidth)
}

// addSubject appends the name of player id, or "You", and the matching form of a verb.
func (h hudRenderer) addSubject(line *textLine, s *Scene, id sim.TankID, secondPerson, thirdPerson string) *textLine {
	if s.isOnlyLocal(id) {
		return line.addText("You", secondPerson)
	}
	return h.addAlertName(line, s.getPlayerName(sim.Seat(id)%sim.MaxSeats)).addText(thirdPerson)
}

// addAttack appends the source of damage, such as "mira's laser".
func (h hudRenderer) addAttack(line *textLine, s *Scene, attacker sim.TankID, kind sim.Kind, cause sim.Cause) {
	switch {
	case cause == sim.ByZone:
		line.addText("the zone")
	case cause == sim.ByDisconnect:
		line.addText("a lost connection")
	case kind == sim.Boss:
		line.addText("the boss's ", cause.String())
	case attacker.IsEnemy():
		line.addText("the ", kind.String(), " tank's ", cause.String())
	default:
		h.addAlertName(line, s.getPlayerName(sim.Seat(attacker))).addText("'s ", cause.String())
	}
}

func (h hudRenderer) composeAlert(s *Scene, kind alertKind, entry *sim.FeedEntry, message, detail *textLine) {
	switch w := s.Confirmed; kind {
	case alertKill:
		if h.addSubject(message, s, entry.Actor, " got ", " got "); entry.Victim.IsEnemy() {
			message.addText("the boss")
		} else {
			h.addAlertName(message, s.getPlayerName(sim.Seat(entry.Victim)))
		}
	case alertPickup:
		message.addText(entry.Drop.String(), ": ", dropSpecs[entry.Drop].description)
	case alertZoneChange:
		if entry.Kind == sim.ZoneMoved {
			message.addText("The hill has moved")
		} else {
			message.addText("The zone is closing")
		}
	case alertStreak:
		h.addSubject(message, s, entry.Actor, " have ", " has ").addNumber(int(entry.Count)).addText(" kills in a row")
	case alertHillCapture:
		h.addSubject(message, s, entry.Actor, " hold", " holds").addText(" the hill")
	case alertFlagTaken:
		h.addSubject(message, s, entry.Actor, " have", " has").addText(" the ", GetTeamName(entry.Team), " flag")
	case alertFlagLost:
		h.addSubject(message, s, entry.Actor, " have", " has").addText(" YOUR FLAG")
	case alertFlagCapture:
		h.addSubject(message, s, entry.Actor, " score", " scores")
		detail.addText(GetTeamName(0), " ").addNumber(int(w.TeamScores[0])).addText(" : ").addNumber(int(w.TeamScores[1])).addText(" ", GetTeamName(1))
	case alertDamage:
		h.addAttack(message.addText("Hit by "), s, entry.Actor, entry.ActorKind, entry.Cause)
		detail.addNumber(int(entry.Count)).addText(" armour left")
	case alertBoss:
		message.addText("THE BOSS IS HERE")
	case alertBaseHit:
		message.addText("BASE UNDER FIRE")
	}
}

// drawDeathMessage draws who destroyed the tank of seat, with what, and when it respawns.
func (h hudRenderer) drawDeathMessage(s *Scene, seat sim.Seat, rows *rowAllocator) {
	w := s.Confirmed
	var message, detail textLine
	message.add(h.makeInverseSpan(h.palette.danger, ""))
	detail.add(h.makeInverseSpan(h.palette.danger, ""))
	if len(s.LocalSeats) > 1 {
		h.addAlertName(&message, s.getPlayerName(seat)).addText(": ")
	}
	death := &w.Players[seat].LastDeath
	h.addAttack(message.addText("Killed by "), s, death.Killer, death.KillerKind, death.Cause)
	if remaining, willRespawn := w.GetRespawnTime(seat); willRespawn {
		detail.addText("back in ").addSeconds(remaining)
	} else if w.IsEliminated(seat) {
		detail.addText("you are out")
	}
	h.drawAlertLine(&message, &detail, rows)
}
