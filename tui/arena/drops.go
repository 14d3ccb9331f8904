package arena

import (
	"image"

	"tanks/sim"
)

// dropSpec describes how one kind of drop is shown.
type dropSpec struct {
	// pictogram and asciiPictogram are three columns wide, the width of a tile at minScale.
	pictogram, asciiPictogram string
	initial                   string // marks a tank that holds this weapon
	description               string
}

var dropSpecs = [sim.DropKindCount]dropSpec{
	sim.Star:      {" ★ ", "-*-", "", "a better gun"},
	sim.Helmet:    {"(•)", "(o)", "", "a shield"},
	sim.Clock:     {"(└)", "(L)", "", "freezes enemies"},
	sim.Shovel:    {"╔♦╗", "=H=", "", "steel round base"},
	sim.Grenade:   {"●~*", "o~*", "", "destroys enemies"},
	sim.ExtraLife: {"+♥ ", "1UP", "", "one more tank"},
	sim.Mines:     {"●●●", "XXX", "M", "laid as you fire"},
	sim.Ricochet:  {`\/\`, `\/\`, "R", "shots turn corners"},
	sim.Laser:     {"══►", "-->", "L", "pierces brick"},
	sim.Speed:     {"»»»", ">>>", "", "faster, but skids"},
}

// dropIcons is indexed from sim.Star. An icon replaces the pictogram where a tile fits it.
var dropIcons = parseSpriteSheet(`
	..X.. .XXX. .XXX. ...XX ...X. XX.XX X.X.X X...X X.X.. X.X..
	XXXXX XXXXX X.X.X ...XX ..X.. XXXXX .XXX. X...X .XX.. .X.X.
	.XXX. XXXXX X.XXX X.X.. .XXX. XXXXX XX.XX .X.X. XXXXX ..X.X
	.XXX. X.X.X X...X XX... .XXX. .XXX. .XXX. ..X.. .XX.. .X.X.
	.X.X. X...X .XXX. XXX.. .XXX. ..X.. X.X.X XXXXX X.X.. X.X..`)

// drawDrops draws each drop with its name as a caption. A drop blinks before it expires.
func (r *rasterizer) drawDrops(w *sim.World) {
	const blinkDuration = 3 * framesPerSecond
	var areas [len(w.Drops)]image.Rectangle
	for i, d := range w.Drops {
		if d.Kind != sim.NoDrop {
			areas[i] = r.drawDrop(r.projectCell(d.Position), d.Kind, d.RemainingTime < blinkDuration && d.RemainingTime%10 < 4)
		}
	}
	for i, d := range w.Drops {
		r.drawCaption(areas[i], d.Kind.String(), r.palette.drops[d.Kind])
	}
}

// drawDrop draws a drop on the tile at origin, and returns the pixels that it covers. A
// drop is a dark symbol on a colored background, which no tank is.
func (r *rasterizer) drawDrop(origin image.Point, kind sim.DropKind, isDimmed bool) image.Rectangle {
	color, icon := r.palette.drops[kind], dropIcons[kind-sim.Star]
	iconSize := (r.scale - 2) / len(icon) * len(icon)
	if r.mode.isTextOnly() || iconSize == 0 {
		return r.drawPictogram(origin, kind, isDimmed)
	}
	if isDimmed {
		color = r.palette.border
	}
	area := makeSquare(origin.Add(image.Pt(r.scale-iconSize, r.scale-iconSize).Div(2)), iconSize)
	r.fillRect(image.Rect(area.Min.X-1, area.Min.Y, area.Max.X+1, area.Max.Y), pixel{color, materialSprite})
	r.fillRect(image.Rect(area.Min.X, area.Min.Y-1, area.Max.X, area.Max.Y+1), pixel{color, materialSprite})
	for y := range iconSize {
		for x := range iconSize {
			if icon.sample(x, y, iconSize, sim.Up) != '.' {
				r.setPixel(area.Min.Add(image.Pt(x, y)), pixel{r.palette.ground, materialSprite})
			}
		}
	}
	return area.Inset(-1)
}

// drawPictogram is drawDrop for a tile that is too small for an icon. It takes one row.
func (r *rasterizer) drawPictogram(origin image.Point, kind sim.DropKind, isDimmed bool) image.Rectangle {
	pictogram, style := dropSpecs[kind].pictogram, r.palette.makeInverseStyle(r.palette.drops[kind])
	if r.mode.ASCIIOnly {
		pictogram = dropSpecs[kind].asciiPictogram
	}
	if isDimmed {
		style = cellStyle{foreground: style.background, background: r.palette.ground}
	}
	center := r.getLabelPosition(origin)
	radius := center.X - origin.X
	area := MakeRect(origin.X, center.Y&^1, 2*radius+1, 2)
	r.writeText(area.Min, "     "[:area.Dx()], style)
	r.writeText(center.Sub(image.Pt(1, 0)), pictogram, style)
	return area
}
