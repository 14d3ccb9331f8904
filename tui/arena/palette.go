package arena

import (
	"github.com/gdamore/tcell/v2"

	"tanks/sim"
)

// paletteIndex is an index into the terminal's palette.
type paletteIndex uint8

const (
	black paletteIndex = iota
	red
	green
	yellow
	blue
	magenta
	cyan
	white
	brightBlack
	// bright is the offset from each of the first eight colors to its bright variant.
	bright = brightBlack
)

const maxLuminance = 10 * 255

// luminance holds the approximate luminance of each paletteIndex.
var luminance = func() (table [256]int32) {
	for i := range table {
		r, g, b := tcell.PaletteColor(i).RGB()
		table[i] = 3*r + 6*g + b
	}
	return table
}()

// spriteColors holds the colors that identify a tank or team. highlight is a lighter
// shade of hull, and label is the color of the text on the hull.
type spriteColors struct{ track, hull, highlight, label paletteIndex }

// terrainColors holds the background and pattern colors of a material.
type terrainColors struct{ background, foreground paletteIndex }

type palette struct {
	ground, border            paletteIndex
	brick, water, forest, ice terrainColors
	hazard, hill              terrainColors // the floor outside the safe area, and of the hill
	forestHighlight           paletteIndex  // the forest's second pattern color
	steel                     struct{ light, face, shade paletteIndex }

	seats          [sim.MaxSeats]spriteColors
	seatColorNames [sim.MaxSeats]string
	teams          [sim.Teams]spriteColors
	enemies        [sim.KindCount]spriteColors
	damagedArmor   [3]paletteIndex // the hull of sim.Armor with 1, 2 and 3 armor left
	base           spriteColors
	frozen         paletteIndex // the tracks of a stunned or frozen tank
	drops          [sim.DropKindCount]paletteIndex

	// barrel is the same for all tanks, so that one color marks the front of each.
	barrel, localLabel, shot, shield paletteIndex
	warning                          terrainColors   // a laser's warning line
	fire                             [4]paletteIndex // from hottest to coolest

	background, text, dim, accent, success, danger paletteIndex
}

func (p *palette) getSeatColors(c ColorIndex) spriteColors { return p.seats[c%sim.MaxSeats] }
func (p *palette) getTeamColors(t sim.Team) spriteColors   { return p.teams[t%sim.Teams] }

// makeInverseStyle returns the style of dark text on color.
func (p *palette) makeInverseStyle(color paletteIndex) cellStyle {
	return cellStyle{foreground: p.ground, background: color, bold: true, inverse: true}
}

// palette256 avoids the first 16 colors, which terminal themes redefine. Players are light
// with a dark label and enemies are dark with a light label, so they differ in luminance
// as well as hue.
var palette256 = palette{
	ground: 16, border: 240,
	brick: terrainColors{130, 52}, water: terrainColors{20, 75}, forest: terrainColors{22, 34}, ice: terrainColors{66, 109},
	hazard: terrainColors{52, 124}, hill: terrainColors{236, 250},
	forestHighlight: 76,
	steel:           struct{ light, face, shade paletteIndex }{255, 249, 243},

	seats: [...]spriteColors{
		{178, 226, 229, 16}, {37, 51, 159, 16}, {70, 119, 193, 16}, {202, 215, 223, 16},
		{27, 75, 153, 16}, {169, 218, 225, 16}, {29, 43, 158, 16}, {98, 147, 189, 16},
	},
	seatColorNames: [...]string{"yellow", "cyan", "lime", "orange", "blue", "pink", "jade", "lilac"},
	teams:          [...]spriteColors{{27, 45, 159, 16}, {172, 220, 229, 16}},
	enemies: [...]spriteColors{
		sim.Basic: {124, 196, 210, 231},
		sim.Fast:  {127, 164, 213, 231},
		sim.Power: {56, 93, 141, 231},
		sim.Armor: {243, 124, 217, 231},
		sim.Boss:  {198, 88, 211, 231},
	},
	damagedArmor: [...]paletteIndex{203, 196, 160},
	base:         spriteColors{252, 231, 231, 160},
	frozen:       238,
	drops: [...]paletteIndex{
		sim.Star: 220, sim.Helmet: 81, sim.Clock: 183,
		sim.Shovel: 230, sim.Grenade: 209, sim.ExtraLife: 218,
		sim.Mines: 214, sim.Ricochet: 118, sim.Laser: 205, sim.Speed: 50,
	},

	barrel: 231, localLabel: 160, shot: 231, shield: 246,
	warning: terrainColors{88, 224},
	fire:    [...]paletteIndex{230, 220, 202, 88},

	background: 234, text: 252, dim: 245, accent: 220, success: 114, danger: 203,
}

// palette256ColorBlind varies only luminance and the blue-yellow axis. Enemy hulls are
// dark, for maximum contrast with their labels.
var palette256ColorBlind = func() palette {
	p := palette256
	p.forest, p.forestHighlight = terrainColors{23, 30}, 73
	p.ice = terrainColors{60, 189}
	p.seats = [...]spriteColors{
		{184, 227, 230, 16}, {38, 123, 195, 16}, {32, 227, 230, 16}, {184, 117, 195, 16},
		{26, 172, 223, 16}, {166, 214, 223, 16}, {94, 117, 195, 16}, {21, 105, 189, 16},
	}
	p.seatColorNames = [...]string{"yellow", "sky", "yellow/blue", "blue/yellow", "amber/blue", "orange", "blue/brown", "indigo"}
	p.enemies = [...]spriteColors{
		sim.Basic: {129, 93, 183, 231},
		sim.Fast:  {207, 90, 219, 231},
		sim.Power: {63, 18, 147, 231},
		sim.Armor: {243, 55, 183, 231},
		sim.Boss:  {202, 52, 216, 231},
	}
	p.damagedArmor = [...]paletteIndex{135, 93, 92}
	p.hazard = terrainColors{53, 133}
	p.success, p.danger = 75, 208
	return p
}()

// palette16 also works with 8 colors, where bright colors fall back to their base colors.
// Red is reserved for brick.
var palette16 = palette{
	ground: black, border: brightBlack,
	brick: terrainColors{red, black}, water: terrainColors{blue, bright | cyan},
	forest: terrainColors{green, black}, ice: terrainColors{black, cyan},
	hazard: terrainColors{black, magenta}, hill: terrainColors{black, white},
	forestHighlight: black,
	steel:           struct{ light, face, shade paletteIndex }{bright | white, white, brightBlack},

	seats: [...]spriteColors{
		makeBrightColors(yellow, yellow), makeBrightColors(cyan, cyan), makeBrightColors(green, green), makeBrightColors(blue, white),
		makeBrightColors(red, yellow), makeBrightColors(blue, cyan), makeBrightColors(green, white), makeBrightColors(blue, green),
	},
	seatColorNames: [...]string{
		"yellow", "cyan", "green", "white/blue", "yellow/red", "cyan/blue", "white/green", "green/blue",
	},
	teams: [...]spriteColors{makeBrightColors(blue, cyan), makeBrightColors(yellow, yellow)},
	enemies: [...]spriteColors{
		sim.Basic: {magenta, magenta, bright | magenta, bright | white},
		sim.Fast:  {bright | magenta, magenta, bright | magenta, bright | white},
		sim.Power: {magenta, blue, bright | magenta, bright | white},
		sim.Armor: {brightBlack, magenta, bright | magenta, bright | white},
		sim.Boss:  {bright | red, magenta, bright | red, bright | white},
	},
	damagedArmor: [...]paletteIndex{red, red, magenta},
	base:         spriteColors{bright | white, bright | white, bright | white, red},
	frozen:       white,
	drops: [...]paletteIndex{
		sim.Star: bright | yellow, sim.Helmet: bright | cyan, sim.Clock: bright | white,
		sim.Shovel: white, sim.Grenade: bright | red, sim.ExtraLife: bright | green,
		sim.Mines: yellow, sim.Ricochet: green, sim.Laser: bright | magenta, sim.Speed: cyan,
	},

	barrel: bright | white, localLabel: red, shot: bright | white, shield: white,
	warning: terrainColors{black, bright | magenta},
	fire:    [...]paletteIndex{bright | white, bright | yellow, bright | red, red},

	background: black, text: white, dim: white, accent: bright | yellow, success: bright | green, danger: bright | red,
}

func makeBrightColors(track, hull paletteIndex) spriteColors {
	return spriteColors{track, bright | hull, bright | hull, black}
}

var palette16ColorBlind = func() palette {
	p := palette16
	p.forest, p.forestHighlight = terrainColors{black, green}, bright|green
	// To a dichromat green resembles yellow and white resembles cyan, so the tracks vary instead.
	p.seats = [...]spriteColors{
		makeBrightColors(yellow, yellow), makeBrightColors(cyan, cyan), makeBrightColors(blue, yellow), makeBrightColors(yellow, cyan),
		makeBrightColors(red, yellow), makeBrightColors(blue, cyan), makeBrightColors(cyan, yellow), makeBrightColors(red, cyan),
	}
	p.seatColorNames = [...]string{
		"yellow", "cyan", "yellow/blue", "cyan/yellow", "yellow/red", "cyan/blue", "yellow/cyan", "cyan/red",
	}
	p.success, p.danger = bright|cyan, bright|yellow
	return p
}()

// darken returns the next darker color in the 6x6x6 color cube, or i if it is outside the
// cube.
func (i paletteIndex) darken() paletteIndex {
	const first, last = 16, 231
	if i < first || i > last {
		return i
	}
	down := func(level paletteIndex) paletteIndex { return max(level%6, 1) - 1 }
	i -= first
	return first + 36*down(i/36) + 6*down(i/6) + down(i)
}
