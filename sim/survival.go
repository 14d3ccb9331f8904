package sim

// isEntryOpen reports whether a player who joins now receives lives. In Survival that ends with the
// first death or the first shrink of the zone.
func (w *World) isEntryOpen() bool {
	return w.Mode != Survival || w.DeathCount == 0 && w.Zone.ShrinkCount == 0
}

// keepsAbsentTanks reports whether a tank stays on the field when its player leaves or is replaced.
// Otherwise a player in Survival could disconnect to avoid a fight.
func (w *World) keepsAbsentTanks() bool { return w.Mode == Survival && w.Phase == Playing }

// getSafeArea returns Zone.Bounds after shrinkCount shrinks: a linear interpolation from the whole
// field to Zone.Target, and then the empty area, which guarantees that the round ends.
func (w *World) getSafeArea(shrinkCount int) Area {
	stepCount, target := int(w.Rules.ShrinkStepCount), w.Zone.Target
	if shrinkCount > stepCount {
		return Area{}
	}
	interpolate := func(from, to int8) int8 { return from + int8(int(to-from)*shrinkCount/max(stepCount, 1)) }
	return Area{
		Cell{interpolate(0, target.Min.X), interpolate(0, target.Min.Y)},
		Cell{interpolate(w.Field.Width, target.Max.X), interpolate(w.Field.Height, target.Max.Y)},
	}
}

func (w *World) updateSurvival() {
	if w.Mode != Survival {
		return
	}
	w.shrinkZone()
	for id := range TankID(MaxSeats) {
		switch t, p := &w.Tanks[id], &w.Players[id]; {
		case t.State != Alive:
		case !p.Present && p.ReconnectGraceTimer == 0:
			w.destroyTank(id, attack{attacker: NoTank, cause: ByDisconnect})
		case !w.Zone.Bounds.ContainsTank(t.Position):
			// ExposureFrames is not reset inside the zone, so short exits add up.
			if t.ExposureFrames++; t.ExposureFrames >= w.Rules.ZoneDamageInterval {
				t.ExposureFrames = 0
				w.damageTank(id, attack{attacker: NoTank, cause: ByZone})
			}
		}
	}
	// The score is the number of players outlived. It is set after all deaths of the frame, so
	// players who die together tie.
	for s := range w.Players {
		if p := &w.Players[s]; w.Tanks[s].State != Gone {
			p.Score = int32(w.DeathCount)
		} else if !w.isEntryOpen() {
			p.Lives = 0
		}
	}
}

func (w *World) shrinkZone() {
	z := &w.Zone
	if !z.Timer.countDown() {
		return
	}
	incrementCounter(&z.ShrinkCount)
	z.Bounds, z.Next = z.Next, w.getSafeArea(int(z.ShrinkCount)+1)
	if !z.Bounds.IsEmpty() {
		z.Timer = w.Rules.ZoneInterval
	}
	if z.ShrinkCount == 1 {
		w.appendFeedEntry(FeedEntry{Kind: ZoneClosing, Actor: NoTank})
	}
}

// CountSurvivors returns the number of player tanks on the field.
func (w *World) CountSurvivors() (count int) {
	for s := range MaxSeats {
		if w.Tanks[s].State != Gone {
			count++
		}
	}
	return count
}
