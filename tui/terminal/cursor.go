package terminal

// reverseIndex moves the cursor up by one row.
const reverseIndex = "\x1bM"

// maxStepCount is the longest move for which single-byte steps are shorter than a sequence.
const maxStepCount = 3

// DECSC and DECRC save and restore the cursor's position together with its style.
const saveCursor, restoreCursor = "\x1b7", "\x1b8"

// savedSGR is white on the default background, the style of shots, barrels and bare ground.
var savedSGR = sgrState{fg: 231, bg: defaultBackground}

func (e *frameEncoder) getSavedPosition() point {
	return point{e.frontBuffer.width / 2, e.frontBuffer.height / 2}
}

// canRestoreCursor is false if the background would change. xterm restores it only until the next SGR.
func (e *frameEncoder) canRestoreCursor() bool { return e.sgr.bg == savedSGR.bg }

// restoreCursor selects savedSGR, which nearly every frame needs, in 2 bytes instead of about 14.
func (e *frameEncoder) restoreCursor() {
	if e.hasSavedCursor {
		e.out, e.sgr, e.cursor = append(e.out, restoreCursor...), savedSGR, e.getSavedPosition()
		return
	}
	e.applySGR(savedSGR)
	e.moveCursorTo(e.getSavedPosition())
	e.out, e.hasSavedCursor = append(e.out, saveCursor...), true
}

func (e *frameEncoder) computeRestoreCosts() {
	const unusableCost = 1000
	for i := range e.runs {
		run := &e.runs[i]
		if run.restoreCost = unusableCost; e.ColorCount == 256 && !e.isLegacy {
			_, cost := e.selectSGR(savedSGR, run)
			moveLength, _ := measureMove(e.getSavedPosition(), run.start)
			run.restoreCost = len(restoreCursor) + cost + moveLength
		}
	}
}

func (e *frameEncoder) advanceCursor(cellCount int) {
	if e.cursor.x += cellCount; e.cursor.x >= e.frontBuffer.width {
		e.cursor = invalidPoint // cursor behavior at the right margin varies
	}
}

// measureMove returns the length of the output of moveCursorTo, and whether that move is relative.
func measureMove(from, to point) (length int, isRelative bool) {
	absoluteLength := len(csi) + countDigits(to.y+1) + 1 + countDigits(to.x+1) + 1
	if from == invalidPoint {
		return absoluteLength, false
	}
	length = measureSteps(to.y-from.y) + measureSteps(from.x-to.x)
	if to.y == from.y-1 {
		length -= len(csi+"A") - len(reverseIndex)
	}
	return min(length, absoluteLength), length < absoluteLength
}

// measureSteps returns the length of the output of appendSteps.
func measureSteps(count int) int {
	switch {
	case count >= 0 && count <= maxStepCount:
		return count
	case count == -1:
		return len(csi) + 1
	}
	return len(csi) + countDigits(max(count, -count)) + 1
}

func countDigits(n int) int {
	switch {
	case n < 10:
		return 1
	case n < 100:
		return 2
	}
	return 3
}

// moveCursorTo appends an absolute or a relative move, whichever is shorter.
func (e *frameEncoder) moveCursorTo(to point) {
	if _, isRelative := measureMove(e.cursor, to); isRelative {
		if to.y == e.cursor.y-1 {
			e.out = append(e.out, reverseIndex...)
		} else { // VT moves down like LF, which a tty may translate to CR LF
			e.appendSteps(to.y-e.cursor.y, "\v\v\v", 'B', 'A')
		}
		e.appendSteps(e.cursor.x-to.x, "\b\b\b", 'D', 'C')
	} else {
		e.out = append(e.out, csi...)
		e.appendParameter(to.y + 1)
		e.appendParameter(to.x + 1)
		e.finishSequence('H')
	}
	e.cursor = to
}

// appendSteps moves by count cells along one axis. steps repeats the control character that has
// the direction of the command forward.
func (e *frameEncoder) appendSteps(count int, steps string, forward, backward byte) {
	switch {
	case count < 0:
		e.appendCommand(-count, backward)
	case count > maxStepCount:
		e.appendCommand(count, forward)
	default:
		e.out = append(e.out, steps[:count]...)
	}
}
