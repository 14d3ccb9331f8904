package arena

import (
	"image"

	"tanks/sim"
)

// drawSpawnAnimation draws a star that alternates between an upright and a diagonal cross.
func (r *rasterizer) drawSpawnAnimation(origin image.Point, colors spriteColors, remaining sim.Timer) {
	for y := range r.scale {
		for x := range r.scale {
			farther, nearer := r.measureFromCenter(x, y)
			position := origin.Add(image.Pt(x, y))
			switch {
			case farther <= max(1, r.scale/3):
				r.setPixel(position, pixel{colors.highlight, materialFire})
			case isBlinkOn(remaining, 9) && nearer <= 1:
				r.setPixel(position, pixel{colors.hull, materialFire})
			case !isBlinkOn(remaining, 9) && nearer == farther && farther <= max(3, r.scale*2/3):
				r.setPixel(position, pixel{colors.track, materialFire})
			}
		}
	}
}

// measureFromCenter returns the distances of tile pixel (x, y) from the tile's center
// along both axes, the greater first. The unit is half a pixel, because the center of an
// even tile lies between pixels.
func (r *rasterizer) measureFromCenter(x, y int) (farther, nearer int) {
	dx, dy := abs(2*x+1-r.scale), abs(2*y+1-r.scale)
	return max(dx, dy), min(dx, dy)
}

// drawShield outlines the tile at origin. It draws on open ground only, so that it
// occludes no wall.
func (r *rasterizer) drawShield(origin image.Point) {
	// At small scales a pixel outline would obscure the tank's shape.
	if r.mode.isTextOnly() || r.scale < minDetailScale {
		row := r.getLabelPosition(origin).Y
		for i, x := range [...]int{origin.X - 1, origin.X + r.scale} {
			if position := image.Pt(x, row); r.getCellMaterial(position) <= materialIce {
				r.writeOverlay(position, "()"[i:i+1], r.palette.shot)
			}
		}
		return
	}
	for i := 1; i < r.scale-1; i++ { // open corners distinguish it from the hull of sim.Armor
		for _, offset := range [...]image.Point{{i, -1}, {i, r.scale}, {-1, i}, {r.scale, i}} {
			if position := origin.Add(offset); r.getMaterial(position) <= materialIce {
				r.setPixel(position, pixel{r.palette.shield, materialGround})
			}
		}
	}
}

// drawImpact draws the impact of a shot.
func (r *rasterizer) drawImpact(b sim.Blast) {
	if r.scale < minDetailScale {
		position := r.getLabelPosition(r.projectCenteredTile(b.Position))
		r.writeText(position, "*", cellStyle{foreground: r.palette.fire[0], background: r.palette.fire[2], bold: true})
		return
	}
	radius := r.scale * 2 / 3
	r.fillDisc(b.Position, radius, func(_ image.Point, distance int) (paletteIndex, bool) {
		return r.palette.fire[min(2, 2*distance/radius+1)], true
	})
}

// drawExplosion draws a disc that expands, becomes a ring and fades. It has few stages,
// which limits terminal output.
func (r *rasterizer) drawExplosion(b sim.Blast, duration sim.Timer) {
	stages := [...]struct{ radius, innerRadius, maxColorIndex, noiseThreshold int }{ // radii in tenths of a tile
		{5, 0, 1, 0}, {9, 0, 2, 0}, {10, 4, 3, 2}, {10, 7, 4, 4},
	}
	duration = max(duration, b.RemainingTime)
	stage := stages[int(duration-b.RemainingTime)*len(stages)/int(duration)]
	radius, innerRadius := 2*r.scale*stage.radius/10, 2*r.scale*stage.innerRadius/10
	r.fillDisc(b.Position, radius, func(position image.Point, distance int) (paletteIndex, bool) {
		noise := int(uint32(position.X*73+position.Y*151) * 2654435761 >> 29)
		colorIndex := stage.maxColorIndex - 2 + (3*distance+noise*radius/8)/(radius+1)
		colorIndex = min(max(colorIndex, 0), stage.maxColorIndex, len(r.palette.fire)-1)
		return r.palette.fire[colorIndex], distance >= innerRadius && noise >= stage.noiseThreshold
	})
}

// fillDisc sets each pixel within radius of center for which shade returns true. radius
// and distance are in half pixels.
func (r *rasterizer) fillDisc(center sim.Point, radius int, shade func(position image.Point, distance int) (paletteIndex, bool)) {
	origin := r.projectCenteredTile(center)
	for y := -r.scale; y < 2*r.scale; y++ {
		for x := -r.scale; x < 2*r.scale; x++ {
			farther, nearer := r.measureFromCenter(x, y)
			distance := farther + nearer/2 // octagonal approximation of the Euclidean distance
			if position := origin.Add(image.Pt(x, y)); distance <= radius && r.getMaterial(position) != materialBorder {
				if color, isFilled := shade(position, distance); isFilled {
					r.setPixel(position, pixel{color, materialFire})
				}
			}
		}
	}
}

// drawFlagHome marks the corners of a flag's home tile.
func (r *rasterizer) drawFlagHome(origin image.Point, colors spriteColors) {
	last := r.scale - 1
	for _, offset := range [...]image.Point{{0, 0}, {last, 0}, {0, last}, {last, last}} {
		r.setPixel(origin.Add(offset), pixel{colors.track, materialSprite})
	}
}

func abs(n int) int { return max(n, -n) }
