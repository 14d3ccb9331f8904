//go:build linux

package e2e

import (
	"math/rand/v2"
	"testing"
	"time"

	"tanks/tui/internal/termtest"
)

// driveTank sends three keys per second. It fires only upward, away from the base.
func driveTank(term *Terminal, duration time.Duration) {
	random := rand.New(rand.NewPCG(1, 1))
	keys := []string{termtest.KeyUp + " ", termtest.KeyUp + " ", termtest.KeyLeft, termtest.KeyRight, termtest.KeyDown}
	for deadline := time.Now().Add(duration); time.Now().Before(deadline); time.Sleep(time.Second / 3) {
		term.SendKeys(keys[random.IntN(len(keys))])
	}
}

// BenchmarkPlay measures the output, CPU and memory of a guest in co-op.
func BenchmarkPlay(b *testing.B) {
	for _, s := range scenarios {
		runForEachBinary(b, s.String(), func(b *testing.B, bin binary) {
			term := s.joinByUDP(b, bin, lanLink)
			driveTank(term, 8*time.Second) // until all enemies have spawned
			reportUsage(b, term, func() { driveTank(term, 15*time.Second) })
		})
	}
}

func BenchmarkStillScreen(b *testing.B) {
	measureIdleUsage := func(b *testing.B, term *Terminal, expectedText string) {
		term.WaitForText(expectedText)
		time.Sleep(2 * time.Second)
		reportUsage(b, term, func() { time.Sleep(5 * time.Second) })
	}
	runForEachBinary(b, "menu", func(b *testing.B, bin binary) {
		measureIdleUsage(b, bin.startInTerminal(b, "--listen", loopbackAddress), "Campaign")
	})
	runForEachBinary(b, "lobby", func(b *testing.B, bin binary) {
		measureIdleUsage(b, bin.startInTerminal(b, "host", "--listen", loopbackAddress, "--code", joinCode), joinCode)
	})
	runForEachBinary(b, "pause", func(b *testing.B, bin binary) {
		term := scenarios[0].joinByUDP(b, bin, lanLink)
		term.SendKeys("p")
		measureIdleUsage(b, term, "PAUSED")
	})
}

// BenchmarkJoin measures the time from the start of the process to the host's name on its screen.
func BenchmarkJoin(b *testing.B) {
	runForEachBinary(b, "lobby", func(b *testing.B, bin binary) {
		var latencies []time.Duration
		for b.Loop() {
			for range 10 {
				_, listening := bin.startHost(b, "--name", hostName, "--players", "8")
				time.Sleep(rand.N(time.Second / 30))
				cmd := bin.newCommand(b, "join", listening.Address, "--code", joinCode)
				startedAt := time.Now()
				term := smallWindow.startTerminal(b, cmd)
				latencies = append(latencies, term.WaitForText(hostName).Sub(startedAt))
				term.KillProcessGroup()
			}
		}
		reportLatencies(b, latencies)
	})
}
