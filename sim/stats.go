package sim

// Stats holds a player's counters for awards. They cover one round, or in co-op all stages since
// the last loss. A world with Version 1 has none.
type Stats struct {
	ShotCount   uint16 // shots and beams fired
	HitCount    uint16 // those that damaged an opposing tank or base
	Streak      uint16 // kills since the last death
	BestStreak  uint16
	KillsBySeat [MaxSeats]uint16 // indexed by victim
}

// Death describes the destruction of a player's tank.
type Death struct {
	Exists     bool
	Frame      Frame
	Position   Point  // the top-left corner of the tank
	Killer     TankID // NoTank if Cause is ByZone or ByDisconnect
	KillerKind Kind
	Cause      Cause
}

func (w *World) hasStats() bool { return w.Version >= 2 }

func (w *World) recordShot(id TankID) {
	if w.hasStats() && !id.IsEnemy() {
		incrementCounter(&w.Players[id].Stats.ShotCount)
	}
}

func (w *World) recordHit(id TankID) {
	// A shot fired by the seat's previous player must not make HitCount exceed ShotCount.
	if !id.IsEnemy() && w.Players[id].Stats.HitCount < w.Players[id].Stats.ShotCount {
		w.Players[id].Stats.HitCount++
	}
}

// recordKill updates the statistics for the destruction of victim, which was at position.
func (w *World) recordKill(victim TankID, position Point, a attack) {
	if !w.hasStats() {
		return
	}
	if !victim.IsEnemy() {
		incrementCounter(&w.DeathCount)
		w.Players[victim].LastDeath = Death{true, w.Frame, position, a.attacker, a.attackerKind, a.cause}
	}
	if a.attacker.IsEnemy() {
		return
	}
	stats := &w.Players[a.attacker].Stats
	if !victim.IsEnemy() {
		incrementCounter(&stats.KillsBySeat[victim])
	}
	incrementCounter(&stats.Streak)
	stats.BestStreak = max(stats.BestStreak, stats.Streak)
	if interval := uint16(w.Rules.StreakInterval); interval > 0 && stats.Streak%interval == 0 {
		w.appendFeedEntry(FeedEntry{Kind: StreakReached, Actor: a.attacker, Count: stats.Streak})
	}
}

// resetStreaks ends the streak of every player who died in this frame. It runs after all kills,
// so the order of two mutual kills has no effect.
func (w *World) resetStreaks() {
	for s := range w.Players {
		if p := &w.Players[s]; p.LastDeath.Exists && p.LastDeath.Frame == w.Frame {
			p.Stats.Streak = 0
		}
	}
}

// GetRespawnTime returns the number of frames until seat s can drive again, provided that a spawn
// cell is vacant. ok is false if its tank is Alive or will not spawn.
func (w *World) GetRespawnTime(s Seat) (frames Frame, ok bool) {
	if s >= MaxSeats || !w.Players[s].Present || w.Phase > Playing || w.IsEliminated(s) {
		return 0, false
	}
	switch t := &w.Tanks[s]; t.State {
	case Gone:
		return Frame(max(w.Players[s].RespawnTimer, w.RestartTimer, 1)) + Frame(w.Rules.SpawnDuration), true
	case Spawning:
		return Frame(t.SpawnTimer), true
	}
	return 0, false
}
