package match

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"tanks/sim"
	"tanks/transport"
	"tanks/transport/joincode"
	"tanks/transport/memnet"
)

// These tests run whole sessions over real DTLS in virtual time. A synctest
// bubble does not end while a goroutine is left, so each also shows that none leaks.

const testCode joincode.Code = "red-oak-owl"

// testHost is one machine with a session.
type testHost struct {
	*Session
	conn     *memnet.Conn
	endpoint *transport.Endpoint
}

type testNetwork struct {
	*testing.T
	*memnet.Network
	hosts map[int]testHost // by machine
}

func runParallelNetworkTest(t *testing.T, test func(testNetwork)) {
	t.Parallel()
	runNetworkTest(t, test)
}

func runNetworkTest(t *testing.T, test func(testNetwork)) {
	synctest.Test(t, func(t *testing.T) {
		n := testNetwork{t, memnet.New(1, memnet.Link{}), map[int]testHost{}}
		t.Cleanup(func() {
			for machine := range n.hosts {
				n.stopMachine(machine)
			}
		})
		test(n)
	})
}

func getMachineAddress(machine int) string { return fmt.Sprintf("10.0.0.%d:8265", machine) }

func (n testNetwork) startSession(machine int, start func(*transport.Endpoint) (*Session, error)) (testHost, error) {
	n.stopMachine(machine)
	s := testHost{conn: n.Listen(getMachineAddress(machine))}
	var err error
	if s.endpoint, err = transport.NewEndpoint(s.conn, Version); err != nil {
		n.Fatal(err)
	}
	s.Session, err = start(s.endpoint)
	n.hosts[machine] = s
	return s, err
}

// stopMachine closes the session and the endpoint of machine, if it has any.
func (n testNetwork) stopMachine(machine int) {
	s, running := n.hosts[machine]
	if s.Session != nil {
		s.Close()
	}
	if running {
		s.endpoint.Close()
	}
	delete(n.hosts, machine)
}

func (s testHost) simulateCrash() {
	s.conn.Disconnect()
	s.endpoint.Close()
}

func (n testNetwork) startHost(name string, setup Setup) testHost {
	s, err := n.startSession(1, func(e *transport.Endpoint) (*Session, error) {
		return Host(e, testCode, createAccountOptions(name, name), setup)
	})
	if err != nil {
		n.Fatal(err)
	}
	return s
}

func (n testNetwork) tryJoin(machine, bootstrap int, name string, code joincode.Code) (testHost, error) {
	return n.startSession(machine, func(e *transport.Endpoint) (*Session, error) {
		fingerprint, err := e.Join(n.Context(), netip.MustParseAddrPort(getMachineAddress(bootstrap)), code)
		if err != nil {
			return nil, err
		}
		return Join(n.Context(), e, fingerprint, code, createAccountOptions(name, name))
	})
}

func (n testNetwork) mustJoin(machine, bootstrap int, name string) testHost {
	n.Helper()
	s, err := n.tryJoin(machine, bootstrap, name, testCode)
	if err != nil {
		n.Fatal(err)
	}
	return s
}

func (n testNetwork) assertSameFinalWorld(frames sim.Frame, hosts ...testHost) {
	n.Helper()
	for _, s := range hosts {
		<-s.Done()
		local, remote := s.GetView().Confirmed, hosts[0].GetView().Confirmed
		if s.Err() != nil || local.Frame != frames || *local != *remote || s.GetView().Stats.Desyncs > 0 {
			n.Errorf("%v at frame %d with %+v: %s", s.Err(), local.Frame, s.GetView().Stats, sim.Diff(local, remote))
		}
	}
}

func (n testNetwork) assertFullMesh(hosts ...testHost) {
	n.Helper()
	for _, s := range hosts {
		peers := s.GetView().Peers
		if connected := slices.DeleteFunc(slices.Clone(peers), func(p PeerView) bool { return p.Link.State != LinkGood }); len(connected) != len(hosts) {
			n.Errorf("of %d peers, one sees %+v", len(hosts), peers)
		}
	}
}

func TestNamesAndChatAreEncrypted(t *testing.T) {
	runParallelNetworkTest(t, func(n testNetwork) {
		var wire []byte
		n.SetDropFilter(func(d memnet.Datagram) bool {
			wire = append(wire, d.Data...)
			return false
		})
		host := n.startHost("hostname-secret", Setup{AutoStartPlayerCount: 3, FrameLimit: 60})
		first, second := n.mustJoin(2, 1, "guestname-secret"), n.mustJoin(3, 1, "third-secret")
		first.SendChat("chat-secret", false)
		n.assertSameFinalWorld(60, host, first, second)
		n.SetDropFilter(nil)
		if seen := fmt.Sprint(second.GetView().Log); !strings.Contains(seen, "guestname-secret") || !strings.Contains(seen, "chat-secret") {
			n.Fatalf("the secrets were never sent: %s", seen)
		}
		if bytes.Contains(wire, []byte("secret")) || bytes.Contains(wire, []byte(testCode)) {
			n.Error("a secret can be read")
		}
	})
}

func TestSessionsAgreeOnALossyNetwork(t *testing.T) {
	runParallelNetworkTest(t, func(n testNetwork) {
		n.SetLink(memnet.Link{RoundTrip: 200 * ms, Loss: 0.25})
		n.assertSameFinalWorld(300, n.startHost("a", Setup{Mode: sim.Deathmatch, AutoStartPlayerCount: 3, FrameLimit: 300}), n.mustJoin(2, 1, "b"), n.mustJoin(3, 1, "c"))
	})
}

func TestJoinAndHostRestartAfterTakeover(t *testing.T) {
	runParallelNetworkTest(t, func(n testNetwork) {
		n.SetLink(memnet.Link{RoundTrip: 10 * ms})
		host := n.startHost("a", Setup{Mode: sim.Deathmatch, AutoStartPlayerCount: 3, FrameLimit: 450})
		b, c := n.mustJoin(2, 1, "b"), n.mustJoin(3, 1, "c")
		time.Sleep(2 * time.Second)
		host.simulateCrash()
		time.Sleep(2 * time.Second)
		d, restarted := n.mustJoin(4, 2, "d"), n.mustJoin(1, 3, "a")
		time.Sleep(3 * time.Second)
		n.assertFullMesh(b, c, d, restarted)
		if v := restarted.GetView(); !b.GetView().IsSequencer || !slices.Equal(v.LocalSeats, []sim.Seat{0}) || v.Stats.FirstFrame < 90 {
			n.Errorf("the old host has seats %v from frame %d", v.LocalSeats, v.Stats.FirstFrame)
		}
		if matchID := host.GetView().Peers[0].ID; d.GetView().MatchID != matchID {
			n.Errorf("after the takeover MatchID is %x, not %x", d.GetView().MatchID, matchID)
		}
		n.assertSameFinalWorld(450, b, c, d, restarted)
	})
}

func TestMatchSurvivesAnAddressChange(t *testing.T) {
	for mover := range 3 {
		t.Run(fmt.Sprint(mover), func(t *testing.T) {
			runParallelNetworkTest(t, func(n testNetwork) {
				hosts := []testHost{n.startHost("a", Setup{Mode: sim.Deathmatch, AutoStartPlayerCount: 3, FrameLimit: 300}), n.mustJoin(2, 1, "b"), n.mustJoin(3, 1, "c")}
				time.Sleep(2 * time.Second)
				hosts[mover].conn.SetAddr(getMachineAddress(9))
				time.Sleep(4 * time.Second)
				n.assertFullMesh(hosts...)
				n.assertSameFinalWorld(300, hosts...)
			})
		})
	}
}

func TestInvalidTrafficCausesNoStall(t *testing.T) {
	runParallelNetworkTest(t, func(n testNetwork) {
		var mu sync.Mutex
		var captured []memnet.Datagram
		n.SetDropFilter(func(d memnet.Datagram) bool {
			mu.Lock()
			defer mu.Unlock()
			if len(captured) < 100 && d.To.String() == getMachineAddress(1) {
				captured = append(captured, memnet.Datagram{From: d.From, To: d.To, Data: slices.Clone(d.Data)})
			}
			return false
		})
		host, guest := n.startHost("a", Setup{Mode: sim.Deathmatch, AutoStartPlayerCount: 2, FrameLimit: 300}), n.mustJoin(2, 1, "b")
		time.Sleep(4 * time.Second)
		n.SetDropFilter(nil)

		var senders sync.WaitGroup
		senders.Go(func() {
			random := rand.New(rand.NewPCG(1, 1))
			for range 3000 {
				// Replayed and corrupted datagrams, from the guest's address and from others.
				d := captured[random.IntN(len(captured))]
				if d.Data = slices.Clone(d.Data); random.IntN(2) == 0 {
					d.Data[random.IntN(len(d.Data))] = byte(random.IntN(256))
				}
				if random.IntN(2) == 0 {
					d.From = netip.MustParseAddrPort(getMachineAddress(100 + random.IntN(100)))
				}
				n.Inject(d)
				time.Sleep(ms)
			}
		})
		if _, err := n.tryJoin(3, 1, "x", "wrong"); !errors.Is(err, transport.ErrWrongCode) {
			n.Errorf("a wrong code got %v", err)
		}
		validGuest := n.mustJoin(4, 1, "c")
		senders.Wait()
		n.assertSameFinalWorld(300, host, guest, validGuest)
		for _, s := range []testHost{host, guest} {
			if stats := s.GetView().Stats; stats.StalledFrames > 0 || stats.LateInputs > 0 {
				n.Errorf("%+v", stats)
			}
		}
	})
}

func TestRejectionErrorsNameTheirCause(t *testing.T) {
	runParallelNetworkTest(t, func(n testNetwork) {
		host, err := n.startSession(1, func(e *transport.Endpoint) (*Session, error) {
			return Host(e, testCode, Options{Names: strings.Fields("a b c d e f g")}, Setup{AutoStartPlayerCount: 8})
		})
		if err != nil {
			n.Fatal(err)
		}
		last := n.mustJoin(2, 1, "h")
		time.Sleep(time.Second)
		if _, err := n.tryJoin(3, 1, "i", testCode); !errors.Is(err, ErrFull) {
			n.Errorf("the ninth got %v", err)
		}
		host.Kick(last.GetView().Seats[7].Peer, false)
		if <-last.Done(); !errors.Is(last.Err(), ErrKicked) {
			n.Errorf("the kicked got %v", last.Err())
		}
	})
}

func TestUnchangedLobbyPublishesNoView(t *testing.T) {
	runParallelNetworkTest(t, func(n testNetwork) {
		host := n.startHost("a", Setup{AutoStartPlayerCount: 3})
		n.mustJoin(2, 1, "b")
		time.Sleep(2 * time.Second)
		before := host.GetView()
		time.Sleep(10 * time.Second)
		if host.GetView() != before {
			n.Errorf("%+v became %+v", before, host.GetView())
		}
	})
}

func TestUnthrottledRunEqualsRealTimeRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var ends []*sim.World
		for _, isUnthrottled := range []bool{false, true} {
			s, err := StartLocal(Options{Names: []string{"a"}, Unthrottled: isUnthrottled}, Setup{Mode: sim.Deathmatch, BotCount: 7, Seed: 5, TimeLimit: 600, FrameLimit: 900})
			if err != nil {
				t.Fatal(err)
			}
			<-s.Done()
			ends = append(ends, s.GetView().Confirmed)
		}
		if *ends[0] != *ends[1] || ends[0].Frame != 900 || ends[0].Kills == 0 {
			t.Errorf("%d kills in %d frames: %s", ends[0].Kills, ends[0].Frame, sim.Diff(ends[0], ends[1]))
		}
	})
}

func TestAPanicEndsOnlyItsSession(t *testing.T) {
	s, err := StartLocal(Options{Names: []string{"a"}, InputSource: func(int, *sim.World, sim.Seat) sim.Intent { panic("boom") }}, Setup{})
	if err != nil {
		t.Fatal(err)
	}
	if <-s.Done(); s.Err() == nil || !strings.Contains(s.Err().Error(), "boom") {
		t.Errorf("got %v", s.Err())
	}
}
