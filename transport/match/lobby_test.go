package match

import (
	"errors"
	"slices"
	"testing"
	"time"

	"tanks/levels"
	"tanks/sim"
	"tanks/transport/internal/netsim"
	"tanks/transport/lockstep"
)

// runCommand issues a command and waits for it to have run everywhere.
func (l *simCluster) runCommand(p *simPeer, c command) {
	p.submitCommand(c)
	l.RunFor(time.Second)
}

func TestRestartRestoresSeatAndScore(t *testing.T) {
	for name, stop := range map[string]func(*simCluster, *simPeer){
		"killed":          func(l *simCluster, p *simPeer) { l.killPeer(p) },
		"killed long ago": func(l *simCluster, p *simPeer) { l.killPeer(p); l.RunFor(10 * time.Second) },
		"quit":            func(l *simCluster, p *simPeer) { p.beginLeave(); l.RunFor(time.Second) },
	} {
		for index := range 2 {
			l := newSimCluster(t, 1, newRoundTripLink(20*ms))
			p := l.startDeathmatch(3, lockstep.Auto)
			l.waitUntil("a score", 10*time.Minute, func() bool { return p[2].state.world.Players[index].Deaths > 0 })
			stop(l, p[index])
			restarted := l.startGuest(p[2], p[index].getRestartOptions())
			l.waitUntil("the seat", 2*time.Second, restarted.isSeated)
			l.assertProgress()
			if player := restarted.state.world.Players[index]; restarted.getSeat() != sim.Seat(index) || player.Deaths == 0 || !player.Present {
				t.Errorf("%s: seat %d came back as seat %d with %+v", name, index, restarted.getSeat(), player)
			}
		}
	}
}

func TestImmediateRestartIsNotADuplicateName(t *testing.T) {
	for seed := range uint64(20) {
		l := newSimCluster(t, seed, lan)
		p := l.startDeathmatch(2, lockstep.Auto)
		restarted := l.startGuest(p[0], p[1].getRestartOptions())
		l.killPeer(p[1])
		if seed%2 == 1 {
			l.RunFor(50 * ms)
			l.SuspendMachine(p[0].self, 300*ms)
		}
		l.waitUntil("the seat", 2*time.Second, restarted.isSeated)
		if restarted.getSeat() != 1 {
			t.Errorf("seed %d: the names are %q", seed, restarted.state.getSeatNames())
		}
	}
}

func TestExpiredMemberRejoinsAfterSuspension(t *testing.T) {
	for suspended := range 2 {
		l := newSimCluster(t, 1, lan)
		l.hashes = nil
		p := l.startDeathmatch(2, lockstep.Auto)
		running := p[1-suspended]
		l.SuspendMachine(p[suspended].self, 11*time.Minute)
		l.RunFor(11*time.Minute - time.Second)
		if isMember := running.state.findMember(p[suspended].self) != nil; isMember != (suspended == 0) {
			t.Fatalf("peer %d: membership is %v, but only the lowest rank is expected to remain", suspended, isMember)
		}
		frame := running.state.world.Frame
		l.RunFor(time.Second)
		l.assertProgress()
		if p[suspended].getSeat() != sim.Seat(suspended) || running.state.world.Frame < frame {
			t.Errorf("seat %d came back as %d, and frame %d became %d", suspended, p[suspended].getSeat(), frame, running.state.world.Frame)
		}
	}
}

func TestConnectedPlayerIsNotReplaced(t *testing.T) {
	l := newSimCluster(t, 1, newRoundTripLink(20*ms))
	p := l.startDeathmatch(3, lockstep.Auto)
	l.overrideLinks(netsim.Blackhole, matchPair(p[1], p[2]))
	l.RunFor(2 * time.Second)
	for _, sibling := range p {
		l.waitUntil("a seat", time.Second, l.startGuest(p[1], sibling.getRestartOptions()).isSeated)
	}
	if names, expected := p[1].state.getSeatNames(), []string{"p0", "p1", "p2", "p0-2", "p1-2", "p2-2", "", ""}; !slices.Equal(names[:], expected) {
		t.Errorf("the names are %q", names)
	}
}

func TestFullMatchRejectsPlayersAndAcceptsSpectators(t *testing.T) {
	l := newSimCluster(t, 1, lan)
	players := l.startDeathmatch(8, lockstep.Strict)
	l.resetStats()
	ninth := l.startGuest(players[0], newNamedOptions("ninth"))
	for i := range MaxPeers - sim.MaxSeats {
		spectator := l.startGuest(players[i%8], Options{Names: []string{"w"}, Spectator: true})
		l.waitUntil("the spectator", time.Second, func() bool { return spectator.state.findMember(spectator.self) != nil })
		if i%4 == 0 {
			l.SuspendMachine(spectator.self, time.Second)
		}
	}
	extra := l.startGuest(players[0], Options{Names: []string{"w"}, Spectator: true})
	l.RunFor(time.Second)
	l.assertProgress()
	if s := getWorstStats(players...); !errors.Is(ninth.err, ErrFull) || !errors.Is(extra.err, ErrSpectatorLimit) || s.LongestPause > 70*ms || s.LateInputs > 0 {
		t.Errorf("the ninth player got %v and the last spectator %v; the players saw %+v", ninth.err, extra.err, s)
	}
}

func TestLateJoinerHasNoLateInputsAfterClockSync(t *testing.T) {
	for seed := range uint64(12) {
		l := newSimCluster(t, seed, []netsim.Link{lan, newRoundTripLink(20 * ms), newRoundTripLink(100 * ms)}[seed%3])
		late := l.startGuest(l.startDeathmatch(2, lockstep.Auto)[0], newNamedOptions("late"))
		l.waitUntil("a first frame", time.Second, func() bool { return late.collector.Started })
		l.RunFor(100 * ms) // what it issued before its clock was set has run
		l.resetStats()
		l.RunFor(3 * time.Second)
		if s := late.collector.Stats; !s.Started || s.LateInputs > 0 {
			t.Errorf("seed %d: %+v", seed, s)
		}
	}
}

func TestUnreachableJoinerCausesNoStall(t *testing.T) {
	l := newSimCluster(t, 1, lan)
	p := l.startDeathmatch(2, lockstep.Strict)
	l.resetStats()
	blocked := l.startGuest(p[0], newNamedOptions("stuck"))
	l.overrideLinks(netsim.Blackhole, func(_, to lockstep.PeerID) bool { return to == blocked.self })
	l.RunFor(8 * time.Second)
	if s := getWorstStats(p...); s.LongestPause > 70*ms || s.LateInputs > 0 || s.StalledFrames > 0 {
		t.Errorf("%+v", s)
	}
}

func TestPlayersReplaceBotsAndTeamsStayBalanced(t *testing.T) {
	l := newSimCluster(t, 1, lan)
	p := l.joinPlayers(2, Setup{Mode: sim.TeamBattle, BotCount: 8})
	l.runCommand(p[0], command{Kind: commandStartRound})
	l.waitUntil("a seat", time.Second, l.startGuest(p[0], newNamedOptions("late")).isSeated)
	l.killPeer(p[0])
	l.RunFor(2 * time.Second)
	bots, colors, team := 0, map[Color]bool{}, 0
	for seat, s := range p[1].buildView().Seats {
		colors[s.Color] = true
		team += int(s.Team)
		if s.Bot && p[1].node.PredictInputs(p[1].frame - 1)[seat] != 0 {
			bots++
		}
	}
	if bots != 5 || len(colors) != 8 || team != 4 {
		t.Errorf("%d bots are driven after the takeover, in %d colours, with %d in one team", bots, len(colors), team)
	}
}

func TestLeaderCommandsRequireLeadership(t *testing.T) {
	l := newSimCluster(t, 1, lan)
	p := l.joinPlayers(3, Setup{Mode: sim.Deathmatch})
	for _, c := range []command{
		{Kind: commandKick, Peer: p[2].self}, {Kind: commandConfigure, Setup: &Setup{}}, {Kind: commandSetTeam, Seat: 0, Team: 1}, {Kind: commandStartRound},
	} {
		l.runCommand(p[1], c)
	}
	if len(p[0].state.Members) != 3 || p[0].state.Setup.Mode != sim.Deathmatch || p[0].state.Seats[0].Team != 0 || p[0].state.Playing {
		t.Fatalf("a guest changed the lobby: %+v", p[0].buildView())
	}
	l.runCommand(p[0], command{Kind: commandKick, Peer: p[2].self})
	p[0].beginLeave()
	l.RunFor(time.Second)
	if !errors.Is(p[2].err, ErrKicked) || !p[1].buildView().IsLeader {
		t.Errorf("the kicked peer got %v, and %s leads", p[2].err, p[1].buildView().LeaderName)
	}
}

func TestMembershipPersistsAcrossRounds(t *testing.T) {
	l := newSimCluster(t, 1, lan)
	p := l.joinPlayers(2, Setup{Mode: sim.Deathmatch, TimeLimit: 30})
	for round := range 2 {
		l.runCommand(p[0], command{Kind: commandSetReady, Enabled: true})
		l.RunFor(15 * time.Second)
		if p[1].state.Round != round {
			t.Fatalf("round %d began with one of two ready", p[1].state.Round)
		}
		l.runCommand(p[1], command{Kind: commandSetReady, Enabled: true})
		l.waitUntil("the score screen", 3*time.Second, func() bool { return p[1].state.Round == round+1 && p[1].state.world.Phase == sim.Over })
	}
	l.runCommand(p[0], command{Kind: commandReturnToLobby})
	if v := p[1].buildView(); v.Playing || len(v.Peers) != 2 || v.Seats[1].Ready {
		t.Errorf("back in the lobby: %+v", v)
	}
}

func TestDedicatedHostServesSuccessiveGuests(t *testing.T) {
	l := newSimCluster(t, 1, lan)
	server := l.startHost(Options{}, Setup{Mode: sim.Deathmatch, TimeLimit: 30})
	for range 2 {
		guest := l.startGuest(server, newNamedOptions("p"))
		l.waitUntil("a seat", time.Second, guest.isSeated)
		l.runCommand(guest, command{Kind: commandSetReady, Enabled: true})
		first := server.state.Round
		l.waitUntil("another round", 20*time.Second, func() bool { return guest.state.Round == first+1 })
		guest.beginLeave()
		l.waitUntil("the lobby", time.Second, func() bool { return !server.state.Playing })
	}
}

func TestPauseRecordsItsSeatAndAnyPlayerResumes(t *testing.T) {
	l := newSimCluster(t, 1, lan)
	p := l.startDeathmatch(3, lockstep.Auto)
	l.runCommand(p[2], command{Kind: commandSetPaused, Enabled: true})
	paused := p[0].state.world
	l.runCommand(p[1], command{Kind: commandSetPaused})
	if !paused.Paused || paused.PausedBy != 2 || p[0].state.world.Paused {
		t.Errorf("paused %v by %d, then %v", paused.Paused, paused.PausedBy, p[0].state.world.Paused)
	}
}

func TestChatIsSanitizedAndFilteredByTeam(t *testing.T) {
	l := newSimCluster(t, 1, lan)
	p := l.joinPlayers(3, Setup{Mode: sim.CaptureTheFlag})
	l.runCommand(p[0], command{Kind: commandChat, Enabled: true, Text: "\x1b[2Jgo\u202e\tleft\u009b"})
	for i, expected := range []bool{true, false, true} {
		if actual := slices.ContainsFunc(p[i].buildView().Log, func(l LogEntry) bool { return l.Text == "[2Jgo left" }); actual != expected {
			t.Errorf("seat %d reads %v", i, p[i].buildView().Log)
		}
	}
}

func TestTheLargestCustomLevelReachesTheGuests(t *testing.T) {
	l := newSimCluster(t, 1, netsim.Link{Delay: 20 * ms, Jitter: 10 * ms, Loss: 0.2, Duplicate: 0.2})
	level := levels.Design{Title: "Noise"}
	level.Field.Width, level.Field.Height = sim.MaxCells, sim.MaxCells
	for y := 2; y < sim.MaxCells; y++ {
		for x := range sim.MaxCells {
			level.Field.Cells[y][x] = []sim.Terrain{sim.Empty, sim.Brick, sim.Forest, sim.Ice}[l.random.IntN(4)]
		}
	}
	level.PlacePiece(0, sim.Cell{})
	level.PlacePiece(1, sim.Cell{X: 4})
	p := l.joinPlayers(2, Setup{})
	p[0].submitCommand(command{Kind: commandConfigure, Setup: &Setup{Mode: sim.Deathmatch, Level: levels.NewCustomSelection(level)}})
	p[0].submitCommand(command{Kind: commandStartRound})
	l.waitUntil("the start", 10*time.Second, func() bool { return p[1].state.Playing })
	late := l.startGuest(p[1], newNamedOptions("late"))
	l.waitUntil("a seat", 3*time.Second, late.isSeated)
	if late.state.Title != "Noise" || late.state.world.Field.Cells[50] != level.Field.Cells[50] {
		t.Errorf("the late joiner's Title is %q", late.state.Title)
	}
}
