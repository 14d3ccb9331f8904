package match

import (
	"flag"
	"fmt"
	"runtime"
	"testing"
	"time"

	"tanks/levels"
	"tanks/sim"
)

var soakDuration = flag.Duration("soak", 30*time.Second, "the length of the long match after its warm-up, in virtual time")

// Two peers stay throughout, so that a leak in either accumulates. The other six are replaced
// every 15 s. The level is fixed, because worldHistory grows to fit the largest level seen.
func TestLongMatchHasBoundedMemory(t *testing.T) {
	runNetworkTest(t, func(n testNetwork) {
		host := n.startHost("a", Setup{Mode: sim.Deathmatch, Level: levels.Selection{Name: levels.ListBuiltin(sim.Deathmatch)[0].Name}, AutoStartPlayerCount: 2, FrameLimit: 1 << 30})
		permanentGuest := n.mustJoin(2, 1, "b")
		var guests []int
		joinedCount := 0
		replaceGuests := func() (heap uint64, goroutines int) {
			for i, machine := range guests {
				if i < 4 {
					n.hosts[machine].simulateCrash()
				}
				n.stopMachine(machine)
			}
			time.Sleep(6 * time.Second)
			guests = guests[:0]
			all := []testHost{host, permanentGuest}
			for ; len(all) < sim.MaxSeats; joinedCount++ {
				machine := 3 + joinedCount%250
				guests, all = append(guests, machine), append(all, n.mustJoin(machine, 1+joinedCount%2, fmt.Sprint("v", joinedCount)))
			}
			time.Sleep(9 * time.Second)
			if n.assertFullMesh(all...); host.GetView().Stats.Desyncs > 0 {
				n.Fatalf("a desync by frame %d", host.GetView().Confirmed.Frame)
			}
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			return stats.HeapAlloc, runtime.NumGoroutine()
		}

		// Crashed peers remain members and are redialed, so memory grows until the roster is full.
		for len(host.GetView().Peers) < MaxPeers {
			replaceGuests()
		}
		earlyHeap, earlyGoroutines := replaceGuests()
		var peakHeap uint64
		var peakGoroutines int
		for startedAt := time.Now(); time.Since(startedAt) < *soakDuration; {
			heap, goroutines := replaceGuests()
			peakHeap, peakGoroutines = max(peakHeap, heap), max(peakGoroutines, goroutines)
		}
		t.Logf("%d guests in %d frames: the heap went from %d kB to at most %d, and the goroutines from %d to at most %d",
			joinedCount, host.GetView().Confirmed.Frame, earlyHeap/1000, peakHeap/1000, earlyGoroutines, peakGoroutines)
		if peakHeap > earlyHeap+earlyHeap/10 || peakGoroutines > earlyGoroutines+earlyGoroutines/10 {
			t.Error("the heap or the goroutine count grew by more than 10%")
		}
	})
}
