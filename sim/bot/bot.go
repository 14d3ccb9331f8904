package bot

import (
	"math/rand/v2"

	"tanks/sim"
)

// Bot controls one seat. It stores no frame numbers and validates its route on every call, so
// consecutive calls may pass unrelated worlds, as after a rollback.
type Bot struct {
	seat   sim.Seat
	id     sim.TankID
	params *skillParams
	random *rand.Rand

	planner     planner
	route       route
	replanTimer int // frames until the next route search
	idleTimer   int // remaining frames of deliberate inactivity

	lastPosition    sim.Point
	blockedFrames   int // consecutive frames of driving without moving
	detourTimer     int // remaining frames of driving toward detourDirection
	detourDirection sim.Direction

	preferredRange int8 // current preferred distance from a player target, in cells
	aimedFrames    int  // frames for which a target has been in the line of fire
	trackedShots   [len(sim.World{}.Shots)]trackedShot
	trackedBeams   [sim.MaxTanks]trackedBeam
	trackedMines   [sim.MaxMines]trackedMine

	stalemate stalemateDetector
	retreat   retreatPlan
}

// New returns a bot whose decisions depend only on seed and the worlds passed to Decide.
func New(seat sim.Seat, skill Skill, seed uint64) *Bot {
	return &Bot{
		seat: seat, id: sim.TankID(seat), params: &skillTable[min(skill, Hard)],
		random: rand.New(rand.NewPCG(seed, uint64(seat))),
	}
}

// Decide returns the intent for the next frame. Call it once per frame.
func (b *Bot) Decide(w *sim.World) sim.Intent {
	if b.seat >= sim.MaxSeats || w.Phase != sim.Playing || w.Paused || w.Tanks[b.seat].State != sim.Alive {
		b.replanTimer, b.detourTimer, b.blockedFrames, b.aimedFrames = 0, 0, 0, 0
		return sim.Intent{}
	}
	b.trackShots(w)
	b.trackBeams(w)
	b.trackMines(w)
	b.detectStalemate(w)
	if b.getTank(w).LaserTimer > 0 {
		return sim.Intent{}
	}
	intent := b.decideMovement(w)
	if attack, ok := b.decideAttack(w); ok {
		intent = attack
	}
	return b.avoidMines(w, b.avoidShots(w, intent))
}

func (b *Bot) getTank(w *sim.World) *sim.Tank { return &w.Tanks[b.seat] }

func (b *Bot) getTeam(w *sim.World) sim.Team { return w.Players[b.seat].Team }

// addJitter returns a random duration from n to about 1.5n, so that bots do not synchronize.
func (b *Bot) addJitter(n int) int { return n + b.random.IntN(n/2+2) }

func (b *Bot) samplePercent(percent int) bool { return b.random.IntN(100) < percent }
