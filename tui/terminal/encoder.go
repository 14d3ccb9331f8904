package terminal

import (
	"math"
	"strconv"
	"unicode/utf8"

	"golang.org/x/text/width"

	"tanks/tui/text"
)

const (
	csi = "\x1b["
	// minEraseRunLength is the shortest run of blanks for which ECH is shorter than spaces.
	minEraseRunLength = 12
)

// frameEncoder encodes the difference between a frame and frontBuffer as ECMA-48 sequences.
type frameEncoder struct {
	profile
	frontBuffer        cellBuffer
	cursor             point
	sgr                sgrState
	isSGRKnown         bool
	hasSavedCursor     bool     // see restoreCursor
	overlapBits        []uint64 // one for each cell; see markOverlaps
	nextRow            int
	runs               []cellRun
	estimatedByteCount int // of runs
	out                []byte
}

// newFrameEncoder returns an encoder whose first frame writes every cell.
func newFrameEncoder(p profile, width, height int) *frameEncoder {
	return &frameEncoder{
		profile: p, frontBuffer: newCellBuffer(width, height), cursor: invalidPoint,
		overlapBits: make([]uint64, width*height/64+1), out: []byte(hideCursor),
	}
}

// columnSpan is a range of columns. The zero value is empty.
type columnSpan struct{ start, end int16 }

func (s columnSpan) isEmpty() bool { return s.end == 0 }

func (s *columnSpan) extend(start, end int) {
	if s.isEmpty() {
		s.start = int16(start)
	}
	s.start, s.end = min(s.start, int16(start)), max(s.end, int16(end))
}

// rowState covers the cells in which a row of the pending frame differs from the terminal's contents.
type rowState struct{ changedByKey, changedOtherwise columnSpan }

func (s rowState) isDirty() bool { return s != rowState{} }

// encodeFrame returns the bytes to write, valid until the next call, and clears the spans of rows
// that it has encoded. It encodes all that a key has changed, and then the rest in round-robin
// order up to approximately budget bytes.
func (e *frameEncoder) encodeFrame(frame *cellBuffer, rows []rowState, budget int) []byte {
	e.runs, e.estimatedByteCount = e.runs[:0], 0
	for y := range rows {
		if state := &rows[y]; !state.changedByKey.isEmpty() {
			// A row is collected once per frame, so that its runs and shifts cannot overlap.
			span := state.changedByKey
			if budget > 0 && !state.changedOtherwise.isEmpty() {
				span.extend(int(state.changedOtherwise.start), int(state.changedOtherwise.end))
				state.changedOtherwise = columnSpan{}
			}
			e.collectRuns(y, frame.getRow(y), span, math.MaxInt)
			state.changedByKey = columnSpan{}
		}
	}
	for range rows {
		y := e.nextRow
		if rows[y].isDirty() && !e.collectRuns(y, frame.getRow(y), rows[y].changedOtherwise, budget) {
			break
		}
		if rows[y], e.nextRow = (rowState{}), y+1; e.nextRow == len(rows) {
			e.nextRow = 0
		}
	}
	e.computeRestoreCosts()
	e.sortRuns()
	for runs := e.runs; len(runs) > 0; {
		var run cellRun
		run, runs = e.takeCheapestRun(runs)
		e.encodeRun(&run, frame)
	}
	if frame.cursor != invalidPoint {
		e.moveCursorTo(frame.cursor)
		if e.frontBuffer.cursor == invalidPoint {
			e.out = append(e.out, showCursor...)
		}
	} else if e.frontBuffer.cursor != invalidPoint {
		e.out = append(e.out, hideCursor...)
	}
	e.frontBuffer.cursor = frame.cursor
	out := e.out
	e.out = e.out[:0]
	return out
}

func (e *frameEncoder) encodeRun(run *cellRun, frame *cellBuffer) {
	sgr, cost := e.selectSGR(e.sgr, run)
	if moveLength, _ := measureMove(e.cursor, run.start); e.canRestoreCursor() && run.restoreCost < cost+moveLength {
		e.restoreCursor()
		sgr, _ = e.selectSGR(e.sgr, run)
	}
	e.applySGR(sgr)
	if run.shifts[0].isValid() {
		e.encodeShifts(run.shifts)
		return
	}
	cells := frame.getRow(run.start.y)[run.start.x:][:run.length]
	e.markOverlaps(run.start, cells)
	for i := 0; i < len(cells); {
		if position := (point{run.start.x + i, run.start.y}); position != e.cursor {
			e.moveCursorTo(position)
		}
		c, count := cells[i], 1
		for i+count < len(cells) && cells[i+count].Rune == c.Rune && !isCluster(c) {
			count++
		}
		i += count
		switch {
		case isCluster(c):
			e.encodeCluster(frame.getCluster(c), isWide(c))
		case c.Rune == ' ' && count >= minEraseRunLength && e.hasBackgroundErase && sgr.attrs&attrsVisibleOnBlank == 0:
			e.appendCommand(count, 'X')
		default:
			e.encodeRunes(c.Rune, count)
		}
	}
}

// encodeRunes appends count copies of r, which has width 1.
func (e *frameEncoder) encodeRunes(r rune, count int) {
	if r < ' ' || r >= utf8.RuneSelf && (!e.isUTF8 || e.ASCIIOnly && !isUnambiguousLetter(r)) {
		r = rune(text.ToASCII(r))
	}
	for range count {
		e.out = utf8.AppendRune(e.out, r)
	}
	e.advanceCursor(count)
}

// encodeCluster appends a glyph that is wide or has several runes.
func (e *frameEncoder) encodeCluster(glyph string, isWide bool) {
	first, _ := utf8.DecodeRuneInString(glyph)
	if !e.isUTF8 || e.ASCIIOnly && !isWide && !isUnambiguousLetter(first) {
		e.encodeRunes(rune(text.ToASCII(first)), 1)
		if isWide {
			e.encodeRunes(' ', 1)
		}
		return
	}
	// Emoji width varies between terminals. Clear both cells in case only one is drawn, and treat
	// the resulting cursor position as unknown.
	if start := e.cursor; isWide {
		e.encodeRunes(' ', 2)
		e.moveCursorTo(start)
	}
	e.out, e.cursor = append(e.out, glyph...), invalidPoint
}

// isUnambiguousLetter reports whether r is one cell wide even where ambiguous-width glyphs are
// wide.
func isUnambiguousLetter(r rune) bool {
	const firstSymbol = 0x2000
	return r < firstSymbol && width.LookupRune(r).Kind() != width.EastAsianAmbiguous
}

func (e *frameEncoder) appendCommand(count int, final byte) {
	e.out = append(e.out, csi...)
	if count != 1 {
		e.out = strconv.AppendInt(e.out, int64(count), 10)
	}
	e.out = append(e.out, final)
}

func (e *frameEncoder) appendParameter(n int) {
	e.out = append(strconv.AppendInt(e.out, int64(n), 10), ';')
}

// finishSequence replaces the trailing parameter separator with final.
func (e *frameEncoder) finishSequence(final byte) { e.out[len(e.out)-1] = final }
