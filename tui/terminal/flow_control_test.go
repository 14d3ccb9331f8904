package terminal

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"tanks/tui/internal/termtest"
)

// startAnimatedApp changes about cells cells 30 times per second and displays the last key. It
// returns a function that measures key-to-display latency and one that stops the app.
func startAnimatedApp(s *Screen, tty *termtest.Tty, cells int) (measureKeyLatency func() time.Duration, stop func()) {
	var frame uint64
	var lastKey rune
	box := tview.NewBox().SetDrawFunc(func(screen tcell.Screen, x, y, width, height int) (int, int, int, int) {
		random := rand.New(rand.NewPCG(frame, 0))
		for range cells / 2 {
			screen.Put(random.IntN(width), 1+random.IntN(height-1), "▀", tcell.StyleDefault.Foreground(tcell.PaletteColor(random.IntN(256))))
		}
		screen.PutStr(0, 0, fmt.Sprintf("%c frame %d", lastKey, frame))
		return x, y, width, height
	})
	box.SetInputCapture(func(key *tcell.EventKey) *tcell.EventKey { lastKey = key.Rune(); return nil })
	app, done := runApp(s, box)
	go func() {
		for tick := time.Tick(time.Second / 30); len(done) == 0; <-tick {
			app.Post(func() { frame++ })
		}
	}()
	key := 'a'
	return func() time.Duration {
		key = 'a' + (key-'a'+1)%26
		start := time.Now()
		tty.SendInput(string(key))
		for tty.Emulator.GetCell(0, 0).Glyph != string(key) && time.Since(start) < 10*time.Second {
			time.Sleep(time.Millisecond)
		}
		return time.Since(start)
	}, app.Quit
}

func TestKeyLatencyIsBoundedOnEveryLink(t *testing.T) {
	const oneWayDelay = 50 * time.Millisecond
	for name, c := range map[string]struct {
		link   termtest.Link
		cells  int
		warmup time.Duration
		limit  time.Duration
	}{
		"fast":                    {termtest.Link{OneWayDelay: oneWayDelay}, 30, 2 * time.Second, 102 * time.Millisecond},
		"64 kbit/s":               {termtest.Link{OneWayDelay: oneWayDelay, BytesPerSecond: 8000}, 30, time.Minute, 220 * time.Millisecond},
		"64 kbit/s, large frames": {termtest.Link{OneWayDelay: oneWayDelay, BytesPerSecond: 8000}, 400, 15 * time.Second, 220 * time.Millisecond},
		"64 kbit/s, no acks":      {termtest.Link{OneWayDelay: oneWayDelay, BytesPerSecond: 8000, DropsReplies: true}, 30, 15 * time.Second, 300 * time.Millisecond},
	} {
		runScreenTest(t, c.link, xtermEnv, func(t *testing.T, s *Screen, tty *termtest.Tty) {
			measureKeyLatency, stop := startAnimatedApp(s, tty, c.cells) // 30 cells produce about 15 kB/s
			defer stop()
			time.Sleep(c.warmup)
			for range 12 {
				if elapsed := measureKeyLatency(); elapsed > c.limit {
					t.Errorf("%s: key latency %v exceeds the limit", name, elapsed)
				}
				time.Sleep(217 * time.Millisecond)
			}
		})
	}
}

func TestSizeIsReducedOnlyOnSaturatedLink(t *testing.T) {
	for bytesPerSecond, expectedHeight := range map[int]int{8000: reducedHeight, 1 << 20: 60} {
		runScreenTest(t, termtest.Link{OneWayDelay: 50 * time.Millisecond, BytesPerSecond: bytesPerSecond}, xtermEnv, func(t *testing.T, s *Screen, tty *termtest.Tty) {
			tty.ResizeWindow(160, 60)
			_, stop := startAnimatedApp(s, tty, 200)
			defer stop()
			time.Sleep(3 * time.Second)
			tty.StallLink(2 * time.Second)
			time.Sleep(7 * time.Second)
			if _, height := s.Size(); height != expectedHeight || strings.Contains(tty.GetText(), reducedSizeNotice) != (height == reducedHeight) {
				t.Errorf("at %d B/s the height is %d:\n%s", bytesPerSecond, height, tty.GetText())
			}
			tty.SetLink(termtest.Link{OneWayDelay: 50 * time.Millisecond})
			tty.SendInput("\f") // Ctrl-L
			time.Sleep(3 * time.Second)
			if _, height := s.Size(); height != 60 || strings.Contains(tty.GetText(), reducedSizeNotice) {
				t.Errorf("on an unlimited link the height is %d, expected 60:\n%s", height, tty.GetText())
			}
		})
	}
}

func TestHighLatencyLinkSkipsNoFrames(t *testing.T) {
	runScreenTest(t, termtest.Link{OneWayDelay: time.Millisecond}, xtermEnv, func(t *testing.T, s *Screen, tty *termtest.Tty) {
		_, stop := startAnimatedApp(s, tty, 30)
		defer stop()
		time.Sleep(time.Second)
		tty.SetLink(termtest.Link{OneWayDelay: 150 * time.Millisecond})
		time.Sleep(6 * time.Second)
		writeCount := tty.GetWriteCount()
		time.Sleep(2 * time.Second)
		if frames := tty.GetWriteCount() - writeCount; frames < 58 {
			t.Errorf("%d frames in 2 s, expected at least 58", frames)
		}
	})
}

func TestOutputIsBoundedWithoutAcks(t *testing.T) {
	runScreenTest(t, termtest.Link{OneWayDelay: 10 * time.Millisecond}, xtermEnv, func(t *testing.T, s *Screen, tty *termtest.Tty) {
		measureKeyLatency, stop := startAnimatedApp(s, tty, 30)
		defer stop()
		time.Sleep(time.Second)
		tty.SetLink(termtest.Link{OneWayDelay: 10 * time.Millisecond, DropsReplies: true})
		tty.TakeOutput()
		time.Sleep(10 * time.Second)
		if sent := len(tty.TakeOutput()); sent > 4*maxUnqueriedBytes {
			t.Errorf("%d bytes written without an ack, expected at most 4*maxUnqueriedBytes", sent)
		}
		if elapsed := measureKeyLatency(); elapsed > 25*time.Millisecond {
			t.Errorf("key latency after ackTimeout is %v, expected at most 25ms", elapsed)
		}
	})
}

func TestKeyResponsesSkipNoFramesOnFastLink(t *testing.T) {
	runScreenTest(t, termtest.Link{OneWayDelay: 50 * time.Millisecond}, xtermEnv, func(t *testing.T, s *Screen, tty *termtest.Tty) {
		measureKeyLatency, stop := startAnimatedApp(s, tty, 30)
		defer stop()
		time.Sleep(5 * time.Second)
		start, keys, writeCount := time.Now(), 0, tty.GetWriteCount()
		for ; time.Since(start) < 7*time.Second; keys++ {
			measureKeyLatency()
		}
		if frames := tty.GetWriteCount() - writeCount; frames < 7*30+keys/2 {
			t.Errorf("%d frames in 7 s, with %d keys", frames, keys)
		}
	})
}

func TestUncongestedLinkIsQueriedRarely(t *testing.T) {
	runScreenTest(t, termtest.Link{OneWayDelay: 50 * time.Millisecond}, xtermEnv, func(t *testing.T, s *Screen, tty *termtest.Tty) {
		_, stop := startAnimatedApp(s, tty, 8)
		defer stop()
		time.Sleep(time.Second)
		tty.TakeOutput()
		previousWriteCount := tty.GetWriteCount()
		time.Sleep(4 * time.Second)
		queryCount, writeCount := strings.Count(tty.TakeOutput(), queryStatus), tty.GetWriteCount()-previousWriteCount
		if writeCount < 119 || writeCount > 121 || queryCount < 3 || queryCount > 6 {
			t.Errorf("%d writes and %d queries in 120 frames, expected one write per frame and about 4 queries", writeCount, queryCount)
		}
	})
}

func TestOutputResumesAfterLinkSlowsDown(t *testing.T) {
	fast := termtest.Link{OneWayDelay: 50 * time.Millisecond}
	runScreenTest(t, fast, xtermEnv, func(t *testing.T, s *Screen, tty *termtest.Tty) {
		measureKeyLatency, stop := startAnimatedApp(s, tty, 30)
		defer stop()
		time.Sleep(3 * time.Second)
		tty.SetLink(termtest.Link{OneWayDelay: fast.OneWayDelay, BytesPerSecond: 8000})
		for keyIndex := range 20 {
			limit := time.Second
			if keyIndex >= 15 { // the old rate has expired
				limit = 250 * time.Millisecond
			}
			time.Sleep(300 * time.Millisecond)
			if latency := measureKeyLatency(); latency > limit {
				t.Errorf("key %d has latency %v, expected at most %v", keyIndex, latency, limit)
			}
		}
	})
}

func TestKeyRepeatDoesNotStarveOtherRows(t *testing.T) {
	runScreenTest(t, termtest.Link{OneWayDelay: 50 * time.Millisecond, BytesPerSecond: 4000}, xtermEnv, func(t *testing.T, s *Screen, tty *termtest.Tty) {
		_, stop := startAnimatedApp(s, tty, 30)
		defer stop()
		time.Sleep(5 * time.Second)
		for second := range 3 {
			tty.TakeOutput()
			for keyIndex := range 20 {
				tty.SendInput(string(rune('a' + keyIndex)))
				time.Sleep(time.Second / 20)
			}
			if !strings.Contains(tty.TakeOutput(), "▀") {
				t.Errorf("only key responses were written in second %d", second)
			}
		}
	})
}

func TestCongestionOutlastsStillScreen(t *testing.T) {
	runScreenTest(t, termtest.Link{OneWayDelay: 50 * time.Millisecond, BytesPerSecond: 8000}, xtermEnv, func(t *testing.T, s *Screen, tty *termtest.Tty) {
		showStripes := func(firstColor int) {
			s.Clear()
			for i := range 300 {
				s.Put(i%80, i/80, "▀", tcell.StyleDefault.Foreground(tcell.PaletteColor(firstColor+i%100)))
			}
			s.Show()
		}
		for _, firstColor := range []int{20, 120} {
			time.Sleep(10 * time.Second)
			tty.TakeOutput()
			showStripes(firstColor)
		}
		if byteCount := len(tty.TakeOutput()); byteCount == 0 || byteCount > 500 {
			t.Errorf("the first write of a large frame has %d bytes, expected 1 to 500", byteCount)
		}
	})
}

func TestLastFrameArrivesAfterAnyLinkChanges(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		makeLink := func() termtest.Link {
			return termtest.Link{OneWayDelay: time.Duration(random.IntN(200)) * time.Millisecond, BytesPerSecond: []int{0, 2000, 8000, 64000}[random.IntN(4)]}
		}
		runScreenTest(t, makeLink(), xtermEnv, func(t *testing.T, s *Screen, tty *termtest.Tty) {
			for range 120 {
				for range random.IntN(1 << random.IntN(7)) {
					s.Put(random.IntN(80), random.IntN(24), string(rune('a'+random.IntN(26))), tcell.StyleDefault.Foreground(tcell.PaletteColor(random.IntN(256))))
				}
				s.hasNewKeyEvent = random.IntN(4) == 0
				s.Show()
				time.Sleep(time.Duration(random.IntN(100)) * time.Millisecond)
				switch random.IntN(60) {
				case 0:
					tty.SetLink(makeLink())
				case 1:
					tty.StallLink(time.Duration(random.IntN(5000)) * time.Millisecond)
				}
			}
			time.Sleep(time.Minute)
			if actual, expected := strings.Fields(tty.GetText()), strings.Fields(termtest.GetText(s)); !slices.Equal(actual, expected) {
				t.Errorf("seed %d: the terminal shows %q, expected %q", seed, actual, expected)
			}
		})
	}
}

func TestRateRecoversAfterLargeWriteMeasuredRoundTrip(t *testing.T) {
	const roundTripTime = 100 * time.Millisecond
	c, now := flowController{isRemote: true}, time.Now()
	writeAndAck := func(byteCount int, latency time.Duration) {
		c.recordWrite(now, byteCount, true)
		now = now.Add(latency)
		c.handleAck(now)
	}
	writeAndAck(3000, roundTripTime)
	writeAndAck(200, 2*roundTripTime) // jitter
	writeAndAck(c.getFrameBudget(), roundTripTime)
	if budget := c.getFrameBudget(); budget < 2000 {
		t.Errorf("budget = %d on a link with no rate limit, expected at least 2000", budget)
	}
}

func TestJitterIsNotTreatedAsLowRate(t *testing.T) {
	runScreenTest(t, termtest.Link{}, xtermEnv, func(t *testing.T, s *Screen, tty *termtest.Tty) {
		_, stop := startAnimatedApp(s, tty, 14)
		defer stop()
		random, writeCount := rand.New(rand.NewPCG(1, 3)), 0
		for frame := range 900 {
			tty.SetLink(termtest.Link{OneWayDelay: time.Duration(random.IntN(60)) * time.Millisecond})
			time.Sleep(time.Second / 30)
			if frame == 600 {
				writeCount = tty.GetWriteCount()
			}
		}
		if writeCount = tty.GetWriteCount() - writeCount; writeCount < 240 {
			t.Errorf("%d writes in 300 frames, expected at least 240", writeCount)
		}
	})
}
