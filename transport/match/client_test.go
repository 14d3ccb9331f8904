package match

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"tanks/sim"
	"tanks/transport"
	"tanks/transport/lockstep"
)

// startClient attaches a client with random steering to proxy.
func (l *simCluster) startClient(proxy *simPeer, isSpectator bool) *client {
	l.lastPeerID++
	options := createAccountOptions(fmt.Sprint("account", l.lastPeerID), fmt.Sprint("c", l.lastPeerID))
	var intent sim.Intent
	options.Spectator, options.InputSource = isSpectator, func(int, *sim.World, sim.Seat) sim.Intent {
		if l.random.IntN(10) == 0 {
			intent.Move = sim.Drive(sim.Direction(l.random.IntN(4)))
		}
		return intent
	}
	return proxy.attachClient(toFingerprint(l.lastPeerID), options)
}

// addClients attaches count players to proxy, and waits until they are admitted.
func (l *simCluster) addClients(proxy *simPeer, count int) (clients []*client) {
	for range count {
		c := l.startClient(proxy, false)
		l.waitUntil("a client to be admitted", 10*time.Second, func() bool { return proxy.state.findMember(c.getID()) != nil })
		clients = append(clients, c)
	}
	return clients
}

// isAttached reports whether a running peer is the proxy of m and holds its client.
func (l *simCluster) isAttached(m *member) bool {
	return slices.ContainsFunc(l.peers, func(p *simPeer) bool { return p.self == m.Proxy && p.findClient(m.getID()) != nil })
}

func TestClientsAddNoTraffic(t *testing.T) {
	l := newSimCluster(t, 1, lan)
	setup := endlessSetup
	setup.AutoStartPlayerCount = sim.MaxSeats
	server := l.startHost(Options{}, setup)
	l.Tap = func(_ lockstep.PeerID, m lockstep.Message) { t.Fatalf("a message was sent to peer %d", m.To) }
	l.addClients(server, sim.MaxSeats)
	l.RunFor(5 * time.Second)
	if roster := server.GetRoster(); len(roster.Members) != 1 || roster.Members[0].RemoteSeats != 0xff || !server.collector.Started {
		t.Errorf("roster = %+v and Started = %v, expected one peer with 8 remote seats in play", roster, server.collector.Started)
	}
}

func TestOnlyItsProxyActsForAClient(t *testing.T) {
	l := newSimCluster(t, 1, lan)
	server := l.startHost(Options{}, Setup{})
	leader, other := l.addClients(server, 1)[0], l.addPlayers(server, 1)[0]
	options := newNamedOptions("forged")
	for _, c := range []command{
		{Kind: commandStartRound, Client: leader.getID()},
		{Kind: commandQuit, Client: leader.getID()},
		{Kind: commandQuit, Client: server.self},
		{Kind: commandAdmit, Join: new(options.signJoinRequest(toFingerprint(99), server.self, other.state.getJoinChallenge()))},
	} {
		other.submitCommand(c)
	}
	l.RunFor(time.Second)
	if s := server.state; s.Playing || s.JoinedCount != 3 || len(s.Members) != 3 {
		t.Fatalf("Playing = %v, JoinedCount = %d, %d members; expected a lobby of 3", s.Playing, s.JoinedCount, len(s.Members))
	}
	server.submitCommand(command{Kind: commandStartRound, Client: leader.getID()})
	l.waitUntil("the leader's command", time.Second, func() bool { return other.state.Playing })
}

func TestClientsShareTheFateOfTheirProxy(t *testing.T) {
	l := newSimCluster(t, 1, lan)
	setup := endlessSetup
	setup.AutoStartPlayerCount = 5
	host := l.startHost(createAccountOptions("host", "host"), setup)
	clients, others := l.addClients(host, 2), l.addPlayers(host, 2)
	l.RunFor(time.Second)
	l.killPeer(host)
	l.waitUntil("the takeover", 2*time.Second, func() bool { return others[0].node.IsSequencer() })
	l.waitUntil("the clients to be disconnected", 10*time.Second, l.isConverged)
	l.startGuest(others[0], host.getRestartOptions())
	l.waitUntil("the restart", 10*time.Second, l.isConverged)
	for _, c := range clients {
		if others[1].state.findMember(c.getID()) != nil {
			t.Errorf("client %d is a member after its proxy was replaced", c.getID())
		}
	}
}

func TestClientCannotReplaceItsProxy(t *testing.T) {
	l := newSimCluster(t, 1, lan)
	players := l.joinPlayers(2, Setup{})
	proxy := players[1]
	request := proxy.options.signJoinRequest(toFingerprint(99), proxy.self, proxy.state.getJoinChallenge())
	request.Replaces = proxy.self
	proxy.submitCommand(command{Kind: commandAdmit, Join: &request})
	l.RunFor(time.Second)
	if s := players[0].state; s.validate() != nil || s.findMember(99) != nil {
		t.Errorf("the client is a member without a proxy: %v", s.validate())
	}
}

func TestSnapshotWithInvalidProxyIsRejected(t *testing.T) {
	for _, proxies := range [][2]lockstep.PeerID{{0, 3}, {0, 2}, {2, 1}} {
		var s replicatedState
		for i, proxy := range proxies {
			s.Members = append(s.Members, member{Proxy: proxy, Address: transport.Peer{Fingerprint: toFingerprint(lockstep.PeerID(i + 1))}})
		}
		if _, err := decodeState(s.encode()); err == nil || !strings.Contains(err.Error(), "proxy") {
			t.Errorf("proxies %v: error = %v, expected an invalid proxy", proxies, err)
		}
	}
}

func (n testNetwork) attachClient(proxy testHost, options Options) *Session {
	n.Helper()
	s, err := proxy.AttachClient(n.Context(), options)
	if err != nil {
		n.Fatal(err)
	}
	return s
}

func TestClientPlaysWithPeersOverDTLS(t *testing.T) {
	runParallelNetworkTest(t, func(n testNetwork) {
		host := n.startHost("a", Setup{Mode: sim.Deathmatch, AutoStartPlayerCount: 3, FrameLimit: 200})
		options, sampleCount := newNamedOptions("b"), 0
		options.InputSource = func(_ int, _ *sim.World, seat sim.Seat) sim.Intent {
			if sampleCount++; seat != 1 {
				n.Errorf("the client's InputSource was called for seat %d, expected 1", seat)
			}
			return sim.Intent{Move: sim.Drive(sim.Direction(sampleCount / 20 % 4)), Fire: true}
		}
		client, guest := n.attachClient(host, options), n.mustJoin(2, 1, "c")
		n.assertSameFinalWorld(200, host, testHost{Session: client}, guest)
		if v := client.GetView(); v.Confirmed != host.GetView().Confirmed || !slices.Equal(v.LocalSeats, []sim.Seat{1}) || sampleCount < 200 {
			n.Errorf("LocalSeats = %v after %d samples, expected seat 1 in the host's own world", v.LocalSeats, sampleCount)
		}
	})
}

func TestClientViewsAndDepartures(t *testing.T) {
	runParallelNetworkTest(t, func(n testNetwork) {
		host := n.startHost("a", Setup{Mode: sim.TeamBattle, AutoStartPlayerCount: sim.MaxSeats})
		var clients []*Session
		for _, name := range []string{"b", "c", "d", "e", "f", "g", "h"} {
			clients = append(clients, n.attachClient(host, createAccountOptions(name, name)))
		}
		if _, err := host.AttachClient(n.Context(), newNamedOptions("i")); !errors.Is(err, ErrFull) {
			n.Errorf("a ninth player got %v, expected ErrFull", err)
		}

		clients[0].SendChat("to team 1", true)
		time.Sleep(time.Second)
		for seat, s := range append([]*Session{host.Session}, clients...) {
			hasLine := slices.ContainsFunc(s.GetView().Log, func(l LogEntry) bool { return l.From == "b" })
			if expected := seat%2 == 1; hasLine != expected {
				n.Errorf("seat %d sees the team chat: %v, expected %v", seat, hasLine, expected)
			}
		}

		clients[2].Close()
		if v := n.attachClient(host, createAccountOptions("d", "d")).GetView(); v.Seats[3].Name != "d" || !slices.Equal(v.LocalSeats, []sim.Seat{3}) {
			n.Errorf("after an immediate reconnection LocalSeats = %v, expected its previous seat 3", v.LocalSeats)
		}

		host.Kick(host.GetView().Seats[1].Peer, true)
		if <-clients[0].Done(); !errors.Is(clients[0].Err(), ErrKicked) || clients[0].GetView().Code != testCode {
			n.Errorf("the kicked client has error %v and code %q, expected ErrKicked and the old code", clients[0].Err(), clients[0].GetView().Code)
		}
		host.Close()
		if <-clients[1].Done(); !errors.Is(clients[1].Err(), ErrProxyClosed) {
			n.Errorf("after the proxy closed, Err() = %v, expected ErrProxyClosed", clients[1].Err())
		}
	})
}

func TestClientLeaderChangesTheJoinCode(t *testing.T) {
	runParallelNetworkTest(t, func(n testNetwork) {
		server, err := n.startSession(1, func(e *transport.Endpoint) (*Session, error) {
			return Host(e, testCode, Options{}, Setup{AutoStartPlayerCount: 8})
		})
		if err != nil {
			n.Fatal(err)
		}
		leader, guest := n.attachClient(server, newNamedOptions("a")), n.mustJoin(2, 1, "b")
		leader.Kick(0, true)
		time.Sleep(time.Second)
		if code := leader.GetView().Code; code == testCode || guest.GetView().Code != code {
			n.Errorf("the leader has code %q and the guest %q, expected one new code", code, guest.GetView().Code)
		}
	})
}
