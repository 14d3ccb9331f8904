package arena

import (
	"strings"

	"github.com/gdamore/tcell/v2"

	"tanks/sim"
	"tanks/tui/text"
)

// RenderMode combines the terminal's capabilities with the player's display settings.
type RenderMode struct {
	ColorCount int // 256 or more, 16, 8, or 0 for monochrome
	ASCIIOnly  bool
	ColorBlind bool
}

// ColorIndex selects one of the sim.MaxSeats player colors.
type ColorIndex uint8

func (m RenderMode) isMonochrome() bool { return m.ColorCount < 8 }

// isTextOnly reports whether sprites are drawn with characters. Pixels require both half
// blocks and color.
func (m RenderMode) isTextOnly() bool { return m.ASCIIOnly || m.isMonochrome() }

func (m RenderMode) getPalette() *palette {
	switch {
	case m.ColorCount < 256 && m.ColorBlind:
		return &palette16ColorBlind
	case m.ColorCount < 256:
		return &palette16
	case m.ColorBlind:
		return &palette256ColorBlind
	}
	return &palette256
}

func (m RenderMode) getSymbols() *symbolSet {
	switch {
	case m.ASCIIOnly:
		return &asciiSymbols
	case m.ColorCount < 256:
		return &consoleSymbols
	}
	return &unicodeSymbols
}

// GetSeatColor returns the text color for a player whose color is c.
func (m RenderMode) GetSeatColor(c ColorIndex) tcell.Color {
	return m.convertColor(m.getPalette().getSeatColors(c).hull)
}

// GetColorName returns the name of c in this mode's palette.
func (m RenderMode) GetColorName(c ColorIndex) string {
	return m.getPalette().seatColorNames[c%sim.MaxSeats]
}

// GetTeamColor returns the text color for team t.
func (m RenderMode) GetTeamColor(t sim.Team) tcell.Color {
	return m.convertColor(m.getPalette().getTeamColors(t).hull)
}

// GetTeamName returns the name of team t, which is its color in every palette.
func GetTeamName(t sim.Team) string { return [sim.Teams]string{"Blue", "Gold"}[t%sim.Teams] }

// Styles holds the side panel's text styles, for widgets adjacent to it.
type Styles struct{ Text, Dim, Accent, Error tcell.Style }

// GetStyles returns the side panel's styles.
func (m RenderMode) GetStyles() Styles {
	p := m.getPalette()
	on := func(foreground paletteIndex) tcell.Style {
		return m.convertStyle(cellStyle{foreground: foreground, background: p.background})
	}
	return Styles{on(p.text), on(p.dim), on(p.accent), on(p.danger)}
}

func (m RenderMode) convertColor(i paletteIndex) tcell.Color {
	switch {
	case m.isMonochrome():
		return tcell.ColorDefault
	case m.ColorCount < 16 && i == brightBlack: // it would fall back to black
		i = white
	}
	return tcell.PaletteColor(int(i))
}

// cellStyle holds the colors and attributes of a cell.
type cellStyle struct {
	foreground, background paletteIndex
	bold                   bool
	inverse                bool // the background is significant, so monochrome modes use reverse video
}

// packStyle converts p to a text.Style. With color it sets both colors, so the terminal's
// defaults are never used.
func (m RenderMode) packStyle(p cellStyle) text.Style {
	var attributes tcell.AttrMask
	if p.bold && (p.foreground != black || m.isMonochrome()) { // many terminals render bold black as gray
		attributes = tcell.AttrBold
	}
	if m.ColorCount >= 16 {
		return text.MakePaletteStyle(uint8(p.foreground), uint8(p.background), attributes)
	}
	if p.inverse && m.isMonochrome() {
		attributes |= tcell.AttrReverse
	}
	return text.MakeStyle(m.convertColor(p.foreground), m.convertColor(p.background), attributes)
}

func (m RenderMode) convertStyle(p cellStyle) tcell.Style { return m.packStyle(p).UnpackStyle() }

// symbolSet holds the glyphs that depend on the character set.
type symbolSet struct {
	// These hold maxBarLength copies of a glyph; see takeGlyphs.
	hearts, stars, emptyStars, bar, emptyBar string

	flag, base, divider, separator, times string
	mine, friendlyMine, ricochet, boost   string
	arrows                                [4]string // by sim.Direction
	horizontalWarning, verticalWarning    string    // of a laser
	solidOutline, dashedOutline           outlineGlyphs
}

// outlineGlyphs holds the glyphs of a rectangle.
type outlineGlyphs struct {
	horizontal, vertical string
	corners              [2][2]string // top then bottom, left then right
}

const maxBarLength = 32

func repeatForBar(glyph string) string { return strings.Repeat(glyph, maxBarLength) }

// takeGlyphs returns the first count glyphs of a result of repeatForBar.
func takeGlyphs(bar string, count int) string {
	return bar[:len(bar)/maxBarLength*min(max(count, 0), maxBarLength)]
}

var unicodeSymbols = symbolSet{
	hearts: repeatForBar("♥"), stars: repeatForBar("★"), emptyStars: repeatForBar("☆"),
	bar: repeatForBar("■"), emptyBar: repeatForBar("·"),
	flag: "►", base: "♦", divider: "│", separator: " · ", times: "×",
	mine: "●", friendlyMine: "○", ricochet: "◊", boost: "»",
	horizontalWarning: "╍", verticalWarning: "╏",
	arrows:        [...]string{"▲", "►", "▼", "◄"},
	solidOutline:  outlineGlyphs{"═", "║", [2][2]string{{"╔", "╗"}, {"╚", "╝"}}},
	dashedOutline: outlineGlyphs{"╍", "╏", [2][2]string{{"┏", "┓"}, {"┗", "┛"}}},
}

// consoleSymbols is limited to the glyphs of text console fonts.
var consoleSymbols = func() symbolSet {
	s := unicodeSymbols
	s.stars, s.emptyStars = repeatForBar("*"), repeatForBar("·")
	s.horizontalWarning, s.verticalWarning = "═", "║"
	s.dashedOutline = outlineGlyphs{"─", "│", [2][2]string{{"┌", "┐"}, {"└", "┘"}}}
	return s
}()

var asciiSymbols = symbolSet{
	hearts: repeatForBar("+"), stars: repeatForBar("*"), emptyStars: repeatForBar("-"),
	bar: repeatForBar("x"), emptyBar: repeatForBar("."),
	flag: ">", base: "H", divider: "|", separator: ", ", times: " ",
	mine: "X", friendlyMine: "x", ricochet: "&", boost: "S",
	horizontalWarning: "!", verticalWarning: "!",
	arrows:        [...]string{"^", ">", "v", "<"},
	solidOutline:  outlineGlyphs{"+", "+", [2][2]string{{"+", "+"}, {"+", "+"}}},
	dashedOutline: outlineGlyphs{"-", "|", [2][2]string{{".", "."}, {"'", "'"}}},
}
