package arena

import (
	"image"

	"tanks/sim"
)

const framesPerSecond = sim.FramesPerSecond

// isBlinkOn toggles every period frames of clock.
func isBlinkOn[T sim.Timer | sim.Frame](clock, period T) bool { return clock/period%2 == 0 }

// drawWorld rasterizes all entities over the terrain, back to front. Captions and warnings come
// before the tanks and shots, so that they never occlude one.
func (r *Renderer) drawWorld(s *Scene, flash borderFlash) {
	if flash.isActive {
		for _, side := range splitAround(r.window, image.Rectangle{Max: r.measureField(&s.Next.Field)}) {
			r.fillRect(side, pixel{flash.color, materialBorder})
		}
		if r.mode.isMonochrome() {
			r.fillBorderWithText("!")
		}
	}
	r.drawBases(s.Confirmed)
	for team, flag := range s.Next.Flags {
		if flag.Exists && !flag.IsAtHome() {
			colors := r.palette.getTeamColors(sim.Team(team))
			r.drawFlagHome(r.projectCell(flag.Home), colors)
			if !flag.Carried {
				r.drawCaption(makeSquare(r.projectPoint(flag.Position), r.scale), "flag", colors.hull)
			}
		}
	}
	r.drawZone(s)
	r.drawDrops(s.Next)
	r.drawMines(s)
	r.drawBeams(s.Next, false)
	for id := range sim.TankID(sim.MaxTanks) {
		r.drawStatusRow(s, id)
	}

	r.forestOccludes = true
	for id := range sim.TankID(sim.MaxTanks) {
		r.drawSceneTank(s, id)
	}
	r.drawShots(s)
	r.forestOccludes = false

	r.drawFlags(s)
	r.drawBeams(s.Next, true)
	for _, b := range s.Next.Blasts {
		if b.RemainingTime > 0 && !b.Big {
			r.drawImpact(b)
		}
	}
	for _, b := range s.Confirmed.Blasts {
		if b.RemainingTime > 0 && b.Big {
			r.drawExplosion(b, s.Confirmed.Rules.BigBlast)
		}
	}
	r.drawOffscreenMarkers(s)
}

// getBaseColors returns the colors of a base. Its walls are white in every mode, which no
// tank is; the hull color shows the team.
func (r *rasterizer) getBaseColors(mode sim.Mode, team sim.Team) spriteColors {
	colors := r.palette.base
	if mode != sim.Coop {
		colors.hull, colors.label = r.palette.getTeamColors(team).hull, r.palette.ground
	}
	return colors
}

func (r *Renderer) drawBases(w *sim.World) {
	for team := range sim.Team(sim.Teams) {
		switch base := &w.Bases[team]; {
		case base.Exists && base.Armor == 0:
			r.drawRuin(r.projectCell(base.Position))
		case base.Exists:
			colors := r.getBaseColors(w.Mode, team)
			if isBaseHitWithin(w, team, flashDuration) {
				colors.track = r.palette.danger
			}
			r.drawBase(r.projectCell(base.Position), colors)
		}
	}
}

func (r *Renderer) drawFlags(s *Scene) {
	for team, flag := range s.Next.Flags {
		switch {
		case flag.Exists && flag.Carried:
			// The flag is drawn above its carrier, and forest does not occlude it.
			position := r.getStatusPosition(r.projectPoint(r.motion.tanks[flag.Carrier].Position))
			style := r.palette.makeInverseStyle(r.palette.getTeamColors(sim.Team(team)).hull)
			r.writeText(position, "|", style)
			r.writeText(position.Add(image.Pt(1, 0)), r.symbols.flag, style)
		case flag.Exists:
			r.drawFlag(r.projectPoint(flag.Position), sim.Team(team))
		}
	}
}
