package match

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"
	"time"

	"tanks/levels"
	"tanks/sim"
	"tanks/transport"
	"tanks/transport/internal/netsim"
	"tanks/transport/lockstep"
)

// startServer opens a room that admits every name but "stranger", and mutes "troll". It fails
// the test if two other peers exchange a packet.
func (l *simCluster) startServer(kind Kind, setup Setup) *simPeer {
	authorize := func(_ lockstep.PeerID, names []string, _ bool) (isMuted, isAllowed bool) {
		return names[0] == "troll", names[0] != "stranger"
	}
	server := l.startPeer(Options{}, func(fingerprint transport.Fingerprint, o Options) *peer {
		return newServerHost(fingerprint, kind, authorize, o, setup)
	})
	l.Tap = func(from lockstep.PeerID, m lockstep.Message) {
		if from != server.self && m.To != server.self {
			l.reportViolation(fmt.Sprintf("peer %d sent a message to peer %d", from, m.To))
		}
	}
	return server
}

func (l *simCluster) seatOnServer(server *simPeer, name string) *simPeer {
	guest := l.startGuest(server, newNamedOptions(name))
	l.waitUntil(name+" to be seated", 10*time.Second, guest.isSeated)
	return guest
}

func countPresentPlayers(w *sim.World) (count int) {
	for _, p := range w.Players {
		if p.Present {
			count++
		}
	}
	return count
}

var publicSetup = Setup{Mode: sim.Deathmatch, BotCount: 4, ScoreLimit: maxScoreLimit, TimeLimit: 1 << 30}

func TestPublicRoomKeepsItsTankCount(t *testing.T) {
	l := newSimCluster(t, 1, lan)
	server := l.startServer(PublicRoom, publicSetup)
	var clients []*client
	for step := range 60 {
		if index := l.random.IntN(sim.MaxSeats); index < len(clients) {
			server.detachClient(clients[index])
			clients = slices.Delete(clients, index, index+1)
		} else {
			clients = append(clients, l.startClient(server, false))
		}
		l.RunFor(200 * ms)
		humanCount, tankCount := server.state.countHumanPlayers(), countPresentPlayers(&server.state.world)
		if expected := max(len(clients), publicSetup.BotCount); humanCount != len(clients) || tankCount != expected {
			t.Fatalf("step %d: %d humans and %d tanks, expected %d and %d", step, humanCount, tankCount, len(clients), expected)
		}
	}
}

func TestFirstPublicPlayerDrivesWithinHalfASecond(t *testing.T) {
	l := newSimCluster(t, 1, lan)
	server := l.startServer(PublicRoom, publicSetup)
	c := l.startClient(server, false)
	l.waitUntil("the tank to be alive", 500*ms, func() bool {
		seat := slices.IndexFunc(server.state.Seats[:], func(t seat) bool { return t.Peer == c.getID() })
		return seat >= 0 && server.predicted.Phase == sim.Playing && server.predicted.Tanks[seat].State == sim.Alive
	})
}

func TestNoLinkAffectsAnotherPublicPlayer(t *testing.T) {
	l := newSimCluster(t, 2, newRoundTripLink(40*ms))
	server := l.startServer(PublicRoom, publicSetup)
	good, slow, dropped := l.seatOnServer(server, "good"), l.seatOnServer(server, "slow"), l.seatOnServer(server, "dropped")
	l.overrideLinks(newRoundTripLink(300*ms), matchBoundary(slow))
	l.RunFor(4 * time.Second)
	l.resetStats()
	undo := l.overrideLinks(netsim.Link{Loss: 1}, matchBoundary(dropped))
	l.RunFor(8 * time.Second)
	if stats := getWorstStats(server, good, slow); stats.StalledFrames != 0 || stats.LateInputs != 0 || stats.LongestPause > 3*lockstep.FrameTime {
		t.Errorf("stats = %+v, expected no stall, late input or pause", stats)
	}
	if dropped.node.IsSequencer() || !server.state.findMember(dropped.self).Disconnected {
		t.Errorf("the isolated peer is a sequencer, or is not marked as disconnected\n%s", l)
	}
	undo()
	l.waitUntil("the isolated peer to return", 5*time.Second, func() bool { return l.isConverged() && dropped.isSeated() })
	l.killPeer(server)
	l.RunFor(8 * time.Second)
	if !l.allPeersSatisfy(func(p *simPeer) bool { return !p.node.IsSequencer() }) {
		t.Errorf("a player replaced the server\n%s", l)
	}
}

func TestPublicRoomIgnoresPrivilegedCommands(t *testing.T) {
	l := newSimCluster(t, 3, lan)
	server := l.startServer(PublicRoom, publicSetup)
	first, second := l.seatOnServer(server, "first"), l.seatOnServer(server, "second")
	c := l.addClients(server, 1)[0]
	extra := newNamedOptions("extra")
	for _, privileged := range []command{
		{Kind: commandSetPaused, Enabled: true}, {Kind: commandReturnToLobby}, {Kind: commandKick, Peer: second.self},
		{Kind: commandRemove, Peer: second.self}, {Kind: commandSetMuted, Text: "second", Enabled: true},
		{Kind: commandSetNextSetup, Setup: &Setup{}}, {Kind: commandQuit, Client: c.getID()}, {Kind: commandReportTakeover},
		{Kind: commandAdmit, Join: new(extra.signJoinRequest(toFingerprint(99), first.self, server.state.getJoinChallenge()))},
	} {
		logCount := server.state.LogCount
		first.submitCommand(privileged)
		l.RunFor(500 * ms)
		if s := server.state; s.world.Paused || !s.Playing || len(s.Members) != 4 || s.NextSetup != nil || s.findMember(second.self).Muted || s.LogCount != logCount {
			t.Fatalf("command %+v took effect", privileged)
		}
	}
	stranger := l.startGuest(server, newNamedOptions("stranger"))
	l.RunFor(2 * time.Second)
	if stranger.node.HasState() {
		t.Error("an unauthorized peer received a snapshot")
	}
}

func TestServerKeepsAddressesOutOfTheState(t *testing.T) {
	l := newSimCluster(t, 4, lan)
	server := l.startServer(UnlistedRoom, Setup{})
	options := newNamedOptions("ada")
	request := options.signJoinRequest(toFingerprint(50), 0, server.state.getJoinChallenge())
	server.handleJoinRequest(transport.Peer{Fingerprint: toFingerprint(50), Addr: netip.MustParseAddrPort("192.0.2.1:1")}, request)
	l.RunFor(500 * ms)
	if m := server.state.findMember(50); m == nil || m.Address.Addr.IsValid() {
		t.Errorf("member = %+v, expected one with no address", m)
	}
}

func TestServerLimitsChat(t *testing.T) {
	l := newSimCluster(t, 5, lan)
	server := l.startServer(PublicRoom, publicSetup)
	reader, talker, troll := l.seatOnServer(server, "reader"), l.seatOnServer(server, "talker"), l.seatOnServer(server, "troll")
	countMessages := func(from string) int {
		return len(slices.DeleteFunc(reader.buildView().Log, func(e LogEntry) bool { return e.From != from }))
	}
	for range 100 {
		talker.submitCommand(command{Kind: commandChat, Text: "hello"})
		troll.submitCommand(command{Kind: commandChat, Text: "hello"})
	}
	l.RunFor(time.Second)
	if countMessages("talker") != chatBurst || countMessages("troll") != 0 {
		t.Errorf("log = %+v, expected %d messages from talker and none from troll", reader.buildView().Log, chatBurst)
	}
	server.submitCommand(command{Kind: commandSetMuted, Text: "troll"})
	l.RunFor(6 * time.Second)
	troll.submitCommand(command{Kind: commandChat, Text: "sorry"})
	l.RunFor(time.Second)
	if countMessages("troll") != 1 {
		t.Errorf("log = %+v, expected one message from the unmuted troll", reader.buildView().Log)
	}
}

func TestNextPublicRoundBalancesTheTeams(t *testing.T) {
	l := newSimCluster(t, 6, lan)
	server := l.startServer(PublicRoom, Setup{Mode: sim.Deathmatch, BotCount: 6, TimeLimit: sim.FramesPerSecond})
	l.seatOnServer(server, "remote")
	l.addClients(server, 3)
	server.submitCommand(command{Kind: commandSetNextSetup, Setup: &Setup{Mode: sim.TeamBattle, BotCount: 6}})
	l.waitUntil("the second round", time.Minute, func() bool { return server.state.Round == 2 && server.state.world.Phase == sim.Playing })
	var humanCounts, tankCounts [sim.Teams]int
	for seat, p := range server.state.world.Players {
		if p.Present {
			tankCounts[p.Team]++
			if !server.state.Seats[seat].Bot {
				humanCounts[p.Team]++
			}
		}
	}
	if server.state.world.Mode != sim.TeamBattle || humanCounts != [...]int{2, 2} || tankCounts != [...]int{3, 3} {
		t.Errorf("mode %v has %v humans and %v tanks, expected a team battle with [2 2] and [3 3]", server.state.world.Mode, humanCounts, tankCounts)
	}
}

func TestPublicResultsSurviveDeparturesAndArrivals(t *testing.T) {
	for _, tankCount := range []int{4, sim.MaxSeats} {
		l := newSimCluster(t, 7, lan)
		server := l.startServer(PublicRoom, Setup{Mode: sim.Deathmatch, BotCount: tankCount, ScoreLimit: 1})
		idle := l.startClient(server, false)
		idle.options.InputSource = func(int, *sim.World, sim.Seat) sim.Intent { return sim.Intent{} }
		leaver := l.startClient(server, false)
		state := server.state
		l.waitUntil("the results", time.Minute, func() bool { return state.world.Phase == sim.Over })
		formatResults := func() (rows []string) {
			for seat, p := range state.world.Players {
				if p.Seated {
					rows = append(rows, fmt.Sprint(state.Seats[seat].Name, p.Score, p.Kills, p.Deaths))
				}
			}
			return rows
		}
		expected := formatResults()
		server.detachClient(leaver)
		l.RunFor(200 * ms)
		l.startClient(server, false)
		l.startClient(server, false)
		if l.RunFor(time.Second); !slices.Equal(formatResults(), expected) {
			t.Errorf("results = %q, expected %q", formatResults(), expected)
		}
		l.waitUntil("the next round", time.Minute, func() bool { return state.Round == 2 && state.world.Phase == sim.Playing })
		if humanCount, count := state.countHumanPlayers(), countPresentPlayers(&state.world); humanCount != 3 || count != tankCount {
			t.Errorf("%d humans and %d tanks, expected 3 and %d", humanCount, count, tankCount)
		}
	}
}

func TestPublicSurvivalGivesEachPlayerOneLife(t *testing.T) {
	l := newSimCluster(t, 8, lan)
	server := l.startServer(PublicRoom, Setup{Mode: sim.Survival, BotCount: 6})
	state := server.state
	isAlive := func(name string) bool {
		return state.world.Tanks[slices.IndexFunc(state.Seats[:], func(t seat) bool { return t.Name == name })].State != sim.Gone
	}
	join := func(name string) *client {
		c := server.attachClient(transport.Fingerprint{0: 9, 1: byte(state.JoinedCount)}, newNamedOptions(name))
		l.RunFor(200 * ms)
		return c
	}
	first, second := join("first"), join("second")
	l.RunFor(time.Second)
	server.detachClient(first) // a bot takes this tank, which precedes that of second
	l.RunFor(200 * ms)
	for _, seat := range []int{1, 2} {
		state.world.Tanks[seat].State, state.world.Players[seat].Lives = sim.Gone, 0
		state.world.DeathCount++
	}
	server.detachClient(second)
	l.RunFor(200 * ms)
	if join("second"); isAlive("second") {
		t.Error("an eliminated player got another tank by rejoining")
	}
	if join("third"); !isAlive("third") {
		t.Error("third did not get a live tank")
	}
	if join("fourth"); !isAlive("fourth") || countPresentPlayers(&state.world) != 6 {
		t.Errorf("seats = %+v, expected 6, with fourth in a live bot's", state.Seats)
	}
}

func TestServerLimitsLevelBuilds(t *testing.T) {
	l := newSimCluster(t, 9, lan)
	server := l.startServer(UnlistedRoom, Setup{Mode: sim.Deathmatch})
	leader := l.seatOnServer(server, "leader")
	countAccepted := func(setup Setup) (count int) {
		for range 2 * sim.FramesPerSecond {
			setup.Seed = server.state.Setup.Seed + 1
			leader.submitCommand(command{Kind: commandConfigure, Setup: new(setup)})
			if l.RunFor(4 * lockstep.FrameTime); server.state.Setup.Seed == setup.Seed {
				count++
			}
		}
		return count
	}
	if count := countAccepted(Setup{Mode: sim.Hill}); count != 60 {
		t.Errorf("%d of 60 plain setups were accepted, expected all", count)
	}
	playlist := slices.Repeat([]PlaylistEntry{{Mode: sim.Hill, LevelName: levels.RandomName}}, MaxPlaylistLength)
	if count := countAccepted(Setup{Mode: sim.Hill, Playlist: playlist}); count < 20 || count > 31 {
		t.Errorf("%d of 60 playlists were accepted in 8 s, expected 20 to 31", count)
	}
}
