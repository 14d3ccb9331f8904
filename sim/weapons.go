package sim

import "tanks/sim/fixed"

// fireWeapons fires for every tank that has a new or buffered trigger pull and is ready.
func (w *World) fireWeapons(intents *tankIntents) {
	for id := range TankID(MaxTanks) {
		t := &w.Tanks[id]
		if t.State != Alive || !intents[id].Fire && t.FireBufferTimer == 0 {
			continue
		}
		if t.Reload == 0 && w.isWeaponAvailable(id) {
			w.fireWeapon(id)
		} else if intents[id].Fire && !id.IsEnemy() {
			t.FireBufferTimer = w.Rules.FireBufferDuration
		}
	}
}

// CanFire reports whether a trigger pull in the next frame would fire at once.
func (w *World) CanFire(s Seat) bool {
	return s < MaxSeats && w.Phase == Playing && !w.Paused &&
		w.Tanks[s].State == Alive && w.Tanks[s].Reload <= 1 && w.isWeaponAvailable(TankID(s))
}

// isWeaponAvailable reports whether tank id's weapon has a free shot slot or needs none.
func (w *World) isWeaponAvailable(id TankID) bool {
	return w.Tanks[id].Weapon == Laser || w.findFreeShotSlot(id) != nil
}

func (w *World) fireWeapon(id TankID) {
	t := &w.Tanks[id]
	t.Reload, t.FireBufferTimer = w.Rules.TankSpecs[t.Kind].Reload, 0
	w.recordShot(id)
	if t.Weapon == Laser {
		w.chargeLaser(t)
	} else {
		*w.findFreeShotSlot(id) = w.MakeShot(id, t.Position, t.Facing)
	}
	if t.Weapon == Mines && !w.layMine(id) {
		return // no mine was used
	}
	if t.Ammo -= min(t.Ammo, 1); t.Ammo == 0 {
		t.Weapon = NoDrop
	}
}

// GetBounce returns s as it is after bouncing off the wall that it touches. It turns toward the
// side with more clearance, clockwise if both are equal, and reverses in a dead end. ok is false if
// s cannot bounce.
func (w *World) GetBounce(s Shot) (bounced Shot, ok bool) {
	if !s.Ricochets || s.BounceCount >= w.Rules.MaxBounces {
		return s, false
	}
	// Move back to the lane along the wall.
	s.Position = s.Position.Translate(s.Heading, ShotRadius-fixed.Half)
	if w.Field.GetTerrainsUnder(s.GetBox())&StopsShots != 0 {
		return s, false
	}
	right := s.Heading.Clockwise()
	best, bestClearance := s.Heading.Opposite(), CellSize
	for _, side := range [...]Direction{right, right.Opposite()} {
		if clearance := w.Field.MeasureClearance(s.GetBox(), side, maxDistance, StopsShots); clearance > bestClearance {
			best, bestClearance = side, clearance
		}
	}
	s.Heading = best
	s.BounceCount++
	return s, true
}
