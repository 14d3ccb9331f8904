package sim

import "math/bits"

// broadPhaseGrid finds collision candidates among up to 64 boxes without testing every pair. It
// records the boxes in each tile column and row; two boxes can overlap only if they share both a
// column and a row.
type broadPhaseGrid struct{ columns, rows axisBuckets }

// axisBuckets holds the box indexes in each column or row. It is indexed modulo its length, so a
// box may extend beyond the field.
type axisBuckets [64]indexSet

// indexSet is a bit set of indexes in [0, 64).
type indexSet uint64

func (c *broadPhaseGrid) insertBox(index int, b Box) {
	c.columns.insertRange(1<<(index&63), b.Min.X.Floor(), b.Max.X.Floor())
	c.rows.insertRange(1<<(index&63), b.Min.Y.Floor(), b.Max.Y.Floor())
}

// findCandidates returns a superset of the boxes that overlap or touch b.
func (c *broadPhaseGrid) findCandidates(b Box) indexSet {
	return c.columns.unionRange(b.Min.X.Floor(), b.Max.X.Floor()) & c.rows.unionRange(b.Min.Y.Floor(), b.Max.Y.Floor())
}

func (s *axisBuckets) insertRange(m indexSet, first, last int) {
	for i := first; i <= last; i++ {
		s[i&63] |= m
	}
}

func (s *axisBuckets) unionRange(first, last int) (m indexSet) {
	for i := first; i <= last; i++ {
		m |= s[i&63]
	}
	return m
}

func (m indexSet) removeIndex(index int) indexSet { return m &^ (1 << (index & 63)) }

func (m indexSet) hasIndex(index int) bool { return m>>(index&63)&1 != 0 }

// iterateIndexes yields the indexes in ascending order.
func (m indexSet) iterateIndexes(yield func(int) bool) {
	for ; m != 0 && yield(bits.TrailingZeros64(uint64(m))); m &= m - 1 {
	}
}

// insertTanks inserts every tank that is not Gone into c.
func (w *World) insertTanks(c *broadPhaseGrid) {
	for id := range w.Tanks {
		if t := &w.Tanks[id]; t.State != Gone {
			c.insertBox(id, t.Position.GetBox())
		}
	}
}
