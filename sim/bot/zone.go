package bot

import (
	"tanks/sim"
	"tanks/sim/fixed"
)

const (
	// zoneMargin is the number of frames by which a bot tries to arrive before the safe area shrinks.
	zoneMargin = 3 * sim.FramesPerSecond
	// retreatPenalty makes a bot prefer a nearby drop or weaker opponent to a retreat.
	retreatPenalty cost = 30
)

// addHillGoals attacks the opponents on the hill, or else drives onto it. The bot leaves early for
// the next hill if it would not arrive before the move.
func (b *Bot) addHillGoals(w *sim.World) {
	z, position := &w.Zone, b.getTank(w).Position
	b.addAllAttackGoals(w, fallbackPenalty)
	area := z.Bounds
	if !area.ContainsTank(position) && getDriveCost(position.MeasureDistance(getCenter(area)))+sim.FramesPerSecond > cost(z.Timer) {
		area = z.Next
	}
	contested := false
	for id, t := range b.iterateOpponents(w) {
		if area.ContainsTank(t.Position) {
			b.addAttackGoals(w, id, 0)
			contested = true
		}
	}
	if !contested {
		b.addAreaGoals(w, area, 0)
	}
}

// addSurvivalGoals restricts all goals to the safe area. A fight costs armor that does not return,
// so while there is space the bot attacks only weaker opponents and avoids the others.
func (b *Bot) addSurvivalGoals(w *sim.World) {
	z := &w.Zone
	area := z.Bounds
	if !z.Next.IsEmpty() && z.Timer < zoneMargin {
		area = z.Next
	}
	b.planner.goalArea = area
	isEndgame := 2*z.ShrinkCount > w.Rules.ShrinkStepCount
	for id, t := range b.iterateOpponents(w) {
		if isEndgame || t.Armor < b.getTank(w).Armor {
			b.addAttackGoals(w, id, 0)
		}
	}
	if !isEndgame {
		b.addRetreatGoal(w)
	}
	b.addAreaGoals(w, area, fallbackPenalty)
}

// retreatPlan is a bot's destination while it avoids its opponents.
type retreatPlan struct {
	destination sim.Cell
	replanCount int // route searches until a new destination is chosen
}

// addRetreatGoal adds a drop cell that is near the bot and far from every opponent. The bot keeps
// it for about retreatDuration; otherwise two bots would mirror each other's reversals indefinitely.
func (b *Bot) addRetreatGoal(w *sim.World) {
	const safeDistance, minStepDistance, retreatDuration = 10 * fixed.One, 3 * fixed.One, 2 * sim.FramesPerSecond
	plan, position := &b.retreat, b.getTank(w).Position
	if plan.replanCount--; plan.replanCount < 0 || plan.destination == position.ToCell() {
		plan.replanCount = b.addJitter(retreatDuration / b.params.replanInterval)
		bestCost := infiniteCost
		for _, c := range w.DropSpots.All() {
			distance, clearance := position.MeasureDistance(c.ToPoint()), safeDistance
			for _, t := range b.iterateOpponents(w) {
				clearance = min(clearance, t.Position.MeasureDistance(c.ToPoint()))
			}
			if total := getDriveCost(distance - 2*clearance); total < bestCost && distance >= minStepDistance && containsTile(b.planner.goalArea, c) {
				plan.destination, bestCost = c, total
			}
		}
	}
	if w.Field.Contains(plan.destination) {
		b.addDestination(plan.destination.ToPoint(), retreatPenalty)
	}
}

// addAreaGoals adds every tank position in area, preferring those near its center.
func (b *Bot) addAreaGoals(w *sim.World, area sim.Area, penalty cost) {
	center := getCenter(area)
	for y := area.Min.Y; y < area.Max.Y-1; y++ {
		for x := area.Min.X; x < area.Max.X-1; x++ {
			position := sim.Cell{X: x, Y: y}.ToPoint()
			b.addDestination(position, penalty+getDriveCost(position.MeasureDistance(center))*3/2)
		}
	}
}

// containsTile reports whether the whole tile at c is in area. A bot may stop just short of a
// destination, so one on the edge of area could leave it outside.
func containsTile(area sim.Area, c sim.Cell) bool {
	return area.ContainsCell(c) && area.ContainsCell(sim.Cell{X: c.X + 1, Y: c.Y + 1})
}

// getCenter returns the position of a tank at the center of area.
func getCenter(area sim.Area) sim.Point {
	box := area.GetBox()
	return sim.Point{X: (box.Min.X + box.Max.X - fixed.One) / 2, Y: (box.Min.Y + box.Max.Y - fixed.One) / 2}
}
