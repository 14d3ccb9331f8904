package tui

import (
	"strings"

	"tanks/tui/ui"
)

var brickStyle = ui.NewStyle(52, 130)

// logoRows has one character per brick, which is two columns by one row.
var logoRows = [...]string{
	"#####  ###  #   # #   #  ####",
	"  #   #   # ##  # #  #  #    ",
	"  #   ##### # # # ###    ### ",
	"  #   #   # #  ## #  #      #",
	"  #   #   # #   # #   # #### ",
}

func drawLogo(r ui.Region, scale int) {
	if scale <= 0 {
		r.DrawCentered(0, ui.NewSpan(" T A N K S ", ui.Selected))
		return
	}
	r = r.GetCenter(2*scale*len(logoRows[0]), r.GetHeight())
	for y := range r.GetHeight() {
		for x := range r.GetWidth() / 2 {
			if logoRows[y/scale][x/scale] == '#' {
				r.DrawSpans(2*x, y, ui.NewSpan([2]string{"┴┬", "┬┴"}[y%2], brickStyle))
			}
		}
	}
}

// tankSprite faces right. A pixel is one column by half a row.
var tankSprite = [...]string{
	"      sss               ",
	"    lllllll             ",
	"   lhhhhhhhh          ll",
	"   hhhhhhhhhhhhhhhhhhhhh",
	"   sssssssss          ss",
	" lllllllllllllllll      ",
	"hhhhhhhhhhhhhhhhhhh     ",
	"sssssssssssssssssss     ",
	"ttttttttttttttttttt     ",
	"t www www www www t     ",
	" twww www www wwwt      ",
	"  ttttttttttttttt       ",
}

// tankPixelKinds lists the characters of tankSprite: background, track, wheel, light, hull and shade.
const tankPixelKinds = " twlhs"

// tankColors has a 256-color palette index for each of tankPixelKinds.
type tankColors [len(tankPixelKinds)]int

var (
	goldTankColors = tankColors{234, 240, 247, 229, 220, 172}
	blueTankColors = tankColors{234, 240, 247, 159, 45, 31}
)

func drawTank(r ui.Region, scale int, colors tankColors, isMirrored bool) {
	width, height := len(tankSprite[0])*scale, len(tankSprite)*scale/2
	r = r.GetCenter(width, height)
	if r.GetWidth() < width || r.GetHeight() < height {
		return
	}
	getPixel := func(x, y int) int {
		if isMirrored {
			x = width - 1 - x
		}
		return colors[strings.IndexByte(tankPixelKinds, tankSprite[y/scale][x/scale])]
	}
	for y := range height {
		for x := range width {
			cell := ui.NewSpan(" ", ui.NewStyle(colors[0], getPixel(x, 2*y)))
			if top, bottom := getPixel(x, 2*y), getPixel(x, 2*y+1); bottom == colors[0] && top != bottom {
				cell = ui.NewSpan("▀", ui.NewStyle(top, bottom))
			} else if top != bottom {
				cell = ui.NewSpan("▄", ui.NewStyle(bottom, top))
			}
			r.DrawSpans(x, y, cell)
		}
	}
}
