package arena

import (
	"image"

	"github.com/gdamore/tcell/v2"

	"tanks/sim"
	"tanks/sim/fixed"
)

// LegendWidth is the maximum width of the legend, in columns.
const LegendWidth = legendColumnCount * legendEntryWidth

// MeasureLegendHeight returns the legend's row count at width columns.
func MeasureLegendHeight(width int) int {
	columns := min(max(width/legendEntryWidth, 1), legendColumnCount)
	return (len(legendEntries) + columns - 1) / columns * legendEntryHeight
}

const (
	legendColumnCount                   = 3
	legendEntryWidth, legendEntryHeight = 25, 2
)

// legendEntry is one sprite of the legend with its description.
type legendEntry struct {
	name, description string
	draw              func(r *rasterizer)
}

// legendTileOrigin is the position of an entry's tile in its framebuffer.
var legendTileOrigin = image.Pt(1, 0)

// legendTile covers whole rows, unlike a tile at minScale.
var legendTile = MakeRect(legendTileOrigin.X, legendTileOrigin.Y, minScale, 2*legendEntryHeight)

func makeTerrainEntry(name, description string, t sim.Terrain) legendEntry {
	return legendEntry{name, description, func(r *rasterizer) {
		var f sim.Field
		f.Width, f.Height = 2, 2
		f.Cells[0][0], f.Cells[0][1], f.Cells[1][0], f.Cells[1][1] = t, t, t, t
		r.drawTerrain(&f, r.window.Sub(legendTileOrigin))
		for i := range r.pixels {
			if r.pixels[i].material == materialBorder {
				r.pixels[i] = pixel{r.palette.background, materialGround}
			}
		}
	}}
}

func makeEnemyEntry(description string, kind sim.Kind) legendEntry {
	return legendEntry{kind.String(), description, func(r *rasterizer) {
		r.drawTank(spriteInstance{origin: legendTileOrigin, colors: r.palette.enemies[kind], label: r.mode.getEnemyLabel(kind), facing: sim.Right}, kind)
	}}
}

func makeDropEntry(kind sim.DropKind) legendEntry {
	return legendEntry{kind.String(), dropSpecs[kind].description, func(r *rasterizer) { r.drawDrop(legendTileOrigin, kind, false) }}
}

func drawLegendPlayer(r *rasterizer) {
	instance := spriteInstance{origin: legendTileOrigin, colors: r.palette.getSeatColors(0), facing: sim.Right}
	r.drawTank(r.applyLocalMarker(instance), sim.PlayerTank)
}

func makeMineEntry(name, description string, isFriendly bool) legendEntry {
	return legendEntry{name, description, func(r *rasterizer) {
		r.drawMine(mineInstance{origin: legendTileOrigin, ownerColor: r.palette.getSeatColors(0).hull, isFriendly: isFriendly, isArmed: true})
	}}
}

// legendEntries is laid out in column-major order.
var legendEntries = []legendEntry{
	{"you", "others have digits", drawLegendPlayer},
	{"shield", "blocks all shots", func(r *rasterizer) {
		r.drawShield(legendTileOrigin)
		drawLegendPlayer(r)
	}},
	{"armour left", "weapon, speed", func(r *rasterizer) {
		r.drawTankStatus(image.Point{}, tankStatus{armor: 2, weapon: sim.Laser, isBoosted: true})
	}},
	makeEnemyEntry("slow", sim.Basic),
	makeEnemyEntry("twice the speed", sim.Fast),
	makeEnemyEntry("fast shots", sim.Power),
	makeEnemyEntry("takes four hits", sim.Armor),
	makeEnemyEntry("every eighth stage", sim.Boss),
	{"carrier", "flashes, has a drop", func(r *rasterizer) {
		r.drawTank(r.applyCarrierFlash(spriteInstance{origin: legendTileOrigin, colors: r.palette.enemies[sim.Basic], facing: sim.Right}), sim.Basic)
	}},
	{"base", "keep it standing", func(r *rasterizer) { r.drawBase(legendTileOrigin, r.palette.base) }},
	{"flag", "take theirs home", func(r *rasterizer) { r.drawFlag(legendTileOrigin, 0) }},

	makeDropEntry(sim.Star), makeDropEntry(sim.Helmet), makeDropEntry(sim.Clock), makeDropEntry(sim.Shovel),
	makeDropEntry(sim.Grenade), makeDropEntry(sim.ExtraLife),
	makeDropEntry(sim.Mines), makeDropEntry(sim.Ricochet), makeDropEntry(sim.Laser), makeDropEntry(sim.Speed),
	{"laser line", "get out of it", func(r *rasterizer) {
		r.drawBeam(sim.Beam{Origin: sim.Point{X: fixed.Half, Y: fixed.Half}, Heading: sim.Right, Length: fixed.One})
	}},

	makeMineEntry("their mine", "avoid or shoot it", false),
	makeMineEntry("your mine", "safe for your side", true),
	{"hill", "hold it alone", func(r *rasterizer) { r.drawHill(legendTile, r.palette.hill.foreground) }},
	{"outside the zone", "costs armour", func(r *rasterizer) {
		r.shadeFloor(legendTile, pixel{r.palette.hazard.background, materialHazard})
	}},
	{"next zone", "be inside in time", func(r *rasterizer) {
		r.drawOutline(legendTile, &r.symbols.dashedOutline, r.palette.danger)
	}},
	makeTerrainEntry("brick", "shoot through it", sim.Brick),
	makeTerrainEntry("steel", "needs three stars", sim.Steel),
	makeTerrainEntry("water", "only shots cross", sim.Water),
	makeTerrainEntry("forest", "hides tanks", sim.Forest),
	makeTerrainEntry("ice", "tanks slide", sim.Ice),
}

// DrawLegend fills area with each entity's sprite and description, scrolled down by top
// rows.
func (r *Renderer) DrawLegend(screen tcell.Screen, area image.Rectangle, top int) {
	hud := hudRenderer{screen, r.mode, r.palette, r.symbols}
	hud.clearArea(area)
	r.scale = minScale
	rows := MeasureLegendHeight(area.Dx()) / legendEntryHeight
	for i, e := range legendEntries {
		box := MakeRect(i/rows*legendEntryWidth, i%rows*legendEntryHeight-top, legendEntryWidth, legendEntryHeight).Add(area.Min)
		window := image.Rect(0, 0, r.scale+2, 2*legendEntryHeight)
		if !box.In(area) {
			continue
		}
		r.reset(window, pixel{r.palette.background, materialGround})
		e.draw(&r.rasterizer)
		r.blitToScreen(screen, box.Min, nil, &r.mapper)
		box.Min.X += window.Dx() + 1
		hud.drawLeft(getRow(box, 0), hud.makeTextSpan(e.name))
		hud.drawLeft(getRow(box, 1), hud.makeDimSpan(e.description))
	}
}
