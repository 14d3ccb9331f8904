package match

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"tanks/sim"
	"tanks/transport/internal/netsim"
	"tanks/transport/lockstep"
)

var endlessSetup = Setup{Mode: sim.Deathmatch, ScoreLimit: maxScoreLimit, TimeLimit: 1 << 30}

// addPlayers joins count players through host.
func (l *simCluster) addPlayers(host *simPeer, count int) (players []*simPeer) {
	for range count {
		player := l.startGuest(host, newNamedOptions(fmt.Sprint("p", l.lastPeerID)))
		l.waitUntil("a player to be seated", 10*time.Second, player.isSeated)
		players = append(players, player)
	}
	return players
}

// disconnectTerminals leaves each client with a latched key and autofire, as an SSH guest without a connection has.
func disconnectTerminals(clients []*client) {
	for _, c := range clients {
		c.options.InputSource = func(_ int, w *sim.World, _ sim.Seat) sim.Intent {
			return sim.Intent{Move: sim.Drive(sim.Left), Fire: w.Frame%10 == 0}
		}
	}
}

// checkMerge checks that the winners keep their epoch, and that only the losers get noticeCount notices.
func (l *simCluster) checkMerge(winners []*simPeer, noticeCount int) {
	l.Helper()
	expectedEpoch := winners[0].node.GetStats().Epoch
	l.waitUntil("the groups to merge", 4*time.Second, l.isConverged)
	l.RunFor(time.Second)
	for _, p := range l.peers {
		expectedCount := noticeCount
		if slices.Contains(winners, p) {
			expectedCount = 0
		}
		if epoch := p.node.GetStats().Epoch; epoch != expectedEpoch || len(p.notices) != expectedCount {
			l.Errorf("peer %d has epoch %+v and notices %q, expected %+v and %d notices", p.self, epoch, p.notices, expectedEpoch, expectedCount)
		}
	}
}

func TestMergeKeepsTheSideWithActivePlayers(t *testing.T) {
	const outage = 8 * time.Second
	suspendHost := func(l *simCluster, host *simPeer) {
		l.SuspendMachine(host.self, outage)
		l.RunFor(outage)
	}
	partition := func(l *simCluster, host *simPeer) {
		restoreLinks := l.overrideLinks(netsim.Blackhole, matchBoundary(host))
		l.RunFor(outage)
		restoreLinks()
	}
	unplugHost := func(l *simCluster, host *simPeer) {
		disconnectTerminals(host.clients)
		partition(l, host)
	}
	for name, c := range map[string]struct {
		hostNames          []string
		sshCount, lanCount int
		fault              func(l *simCluster, host *simPeer)
		hostWins           bool
		noticeCount        int // a suspended side has no play to lose
	}{
		"host is suspended":             {[]string{"host"}, 3, 2, suspendHost, false, 0},
		"server is suspended":           {nil, 3, 1, suspendHost, false, 0},
		"host is unplugged":             {[]string{"host"}, 3, 2, unplugHost, false, 1},
		"server is unplugged":           {nil, 3, 1, unplugHost, false, 1},
		"the only LAN guest is cut off": {nil, 2, 1, partition, true, 1},
		"two LAN guests are cut off":    {nil, 3, 2, partition, true, 1},
	} {
		t.Run(name, func(t *testing.T) {
			l := newSimCluster(t, 1, lan)
			setup := endlessSetup
			setup.AutoStartPlayerCount = len(c.hostNames) + c.sshCount + c.lanCount
			host := l.startHost(Options{Names: c.hostNames}, setup)
			l.addClients(host, c.sshCount)
			winners := l.addPlayers(host, c.lanCount)
			l.RunFor(2 * time.Second)
			if c.fault(l, host); c.hostWins {
				winners = []*simPeer{host}
			}
			l.checkMerge(winners, c.noticeCount)
		})
	}
}

func TestMergeKeepsALobbyOfSSHGuestsOnlyIfTheyUsedIt(t *testing.T) {
	for _, hasChat := range []bool{false, true} {
		l := newSimCluster(t, 1, lan)
		server := l.startHost(Options{}, Setup{})
		sshGuests, winners := l.addClients(server, 2), l.addPlayers(server, 1)
		l.RunFor(time.Second)
		restoreLinks := l.overrideLinks(netsim.Blackhole, matchBoundary(winners...))
		l.RunFor(2 * time.Second)
		if hasChat {
			server.submitCommand(command{Kind: commandChat, Text: "hello", Client: sshGuests[0].getID()})
			winners = []*simPeer{server}
		}
		l.RunFor(4 * time.Second)
		restoreLinks()
		l.checkMerge(winners, 1)
	}
}

func TestSpectatorsDoNotOutweighAPlayer(t *testing.T) {
	l := newSimCluster(t, 1, lan)
	players := l.startDeathmatch(3, lockstep.Auto)
	for i := range 2 {
		l.startGuest(players[0], Options{Names: []string{fmt.Sprint("w", i)}, Spectator: true})
	}
	l.assertProgress()
	restoreLinks := l.overrideLinks(netsim.Blackhole, matchBoundary(players[1:]...))
	l.RunFor(4 * time.Second)
	restoreLinks()
	l.checkMerge(players[1:], 1)
}

func TestTakeoverWithoutAPartitionNotifiesNobody(t *testing.T) {
	for _, link := range []netsim.Link{lan, {Delay: 100 * ms, Jitter: 10 * ms, Loss: 0.1}} {
		l := newSimCluster(t, 1, link)
		players := l.startDeathmatch(4, lockstep.Auto)
		l.killPeer(players[0])
		l.RunFor(2 * time.Second)
		l.checkMerge(players[1:], 0)
	}
}

func TestPeersMergeWhateverTheirNumbers(t *testing.T) {
	for _, gap := range []lockstep.PeerNumber{1 << 8, 1 << 16, 1 << 24} {
		l := newSimCluster(t, 1, lan)
		setup := endlessSetup
		setup.AutoStartPlayerCount = 2
		server := l.startHost(Options{}, setup)
		first := l.addPlayers(server, 1)[0]
		l.skipPeerNumbers(gap - 1)
		second := l.addPlayers(server, 1)[0]
		l.RunFor(time.Second)
		l.killPeer(server)
		restoreLinks := l.overrideLinks(netsim.Blackhole, matchPair(first, second))
		l.RunFor(4 * time.Second)
		restoreLinks()
		l.assertProgress()
	}
}
