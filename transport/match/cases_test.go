package match

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"tanks/sim"
	"tanks/transport/internal/netsim"
	"tanks/transport/lockstep"
)

// These tests cover known failure modes of lockstep games.

// departureRecorder records the frame at which each seat left the world.
type departureRecorder struct {
	Recorder
	frames [sim.MaxSeats]sim.Frame
}

func (d *departureRecorder) Frame(in sim.Inputs, events []sim.Event, after *sim.World) {
	d.Recorder.Frame(in, events, after)
	for _, e := range events {
		if e.Kind == sim.Leave {
			d.frames[e.Seat] = after.Frame
		}
	}
}

func recordDepartures(peers ...*simPeer) (all []*departureRecorder) {
	for _, p := range peers {
		d := &departureRecorder{Recorder: p}
		p.recorder.sink, all = d, append(all, d)
	}
	return all
}

// assertProgress fails unless the cluster converges and its confirmed world advances in real time.
func (l *simCluster) assertProgress() {
	l.Helper()
	l.waitUntil("convergence", 10*time.Second, l.isConverged)
	before := l.peers[0].state.world.Frame
	l.RunFor(2 * time.Second)
	if frameCount := l.peers[0].state.world.Frame - before; frameCount < 50 || !l.isConverged() {
		l.Fatalf("%d frames ran in two seconds\n%s", frameCount, l)
	}
}

func TestLeavingAtTheFirstTurn(t *testing.T) {
	for leaver := range 3 {
		l := newSimCluster(t, 1, newRoundTripLink(40*ms))
		p := l.joinPlayers(3, Setup{Mode: sim.Deathmatch})
		p[0].submitCommand(command{Kind: commandStartRound})
		p[leaver].beginLeave()
		l.RunFor(time.Second)
		l.assertProgress()
		if w := &l.peers[0].state.world; len(l.peers) != 2 || w.Players[leaver].Present {
			t.Errorf("seat %d is still in play", leaver)
		}
	}
}

func TestTwoLeaveInOneTurn(t *testing.T) {
	l := newSimCluster(t, 1, newRoundTripLink(200*ms))
	p := l.startDeathmatch(4, lockstep.Auto)
	seen := recordDepartures(p[0], p[3])
	before := p[0].frame
	l.waitUntil("a turn to begin", time.Second, func() bool { return p[0].frame != before })
	p[1].beginLeave()
	p[2].beginLeave()
	l.RunFor(2 * time.Second)
	l.assertProgress()
	if at := seen[0].frames; at[1] == 0 || at[1] != at[2] || at != seen[1].frames {
		t.Errorf("they left at %v for the host and %v for a guest", at, seen[1].frames)
	}
}

func TestSpectatorsRemoveAPlayerOnTheSameFrame(t *testing.T) {
	l := newSimCluster(t, 1, netsim.Link{Delay: 30 * ms, Jitter: 20 * ms, Loss: 0.1})
	p := l.startDeathmatch(3, lockstep.Auto)
	spectator := l.startGuest(p[1], Options{Names: []string{"w"}, Spectator: true})
	l.assertProgress()
	seen := recordDepartures(p[0], p[1], spectator)
	killed := p[0].state.world.Frame
	l.killPeer(p[2])
	l.RunFor(6 * time.Second)
	left := seen[0].frames[2]
	if seen[1].frames[2] != left || seen[2].frames[2] != left || left < killed+145 || left > killed+165 {
		t.Errorf("killed at %d, it left at %d, %d and %d", killed, left, seen[1].frames[2], seen[2].frames[2])
	}
}

func TestMispredictionIsNotADesync(t *testing.T) {
	l := newSimCluster(t, 1, newRoundTripLink(200*ms))
	p := l.startDeathmatch(3, lockstep.Auto)
	predictions, mispredictionCount := map[sim.Frame]uint64{}, 0
	l.RunUntil(10*time.Second, func() bool {
		predictions[p[1].predicted.Frame] = p[1].predicted.Hash()
		if hash, isPredicted := predictions[p[1].state.world.Frame]; isPredicted && hash != p[1].state.world.Hash() {
			mispredictionCount++
		}
		return false
	})
	if mispredictionCount == 0 || getWorstStats(p...).Desyncs != 0 {
		t.Errorf("%d wrong predictions, %d desyncs", mispredictionCount, getWorstStats(p...).Desyncs)
	}
}

func TestLastPeerContinuesAlone(t *testing.T) {
	for killedIndex := range 2 {
		l := newSimCluster(t, 1, lan)
		p := l.startDeathmatch(2, lockstep.Auto)
		l.killPeer(p[killedIndex])
		l.RunFor(7 * time.Second)
		l.assertProgress()
		if players := p[1-killedIndex].state.world.Players; players[killedIndex].Present || !players[1-killedIndex].Present {
			t.Errorf("with seat %d dead the players are %+v", killedIndex, players[:2])
		}
	}
}

func TestSuspendedPlayerDelaysTheStartBoundedly(t *testing.T) {
	for policy, limit := range map[lockstep.SyncPolicy]time.Duration{lockstep.Auto: 1300 * ms, lockstep.Strict: 6500 * ms} {
		l := newSimCluster(t, 1, lan)
		p := l.joinPlayers(3, Setup{Mode: sim.Deathmatch, Sync: policy})
		l.RunFor(time.Second)
		l.SuspendMachine(p[2].self, 8*time.Second)
		p[0].submitCommand(command{Kind: commandStartRound})
		l.waitUntil("the countdown to end", limit, func() bool { return p[1].collector.Started })
		l.RunFor(8 * time.Second)
		l.assertProgress()
	}
}

func TestStrictWaitsAndReportsBlockingPeers(t *testing.T) {
	l := newSimCluster(t, 1, lan)
	p := l.startDeathmatch(3, lockstep.Strict)
	l.SuspendMachine(p[2].self, 3*time.Second)
	l.RunFor(2 * time.Second)
	for _, waiter := range p[:2] {
		if awaited := waiter.buildView().BlockingPeers; !slices.Equal(awaited, []string{"p2"}) {
			t.Errorf("awaiting %q", awaited)
		}
	}
	l.RunFor(2 * time.Second)
	if s := getWorstStats(p...); s.LateInputs != 0 || getWorstStats(p[0]).LongestPause < 2900*ms {
		t.Errorf("%+v", s)
	}
}

func TestOptimisticNeverWaits(t *testing.T) {
	l := newSimCluster(t, 1, lan)
	p := l.startDeathmatch(3, lockstep.Optimistic)
	l.SuspendMachine(p[2].self, time.Second)
	l.RunFor(2 * time.Second)
	if pause := getWorstStats(p[0]).LongestPause; pause > 40*ms {
		t.Errorf("the host paused for %v", pause)
	}
}

func TestLocalInputIsPredictedImmediately(t *testing.T) {
	l := newSimCluster(t, 1, newRoundTripLink(400*ms))
	p := l.startDeathmatch(2, lockstep.Auto)[1]
	p.options.InputSource = func(int, *sim.World, sim.Seat) sim.Intent { return sim.Intent{Move: sim.Face(sim.Left)} }
	l.RunFor(5 * time.Second)
	var next sim.World
	p.buildView().PredictNextFrame(&next, sim.Intent{Move: sim.Face(sim.Up)})
	p.options.InputSource = func(int, *sim.World, sim.Seat) sim.Intent { return sim.Intent{Move: sim.Face(sim.Up)} }
	l.RunFor(36 * ms)
	if a, b, c := next.Tanks[1].Facing, p.predicted.Tanks[1].Facing, p.state.world.Tanks[1].Facing; a != sim.Up || b != sim.Up || c != sim.Left {
		t.Errorf("it faces %v on the key, %v a frame later and %v in the confirmed world", a, b, c)
	}
}

func TestShotsFiredDuringAnOutageRunOnce(t *testing.T) {
	l := newSimCluster(t, 1, lan)
	p := l.startDeathmatch(3, lockstep.Auto)[2]
	triggerCount := 0
	p.options.InputSource = func(int, *sim.World, sim.Seat) sim.Intent {
		triggerCount--
		return sim.Intent{Fire: triggerCount >= 0}
	}
	l.RunFor(time.Second)
	undo := l.overrideLinks(netsim.Blackhole, matchBoundary(p))
	triggerCount, p.firedCount = 3, 0
	l.RunFor(700 * ms)
	undo()
	l.RunFor(2 * time.Second)
	if p.firedCount != 3 || p.collector.LateInputs == 0 {
		t.Errorf("%d of 3 shots ran, with %d late inputs", p.firedCount, p.collector.LateInputs)
	}
}

func TestTheSmallerSideOfAPartitionAdoptsTheLarger(t *testing.T) {
	l := newSimCluster(t, 1, newRoundTripLink(20*ms))
	p := l.startDeathmatch(5, lockstep.Auto)
	undo := l.overrideLinks(netsim.Blackhole, matchBoundary(p[0], p[1]))
	l.RunFor(8 * time.Second)
	larger := p[2].node.GetStats().Epoch
	undo()
	l.assertProgress()
	if actual := p[0].node.GetStats().Epoch; actual != larger || actual.Sequencer != p[2].self {
		t.Errorf("all are in %+v, not %+v", actual, larger)
	}
}

func TestResumedHostCausesNoRollback(t *testing.T) {
	for _, sleep := range []time.Duration{1500 * ms, 3 * time.Second, 8533 * ms, time.Minute} {
		l := newSimCluster(t, 1, lan)
		p := l.startDeathmatch(3, lockstep.Auto)
		l.SuspendMachine(p[0].self, sleep)
		last := p[1].state.world.Frame
		l.RunUntil(sleep+time.Second, func() bool {
			if p[1].state.world.Frame < last {
				t.Fatalf("after a suspension of %v, frame %d came after %d", sleep, p[1].state.world.Frame, last)
			}
			last = p[1].state.world.Frame
			return false
		})
		l.assertProgress()
		if !p[1].node.IsSequencer() {
			t.Errorf("after a suspension of %v the old host is still the sequencer", sleep)
		}
	}
}

func TestLinkStateDistinguishesUnresponsiveFromForwarded(t *testing.T) {
	for name, c := range map[string]struct {
		peers       int
		seat        sim.Seat // as seen by the first guest
		injectFault func(*simCluster, []*simPeer)
		expected    LinkState
	}{
		"the only other freezes":  {2, 0, func(l *simCluster, p []*simPeer) { l.SuspendMachine(p[0].self, time.Minute) }, LinkUnresponsive},
		"the host freezes":        {3, 0, func(l *simCluster, p []*simPeer) { l.SuspendMachine(p[0].self, time.Minute) }, LinkUnresponsive},
		"two guests have no path": {3, 2, func(l *simCluster, p []*simPeer) { l.overrideLinks(netsim.Blackhole, matchPair(p[2], p[1])) }, LinkForwarded},
	} {
		l := newSimCluster(t, 1, lan)
		p := l.startDeathmatch(c.peers, lockstep.Auto)
		l.FailoverDelay = 0
		c.injectFault(l, p)
		for range 4 {
			if l.RunFor(time.Second); p[1].buildView().Seats[c.seat].Link.State != c.expected {
				t.Errorf("%s: at %v the link is %+v", name, l.Now(), p[1].buildView().Seats[c.seat].Link)
			}
		}
	}
}

func TestPingHysteresisHidesJitter(t *testing.T) {
	var displayed time.Duration
	for _, step := range [][2]time.Duration{{0, 0}, {1, 1}, {3, 1}, {100, 100}, {115, 100}, {85, 100}, {200, 200}, {20, 20}} {
		if displayed = applyPingHysteresis(displayed, step[0]*ms); displayed != step[1]*ms {
			t.Errorf("%d ms shows as %v, expected %d ms", step[0], displayed, step[1])
		}
	}
}

func TestDesyncIsDetectedRepairedAndReported(t *testing.T) {
	for _, link := range []netsim.Link{lan, newRoundTripLink(200 * ms)} {
		l := newSimCluster(t, 1, link)
		p := l.startDeathmatch(3, lockstep.Auto)
		l.hashes = nil
		p[2].state.world.Players[1].Deaths += 1000
		first := p[2].state.world.Frame + 1
		l.waitUntil("the repair", time.Second+2*link.Delay, func() bool { return p[2].repairCount > 0 })
		l.hashes = map[turnKey]uint64{}
		l.assertProgress()
		report := strings.Join(p[2].reports, "")
		if !strings.Contains(report, fmt.Sprintf("differs: %d\n", first)) || !strings.Contains(report, "Players[1].Deaths") {
			t.Errorf("the fault was at frame %d, and the report says:\n%s", first, report)
		}
		if v := p[1].buildView(); v.Stats.Desyncs != 1 || p[1].countLogSuffix("has been repaired") != 1 {
			t.Errorf("another guest counts %d desyncs and reads %v", v.Stats.Desyncs, v.Log)
		}
	}
}

func TestAllEndOnTheSameFrame(t *testing.T) {
	l := newSimCluster(t, 1, netsim.Link{Delay: 100 * ms, Jitter: 10 * ms, Loss: 0.25})
	p := l.joinPlayers(4, Setup{Mode: sim.Deathmatch, AutoStartPlayerCount: 4, TimeLimit: 100, FrameLimit: 901})
	l.waitUntil("all to leave", time.Minute, func() bool { return len(l.peers) == 0 })
	for _, q := range p {
		if q.state.world.Frame != 901 || q.state.world != p[0].state.world || q.state.Round < 2 {
			t.Errorf("peer %d ended round %d at frame %d: %s", q.self, q.state.Round, q.state.world.Frame, sim.Diff(&q.state.world, &p[0].state.world))
		}
	}
}
