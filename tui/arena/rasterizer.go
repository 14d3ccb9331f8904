package arena

import (
	"image"

	"tanks/sim"
	"tanks/sim/fixed"
)

// rasterizer draws terrain and sprites into a framebuffer at one scale.
type rasterizer struct {
	framebuffer
	mode    RenderMode
	palette *palette
	symbols *symbolSet
	mapper  glyphMapper
	scale   int // pixels per tile
}

// cellToPixel returns the first pixel of cell. At an odd scale cell widths alternate, but
// any two adjacent cells span one tile, so tanks align with walls.
func (r *rasterizer) cellToPixel(cell int) int { return cell * r.scale >> 1 }

// pixelToCell is the inverse of cellToPixel.
func (r *rasterizer) pixelToCell(pixel int) int { return (2*pixel + 1) / r.scale }

func (r *rasterizer) projectCell(c sim.Cell) image.Point {
	return image.Pt(r.cellToPixel(int(c.X)), r.cellToPixel(int(c.Y)))
}

func (r *rasterizer) measureField(f *sim.Field) image.Point {
	return r.projectCell(sim.Cell{X: f.Width, Y: f.Height})
}

// projectPoint returns the pixel nearest to position, which need not be aligned to a cell.
func (r *rasterizer) projectPoint(position sim.Point) image.Point {
	along := func(n fixed.Num) int {
		cell := (2 * n).Floor()
		fraction := 2*n - fixed.Int(cell)
		return r.cellToPixel(cell) + (fraction*fixed.Num(r.cellToPixel(cell+1)-r.cellToPixel(cell)) + fixed.Half).Floor()
	}
	return image.Pt(along(position.X), along(position.Y))
}

// projectCenteredTile returns the top-left pixel of the tile centered on position.
func (r *rasterizer) projectCenteredTile(position sim.Point) image.Point {
	return r.projectPoint(sim.Point{X: position.X - fixed.Half, Y: position.Y - fixed.Half})
}

// projectArea returns the pixels of area.
func (r *rasterizer) projectArea(area sim.Area) image.Rectangle {
	return image.Rectangle{r.projectCell(area.Min), r.projectCell(area.Max)}
}

func makeSquare(origin image.Point, size int) image.Rectangle {
	return image.Rectangle{origin, origin.Add(image.Pt(size, size))}
}

// drawTerrain resets the framebuffer to bounds, and draws f and its border.
func (r *rasterizer) drawTerrain(f *sim.Field, bounds image.Rectangle) {
	r.reset(bounds, pixel{r.palette.border, materialBorder})
	r.fillTerrain(f, bounds)
}

// fillTerrain draws the part of f that is inside area.
func (r *rasterizer) fillTerrain(f *sim.Field, area image.Rectangle) {
	terrainPixels := [...]pixel{
		sim.Empty:  {r.palette.ground, materialGround},
		sim.Brick:  {r.palette.brick.background, materialBrick},
		sim.Steel:  {r.palette.steel.face, materialSteel},
		sim.Water:  {r.palette.water.background, materialWater},
		sim.Forest: {r.palette.forest.background, materialForest},
		sim.Ice:    {r.palette.ice.background, materialIce},
	}
	isBeveled := !r.mode.isTextOnly() && r.scale >= minScale
	area = area.Intersect(image.Rectangle{Max: r.measureField(f)}).Intersect(r.window)
	firstColumn := r.pixelToCell(area.Min.X)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row := &f.Cells[r.pixelToCell(y)]
		i, cell := r.getIndexes(image.Pt(area.Min.X, y))
		for column, x := firstColumn, area.Min.X; x < area.Max.X; column++ {
			value := terrainPixels[row[column]]
			for end := min(r.cellToPixel(column+1), area.Max.X); x < end; x, i, cell = x+1, i+1, cell+1 {
				if value.material == materialSteel && isBeveled {
					value.color = r.shadeSteel(f, x, y)
				}
				r.pixels[i] = value
				r.markTouched(cell)
			}
		}
	}
}

// splitAround returns the parts of outer that are above, below, left and right of inner.
func splitAround(outer, inner image.Rectangle) [4]image.Rectangle {
	return [...]image.Rectangle{
		{outer.Min, image.Pt(outer.Max.X, inner.Min.Y)}, {image.Pt(outer.Min.X, inner.Max.Y), outer.Max},
		{image.Pt(outer.Min.X, inner.Min.Y), image.Pt(inner.Min.X, inner.Max.Y)}, {image.Pt(inner.Max.X, inner.Min.Y), image.Pt(outer.Max.X, inner.Max.Y)},
	}
}

// shadeSteel returns the color of steel pixel (x, y), beveled with light from the top
// left.
func (r *rasterizer) shadeSteel(f *sim.Field, x, y int) paletteIndex {
	isPlateEdge := func(dx, dy int) bool {
		nx, ny := x+dx, y+dy
		return nx < 0 || ny < 0 || nx/r.scale != x/r.scale || ny/r.scale != y/r.scale ||
			f.Cells[r.pixelToCell(ny)][r.pixelToCell(nx)] != sim.Steel
	}
	switch {
	case isPlateEdge(-1, 0) || isPlateEdge(0, -1):
		return r.palette.steel.light
	case isPlateEdge(1, 0) || isPlateEdge(0, 1):
		return r.palette.steel.shade
	}
	return r.palette.steel.face
}

// spriteInstance describes one tile-sized sprite to draw: a tank, base or flag.
type spriteInstance struct {
	origin image.Point
	colors spriteColors
	label  string
	facing sim.Direction
	bold   bool // in text-only modes
	// visibleInForest exempts the barrel, hull and label from forest occlusion.
	visibleInForest bool
}

func (r *rasterizer) drawTank(instance spriteInstance, kind sim.Kind) {
	r.drawSprite(instance, int(kind), int(instance.facing))
}

func (r *rasterizer) drawBase(origin image.Point, colors spriteColors) {
	r.drawSprite(spriteInstance{origin: origin, colors: colors, label: r.symbols.base}, baseSpriteIndex, textBaseIndex)
}

func (r *rasterizer) drawRuin(origin image.Point) {
	ruinColor := r.palette.steel.shade
	r.drawSprite(spriteInstance{origin: origin, colors: spriteColors{ruinColor, ruinColor, ruinColor, r.palette.ground}}, ruinSpriteIndex, textRuinIndex)
}

// drawFlag draws the flag of team. In text-only modes its label is the team's initial.
func (r *rasterizer) drawFlag(origin image.Point, team sim.Team) {
	instance := spriteInstance{origin: origin, colors: r.palette.getTeamColors(team)}
	if r.mode.isTextOnly() {
		instance.label = GetTeamName(team)[:1]
	}
	r.drawSprite(instance, flagSpriteIndex, textFlagIndex)
}

func (r *rasterizer) drawSprite(instance spriteInstance, pixelIndex, textIndex int) {
	switch {
	case r.scale < minScale:
		r.fillRect(makeSquare(instance.origin, r.scale), pixel{instance.colors.hull, materialSprite})
	case r.mode.isTextOnly():
		r.drawTextSprite(instance, textSprites[r.scale][textIndex])
	default:
		r.drawPixelSprite(instance, getPixelSprite(pixelIndex, r.scale))
	}
}

func (r *rasterizer) drawPixelSprite(instance spriteInstance, s sprite) {
	forestOccludes := r.forestOccludes
	trackPhase := (instance.origin.X+instance.origin.Y)&1 == 1
	for y := range r.scale {
		for x := range r.scale {
			position, value := instance.origin.Add(image.Pt(x, y)), pixel{instance.colors.track, materialSprite}
			letter := s.sample(x, y, r.scale, instance.facing)
			r.forestOccludes = forestOccludes && !(instance.visibleInForest && (letter == 'G' || letter == 'H'))
			switch {
			case letter == '.' && r.getMaterial(position) == materialIce:
				value = pixel{r.palette.ground, materialGround} // a dark backdrop, for contrast with any sprite color
			case letter == '.':
				continue
			case letter == 'G':
				value.color = r.palette.barrel
			case letter == 'P':
				value.color = instance.colors.highlight
			case letter == 'H':
				value.color = instance.colors.hull
			case r.scale > 5 && letter == 't' != trackPhase:
				value.color = instance.colors.track.darken()
			}
			r.setPixel(position, value)
		}
	}
	r.forestOccludes = forestOccludes && !instance.visibleInForest
	if instance.label != "" {
		r.drawLabel(instance, s)
	}
	r.forestOccludes = forestOccludes
}

// drawLabel draws the label of instance, whose sprite is s. At minScale the label's cell
// can contain the whole barrel, and then takes its color so that the front stays marked.
func (r *rasterizer) drawLabel(instance spriteInstance, s sprite) {
	position := r.getLabelPosition(instance.origin)
	style := cellStyle{foreground: instance.colors.label, background: instance.colors.hull}
	other := image.Pt(position.X, position.Y^1).Sub(instance.origin)
	if r.scale == minScale && s.sample(other.X, other.Y, r.scale, instance.facing) == 'G' {
		if style.background = r.palette.barrel; luminance[style.foreground] > maxLuminance/2 {
			style.foreground = r.palette.ground
		}
	}
	r.writeText(position, instance.label, style)
}

// getLabelPosition returns a pixel of the cell that is nearest the center of the tile at
// origin and entirely inside it.
func (r *rasterizer) getLabelPosition(origin image.Point) image.Point {
	return origin.Add(image.Pt((r.scale-1)/2, r.scale/2))
}

// drawTextSprite draws s in whole rows. An odd scale leaves one pixel row, which is drawn
// only if half blocks are available.
func (r *rasterizer) drawTextSprite(instance spriteInstance, s sprite) {
	forestOccludes := r.forestOccludes
	r.forestOccludes = forestOccludes && !instance.visibleInForest
	if r.scale%2 == 1 && !r.mode.ASCIIOnly {
		r.fillRect(makeSquare(instance.origin, r.scale), pixel{instance.colors.hull, materialSprite})
	}
	style := cellStyle{foreground: instance.colors.label, background: instance.colors.hull, bold: instance.bold, inverse: true}
	for row, line := range s {
		for x := range len(line) {
			position := instance.origin.Add(image.Pt(x, 2*row+1))
			switch line[x] {
			case '.':
			case 'L':
				r.writeText(position, instance.label, style)
			default:
				r.writeText(position, line[x:x+1], style)
			}
		}
	}
	r.forestOccludes = forestOccludes
}
