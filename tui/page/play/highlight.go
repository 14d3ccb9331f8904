package play

import (
	"time"

	"tanks/sim"
	"tanks/transport/lockstep"
	"tanks/transport/match"
	"tanks/tui/arena"
)

const (
	// highlightDelay leaves time to see the round end at normal speed.
	highlightDelay = sim.FramesPerSecond
	// highlightSlowdown is the ratio of the playback time to the recorded time.
	highlightSlowdown = 2.5
	highlightEnd      = highlightDelay + sim.Frame(match.HighlightFrames*highlightSlowdown)
)

// highlightPlayer shows the last kill or score of a round in slow motion.
type highlightPlayer struct {
	source  *match.Highlight
	worlds  []sim.World
	caption string
	seat    sim.Seat // the camera's target
}

// loadHighlight simulates view.Highlight, unless it is already loaded.
func (p *highlightPlayer) loadHighlight(view *match.View) {
	if p.source == view.Highlight {
		return
	}
	*p = highlightPlayer{source: view.Highlight, worlds: view.Highlight.BuildWorlds()}
	for i := range p.worlds {
		if w := &p.worlds[i]; w.Frame == p.source.EventFrame {
			p.caption, p.seat = describeEvent(&p.worlds[max(i-1, 0)], w, view)
		}
	}
	for i := range p.worlds {
		p.worlds[i].Phase, p.worlds[i].Paused, p.worlds[i].RestartTimer = sim.Playing, false, 0 // their banners would hide the event
	}
}

// describeEvent returns the caption for the step from before to after, and the player to follow.
func describeEvent(before, after *sim.World, view *match.View) (caption string, subject sim.Seat) {
	for seat := range sim.Seat(sim.MaxSeats) {
		if after.Players[seat].Captures > before.Players[seat].Captures {
			return "FINAL SCORE by " + view.Seats[seat].Name, seat
		}
	}
	for seat := range sim.Seat(sim.MaxSeats) {
		switch death := after.Players[seat].LastDeath; {
		case !death.Exists || death.Frame != after.Frame:
		case death.Killer.IsEnemy() || sim.Seat(death.Killer) == seat:
			return "FINAL KILL: " + view.Seats[seat].Name + " is destroyed", seat
		default:
			return "FINAL KILL: " + view.Seats[death.Killer].Name + " ► " + view.Seats[seat].Name, seat
		}
	}
	return "FINAL SCORE", 0
}

// fillScene replaces the worlds of scene with those at the playback position of view.
func (p *highlightPlayer) fillScene(scene *arena.Scene, view *match.View) {
	p.loadHighlight(view)
	// The predicted frame advances evenly, and the confirmed frame by whole turns.
	endFrame := view.Confirmed.Frame - view.Confirmed.PhaseAge
	age := float64(max(view.Predicted.Frame, view.Confirmed.Frame)-endFrame) + min(float64(time.Since(view.PredictedAt))/float64(lockstep.FrameTime), 1)
	lastIndex := len(p.worlds) - 1
	position := min(max(age-highlightDelay, 0)/highlightSlowdown, float64(lastIndex))
	index := int(position)
	scene.Confirmed, scene.Predicted, scene.Next = &p.worlds[index], &p.worlds[index], &p.worlds[min(index+1, lastIndex)]
	scene.InterpolationFactor = position - float64(index)
	scene.LocalSeats, scene.FollowedSeat, scene.Notice = nil, p.seat, p.caption
}
