package bot

import (
	"math"

	"tanks/sim"
	"tanks/sim/fixed"
)

// lookaheadFrames is the number of frames for which a bot extrapolates shots.
const lookaheadFrames = 14

// trackedShot is a bot's state for one slot of World.Shots.
type trackedShot struct {
	last          sim.Shot
	reactionTimer int // frames until the bot reacts to the shot
}

func (b *Bot) trackShots(w *sim.World) {
	for i := range w.Shots {
		s, tracked := &w.Shots[i], &b.trackedShots[i]
		if !s.Active {
			tracked.last.Active = false
			continue
		}
		tracked.reactionTimer--
		if !tracked.last.Active || tracked.last.Heading != s.Heading || tracked.last.Position.MeasureAhead(s.Heading, s.Position) < 0 {
			tracked.reactionTimer = b.sampleReactionFrames()
		}
		tracked.last = *s
	}
}

// trackedBeam is a bot's state for one tank's laser.
type trackedBeam struct {
	laserTimer    sim.Timer // at the last update; a larger value is a new charge
	reactionTimer int
}

func (b *Bot) trackBeams(w *sim.World) {
	for id := range w.Tanks {
		timer, tracked := w.Tanks[id].LaserTimer, &b.trackedBeams[id]
		if timer > tracked.laserTimer {
			tracked.reactionTimer = b.sampleReactionFrames()
		} else if timer > 0 {
			tracked.reactionTimer--
		}
		tracked.laserTimer = timer
	}
}

// sampleReactionFrames returns the delay before the bot reacts to a new shot or beam, which
// outlasts the threat if the bot overlooks it.
func (b *Bot) sampleReactionFrames() int {
	frames := b.addJitter(b.params.reactionFrames) - 1
	if b.samplePercent(b.params.missPercent) {
		return math.MaxInt16
	}
	return frames
}

// threat is a shot or a beam that will pass near the bot.
type threat struct {
	shot           *sim.Shot // nil for a beam
	remainingRange fixed.Num
	beamBox        sim.Box
	beamFrame      fixed.Num // frames until the beam fires
}

// avoidShots returns intent, or an alternative if that delays or avoids a predicted hit.
func (b *Bot) avoidShots(w *sim.World, intent sim.Intent) sim.Intent {
	threats := b.appendThreats(w, make([]threat, 0, 8))
	hitFrame, first := b.predictFirstHit(w, threats, intent.Move)
	if hitFrame > lookaheadFrames {
		return intent
	}
	if first != nil && w.CanFire(b.seat) && b.getTank(w).Weapon != sim.Laser && w.AreOpponents(b.id, first.Owner) {
		reverse := first.Heading.Opposite()
		if counterShot := b.makeShot(w, reverse); willCancel(&counterShot, first) && b.isShotSafe(w, &counterShot, counterShot.Position.MeasureAhead(reverse, first.Position)) {
			return sim.Intent{Move: sim.Face(reverse), Fire: true}
		}
	}
	// The current facing is tried first, so that a dodge in progress is completed.
	facing := b.getTank(w).Facing
	side := facing.Clockwise()
	if b.samplePercent(50) {
		side = side.Opposite()
	}
	for _, m := range [...]sim.Move{sim.Stay, sim.Drive(facing), sim.Drive(side), sim.Drive(side.Opposite()), sim.Drive(facing.Opposite())} {
		if frame, _ := b.predictFirstHit(w, threats, m); frame > hitFrame {
			intent, hitFrame = sim.Intent{Move: m}, frame
		}
	}
	return intent
}

func (b *Bot) appendThreats(w *sim.World, threats []threat) []threat {
	t := b.getTank(w)
	if t.Shield > lookaheadFrames {
		return threats
	}
	reachableArea := t.Position.GetBox().Expand(lookaheadFrames * w.GetSpeed(t))
	for i := range w.Shots {
		s := &w.Shots[i]
		if !s.Active || s.Owner == b.id || b.trackedShots[i].reactionTimer > 0 ||
			!s.GetBox().Sweep(s.Heading, lookaheadFrames*s.Speed).Overlaps(reachableArea) || b.isIntercepted(w, s) {
			continue
		}
		threats = append(threats, threat{shot: s, remainingRange: w.Field.MeasureClearance(s.GetBox(), s.Heading, lookaheadFrames*s.Speed, sim.StopsShots)})
	}
	for id := range sim.TankID(sim.MaxTanks) {
		if beam, active := w.GetBeam(id); active && !beam.Fired && b.trackedBeams[id].reactionTimer <= 0 && beam.GetBox().Overlaps(reachableArea) {
			delay := fixed.Num(w.Tanks[id].LaserTimer - w.Rules.BeamDuration)
			threats = append(threats, threat{beamBox: beam.GetBox(), beamFrame: min(delay, lookaheadFrames)})
		}
	}
	return threats
}

// isIntercepted reports whether one of the bot's own shots is about to cancel s.
func (b *Bot) isIntercepted(w *sim.World, s *sim.Shot) bool {
	own := w.GetShots(b.id)
	return w.AreOpponents(b.id, s.Owner) && (willCancel(&own[0], s) || willCancel(&own[1], s))
}

// willCancel reports whether a and b are approaching each other in the same lane.
func willCancel(a, b *sim.Shot) bool {
	return a.Active && a.Heading == b.Heading.Opposite() &&
		a.Position.MeasureAhead(a.Heading.Clockwise(), b.Position) == 0 && a.Position.MeasureAhead(a.Heading, b.Position) > 0
}

// predictFirstHit returns the number of frames until a threat hits the bot if it repeats m, and
// that shot, or nil for a beam. If none does, it returns lookaheadFrames+1.
func (b *Bot) predictFirstHit(w *sim.World, threats []threat, m sim.Move) (fixed.Num, *sim.Shot) {
	if len(threats) == 0 {
		return lookaheadFrames + 1, nil
	}
	t, speed := b.getTank(w), w.GetSpeed(b.getTank(w))
	from, clearance := t.Position, fixed.Num(0)
	d, turns := m.Direction()
	switch {
	case t.Stun > 0:
	case m.IsDriving():
		from, clearance = w.MeasureClearance(b.seat, d, lookaheadFrames*speed)
	case t.SlideDistance > 0:
		d = t.SlideDirection
		from, clearance = w.MeasureClearance(b.seat, d, t.SlideDistance)
	case turns:
		from, clearance = w.MeasureClearance(b.seat, d, 0)
	}
	for frame := fixed.Num(1); frame <= lookaheadFrames; frame++ {
		tank := from.Translate(d, min(frame*speed, clearance)).GetBox()
		for _, incoming := range threats {
			if incoming.shot == nil {
				if frame == incoming.beamFrame && incoming.beamBox.Overlaps(tank) {
					return frame, nil
				}
				continue
			}
			s, traveled := *incoming.shot, (frame-1)*incoming.shot.Speed
			s.Position = s.Position.Translate(s.Heading, traveled)
			if traveled <= incoming.remainingRange && s.GetBox().Sweep(s.Heading, min(s.Speed, incoming.remainingRange-traveled)).Overlaps(tank) {
				return frame, incoming.shot
			}
		}
	}
	return lookaheadFrames + 1, nil
}
