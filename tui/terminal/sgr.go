package terminal

import (
	"math/bits"
	"sync"

	"github.com/gdamore/tcell/v2"

	"tanks/tui/text"
)

// These palette indexes replace the terminal's default colors, so the output is independent of
// its theme.
const defaultForeground, defaultBackground = 252, 16

// sgrState is a style expressed as SGR (Select Graphic Rendition) values.
type sgrState struct {
	fg, bg uint8 // palette indexes
	attrs  attrMask
}

// attrMask is a tcell.AttrMask in a byte.
type attrMask uint8

const (
	attrBold    = attrMask(tcell.AttrBold)
	attrDim     = attrMask(tcell.AttrDim)
	attrReverse = attrMask(tcell.AttrReverse)
	// attrsVisibleOnBlank holds the attributes that show the foreground even in a blank cell.
	attrsVisibleOnBlank = attrMask(tcell.AttrReverse | tcell.AttrUnderline | tcell.AttrStrikeThrough)
)

// attrSGRCodes holds the SGR parameter that sets each bit of attrMask.
var attrSGRCodes = [...]int{1, 5, 7, 4, 2, 3, 9}

const sgrResetIntensity, sgrResetReverse = 22, 27

// swapColors returns the state that looks the same with the opposite value of attrReverse.
func (s sgrState) swapColors() sgrState { return sgrState{s.bg, s.fg, s.attrs ^ attrReverse} }

// resolveStyle converts style for a terminal with colorCount colors.
func resolveStyle(style text.Style, colorCount int) sgrState {
	fg, hasForeground := style.GetForeground()
	bg, hasBackground := style.GetBackground()
	if !hasForeground {
		fg = defaultForeground
	}
	if !hasBackground {
		bg = defaultBackground
	}
	attrs := attrMask(style.GetAttributes())
	if colorCount == 0 {
		if getLumas()[bg] > getLumas()[fg] {
			attrs ^= attrReverse
		}
		return sgrState{attrs: attrs}
	}
	resolved := sgrState{findNearestIndex(fg, colorCount), findNearestIndex(bg, colorCount), attrs}
	if colorCount == 8 {
		resolved.bg &= 7
	}
	if colorCount < 256 && resolved.fg == resolved.bg && fg != bg { // keep the glyph visible
		resolved.fg ^= 8
	}
	if colorCount == 8 && resolved.fg >= 8 {
		resolved.fg &= 7
		resolved.attrs |= attrBold
	}
	return resolved
}

// findNearestIndex returns an index below 16, or with 256 colors one of the others, because
// themes redefine the first 16.
func findNearestIndex(index uint8, colorCount int) uint8 {
	if (index >= 16) == (colorCount == 256) {
		return index
	}
	return getNearestIndexes()[index]
}

// getNearestIndexes maps each of the first 16 colors to the nearest of the others, and the reverse.
var getNearestIndexes = sync.OnceValue(func() *[256]uint8 {
	var colors [256]tcell.Color
	for index := range colors {
		colors[index] = tcell.PaletteColor(index)
	}
	nearest := new([256]uint8)
	for index, c := range colors {
		candidates := colors[:16]
		if index < 16 {
			candidates = colors[16:]
		}
		nearest[index] = uint8(tcell.FindColor(c, candidates))
	}
	return nearest
})

var getLumas = sync.OnceValue(func() *[256]int32 {
	lumas := new([256]int32)
	for index := range lumas {
		r, g, b := tcell.PaletteColor(index).RGB()
		lumas[index] = 3*r + 6*g + b
	}
	return lumas
})

// selectSGR returns the state that displays run and is cheapest to reach from the state from, and
// its cost in bytes.
func (e *frameEncoder) selectSGR(from sgrState, run *cellRun) (sgrState, int) {
	plain, swapped := run.sgr, run.sgr.swapColors()
	if run.isBlank { // the other color and the weight are free
		plain.fg, plain.attrs = from.fg, from.attrs&attrBold
		swapped.bg, swapped.attrs = from.bg, plain.attrs|attrReverse
	}
	cost := measureSGRChange(from, plain)
	// A 256-color parameter takes 8 or 9 bytes and reverse video 2, so a dark label on a tank is
	// cheaper as a reversed label on the ground. Erasing ignores reverse video.
	if cost > 0 && e.ColorCount == 256 && run.sgr.attrs&^attrBold == 0 && run.length < minEraseRunLength {
		if swappedCost := measureSGRChange(from, swapped); swappedCost+getBackgroundPenalty(swapped) < cost+getBackgroundPenalty(plain) {
			return swapped, swappedCost
		}
	}
	return plain, cost
}

// getBackgroundPenalty estimates what s adds to the next run, which is probably on the default background.
func getBackgroundPenalty(s sgrState) int {
	if s.bg == defaultBackground {
		return 0
	}
	return 4
}

// measureSGRChange approximates the length of the sequence that changes from into to.
func measureSGRChange(from, to sgrState) (length int) {
	const colorParameterLength = len("38;5;123;")
	length = 2*bits.OnesCount8(uint8(to.attrs&^from.attrs)) + 3*bits.OnesCount8(uint8(from.attrs&^to.attrs))
	if from.fg != to.fg {
		length += colorParameterLength
	}
	if from.bg != to.bg {
		length += colorParameterLength
	}
	if length > 0 {
		length += len(csi)
	}
	return length
}

// applySGR appends the SGR parameters in which next differs from e.sgr.
func (e *frameEncoder) applySGR(next sgrState) {
	if e.isSGRKnown && next == e.sgr {
		return
	}
	e.out = append(e.out, csi...)
	removed := e.sgr.attrs &^ next.attrs
	// A VT100 can only reset all attributes at once.
	resetsAll := !e.isSGRKnown || removed != 0 && (e.isLegacy || e.ColorCount == 0 || removed&^(attrBold|attrReverse) != 0)
	if resetsAll {
		e.appendParameter(0)
		e.sgr.attrs, removed = 0, 0
	}
	if removed&attrBold != 0 {
		e.appendParameter(sgrResetIntensity)
		e.sgr.attrs &^= attrDim
	}
	if removed&attrReverse != 0 {
		e.appendParameter(sgrResetReverse)
	}
	for added := uint8(next.attrs &^ e.sgr.attrs); added != 0; added &= added - 1 {
		e.appendParameter(attrSGRCodes[bits.TrailingZeros8(added)])
	}
	if e.ColorCount > 0 && (resetsAll || next.fg != e.sgr.fg) {
		e.appendColor(30, int(next.fg))
	}
	if e.ColorCount > 0 && (resetsAll || next.bg != e.sgr.bg) {
		e.appendColor(40, int(next.bg))
	}
	e.finishSequence('m')
	e.sgr, e.isSGRKnown = next, true
}

func (e *frameEncoder) appendColor(base, index int) {
	switch {
	case index < 8:
		e.appendParameter(base + index)
	case index < 16:
		e.appendParameter(base + 60 + index - 8)
	default:
		e.appendParameter(base + 8)
		e.appendParameter(5)
		e.appendParameter(index)
	}
}
