package match

import (
	"testing"

	"tanks/sim"
	"tanks/transport/lockstep"
)

// FuzzMessage sends arbitrary data from an authenticated peer to a host and to a guest.
func FuzzMessage(f *testing.F) {
	l := newSimCluster(f, 1, lan)
	sizes := map[int]bool{}
	l.Tap = func(_ lockstep.PeerID, m lockstep.Message) {
		if size := len(m.Data) / 8; !sizes[size] {
			sizes[size] = true
			f.Add(m.Data)
		}
	}
	l.startDeathmatch(2, lockstep.Auto)
	f.Fuzz(func(t *testing.T, data []byte) {
		l := newSimCluster(t, 1, lan)
		l.hashes = nil
		p := l.joinPlayers(2, Setup{Mode: sim.Deathmatch, AutoStartPlayerCount: 2})
		for i, victim := range p {
			victim.Receive(victim.now, p[1-i].self, data)
			victim.Receive(victim.now, 99, data)
		}
		l.RunFor(300 * ms)
	})
}

// FuzzCommand checks that no command leads to a state that a joiner would refuse.
func FuzzCommand(f *testing.F) {
	options := Options{Names: []string{"p", "p"}}
	join := new(options.signJoinRequest(toFingerprint(2), 0, joinChallenge{MatchID: 1}))
	for v := range commandKick + 1 {
		f.Add(lockstep.Marshal(command{Kind: v, Enabled: true, Text: "hi", Seat: 1, Team: 1, Color: 7, Peer: 1, Setup: &Setup{BotCount: 3}, Join: join}))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		p := newHost(toFingerprint(1), newNamedOptions("p"), Setup{BotCount: 1})
		event := lockstep.Event{Peer: p.self, Body: body}
		p.RunTurn(lockstep.Turn{Start: 1, Events: []lockstep.Event{event, event}, Frames: make([]lockstep.Inputs, 2)})
		p.buildView()
		if _, err := decodeState(p.state.encode()); err != nil {
			t.Fatal(err)
		}
	})
}

// FuzzSnapshot checks that any state that is accepted can be played and shown.
func FuzzSnapshot(f *testing.F) {
	for mode := range sim.LastMode + 1 {
		p := newHost(toFingerprint(1), newNamedOptions("p"), Setup{Mode: mode, BotCount: 2})
		f.Add(p.state.encode())
		p.state.startRound()
		f.Add(p.state.encode())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		p := newHost(toFingerprint(1), newNamedOptions("p"), Setup{})
		p.describeFirstDifference(data)
		if p.RestoreSnapshot(data, 1) != nil {
			return
		}
		p.submitCommand(command{Kind: commandAdmit, Join: new(new(newNamedOptions("q")).signJoinRequest(toFingerprint(9), 0, p.state.getJoinChallenge()))})
		for range 10 {
			p.advanceTo(p.node.GetDeadline())
			p.buildView()
		}
	})
}
