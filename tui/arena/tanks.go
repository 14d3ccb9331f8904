package arena

import (
	"image"

	"tanks/sim"
)

// drawSceneTank draws tank id with its spawn, hit, freeze and shield indicators.
func (r *Renderer) drawSceneTank(s *Scene, id sim.TankID) {
	t := &r.motion.tanks[id]
	if t.State == sim.Gone {
		return
	}
	instance := spriteInstance{origin: r.projectPoint(t.Position), facing: t.Facing, visibleInForest: s.isRevealed(id, t)}
	instance.colors, instance.label = r.identifyTank(s, id)
	if s.isOnlyLocal(id) {
		instance = r.applyLocalMarker(instance)
	}
	if t.State == sim.Spawning {
		r.drawSpawnAnimation(instance.origin, instance.colors, t.SpawnTimer)
		return
	}
	// Moving one pixel takes several frames, so highlighted tracks are the first feedback for
	// a key press.
	if s.isLocal(id) && s.Next.Tanks[id].Moving {
		instance.colors.track, instance.bold = instance.colors.hull, true
	}
	if s.isOnlyLocal(id) && s.Confirmed.Mode.HasTeams() { // lighter than its teammates
		instance.colors.hull = instance.colors.highlight
	}
	if t.Carrier && isBlinkOn(s.Next.PhaseAge, 10) {
		instance = r.applyCarrierFlash(instance)
	}
	frozenTime := t.Stun
	if id.IsEnemy() {
		frozenTime = max(frozenTime, s.Next.Freeze)
	}
	if frozenTime > 0 {
		instance.colors.track = r.palette.frozen
		switch {
		case s.isLocal(id): // the label stays, because the tank can still turn and fire
			r.writeOverlay(r.getLabelPosition(instance.origin).Add(image.Pt(r.scale/2+1, 0)), "z", r.palette.shot)
		case isBlinkOn(frozenTime, framesPerSecond/2):
			instance.label = "z"
		}
	}
	if t.HitTimer > 0 {
		white := r.palette.shot
		instance.colors, instance.label = spriteColors{white, white, white, r.palette.localLabel}, "*"
	}
	if s.isVisible(id) && (t.Shield > framesPerSecond || t.Shield > 0 && isBlinkOn(t.Shield, 5)) {
		r.drawShield(instance.origin)
	}
	r.drawTank(instance, t.Kind)
}

// identifyTank returns the colors and label of tank id.
func (r *Renderer) identifyTank(s *Scene, id sim.TankID) (spriteColors, string) {
	if t := &r.motion.tanks[id]; id.IsEnemy() {
		return r.getEnemyColors(t), r.mode.getEnemyLabel(t.Kind)
	}
	return r.mode.getBadge(s, sim.Seat(id))
}

// isRevealed reports whether tank id, whose rendered state is t, is visible in forest.
func (s *Scene) isRevealed(id sim.TankID, t *sim.Tank) bool {
	return s.isFriendly(id) || t.Boost > 0 || t.LaserTimer > 0
}

// isVisible reports whether the screen may show the position of tank id.
func (s *Scene) isVisible(id sim.TankID) bool { return s.isFriendly(id) || !s.Next.IsHidden(id) }

// getStatusPosition returns a pixel of the cell above the center of the tile at origin, or
// below it if the row above is outside the window.
func (r *rasterizer) getStatusPosition(origin image.Point) image.Point {
	if r.mode.ASCIIOnly { // the sprite omits a half row
		origin.Y = (origin.Y + 1) &^ 1
	}
	position := image.Pt(r.getLabelPosition(origin).X, origin.Y&^1-1)
	if position.Y < r.window.Min.Y && origin.Y >= r.window.Min.Y {
		position.Y = (origin.Y + r.scale + 1) &^ 1
	}
	return position
}

// drawStatusRow draws the health of a boss, or a player's armor, weapon and boost, above
// tank id. An undamaged tank with no drop has no status row.
func (r *Renderer) drawStatusRow(s *Scene, id sim.TankID) {
	t := &r.motion.tanks[id]
	if t.State != sim.Alive || id.IsEnemy() && t.Kind != sim.Boss || !s.isVisible(id) {
		return
	}
	position := r.getStatusPosition(r.projectPoint(t.Position))
	if t.Kind == sim.Boss {
		r.drawHealthBar(position, int(t.Armor), int(s.Next.Wave.BossArmor))
		return
	}
	status := tankStatus{weapon: t.Weapon, isBoosted: t.Boost > 0}
	if t.Armor < s.Next.Rules.TankSpecs[t.Kind].Armor {
		status.armor = int(t.Armor)
	}
	position.X -= (status.measureWidth() - 1) / 2
	for _, flag := range s.Next.Flags {
		if flag.Carried && sim.TankID(flag.Carrier) == id { // the flag takes the center
			position.X -= status.measureWidth()/2 + 1
		}
	}
	r.drawTankStatus(position, status)
}

// tankStatus is the content of a player's status row. A zero field is not shown.
type tankStatus struct {
	armor     int
	weapon    sim.DropKind
	isBoosted bool
}

func (s tankStatus) measureWidth() int {
	width := len(dropSpecs[s.weapon].initial)
	if s.armor > 0 {
		width += 2
	}
	if s.isBoosted {
		width++
	}
	return width
}

func (r *rasterizer) drawTankStatus(position image.Point, status tankStatus) {
	if status.armor > 0 {
		r.writeOverlay(position, takeGlyphs(r.symbols.hearts, 1), r.palette.danger)
		r.writeOverlay(position.Add(image.Pt(1, 0)), formatDigit(status.armor), r.palette.danger)
		position.X += 2
	}
	initial := dropSpecs[status.weapon].initial
	r.writeOverlay(position, initial, r.palette.drops[status.weapon])
	if position.X += len(initial); status.isBoosted {
		r.writeOverlay(position, r.symbols.boost, r.palette.drops[sim.Speed])
	}
}

// drawHealthBar draws a bar for armor out of maxArmor, centered on position.
func (r *rasterizer) drawHealthBar(position image.Point, armor, maxArmor int) {
	width := r.scale + 2
	filled := scaleToBar(armor, maxArmor, width)
	position.X -= (width - 1) / 2
	r.writeOverlay(position, takeGlyphs(r.symbols.bar, filled), r.palette.danger)
	r.writeOverlay(position.Add(image.Pt(filled, 0)), takeGlyphs(r.symbols.emptyBar, width-filled), r.palette.text)
}

// scaleToBar returns how many of width segments represent value out of maxValue. It rounds
// up, so a bar is empty only at zero.
func scaleToBar(value, maxValue, width int) int {
	maxValue = max(maxValue, value, 1)
	return (value*width + maxValue - 1) / maxValue
}

// applyCarrierFlash returns instance in the highlight of an enemy that carries a drop. The
// hull turns dark, so it cannot be mistaken for a player.
func (r *rasterizer) applyCarrierFlash(instance spriteInstance) spriteInstance {
	instance.colors.hull, instance.colors.label, instance.label = r.palette.ground, r.palette.accent, "$"
	return instance
}

// applyLocalMarker returns instance with the local player's label.
func (r *rasterizer) applyLocalMarker(instance spriteInstance) spriteInstance {
	instance.label, instance.colors.label = r.mode.getLocalLabel(instance.facing), r.palette.localLabel
	return instance
}

func (r *rasterizer) getEnemyColors(t *sim.Tank) spriteColors {
	colors := r.palette.enemies[t.Kind]
	if armor := int(t.Armor); t.Kind == sim.Armor && armor >= 1 && armor <= len(r.palette.damagedArmor) {
		colors.hull = r.palette.damagedArmor[armor-1]
	}
	return colors
}

// getBadge returns the colors and label that identify seat on the field and in the panel.
func (m RenderMode) getBadge(s *Scene, seat sim.Seat) (spriteColors, string) {
	colors, label := m.getPalette().getSeatColors(s.Seats[seat].Color), formatSeatLabel(seat)
	if w := s.Confirmed; w.Mode.HasTeams() {
		team, local := w.Players[seat].Team, sim.Team(0)
		if len(s.LocalSeats) > 0 {
			local = w.Players[s.LocalSeats[0]].Team
		}
		if colors = m.getPalette().getTeamColors(team); m.isMonochrome() && team != local {
			label = m.getEnemyLabel(sim.Basic)
		}
	}
	if s.isOnlyLocal(sim.TankID(seat)) {
		label = m.getLocalLabel(sim.Up)
	}
	return colors, label
}

// getLocalLabel returns the label of the local tank. In pixel modes it shows facing.
func (m RenderMode) getLocalLabel(facing sim.Direction) string {
	if m.isTextOnly() {
		return "@"
	}
	return m.getSymbols().arrows[facing]
}

// getEnemyLabel returns a label that identifies kind without color. In pixel modes
// sim.Basic has none, so that the rarer kinds stand out.
func (m RenderMode) getEnemyLabel(kind sim.Kind) string {
	if kind == sim.Basic && !m.isTextOnly() {
		return ""
	}
	return [...]string{sim.Basic: "x", sim.Fast: "F", sim.Power: "P", sim.Armor: "A", sim.Boss: "B"}[kind]
}

func formatSeatLabel(seat sim.Seat) string { return formatDigit(int(seat) + 1) }
