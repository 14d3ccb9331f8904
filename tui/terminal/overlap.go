package terminal

// In some fonts a half block is a pixel wider than its cell. xterm clips only at the ends of the
// text that it draws together, so a half block can leave a line in a neighbor from the same run.
// Unless that neighbor is written again with it, a moving tank leaves a trail.

func isHalfBlock(c cell) bool { return c.Rune == '▀' || c.Rune == '▄' }

// markOverlaps records which of cells, a run that is written at start, are next to a half block in it.
func (e *frameEncoder) markOverlaps(start point, cells []cell) {
	for i := range cells {
		e.setOverlapped(point{start.x + i, start.y}, i > 0 && isHalfBlock(cells[i-1]) || i+1 < len(cells) && isHalfBlock(cells[i+1]))
	}
}

func (e *frameEncoder) locateOverlapBit(position point) (word *uint64, mask uint64) {
	index := uint(position.y*e.frontBuffer.width + position.x)
	return &e.overlapBits[index/64], 1 << (index % 64)
}

func (e *frameEncoder) isOverlapped(position point) bool {
	word, mask := e.locateOverlapBit(position)
	return *word&mask != 0
}

func (e *frameEncoder) setOverlapped(position point, isOverlapped bool) {
	if word, mask := e.locateOverlapBit(position); isOverlapped {
		*word |= mask
	} else {
		*word &^= mask
	}
}

// needsRepaint reports whether erasing halfBlock requires writing its neighbor at position in row.
func (e *frameEncoder) needsRepaint(halfBlock cell, position point, row []cell) bool {
	if e.hasKittyKeyboard || position.x < 0 || position.x >= len(row) || isHalfBlock(row[position.x]) {
		return false
	}
	if !e.isMultiplexer {
		return e.isOverlapped(position)
	}
	// A multiplexer may draw any cells of one style together.
	run, neighbor := e.makeRun(position, halfBlock), e.makeRun(position, row[position.x])
	return run.canAppend(&neighbor)
}
