package match

import (
	"fmt"
	"testing"
	"time"

	"tanks/sim"
	"tanks/transport/lockstep"
)

// joinIdlePlayer seats a player who sends no input.
func (l *simCluster) joinIdlePlayer(server *simPeer, name string) *simPeer {
	options := newNamedOptions(name)
	options.InputSource = func(int, *sim.World, sim.Seat) sim.Intent { return sim.Intent{} }
	p := l.startGuest(server, options)
	l.waitUntil("a seat", 5*time.Second, p.isSeated)
	return p
}

func newDedicatedHost(t *testing.T, setup Setup) (*simCluster, *simPeer) {
	l := newSimCluster(t, 1, lan)
	l.hashes = nil // the minutes of virtual time below would cost a hash per peer and turn
	return l, l.startHost(Options{}, setup)
}

func TestIdleLeaderDoesNotBlockDedicatedLobby(t *testing.T) {
	l, server := newDedicatedHost(t, Setup{Mode: sim.Deathmatch})
	first := l.joinIdlePlayer(server, "first")
	l.RunFor(40 * time.Second)
	second := l.joinIdlePlayer(server, "second")
	l.runCommand(second, command{Kind: commandSetReady, Enabled: true})
	if l.RunFor(20 * time.Second); server.state.Playing || !first.buildView().IsLeader {
		t.Fatal("the time that the leader waited alone counted toward the idle timeout")
	}
	l.waitUntil("the start", 11*time.Second, func() bool { return server.state.Playing })
	if leader := server.buildView().LeaderName; leader != "second" {
		t.Errorf("Leader = %q, expected second", leader)
	}
}

func TestIdleLeaderIsReplacedDuringPlay(t *testing.T) {
	l, server := newDedicatedHost(t, Setup{Mode: sim.Deathmatch, AutoStartPlayerCount: 1})
	l.joinIdlePlayer(server, "idle")
	active := l.startGuest(server, newNamedOptions("active"))
	l.waitUntil("the change of leader", 35*time.Second, func() bool { return active.isSeated() && active.buildView().IsLeader })
	l.joinIdlePlayer(server, "late")
	if l.RunFor(35 * time.Second); !active.buildView().IsLeader {
		t.Errorf("Leader = %q, expected active", server.buildView().LeaderName)
	}
}

func TestGuestSetupEndsWhenItsAuthorLeaves(t *testing.T) {
	operatorSetup := Setup{Mode: sim.Deathmatch, BotCount: 2, FrameLimit: 1 << 20}
	guestSetup := Setup{Mode: sim.TeamBattle, TimeLimit: 5 * sim.FramesPerSecond, FrameLimit: 1}
	for _, isPlaying := range []bool{false, true} {
		for _, isKilled := range []bool{false, true} {
			t.Run(fmt.Sprintf("playing=%v,killed=%v", isPlaying, isKilled), func(t *testing.T) {
				l, server := newDedicatedHost(t, operatorSetup)
				guest := l.joinIdlePlayer(server, "visitor")
				l.joinIdlePlayer(server, "other")
				l.runCommand(guest, command{Kind: commandConfigure, Setup: &guestSetup})
				if server.state.Setup.Mode != guestSetup.Mode || server.state.Setup.FrameLimit != operatorSetup.FrameLimit {
					t.Fatalf("Setup = %+v, expected the guest's Mode and the operator's FrameLimit", server.state.Setup)
				}
				if isPlaying {
					l.runCommand(guest, command{Kind: commandStartRound})
				}
				if isKilled {
					l.killPeer(guest)
				} else {
					guest.beginLeave()
				}
				if l.RunFor(2 * time.Second); server.state.Playing != isPlaying {
					t.Error("the round did not continue for the remaining player")
				}
				l.waitUntil("the operator's setup", time.Minute, func() bool {
					return server.state.Setup.Mode == sim.Deathmatch && server.state.Setup.TimeLimit == 0 && server.state.Seats[2].Bot
				})
			})
		}
	}
}

func TestDepartedGuestsReleaseSeats(t *testing.T) {
	const botCount = 2
	l, server := newDedicatedHost(t, Setup{Mode: sim.Deathmatch, AutoStartPlayerCount: 1, BotCount: botCount, TimeLimit: 30 * sim.FramesPerSecond})
	l.joinIdlePlayer(server, "resident")
	var guests []*simPeer
	for i := range sim.MaxSeats - 1 {
		guests = append(guests, l.joinIdlePlayer(server, fmt.Sprint("visitor", i)))
	}
	for _, guest := range guests {
		guest.beginLeave()
	}
	l.waitUntil("the bots", 12*time.Second, func() bool { return server.state.countSeats(func(t seat) bool { return t.Bot }) == botCount })
	l.waitUntil("the next round", time.Minute, func() bool { return server.state.Round == 2 })
	for i, t := range server.state.Seats {
		if player := server.state.world.Players[i]; (t.Name != "" || player.Seated) && !player.Present {
			l.Errorf("seat %d (%q) is still assigned in the next round", i, t.Name)
		}
	}
}

func TestPauseEndsWithItsOwner(t *testing.T) {
	for name, disconnect := range map[string]func(*simCluster, *simPeer){
		"quit":   func(_ *simCluster, p *simPeer) { p.beginLeave() },
		"killed": (*simCluster).killPeer,
	} {
		l := newSimCluster(t, 1, lan)
		p := l.startDeathmatch(3, lockstep.Auto)
		if l.runCommand(p[2], command{Kind: commandSetPaused, Enabled: true}); !p[0].state.world.Paused {
			t.Fatal("Paused = false, expected true")
		}
		disconnect(l, p[2])
		l.waitUntil("the end of the pause after its owner was "+name, lockstep.DropTimeout+time.Second, func() bool { return !p[0].state.world.Paused })
	}
}

func TestPauseIsCappedUnlessAlone(t *testing.T) {
	for peerCount, expectedPaused := range map[int]bool{1: true, 2: false} {
		l := newSimCluster(t, 1, lan)
		l.hashes = nil
		p := l.startDeathmatch(peerCount, lockstep.Auto)[0]
		l.runCommand(p, command{Kind: commandSetPaused, Enabled: true})
		if l.RunFor(57 * time.Second); !p.state.world.Paused {
			t.Errorf("%d peers: the pause ended before 58 s", peerCount)
		}
		if l.RunFor(4 * time.Second); p.state.world.Paused != expectedPaused {
			t.Errorf("%d peers: Paused = %v after 62 s, expected %v", peerCount, p.state.world.Paused, expectedPaused)
		}
	}
}

func TestGuestSetupEndsIfItsAuthorHasTheDisplayNameOfTheHost(t *testing.T) {
	l, server := newDedicatedHost(t, Setup{Mode: sim.Deathmatch})
	guest := l.joinIdlePlayer(server, server.getOwnMember().getDisplayName())
	l.runCommand(guest, command{Kind: commandConfigure, Setup: &Setup{Mode: sim.TeamBattle}})
	if server.state.Setup.Mode != sim.TeamBattle {
		t.Fatalf("Mode = %v, expected the guest's", server.state.Setup.Mode)
	}
	guest.beginLeave()
	l.waitUntil("the operator's setup", 5*time.Second, func() bool { return server.state.Setup.Mode == sim.Deathmatch })
}
