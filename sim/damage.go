package sim

import "math"

// Cause is the source of damage to a tank.
type Cause uint8

const (
	ByShot     Cause = iota
	ByRicochet       // a shot that has bounced
	ByMine
	ByLaser
	ByGrenade
	ByZone       // outside the safe area in Survival
	ByDisconnect // absent from Survival for Rules.ReconnectGraceDuration

	causeCount = iota
)

// attack identifies who causes damage, and how.
type attack struct {
	attacker     TankID
	attackerKind Kind
	cause        Cause
}

// canHit reports whether attacker's shots and beams collide with target. Enemies shoot through each
// other.
func canHit(attacker, target TankID) bool {
	return attacker != target && !(attacker.IsEnemy() && target.IsEnemy())
}

// hitTank applies a to tank id, subject to its shield and team, and reports whether it was damaged.
func (w *World) hitTank(id TankID, a attack) bool {
	t := &w.Tanks[id]
	if t.State != Alive || t.Shield > 0 {
		return false
	}
	if !w.AreOpponents(a.attacker, id) {
		if t.Stun == 0 { // extending it would let a teammate stun the tank indefinitely
			t.Stun = w.Rules.Stun
		}
		return false
	}
	w.damageTank(id, a)
	if t.State == Alive && !id.IsEnemy() {
		t.Shield = w.Rules.HitShield
	}
	return true
}

// damageTank reduces the armor of tank id, and destroys it if none remains.
func (w *World) damageTank(id TankID, a attack) {
	t, damage := &w.Tanks[id], max(w.Rules.Damage[a.cause], 1)
	if t.Armor <= damage {
		w.destroyTank(id, a)
		return
	}
	t.Armor, t.HitTimer = t.Armor-damage, w.Rules.HitFlashDuration
	if t.Kind == Boss || !id.IsEnemy() && w.hasStats() {
		w.appendHitEntry(FeedEntry{
			Kind: TankHit, Actor: a.attacker, ActorKind: a.attackerKind, Victim: id, VictimKind: t.Kind,
			Cause: a.cause, Count: uint16(t.Armor),
		})
	}
}

func (w *World) destroyTank(id TankID, a attack) {
	t := w.Tanks[id]
	w.Kills++
	w.addBlast(t.Position.GetCenter(), true)
	entry := FeedEntry{Kind: TankDestroyed, Actor: a.attacker, ActorKind: a.attackerKind, Victim: id, VictimKind: t.Kind}
	if w.hasStats() {
		entry.Cause = a.cause
	}
	w.appendFeedEntry(entry)
	w.recordKill(id, t.Position, a)
	w.removeTank(id)
	if t.Carrier {
		w.spawnDrop()
	}
	if !a.attacker.IsEnemy() {
		killer := &w.Players[a.attacker]
		incrementCounter(&killer.Kills)
		incrementCounter(&killer.KillsByKind[t.Kind])
		w.awardPoints(Seat(a.attacker), w.Rules.TankSpecs[t.Kind].Points)
	}
	if !id.IsEnemy() {
		p := &w.Players[id]
		incrementCounter(&p.Deaths)
		p.Stars, p.RespawnTimer = 0, w.Rules.RespawnDelay
		p.Lives -= min(p.Lives, 1)
	}
}

// incrementCounter adds one to *n, saturating.
func incrementCounter[T ~uint8 | ~uint16](n *T) { *n = max(*n, *n+1) }

// addScore adds points to *score, saturating.
func addScore(score *int32, points int32) { *score += min(points, math.MaxInt32-*score) }

func (w *World) awardPoints(s Seat, points int32) {
	p := &w.Players[s]
	previousScore := p.Score
	addScore(&p.Score, points)
	if interval := w.Rules.ExtraLifeInterval; w.Mode == Coop && interval > 0 && p.Score/interval > previousScore/interval {
		p.addLife()
	}
}

func (p *Player) addLife() { p.Lives = min(p.Lives+1, MaxLives) }
