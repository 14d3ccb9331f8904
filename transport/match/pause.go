package match

import (
	"time"

	"tanks/sim"
)

// maxPauseFrames caps a pause while the match has more than one member.
const maxPauseFrames = 60 * sim.FramesPerSecond

// expirePause advances the pause timer by one frame. It appends a Resume event if the player
// who paused has left or the pause has lasted maxPauseFrames. It must run before
// appendSeatEvents, which clears seat.JoinPending.
func (s *replicatedState) expirePause(events []sim.Event) []sim.Event {
	isAlone := len(s.Members) == 1 || s.isOnServer() && len(s.Members) == 2
	if !s.world.Paused || isAlone {
		s.PausedFrames = 0
	} else {
		s.PausedFrames++
	}
	owner := s.Seats[s.world.PausedBy]
	isOwnerGone := !s.isOccupied(owner) || owner.Bot || owner.JoinPending
	if s.world.Paused && (isOwnerGone || s.PausedFrames >= maxPauseFrames) {
		return append(events, newPauseEvent(s.world.PausedBy, false))
	}
	return events
}

// getPauseRemaining returns the time until the pause reaches its cap, or 0 if
// no capped pause is running.
func (s *replicatedState) getPauseRemaining() time.Duration {
	if !s.world.Paused || s.PausedFrames == 0 {
		return 0
	}
	return time.Duration(maxPauseFrames-min(s.PausedFrames, maxPauseFrames)) * time.Second / sim.FramesPerSecond
}
