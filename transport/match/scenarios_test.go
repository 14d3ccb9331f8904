package match

import (
	"slices"
	"testing"
	"time"

	"tanks/sim"
	"tanks/transport/internal/netsim"
	"tanks/transport/lockstep"
)

// scenario injects one fault into four peers with default settings. Time is virtual, so a seed
// yields the same statistics on any machine.
type scenario struct {
	name string
	link netsim.Link
	// injectFault returns the peers to measure.
	injectFault func(l *simCluster, peers []*simPeer) []*simPeer
	// The fractions are of the frames in scenarioDuration.
	maxStall, maxPause                  time.Duration
	maxStalledFraction, maxLateFraction float64
}

const scenarioDuration = 20 * time.Second

var scenarios = []scenario{
	{
		name: "lan", link: lan, maxPause: 70 * ms,
		injectFault: func(_ *simCluster, p []*simPeer) []*simPeer { return p },
	},
	{
		name: "200ms-25%-loss", link: netsim.Link{Delay: 100 * ms, Jitter: 10 * ms, Loss: 0.25},
		maxStall: 100 * ms, maxPause: 700 * ms, maxStalledFraction: 0.005, maxLateFraction: 0.01,
		injectFault: func(_ *simCluster, p []*simPeer) []*simPeer { return p },
	},
	{
		name: "guest-freezes", link: newRoundTripLink(100 * ms), maxPause: 400 * ms,
		injectFault: func(l *simCluster, p []*simPeer) []*simPeer {
			suspendAndResume(l, p[2])
			return []*simPeer{p[0], p[1], p[3]}
		},
	},
	{
		name: "host-freezes", link: newRoundTripLink(100 * ms), maxPause: 600 * ms,
		injectFault: func(l *simCluster, p []*simPeer) []*simPeer {
			suspendAndResume(l, p[0])
			return p[1:]
		},
	},
	{
		name: "guest-killed", link: newRoundTripLink(100 * ms), maxPause: 400 * ms,
		injectFault: func(l *simCluster, p []*simPeer) []*simPeer {
			l.killPeer(p[3])
			return p[:3]
		},
	},
	{
		name: "host-killed", link: newRoundTripLink(100 * ms), maxPause: 600 * ms,
		injectFault: func(l *simCluster, p []*simPeer) []*simPeer {
			l.killPeer(p[0])
			return p[1:]
		},
	},
	{
		name: "host-killed-lan", link: lan, maxPause: 300 * ms,
		injectFault: func(l *simCluster, p []*simPeer) []*simPeer {
			l.killPeer(p[0])
			return p[1:]
		},
	},
	{
		name: "guest-changes-address", link: newRoundTripLink(100 * ms), maxPause: 700 * ms, maxLateFraction: 0.03,
		injectFault: func(l *simCluster, p []*simPeer) []*simPeer {
			silenceBriefly(l, p[1])
			return p
		},
	},
	{
		name: "host-changes-address", link: newRoundTripLink(100 * ms), maxPause: 600 * ms,
		injectFault: func(l *simCluster, p []*simPeer) []*simPeer {
			silenceBriefly(l, p[0])
			return p[1:]
		},
	},
	{
		name: "host-quits", link: newRoundTripLink(100 * ms), maxPause: 300 * ms,
		injectFault: func(_ *simCluster, p []*simPeer) []*simPeer {
			p[0].beginLeave()
			return p[1:]
		},
	},
	{
		name: "last-packets-reach-some", link: newRoundTripLink(100 * ms), maxPause: 400 * ms,
		injectFault: func(l *simCluster, p []*simPeer) []*simPeer {
			l.overrideLinks(netsim.Blackhole, func(from, to lockstep.PeerID) bool { return from == p[3].self && to != p[1].self })
			l.RunFor(200 * ms)
			l.killPeer(p[3])
			return p[:3]
		},
	},
	{
		name: "two-guests-cut", link: newRoundTripLink(100 * ms), maxPause: 400 * ms,
		injectFault: func(l *simCluster, p []*simPeer) []*simPeer {
			l.overrideLinks(netsim.Blackhole, matchPair(p[1], p[2]))
			return p
		},
	},
	{
		name: "guest-and-host-cut", link: newRoundTripLink(100 * ms), maxPause: 600 * ms, maxLateFraction: 0.03,
		injectFault: func(l *simCluster, p []*simPeer) []*simPeer {
			l.overrideLinks(netsim.Blackhole, matchPair(p[0], p[2]))
			return p
		},
	},
	{
		name: "one-guest-400ms/the-rest", link: lan, maxPause: 70 * ms,
		injectFault: func(l *simCluster, p []*simPeer) []*simPeer {
			addLatency(l, p[3])
			return p[:3]
		},
	},
	{
		name: "one-guest-400ms/that-guest", link: lan, maxPause: 200 * ms, maxLateFraction: 0.02,
		injectFault: func(l *simCluster, p []*simPeer) []*simPeer {
			addLatency(l, p[3])
			return p[3:]
		},
	},
	{
		name: "ping-spike", link: lan, maxPause: 300 * ms,
		injectFault: func(l *simCluster, p []*simPeer) []*simPeer {
			undo := l.overrideLinks(newRoundTripLink(600*ms), matchBoundary(p[1]))
			l.RunFor(2 * time.Second)
			undo()
			return []*simPeer{p[0], p[2], p[3]}
		},
	},
}

// suspendAndResume also checks that the inputs of p execute within 1 s of its resumption.
func suspendAndResume(l *simCluster, p *simPeer) {
	l.SuspendMachine(p.self, 3*time.Second)
	l.RunFor(3 * time.Second)
	observer := l.peers[1]
	back := l.waitUntil("the suspended peer's inputs to run", time.Second, func() bool {
		return observer.node.PredictInputs(observer.frame - 1)[p.getSeat()] != 0 && l.isConverged()
	})
	l.maxRecoveryTime = max(l.maxRecoveryTime, back)
}

// silenceBriefly cuts off p for as long as the path layer can take to recover from a change of address.
func silenceBriefly(l *simCluster, p *simPeer) {
	undo := l.overrideLinks(netsim.Blackhole, matchBoundary(p))
	l.RunFor(400 * ms)
	undo()
}

func addLatency(l *simCluster, p *simPeer) {
	l.overrideLinks(netsim.Link{Delay: 200 * ms, Jitter: 10 * ms}, matchBoundary(p))
	l.RunFor(2 * time.Second)
	l.resetStats()
}

func (c scenario) measureStats(t testing.TB, seed uint64) (Stats, time.Duration) {
	l := newSimCluster(t, seed, c.link)
	peers := l.startDeathmatch(4, lockstep.Auto)
	l.RunFor(time.Duration(l.random.IntN(300)) * ms) // anywhere in a turn
	l.resetStats()
	measured := c.injectFault(l, peers)
	l.RunFor(scenarioDuration)
	l.waitUntil("all to agree", time.Second, l.isConverged)
	return getWorstStats(measured...), l.maxRecoveryTime
}

func toFrameFraction(frames int) float64 {
	return float64(frames) / (scenarioDuration.Seconds() * sim.FramesPerSecond)
}

func TestFaultsAffectOnlyTheFaultyPeer(t *testing.T) {
	for _, c := range scenarios {
		t.Run(c.name, func(t *testing.T) {
			for seed := range uint64(2) {
				s, _ := c.measureStats(t, seed)
				if s.LongestStall > c.maxStall || s.LongestPause > c.maxPause || s.Desyncs > 0 ||
					toFrameFraction(s.StalledFrames) > c.maxStalledFraction || toFrameFraction(s.LateInputs) > c.maxLateFraction {
					t.Errorf("seed %d: %+v", seed, s)
				}
			}
		})
	}
}

// BenchmarkFaultScenarios reports the worst peer in the worst seed, with a seed for each iteration.
func BenchmarkFaultScenarios(b *testing.B) {
	for _, c := range scenarios {
		b.Run(c.name, func(b *testing.B) {
			var stalled, late []int
			var stalls, pauses, returns []time.Duration
			for seed := uint64(100); b.Loop(); seed++ {
				s, back := c.measureStats(b, seed)
				stalled, late = append(stalled, s.StalledFrames), append(late, s.LateInputs)
				stalls, pauses, returns = append(stalls, s.LongestStall), append(pauses, s.LongestPause), append(returns, back)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(100*toFrameFraction(slices.Max(stalled)), "stalled-%")
			b.ReportMetric(100*toFrameFraction(slices.Max(late)), "late-%")
			b.ReportMetric(float64(slices.Max(stalls)/ms), "stall-ms")
			b.ReportMetric(float64(slices.Max(pauses)/ms), "pause-ms")
			b.ReportMetric(float64(slices.Max(returns)/ms), "back-ms")
		})
	}
}

// measureTraffic returns the bytes inside DTLS that four peers on a LAN send in a minute.
func measureTraffic(t testing.TB, seed uint64) (perDatagram, busiestPerDatagram, busiestPerSecond float64) {
	type count struct{ datagrams, bytes float64 }
	l := newSimCluster(t, seed, lan)
	l.startDeathmatch(4, lockstep.Auto)
	var all count
	links := map[[2]lockstep.PeerID]count{}
	l.Tap = func(from lockstep.PeerID, m lockstep.Message) {
		pair, size := [2]lockstep.PeerID{from, m.To}, float64(len(m.Data))
		links[pair] = count{links[pair].datagrams + 1, links[pair].bytes + size}
		all = count{all.datagrams + 1, all.bytes + size}
	}
	l.RunFor(time.Minute)
	const dtlsOverhead = 1200 - lockstep.MaxMessageSize
	for _, c := range links {
		busiestPerDatagram = max(busiestPerDatagram, c.bytes/c.datagrams)
		busiestPerSecond = max(busiestPerSecond, (c.bytes+dtlsOverhead*c.datagrams)/60)
	}
	return all.bytes / all.datagrams, busiestPerDatagram, busiestPerSecond
}

func TestDatagramsAreSmall(t *testing.T) {
	if _, size, rate := measureTraffic(t, 1); size > 16 || rate > 1800 {
		t.Errorf("the busiest link has %.1f bytes a datagram and %.0f a second", size, rate)
	}
}

func BenchmarkTraffic(b *testing.B) {
	for seed := uint64(100); b.Loop(); seed++ {
		mean, busiest, rate := measureTraffic(b, seed)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(mean, "B/datagram")
		b.ReportMetric(busiest, "B/datagram-busiest-link")
		b.ReportMetric(rate, "B/s-busiest-link")
	}
}
