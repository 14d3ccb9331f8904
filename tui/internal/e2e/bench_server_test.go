//go:build linux

package e2e

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"strings"
	"testing"
	"time"

	"tanks/sim"
	"tanks/tui/internal/loadgen"
)

var (
	loadDuration  = flag.Duration("load-duration", 20*time.Second, "how long BenchmarkServerLoad measures")
	churnDuration = flag.Duration("churn-duration", time.Minute, "how long BenchmarkServerChurn runs")
)

// loadConfig differs from the defaults only in what one address may use.
const loadConfig = "[limits]\nper_address = 1000\n"

// startOnOneCore runs a server that Go's scheduler confines to one core at a time.
func (bin binary) startOnOneCore(b *testing.B, args ...string) (processID int, listening event) {
	cmd := bin.newCommand(b, append(args, "--headless", "--listen", loopbackAddress, "--ssh", loopbackAddress)...)
	cmd.Env = append(cmd.Env, "GOMAXPROCS=1")
	listening = startProcess(b, cmd).expectEvent("listening")
	return cmd.Process.Pid, listening
}

func startLoadServer(b *testing.B) (processID int, listening event) {
	return tanks.startOnOneCore(b, "serve", "--config", writeServerConfig(b, loadConfig), "--metrics", loopbackAddress)
}

func readResidentMiB(b *testing.B, processID int) float64 {
	return float64(readNumberAfter(b, fmt.Sprint("/proc/", processID, "/status"), "VmRSS:")) / 1024
}

func startGroup(b *testing.B, address string, playerCount int, hasWelcomePage bool) *loadgen.Group {
	group, err := loadgen.StartGroup(b.Context(), address, playerCount, hasWelcomePage)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { group.Close() })
	return group
}

func reportSummary(b *testing.B, summary loadgen.Summary) {
	if summary.SampleCount == 0 {
		b.Fatal("no latency was measured")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(summary.Median.Seconds()*1000, "median-ms")
	b.ReportMetric(summary.P99.Seconds()*1000, "p99-ms")
	b.ReportMetric(float64(summary.SampleCount), "keys")
	b.ReportMetric(float64(summary.MissedCount), "hidden-keys")
}

func measureLoad(b *testing.B, processID int, address string, playerCount int, hasWelcomePage bool) {
	emptyMiB, group := readResidentMiB(b, processID), startGroup(b, address, playerCount, hasWelcomePage)
	time.Sleep(5 * time.Second)
	group.Latencies.TakeSummary()
	before := sampleProcessUsage(b, processID)
	firstByte, firstPacket := group.CountOutput()
	for b.Loop() {
		time.Sleep(*loadDuration)
	}
	after := sampleProcessUsage(b, processID)
	lastByte, lastPacket := group.CountOutput()
	playerSeconds := after.sampledAt.Sub(before.sampledAt).Seconds() * float64(playerCount)
	reportSummary(b, group.Latencies.TakeSummary())
	b.ReportMetric(100*(after.cpuTime-before.cpuTime).Seconds()/playerSeconds, "cpu-%/player")
	b.ReportMetric((after.peakMiB-emptyMiB)/float64(playerCount), "MiB/player")
	b.ReportMetric(float64(lastByte-firstByte)/1000/playerSeconds, "kB/s/player")
	b.ReportMetric(float64(lastPacket-firstPacket)/playerSeconds, "writes/s/player")
	if err := group.Close(); err != nil {
		b.Error(err)
	}
}

// BenchmarkServerLoad measures SSH players at 80x24 in deathmatches. The baseline is one full
// room of `host --dedicated`, which every release has.
func BenchmarkServerLoad(b *testing.B) {
	runForEachBinary(b, "dedicated", func(b *testing.B, bin binary) {
		processID, listening := bin.startOnOneCore(b, "host", "--dedicated", "--open", "--mode", "deathmatch", "--players", fmt.Sprint(sim.MaxSeats))
		measureLoad(b, processID, listening.SSH, sim.MaxSeats, false)
	})
	for _, playerCount := range []int{sim.MaxSeats, 100, 400} {
		b.Run(fmt.Sprint("players=", playerCount), func(b *testing.B) {
			processID, listening := startLoadServer(b)
			measureLoad(b, processID, listening.SSH, playerCount, true)
		})
	}
}

// BenchmarkServerIdle measures a server whose last player has left.
func BenchmarkServerIdle(b *testing.B) {
	processID, listening := startLoadServer(b)
	startGroup(b, listening.SSH, 1, true).Close()
	time.Sleep(12 * time.Second) // until the visit's last timers have fired
	before := sampleProcessUsage(b, processID)
	for b.Loop() {
		time.Sleep(10 * time.Second)
	}
	after := sampleProcessUsage(b, processID)
	seconds := after.sampledAt.Sub(before.sampledAt).Seconds()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(100*(after.cpuTime-before.cpuTime).Seconds()/seconds, "cpu-%")
	b.ReportMetric(float64(after.wakeupCount-before.wakeupCount)/seconds, "wakeups/s")
	b.ReportMetric(readResidentMiB(b, processID), "MiB")
}

// BenchmarkServerFirstMove measures from the TCP connection to a tank that has obeyed two keys,
// with Enter pressed at once. Half of the players open a room, and half join a running one.
func BenchmarkServerFirstMove(b *testing.B) {
	_, listening := startLoadServer(b)
	var latencies []time.Duration
	for b.Loop() {
		for range 10 {
			var players []*loadgen.Player
			for range 2 {
				startedAt := time.Now()
				p, err := loadgen.Dial(listening.SSH, "ada")
				if err == nil {
					err = errors.Join(p.PressPlay(), p.WaitForControl())
				}
				if err != nil {
					b.Fatal(err)
				}
				latencies, players = append(latencies, time.Since(startedAt)), append(players, p)
			}
			for _, p := range players {
				p.Quit()
			}
		}
	}
	reportLatencies(b, latencies)
}

// readServerMetrics returns the named Prometheus gauges, after a garbage collection.
func readServerMetrics(b *testing.B, address string, names ...string) (values []float64) {
	fetchURL(b, "http://"+address+"/debug/pprof/heap?gc=1")
	text := fetchURL(b, "http://"+address+"/metrics")
	values = make([]float64, len(names))
	for i, name := range names {
		_, rest, _ := strings.Cut(text, "\n"+name+" ")
		if _, err := fmt.Sscan(rest, &values[i]); err != nil {
			b.Fatalf("metric %s: %v", name, err)
		}
	}
	return values
}

// BenchmarkServerChurn runs two equal halves of churn beside 16 steady players. It reports what
// the second half added to the server, and the steady players' latency throughout.
func BenchmarkServerChurn(b *testing.B) {
	const steadyCount, workerCount = 16, 32
	_, listening := startLoadServer(b)
	group, totalVisitCount := startGroup(b, listening.SSH, steadyCount, true), 0
	runHalf := func() []float64 {
		ctx, cancel := context.WithTimeout(b.Context(), *churnDuration/2)
		defer cancel()
		visitCount, err := loadgen.RunChurn(ctx, listening.SSH, workerCount)
		if totalVisitCount += visitCount; err != nil {
			b.Fatal(err)
		}
		time.Sleep(15 * time.Second) // until the last visit's timers have fired
		values := readServerMetrics(b, listening.Metrics, "go_memstats_heap_alloc_bytes", "go_goroutines", "process_open_fds", "tanks_visitors", "process_resident_memory_bytes")
		b.Logf("after %d visits: heap, goroutines, descriptors, visitors, resident = %.0f", totalVisitCount, values)
		return values
	}
	for b.Loop() {
		first, second := runHalf(), runHalf()
		b.ReportMetric((second[0]-first[0])/(1<<20), "added-heap-MiB")
		b.ReportMetric(second[1]-first[1], "added-goroutines")
		b.ReportMetric(second[2]-first[2], "added-descriptors")
	}
	b.ReportMetric(float64(totalVisitCount), "visits")
	reportSummary(b, group.Latencies.TakeSummary())
	if err := group.Close(); err != nil {
		b.Error(err)
	}
}
