package terminal

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/gdamore/tcell/v2"

	"tanks/tui/text"
)

// maxGlyphBytes fits the longest emoji sequence. A longer cluster is reduced to its first
// rune.
const maxGlyphBytes = 40

// cell extends text.Cell to any glyph. If a glyph is wide or has several runes, Rune holds these
// flags and an index into cellBuffer.clusters. The zero value differs from every drawn cell.
type cell = text.Cell

const (
	clusterFlag rune = 1 << 29
	wideFlag    rune = 1 << 30
)

func isCluster(c cell) bool { return c.Rune&clusterFlag != 0 }
func isWide(c cell) bool    { return c.Rune&wideFlag != 0 }

func getCellWidth(c cell) int {
	if isWide(c) {
		return 2
	}
	return 1
}

type point struct{ x, y int }

// invalidPoint is the position of a hidden cursor, or of one whose position is unknown.
var invalidPoint = point{-1, -1}

// cellBuffer holds the cells and cursor position of one frame.
type cellBuffer struct {
	width, height int
	cells         []cell
	cursor        point
	// clusters only grows, so frames can share it and compare clusters by index.
	clusters []string
}

func newCellBuffer(width, height int) cellBuffer {
	return cellBuffer{width: width, height: height, cells: make([]cell, width*height), cursor: invalidPoint}
}

func (b *cellBuffer) getRow(y int) []cell { return b.cells[y*b.width:][:b.width] }

func (b *cellBuffer) getCluster(c cell) string { return b.clusters[c.Rune&^(clusterFlag|wideFlag)] }

func (b *cellBuffer) containsPoint(x, y int) bool {
	return x >= 0 && y >= 0 && x < b.width && y < b.height
}

func (b *cellBuffer) containsRun(x, y, count int) bool {
	return count > 0 && b.containsPoint(x, y) && x+count <= b.width
}

// findDifference returns the first index from start at which a and b differ, or len(a).
func findDifference(a, b []cell, start int) int {
	type block = [16]cell // arrays are compared with vector instructions
	b = b[:len(a)]
	for start+len(block{}) <= len(a) && *(*block)(a[start:]) == *(*block)(b[start:]) {
		start += len(block{})
	}
	for start < len(a) && a[start] == b[start] {
		start++
	}
	return start
}

// internCluster returns the cell.Rune that stands for glyph.
func (s *Screen) internCluster(glyph string, width int) rune {
	id, isKnown := s.clusterIDs[glyph]
	if !isKnown {
		if id = clusterFlag | rune(len(s.backBuffer.clusters)); width == 2 {
			id |= wideFlag
		}
		stored := strings.Clone(glyph) // so that the argument does not escape
		s.clusterIDs[stored], s.backBuffer.clusters = id, append(s.backBuffer.clusters, stored)
	}
	return id
}

// drawingCellsPool holds the cells of back buffers between frames. A server's screens draw one
// after another, so they reuse memory that is in the CPU's cache.
var drawingCellsPool = sync.Pool{New: func() any { return new([]cell) }}

// acquireDrawingCells gives the back buffer cells of its own, with arbitrary values, until Show.
func (s *Screen) acquireDrawingCells() {
	if s.drawingCells == nil {
		s.drawingCells = drawingCellsPool.Get().(*[]cell)
	}
	count := s.backBuffer.width * s.backBuffer.height
	*s.drawingCells = slices.Grow((*s.drawingCells)[:0], count)
	s.backBuffer.cells = (*s.drawingCells)[:count]
}

// releaseDrawingCells makes the back buffer a read-only alias of shownCells, which must equal it.
func (s *Screen) releaseDrawingCells(shownCells []cell) {
	drawingCellsPool.Put(s.drawingCells)
	s.drawingCells, s.backBuffer.cells = nil, shownCells
}

func (s *Screen) makeBackBufferWritable() {
	if s.drawingCells == nil {
		shownCells := s.backBuffer.cells
		s.acquireDrawingCells()
		copy(s.backBuffer.cells, shownCells)
	}
}

// Fill resizes the back buffer to the window and sets every cell to r.
func (s *Screen) Fill(r rune, style tcell.Style) {
	// Text from other players could add clusters without limit, so they are dropped when they
	// outnumber the cells.
	b := &s.backBuffer
	if width, height := s.Size(); width != b.width || height != b.height || len(b.clusters) > len(b.cells) {
		*b, s.clusterIDs, s.isBackBufferNew = cellBuffer{width: width, height: height, cursor: invalidPoint}, map[string]rune{}, true
	}
	s.acquireDrawingCells()
	b.cells[0] = cell{Rune: ' '}
	s.SetContent(0, 0, r, nil, style)
	text.FillCells(b.cells, b.cells[0])
}

func (s *Screen) Clear() { s.Fill(' ', tcell.StyleDefault) }

// ReadCells implements [text.CellBuffer].
func (s *Screen) ReadCells(x, y, count int) []cell {
	if !s.backBuffer.containsRun(x, y, count) {
		return nil
	}
	if cells := s.backBuffer.getRow(y)[x : x+count]; !slices.ContainsFunc(cells, isCluster) {
		return cells
	}
	return nil
}

// EditCells implements [text.CellBuffer].
func (s *Screen) EditCells(x, y, count int) []cell {
	if !s.backBuffer.containsRun(x, y, count) {
		return nil
	}
	s.makeBackBufferWritable()
	row := s.backBuffer.getRow(y)
	if x > 0 && isWide(row[x-1]) { // overwriting half of a wide glyph erases it
		row[x-1].Rune = ' '
	}
	return row[x : x+count]
}

// Put draws the first glyph of str. It skips control characters.
func (s *Screen) Put(x, y int, str string, style tcell.Style) (rest string, width int) {
	glyph, rest, width := text.SplitFirstGlyph(str)
	if width == 0 || !s.backBuffer.containsPoint(x, y) {
		return rest, width
	}
	first, size := utf8.DecodeRuneInString(glyph)
	if len(glyph) > maxGlyphBytes {
		glyph = glyph[:size]
	}
	cells := s.EditCells(x, y, min(width, s.backBuffer.width-x))
	foreground, background, attributes := style.Decompose()
	if foreground == tcell.ColorNone {
		foreground, _, _ = cells[0].Style.UnpackStyle().Decompose()
	}
	if background == tcell.ColorNone {
		_, background, _ = cells[0].Style.UnpackStyle().Decompose()
	}
	cells[0] = cell{Rune: first, Style: text.MakeStyle(foreground, background, attributes)}
	switch {
	case len(cells) < width:
		cells[0].Rune = ' '
	case width == 2:
		cells[0].Rune, cells[1] = s.internCluster(glyph, width), cell{Rune: ' ', Style: text.MakeStyle(foreground, background, 0)}
	case size < len(glyph):
		cells[0].Rune = s.internCluster(glyph, width)
	}
	return rest, width
}

func (s *Screen) PutStrStyled(x, y int, str string, style tcell.Style) {
	for width := 0; str != ""; x += width {
		str, width = s.Put(x, y, str, style)
	}
}

func (s *Screen) PutStr(x, y int, str string) { s.PutStrStyled(x, y, str, tcell.StyleDefault) }

func (s *Screen) SetContent(x, y int, first rune, combiningRunes []rune, style tcell.Style) {
	if len(combiningRunes) > 0 {
		s.Put(x, y, string(first)+string(combiningRunes), style)
	} else {
		s.Put(x, y, string(first), style)
	}
}

func (s *Screen) SetCell(x, y int, style tcell.Style, runes ...rune) {
	s.Put(x, y, string(runes), style)
}

func (s *Screen) GetContent(x, y int) (first rune, combiningRunes []rune, style tcell.Style, width int) {
	if !s.backBuffer.containsPoint(x, y) {
		return 0, nil, tcell.StyleDefault, 0
	}
	c := s.backBuffer.getRow(y)[x]
	if !isCluster(c) {
		return c.Rune, nil, c.Style.UnpackStyle(), 1
	}
	runes := []rune(s.backBuffer.getCluster(c))
	return runes[0], runes[1:], c.Style.UnpackStyle(), getCellWidth(c)
}

func (s *Screen) Get(x, y int) (glyph string, style tcell.Style, width int) {
	first, combiningRunes, style, width := s.GetContent(x, y)
	if width > 0 {
		glyph = string(first) + string(combiningRunes)
	}
	return glyph, style, width
}

// IsCursorVisible reports whether the last frame shows the cursor, as text fields do.
func (s *Screen) IsCursorVisible() bool { return s.backBuffer.cursor != invalidPoint }

func (s *Screen) ShowCursor(x, y int) { s.backBuffer.cursor = point{x, y} }
func (s *Screen) HideCursor()         { s.backBuffer.cursor = invalidPoint }
