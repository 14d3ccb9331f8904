package room

import (
	"context"
	"errors"
	"net"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"tanks/sim"
	"tanks/sim/replay/store"
	"tanks/transport/discovery"
	"tanks/transport/match"
)

func TestAdvertisementFollowsTheSequencerWithoutObservers(t *testing.T) {
	runLANTest(t, func(lan *testLAN) {
		host := lan.startHost(HostOptions{}, newOptions("ada"))
		guest := lan.requireRoom(lan.joinHost(2, testCode))
		expected := discovery.Info{MatchID: discovery.MatchID(host.GetView().MatchID), Name: "ada", Mode: sim.Deathmatch, PlayerCount: 2, SeatCount: sim.MaxSeats}
		if actual := lan.getAdvertisements(); len(actual) != 1 || actual[1] != expected {
			lan.Errorf("advertisements = %+v, expected only %+v on machine 1", actual, expected)
		}
		host.Close()
		time.Sleep(2 * time.Second)
		expected.Name, expected.PlayerCount = "guest2", 1
		if actual := lan.getAdvertisements(); len(actual) != 1 || actual[2] != expected {
			lan.Errorf("advertisements after the takeover = %+v, expected only %+v on machine 2", actual, expected)
		}
		if invite := guest.GetInvite(); invite != (Invite{Command: "tanks join 10.0.0.2", Code: testCode}) {
			lan.Errorf("invite after the takeover = %+v", invite)
		}
	})
}

func TestDedicatedHostAdvertisesServerName(t *testing.T) {
	for serverName, expected := range map[string]string{"Attic\n": "Attic", "": getHostname()} {
		runLANTest(t, func(lan *testLAN) {
			lan.startHost(HostOptions{ServerName: serverName}, match.Options{})
			if actual := lan.getAdvertisements()[1].Name; actual != expected {
				lan.Errorf("advertised name for ServerName %q = %q, expected %q", serverName, actual, expected)
			}
		})
	}
}

func TestSlowObserverDelaysNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const frameLimit = 90
		local, err := StartLocal(Config{}, newOptions("ada"), match.Setup{Mode: sim.Deathmatch, FrameLimit: frameLimit})
		if err != nil {
			t.Fatal(err)
		}
		defer local.Close()
		var observers sync.WaitGroup
		for _, delay := range []time.Duration{0, 0, time.Minute} {
			observers.Go(func() {
				seenFrames := map[sim.Frame]bool{}
				for view := range local.Subscribe(t.Context()) {
					seenFrames[view.Confirmed.Frame] = true
					time.Sleep(delay)
				}
				if !seenFrames[frameLimit] || delay == 0 && len(seenFrames) < frameLimit {
					t.Errorf("an observer with a delay of %v saw %d frames; the last one: %v", delay, len(seenFrames), seenFrames[frameLimit])
				}
			})
		}
		observers.Wait()
	})
}

func TestNoticeWakesObserverOfAnUnchangedLobby(t *testing.T) {
	runLANTest(t, func(lan *testLAN) {
		host := lan.startHost(HostOptions{}, newOptions("ada"))
		ctx, cancel := context.WithTimeout(lan.Context(), time.Minute)
		defer cancel()
		time.AfterFunc(time.Second, func() { host.postNotice("text") })
		var notices []string
		for range host.Subscribe(ctx) {
			notices = append(notices, host.DrainNotices()...)
		}
		if !slices.Equal(notices, []string{"text"}) {
			lan.Errorf("notices = %q, expected one", notices)
		}
	})
}

func TestHostWithInProcessGuestsIsTakenOver(t *testing.T) {
	runLANTest(t, func(lan *testLAN) {
		host := lan.startHost(HostOptions{}, newOptions("ada"))
		for _, name := range []string{"bea", "cy"} {
			lan.requireRoom(host.JoinInProcess(lan.Context(), name, newOptions(name)))
		}
		first, second := lan.requireRoom(lan.joinHost(2, testCode)), lan.requireRoom(lan.joinHost(3, testCode))
		host.StartRound()
		time.Sleep(time.Second)
		if seat := second.GetView().Seats[1]; seat.Name != "bea" || seat.Link.State != match.LinkGood || len(lan.conns) != 3 {
			lan.Fatalf("a LAN guest sees seat 1 as %+v, with %d sockets open; expected bea with a good link, and 3", seat, len(lan.conns))
		}
		lan.conns[1].Disconnect()
		frame := second.GetView().Confirmed.Frame
		time.Sleep(2 * time.Second)
		if played := second.GetView().Confirmed.Frame - frame; !first.GetView().IsSequencer || played < sim.FramesPerSecond {
			lan.Errorf("%d frames were played in the 2 s after the host failed, expected at least 1 s of play", played)
		}
	})
}

func TestKickOfInProcessGuestFollowsAccountID(t *testing.T) {
	runLANTest(t, func(lan *testLAN) {
		host := lan.startHost(HostOptions{SSHAddress: "any"}, newOptions("host"))
		target := lan.requireRoom(host.JoinInProcess(lan.Context(), "first", newOptions("ada")))
		host.Kick(host.GetView().Seats[1].Peer, true)
		<-target.Done()
		if _, err := host.JoinInProcess(lan.Context(), "first", newOptions("alias")); !errors.Is(err, match.ErrKicked) {
			lan.Errorf("the same account under another name returned %v, expected ErrKicked", err)
		}
		lan.requireRoom(host.JoinInProcess(lan.Context(), "second", newOptions("ada")))
		if code := *host.ssh.(*fakeSSHServer).code.Load(); code == testCode || code != host.GetView().Code {
			lan.Errorf("the SSH server has code %q, expected the new code %q", code, host.GetView().Code)
		}
	})
}

func TestFailedSSHListenReleasesTheSocket(t *testing.T) {
	runLANTest(t, func(lan *testLAN) {
		config, expected := lan.newConfig(1), errors.New("listen failed")
		config.ListenSSH = func(string, *Room) (SSHServer, error) { return nil, expected }
		if _, err := Host(config, HostOptions{SSHAddress: "any"}, newOptions("ada"), match.Setup{}); err != expected {
			lan.Errorf("Host = %v, expected %v", err, expected)
		}
		if _, _, err := lan.conns[1].ReadFrom(nil); !errors.Is(err, net.ErrClosed) || len(lan.getAdvertisements()) > 0 {
			lan.Errorf("ReadFrom = %v and advertisements = %v, expected a closed socket and none", err, lan.getAdvertisements())
		}
	})
}

func TestRecordingReproducesMatch(t *testing.T) {
	path := filepath.Join(t.TempDir(), "match")
	config := Config{NewRecorder: func(postNotice func(string)) Recorder {
		return store.NewRecorder(store.Options{Path: path, OnNotice: postNotice})
	}}
	local, err := StartLocal(config, match.Options{Names: []string{"ada"}, Unthrottled: true},
		match.Setup{Mode: sim.Deathmatch, BotCount: 3, ScoreLimit: 2, FrameLimit: 2000})
	if err != nil {
		t.Fatal(err)
	}
	<-local.Done()
	local.Close()
	r, err := store.LoadReplay(path)
	if notices := local.DrainNotices(); err != nil || len(notices) > 0 {
		t.Fatal(err, notices)
	}
	expected := local.GetView().Confirmed
	actual, err := r.Verify()
	if err != nil || !r.Ended || r.Length != 2000 || len(r.Rounds) < 2 || r.Names[0] != "ada" || *actual != *expected {
		t.Errorf("%d frames of %q in %d rounds, ended %v: %v %s", r.Length, r.Names, len(r.Rounds), r.Ended, err, sim.Diff(actual, expected))
	}
}
