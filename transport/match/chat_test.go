package match

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"tanks/sim"
	"tanks/transport/lockstep"
)

func (p *simPeer) expectLine(text string, expected bool) {
	p.cluster.Helper()
	if slices.ContainsFunc(p.buildView().Log, func(l LogEntry) bool { return l.Text == text }) != expected {
		p.cluster.Errorf("peer %d: expected visibility of %q to be %v in %v", p.self, text, expected, p.buildView().Log)
	}
}

func TestTeamSwitchDoesNotChangeALinesAudience(t *testing.T) {
	l := newSimCluster(t, 1, lan)
	p := l.joinPlayers(2, Setup{Mode: sim.TeamBattle})
	l.runCommand(p[0], command{Kind: commandChat, Enabled: true, Text: "plan"})
	l.runCommand(p[1], command{Kind: commandSetTeam, Seat: 1, Team: 0})
	l.runCommand(p[0], command{Kind: commandSetTeam, Seat: 0, Team: 1})
	p[0].expectLine("plan", true)
	p[1].expectLine("plan", false)
}

func TestSnapshotOmitsEarlierChatForALaterJoiner(t *testing.T) {
	l := newSimCluster(t, 1, lan)
	server := l.startHost(Options{}, Setup{})
	first := l.joinAndWait(server, newNamedOptions("first"))
	l.runCommand(first, command{Kind: commandChat, Text: "private"})
	second := l.joinAndWait(server, newNamedOptions("second"))
	second.expectLine("private", false)
	if bytes.Contains(second.state.encode(), []byte("private")) {
		t.Error("the joiner's state holds the earlier line")
	}
	if err := first.RestoreSnapshot(second.stateMachine.EncodeSnapshot(first.self), first.frame); err != nil {
		t.Fatal(err)
	}
	first.expectLine("private", true)
}

func TestDisconnectedMemberReceivesMissedChat(t *testing.T) {
	l := newSimCluster(t, 1, lan)
	p := l.startDeathmatch(2, lockstep.Auto)
	l.SuspendMachine(p[1].self, 8*time.Second)
	l.runCommand(p[0], command{Kind: commandChat, Text: "missed"})
	l.RunFor(10 * time.Second)
	p[1].expectLine("missed", true)
}

func TestTeamChatReachesOnlyItsAudience(t *testing.T) {
	link := lan
	link.Loss = 0.2
	l := newSimCluster(t, 1, link)
	p := l.joinPlayers(4, Setup{Mode: sim.TeamBattle})
	sequencer, speaker, opponent, teammate := p[0], p[1], p[2], p[3]
	speaker.submitCommand(command{Kind: commandChat, Enabled: true, Text: "attack left"})
	speaker.submitCommand(command{Kind: commandChat, Text: "good luck"})
	l.RunUntil(time.Second, func() bool {
		return slices.ContainsFunc(teammate.buildView().Log, func(l LogEntry) bool { return l.Text == "good luck" })
	})
	teammate.expectLine("attack left", true) // no later than the line that follows it
	opponent.sendDirectMessage(speaker.self, directMessage{TeamText: &teamTextMessage{ID: 1, Source: speaker.self}})
	l.RunFor(2 * time.Second)
	for _, outsider := range []*simPeer{sequencer, opponent} {
		outsider.expectLine("good luck", true)
		if bytes.Contains(outsider.state.encode(), []byte("attack left")) {
			t.Errorf("peer %d holds the other team's text", outsider.self)
		}
	}
}

func TestTeamChatOnAServerReachesOnlyItsAudience(t *testing.T) {
	link := lan
	link.Loss = 0.2
	l := newSimCluster(t, 1, link)
	server := l.startServer(UnlistedRoom, Setup{Mode: sim.TeamBattle})
	var players []*simPeer // of alternating teams
	for _, name := range []string{"a", "b", "c", "d"} {
		players = append(players, l.seatOnServer(server, name))
	}
	texts := []string{"attack left", "defend right"} // both get textID 1
	for team, text := range texts {
		players[team].submitCommand(command{Kind: commandChat, Enabled: true, Text: text})
	}
	leakCount := 0
	l.Tap = func(_ lockstep.PeerID, m lockstep.Message) {
		for i, p := range players {
			if m.To == p.self && bytes.Contains(m.Data, []byte(texts[1-i%2])) {
				leakCount++
			}
		}
	}
	for range 20 {
		players[1].sendDirectMessage(server.self, directMessage{TeamText: &teamTextMessage{ID: 1, Source: players[0].self}})
		l.RunFor(100 * ms)
	}
	for i, p := range players {
		p.expectLine(texts[i%2], true)
		if leakCount > 0 || bytes.Contains(p.state.encode(), []byte(texts[1-i%2])) {
			t.Errorf("peer %d holds the other team's text, or one of %d messages leaked it", p.self, leakCount)
		}
	}
}
