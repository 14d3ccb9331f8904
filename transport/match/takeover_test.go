package match

import (
	"math/rand/v2"
	"testing"
	"time"

	"tanks/sim"
	"tanks/transport/internal/netsim"
	"tanks/transport/lockstep"
)

// disturbance is a condition under which no peer fails, so that every takeover is false.
type disturbance struct {
	name        string
	link        netsim.Link
	playerCount int
	// meanStall is the mean of the exponentially distributed time for which each peer is
	// descheduled, about once per stallInterval.
	meanStall, stallInterval time.Duration
}

var disturbances = []disturbance{
	{"lan-25%-loss", netsim.Link{Delay: ms, Loss: 0.25}, 3, 0, 0},
	{"200ms-25%-loss", netsim.Link{Delay: 100 * ms, Jitter: 10 * ms, Loss: 0.25}, 3, 0, 0},
	{"lan-5%-loss", netsim.Link{Delay: ms, Loss: 0.05}, 3, 0, 0},
	{"100ms-40ms-jitter", netsim.Link{Delay: 50 * ms, Jitter: 40 * ms}, 3, 0, 0},
	{"stalls-10ms-10-per-s", lan, 4, 10 * ms, 100 * ms},
	{"stalls-30ms-2-per-s", lan, 4, 30 * ms, 500 * ms},
	{"stalls-80ms-1-per-s", lan, 4, 80 * ms, time.Second},
	{"stalls-50ms-1-per-10s", lan, 4, 50 * ms, 10 * time.Second},
}

// countTakeovers returns the number of epochs that start in duration. The peers stay in the
// lobby, which has the same packets as a round and simulates faster.
func (d disturbance) countTakeovers(t testing.TB, seed uint64, duration time.Duration) int {
	l := newSimCluster(t, seed, d.link)
	l.hashes = nil // for speed
	l.joinPlayers(d.playerCount, Setup{})
	random := rand.New(rand.NewPCG(seed, 2)) // the stalls do not depend on what the peers do
	epochs := map[lockstep.Epoch]bool{}
	const step = 10 * ms
	for range duration / step {
		for _, p := range l.peers {
			if d.stallInterval > 0 && random.Int64N(int64(d.stallInterval/step)) == 0 {
				l.SuspendMachine(p.self, time.Duration(random.ExpFloat64()*float64(d.meanStall)))
			}
			epochs[p.node.GetStats().Epoch] = true
		}
		l.RunFor(step)
	}
	return len(epochs) - 1
}

func TestLossAndJitterCauseNoTakeover(t *testing.T) {
	for _, d := range []disturbance{disturbances[0], disturbances[5]} {
		if count := d.countTakeovers(t, 1, 30*time.Second); count > 0 {
			t.Errorf("%s: %d takeovers", d.name, count)
		}
	}
}

func TestFailureTimeoutAdaptsToTheLink(t *testing.T) {
	for _, hasStalledBefore := range []bool{false, true} {
		l := newSimCluster(t, 1, lan)
		host := l.startDeathmatch(3, lockstep.Auto)[0]
		if hasStalledBefore {
			l.SuspendMachine(host.self, 100*ms)
		}
		l.RunFor(5 * time.Second)
		l.SuspendMachine(host.self, 350*ms)
		l.RunFor(2 * time.Second)
		if isSequencer := host.node.IsSequencer(); isSequencer != hasStalledBefore {
			t.Errorf("with hasStalledBefore = %v, IsSequencer = %v after a stall of 350 ms", hasStalledBefore, isSequencer)
		}
	}
}

func TestTakeoverNeedsNoSnapshot(t *testing.T) {
	l := newSimCluster(t, 1, newRoundTripLink(100*ms))
	peers := l.startDeathmatch(4, lockstep.Auto)
	state := peers[3].state // a snapshot replaces it
	l.killPeer(peers[0])
	l.waitUntil("the takeover", time.Second, func() bool { return peers[3].node.GetStats().Epoch.Sequencer == peers[1].self })
	if l.assertProgress(); peers[3].state != state {
		t.Error("a member with the new sequencer's state downloaded a snapshot")
	}
}

func TestAddressChangeLosesNoShotAndStallsNobody(t *testing.T) {
	for index := range 2 {
		l := newSimCluster(t, 1, newRoundTripLink(60*ms))
		peers := l.startDeathmatch(3, lockstep.Auto)
		l.resetStats()
		silenceBriefly(l, peers[index])
		l.RunFor(2 * time.Second)
		for _, p := range peers {
			p.isFireDisabled = true
		}
		l.RunFor(time.Second)
		for _, p := range peers {
			if p.collector.StalledFrames > 0 || p.state.world.Players[p.getSeat()].Shot != sim.ShotNumber(p.triggerCount%15+1) || p != peers[index] && len(p.notices) > 0 {
				t.Errorf("after peer %d was silent, peer %d has %+v, notices %q and shot number %d for %d shots",
					peers[index].self, p.self, p.collector.Stats, p.notices, p.state.world.Players[p.getSeat()].Shot, p.triggerCount)
			}
		}
		if index > 0 && !peers[0].node.IsSequencer() {
			t.Error("a guest's silence caused a takeover")
		}
	}
}

// BenchmarkFalseTakeovers runs five minutes, with a new seed, in each iteration.
func BenchmarkFalseTakeovers(b *testing.B) {
	for _, d := range disturbances {
		b.Run(d.name, func(b *testing.B) {
			count := 0
			for seed := uint64(100); b.Loop(); seed++ {
				count += d.countTakeovers(b, seed, 5*time.Minute)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(count), "takeovers")
		})
	}
}
