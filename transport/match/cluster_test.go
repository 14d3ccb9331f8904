package match

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"tanks/sim"
	"tanks/sim/replay"
	"tanks/transport"
	"tanks/transport/internal/netsim"
	"tanks/transport/lockstep"
)

const ms = time.Millisecond

var lan = netsim.Link{Delay: 300 * time.Microsecond, Jitter: 100 * time.Microsecond}

func newRoundTripLink(d time.Duration) netsim.Link { return netsim.Link{Delay: d / 2, Jitter: ms} }

// simCluster runs peers on netsim, and checks the protocol's invariants at every tick.
type simCluster struct {
	testing.TB
	*netsim.Network
	seed       uint64
	random     *rand.Rand
	peers      []*simPeer // those that are running
	lastPeerID lockstep.PeerID
	hashes     map[turnKey]uint64

	maxRecoveryTime time.Duration // of a suspended peer
	// reportViolation fails the test. A test that causes a violation on purpose replaces it.
	reportViolation func(message string)
}

type turnKey struct {
	epoch lockstep.Epoch
	turn  lockstep.TurnNumber
}

// simPeer adapts a peer to netsim.Machine. It is also its own Recorder, to count executed shots.
type simPeer struct {
	*peer
	cluster        *simCluster
	lastChecked    turnKey
	shots          [sim.MaxSeats]sim.ShotNumber
	triggerCount   int // shots that its InputSource requested
	firedCount     int // shots that the confirmed world executed for its seat
	isFireDisabled bool
	reports        []string
	notices        []string
}

func newSimCluster(t testing.TB, seed uint64, link netsim.Link) *simCluster {
	l := &simCluster{TB: t, Network: netsim.New(seed, link), seed: seed, random: rand.New(rand.NewPCG(seed, 1)), hashes: map[turnKey]uint64{}}
	l.FailoverDelay = 200 * ms
	l.reportViolation = func(message string) { t.Fatalf("seed %d, at %v: %s", seed, l.Now(), message) }
	l.Tap = func(_ lockstep.PeerID, m lockstep.Message) {
		if len(m.Data) > transport.MaxPayload {
			l.reportViolation(fmt.Sprintf("a message of %d bytes", len(m.Data)))
		}
	}
	return l
}

func toFingerprint(id lockstep.PeerID) (fingerprint transport.Fingerprint) {
	binary.BigEndian.PutUint64(fingerprint[:], uint64(id))
	return fingerprint
}

// startPeer adds a peer with random input and a clock drift of up to 0.5%.
func (l *simCluster) startPeer(o Options, create func(transport.Fingerprint, Options) *peer) *simPeer {
	l.lastPeerID++
	p := &simPeer{cluster: l}
	var intent sim.Intent
	o.Recorder, o.ReportDesync = p, func(text string) { p.reports = append(p.reports, text) }
	o.Notify = func(text string) { p.notices = append(p.notices, text) }
	if o.InputSource == nil {
		o.InputSource = func(_ int, w *sim.World, seat sim.Seat) sim.Intent {
			if l.random.IntN(10) == 0 {
				intent.Move = sim.Drive(sim.Direction(l.random.IntN(4)))
			}
			if intent.Fire = !p.isFireDisabled && l.random.IntN(15) == 0; intent.Fire {
				p.triggerCount++
			}
			return intent
		}
	}
	p.peer = create(toFingerprint(l.lastPeerID), o)
	l.peers = append(l.peers, p)
	l.AddMachine(p.self, p, 0.995+l.random.Float64()/100)
	return p
}

func (l *simCluster) startHost(o Options, setup Setup) *simPeer {
	return l.startPeer(o, func(fingerprint transport.Fingerprint, o Options) *peer { return newHost(fingerprint, o, setup) })
}

func (l *simCluster) startGuest(bootstrap *simPeer, o Options) *simPeer {
	l.RunFor(time.Duration(l.random.Int64N(int64(lockstep.FrameTime))))
	return l.startPeer(o, func(fingerprint transport.Fingerprint, o Options) *peer {
		return newGuest(fingerprint, toFingerprint(bootstrap.self), o)
	})
}

func newNamedOptions(name string) Options { return Options{Names: []string{name}} }

// joinPlayers opens a lobby and waits until n players are seated.
func (l *simCluster) joinPlayers(n int, setup Setup) []*simPeer {
	host := l.startHost(newNamedOptions("p0"), setup)
	for i := 1; i < n; i++ {
		guest := l.startGuest(host, newNamedOptions(fmt.Sprint("p", i)))
		l.waitUntil("a guest to be seated", 10*time.Second, func() bool { return guest.isSeated() })
	}
	return slices.Clone(l.peers)
}

// startDeathmatch starts an endless deathmatch of n players, and waits for clock synchronization.
func (l *simCluster) startDeathmatch(n int, policy lockstep.SyncPolicy) []*simPeer {
	peers := l.joinPlayers(n, Setup{Mode: sim.Deathmatch, AutoStartPlayerCount: n, Sync: policy, Seed: l.seed, ScoreLimit: maxScoreLimit, TimeLimit: 1 << 30})
	l.waitUntil("the start", 10*time.Second, func() bool { return l.allPeersSatisfy(func(p *simPeer) bool { return p.collector.Started }) })
	l.RunFor(3 * time.Second)
	return peers
}

func (l *simCluster) killPeer(p *simPeer) {
	l.StopMachine(p.self)
	l.peers = slices.DeleteFunc(l.peers, func(other *simPeer) bool { return other == p })
}

// skipPeerNumbers has the effect of count peers joining and leaving.
func (l *simCluster) skipPeerNumbers(count lockstep.PeerNumber) {
	l.waitUntil("all peers to be at one turn", 10*time.Second, func() bool {
		return l.allPeersSatisfy(func(p *simPeer) bool { return p.node.GetStats().Turn == l.peers[0].node.GetStats().Turn })
	})
	for _, p := range l.peers {
		p.state.JoinedCount += count
	}
	clear(l.hashes)
}

// overrideLinks uses link for the pairs that applies selects.
func (l *simCluster) overrideLinks(link netsim.Link, applies func(from, to lockstep.PeerID) bool) (undo func()) {
	before := l.Route
	l.Route = func(from, to lockstep.PeerID) netsim.Link {
		if applies(from, to) {
			return link
		}
		return before(from, to)
	}
	return func() { l.Route = before }
}

func matchPair(a, b *simPeer) func(from, to lockstep.PeerID) bool {
	return func(from, to lockstep.PeerID) bool {
		return from == a.self && to == b.self || from == b.self && to == a.self
	}
}

// matchBoundary selects the links between group and all other peers.
func matchBoundary(group ...*simPeer) func(from, to lockstep.PeerID) bool {
	isMember := func(id lockstep.PeerID) bool {
		return slices.ContainsFunc(group, func(p *simPeer) bool { return p.self == id })
	}
	return func(from, to lockstep.PeerID) bool { return isMember(from) != isMember(to) }
}

func (l *simCluster) waitUntil(description string, limit time.Duration, done func() bool) time.Duration {
	l.Helper()
	startedAt := l.Now()
	if !l.RunUntil(limit, done) {
		l.reportViolation(fmt.Sprintf("waited %v for %s\n%s", limit, description, l))
	}
	return l.Now() - startedAt
}

func (l *simCluster) allPeersSatisfy(predicate func(*simPeer) bool) bool {
	return !slices.ContainsFunc(l.peers, func(p *simPeer) bool { return !predicate(p) })
}

// isConverged reports whether exactly the running peers and their clients are connected members, in one epoch
// and within MaxPrediction frames.
func (l *simCluster) isConverged() bool {
	memberCount := len(l.peers)
	for _, p := range l.peers {
		memberCount += len(p.clients)
	}
	return l.allPeersSatisfy(func(p *simPeer) bool {
		local, remote := p.node.GetStats(), l.peers[0].node.GetStats()
		present := slices.DeleteFunc(slices.Clone(p.state.Members), func(m member) bool { return m.Disconnected })
		return local.Epoch == remote.Epoch && max(local.Frame-remote.Frame, remote.Frame-local.Frame) < lockstep.MaxPrediction &&
			len(present) == memberCount && !slices.ContainsFunc(present, func(m member) bool { return m.isClient() && !l.isAttached(&m) }) &&
			l.allPeersSatisfy(func(q *simPeer) bool {
				return p.state.findMember(q.self) != nil && !p.state.findMember(q.self).Disconnected
			})
	})
}

func (l *simCluster) String() (text string) {
	for _, p := range l.peers {
		text += fmt.Sprintf("peer %d %v: %+v %+v\n", p.self, p.options.Names, p.node.GetStats(), p.state.buildRoster().Members)
	}
	return text
}

func (l *simCluster) resetStats() {
	for _, p := range l.peers {
		p.collector.Stats = Stats{Started: p.collector.Started}
	}
}

// getWorstStats returns the maximum of each statistic over peers.
func getWorstStats(peers ...*simPeer) (s Stats) {
	for _, p := range peers {
		m := p.collector
		s.StalledFrames, s.LateInputs = max(s.StalledFrames, m.StalledFrames), max(s.LateInputs, m.LateInputs)
		s.LongestStall, s.LongestPause = max(s.LongestStall, m.LongestStall), max(s.LongestPause, m.LongestPause)
		s.Desyncs = max(s.Desyncs, p.repairCount)
	}
	return s
}

func (p *simPeer) isSeated() bool {
	return p.state.findMember(p.self) != nil && len(p.state.getMemberSeats(p.state.findMember(p.self))) > 0
}
func (p *simPeer) getSeat() sim.Seat { return p.state.getMemberSeats(p.state.findMember(p.self))[0] }

func (p *simPeer) GetDeadline() lockstep.Time      { return p.node.GetDeadline() }
func (p *simPeer) DrainOutbox() []lockstep.Message { return p.drainOutbox() }

func (p *simPeer) Receive(now lockstep.Time, from lockstep.PeerID, data []byte) {
	p.handlePacket(now, transport.Packet{From: toFingerprint(from), Data: data})
}

func (p *simPeer) Advance(now lockstep.Time) {
	p.advanceTo(now)
	for _, c := range slices.Clone(p.clients) {
		if c.err != nil {
			p.detachClient(c)
		}
	}
	if p.isTerminated() {
		p.cluster.killPeer(p)
	}
	f := p.node.GetStats()
	const maxQueued, maxPending = 400, 8 * 128
	if f.QueuedCount > maxQueued || f.PendingInputCount > maxPending || len(p.state.Log) > maxLogLength || len(p.state.Members) > MaxPeers {
		p.cluster.reportViolation(fmt.Sprintf("the queues of peer %d have grown: %+v", p.self, f))
	}
	if at := (turnKey{f.Epoch, f.Turn}); at != p.lastChecked && p.node.HasState() && p.cluster.hashes != nil {
		p.lastChecked = at
		hash := p.ComputeHash()
		if expected, seen := p.cluster.hashes[at]; seen && expected != hash {
			p.cluster.reportViolation(fmt.Sprintf("peer %d has a different state hash at %+v", p.self, at))
		}
		p.cluster.hashes[at] = hash
	}
}

func (p *simPeer) Names([sim.MaxSeats]string) {}
func (p *simPeer) End(replay.Stats)           {}

func (p *simPeer) Snapshot(w *sim.World, _ string) {
	for seat := range p.shots {
		p.shots[seat] = max(w.Players[seat].Shot, sim.FirstShotNumber)
	}
}

func (p *simPeer) Frame(_ sim.Inputs, _ []sim.Event, after *sim.World) {
	for seat, t := range p.state.Seats {
		if shot := max(after.Players[seat].Shot, sim.FirstShotNumber); shot != p.shots[seat] {
			p.shots[seat] = shot
			if t.Peer == p.self {
				p.firedCount++
			}
		}
	}
}

func (p *peer) buildView() *View {
	var shared View
	p.fillSharedView(&shared)
	return &p.buildMemberView(&shared, p.self).View
}
