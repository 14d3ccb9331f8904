package server

import (
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/crypto/ssh"

	"tanks/sim"
	"tanks/transport"
	"tanks/transport/match"
	"tanks/transport/memnet"
	"tanks/transport/room"
	"tanks/transport/server/store"
)

const serverAddress = "192.0.2.1:8266"

// testServer is a Server on memnet, in virtual time.
type testServer struct {
	*testing.T
	*Server
	configText, directory string
	network               *memnet.Network
	endpoint              *transport.Endpoint
	lastHost              byte
	cleanups              []func()
}

// runServerTest runs test on a server whose admin is the key "admin".
func runServerTest(t *testing.T, configText string, test func(*testServer)) {
	directory := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		s := &testServer{T: t, directory: directory, network: memnet.New(1, memnet.Link{})}
		s.configText = fmt.Sprintf("admins = [%q]\n%s", getKey(makeSigner("admin").PublicKey()), configText)
		s.startServer()
		defer func() {
			s.stopServer()
			for _, cleanup := range s.cleanups {
				cleanup()
			}
			time.Sleep(time.Minute) // lets pending timers expire
		}()
		test(s)
	})
}

func requireValue[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func makeSigner(label string) ssh.Signer {
	seed := sha256.Sum256([]byte(label))
	return requireValue(ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(seed[:])))
}

func (s *testServer) startServer() {
	s.Server = requireValue(Open(requireValue(ParseConfig("test.toml", []byte(s.configText))), s.directory, nil))
	s.endpoint = requireValue(transport.Config{Version: match.Version, IsHub: true}.NewEndpoint(s.network.Listen(serverAddress)))
	go s.ServeEndpoint(s.endpoint, makeSigner("host"))
}

func (s *testServer) stopServer() {
	s.Close()
	s.endpoint.Close()
}

func (s *testServer) restartServer() {
	s.stopServer()
	s.startServer()
}

func (s *testServer) allocateAddr() netip.Addr {
	s.lastHost++
	return netip.AddrFrom4([4]byte{198, 51, 100, s.lastHost})
}

// makeIdentity uses a new address, and no key if keyLabel is empty.
func (s *testServer) makeIdentity(name, keyLabel string) Identity {
	identity := Identity{Transport: TransportSSH, Name: name, Addr: s.allocateAddr()}
	if keyLabel != "" {
		identity.PublicKey = makeSigner(keyLabel).PublicKey().Marshal()
	}
	return identity
}

// connectVisitor logs in with a key of the same label as name.
func (s *testServer) connectVisitor(name string) *Visitor {
	return requireValue(s.Connect(s.Context(), s.makeIdentity(name, name)))
}

// makeClientConfig uses a new address, and a secret that depends on name.
func (s *testServer) makeClientConfig(name string) ClientConfig {
	return ClientConfig{
		Name: name, Secret: sha256.Sum256([]byte(name)), CheckServerKey: func(store.Key) error { return nil },
		Room: room.Config{ListenAddress: s.allocateAddr().String() + ":9000", ListenPacket: func(address string) (net.PacketConn, error) {
			return s.network.Listen(address), nil
		}},
	}
}

func (s *testServer) dialWithConfig(config ClientConfig) (*Client, error) {
	c, err := Dial(s.Context(), room.Server{Name: serverAddress, Addrs: []netip.AddrPort{netip.MustParseAddrPort(serverAddress)}}, config)
	if err == nil {
		s.cleanups = append(s.cleanups, c.Close)
	}
	return c, err
}

func (s *testServer) dialClient(name string) *Client {
	return requireValue(s.dialWithConfig(s.makeClientConfig(name)))
}

// runOnBothTransports runs test once with in-process visitors, and once with DTLS clients.
func runOnBothTransports(t *testing.T, configText string, test func(s *testServer, connect func(name string) Lobby)) {
	t.Run("ssh", func(t *testing.T) {
		runServerTest(t, configText, func(s *testServer) { test(s, func(name string) Lobby { return s.connectVisitor(name) }) })
	})
	t.Run("dtls", func(t *testing.T) {
		runServerTest(t, configText, func(s *testServer) {
			s.network.SetLink(memnet.Link{RoundTrip: 40 * time.Millisecond, Loss: 0.05})
			test(s, func(name string) Lobby { return s.dialClient(name) })
		})
	})
}

// enterAsBot has a bot drive the visitor's tank.
func (s *testServer) enterAsBot(lobby Lobby, request RoomRequest) *room.Room {
	return s.enterRoom(lobby, request, match.Options{})
}

// enterIdle leaves the visitor's tank standing.
func (s *testServer) enterIdle(lobby Lobby, request RoomRequest) *room.Room {
	return s.enterRoom(lobby, request, match.Options{InputSource: func(int, *sim.World, sim.Seat) sim.Intent { return sim.Intent{} }})
}

func (s *testServer) enterRoom(lobby Lobby, request RoomRequest, options match.Options) *room.Room {
	s.Helper()
	r, err := lobby.EnterRoom(s.Context(), request, options)
	if err != nil {
		s.Fatalf("EnterRoom(%+v) returned %v", request, err)
	}
	s.waitUntil("the admission", func() bool {
		return slices.ContainsFunc(r.GetView().Peers, func(p match.PeerView) bool { return p.IsLocal })
	})
	return r
}

func (s *testServer) waitUntil(description string, isDone func() bool) {
	s.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !isDone(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("timed out waiting for %s", description)
		}
	}
}

// waitForEvent discards events until one is a seat offer or contains text.
func (s *testServer) waitForEvent(lobby Lobby, text string) Event {
	s.Helper()
	for timeout := time.After(3 * time.Minute); ; {
		select {
		case e := <-lobby.GetEventChannel():
			if text == "" && e.SeatOffer != 0 || text != "" && strings.Contains(e.Notice, text) {
				return e
			}
		case <-timeout:
			s.Fatalf("timed out waiting for the event %q", text)
		}
	}
}

func (s *testServer) requireEnd(lobby Lobby, expected error) {
	s.Helper()
	s.waitUntil("the end of the visit", func() bool { return lobby.GetContext().Err() != nil })
	if cause := context.Cause(lobby.GetContext()); !errors.Is(cause, expected) {
		s.Fatalf("the visit ended with %v, expected %v", cause, expected)
	}
}

func (s *testServer) requireRefusal(identity Identity, expected error) {
	s.Helper()
	if _, err := s.Connect(s.Context(), identity); !errors.Is(err, expected) {
		s.Fatalf("Connect(%s) returned %v, expected %v", identity.Name, err, expected)
	}
}

func (s *testServer) callLobby(lobby Lobby, kind RequestKind, text string) Response {
	return requireValue(lobby.Call(s.Context(), Request{kind, text}))
}

func (s *testServer) runAsAdmin(line string) string {
	return requireValue(s.RunAdminCommand(s.Context(), s.makeIdentity("admin", "admin"), line))
}

func (s *testServer) listPlayerCounts() (counts []int) {
	for _, info := range s.getStatus().Rooms {
		counts = append(counts, len(info.Players))
	}
	return counts
}

func isDone(r *room.Room) bool {
	select {
	case <-r.Done():
		return true
	default:
		return false
	}
}
