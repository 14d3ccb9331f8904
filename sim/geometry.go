package sim

import "tanks/sim/fixed"

const (
	// CellSize is the side of a cell, and the distance between two lanes.
	CellSize = fixed.Half
	// ShotRadius is half the side of a shot.
	ShotRadius = fixed.One / 8
)

// Opposite returns d rotated by 180 degrees.
func (d Direction) Opposite() Direction { return (d + 2) % 4 }

// Clockwise returns d rotated by 90 degrees clockwise.
func (d Direction) Clockwise() Direction { return (d + 1) % 4 }

// IsVertical reports whether d is Up or Down.
func (d Direction) IsVertical() bool { return d%2 == 0 }

var unitSteps = [4]Cell{Up: {0, -1}, Right: {1, 0}, Down: {0, 1}, Left: {-1, 0}}

// Next returns the cell adjacent to c toward d.
func (c Cell) Next(d Direction) Cell {
	step := unitSteps[d%4]
	return Cell{c.X + step.X, c.Y + step.Y}
}

// ToPoint returns the top-left corner of c.
func (c Cell) ToPoint() Point { return Point{fixed.Num(c.X) * CellSize, fixed.Num(c.Y) * CellSize} }

// GetBox returns the tile whose top-left cell is c.
func (c Cell) GetBox() Box { return c.ToPoint().GetBox() }

// getCellIndex returns the index of the row or column that contains coordinate n.
func getCellIndex(n fixed.Num) int { return (n * (fixed.One / CellSize)).Floor() }

// ToCell returns the cell whose top-left corner is nearest to p.
func (p Point) ToCell() Cell {
	return Cell{int8(getCellIndex(p.X + CellSize/2)), int8(getCellIndex(p.Y + CellSize/2))}
}

// Translate returns p moved by distance toward d.
func (p Point) Translate(d Direction, distance fixed.Num) Point {
	step := unitSteps[d%4]
	return Point{p.X + fixed.Num(step.X)*distance, p.Y + fixed.Num(step.Y)*distance}
}

// MeasureAhead returns the signed component of q-p along d.
func (p Point) MeasureAhead(d Direction, q Point) fixed.Num {
	step := unitSteps[d%4]
	return (q.X-p.X)*fixed.Num(step.X) + (q.Y-p.Y)*fixed.Num(step.Y)
}

// MeasureDistance returns the Manhattan distance from p to q.
func (p Point) MeasureDistance(q Point) fixed.Num { return (p.X - q.X).Abs() + (p.Y - q.Y).Abs() }

// SnapToLane returns p snapped to the nearest lane parallel to d.
func (p Point) SnapToLane(d Direction) Point {
	if d.IsVertical() {
		return Point{p.ToCell().ToPoint().X, p.Y}
	}
	return Point{p.X, p.ToCell().ToPoint().Y}
}

// GetDirectionTo returns the directions from p to q along the major and the minor axis.
func (p Point) GetDirectionTo(q Point) (major, minor Direction) {
	major, minor = Up, Left
	if q.Y > p.Y {
		major = Down
	}
	if q.X > p.X {
		minor = Right
	}
	if p.MeasureAhead(minor, q) > p.MeasureAhead(major, q) {
		return minor, major
	}
	return major, minor
}

// GetBox returns the tile whose top-left corner is p: the bounding box of a tank at p.
func (p Point) GetBox() Box { return Box{p, Point{p.X + fixed.One, p.Y + fixed.One}} }

// GetCenter returns the center of the tile whose top-left corner is p.
func (p Point) GetCenter() Point { return Point{p.X + fixed.Half, p.Y + fixed.Half} }

// Box is an axis-aligned rectangle that includes Min and excludes Max.
type Box struct{ Min, Max Point }

// Expand returns b with a margin on every side.
func (b Box) Expand(margin fixed.Num) Box {
	return Box{Point{b.Min.X - margin, b.Min.Y - margin}, Point{b.Max.X + margin, b.Max.Y + margin}}
}

// Sweep returns the area that b covers as it moves by distance toward d.
func (b Box) Sweep(d Direction, distance fixed.Num) Box {
	if d == Up || d == Left {
		return Box{b.Min.Translate(d, distance), b.Max}
	}
	return Box{b.Min, b.Max.Translate(d, distance)}
}

// Overlaps reports whether b and o intersect. Boxes that only touch do not overlap.
func (b Box) Overlaps(o Box) bool {
	return b.Min.X < o.Max.X && o.Min.X < b.Max.X && b.Min.Y < o.Max.Y && o.Min.Y < b.Max.Y
}

// MeasureClearance returns how far b can move toward d before it collides with o, up to limit.
func (b Box) MeasureClearance(d Direction, limit fixed.Num, o Box) fixed.Num {
	if !b.Sweep(d, limit).Overlaps(o) {
		return limit
	}
	if d == Up || d == Left {
		return max(0, b.Min.MeasureAhead(d, o.Max))
	}
	return max(0, b.Max.MeasureAhead(d, o.Min))
}

// GetBox returns the shot's bounding box.
func (s *Shot) GetBox() Box { return Box{s.Position, s.Position}.Expand(ShotRadius) }
