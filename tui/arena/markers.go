package arena

import (
	"image"

	"tanks/sim"
)

// drawOffscreenMarkers draws a marker at the window's edge for each tank, base, flag and
// zone outside it.
func (r *Renderer) drawOffscreenMarkers(s *Scene) {
	if (image.Rectangle{Max: r.measureField(&s.Next.Field)}).In(r.window) {
		return
	}
	for id := range sim.TankID(sim.MaxTanks) {
		t := &r.motion.tanks[id]
		if t.State != sim.Alive || !s.isVisible(id) {
			continue
		}
		colors, label := r.identifyTank(s, id)
		style := cellStyle{foreground: colors.highlight, background: r.palette.ground}
		if t.Kind == sim.Boss {
			style = r.palette.makeInverseStyle(r.palette.danger)
		} else {
			label = ""
		}
		r.drawOffscreenMarker(r.projectPoint(t.Position), label, style)
	}
	for team := range sim.Team(sim.Teams) {
		style := r.palette.makeInverseStyle(r.getBaseColors(s.Next.Mode, team).hull)
		if base := &s.Next.Bases[team]; base.Exists {
			r.drawOffscreenMarker(r.projectCell(base.Position), r.symbols.base, style)
		}
		if flag := &s.Next.Flags[team]; flag.Exists {
			r.drawOffscreenMarker(r.projectPoint(flag.Position), GetTeamName(team)[:1], style)
		}
	}
	if zone := r.projectArea(s.Next.Zone.Bounds); !zone.Empty() && !zone.Overlaps(r.window) {
		center := zone.Min.Add(zone.Max).Sub(image.Pt(r.scale, r.scale)).Div(2)
		r.drawOffscreenMarker(center, "+", r.palette.makeInverseStyle(r.palette.accent))
	}
}

// drawOffscreenMarker draws marker, or an arrow if marker is empty, at the window edge
// nearest the tile at origin. It does nothing if the tile is visible.
func (r *rasterizer) drawOffscreenMarker(origin image.Point, marker string, style cellStyle) {
	if makeSquare(origin, r.scale).Overlaps(r.window) {
		return
	}
	position, w := r.getLabelPosition(origin), r.window
	if marker == "" {
		switch {
		case position.Y < w.Min.Y:
			marker = r.symbols.arrows[sim.Up]
		case position.Y >= w.Max.Y:
			marker = r.symbols.arrows[sim.Down]
		case position.X < w.Min.X:
			marker = r.symbols.arrows[sim.Left]
		default:
			marker = r.symbols.arrows[sim.Right]
		}
	}
	r.writeText(image.Pt(min(max(position.X, w.Min.X), w.Max.X-1), min(max(position.Y, w.Min.Y), w.Max.Y-1)), marker, style)
}
