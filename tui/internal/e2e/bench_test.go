//go:build linux

package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

var baselinePath = flag.String("baseline", "", "the absolute path of another build of the game, to benchmark as well")

// runForEachBinary runs benchmark on the baseline, if there is one, and then on this source
// tree. "benchstat -col /binary" compares them.
func runForEachBinary(b *testing.B, name string, benchmark func(*testing.B, binary)) {
	if *baselinePath != "" {
		b.Run(name+"/binary=baseline", func(b *testing.B) { benchmark(b, binary(*baselinePath)) })
	}
	b.Run(name+"/binary=current", func(b *testing.B) { benchmark(b, tanks) })
}

var largeWindow = windowSize{300, 80}

const hostName = "anna"

// scenario is a campaign in which bots drive every peer but the measured one.
type scenario struct {
	playerCount int
	window      windowSize
}

var scenarios = []scenario{{2, smallWindow}, {8, smallWindow}, {2, largeWindow}, {8, largeWindow}}

func (s scenario) String() string { return fmt.Sprintf("%dp-%v", s.playerCount, s.window) }

// startCampaign starts a host that waits for one more player, and returns its listening event.
func (s scenario) startCampaign(b *testing.B, bin binary, args ...string) event {
	_, listening := bin.startHost(b, append(args, "--name", hostName, "--players", strconv.Itoa(s.playerCount), "--seed", "1", "--frames", "100000")...)
	for range s.playerCount - 2 {
		bin.joinHost(b, listening.Address)
	}
	return listening
}

// joinByUDP takes the last seat of a new campaign, with l between the guest and the host.
func (s scenario) joinByUDP(b *testing.B, bin binary, l link) *Terminal {
	address := l.startUDPProxy(b, s.startCampaign(b, bin).Address)
	return waitForBattle(s.window.startTerminal(b, bin.newCommand(b, "join", address, "--code", joinCode)))
}

func waitForBattle(term *Terminal) *Terminal {
	term.WaitForText("ENEMY")
	time.Sleep(2500 * time.Millisecond) // the countdown and the spawn animation
	return term
}

func runCommand(b *testing.B, cmd *exec.Cmd) {
	if output, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%v: %v: %s", cmd.Args, err, output)
	}
}

// resourceUsage holds the totals of a process since its start.
type resourceUsage struct {
	sampledAt   time.Time
	cpuTime     time.Duration
	wakeupCount int64 // voluntary context switches of all threads
	peakMiB     float64
	outputBytes int
}

func sampleUsage(b *testing.B, term *Terminal) resourceUsage {
	usage := sampleProcessUsage(b, term.Cmd.Process.Pid)
	usage.outputBytes = len(term.GetOutput())
	return usage
}

func sampleProcessUsage(b *testing.B, processID int) resourceUsage {
	usage := resourceUsage{sampledAt: time.Now()}
	processDirectory := fmt.Sprint("/proc/", processID)
	threadDirectories, _ := filepath.Glob(processDirectory + "/task/*")
	for _, directory := range threadDirectories {
		usage.cpuTime += time.Duration(readNumberAfter(b, directory+"/schedstat", ""))
		usage.wakeupCount += readNumberAfter(b, directory+"/status", "\nvoluntary_ctxt_switches:")
	}
	usage.peakMiB = float64(readNumberAfter(b, processDirectory+"/status", "VmHWM:")) / 1024
	return usage
}

// readNumberAfter returns the number that follows label in the file at path.
func readNumberAfter(b *testing.B, path, label string) (number int64) {
	content, err := os.ReadFile(path)
	if _, rest, _ := strings.Cut(string(content), label); err == nil {
		_, err = fmt.Sscan(rest, &number)
	}
	if err != nil {
		b.Fatal(err)
	}
	return number
}

// reportUsage reports the resources that term's process uses while workload runs.
func reportUsage(b *testing.B, term *Terminal, workload func()) {
	before := sampleUsage(b, term)
	for b.Loop() {
		workload()
	}
	after := sampleUsage(b, term)
	seconds := after.sampledAt.Sub(before.sampledAt).Seconds()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(after.outputBytes-before.outputBytes)/1000/seconds, "terminal-kB/s")
	b.ReportMetric(100*(after.cpuTime-before.cpuTime).Seconds()/seconds, "cpu-%")
	b.ReportMetric(float64(after.wakeupCount-before.wakeupCount)/seconds, "wakeups/s")
	b.ReportMetric(after.peakMiB, "peak-MiB")
}

func reportLatencies(b *testing.B, latencies []time.Duration) {
	if len(latencies) == 0 {
		b.Fatal("no latency was measured")
	}
	slices.Sort(latencies)
	b.ReportMetric(0, "ns/op")
	for unit, percentile := range map[string]int{"median-ms": 50, "p95-ms": 95, "worst-ms": 100} {
		b.ReportMetric(latencies[(len(latencies)-1)*percentile/100].Seconds()*1000, unit)
	}
}
