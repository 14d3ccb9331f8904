package sim

// sampleDropCells fills w.DropSpots by reservoir sampling of the reachable open cells. It runs
// once per round to keep the search out of Step.
func (w *World) sampleDropCells() {
	cells, candidateCount := &w.DropSpots, 0
	w.visitReachableCells(w.Spawns.Cells[0], func(c Cell) bool {
		if !w.isPassable(c) || w.OverlapsBase(c.GetBox().Expand(CellSize)) || w.Field.GetTerrainsUnder(c.GetBox()).Has(Forest) {
			return true
		}
		candidateCount++
		if candidateCount <= len(cells.Cells) {
			cells.Cells[cells.Count] = c
			cells.Count++
		} else if i := randomInt(&w.LevelRandom, candidateCount); i < len(cells.Cells) {
			cells.Cells[i] = c
		}
		return true
	})
	if cells.Count == 0 {
		*cells = w.Spawns
	}
}

// spawnDrop adds a random drop, replacing the oldest if w.Drops is full.
func (w *World) spawnDrop() {
	oldest := &w.Drops[0]
	for i := range w.Drops {
		if w.Drops[i].RemainingTime < oldest.RemainingTime {
			oldest = &w.Drops[i]
		}
	}
	if kind := w.pickDropKind(); kind != NoDrop {
		*oldest = Drop{Kind: kind, Position: w.pickDropCell(), RemainingTime: max(w.Rules.DropLifetime, 1)}
	}
}

func (w *World) pickDropKind() DropKind {
	totalWeight := 0
	for _, weight := range w.Rules.DropWeights {
		totalWeight += int(weight)
	}
	sample := randomInt(&w.LevelRandom, totalWeight)
	for kind, weight := range w.Rules.DropWeights {
		if sample -= int(weight); sample < 0 {
			return DropKind(kind)
		}
	}
	return NoDrop
}

// pickDropCell returns a random drop cell, preferring one that no tank or drop overlaps and
// that stays in the safe area.
func (w *World) pickDropCell() Cell {
	cells := w.DropSpots.All()
	shuffleSlice(&w.LevelRandom, cells)
	for _, c := range cells {
		free := !w.isOccupied(c.GetBox()) && (w.Mode != Survival || w.Zone.Next.ContainsTank(c.ToPoint()))
		for _, d := range w.Drops {
			free = free && (d.Kind == NoDrop || !d.Position.GetBox().Overlaps(c.GetBox()))
		}
		if free {
			return c
		}
	}
	return cells[0]
}

func (w *World) updateDrops() {
	for i := range w.Drops {
		d := &w.Drops[i]
		if d.Kind == NoDrop {
			continue
		}
		kind := d.Kind
		s, taken := w.pickOverlappingSeat(d.Position.GetBox().Expand(-w.Rules.PickupInset), func(Seat) bool { return true })
		if taken || d.RemainingTime.countDown() {
			*d = Drop{}
		}
		if taken {
			w.applyDrop(s, kind)
		}
	}
	if w.DropTimer.countDown() {
		w.DropTimer = w.Rules.DropInterval
		w.spawnDrop()
	}
}

func (w *World) applyDrop(s Seat, kind DropKind) {
	p := &w.Players[s]
	w.appendFeedEntry(FeedEntry{Kind: DropTaken, Actor: TankID(s), Drop: kind})
	w.awardPoints(s, w.Rules.DropPoints)
	switch kind {
	case Star:
		p.Stars = min(p.Stars+1, MaxStars)
	case Helmet:
		w.Tanks[s].Shield = w.Rules.Helmet
	case Clock:
		w.Freeze = w.Rules.Clock
	case Shovel:
		if b := &w.Bases[p.Team]; b.Exists {
			b.Shovel = w.Rules.Shovel
			w.buildWall(b)
		}
	case Grenade:
		for id := TankID(MaxSeats); id < MaxTanks; id++ {
			switch t, a := &w.Tanks[id], (attack{TankID(s), PlayerTank, ByGrenade}); {
			case t.State != Alive:
			case w.Rules.TankSpecs[t.Kind].ResistsGrenade:
				w.damageTank(id, a)
			default:
				w.destroyTank(id, a)
			}
		}
	case ExtraLife:
		p.addLife()
	case Mines, Ricochet, Laser:
		w.Tanks[s].Weapon, w.Tanks[s].Ammo = kind, w.Rules.Ammo[kind]
	case Speed:
		w.Tanks[s].Boost = w.Rules.BoostDuration
	}
}
