package arena

import (
	"fmt"
	"image"
	"math"
	"testing"

	"github.com/gdamore/tcell/v2"

	"tanks/sim"
)

// vision maps linear RGB to the linear RGB that a viewer perceives.
type vision [3][3]float64

var (
	normalVision = vision{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
	// The dichromat projections of Viénot, Brettel and Mollon (1999).
	protanopia   = vision{{0.11238, 0.88762, 0}, {0.11238, 0.88762, 0}, {0.00401, -0.00401, 1}}
	deuteranopia = vision{{0.29275, 0.70725, 0}, {0.29275, 0.70725, 0}, {-0.02234, 0.02234, 1}}
)

// measureDistance returns the Euclidean distance, in gamma-encoded RGB from 0 to 255,
// between the perceived colors of a and b.
func (v *vision) measureDistance(a, b paletteIndex) float64 {
	const gamma = 2.2
	perceive := func(i paletteIndex, channel int) (value float64) {
		red, green, blue := tcell.PaletteColor(int(i)).RGB()
		for j, component := range [...]int32{red, green, blue} {
			value += v[channel][j] * math.Pow(float64(component)/255, gamma)
		}
		return 255 * math.Pow(max(value, 0), 1/gamma)
	}
	var distance float64
	for channel := range 3 {
		distance = math.Hypot(distance, perceive(a, channel)-perceive(b, channel))
	}
	return distance
}

func isYellow(color paletteIndex) bool {
	red, green, blue := tcell.PaletteColor(int(color)).RGB()
	return min(red, green) > 3*max(red, green)/4 && blue < green/2
}

func TestConfusableColorsAreDistinct(t *testing.T) {
	const minDistance = 60
	for name, c := range map[string]struct {
		*palette
		visions []vision
	}{
		"256":             {&palette256, []vision{normalVision}},
		"256 color-blind": {&palette256ColorBlind, []vision{normalVision, protanopia, deuteranopia}},
		"16":              {&palette16, []vision{normalVision}},
		"16 color-blind":  {&palette16ColorBlind, []vision{normalVision, protanopia, deuteranopia}},
	} {
		makeSolid := func(color paletteIndex) spriteColors { return spriteColors{track: color, hull: color} }
		assertDistinct := func(pair string, a, b spriteColors) {
			for i, v := range c.visions {
				if distance := max(v.measureDistance(a.hull, b.hull), v.measureDistance(a.track, b.track)); distance < minDistance {
					t.Errorf("palette %s, vision %d: %s: distance %.0f, expected at least %d", name, i, pair, distance, minDistance)
				}
			}
		}
		r := rasterizer{palette: c.palette}
		tanks := map[string]spriteColors{}
		for kind := sim.Basic; kind < sim.KindCount; kind++ {
			for armor := range uint8(4) {
				tanks[fmt.Sprint(kind, " with armor ", armor+1)] = r.getEnemyColors(&sim.Tank{Kind: kind, Armor: armor + 1})
			}
			tanks[fmt.Sprint(kind, " carrier")] = r.applyCarrierFlash(spriteInstance{colors: c.enemies[kind]}).colors
		}
		for seat, colors := range c.seats {
			seatName := c.seatColorNames[seat]
			assertDistinct(seatName+" and the base", colors, c.base)
			for enemyName, enemy := range tanks {
				assertDistinct(seatName+" and "+enemyName, colors, enemy)
			}
			for other := range seat {
				assertDistinct(seatName+" and "+c.seatColorNames[other], colors, c.seats[other])
			}
		}
		for seat, colors := range c.seats {
			tanks[c.seatColorNames[seat]] = colors
		}
		for team := range sim.Team(sim.Teams) {
			tanks[GetTeamName(team)] = c.teams[team]
			assertDistinct("a shield and "+GetTeamName(team), makeSolid(c.shield), c.teams[team])
		}
		assertDistinct("the teams", c.teams[0], c.teams[1])
		for tankName, colors := range tanks {
			assertDistinct("the barrel and tracks of "+tankName, makeSolid(c.barrel), makeSolid(colors.track))
			assertDistinct(tankName+" and steel", colors, spriteColors{track: c.steel.shade, hull: c.steel.face})
			assertDistinct(tankName+" and the hazard", colors, makeSolid(c.hazard.background))
		}
		assertDistinct("brick and the hazard", makeSolid(c.brick.background), makeSolid(c.hazard.background))
		assertDistinct("the border and its flash", makeSolid(c.border), makeSolid(c.danger))
		// A darker shade of the first player's hue is distant in RGB, but is still confused with it.
		for kind, colors := range append(c.enemies[:], c.base) {
			if isYellow(colors.hull) || isYellow(colors.track) {
				t.Errorf("palette %s: enemy or base %d is yellow: %v", name, kind, colors)
			}
		}
		// A shield with a hue would suggest a team.
		if red, green, blue := tcell.PaletteColor(int(c.shield)).RGB(); red != green || green != blue {
			t.Errorf("palette %s: the shield is not gray", name)
		}
	}
}

// A label replaces two of a tank's nine pixels at minScale, and which two depends on the row.
func TestBarrelColorMarksOnlyTheFront(t *testing.T) {
	frontOffsets := [...]image.Point{sim.Up: {1, 0}, sim.Right: {2, 1}, sim.Down: {1, 2}, sim.Left: {0, 1}}
	for kind := range sim.Boss {
		for facing, front := range frontOffsets {
			for _, y := range []int8{4, 5} {
				s, r := makeDuelScene(19, 15), NewRenderer(defaultMode)
				id := 1
				if kind != sim.PlayerTank {
					id = sim.MaxSeats
				}
				tank := sim.Tank{State: sim.Alive, Kind: kind, Armor: 4, Facing: sim.Direction(facing), Position: getTilePosition(8, y)}
				s.Confirmed.Tanks[id] = tank
				drawInArea(r, defaultArea, s)
				for _, offset := range frontOffsets {
					i, cell := r.getIndexes(r.projectPoint(tank.Position).Add(offset))
					color := r.pixels[i].color
					if g := r.glyphs[cell]; g.symbol != 0 {
						color = g.style.background
					}
					if (color == r.palette.barrel) != (offset == front) {
						t.Errorf("%v facing %v in tile row %d: pixel %v has color %d", kind, facing, y, offset, color)
					}
				}
			}
		}
	}
}
