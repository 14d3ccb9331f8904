package match

import (
	"tanks/sim"
	"tanks/transport/lockstep"
)

// statsCollector measures the stalls, pauses and late inputs of this peer.
type statsCollector struct {
	Stats
	// When the predicted and the confirmed world last advanced; 0 outside play.
	issuedAt, confirmedAt lockstep.Time
}

// recordIssuedFrame records that the predicted world advanced at now.
func (m *statsCollector) recordIssuedFrame(now lockstep.Time, playing bool) {
	if !playing || !m.Started {
		m.issuedAt = 0
		return
	}
	wait := now - m.issuedAt - lockstep.FrameTime
	if missed := int(wait.Round(lockstep.FrameTime) / lockstep.FrameTime); missed > 0 && m.issuedAt != 0 {
		m.StalledFrames += missed
		m.LongestStall = max(m.LongestStall, wait)
	}
	m.issuedAt = now
}

// recordConfirmedFrame records that the confirmed world advanced at now. isLate means that a
// local input missed the frame.
func (m *statsCollector) recordConfirmedFrame(now lockstep.Time, w *sim.World, isLate bool) {
	if w.Phase == sim.Countdown && (!m.Started || w.Frame == 1) {
		m.confirmedAt = 0
		return
	}
	m.Started = true
	if m.confirmedAt != 0 {
		m.LongestPause = max(m.LongestPause, now-m.confirmedAt)
	}
	m.confirmedAt = now
	if isLate {
		m.LateInputs++
	}
}
