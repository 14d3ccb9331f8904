package match

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"tanks/sim"
	"tanks/transport/internal/netsim"
	"tanks/transport/lockstep"
)

var (
	seedCount = flag.Uint64("seeds", 40, "how many fault schedules to run")
	firstSeed = flag.Uint64("seed", 0, "the first fault schedule to run")
)

// TestFaults runs seeded schedules of faults. Every tick checks that peers at the
// same epoch and turn hold the same world, and that queues are bounded.
func TestFaults(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seedCount; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			l := newSimCluster(t, seed, lan)
			l.reportViolation = func(message string) {
				t.Fatalf("at %v: %s\nto repeat: go test ./transport/match -run TestFaults -v -seeds 1 -seed %d", l.Now(), message, seed)
			}
			l.runFaults()
		})
	}
}

func (l *simCluster) runFaults() {
	players := 2 + l.random.IntN(7)
	setup := Setup{
		Mode: sim.Mode(l.random.IntN(int(sim.LastMode) + 1)), Sync: lockstep.SyncPolicy(l.random.IntN(3)), AutoStartPlayerCount: players,
		Seed: l.seed, ScoreLimit: 1 + l.random.IntN(5), BotCount: l.random.IntN(2), FrameLimit: 1 << 30,
	}
	applyRandomLink := func() { l.overrideLinks(l.drawLink(), func(_, _ lockstep.PeerID) bool { return true }) }
	// In a long history, peer and epoch numbers are large and equal in their low bits.
	hasLongHistory, hasClients := l.random.IntN(3) == 0, l.random.IntN(3) == 0
	if !hasLongHistory {
		applyRandomLink()
	}
	host := l.startHost(newNamedOptions("p0"), setup)
	for range players - 1 {
		if hasLongHistory {
			l.skipPeerNumbers(1<<(8*(1+l.random.IntN(3))) - 1)
		}
		if hasClients && l.random.IntN(2) == 0 {
			l.addClients(host, 1)
		} else {
			l.addPlayers(host, 1)
		}
	}
	if hasLongHistory {
		for _, p := range l.peers {
			p.node.SkipEpochs(uint32(l.random.IntN(3)) << (8 * (1 + l.random.IntN(3))))
		}
		applyRandomLink()
	}
	if l.seed%3 == 0 {
		l.FailoverDelay = 0 // no member can forward
	}
	baseline := l.Route
	for range 1 + l.random.IntN(10) {
		l.injectRandomFault(baseline)
		l.RunFor(l.drawDuration())
	}

	l.Route = baseline
	l.RunFor(10 * time.Second) // every suspension ends
	l.waitUntil("all to converge", 20*time.Second, l.isConverged)
	l.checkExactlyOnceExecution()
}

// checkExactlyOnceExecution checks that, without faults, each shot and chat message executes
// exactly once.
func (l *simCluster) checkExactlyOnceExecution() {
	setFireDisabled := func(isDisabled bool) {
		for _, p := range l.peers {
			p.isFireDisabled = isDisabled
		}
		l.RunFor(3 * time.Second)
	}
	setFireDisabled(true)
	for _, p := range l.peers {
		p.triggerCount, p.firedCount = 0, 0
		p.submitCommand(command{Kind: commandChat, Text: fmt.Sprint("marker ", p.self)})
	}
	setFireDisabled(false)
	setFireDisabled(true)
	l.waitUntil("all to remain converged", time.Second, l.isConverged)
	for _, p := range l.peers {
		if p.firedCount != p.triggerCount || p.state.Playing && p.isSeated() && p.collector.issuedAt < p.now-time.Second {
			l.reportViolation(fmt.Sprintf("peer %d requested %d shots and fired %d; its last frame was issued at %v", p.self, p.triggerCount, p.firedCount, p.collector.issuedAt))
		}
		if n := l.peers[0].countLogSuffix(fmt.Sprint("marker ", p.self)); n != 1 {
			l.reportViolation(fmt.Sprintf("peer %d's line of chat ran %d times", p.self, n))
		}
		if p.repairCount > 0 {
			l.reportViolation(fmt.Sprintf("peer %d had to be repaired: %v", p.self, p.reports))
		}
	}
}

func (p *simPeer) countLogSuffix(suffix string) (n int) {
	for _, line := range p.state.Log {
		if strings.HasSuffix(line.Text, suffix) {
			n++
		}
	}
	return n
}

func (l *simCluster) drawLink() netsim.Link {
	delay := []time.Duration{ms, ms, 10 * ms, 50 * ms, 100 * ms}[l.random.IntN(5)]
	return netsim.Link{
		Delay: delay, Jitter: min(delay, time.Duration(l.random.IntN(50))*ms),
		Loss: []float64{0, 0, 0.05, 0.25}[l.random.IntN(4)], Duplicate: []float64{0, 0.2}[l.random.IntN(2)],
	}
}

// drawDuration is biased toward the protocol's timeouts.
func (l *simCluster) drawDuration() time.Duration {
	longest := []time.Duration{100 * ms, time.Second, time.Second, 4 * time.Second, 8 * time.Second}[l.random.IntN(5)]
	return time.Duration(l.random.Int64N(int64(longest)))
}

func (l *simCluster) drawPeer() *simPeer {
	// Faults in the sequencer exercise the most code.
	if i := slices.IndexFunc(l.peers, func(p *simPeer) bool { return p.node.IsSequencer() }); i >= 0 && l.random.IntN(3) == 0 {
		return l.peers[i]
	}
	return l.peers[l.random.IntN(len(l.peers))]
}

func (l *simCluster) injectRandomFault(baseline func(from, to lockstep.PeerID) netsim.Link) {
	a, b := l.drawPeer(), l.drawPeer()
	log := func(description string) { l.Logf("%v: %s (peers %d and %d)", l.Now(), description, a.self, b.self) }
	switch l.random.IntN(15) {
	case 0:
		log("one-way cut")
		l.overrideLinks(netsim.Blackhole, func(from, to lockstep.PeerID) bool { return from == a.self && to == b.self })
	case 1:
		log("cut")
		l.overrideLinks(netsim.Blackhole, matchPair(a, b))
	case 2:
		log("partition")
		l.overrideLinks(netsim.Blackhole, matchBoundary(a, b, l.drawPeer()))
	case 3:
		log("the first stops receiving")
		l.overrideLinks(netsim.Blackhole, func(_, to lockstep.PeerID) bool { return to == a.self })
	case 4:
		log("the first's link degrades")
		l.overrideLinks(netsim.Link{Delay: 300 * ms, Jitter: 250 * ms, Loss: 0.4, Duplicate: 0.3}, matchBoundary(a))
	case 5:
		log("the links are restored")
		l.Route = baseline
	case 6, 7:
		log("the first is suspended")
		l.SuspendMachine(a.self, l.drawDuration())
	case 8:
		if l.canRemovePeer(a) {
			log("the first is killed")
			l.killPeer(a)
		}
	case 9:
		if l.canRemovePeer(a) {
			log("the first quits")
			a.beginLeave()
		}
	case 10:
		if l.isStableMember(a) && len(l.peers) < sim.MaxSeats {
			log("a peer joins through the first")
			l.startGuest(a, Options{Names: []string{fmt.Sprint("n", l.lastPeerID)}, Spectator: l.random.IntN(3) == 0})
		}
	case 11:
		if a != b && l.canRemovePeer(a) && l.isStableMember(b) {
			log("the first restarts, and joins through the second")
			l.killPeer(a)
			l.startGuest(b, a.getRestartOptions())
		}
	case 12:
		log("the first is isolated")
		l.overrideLinks(netsim.Blackhole, matchBoundary(a))
	case 13:
		log("a client attaches to the first")
		l.startClient(a, l.random.IntN(3) == 0)
	case 14:
		if len(a.clients) > 0 {
			log("a client detaches from the first")
			a.detachClient(a.clients[l.random.IntN(len(a.clients))])
		}
	}
}

// isStableMember reports whether p is not leaving and is a member on every peer that has state.
func (l *simCluster) isStableMember(p *simPeer) bool {
	return !p.isLeaving && l.allPeersSatisfy(func(q *simPeer) bool { return !q.node.HasState() || q.state.findMember(p.self) != nil })
}

// canRemovePeer reports whether the other peers can converge without p. A joining peer cannot
// if p is its bootstrap peer.
func (l *simCluster) canRemovePeer(p *simPeer) bool {
	return l.allPeersSatisfy(func(q *simPeer) bool {
		return l.isStableMember(q) && q.node.HasState() || q.bootstrapPeer != toFingerprint(p.self)
	}) &&
		slices.ContainsFunc(l.peers, func(q *simPeer) bool { return q != p && l.isStableMember(q) })
}

// TestInvariantViolationsAreDetected violates the protocol, to show that the checks above can fail.
func TestInvariantViolationsAreDetected(t *testing.T) {
	for name, violation := range map[string]struct {
		do       func(*simCluster, *simPeer)
		expected string
	}{
		"a turn runs with other inputs": {func(_ *simCluster, p *simPeer) { p.state.world.Step(sim.Inputs{}) }, "different state hash"},
		"a shot runs twice": {func(l *simCluster, p *simPeer) {
			drive := p.options.InputSource
			p.options.InputSource = func(player int, w *sim.World, seat sim.Seat) sim.Intent {
				intent := drive(player, w, seat)
				p.controllers[seat].trigger.Input(intent, p.state.world.Players[seat].Shot)
				return intent
			}
		}, "shots and fired"},
		"a peer never returns": {func(l *simCluster, p *simPeer) { l.overrideLinks(netsim.Blackhole, matchBoundary(p)) }, "remain converged"},
	} {
		l := newSimCluster(t, 1, lan)
		victim := l.startDeathmatch(3, lockstep.Auto)[2]
		var violations []string
		l.reportViolation = func(message string) { violations = append(violations, message) }
		violation.do(l, victim)
		l.checkExactlyOnceExecution()
		if !strings.Contains(strings.Join(violations, "\n"), violation.expected) {
			t.Errorf("%s: the problems seen were %q", name, violations)
		}
	}
}
