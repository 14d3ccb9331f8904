package terminal

import (
	"cmp"
	"math"
	"slices"
	"unicode/utf8"
)

const (
	// These are averages of a battle, for budgeting. bytesPerRun is the SGR and the cursor move.
	bytesPerRun, bytesPerCell = 10, 2
	// maxGapLength is the longest gap in a run that is cheaper to overwrite than to move across.
	maxGapLength = 3
	// maxCandidateCount bounds the search of takeCheapestRun, so that it is linear in the runs.
	maxCandidateCount = 16
	// distantBlankPenalty defers a run of blanks that takes more than maxNearMoveLength bytes to
	// reach. It needs no foreground, so it is often cheaper later, next to the sprite that left it.
	distantBlankPenalty = 5
	maxNearMoveLength   = 4
)

// cellRun is a horizontal run of cells that one sgrState displays.
type cellRun struct {
	start  point
	length int
	sgr    sgrState
	// restoreCost is the length of the sequences that reach the run by way of restoreCursor.
	restoreCost int
	isBlank     bool // only the background is visible
	// shifts, if the first is valid, replace the cells. sgr is then that of the inserted blanks.
	shifts [2]rowShift
}

// makeRun returns the run of the single cell c at position.
func (e *frameEncoder) makeRun(position point, c cell) cellRun {
	sgr := resolveStyle(c.Style, e.ColorCount)
	return cellRun{start: position, length: 1, sgr: sgr, isBlank: c.Rune == ' ' && sgr.attrs&attrsVisibleOnBlank == 0}
}

// canAppend reports whether one sgrState displays both run and next.
func (run *cellRun) canAppend(next *cellRun) bool {
	if run.isBlank || next.isBlank {
		return run.sgr.bg == next.sgr.bg && (run.sgr.attrs|next.sgr.attrs)&attrsVisibleOnBlank == 0
	}
	return run.sgr == next.sgr
}

// collectRuns appends the cells in span of row that differ from frontBuffer to e.runs, and updates
// frontBuffer. It returns false if it stopped early because e.estimatedByteCount reached budget.
func (e *frameEncoder) collectRuns(y int, row []cell, span columnSpan, budget int) bool {
	frontRow := e.frontBuffer.getRow(y)[:len(row)]
	repaintX, changeEnd := -1, 0 // a column to write even if it is unchanged
	for x, end := int(span.start), int(span.end); x < end || x == repaintX; x++ {
		if x != repaintX {
			if x = findDifference(row[:end], frontRow, x); x == end {
				break
			}
			if e.estimatedByteCount >= budget {
				return false
			}
		}
		if x > 0 && isWide(row[x-1]) { // the right half of an unchanged glyph
			continue
		}
		c := row[x]
		if x >= changeEnd && c != frontRow[x] {
			if changeEnd = findChangeEnd(row, frontRow, x); e.collectShift(y, x, changeEnd, row, frontRow) {
				x = changeEnd - 1
				continue
			}
		}
		if isHalfBlock(frontRow[x]) && !isHalfBlock(c) {
			if e.needsRepaint(frontRow[x], point{x - 1, y}, row) && frontRow[x-1] == row[x-1] && (x < 2 || !isWide(row[x-2])) {
				e.addCell(point{x - 1, y}, row)
			}
			if e.needsRepaint(frontRow[x], point{x + 1, y}, row) {
				repaintX = x + 1
			}
		}
		if e.addCell(point{x, y}, row); x > 0 && isWide(frontRow[x-1]) { // it is outside span, and now half erased
			frontRow[x-1] = cell{}
		}
		if frontRow[x] = c; isWide(c) && x+1 < len(row) {
			x++
			frontRow[x] = cell{} // force a redraw when the wide glyph is replaced
		}
	}
	return true
}

// addCell adds the cell of row at position to the last run if possible, and otherwise to a new one.
func (e *frameEncoder) addCell(position point, row []cell) {
	next := e.makeRun(position, row[position.x])
	if len(e.runs) > 0 {
		if last := &e.runs[len(e.runs)-1]; last.start.y == position.y && !last.shifts[0].isValid() && e.extendRun(last, &next, row) {
			if !next.isBlank || last.length < minEraseRunLength || !e.hasBackgroundErase {
				e.estimatedByteCount += bytesPerCell
			}
			return
		}
	}
	e.runs = append(e.runs, next)
	e.estimatedByteCount += bytesPerRun + bytesPerCell
}

// extendRun extends run over next and the unchanged cells between them, and reports whether it could.
func (e *frameEncoder) extendRun(run, next *cellRun, row []cell) bool {
	end := run.start.x + run.length
	if next.start.x < end {
		return true
	}
	if next.start.x-end > maxGapLength || isWide(row[end-1]) || !run.canAppend(next) {
		return false
	}
	extended := *run
	if run.isBlank {
		extended.sgr, extended.isBlank = next.sgr, next.isBlank
	}
	for _, c := range row[end:next.start.x] {
		gap := e.makeRun(point{}, c)
		if c.Rune >= utf8.RuneSelf || extended.isBlank && !gap.isBlank || !extended.canAppend(&gap) {
			return false
		}
	}
	extended.length = next.start.x + 1 - run.start.x
	*run = extended
	return true
}

// sortRuns groups the runs by style, if there are more than takeCheapestRun examines.
func (e *frameEncoder) sortRuns() {
	getSortKey := func(run *cellRun) uint64 {
		foregroundKey := uint64(run.sgr.attrs)<<8 | uint64(run.sgr.fg)
		if run.isBlank {
			foregroundKey = 0xffff
		}
		return uint64(run.sgr.bg)<<48 | foregroundKey<<32 | uint64(run.start.y)<<16 | uint64(run.start.x)
	}
	if len(e.runs) > maxCandidateCount {
		slices.SortFunc(e.runs, func(a, b cellRun) int { return cmp.Compare(getSortKey(&a), getSortKey(&b)) })
	}
}

// takeCheapestRun removes the run that needs the fewest bytes of cursor movement and SGR from the
// first of runs. Those take three quarters of a frame, so the order matters.
func (e *frameEncoder) takeCheapestRun(runs []cellRun) (cheapest cellRun, rest []cellRun) {
	cheapestIndex, lowestCost := 0, 1<<30
	for i := range min(len(runs), maxCandidateCount) {
		run, maxCost := &runs[i], math.MaxInt
		if e.canRestoreCursor() {
			maxCost = run.restoreCost
		}
		deferralBonus := run.restoreCost / 2 // a run that is cheap to reach from anywhere can wait
		_, cost := e.selectSGR(e.sgr, run)
		if min(cost, maxCost)-deferralBonus >= lowestCost {
			continue
		}
		moveLength, _ := measureMove(e.cursor, run.start)
		if cost = min(cost+moveLength, maxCost) - deferralBonus; run.isBlank && moveLength > maxNearMoveLength {
			cost += distantBlankPenalty
		}
		if cost < lowestCost {
			cheapestIndex, lowestCost = i, cost
		}
	}
	cheapest = runs[cheapestIndex]
	copy(runs[1:], runs[:cheapestIndex])
	return cheapest, runs[1:]
}
