package viewer

import (
	"bytes"
	"image"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"tanks/sim"
	"tanks/sim/replay"
	"tanks/tui/arena"
	"tanks/tui/internal/pagetest"
)

const (
	frameCount       = 200 * framesPerSecond
	secondRoundFrame = 100 * framesPerSecond
	killFrame        = 50 * framesPerSecond
)

// buildReplay returns two rounds with no players, and one kill marker.
func buildReplay(t *testing.T) *replay.Replay {
	var file bytes.Buffer
	writer, world := replay.NewWriter(&file), new(sim.World)
	for frame := range frameCount {
		if frame%secondRoundFrame == 0 {
			world.Start(sim.Round{Mode: sim.Deathmatch})
			writer.WriteSnapshot(world, "Yard")
		}
		world.Step(sim.Inputs{})
		writer.WriteFrame(sim.Inputs{}, nil, world)
	}
	writer.WriteEnd(replay.Stats{})
	recording, err := replay.Read(&file)
	if err != nil {
		t.Fatal(err)
	}
	recording.Kills = []sim.Frame{killFrame}
	return recording
}

func runViewerTest(t *testing.T, test func(*testing.T, *pagetest.Harness, *Viewer)) {
	synctest.Test(t, func(t *testing.T) {
		h := pagetest.NewHarness(t)
		v := Open(h.Stack, buildReplay(t), func() arena.RenderMode { return arena.RenderMode{ASCIIOnly: true} })
		h.Render()
		test(t, h, v)
	})
}

// advanceTime renders at the rate of a slow terminal.
func advanceTime(h *pagetest.Harness, duration time.Duration) {
	const renderInterval = time.Second / 8
	for range duration / renderInterval {
		time.Sleep(renderInterval)
		h.Render()
	}
}

func TestPlaybackSpeeds(t *testing.T) {
	runViewerTest(t, func(t *testing.T, h *pagetest.Harness, v *Viewer) {
		h.PressKeys("----")
		for _, expected := range []sim.Frame{15, 30, 60, 120, 240, 480, 960, 960} {
			start := v.player.GetPosition()
			advanceTime(h, 2*time.Second)
			if actual := v.player.GetPosition() - start; actual != expected {
				t.Errorf("speed %v played %d frames in 2 s, expected %d", speeds[v.speedIndex], actual, expected)
			}
			h.PressKeys("↑")
		}
	})
}

func TestSeekKeys(t *testing.T) {
	runViewerTest(t, func(t *testing.T, h *pagetest.Harness, v *Viewer) {
		const beforeKill = killFrame - killLeadFrames
		for i, step := range []struct {
			key      string
			expected sim.Frame
		}{
			{",", 0}, {".", 1}, {".", 2}, {",", 1}, {"→", 151}, {"⤓", 1951}, {"H", 1801},
			{"]", secondRoundFrame}, {"]", secondRoundFrame}, {"[", 0}, {"n", beforeKill}, {"n", beforeKill},
			{"9", frameCount * 9 / 10}, {"p", beforeKill}, {"p", 0},
			{"⇥", frameCount}, {".", frameCount}, {",", frameCount - 1}, {"⇤", 0}, {"⤒", 0},
		} {
			if h.PressKeys(step.key); v.player.GetPosition() != step.expected || v.player.World.Frame != step.expected {
				t.Fatalf("step %d (%s): position is %d, expected %d", i, step.key, v.player.GetPosition(), step.expected)
			}
		}
		if h.PressKeys("?⎋"); !v.IsOnTop() {
			t.Error("closing the help closed the viewer")
		}
		if h.PressKeys("q"); v.IsOnTop() {
			t.Error("q did not close the viewer")
		}
	})
}

func TestRedrawsAreRequestedOnlyDuringPlayback(t *testing.T) {
	runViewerTest(t, func(t *testing.T, h *pagetest.Harness, v *Viewer) {
		for _, step := range []struct {
			key       string
			isPlaying bool
		}{{" ", false}, {" ", true}, {"⇥", false}, {" ", true}, {"q", false}} {
			h.PressKeys(step.key)
			advanceTime(h, time.Second)
			position, redrawCount := v.player.GetPosition(), h.RedrawCount.Load()
			advanceTime(h, time.Second)
			hasAdvanced, hasRedrawn := v.player.GetPosition() > position, h.RedrawCount.Load() > redrawCount
			if hasAdvanced != step.isPlaying || hasRedrawn != step.isPlaying {
				t.Errorf("after %q: advanced %v and redrawn %v, expected %v", step.key, hasAdvanced, hasRedrawn, step.isPlaying)
			}
		}
	})
}

func TestDrawDoesNotAdvancePlayback(t *testing.T) {
	runViewerTest(t, func(t *testing.T, h *pagetest.Harness, v *Viewer) {
		time.Sleep(time.Second)
		redrawCount := h.RedrawCount.Load()
		h.Stack.Draw(h.Screen)
		time.Sleep(time.Second)
		if position, count := v.player.GetPosition(), h.RedrawCount.Load()-redrawCount; position != 0 || count != 0 {
			t.Errorf("Draw advanced %d frames and requested %d redraws, expected 0 and 0", position, count)
		}
	})
}

func TestTimelineShowsMarkersAndHandlesClicks(t *testing.T) {
	runViewerTest(t, func(t *testing.T, h *pagetest.Harness, _ *Viewer) {
		h.PressKeys(".")
		h.SendMouse(tview.MouseLeftDown, image.Pt(50, 23), tcell.ButtonPrimary)
		const expected = " pause ==============x=============|==============#------------- 2:33+18 / 3:20"
		if position := h.RequireText(expected); position != image.Pt(0, 23) {
			t.Errorf("the timeline starts at %v, expected (0,23)", position)
		}
	})
}
