package arena

import (
	"image"

	"tanks/sim"
)

// pane maps a window of the framebuffer, in pixels, to an area of the screen, in cells.
type pane struct{ area, window image.Rectangle }

// layOutPanes divides area into panes. The screen is split while one window cannot contain
// both local tanks.
func (r *Renderer) layOutPanes(s *Scene, area image.Rectangle) []pane {
	size := r.measureField(&s.Next.Field)
	first, second := r.getCameraTargets(s)
	shared := r.updateCamera(&r.cameras[0], area, size, first.Add(second).Div(2))
	isVisible := func(tank image.Point) bool {
		return makeSquare(tank, r.scale).Inset(-r.scale).Intersect(image.Rectangle{Max: size}).In(shared)
	}
	// Hysteresis: the panes merge only at a smaller separation, which prevents flicker.
	isFarApart := func(distance, size, view int) bool { return size > view && abs(distance) > view/3 }
	separation := second.Sub(first)
	r.isSplit = first != second && (!isVisible(first) || !isVisible(second) ||
		r.isSplit && (isFarApart(separation.X, size.X, shared.Dx()) || isFarApart(separation.Y, size.Y, shared.Dy())))
	if !r.isSplit {
		return append(r.paneBuffer[:0], pane{area, shared})
	}
	left, right := area, area
	left.Max.X = area.Min.X + area.Dx()/2
	right.Min.X = left.Max.X + 1
	return append(r.paneBuffer[:0],
		pane{left, r.updateCamera(&r.cameras[1], left, size, first)},
		pane{right, r.updateCamera(&r.cameras[2], right, size, second)})
}

// CanFollow reports whether seat is a valid camera target: its player is present and is
// not eliminated.
func CanFollow(w *sim.World, seat sim.Seat) bool {
	return w.Players[seat].Present && !w.IsEliminated(seat)
}

// getCameraTargets returns the pixel origins of the tanks to keep visible. They are equal
// unless there are two local players.
func (r *Renderer) getCameraTargets(s *Scene) (first, second image.Point) {
	a, b := s.getCameraSeats()
	return r.projectPoint(r.motion.tanks[a].Position), r.projectPoint(r.motion.tanks[b].Position)
}

// getCameraSeats returns the first and last local seats that are in play. If there are
// none, both results are the first seat from s.FollowedSeat on that CanFollow accepts.
func (s *Scene) getCameraSeats() (first, second sim.Seat) {
	w, isFound := s.Confirmed, false
	for _, seat := range s.LocalSeats {
		// An eliminated player sees their own death before the camera moves away.
		if CanFollow(w, seat) || hasDiedRecently(w, seat) {
			if second = seat; !isFound {
				first, isFound = seat, true
			}
		}
	}
	for offset := range sim.Seat(sim.MaxSeats) {
		if seat := (s.FollowedSeat + offset) % sim.MaxSeats; !isFound && CanFollow(w, seat) {
			return seat, seat
		}
	}
	return first, second
}

// updateCamera moves camera, the window's top-left pixel, and returns the window that area
// shows of a field of size pixels: the whole field if it fits, and otherwise a part that
// contains the tile at focus.
func (r *rasterizer) updateCamera(camera *image.Point, area image.Rectangle, size, focus image.Point) image.Rectangle {
	view, focus := image.Pt(area.Dx(), 2*area.Dy()), r.getLabelPosition(focus)
	// Each camera move retransmits the whole field, so the camera moves rarely and in large
	// steps.
	step := 2 * r.scale
	follow := func(camera, focus, size, view, margin int) int {
		if size <= view {
			return (size - view) / 2
		}
		edgeDistance := view / 3
		if leadingExcess := camera + edgeDistance - focus; leadingExcess > 0 {
			camera -= (leadingExcess + step - 1) / step * step
		}
		if trailingExcess := focus - (camera + view - edgeDistance); trailingExcess > 0 {
			camera += (trailingExcess + step - 1) / step * step
		}
		return min(max(camera, -margin), size+margin-view)
	}
	camera.X = follow(camera.X, focus.X, size.X, view.X, 1)
	camera.Y = follow(camera.Y, focus.Y, size.Y, view.Y, 2)
	// An even camera.Y keeps the same pixel pairs in each row. Rounding must not clip the
	// field's last pixel row.
	if camera.Y &^= 1; camera.Y < 0 && size.Y <= view.Y && camera.Y+view.Y < size.Y {
		camera.Y += 2
	}
	return image.Rectangle{*camera, camera.Add(view)}
}
