package bot

import (
	"slices"

	"tanks/sim"
	"tanks/sim/fixed"
)

// route is a path of adjacent cells to a goal.
type route struct {
	cells []sim.Cell // from the goal back to the start
	goal  goal
}

const (
	// blockedTimeout is the number of blocked frames after which a bot takes a detour.
	blockedTimeout = 12
	// breachRange is the distance at which a bot fires at brick on its route.
	breachRange = 2 * fixed.One
)

// decideMovement returns the intent that takes the bot toward its goal.
func (b *Bot) decideMovement(w *sim.World) sim.Intent {
	t := b.getTank(w)
	if t.Position != b.lastPosition || t.Stun > 0 {
		b.lastPosition, b.blockedFrames = t.Position, 0
	}
	if b.blockedFrames > blockedTimeout {
		b.blockedFrames, b.replanTimer = 0, 0
		b.detourTimer, b.detourDirection = b.addJitter(b.random.IntN(blockedTimeout)), b.pickOpenDirection(w)
	}
	if b.detourTimer > 0 {
		b.detourTimer--
		return sim.Intent{Move: sim.Drive(b.detourDirection)}
	}

	current := t.Position.ToCell()
	b.replanTimer--
	if b.replanTimer <= 0 || !slices.Contains(b.route.cells, current) {
		b.planRoute(w)
	}
	if b.idleTimer > 0 {
		b.idleTimer--
		return sim.Intent{}
	}
	remaining := b.route.cells[:slices.Index(b.route.cells, current)+1]
	if len(remaining) == 1 {
		return b.holdPosition(w)
	}
	return b.followRoute(w, remaining)
}

func (b *Bot) planRoute(w *sim.World) {
	if b.preferredRange == 0 || b.samplePercent(b.params.replanInterval*2) {
		// Two bots at a constant range would cancel each other's shots indefinitely.
		b.preferredRange = [...]int8{1, 1, 2, 4}[b.random.IntN(4)]
	}
	b.planner.resetSearch(w)
	b.markOccupiedCells(w)
	b.markMines(w)
	b.chooseGoals(w)
	b.searchRoute(w)
	if b.replanTimer <= 0 && b.samplePercent(b.params.idlePercent) {
		b.idleTimer = b.addJitter(b.params.replanInterval / 2)
	}
	b.replanTimer = b.addJitter(b.params.replanInterval)
}

// followRoute drives along cells, whose last element is the bot's current cell.
func (b *Bot) followRoute(w *sim.World, cells []sim.Cell) sim.Intent {
	t, current := b.getTank(w), cells[len(cells)-1]
	d, _ := current.ToPoint().GetDirectionTo(cells[len(cells)-2].ToPoint())
	if d.IsVertical() != t.Facing.IsVertical() && b.isApproaching(w, current) {
		return sim.Intent{Move: sim.Drive(t.Facing)}
	}

	end := current
	for i := len(cells) - 2; i >= 0 && cells[i] == end.Next(d); i-- {
		end = cells[i]
	}
	intent := sim.Intent{Move: sim.Drive(d)}
	shot, maxRange := b.makeShot(w, d), min(t.Position.MeasureAhead(d, end.ToPoint()), breachRange)
	if wall := w.Field.MeasureClearance(shot.GetBox(), d, maxRange, sim.StopsShots); wall < maxRange {
		intent.Fire = w.CanFire(b.seat) && b.isShotSafe(w, &shot, wall)
		if wall == 0 {
			intent.Move = sim.Face(d) // driving could slide the tank off its route
		}
	}
	if intent.Fire {
		b.blockedFrames = 0
	} else {
		b.blockedFrames++
	}
	return intent
}

// isApproaching reports whether the bot is still driving toward c. Turning earlier would snap it
// there abruptly.
func (b *Bot) isApproaching(w *sim.World, c sim.Cell) bool {
	t := b.getTank(w)
	return t.Moving && t.Position.MeasureAhead(t.Facing, c.ToPoint()) > w.GetSpeed(t)
}

// holdPosition returns the intent at the end of the route. At a firing position it destroys brick
// in front of the target, and occasionally fires at a target that is in forest.
func (b *Bot) holdPosition(w *sim.World) sim.Intent {
	t, g := b.getTank(w), b.route.goal
	if b.isApproaching(w, t.Position.ToCell()) {
		return sim.Intent{Move: sim.Drive(t.Facing)}
	}
	if g.targetDistance == 0 {
		return sim.Intent{}
	}
	shot, maxRange := b.makeShot(w, g.targetDirection), fixed.Num(g.targetDistance)*sim.CellSize
	wall := w.Field.MeasureClearance(shot.GetBox(), g.targetDirection, maxRange, sim.StopsShots)
	firesBlind := w.Field.GetTerrainsUnder(t.Position.Translate(g.targetDirection, maxRange+sim.CellSize).GetBox()).Has(sim.Forest) && b.samplePercent(5)
	fire := w.CanFire(b.seat) && (wall < maxRange || firesBlind) && b.isShotSafe(w, &shot, wall)
	return sim.Intent{Move: sim.Face(g.targetDirection), Fire: fire}
}

// pickOpenDirection returns a random direction in which the bot can drive, if there is one.
func (b *Bot) pickOpenDirection(w *sim.World) sim.Direction {
	var d sim.Direction
	for range 8 {
		if d = sim.Direction(b.random.IntN(4)); w.CanDrive(b.seat, d) {
			break
		}
	}
	return d
}
