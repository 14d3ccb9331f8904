package lockstep

import (
	"math"
	"time"
)

const (
	maxSlewRate   = 0.05 // as a fraction of the clock's rate
	slewGain      = 0.1  // the fraction of the offset that is corrected per frame
	stepThreshold = 4    // frames
	// minClockLead limits the lag behind the sequencer's clock, in frames. Any lag adds to the
	// frames for which the others must predict this peer. With half a frame, a peer on a LAN
	// acknowledges a packet before the sequencer's next tick.
	minClockLead = -0.5
)

// frameClock counts the frames that this peer issues. The sequencer's follows the caller's
// time. Every other peer slews its own to a target offset from the sequencer's.
type frameClock struct {
	frame        Frame // the newest issued
	nextTickAt   Time
	offsetFrames float64                 // the estimated lag behind the target; negative if ahead
	pendingStep  Frame                   // frames to add at the next tick
	isSynced     bool                    // since the last snapshot
	reachedAt    [inputBufferFrames]Time // the active time at which each recent frame was reached
}

// scheduleNextTick sets nextTickAt, and returns the number of frames to advance.
func (c *frameClock) scheduleNextTick(now Time) Frame {
	missed := (now - c.nextTickAt) / FrameTime
	frames := 1 + Frame(missed)
	frames, c.pendingStep = frames+c.pendingStep, 0
	slew := min(max(c.offsetFrames*slewGain, -maxSlewRate), maxSlewRate)
	c.offsetFrames -= slew
	c.nextTickAt += missed*FrameTime + time.Duration(float64(FrameTime)*(1-slew))
	return frames
}

func (c *frameClock) advanceFrames(frames, limit Frame, activeTime Time) {
	for last := min(c.frame+frames, limit); c.frame < last; {
		c.frame++
		c.reachedAt[c.frame%inputBufferFrames] = activeTime
	}
}

// slewToFrame records that the clock should read target at now. Small offsets are smoothed and
// slewed; a lag above stepThreshold is corrected in one step.
func (c *frameClock) slewToFrame(target float64, now Time) {
	offset := target - (float64(c.frame+c.pendingStep+1) - toFrames(c.nextTickAt-now))
	if deviation := offset - c.offsetFrames; !c.isSynced || math.Abs(deviation) > stepThreshold {
		c.offsetFrames = offset
	} else {
		c.offsetFrames += deviation / 4
	}
	// Before the first synchronization a step is invisible, and slewing would make inputs late.
	if c.offsetFrames > stepThreshold || !c.isSynced && c.offsetFrames > 0 {
		frames := math.Round(c.offsetFrames)
		c.pendingStep += Frame(frames)
		c.offsetFrames -= frames
	}
	c.isSynced = true
}

// resetSync discards the measured offset.
func (c *frameClock) resetSync() { c.offsetFrames, c.pendingStep, c.isSynced = 0, 0, false }

// getTimeSinceFrame returns the active time since the clock reached frame, or false if it has not.
func (c *frameClock) getTimeSinceFrame(frame Frame, activeTime Time) (time.Duration, bool) {
	return activeTime - c.reachedAt[frame%inputBufferFrames], frame <= c.frame
}

func toFrames(d time.Duration) float64 { return float64(d) / float64(FrameTime) }

// syncClock adjusts the clock so that local inputs reach the sequencer before they are due.
// peer is the upstream peer, and remoteFrame is its clock in the packet just received.
func (n *Node) syncClock(peer *peerState, remoteFrame Frame) {
	oneWay := toFrames(peer.getRoundTrip() / 2)
	remoteClock := float64(remoteFrame) + oneWay
	// The last frame of a turn is due one turn and one frame after it is issued. margin leaves
	// time for retransmissions, and grows with the link's gaps.
	margin := 1.5 + min(toFrames(peer.getGapExcess()), oneWay, 3)
	lead := max(oneWay+margin-float64(n.position.Length+1), minClockLead)
	if n.canMeetDeadlines {
		n.clock.slewToFrame(remoteClock+lead, n.now)
		return
	}
	// An old snapshot limits the clock until the missed turns have executed.
	n.clock.resetSync()
	n.clock.slewToFrame(remoteClock+lead, n.now)
	n.canMeetDeadlines = peer.id == n.epoch.Sequencer && peer.commitFrame-n.position.Frame <= MaxTurnLength
}
