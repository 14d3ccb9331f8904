package match

import (
	"fmt"
	"time"

	"tanks/transport/lockstep"
)

// steeringMask selects the Move of a sim.Input. The shot number also changes under autofire.
const steeringMask lockstep.Input = 0x0f

// isUserAction is false for the commands that the program issues by itself.
func (kind commandKind) isUserAction() bool {
	return kind != commandAdmit && kind != commandReportTakeover && kind != commandReportDesync
}

// recordUserCommand adds to the group's weight, so that a merge keeps a lobby that was in use.
func (sm *stateMachine) recordUserCommand(e lockstep.Event) {
	var c command
	if e.Kind == lockstep.CommandEvent && lockstep.Unmarshal(e.Body, &c) == nil && c.Kind.isUserAction() {
		if m := sm.state.findIssuer(e.Peer, c); m != nil {
			sm.node.RecordActivity(sm.state.selectSeats(func(t seat) bool { return t.Peer == m.getID() }))
		}
	}
}

func (sm *stateMachine) HandleRollback(frameCount lockstep.Frame) {
	sm.options.Logger.Warn("a merge discarded executed frames", "count", frameCount)
	duration := (time.Duration(frameCount) * lockstep.FrameTime).Round(time.Second)
	text := fmt.Sprintf("Reconnected. The other group's game replaces your last %v.", duration)
	sm.options.postNotice(text)
	for _, c := range sm.clients {
		c.options.postNotice(text)
	}
}
