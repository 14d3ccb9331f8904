package sim

import (
	"math"

	"tanks/sim/fixed"
)

// getWaveScaling returns the WaveScaling for the number of present players.
func (w *World) getWaveScaling() *WaveScaling {
	presentCount := 0
	for s := range w.Players {
		if w.Players[s].Present {
			presentCount++
		}
	}
	return &w.Rules.WaveScalings[max(presentCount, 1)-1]
}

// updateWaveTotal sets Wave.Total and BossArmor from the player count. It is not called after the countdown, so
// late joiners raise the spawn rate but not the total.
func (w *World) updateWaveTotal() {
	w.Wave.Total = uint16(int(w.Wave.Length) * int(w.getWaveScaling().SizePercent) / 100)
	w.Wave.BossArmor = 0
	if w.Rules.HasBoss && w.Wave.Length > 0 {
		armor := int(w.Rules.TankSpecs[Boss].Armor) * int(w.getWaveScaling().BossArmorPercent) / 100
		w.Wave.BossArmor = uint8(min(max(armor, 1), math.MaxUint8))
		incrementCounter(&w.Wave.Total)
	}
}

func (w *World) countActiveEnemies() (n int) {
	for id := MaxSeats; id < MaxTanks; id++ {
		if w.Tanks[id].State != Gone {
			n++
		}
	}
	return n
}

// CountRemainingEnemies returns the number of active and unspawned enemies.
func (w *World) CountRemainingEnemies() int {
	return max(int(w.Wave.Total)-int(w.Wave.SpawnedCount), 0) + w.countActiveEnemies()
}

func (w *World) spawnEnemies() {
	wave := &w.Wave
	if w.Mode != Coop || wave.SpawnedCount >= wave.Total || wave.Length == 0 {
		return
	}
	if w.countActiveEnemies() >= int(w.getWaveScaling().MaxActive) {
		return // SpawnTimer is suspended, so a kill is always followed by a full interval
	}
	if wave.SpawnTimer.countDown(); wave.SpawnTimer > 0 {
		return
	}
	id := TankID(MaxSeats)
	for w.Tanks[id].State != Gone {
		id++
	}
	spawns, spawnedCount := w.EnemySpawns.All(), int(wave.SpawnedCount)
	kind := wave.Kinds[spawnedCount%int(wave.Length)]
	if wave.BossArmor > 0 && wave.SpawnedCount == wave.Total-1 {
		kind = Boss
	}
	if !w.spawnTank(id, kind, spawns[spawnedCount%len(spawns)]) {
		wave.SpawnTimer = w.Rules.SpawnRetryInterval
		return
	}
	if kind == Boss {
		w.Tanks[id].Armor = wave.BossArmor
		w.appendFeedEntry(FeedEntry{Kind: BossArrived, Actor: id, ActorKind: Boss})
	}
	wave.SpawnedCount++
	wave.SpawnTimer = w.getWaveScaling().Interval
	carrierOffset, carrierInterval := int(wave.SpawnedCount)-int(w.Rules.FirstCarrier), int(w.Rules.CarrierInterval)
	w.Tanks[id].Carrier = carrierOffset >= 0 && carrierInterval > 0 && carrierOffset%carrierInterval == 0
}

func (w *World) steerEnemies(intents *tankIntents) {
	if w.Freeze > 0 {
		w.Freeze--
		return
	}
	for id := TankID(MaxSeats); id < MaxTanks; id++ {
		if w.Tanks[id].State == Alive {
			intents[id] = w.decideEnemyIntent(id)
		}
	}
}

// decideEnemyIntent is the enemy AI. It does no pathfinding: the tank drives straight and picks a
// new direction, biased toward its target, at random or when blocked.
func (w *World) decideEnemyIntent(id TankID) Intent {
	t, r := &w.Tanks[id], &w.AIRandom
	spec := &w.Rules.TankSpecs[t.Kind]
	if t.WanderTimer > 0 {
		t.WanderTimer--
	} else {
		t.ChaseTimer.countDown()
	}
	if t.Reload == 0 && spec.AimedFireChance > 0 && spec.AimedFireChance.sampleBool(r) {
		if d, visible := w.findVisiblePlayer(t); visible {
			return Intent{Move: Drive(d), Fire: true}
		}
	}

	intent := Intent{Move: Drive(t.Facing), Fire: t.Reload == 0 && spec.RandomFireChance.sampleBool(r)}
	switch {
	case t.Moving:
		atJunction := t.Position.MeasureDistance(t.Position.ToCell().ToPoint()) <= spec.Speed/2
		if atJunction && w.Rules.JunctionTurnChance.sampleBool(r) {
			intent.Move = Drive(w.pickEnemyDirection(id))
		}
	case w.Rules.BlockedTurnChance.sampleBool(r):
		ahead := w.Field.GetTerrainsUnder(t.Position.GetBox().Sweep(t.Facing, 1))
		if ahead&StopsTanks == 1<<Brick && spec.BreachChance.sampleBool(r) {
			intent.Fire = true
		} else {
			intent.Move = Drive(w.pickEnemyDirection(id))
		}
	}
	return intent
}

// findVisiblePlayer returns the direction of a player in t's line of fire, if there is one.
func (w *World) findVisiblePlayer(t *Tank) (Direction, bool) {
	for s := range TankID(MaxSeats) {
		player := &w.Tanks[s]
		if player.State != Alive {
			continue
		}
		d, side := t.Position.GetDirectionTo(player.Position)
		distance := t.Position.MeasureAhead(d, player.Position)
		if t.Position.MeasureAhead(side, player.Position) <= fixed.Half && distance <= w.Rules.SightRange && !w.IsHidden(s) &&
			w.Field.MeasureClearance(t.Position.GetBox(), d, distance-fixed.One, StopsShots) >= distance-fixed.One {
			return d, true
		}
	}
	return 0, false
}

func (w *World) pickEnemyDirection(id TankID) Direction {
	t, r := &w.Tanks[id], &w.AIRandom
	goal, distance := w.findNearestOpponent(id, t.Position)
	if base := &w.Bases[0]; t.ChaseTimer == 0 && base.Exists {
		goal, distance = base.Position.ToPoint(), 0
	}
	if t.WanderTimer > 0 || distance == maxDistance || !w.Rules.TankSpecs[t.Kind].SeekChance.sampleBool(r) {
		return Direction(randomInt(r, 4))
	}
	// The probability of each axis is proportional to the distance along it.
	major, minor := t.Position.GetDirectionTo(goal)
	if randomInt(r, int(t.Position.MeasureDistance(goal))) < int(t.Position.MeasureAhead(minor, goal)) {
		return minor
	}
	return major
}
