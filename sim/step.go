package sim

// tankIntents holds every tank's intent for one frame.
type tankIntents [MaxTanks]Intent

// Step advances the world by one frame. Nothing else advances a round.
func (w *World) Step(in Inputs, events ...Event) {
	w.Frame++
	for _, e := range events {
		w.applyEvent(e)
	}
	var intents tankIntents
	w.readInputs(in, &intents)
	if w.Paused || !w.isStarted() {
		return
	}
	w.PhaseAge = max(w.PhaseAge, w.PhaseAge+1) // saturating
	w.tickBlastTimers()
	switch w.Phase {
	case Countdown:
		w.runCountdown()
	case Playing:
		w.runPlayingPhase(&intents)
	default:
		w.fadeTankEffects()
	}
}

func (w *World) isStarted() bool { return w.Stage > 0 }

func (w *World) runPlayingPhase(intents *tankIntents) {
	w.Played++
	w.tickTankTimers()
	w.tickBaseTimers()
	w.spawnPlayers()
	w.spawnEnemies()
	w.rearmBoss()
	w.steerEnemies(intents)
	w.moveTanks(intents)
	w.updateLasers()
	w.fireWeapons(intents)
	w.moveShots()
	w.updateMines()
	w.updateDrops()
	w.updateFlags()
	w.updateHill()
	w.updateSurvival()
	w.resetStreaks()
	w.checkRoundEnd()
}

func (w *World) readInputs(in Inputs, intents *tankIntents) {
	for s := range w.Players {
		p := &w.Players[s]
		intents[s].Move = in[s].Move()
		if in[s].Shot().MeasureLead(p.Shot) > 0 {
			p.Shot = p.Shot.Next()
			intents[s].Fire = true
		}
	}
}

func (w *World) applyEvent(e Event) {
	if e.Seat >= MaxSeats && e.Kind != Pause && e.Kind != Resume {
		return
	}
	switch e.Kind {
	case Join:
		w.replacePlayer(e.Seat, e.Team)
	case Leave:
		if !w.keepsAbsentTanks() {
			w.removeTank(TankID(e.Seat))
		}
		if p := &w.Players[e.Seat]; p.Present {
			p.Present, p.ReconnectGraceTimer = false, w.Rules.ReconnectGraceDuration
		}
	case Return:
		p := &w.Players[e.Seat]
		p.Present, p.ReconnectGraceTimer = p.Seated, 0
	case Pause:
		if !w.Paused {
			w.Paused, w.PausedBy = true, e.Seat%MaxSeats
		}
	case Resume:
		w.Paused, w.PausedBy = false, 0
	}
}

// replacePlayer gives seat s to a new player, and removes what refers to the previous one.
func (w *World) replacePlayer(s Seat, team Team) {
	p := w.newPlayer(team, w.Players[s].Shot)
	if w.keepsAbsentTanks() && w.Tanks[s].State != Gone {
		p.Lives = w.Players[s].Lives
	} else {
		w.removeTank(TankID(s))
	}
	w.Players[s] = p
	w.removeMinesOf(TankID(s))
	for other := range w.Players {
		w.Players[other].Stats.KillsBySeat[s] = 0
	}
}

func (w *World) newPlayer(team Team, shot ShotNumber) Player {
	p := Player{Seated: true, Present: true, Team: team % Teams, Shot: max(shot, FirstShotNumber)}
	if w.isStarted() && w.Mode == Coop {
		p.Team = 0
	}
	if w.isStarted() && w.Mode.HasLives() && w.isEntryOpen() {
		p.Lives = w.Rules.Lives
	}
	return p
}

func (w *World) tickTankTimers() {
	for id := range w.Tanks {
		t := &w.Tanks[id]
		switch t.State {
		case Spawning:
			w.tickSpawnTimer(t)
		case Alive:
			t.Shield.countDown()
			t.Stun.countDown()
			t.Reload.countDown()
			t.FireBufferTimer.countDown()
			t.Boost.countDown()
			t.HitTimer.countDown()
		}
	}
}

// IsEnemy reports whether the enemy AI controls the tank, rather than a seat.
func (id TankID) IsEnemy() bool { return id >= MaxSeats }

// AreOpponents reports whether two tanks are on different sides.
func (w *World) AreOpponents(a, b TankID) bool {
	if a.IsEnemy() || b.IsEnemy() {
		return a.IsEnemy() != b.IsEnemy()
	}
	return a != b && (w.Mode.IsFreeForAll() || w.Players[a].Team != w.Players[b].Team)
}

// GetOpponent returns the team that t plays against.
func (t Team) GetOpponent() Team { return t ^ 1 }

// addBlast adds an explosion, replacing the oldest if w.Blasts is full.
func (w *World) addBlast(at Point, big bool) {
	oldest := &w.Blasts[0]
	for i := range w.Blasts {
		if w.Blasts[i].RemainingTime < oldest.RemainingTime {
			oldest = &w.Blasts[i]
		}
	}
	duration := w.Rules.SmallBlast
	if big {
		duration = w.Rules.BigBlast
	}
	*oldest = Blast{Position: at, Big: big, RemainingTime: max(duration, 1)}
}

// fadeTankEffects lets beams and hit flashes expire after the round has ended, and cancels lasers
// that have not fired.
func (w *World) fadeTankEffects() {
	for id := range w.Tanks {
		t := &w.Tanks[id]
		t.HitTimer.countDown()
		if t.LaserTimer > w.Rules.BeamDuration {
			t.LaserTimer = 0
		}
		t.LaserTimer.countDown()
	}
}

func (w *World) tickBlastTimers() {
	for i := range w.Blasts {
		if w.Blasts[i].RemainingTime.countDown() {
			w.Blasts[i] = Blast{}
		}
	}
}
