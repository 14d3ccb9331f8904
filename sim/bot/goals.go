package bot

import (
	"tanks/sim"
	"tanks/sim/fixed"
)

// chooseGoals adds all candidate goals to the planner. Roles depend on tank positions, never on
// seat numbers.
func (b *Bot) chooseGoals(w *sim.World) {
	if b.isRoaming(w) {
		b.addDestination(b.stalemate.destination.ToPoint(), 0)
		return
	}
	switch w.Mode {
	case sim.Coop:
		b.addDefenseGoals(w)
	case sim.Deathmatch:
		b.addAllAttackGoals(w, 0)
	case sim.Survival:
		b.addSurvivalGoals(w)
	case sim.Hill:
		b.addHillGoals(w)
	case sim.TeamBattle:
		b.addBaseAttackGoals(w)
	case sim.CaptureTheFlag:
		b.addFlagGoals(w)
	}
	if !b.isCarryingFlag(w) {
		b.addDropGoals(w)
	}
}

const (
	// fallbackPenalty is the penalty of a goal that applies only if no other is reachable.
	fallbackPenalty cost = 2000
	// contentionCost is the penalty for each teammate that is closer to a goal.
	contentionCost cost = 50
)

func (b *Bot) addDestination(at sim.Point, penalty cost) {
	b.planner.addGoal(at.ToCell(), goal{penalty: penalty})
}

func (b *Bot) addDropGoals(w *sim.World) {
	for _, d := range w.Drops {
		at := d.Position.ToPoint()
		if d.Kind == sim.NoDrop || getDriveCost(b.getTank(w).Position.MeasureDistance(at)) > cost(d.RemainingTime) ||
			d.Kind == sim.Star && w.Players[b.seat].Stars == sim.MaxStars {
			continue
		}
		b.addDestination(at, b.getDropPenalty(w, at))
	}
}

// getDropPenalty returns the penalty of a drop at a position. It is lower in modes without an
// objective.
func (b *Bot) getDropPenalty(w *sim.World, at sim.Point) cost {
	penalty := b.getContentionPenalty(w, at)
	if w.Mode == sim.Deathmatch || w.Mode == sim.Survival {
		return penalty - b.params.pickupDetourCost/2
	}
	if w.Mode == sim.Coop {
		return penalty + getDriveCost(fixed.Int(20)) - b.params.pickupDetourCost
	}
	return penalty + getDriveCost(fixed.Int(10)) - b.params.pickupDetourCost/2
}

// iterateOpponents yields the opposing tanks that are not Gone.
func (b *Bot) iterateOpponents(w *sim.World) func(func(sim.TankID, *sim.Tank) bool) {
	return func(yield func(sim.TankID, *sim.Tank) bool) {
		for id := range sim.TankID(sim.MaxTanks) {
			if t := &w.Tanks[id]; t.State != sim.Gone && w.AreOpponents(b.id, id) && !yield(id, t) {
				return
			}
		}
	}
}

// countCloserTeammates counts the teammates that are closer to a point than the bot.
func (b *Bot) countCloserTeammates(w *sim.World, to sim.Point) (n int) {
	own := b.getTank(w).Position.MeasureDistance(to)
	for id := range sim.TankID(sim.MaxSeats) {
		if t := &w.Tanks[id]; t.State == sim.Alive && !w.AreOpponents(b.id, id) && t.Position.MeasureDistance(to) < own {
			n++
		}
	}
	return n
}

func (b *Bot) getContentionPenalty(w *sim.World, at sim.Point) cost {
	return cost(b.countCloserTeammates(w, at)) * contentionCost
}

func (b *Bot) addAllAttackGoals(w *sim.World, penalty cost) {
	for id := range b.iterateOpponents(w) {
		b.addAttackGoals(w, id, penalty)
	}
}

// addDefenseGoals adds attack goals for all enemies, preferring those close to the base.
func (b *Bot) addDefenseGoals(w *sim.World) {
	home := b.getTank(w).Position
	if w.Bases[0].Exists {
		home = w.Bases[0].Position.ToPoint()
	}
	for id, t := range b.iterateOpponents(w) {
		b.addAttackGoals(w, id, 2*getDriveCost(t.Position.MeasureDistance(home))+b.getContentionPenalty(w, t.Position))
	}
	b.addDestination(b.getTank(w).Position, fallbackPenalty)
}

func (b *Bot) addBaseAttackGoals(w *sim.World) {
	own, opposing := &w.Bases[b.getTeam(w)], &w.Bases[b.getTeam(w).GetOpponent()]
	b.addAllAttackGoals(w, fallbackPenalty)
	if own.Exists && opposing.Exists && !b.addInterceptGoals(w, own.Position.ToPoint(), opposing.Position.ToPoint()) {
		b.addFiringPositions(w, opposing.Position, 0, 1)
	}
}

// addInterceptGoals adds attack goals for the opponents near home to which the bot is the closest
// of its team, and reports whether it added any.
func (b *Bot) addInterceptGoals(w *sim.World, home, opposingHome sim.Point) (added bool) {
	position := b.getTank(w).Position
	for id, t := range b.iterateOpponents(w) {
		inOwnHalf := t.Position.MeasureDistance(home) < t.Position.MeasureDistance(opposingHome)
		arrivesFirst := t.Position.MeasureDistance(home) < position.MeasureDistance(opposingHome)
		if inOwnHalf && arrivesFirst && b.countCloserTeammates(w, t.Position) == 0 {
			b.addAttackGoals(w, id, getDriveCost(t.Position.MeasureDistance(home))/2)
			added = true
		}
	}
	return added
}

func (b *Bot) isCarryingFlag(w *sim.World) bool {
	return w.Flags[b.getTeam(w).GetOpponent()].IsCarriedBy(b.id)
}

func (b *Bot) addFlagGoals(w *sim.World) {
	own, opposing := &w.Flags[b.getTeam(w)], &w.Flags[b.getTeam(w).GetOpponent()]
	b.addAllAttackGoals(w, fallbackPenalty)
	if !own.Exists || !opposing.Exists {
		return
	}
	switch {
	case b.isCarryingFlag(w) && (own.IsAtHome() || b.hasTeammate(w) && own.Carried):
		b.addDestination(own.Home.ToPoint(), 0)
		return
	case own.Carried:
		b.addAttackGoals(w, sim.TankID(own.Carrier), 0)
	case !own.IsAtHome():
		b.addDestination(own.Position, b.getContentionPenalty(w, own.Position))
	case b.addInterceptGoals(w, own.Position, opposing.Home.ToPoint()):
		return
	}
	if !opposing.Carried {
		b.addDestination(opposing.Position, getDriveCost(fixed.Int(5)))
	} else if own.IsAtHome() {
		for id, t := range b.iterateOpponents(w) { // escort the carrier
			b.addAttackGoals(w, id, getDriveCost(t.Position.MeasureDistance(opposing.Position)))
		}
	}
}

func (b *Bot) hasTeammate(w *sim.World) bool {
	for id := range sim.TankID(sim.MaxSeats) {
		if id != b.id && w.Tanks[id].State == sim.Alive && !w.AreOpponents(b.id, id) {
			return true
		}
	}
	return false
}

// addAttackGoals adds the firing positions for tank id.
func (b *Bot) addAttackGoals(w *sim.World, id sim.TankID, penalty cost) {
	t := &w.Tanks[id]
	if t.State == sim.Gone {
		return
	}
	preferredRange := b.preferredRange
	if id.IsEnemy() {
		preferredRange = 4
	}
	if invulnerableFrames := b.getInvulnerableFrames(w, t); invulnerableFrames > 0 {
		penalty += cost(invulnerableFrames)
		preferredRange = 8
	}
	if w.IsHidden(id) {
		preferredRange = 1
	}
	b.addFiringPositions(w, t.Position.ToCell(), penalty, preferredRange)
}

// getInvulnerableFrames returns the number of frames for which t cannot be damaged.
func (b *Bot) getInvulnerableFrames(w *sim.World, t *sim.Tank) int {
	if t.State == sim.Spawning && t.Kind == sim.PlayerTank {
		return int(t.SpawnTimer) + int(w.Rules.SpawnShield)
	}
	return int(t.SpawnTimer) + int(t.Shield)
}

// addFiringPositions adds the cells in line with target that have no steel or teammate in between.
// The penalty is lowest at preferredRange cells from target.
func (b *Bot) addFiringPositions(w *sim.World, target sim.Cell, penalty cost, preferredRange int8) {
	for outward := range sim.Direction(4) {
		c, brickPenalty := target, cost(0)
		for gap := int8(0); fixed.Num(gap)*sim.CellSize < b.params.fireRange; gap++ {
			terrain := getFrontTerrains(&w.Field, c, outward)
			if c = c.Next(outward); terrain.Has(sim.Steel) || gap > 0 && (w.OverlapsBase(c.GetBox()) || b.planner.getNode(c).hasTeammate) {
				break
			}
			if gap > 0 && b.countRowsBeforeBase(w, c, outward.Opposite()) > 0 {
				// The slope exceeds stepCost; otherwise the bot would never approach the preferred
				// range.
				rangePenalty := cost(max(gap-preferredRange, preferredRange-gap)) * (stepCost + 1)
				b.planner.addGoal(c, goal{penalty: penalty + brickPenalty + rangePenalty, targetDirection: outward.Opposite(), targetDistance: gap})
			}
			if terrain.Has(sim.Brick) {
				brickPenalty += brickCost
			}
		}
	}
}
