package sim

// MaxMines is the capacity of World.Mines.
const MaxMines = 24

// Mine damages the opponents of its owner that drive onto it. An opposing shot destroys it.
type Mine struct {
	RemainingTime Timer // zero: the slot is unused
	ArmTimer      Timer // the mine is harmless until this expires
	Position      Cell  // the top-left cell of its tile
	Owner         TankID
	OwnerKind     Kind
}

// GetTriggerBox returns the area that a tank must overlap to detonate m.
func (m *Mine) GetTriggerBox() Box { return m.Position.GetBox().Expand(-CellSize / 2) }

// GetTargetBox returns the area that a shot must hit to destroy m. A shot half a tile off center
// hits it, and a tank that stands on m is hit first.
func (m *Mine) GetTargetBox() Box { return m.Position.GetBox().Expand(-ShotRadius / 2) }

// layMine puts a mine under tank id, replacing the oldest if w.Mines is full. It does nothing and
// returns false if that tile overlaps another mine.
func (w *World) layMine(id TankID) bool {
	t, oldest := &w.Tanks[id], &w.Mines[0]
	cell := t.Position.ToCell()
	for i := range w.Mines {
		m := &w.Mines[i]
		if m.RemainingTime > 0 && m.Position.GetBox().Overlaps(cell.GetBox()) {
			return false
		}
		if m.RemainingTime < oldest.RemainingTime {
			oldest = m
		}
	}
	*oldest = Mine{
		RemainingTime: max(w.Rules.MineLifetime, 1), ArmTimer: w.Rules.MineArmDelay,
		Position: cell, Owner: id, OwnerKind: t.Kind,
	}
	return true
}

func (w *World) getActiveMines() (active indexSet) {
	for i := range w.Mines {
		if w.Mines[i].RemainingTime > 0 {
			active |= 1 << i
		}
	}
	return active
}

// updateMines finds all triggered mines before it detonates any, so their order has no effect.
func (w *World) updateMines() {
	active := w.getActiveMines()
	if active == 0 {
		return
	}
	var (
		tanks   broadPhaseGrid
		victims [MaxMines]indexSet
	)
	w.insertTanks(&tanks)
	triggered := make([]uint8, 0, MaxMines)
	for i := range active.iterateIndexes {
		m := &w.Mines[i]
		if m.ArmTimer.countDown(); m.RemainingTime.countDown() {
			*m = Mine{}
		} else if m.ArmTimer == 0 {
			if victims[i] = w.findOpponentsIn(m.GetTriggerBox(), m.Owner, &tanks); victims[i] != 0 {
				triggered = append(triggered, uint8(i))
			}
		}
	}
	shuffleSlice(&w.LevelRandom, triggered)
	for _, i := range triggered {
		m := &w.Mines[i]
		for id := range victims[i].iterateIndexes {
			w.hitTank(TankID(id), attack{m.Owner, m.OwnerKind, ByMine})
		}
		w.explodeMine(m)
	}
}

// findOpponentsIn returns the live opponents of tank id that overlap b.
func (w *World) findOpponentsIn(b Box, id TankID, tanks *broadPhaseGrid) (found indexSet) {
	for other := range tanks.findCandidates(b).iterateIndexes {
		if t := &w.Tanks[other]; t.State == Alive && t.Position.GetBox().Overlaps(b) && w.AreOpponents(id, TankID(other)) {
			found |= 1 << other
		}
	}
	return found
}

// explodeMine removes m with a blast, unless it is already removed.
func (w *World) explodeMine(m *Mine) {
	if m.RemainingTime > 0 {
		w.addBlast(m.Position.ToPoint().GetCenter(), true)
		*m = Mine{}
	}
}

func (w *World) removeMinesOf(owner TankID) {
	for i := range w.Mines {
		if w.Mines[i].Owner == owner {
			w.Mines[i] = Mine{}
		}
	}
}
