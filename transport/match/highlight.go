package match

import (
	"slices"

	"tanks/sim"
)

const (
	// HighlightLeadFrames and highlightTailFrames are the lengths of a Highlight before and after its event.
	HighlightLeadFrames = 24
	highlightTailFrames = 10
	// HighlightFrames is the greatest number of steps in a Highlight.
	HighlightFrames = HighlightLeadFrames + highlightTailFrames
)

// Highlight is an immutable recording of the confirmed world around a kill or a team's score.
type Highlight struct {
	// EventFrame is World.Frame after the step in which the event occurred.
	EventFrame sim.Frame

	keyframe sim.World
	steps    []recordedStep
}

type recordedStep struct {
	inputs sim.Inputs
	events []sim.Event
}

// BuildWorlds simulates the recording, and returns the world after each step.
func (h *Highlight) BuildWorlds() (worlds []sim.World) {
	w := h.keyframe
	for _, step := range h.steps {
		if w.Step(step.inputs, step.events...); w.Frame+HighlightLeadFrames > h.EventFrame {
			worlds = append(worlds, w)
		}
	}
	return worlds
}

// highlightRecorder keeps the latest Highlight of a versus round. Each peer derives it from the
// committed turns, so it is not replicated, and a peer that has just joined has none.
type highlightRecorder struct {
	round int
	// previous and current are consecutive segments of at most HighlightFrames steps.
	previous, current Highlight
	pendingFrame      sim.Frame // of an event whose tail is being recorded, or 0
	latest            *Highlight
}

// stepWorld advances the world of s by one frame, and records that.
func (r *highlightRecorder) stepWorld(s *replicatedState, in sim.Inputs, events []sim.Event) {
	w := &s.world
	if r.round != s.Round {
		*r = highlightRecorder{round: s.Round}
	}
	if len(r.current.steps) == HighlightFrames {
		r.previous, r.current = r.current, Highlight{steps: r.previous.steps[:0]}
	}
	if len(r.current.steps) == 0 {
		r.current.keyframe = *w
	}
	r.current.steps = append(r.current.steps, recordedStep{in, events})
	deathCount, teamScores := w.DeathCount, w.TeamScores
	w.Step(in, events...)
	switch {
	case w.Mode == sim.Coop:
	case w.DeathCount != deathCount || w.TeamScores != teamScores:
		r.pendingFrame = w.Frame
	case r.pendingFrame != 0 && w.Frame == r.pendingFrame+highlightTailFrames:
		r.latest = &Highlight{r.pendingFrame, r.current.keyframe, slices.Concat(r.previous.steps, r.current.steps)}
		if r.pendingFrame = 0; len(r.previous.steps) > 0 {
			r.latest.keyframe = r.previous.keyframe
		}
	}
}
