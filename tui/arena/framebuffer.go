package arena

import (
	"image"
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/gdamore/tcell/v2"

	"tanks/tui/text"
)

// material classifies a pixel. If a cell in a text-only mode holds two materials, the
// greater value is shown.
type material uint8

const (
	materialGround material = iota
	materialHill
	materialHazard // outside the safe area
	materialIce    // the last material that is bare floor
	materialWater
	materialForest
	materialBorder
	materialBrick
	materialSteel
	materialSprite // of a tank, base, flag or drop
	materialFire
	materialShot
	materialCount
)

// pixel is one column by half a row.
type pixel struct {
	color    paletteIndex
	material material
}

// glyph is a character that replaces a cell's two pixels.
type glyph struct {
	symbol rune // 0 if there is none
	style  cellStyle
}

// framebuffer holds the pixels and glyphs of a part of the field. Its methods take field
// coordinates, in pixels, and clip to the window.
type framebuffer struct {
	// bounds is the part that is stored, and contains window. The Y values of both are even.
	bounds, window image.Rectangle
	stride         int // bounds.Dx()
	pixels         []pixel
	glyphs         []glyph // one per cell
	// touchedBits has a bit for each cell that was written. reset writes all.
	touchedBits []uint64
	row         []text.Cell // reused by blitToScreen
	// isShared means that the slices belong to a canvas.
	isShared bool
	// forestOccludes makes writes to forest pixels no-ops.
	forestOccludes bool
}

// markTouched must accompany each write to the pixels or the glyph of cell.
func (b *framebuffer) markTouched(cell int) { b.touchedBits[uint(cell)/64] |= 1 << (uint(cell) % 64) }

// cellRun is a range of columns in one row of cells, relative to framebuffer.bounds.
type cellRun struct{ row, start, end int }

// iterateTouchedRuns yields the touched cells inside area.
func (b *framebuffer) iterateTouchedRuns(area image.Rectangle) iter.Seq[cellRun] {
	area = area.Sub(b.bounds.Min)
	return func(yield func(cellRun) bool) {
		for row := area.Min.Y / 2; row < area.Max.Y/2; row++ {
			for column := area.Min.X; column < area.Max.X; {
				cell := uint(row*b.stride + column)
				word := b.touchedBits[cell/64] >> (cell % 64)
				if word&1 == 0 {
					column += min(bits.TrailingZeros64(word), int(64-cell%64))
					continue
				}
				end := min(column+bits.TrailingZeros64(^word), area.Max.X)
				if !yield(cellRun{row, column, end}) {
					return
				}
				column = end
			}
		}
	}
}

// copyRunPixels copies between two slices that have the layout of b.pixels.
func (b *framebuffer) copyRunPixels(to, from []pixel, run cellRun) {
	for _, offset := range [...]int{2 * run.row * b.stride, (2*run.row + 1) * b.stride} {
		copy(to[offset+run.start:offset+run.end], from[offset+run.start:])
	}
}

func (b *framebuffer) reset(bounds image.Rectangle, fill pixel) {
	if b.isShared {
		*b = framebuffer{}
	}
	b.bounds, b.window, b.stride = bounds, bounds, bounds.Dx()
	cellCount := b.stride * bounds.Dy() / 2
	b.pixels = fillSlice(b.pixels, 2*cellCount, fill)
	b.glyphs = fillSlice(b.glyphs, cellCount, glyph{})
	b.touchedBits = fillSlice(b.touchedBits, cellCount/64+1, math.MaxUint64)
	b.row = fillSlice(b.row, b.stride, text.Cell{})
}

// fillSlice returns length copies of value, in the memory of buffer if they fit.
func fillSlice[T any](buffer []T, length int, value T) []T {
	buffer = slices.Grow(buffer[:0], length)[:length]
	for i := range buffer {
		buffer[i] = value
	}
	return buffer
}

// getIndexes returns the indexes of p in pixels and of its cell in glyphs.
func (b *framebuffer) getIndexes(p image.Point) (pixel, cell int) {
	x, y := p.X-b.bounds.Min.X, p.Y-b.bounds.Min.Y
	return y*b.stride + x, y>>1*b.stride + x
}

func (b *framebuffer) getMaterial(p image.Point) material {
	if !p.In(b.window) {
		return materialBorder
	}
	i, _ := b.getIndexes(p)
	return b.pixels[i].material
}

func (b *framebuffer) isOccluded(p image.Point) bool {
	return !p.In(b.window) || b.forestOccludes && b.getMaterial(p) == materialForest
}

func (b *framebuffer) setPixel(p image.Point, value pixel) {
	if !b.isOccluded(p) {
		i, cell := b.getIndexes(p)
		b.pixels[i], b.glyphs[cell] = value, glyph{}
		b.markTouched(cell)
	}
}

func (b *framebuffer) fillRect(area image.Rectangle, value pixel) {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			b.setPixel(image.Pt(x, y), value)
		}
	}
}

// writeText writes text from the cell that contains p. Each rune must be one column wide.
func (b *framebuffer) writeText(p image.Point, text string, style cellStyle) {
	for _, symbol := range text {
		if !b.isOccluded(p) && !b.isOccluded(image.Pt(p.X, p.Y^1)) {
			_, cell := b.getIndexes(p)
			b.glyphs[cell] = glyph{symbol, style}
			b.markTouched(cell)
		}
		p.X++
	}
}

// getCellMaterial returns the greater material of the cell that contains p.
func (b *framebuffer) getCellMaterial(p image.Point) material {
	return max(b.getMaterial(p), b.getMaterial(image.Pt(p.X, p.Y^1)))
}

// blitToScreen copies the window to screen with its top-left cell at origin. The cells that are
// not touched come from background, which may be nil if there are none.
func (b *framebuffer) blitToScreen(screen tcell.Screen, origin image.Point, background []text.Cell, mapper *glyphMapper) {
	left, right := b.window.Min.X-b.bounds.Min.X, b.window.Max.X-b.bounds.Min.X
	for y := b.window.Min.Y; y < b.window.Max.Y; y += 2 {
		if background != nil {
			copy(b.row[left:right], background[(y-b.bounds.Min.Y)/2*b.stride+left:])
		}
		for run := range b.iterateTouchedRuns(image.Rect(b.window.Min.X, y, b.window.Max.X, y+2)) {
			b.mapRun(b.row[run.start:run.end], run, mapper)
		}
		text.DrawCells(screen, origin.X, origin.Y+(y-b.window.Min.Y)/2, b.row[left:right])
	}
}

// mapRun converts run to cells, which has its length.
func (b *framebuffer) mapRun(cells []text.Cell, run cellRun, mapper *glyphMapper) {
	upper, lower := b.pixels[2*run.row*b.stride+run.start:][:len(cells)], b.pixels[(2*run.row+1)*b.stride+run.start:][:len(cells)]
	glyphs := b.glyphs[run.row*b.stride+run.start:][:len(cells)]
	for i := 0; i < len(cells); {
		if g := glyphs[i]; g.symbol != 0 {
			cells[i] = mapper.convertGlyph(g)
			i++
			continue
		}
		// Most cells have the pixels of their left neighbor, so equal ones are mapped together.
		start, top, bottom := i, upper[i], lower[i]
		for i++; i < len(cells) && upper[i] == top && lower[i] == bottom && glyphs[i].symbol == 0; {
			i++
		}
		mapper.mapPixelRun(cells[start:i], top, bottom, b.bounds.Min.X+run.start+start, b.bounds.Min.Y/2+run.row)
	}
}
