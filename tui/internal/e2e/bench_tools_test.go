//go:build linux

package e2e

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"tanks/sim"
	"tanks/tui/internal/termtest"
)

// reportKeyLatencies measures the time from each key to its first output, on a still screen.
func reportKeyLatencies(b *testing.B, term *Terminal, keys ...string) {
	var latencies []time.Duration
	for b.Loop() {
		for _, key := range keys {
			for byteCount := -1; byteCount != len(term.GetOutput()); time.Sleep(50 * time.Millisecond) {
				byteCount = len(term.GetOutput())
			}
			offset, sentAt := len(term.GetOutput()), time.Now()
			term.SendKeys(key)
			term.WaitUntil(fmt.Sprintf("a response to %q", key), func() bool { return len(term.GetOutput()) > offset })
			latencies = append(latencies, term.GetArrivalTime(offset).Sub(sentAt))
		}
	}
	reportLatencies(b, latencies)
}

// BenchmarkReplay uses matches of eight players. A baseline may have no mode but deathmatch.
func BenchmarkReplay(b *testing.B) {
	for _, minutes := range []int{6, 60} {
		runForEachBinary(b, fmt.Sprint("deathmatch/", minutes, "min"), func(b *testing.B, bin binary) {
			benchmarkReplay(b, bin, minutes, "--mode", "deathmatch")
		})
		for _, args := range [][]string{{"--mode", "survival"}, {"--mode", "hill"}, {"--playlist", "all"}} {
			b.Run(fmt.Sprint(args[1], "/", minutes, "min"), func(b *testing.B) { benchmarkReplay(b, tanks, minutes, args...) })
		}
	}
}

func benchmarkReplay(b *testing.B, bin binary, minutes int, modeArgs ...string) {
	path := filepath.Join(b.TempDir(), "match.replay")
	runCommand(b, bin.newCommand(b, append([]string{"play", "--headless", "--bots", "7", "--seed", "1",
		"--record", path, "--frames", fmt.Sprint(minutes * 60 * sim.FramesPerSecond)}, modeArgs...)...))
	b.Run("verify", func(b *testing.B) {
		for b.Loop() {
			runCommand(b, bin.newCommand(b, "replay", "--verify", path))
		}
		b.ReportMetric(float64(b.N*minutes)/b.Elapsed().Minutes(), "x-real-time")
	})
	b.Run("seek", func(b *testing.B) {
		startedAt := time.Now()
		term := bin.startInTerminal(b, "replay", path)
		openedAt := term.WaitForText("bot-")
		term.SendKeys(" ")
		reportKeyLatencies(b, term, "9", "2", "7", "4", "8", "1", "6", "3", "5")
		b.ReportMetric(openedAt.Sub(startedAt).Seconds()*1000, "open-ms")
	})
}

// BenchmarkSeries opens and closes the standings after the first round of a series of eight players.
func BenchmarkSeries(b *testing.B) {
	term := tanks.startInTerminal(b, "play", "--playlist", "all", "--series", "5", "--bots", "7", "--skill", "hard", "--seed", "1", "--score-limit", "1")
	term.WaitForText("Next round")
	reportKeyLatencies(b, term, "\t", "\t")
}

func BenchmarkLevels(b *testing.B) {
	runForEachBinary(b, "generate", func(b *testing.B, bin binary) {
		for b.Loop() {
			runCommand(b, bin.newCommand(b, "levels", "generate"))
		}
	})
}

func BenchmarkEditor(b *testing.B) {
	for _, window := range []windowSize{smallWindow, largeWindow} {
		runForEachBinary(b, window.String(), func(b *testing.B, bin binary) {
			term := window.startTerminal(b, bin.newCommand(b, "levels", "edit", filepath.Join(b.TempDir(), "new.level")))
			term.WaitForText("brick")
			reportKeyLatencies(b, term, termtest.KeyRight, " ", termtest.KeyLeft, "u")
		})
	}
}
