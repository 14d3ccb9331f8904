package controls

import (
	"tanks/sim"
	"tanks/sim/fixed"
	"tanks/tui/terminal"
)

const (
	// turnBufferFrames (about 150 ms) is how long a blocked turn stays buffered.
	turnBufferFrames = 5
	// keyRepeatFrames exceeds the key auto-repeat interval and is less than the interval between
	// two separate presses.
	keyRepeatFrames = 3
)

// inputState is one player's key state. It contains no pointers, so PeekIntent can advance a
// copy.
type inputState struct {
	// presses holds the last press of each direction; the highest sequenceNumber is the latest.
	presses    [4]keyPress
	pressCount int
	// pendingMove has not been consumed yet. It lasts one frame even if its key is already
	// released.
	pendingMove sim.Move
	// previousMove is the last frame's move. turnBufferTimer counts down from turnBufferFrames.
	previousMove    sim.Move
	turnBufferTimer int

	fireKey       terminal.Key
	isFirePending bool
	isAutofireOn  bool
	// keyRepeatTimer counts down the frames in which a fire press counts as an auto-repeat.
	keyRepeatTimer int
}

type keyPress struct {
	key            terminal.Key
	sequenceNumber int // 0 if the direction is inactive
}

func (s *inputState) pressDirection(direction sim.Direction, key terminal.Key) {
	if latest, ok := s.getLatestDirection(); !ok || latest != direction {
		s.pendingMove, s.turnBufferTimer = sim.Drive(direction), turnBufferFrames
	}
	s.pressCount++
	s.presses[direction] = keyPress{key, s.pressCount}
}

func (s *inputState) faceDirection(direction sim.Direction) {
	s.clearDirections()
	s.pendingMove = sim.Face(direction)
}

func (s *inputState) clearDirections() { s.presses, s.turnBufferTimer = [4]keyPress{}, 0 }

func (s *inputState) pressFire(key terminal.Key, togglesAutofire bool) {
	if !togglesAutofire {
		s.fireKey, s.isFirePending = key, true
		return
	}
	s.isAutofireOn = !s.isAutofireOn || s.keyRepeatTimer > 0
	s.keyRepeatTimer = keyRepeatFrames
}

func (s *inputState) getLatestDirection() (latest sim.Direction, ok bool) {
	for direction, p := range s.presses {
		if p.sequenceNumber > s.presses[latest].sequenceNumber {
			latest = sim.Direction(direction)
		}
	}
	return latest, s.presses[latest].sequenceNumber > 0
}

// advanceFrame returns the intent for the frame after w and updates the timers. keyboard is
// nil in the latched scheme.
func (s *inputState) advanceFrame(w *sim.World, seat sim.Seat, keyboard Keyboard) sim.Intent {
	if w.Tanks[seat].State == sim.Gone {
		// The respawned tank must not inherit movement or autofire, which could hit the base.
		s.isAutofireOn = false
		if keyboard == nil {
			s.clearDirections()
		}
	}
	move := s.pendingMove
	if keyboard != nil {
		for i, p := range s.presses {
			if p.sequenceNumber > 0 && !keyboard.IsKeyHeld(p.key) {
				s.presses[i] = keyPress{}
			}
		}
	}
	switch direction, isDriving := s.getLatestDirection(); {
	case isDriving && keyboard == nil:
		move = s.getLatchedMove(w, seat, direction)
	case isDriving && move == sim.Stay:
		move = sim.Drive(direction)
	}
	isContinuousFire := s.isAutofireOn || keyboard != nil && keyboard.IsKeyHeld(s.fireKey)
	// Auto-repeat is faster than confirmation on a high-latency link, so at most one shot is
	// buffered.
	isFireBuffered := w.Tanks[seat].FireBufferTimer > 1
	intent := sim.Intent{Move: move, Fire: s.isFirePending && !isFireBuffered || isContinuousFire && w.CanFire(seat)}
	s.previousMove, s.pendingMove, s.isFirePending = move, sim.Stay, s.isFirePending && !intent.Fire
	s.turnBufferTimer, s.keyRepeatTimer = max(s.turnBufferTimer-1, 0), max(s.keyRepeatTimer-1, 0)
	return intent
}

// getLatchedMove returns the move for the requested direction. If that is blocked, it
// continues previousMove toward an opening within turnBufferTimer frames, or else clears the
// latch. Only terrain blocks, since another tank may move.
func (s *inputState) getLatchedMove(w *sim.World, seat sim.Seat, requested sim.Direction) sim.Move {
	tank := &w.Tanks[seat]
	if isPassable(w, tank.Position, requested) {
		return sim.Drive(requested)
	}
	if heading, _ := s.previousMove.Direction(); s.previousMove.IsDriving() && heading.IsVertical() != requested.IsVertical() {
		speed := w.Rules.TankSpecs[tank.Kind].Speed
		origin, clearance := w.MeasureClearance(seat, heading, speed*fixed.Num(s.turnBufferTimer))
		for distance := clearance; distance > 0; distance -= speed {
			if isPassable(w, origin.Translate(heading, distance), requested) {
				return s.previousMove
			}
		}
	}
	s.clearDirections()
	return sim.Drive(requested) // rotates the tank to face the wall
}

// isPassable reports whether the terrain lets a tank at position move in direction d.
func isPassable(w *sim.World, position sim.Point, d sim.Direction) bool {
	return w.Field.MeasureClearance(position.SnapToLane(d).GetBox(), d, 1, sim.StopsTanks) > 0
}
