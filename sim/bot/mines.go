package bot

import (
	"tanks/sim"
	"tanks/sim/fixed"
)

// trackedMine is a bot's state for one slot of World.Mines.
type trackedMine struct {
	remainingTime sim.Timer // at the last update; a larger value is a new mine
	ignored       bool
}

func (b *Bot) trackMines(w *sim.World) {
	for i := range w.Mines {
		m, tracked := &w.Mines[i], &b.trackedMines[i]
		if m.RemainingTime > tracked.remainingTime {
			tracked.ignored = b.samplePercent(b.params.missPercent)
		}
		tracked.remainingTime = m.RemainingTime
	}
}

// iterateKnownMines yields the opposing mines that the bot has not overlooked.
func (b *Bot) iterateKnownMines(w *sim.World) func(func(*sim.Mine) bool) {
	return func(yield func(*sim.Mine) bool) {
		for i := range w.Mines {
			if m := &w.Mines[i]; m.RemainingTime > 0 && !b.trackedMines[i].ignored && w.AreOpponents(b.id, m.Owner) && !yield(m) {
				return
			}
		}
	}
}

// markMines marks the positions at which a tank would trigger a known mine.
func (b *Bot) markMines(w *sim.World) {
	for m := range b.iterateKnownMines(w) {
		for node := range b.planner.iterateOverlapping(w, m.Position, m.GetTriggerBox()) {
			node.mined = true
		}
	}
}

// avoidMines returns intent, unless it drives onto a known mine. The bot then stops and fires at it.
func (b *Bot) avoidMines(w *sim.World, intent sim.Intent) sim.Intent {
	t := b.getTank(w)
	if !intent.Move.IsDriving() || t.Shield > sim.FramesPerSecond/2 {
		return intent
	}
	d, _ := intent.Move.Direction()
	box, stoppingDistance := t.Position.SnapToLane(d).GetBox(), 2*w.GetSpeed(t)+t.SlideDistance
	for m := range b.iterateKnownMines(w) {
		if trigger := m.GetTriggerBox(); !box.Overlaps(trigger) && box.Sweep(d, stoppingDistance).Overlaps(trigger) {
			shot := b.makeShot(w, d)
			return sim.Intent{Move: sim.Face(d), Fire: w.CanFire(b.seat) && b.isShotSafe(w, &shot, fixed.Half)}
		}
	}
	return intent
}
