package sim

import "tanks/sim/fixed"

const shotsPerTank = 2

// GetShots returns the slots of World.Shots that belong to tank id.
func (w *World) GetShots(id TankID) *[shotsPerTank]Shot {
	return (*[shotsPerTank]Shot)(w.Shots[shotsPerTank*id:])
}

// findFreeShotSlot returns the slot for tank id's next shot, or nil if it is at its limit of
// active shots.
func (w *World) findFreeShotSlot(id TankID) *Shot {
	first, second := &w.GetShots(id)[0], &w.GetShots(id)[1]
	t := &w.Tanks[id]
	twoShots := w.Rules.TankSpecs[t.Kind].HasTwoShots || t.Weapon == Ricochet ||
		!id.IsEnemy() && w.Players[id].Stars >= w.Rules.TwoShotStars
	switch {
	case !first.Active && (twoShots || !second.Active):
		return first
	case !second.Active && twoShots:
		return second
	}
	return nil
}

// MakeShot returns the shot that tank id would fire from position at toward d. The shot starts
// inside the tank's box, so it cannot start beyond a wall.
func (w *World) MakeShot(id TankID, at Point, d Direction) Shot {
	kind := w.Tanks[id].Kind
	s := Shot{
		Active: true, Position: at.SnapToLane(d).GetCenter().Translate(d, fixed.Half-ShotRadius), Heading: d,
		Owner: id, OwnerKind: kind, Speed: w.Rules.TankSpecs[kind].ShotSpeed,
	}
	if !id.IsEnemy() {
		stars := w.Players[id].Stars
		if stars >= w.Rules.FastShotStars {
			s.Speed = w.Rules.FastShotSpeed
		}
		s.BreaksSteel = stars >= w.Rules.SteelStars
	}
	if w.Tanks[id].Weapon == Ricochet {
		s.Ricochets, s.Speed = true, max(s.Speed, w.Rules.RicochetSpeed)
	}
	return s
}

// shotTrace is one shot's movement in one frame.
type shotTrace struct {
	path     Box
	distance fixed.Num
	hitKind  hitKind
	hitIndex uint8 // of the tank, base or mine that is hit
}

type hitKind uint8

const (
	hitsNothing hitKind = iota
	hitsTerrain
	hitsBase
	hitsTank
	hitsMine
)

// moveShots moves all shots simultaneously: every shot is traced before any hit is resolved, so
// two tanks can destroy each other.
func (w *World) moveShots() {
	var (
		tanks, paths      broadPhaseGrid
		traces            [len(w.Shots)]shotTrace
		active, cancelled indexSet
	)
	w.insertTanks(&tanks)
	mines := w.getActiveMines()
	for i := range w.Shots {
		s, trace := &w.Shots[i], &traces[i]
		if !s.Active {
			continue
		}
		w.traceShot(s, &tanks, mines, trace)
		for other := range paths.findCandidates(trace.path).iterateIndexes {
			// The margin makes touching paths cancel, as happens when two adjacent tanks fire at
			// each other.
			if trace.path.Expand(1).Overlaps(traces[other].path) && w.AreOpponents(s.Owner, w.Shots[other].Owner) {
				cancelled |= 1<<i | 1<<other
			}
		}
		paths.insertBox(i, trace.path)
		active |= 1 << i
	}

	hits := make([]uint8, 0, len(w.Shots))
	for i := range active.iterateIndexes {
		s := &w.Shots[i]
		s.Position = s.Position.Translate(s.Heading, traces[i].distance)
		if cancelled.hasIndex(i) {
			w.removeShot(s)
		} else if traces[i].hitKind != hitsNothing {
			hits = append(hits, uint8(i))
		}
	}
	shuffleSlice(&w.LevelRandom, hits) // of two shots that hit one tank, only the first is credited
	for _, i := range hits {
		w.resolveHit(&w.Shots[i], &traces[i])
	}
}

// traceShot finds the first obstacle that s hits in this frame.
func (w *World) traceShot(s *Shot, tanks *broadPhaseGrid, mines indexSet, trace *shotTrace) {
	box := s.GetBox()
	trace.distance = w.Field.MeasureClearance(box, s.Heading, s.Speed, StopsShots)
	if trace.distance < s.Speed {
		trace.hitKind = hitsTerrain
	}
	swept := box.Sweep(s.Heading, trace.distance)
	testObstacle := func(kind hitKind, index int, bounds Box) {
		if clearance := box.MeasureClearance(s.Heading, trace.distance, bounds); clearance < trace.distance || box.Overlaps(bounds) {
			trace.distance, trace.hitKind, trace.hitIndex = clearance, kind, uint8(index)
		} else if clearance == trace.distance && trace.hitKind == hitsTank && kind == hitsTank &&
			box.Sweep(s.Heading, clearance+1).Overlaps(bounds) && randomInt(&w.LevelRandom, 2) == 0 {
			trace.hitIndex = uint8(index) // two tanks at the same distance: break the tie at random
		}
	}
	for team := range w.Bases {
		if base := &w.Bases[team]; base.Exists && swept.Overlaps(base.Position.GetBox()) {
			testObstacle(hitsBase, team, base.Position.GetBox())
		}
	}
	for id := range tanks.findCandidates(swept).removeIndex(int(s.Owner)).iterateIndexes {
		if t := &w.Tanks[id]; t.State == Alive && canHit(s.Owner, TankID(id)) {
			testObstacle(hitsTank, id, t.Position.GetBox())
		}
	}
	for i := range mines.iterateIndexes {
		if m := &w.Mines[i]; swept.Overlaps(m.GetTargetBox()) && w.AreOpponents(s.Owner, m.Owner) {
			testObstacle(hitsMine, i, m.GetTargetBox())
		}
	}
	trace.path = box.Sweep(s.Heading, trace.distance)
}

func (w *World) resolveHit(s *Shot, trace *shotTrace) {
	a, damaged := attack{s.Owner, s.OwnerKind, ByShot}, false
	if s.BounceCount > 0 {
		a.cause = ByRicochet
	}
	switch trace.hitKind {
	case hitsTerrain:
		// A shot travels along the boundary between two cells, so it clears both.
		destructible := Terrains(1 << Brick)
		if s.BreaksSteel {
			destructible = StopsShots
		}
		w.Field.clearTerrain(s.GetBox().Sweep(s.Heading, 1), destructible)
		if bounced, ok := w.GetBounce(*s); ok {
			w.addBlast(s.Position, false)
			*s = bounced
			return
		}
	case hitsBase:
		damaged = w.hitBase(Team(trace.hitIndex), a)
	case hitsTank:
		damaged = w.hitTank(TankID(trace.hitIndex), a)
	case hitsMine:
		w.explodeMine(&w.Mines[trace.hitIndex])
	}
	if damaged {
		w.recordHit(s.Owner)
	}
	w.removeShot(s)
}

func (w *World) removeShot(s *Shot) {
	w.addBlast(s.Position, false)
	*s = Shot{}
}
