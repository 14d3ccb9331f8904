// Package text measures and draws strings in terminal cells. It parses no markup and drops
// control characters, so untrusted input cannot affect the terminal.
package text

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/uniseg"
)

const ellipsis = "…"

func init() {
	// tcell sets this process-wide from the environment. Layouts assume narrow glyphs; a terminal
	// with wide ones is sent ASCII instead.
	uniseg.EastAsianAmbiguousWidth = 1
}

// SplitFirstGlyph returns the first grapheme cluster of s with nonzero width, the remainder,
// and the width in cells: 1 or 2, or 0 if there is no such cluster.
func SplitFirstGlyph(s string) (glyph, rest string, width int) {
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		if IsNarrow(r) && (size == len(s) || s[size] < utf8.RuneSelf || startsWithNarrowRune(s[size:])) {
			return s[:size], s[size:], 1
		}
		glyph, s, width, _ = uniseg.FirstGraphemeClusterInString(s, -1)
		if i := strings.IndexFunc(glyph[size:], isEmojiModifier); i >= 0 && r >= firstSymbolRune {
			// Many terminals draw each element of an emoji sequence separately, overwriting the following
			// cells. Only the first element is portable.
			glyph = glyph[:size+i]
			width = uniseg.StringWidth(glyph)
		}
		switch {
		case width > 2 || !utf8.ValidString(glyph):
			return string(utf8.RuneError), s, 1
		case width > 0:
			return glyph, s, width
		}
	}
	return "", "", 0
}

// firstSymbolRune is above the scripts that use the zero-width joiner and below the emoji.
const firstSymbolRune = 0x2000

// isEmojiModifier reports whether r is the zero-width joiner or a skin tone modifier.
func isEmojiModifier(r rune) bool { return r == '\u200d' || '\U0001f3fb' <= r && r <= '\U0001f3ff' }

// IsNarrow reports whether r is a Latin letter, an arrow, or a box-drawing, block or shape glyph.
// These have width 1 and do not combine with each other, so most text needs no Unicode table.
func IsNarrow(r rune) bool {
	if r < '←' {
		return ' ' <= r && r <= '~' || '°' <= r && r <= 'ɏ' || r == '…'
	}
	return '─' <= r && r <= '◯' || '♠' <= r && r <= '♧' || r <= '↓' || r == '★' || r == '☆'
}

func startsWithNarrowRune(s string) bool {
	r, _ := utf8.DecodeRuneInString(s)
	return IsNarrow(r)
}

// countNarrowRunes returns the length of s in runes, if they all satisfy IsNarrow.
func countNarrowRunes(s string) (runeCount int, isNarrow bool) {
	for _, r := range s {
		if !IsNarrow(r) {
			return 0, false
		}
		runeCount++
	}
	return runeCount, true
}

func iterateGlyphs(s string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for {
			glyph, rest, width := SplitFirstGlyph(s)
			if width == 0 || !yield(glyph, width) {
				return
			}
			s = rest
		}
	}
}

// MeasureWidth returns the width of s in cells.
func MeasureWidth(s string) int {
	total, isNarrow := countNarrowRunes(s)
	if isNarrow {
		return total
	}
	for _, width := range iterateGlyphs(s) {
		total += width
	}
	return total
}

// splitAtWidth splits s after the last glyph that fits in width cells.
func splitAtWidth(s string, width int) (head, tail string) {
	for tail = s; tail != ""; {
		_, rest, w := SplitFirstGlyph(tail)
		if width -= w; width < 0 {
			break
		}
		tail = rest
	}
	return s[:len(s)-len(tail)], tail
}

// Truncate shortens s to at most width cells, ending in an ellipsis if it was longer.
func Truncate(s string, width int) string {
	head, suffix := CutToWidth(s, width)
	return head + suffix
}

// CutToWidth returns the result of Truncate in two parts, so it does not allocate: a prefix
// of s, and an ellipsis or "".
func CutToWidth(s string, width int) (head, suffix string) {
	if width <= 0 {
		return "", ""
	}
	if len(s) <= width { // no glyph is wider than its encoding is long
		return s, ""
	}
	if _, tail := splitAtWidth(s, width); tail == "" {
		return s, ""
	}
	head, _ = splitAtWidth(s, width-1)
	return head, ellipsis
}

// PadRight truncates s or appends spaces, to exactly width cells.
func PadRight(s string, width int) string {
	s = Truncate(s, width)
	return s + repeatSpaces(width-MeasureWidth(s))
}

// PadLeft truncates s or prepends spaces, to exactly width cells.
func PadLeft(s string, width int) string {
	s = Truncate(s, width)
	return repeatSpaces(width-MeasureWidth(s)) + s
}

func repeatSpaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// WrapLines breaks s into lines of at most width cells, at every newline and preferably at
// spaces. width is raised to at least 2, the width of a wide glyph.
func WrapLines(s string, width int) []string {
	var lines []string
	for paragraph := range strings.SplitSeq(s, "\n") {
		for {
			head, tail := splitAtWidth(paragraph, max(width, 2))
			if spaceIndex := strings.LastIndexByte(head, ' '); spaceIndex > 0 && tail != "" && tail[0] != ' ' {
				head, tail = head[:spaceIndex], paragraph[spaceIndex:]
			}
			lines = append(lines, strings.TrimRight(head, " "))
			if paragraph = strings.TrimLeft(tail, " "); paragraph == "" {
				break
			}
		}
	}
	return lines
}

// DrawString draws s at (x, y), truncated to width cells, and returns the drawn width.
func DrawString(screen tcell.Screen, x, y, width int, s string, style tcell.Style) int {
	return DrawPackedString(screen, x, y, width, s, PackStyle(style))
}

// DrawPackedString is DrawString for a Style.
func DrawPackedString(screen tcell.Screen, x, y, width int, s string, style Style) int {
	usedWidth := 0
	if runeCount, isNarrow := countNarrowRunes(s); isNarrow && runeCount <= width {
		if cells := editCells(screen, x, y, runeCount); cells != nil {
			for _, r := range s {
				cells[usedWidth] = Cell{r, style}
				usedWidth++
			}
			return usedWidth
		}
	}
	head, suffix := CutToWidth(s, width)
	for _, part := range [...]string{head, suffix} {
		for glyph, w := range iterateGlyphs(part) {
			screen.Put(x+usedWidth, y, glyph, style.UnpackStyle())
			usedWidth += w
		}
	}
	return usedWidth
}

// DrawCentered is DrawString, centered within width.
func DrawCentered(screen tcell.Screen, x, y, width int, s string, style tcell.Style) int {
	return DrawString(screen, x+max(width-MeasureWidth(s), 0)/2, y, width, s, style)
}

// DrawRightAligned is DrawString, right-aligned within width.
func DrawRightAligned(screen tcell.Screen, x, y, width int, s string, style tcell.Style) int {
	return DrawString(screen, x+max(width-MeasureWidth(s), 0), y, width, s, style)
}
