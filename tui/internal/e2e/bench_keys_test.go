//go:build linux

package e2e

import (
	"bytes"
	"math/rand/v2"
	"regexp"
	"testing"
	"time"
)

const (
	// Shift with an arrow turns the tank without moving it.
	keyTurnRight = "\x1b[1;2C"
	keyTurnLeft  = "\x1b[1;2D"
	// leftMarker is drawn on the player's own tank while it faces left, and nowhere else.
	leftMarker = "◄"
	// turnTimeout is how long a turn may take to appear.
	turnTimeout = 2 * time.Second
)

var (
	// rightMarkerPattern excludes the laser drop, which ends in the same glyph.
	rightMarkerPattern = regexp.MustCompile(`[^═]►`)
	// stageEndPattern matches the banners under which tanks accept no input.
	stageEndPattern = regexp.MustCompile(`(?i)stage (\d+ )?clear|game over|base +lost`)
)

// reportTurnLatencies turns the tank left keyCount times, at random phases of a frame, and
// measures each turn from the key to the output that shows it. A key is sent only while the
// screen shows the tank facing right, and at least settleTime after the previous key.
//
// Every key is either timed or counted: as hidden-keys if the tank was destroyed or the stage
// ended first, and as ignored-keys, with a log of the screen, if the tank just did not turn.
func reportTurnLatencies(b *testing.B, term *Terminal, keyCount int, settleTime time.Duration) {
	isFacingRight := func() bool {
		screen := term.GetText()
		return rightMarkerPattern.MatchString(screen) && !stageEndPattern.MatchString(screen)
	}
	var latencies []time.Duration
	hiddenCount, ignoredCount := 0, 0
	for b.Loop() {
		for range keyCount {
			for deadline := time.Now().Add(time.Minute); ; {
				term.SendKeys(keyTurnRight)
				time.Sleep(settleTime + rand.N(time.Second/30))
				if isFacingRight() {
					break
				} else if time.Now().After(deadline) {
					b.Fatalf("the tank has not faced right for a minute:\n%s", term.GetText())
				}
			}
			offset, sentAt := len(term.GetOutput()), time.Now()
			term.SendKeys(keyTurnLeft)
			findMarker := func() int { return bytes.Index(term.GetOutput()[offset:], []byte(leftMarker)) }
			if term.WaitWithTimeout(turnTimeout, func() bool { return findMarker() >= 0 }) {
				latencies = append(latencies, term.GetArrivalTime(offset+findMarker()).Sub(sentAt))
			} else if isFacingRight() {
				ignoredCount++
				b.Logf("the tank ignored a key:\n%s", term.GetText())
			} else {
				hiddenCount++
			}
			time.Sleep(40 * time.Millisecond)
		}
	}
	reportLatencies(b, latencies)
	b.ReportMetric(float64(hiddenCount), "hidden-keys")
	b.ReportMetric(float64(ignoredCount), "ignored-keys")
}

// BenchmarkKeyToScreen measures a guest whose host is 100 ms away.
func BenchmarkKeyToScreen(b *testing.B) {
	for _, s := range scenarios {
		runForEachBinary(b, s.String(), func(b *testing.B, bin binary) {
			reportTurnLatencies(b, s.joinByUDP(b, bin, distantLink), 100, 50*time.Millisecond)
		})
	}
}

// BenchmarkKeyToScreenBySSH measures a guest whose terminal is 100 ms away, which the latencies
// include.
func BenchmarkKeyToScreenBySSH(b *testing.B) {
	for _, client := range sshClients {
		for _, s := range scenarios {
			runForEachBinary(b, client.name+"/"+s.String(), func(b *testing.B, bin binary) {
				reportTurnLatencies(b, s.joinBySSH(b, bin, distantLink, client), 50, 150*time.Millisecond)
			})
		}
	}
}

// BenchmarkSlowLink measures an SSH guest at 64 kbit/s and 100 ms, after a minute of play.
func BenchmarkSlowLink(b *testing.B) {
	measureLatencies := func(b *testing.B, term *Terminal) {
		driveTank(term, time.Minute)
		reportTurnLatencies(b, term, 60, 400*time.Millisecond)
	}
	for _, client := range sshClients {
		for _, s := range scenarios[:3] {
			runForEachBinary(b, client.name+"/"+s.String(), func(b *testing.B, bin binary) {
				measureLatencies(b, s.joinBySSH(b, bin, slowLink, client))
			})
		}
		runForEachBinary(b, client.name+"/sshd", func(b *testing.B, bin binary) {
			measureLatencies(b, scenarios[0].joinBySSHD(b, bin, slowLink, client))
		})
	}
}
