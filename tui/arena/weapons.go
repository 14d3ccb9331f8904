package arena

import (
	"image"

	"tanks/sim"
	"tanks/sim/fixed"
)

func (r *rasterizer) drawShots(s *Scene) {
	for i := range s.Next.Shots {
		now, next := &s.Predicted.Shots[i], &s.Next.Shots[i]
		if !next.Active {
			continue
		}
		position := next.Position
		// A bounce changes Heading, so a shot is not interpolated across one.
		if now.Active && now.Heading == next.Heading && now.Owner == next.Owner {
			position = interpolatePosition(now.Position, next.Position, next.Heading, s.InterpolationFactor)
		}
		if next.Ricochets {
			r.drawRicochetShot(position, next.Heading)
		} else {
			r.fillRect(r.projectShot(position), pixel{r.palette.shot, materialShot})
		}
	}
}

// projectShot returns the pixels of a shot at center. It is one or two pixels wide,
// whichever centers it on the barrel.
func (r *rasterizer) projectShot(center sim.Point) image.Rectangle {
	size := 2 - r.scale%2
	area := makeSquare(r.projectCenteredTile(center).Add(image.Pt(r.scale-size, r.scale-size).Div(2)), size)
	if r.mode.isTextOnly() {
		area.Max.Y = area.Min.Y + 1
	}
	return area
}

// drawRicochetShot draws a shot with a tail, which shows its heading after a bounce.
func (r *rasterizer) drawRicochetShot(center sim.Point, heading sim.Direction) {
	head, color := r.projectShot(center), r.palette.drops[sim.Ricochet]
	if r.mode.isTextOnly() {
		r.writeOverlay(head.Min, r.symbols.ricochet, color)
		return
	}
	area := head.Union(r.projectShot(center.Translate(heading, -fixed.Half)))
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if position := image.Pt(x, y); r.getMaterial(position) <= materialWater {
				r.setPixel(position, pixel{color, materialShot})
			}
		}
	}
	r.fillRect(head, pixel{r.palette.shot, materialShot})
}

// drawBeams draws the fired beams if isFired is set, and otherwise the warning lines.
// Forest occludes neither.
func (r *rasterizer) drawBeams(w *sim.World, isFired bool) {
	for id := range sim.TankID(sim.MaxTanks) {
		if beam, isActive := w.GetBeam(id); isActive && beam.Fired == isFired && beam.Length > 0 {
			r.drawBeam(beam)
		}
	}
}

func (r *rasterizer) drawBeam(beam sim.Beam) {
	start, end := beam.Origin, beam.Origin.Translate(beam.Heading, beam.Length)
	// The beam's length comes from its end points, and its width from a shot on its line.
	area := image.Rectangle{r.projectPoint(start), r.projectPoint(end)}.Canon()
	shot, color := r.projectShot(start), r.palette.drops[sim.Laser]
	line, flank := r.symbols.verticalWarning, image.Pt(1, 0)
	if beam.Heading == sim.Left || beam.Heading == sim.Right {
		area.Min.Y, area.Max.Y = shot.Min.Y, shot.Max.Y
		line, flank = r.symbols.horizontalWarning, image.Pt(0, 1)
	} else {
		area.Min.X, area.Max.X = shot.Min.X, shot.Max.X
	}
	style := cellStyle{foreground: r.palette.warning.foreground, background: r.palette.warning.background, bold: true}
	switch {
	case beam.Fired && !r.mode.isTextOnly():
		r.fillRect(image.Rectangle{area.Min.Sub(flank), area.Max.Add(flank)}, pixel{color, materialFire})
		r.fillRect(area, pixel{r.palette.shot, materialShot})
		return
	case beam.Fired:
		line, style = "*", r.palette.makeInverseStyle(color)
	}
	area = area.Intersect(r.window)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			r.writeText(image.Pt(x, y), line, style)
		}
	}
}

// mineSprites holds an opposing and a friendly mine. G is the center and H the body.
var mineSprites = parseSpriteSheet(`
	H...H .....
	.HHH. ..H..
	.HGH. .H.H.
	.HHH. ..H..
	H...H .....`)

// mineInstance describes one mine to draw.
type mineInstance struct {
	origin     image.Point
	ownerColor paletteIndex
	isFriendly bool // to every local player
	isArmed    bool
	isInForest bool
}

func (r *Renderer) drawMines(s *Scene) {
	for i := range s.Next.Mines {
		m := &s.Next.Mines[i]
		if m.RemainingTime == 0 {
			continue
		}
		instance := mineInstance{
			origin: r.projectCell(m.Position), isArmed: m.ArmTimer == 0, isFriendly: len(s.LocalSeats) > 0,
			isInForest: s.Next.Field.GetTerrainsUnder(m.Position.GetBox()).Has(sim.Forest),
		}
		for _, seat := range s.LocalSeats {
			instance.isFriendly = instance.isFriendly && !s.Next.AreOpponents(m.Owner, sim.TankID(seat))
		}
		colors, _ := r.identifyTank(s, m.Owner)
		instance.ownerColor = colors.hull
		r.drawMine(instance)
	}
}

// drawMine draws a mine in its owner's color if it is friendly, and otherwise as a warning.
func (r *rasterizer) drawMine(m mineInstance) {
	symbol, shape, color := r.symbols.mine, mineSprites[0], r.palette.danger
	if m.isFriendly {
		symbol, shape, color = r.symbols.friendlyMine, mineSprites[1], m.ownerColor
	}
	if !m.isArmed {
		color = r.palette.dim
	}
	// Pixels would replace the forest, and so expose a tank that drives over them.
	if r.mode.isTextOnly() || r.scale < len(shape) || m.isInForest {
		if position := r.getLabelPosition(m.origin); m.isArmed && !m.isFriendly {
			r.writeOverlay(position.Sub(image.Pt(1, 0)), "> <", color)
			r.writeText(position, symbol, r.palette.makeInverseStyle(color))
		} else {
			r.writeOverlay(position, symbol, color)
		}
		return
	}
	inset := (r.scale - len(shape)) / 2
	for y, row := range shape {
		for x := range len(row) {
			switch position := m.origin.Add(image.Pt(inset+x, inset+y)); row[x] {
			case 'G':
				r.setPixel(position, pixel{r.palette.shot, materialSprite})
			case 'H':
				r.setPixel(position, pixel{color, materialSprite})
			}
		}
	}
}
