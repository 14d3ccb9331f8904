package server

import (
	"errors"
	"io"
	"net"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"tanks/sim"
	"tanks/transport"
	"tanks/transport/joincode"
	"tanks/transport/lockstep"
	"tanks/transport/match"
	"tanks/transport/memnet"
	"tanks/transport/server/store"
)

func TestPlayersOfBothTransportsShareARoomAndNoAddress(t *testing.T) {
	runServerTest(t, "", func(s *testServer) {
		s.network.SetLink(memnet.Link{RoundTrip: 80 * time.Millisecond, Loss: 0.02})
		s.network.SetDropFilter(func(d memnet.Datagram) bool {
			if d.From.String() != serverAddress && d.To.String() != serverAddress {
				s.Errorf("%v sent a datagram to %v", d.From, d.To)
			}
			return false
		})
		var views []func() *match.View
		for _, lobby := range []Lobby{s.connectVisitor("ssh"), s.dialClient("first"), s.dialClient("second")} {
			views = append(views, s.enterAsBot(lobby, RoomRequest{}).GetView)
		}
		time.Sleep(10 * time.Second)
		for _, getView := range views {
			v := getView()
			if len(v.Peers) != 4 || v.Stats.Desyncs != 0 || slices.ContainsFunc(v.Peers, func(p match.PeerView) bool { return p.Addr.IsValid() || p.Link.State != match.LinkGood }) {
				s.Errorf("peers = %+v with %d desyncs, expected 4 with good links and no address", v.Peers, v.Stats.Desyncs)
			}
		}
	})
}

func TestRejectedServerKeyRevealsNothing(t *testing.T) {
	runServerTest(t, "", func(s *testServer) {
		config, errRejected := s.makeClientConfig("ada"), errors.New("rejected")
		config.CheckServerKey = func(key store.Key) error {
			if expected := getKey(makeSigner("host").PublicKey()); key != expected {
				s.Errorf("server key = %s, expected %s", key, expected)
			}
			return errRejected
		}
		if _, err := s.dialWithConfig(config); err != errRejected || s.lastVisitorID != 0 {
			s.Errorf("Dial returned %v after %d logins, expected the callback's error and none", err, s.lastVisitorID)
		}
	})
}

func TestProofIsBoundToItsConnectionAndDirection(t *testing.T) {
	client, server, middle := transport.Fingerprint{1}, transport.Fingerprint{2}, transport.Fingerprint{3}
	proof := requireValue(signProof(makeSigner("ada"), client, server))
	if verifyProof(proof, client, server) == nil {
		t.Error("a valid proof was rejected")
	}
	for _, pair := range [][2]transport.Fingerprint{{middle, server}, {client, middle}, {server, client}} {
		if verifyProof(proof, pair[0], pair[1]) != nil {
			t.Errorf("the proof is also valid for %v", pair)
		}
	}
}

func TestAccessCodeIsRequired(t *testing.T) {
	runServerTest(t, "access_code = 'Red Oak Owl'\n", func(s *testServer) {
		for code, expected := range map[joincode.Code]error{"": transport.ErrCodeRequired, "red-oak-elk": transport.ErrWrongCode, "red-oak-owl": nil} {
			config := s.makeClientConfig("ada")
			config.AccessCode = code
			if _, err := s.dialWithConfig(config); !errors.Is(err, expected) {
				s.Errorf("Dial with %q returned %v, expected %v", code, err, expected)
			}
		}
	})
}

func TestClientSurvivesANewAddressAndRegainsItsAccountAfterACrash(t *testing.T) {
	runServerTest(t, "", func(s *testServer) {
		var conn *memnet.Conn
		config := s.makeClientConfig("ada")
		config.Room.ListenPacket = func(address string) (net.PacketConn, error) {
			conn = s.network.Listen(address)
			return conn, nil
		}
		crashed := requireValue(s.dialWithConfig(config))
		r := s.enterAsBot(crashed, RoomRequest{})
		conn.SetAddr("203.0.113.1:1000")
		time.Sleep(2 * connectionTimeout)
		if frame := r.GetView().Confirmed.Frame; crashed.ctx.Err() != nil || frame < 590 {
			s.Fatalf("the visit has the error %v at frame %d, expected none after 20 s", crashed.ctx.Err(), frame)
		}
		conn.Disconnect()
		time.Sleep(100 * time.Millisecond)
		if p := s.dialClient("ada").GetProfile(); p.Name != "ada" || p.Guest != 0 {
			s.Errorf("profile = %+v, expected the account", p)
		}
		s.requireEnd(crashed, ErrServerTimeout)
		s.waitUntil("both ends to close the room", func() bool { return isDone(r) && len(s.listPlayerCounts()) == 0 })
	})
}

func FuzzFragments(f *testing.F) {
	f.Add(encodeFragments(1, call{Request: &Request{RequestRename, "ada"}})[0], encodeFragments(2, call{Login: &login{Proof: &keyProof{}}})[0])
	f.Fuzz(func(t *testing.T, first, second []byte) {
		var incoming reassembler
		for _, datagram := range [][]byte{first, second} {
			var c call
			if f, ok := decodeFragment(datagram, maxCallFragments); ok && lockstep.Unmarshal(incoming.addFragment(f), &c) == nil && c.Login != nil {
				if verifyProof(c.Login.Proof, transport.Fingerprint{1}, transport.Fingerprint{2}) != nil {
					t.Error("a generated proof was accepted")
				}
			}
		}
	})
}

func TestClientThatIsAbsentFromTheMatchLosesItsSeat(t *testing.T) {
	const config = "[[rooms]]\nname = 'Solo'\nmodes = ['deathmatch']\nseats = 1\nmax_rooms = 1"
	for name, occupySeat := range map[string]func(*testServer, *Client){
		"never joins": func(s *testServer, c *Client) { requireValue(c.runCall(s.Context(), call{Enter: &RoomRequest{}})) },
		"stops playing": func(s *testServer, c *Client) {
			s.enterAsBot(c, RoomRequest{})
			c.reservation.Store(nil) // it still polls, but sends no packet of the match
		},
	} {
		t.Run(name, func(t *testing.T) {
			runServerTest(t, config, func(s *testServer) {
				occupySeat(s, s.dialClient("absent"))
				next := s.connectVisitor("next")
				s.enterAsBot(next, RoomRequest{})
				s.waitForEvent(next, "")
			})
		})
	}
}

type panickingSigner struct{ ssh.Signer }

func (panickingSigner) Sign(io.Reader, []byte) (*ssh.Signature, error) { panic("injected") }

func TestPanicInACallEndsOnlyItsConnection(t *testing.T) {
	runServerTest(t, "", func(s *testServer) {
		bystander := s.connectVisitor("bystander")
		s.endpoint.Close()
		s.endpoint = requireValue(transport.Config{Version: match.Version, IsHub: true}.NewEndpoint(s.network.Listen(serverAddress)))
		go s.ServeEndpoint(s.endpoint, panickingSigner{})
		if _, err := s.dialWithConfig(s.makeClientConfig("ada")); err == nil {
			s.Error("Dial returned no error")
		}
		s.callLobby(bystander, RequestStatus, "")
	})
}

func TestPanicInAVisitorsCallbackEndsOnlyItsReservation(t *testing.T) {
	runServerTest(t, "", func(s *testServer) {
		bystander := s.enterAsBot(s.connectVisitor("bystander"), RoomRequest{})
		var isArmed atomic.Bool
		byInput := s.enterRoom(s.connectVisitor("input"), RoomRequest{}, match.Options{InputSource: func(int, *sim.World, sim.Seat) sim.Intent {
			if isArmed.Load() {
				panic("injected")
			}
			return sim.Intent{}
		}})
		byObserver := s.enterAsBot(s.connectVisitor("observer"), RoomRequest{})
		byObserver.Observe(func() { panic("injected") })
		isArmed.Store(true)
		time.Sleep(time.Second)
		if byInput.Err() == nil || byObserver.Err() == nil || isDone(bystander) {
			s.Errorf("errors = %v, %v and %v, expected only the bystander to play on", byInput.Err(), byObserver.Err(), bystander.Err())
		}
	})
}

func TestRejoiningDoesNotEvadeTheChatLimit(t *testing.T) {
	runServerTest(t, "", func(s *testServer) {
		reader, spammer := s.enterAsBot(s.connectVisitor("reader"), RoomRequest{}), s.connectVisitor("spammer")
		for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); {
			r := s.enterAsBot(spammer, RoomRequest{})
			for range 4 {
				r.SendChat("spam", false)
			}
			time.Sleep(300 * time.Millisecond)
		}
		const maxLineCount = 4 + 5 + 8 // the burst, the rate and the first notices
		if log := reader.GetView().Log; len(log) > maxLineCount || !slices.ContainsFunc(log, func(e match.LogEntry) bool { return e.Text == "spam" }) {
			s.Errorf("log = %v, expected at most %d lines, with the first message", log, maxLineCount)
		}
	})
}
