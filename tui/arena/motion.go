package arena

import (
	"tanks/sim"
	"tanks/sim/fixed"
)

const (
	// correctionSpeed is the maximum distance per frame of a smoothed correction. It is twice
	// the fastest tank's speed, so the error shrinks while the tank moves.
	correctionSpeed = fixed.One / 4
	// Smoothing is skipped if the position error exceeds maxCorrectionDistance, or if
	// maxCorrectionFrames have passed since the last draw.
	maxCorrectionDistance = 3 * fixed.One
	maxCorrectionFrames   = sim.FramesPerSecond / 2
)

// motionSmoother holds the tanks at their rendered positions.
type motionSmoother struct {
	tanks [sim.MaxTanks]sim.Tank
	time  float64 // in frames
	// spawns holds each player's last spawn position, until the tank leaves it.
	spawns [sim.MaxSeats]struct {
		position sim.Point
		isRecent bool
	}
}

// isJustSpawned reports whether the tank of seat is still shielded at its spawn position.
func (m *motionSmoother) isJustSpawned(seat sim.Seat) bool { return m.spawns[seat].isRecent }

// advance updates the rendered tanks to the time of s.
func (m *motionSmoother) advance(s *Scene) {
	now := float64(s.Predicted.Frame) + s.InterpolationFactor
	elapsed := now - m.time
	m.time = now
	// elapsed can be slightly negative after the prediction is recomputed.
	smooth := s.Predicted != s.Confirmed && elapsed > -1 && elapsed < maxCorrectionFrames
	maxStep := fixed.Num(max(elapsed, 0) * float64(correctionSpeed))

	for i := range m.tanks {
		drawn, confirmed := &m.tanks[i], &s.Confirmed.Tanks[i]
		if drawn.State == sim.Gone && confirmed.State == sim.Gone && s.Next.Tanks[i].State == sim.Gone {
			continue
		}
		tank := interpolateTank(&s.Predicted.Tanks[i], &s.Next.Tanks[i], s.InterpolationFactor)
		switch {
		case confirmed.State == sim.Alive && tank.State != sim.Alive:
			// A predicted death can roll back, so the tank stays at its last rendered position.
			if !smooth || drawn.State != sim.Alive {
				*drawn = *confirmed
			}
			continue
		case tank.State == sim.Gone:
			tank.Position = drawn.Position // for the camera
		case smooth && drawn.State == sim.Alive && tank.State == sim.Alive && !s.isLocal(sim.TankID(i)):
			tank.Position = smoothCorrection(drawn.Position, tank.Position, maxStep)
		}
		*drawn = tank
	}
	for seat := range m.spawns {
		tank, spawn := &m.tanks[seat], &m.spawns[seat]
		if tank.State == sim.Spawning || s.Next.Phase == sim.Countdown {
			spawn.position, spawn.isRecent = tank.Position, true
		} else if tank.Position != spawn.position || tank.Shield == 0 {
			spawn.isRecent = false
		}
	}
}

// interpolateTank returns the tank at factor between now and next. A turn, and its
// alignment to the grid, applies immediately.
func interpolateTank(now, next *sim.Tank, factor float64) sim.Tank {
	tank := *next
	if now.State == sim.Alive && next.State == sim.Alive {
		tank.Position = interpolatePosition(now.Position, next.Position, next.Facing, factor)
	}
	return tank
}

// interpolatePosition interpolates between from and to on the axis of along, and takes the
// other coordinate from to.
func interpolatePosition(from, to sim.Point, along sim.Direction, factor float64) sim.Point {
	if along == sim.Left || along == sim.Right {
		to.X = from.X + fixed.Num(float64(to.X-from.X)*factor)
	} else {
		to.Y = from.Y + fixed.Num(float64(to.Y-from.Y)*factor)
	}
	return to
}

func smoothCorrection(from, to sim.Point, maxStep fixed.Num) sim.Point {
	dx, dy := to.X-from.X, to.Y-from.Y
	if max(dx, -dx, dy, -dy) > maxCorrectionDistance {
		return to
	}
	return sim.Point{X: from.X + min(max(dx, -maxStep), maxStep), Y: from.Y + min(max(dy, -maxStep), maxStep)}
}
