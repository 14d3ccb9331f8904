// Package viewer holds the page that plays a replay, with a timeline for seeking.
package viewer

import (
	"slices"
	"time"

	"tanks/sim"
	"tanks/sim/replay"
	"tanks/tui/arena"
	"tanks/tui/ui"
)

const (
	framesPerSecond = sim.FramesPerSecond
	// redrawInterval is half a frame, so that slow motion is smooth.
	redrawInterval = time.Second / (2 * framesPerSecond)
	// maxElapsedTime bounds one update, so that a suspended process skips no part of the match.
	maxElapsedTime = time.Second / 4
	// killLeadFrames is how long before a kill a seek to it lands.
	killLeadFrames = 2 * framesPerSecond

	normalSpeedIndex = 2
)

var speeds = [...]float64{0.25, 0.5, 1, 2, 4, 8, 16}

// Viewer is the page that plays one replay.
type Viewer struct {
	*ui.Page
	getRenderMode func() arena.RenderMode
	replay        *replay.Replay
	player        *replay.Player
	renderer      *arena.Renderer

	isPaused      bool
	speedIndex    int
	frameFraction float64   // progress toward the next frame, in [0, 1)
	updatedAt     time.Time // zero while playback is stopped
	redrawTimer   *time.Timer
	followedSeat  sim.Seat
	isHelpVisible bool
	scene         *arena.Scene
}

// Open starts playing recording. getRenderMode is called for each frame.
func Open(stack *ui.Stack, recording *replay.Replay, getRenderMode func() arena.RenderMode) *Viewer {
	v := &Viewer{
		getRenderMode: getRenderMode, replay: recording, player: recording.Play(),
		renderer: arena.NewRenderer(getRenderMode()), speedIndex: normalSpeedIndex,
		redrawTimer: time.AfterFunc(redrawInterval, stack.Redraw),
	}
	v.Page = stack.NewPage(v.draw, v.handleKey)
	v.OnUpdate, v.OnMouse = v.update, v.handleMouse
	v.Page.Open()
	return v
}

func (v *Viewer) isAtEnd() bool { return v.player.GetPosition() == v.replay.Length }

func (v *Viewer) update() {
	v.advancePlayback()
	v.renderer.SetMode(v.getRenderMode())
	v.scene = v.buildScene()
}

// advancePlayback runs the frames that are due since the last update, and schedules the next update.
func (v *Viewer) advancePlayback() {
	if v.isPaused || v.isAtEnd() {
		v.updatedAt, v.frameFraction = time.Time{}, 0
		return
	}
	now := time.Now()
	if !v.updatedAt.IsZero() {
		v.frameFraction += min(now.Sub(v.updatedAt), maxElapsedTime).Seconds() * framesPerSecond * speeds[v.speedIndex]
	}
	v.updatedAt = now
	for ; v.frameFraction >= 1; v.frameFraction-- {
		v.player.Step()
	}
	v.redrawTimer.Reset(redrawInterval)
}

func (v *Viewer) buildScene() *arena.Scene {
	player := v.player
	scene := &arena.Scene{Confirmed: &player.World, Title: player.Title, FollowedSeat: v.followedSeat, Hints: keyHints}
	for seat, name := range player.Names {
		scene.Seats[seat] = arena.SeatInfo{Name: name, Color: arena.ColorIndex(seat)}
	}
	if v.frameFraction > 0 {
		next := *player
		// Positions are discontinuous across a snapshot, so they cannot be interpolated.
		if next.Step(); next.World.PhaseAge == player.World.PhaseAge+1 {
			scene.Next, scene.InterpolationFactor = &next.World, v.frameFraction
		}
	}
	switch {
	case player.Err() != nil:
		scene.Notice = "This replay does not match its hashes"
	case v.isAtEnd() && !v.replay.Ended:
		scene.Notice = "The recording was cut off here"
	case v.isAtEnd():
		scene.Notice = "The end: space plays it again"
	}
	if v.isHelpVisible {
		scene.Overlay = helpLines
	}
	return scene
}

func (v *Viewer) draw(r ui.Region) {
	field, _ := r.SplitRows(1)
	if field.GetHeight() < arena.MinHeight {
		field = r // the timeline covers the last row
	}
	v.renderer.Draw(r.Screen, field.Bounds, v.scene)
	v.drawTimeline(r)
}

// seekToFrame clamps frame to the replay.
func (v *Viewer) seekToFrame(frame int) {
	v.player.Seek(sim.Frame(max(0, frame)))
	v.frameFraction = 0
}

// seekToMarker seeks to leadFrames before the next or the previous of markers, which are sorted.
func (v *Viewer) seekToMarker(markers []sim.Frame, leadFrames sim.Frame, isForward bool) {
	position := v.player.GetPosition() + leadFrames
	if isForward {
		if i, _ := slices.BinarySearch(markers, position+1); i < len(markers) {
			v.seekToFrame(int(markers[i] - leadFrames))
		}
		return
	}
	// Markers in the last second are skipped. Otherwise repeated seeks during playback would return to the same one.
	i, _ := slices.BinarySearch(markers, position-min(position, framesPerSecond))
	if i == 0 {
		v.seekToFrame(0)
		return
	}
	v.seekToFrame(int(markers[i-1]) - int(leadFrames))
}

func (v *Viewer) followNextSeat() {
	for range sim.MaxSeats {
		if v.followedSeat = (v.followedSeat + 1) % sim.MaxSeats; arena.CanFollow(&v.player.World, v.followedSeat) {
			return
		}
	}
}
