package sim

import "tanks/sim/fixed"

// spawnPlayers spawns a tank for every player whose respawn timer has expired.
func (w *World) spawnPlayers() {
	pending := make([]Seat, 0, MaxSeats)
	for s := range Seat(MaxSeats) {
		p := &w.Players[s]
		p.RespawnTimer.countDown()
		p.ReconnectGraceTimer.countDown()
		waiting := p.Present && w.Tanks[s].State == Gone && (p.Lives > 0 || !w.Mode.HasLives())
		if waiting && p.RespawnTimer == 0 && w.RestartTimer == 0 {
			pending = append(pending, s)
		}
	}
	shuffleSlice(&w.LevelRandom, pending)
	for _, s := range pending {
		if !w.spawnTank(TankID(s), PlayerTank, w.chooseSpawn(s)) {
			w.Players[s].RespawnTimer = w.Rules.SpawnRetryInterval
		}
	}
}

// chooseSpawn returns the seat's fixed spawn in co-op. Otherwise it returns the vacant spawn of
// the seat's side that is furthest from any opponent, breaking ties at random.
func (w *World) chooseSpawn(s Seat) Cell {
	spawns := w.Spawns.All()
	if w.Mode == Coop {
		return spawns[int(s)%len(spawns)]
	}
	candidates := make([]Cell, 0, len(w.Spawns.Cells))
	for i, c := range spawns {
		if !w.Mode.HasTeams() || len(spawns) < Teams || Team(i%Teams) == w.Players[s].Team {
			candidates = append(candidates, c)
		}
	}
	shuffleSlice(&w.LevelRandom, candidates)
	best, bestDistance := candidates[0], fixed.Num(-1)
	for _, c := range candidates {
		if _, distance := w.findNearestOpponent(TankID(s), c.ToPoint()); distance > bestDistance && w.isVacant(c) && !w.isOnHill(c) {
			best, bestDistance = c, distance
		}
	}
	return best
}

// isOnHill reports whether a tank that spawned at c would score under its spawn shield.
func (w *World) isOnHill(c Cell) bool {
	return w.Mode == Hill && w.Zone.Bounds.ContainsTank(c.ToPoint())
}

// maxDistance exceeds the Manhattan distance between any two points of a field.
const maxDistance = 2 * MaxTiles * fixed.One

// findNearestOpponent returns the position of the opposing player tank nearest to from, and its
// distance, or maxDistance if there is none.
func (w *World) findNearestOpponent(id TankID, from Point) (at Point, distance fixed.Num) {
	at, distance = from, maxDistance
	for other := range TankID(MaxSeats) {
		if t := &w.Tanks[other]; t.State != Gone && w.AreOpponents(id, other) && from.MeasureDistance(t.Position) < distance {
			at, distance = t.Position, from.MeasureDistance(t.Position)
		}
	}
	return at, distance
}

// isOccupied reports whether any tank overlaps b.
func (w *World) isOccupied(b Box) bool {
	for id := range w.Tanks {
		if t := &w.Tanks[id]; t.State != Gone && t.Position.GetBox().Overlaps(b) {
			return true
		}
	}
	return false
}

// isVacant reports whether a new tank fits at c.
func (w *World) isVacant(c Cell) bool { return w.isPassable(c) && !w.isOccupied(c.GetBox()) }

// spawnTank creates tank id in the Spawning state at the vacant cell nearest to c, and reports
// whether there was one. A Spawning tank is solid, so the cell stays free until it is Alive.
func (w *World) spawnTank(id TankID, kind Kind, c Cell) bool {
	found := w.isVacant(c)
	if !found {
		w.visitReachableCells(c, func(next Cell) bool {
			c, found = next, w.isVacant(next)
			return !found
		})
	}
	if found {
		spec := &w.Rules.TankSpecs[kind]
		w.Tanks[id] = Tank{
			State: Spawning, Kind: kind, Position: c.ToPoint(), Facing: w.getInwardDirection(c),
			Armor: spec.Armor, SpawnTimer: w.Rules.SpawnDuration, WanderTimer: spec.WanderDuration, ChaseTimer: spec.ChaseDuration,
		}
	}
	return found
}

// getInwardDirection returns the direction that leads away from the edge nearest to c.
func (w *World) getInwardDirection(c Cell) Direction {
	rightMargin, bottomMargin := w.Field.Width-2-c.X, w.Field.Height-2-c.Y
	vertical, horizontal := Up, Left
	if c.Y < bottomMargin {
		vertical = Down
	}
	if c.X < rightMargin {
		horizontal = Right
	}
	if min(c.X, rightMargin) < min(c.Y, bottomMargin) {
		return horizontal
	}
	return vertical
}

func (w *World) tickSpawnTimer(t *Tank) {
	if t.SpawnTimer.countDown(); t.SpawnTimer > 0 {
		return
	}
	t.State = Alive
	if t.Kind == PlayerTank {
		t.Shield = w.Rules.SpawnShield
	}
}

// removeTank removes tank id and drops any flag that it carries.
func (w *World) removeTank(id TankID) {
	w.dropFlag(id)
	w.Tanks[id] = Tank{}
}
