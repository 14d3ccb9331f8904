package terminal

import (
	"cmp"
	"slices"
)

const (
	// maxShiftLength covers a tank and its shield, at the scales at which its tracks are not animated.
	maxShiftLength = 9
	// minShiftedGlyphs is the least number of glyphs that are cheaper to shift than to write.
	minShiftedGlyphs = 2
	// bytesPerShift is the average for one row, for budgeting.
	bytesPerShift = 15
)

// rowShift moves a few cells by one column, without their colors or glyphs being sent again. It
// deletes the cell ahead of them (DCH) and inserts a blank behind them (ICH), which leaves the
// rest of the row in its columns. The zero value is no shift.
type rowShift struct{ y, deletedX, insertedX int16 }

func (s rowShift) isValid() bool { return s.deletedX != s.insertedX }

// findChangeEnd returns the column after the changed cells from start on, across gaps of one cell.
func findChangeEnd(row, frontRow []cell, start int) (end int) {
	end = start + 1
	for x := end; x < min(end+2, len(row)); x++ {
		if row[x] != frontRow[x] {
			end = x + 1
		}
	}
	return end
}

// collectShift adds a shift that makes the columns from start to end of frontRow equal to row,
// and reports whether there is one that saves bytes.
func (e *frameEncoder) collectShift(y, start, end int, row, frontRow []cell) bool {
	if e.isLegacy || end-start <= minShiftedGlyphs || end-start > maxShiftLength {
		return false
	}
	deletedX, insertedX, behindX := end-1, start, start-1
	if !slices.Equal(row[start+1:end], frontRow[start:end-1]) {
		if deletedX, insertedX, behindX = start, end-1, end; !slices.Equal(row[start:end-1], frontRow[start+1:end]) {
			return false
		}
	}
	glyphCount := 0
	for _, c := range row[start:end] {
		if c.Rune != ' ' {
			glyphCount++
		}
	}
	// Terminals differ in how they shift a wide glyph.
	run := e.makeRun(point{deletedX, y}, row[insertedX])
	if glyphCount < minShiftedGlyphs || !run.isBlank || slices.ContainsFunc(frontRow[max(start-2, 0):], isCluster) || slices.ContainsFunc(row[start:], isCluster) {
		return false
	}
	// A half block can overlap the blank behind it, which must then move too.
	if isHalfBlock(frontRow[insertedX]) && e.needsRepaint(frontRow[insertedX], point{behindX, y}, row) {
		if row[behindX] != row[insertedX] || frontRow[behindX] != row[behindX] {
			return false
		}
		insertedX = behindX
	}
	step := cmp.Compare(insertedX, deletedX)
	for x := deletedX; x != insertedX; x += step {
		e.setOverlapped(point{x, y}, e.isOverlapped(point{x + step, y}))
	}
	e.setOverlapped(point{insertedX, y}, false)
	copy(frontRow[start:end], row[start:end])
	e.estimatedByteCount += bytesPerShift
	run.shifts[0] = rowShift{int16(y), int16(deletedX), int16(insertedX)}
	// The two rows of a sprite share their cursor movement, which is cheapest to the left.
	for i := range e.runs {
		upper := &e.runs[i]
		if offset := deletedX - upper.start.x; upper.start.y == y-1 && upper.shifts[0].isValid() && !upper.shifts[1].isValid() && upper.sgr.bg == run.sgr.bg && max(offset, -offset) <= 2 {
			if upper.shifts[1] = run.shifts[0]; offset > 0 {
				upper.start, upper.shifts[0], upper.shifts[1] = run.start, upper.shifts[1], upper.shifts[0]
			}
			return true
		}
	}
	e.runs = append(e.runs, run)
	return true
}

// encodeShifts appends the valid elements of shifts. e.sgr must display the blanks.
func (e *frameEncoder) encodeShifts(shifts [2]rowShift) {
	for _, s := range shifts {
		if s.isValid() {
			e.moveCursorTo(point{int(s.deletedX), int(s.y)})
			e.appendCommand(1, 'P')
		}
	}
	for _, s := range slices.Backward(shifts[:]) {
		if s.isValid() {
			e.moveCursorTo(point{int(s.insertedX), int(s.y)})
			e.appendCommand(1, '@')
			e.encodeRunes(' ', 1) // Konsole inserts its default background
		}
	}
}
