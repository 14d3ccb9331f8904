package room

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/netip"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"tanks/sim"
	"tanks/transport"
	"tanks/transport/joincode"
	"tanks/transport/match"
	"tanks/transport/memnet"
	"tanks/transport/pathmux"
	"tanks/transport/portmap"
	"tanks/transport/relay"
)

const serverIP = "203.0.113.1"

// testInternet runs rooms behind NATs in virtual time, at a round trip of 60 ms.
type testInternet struct {
	*testing.T
	network    *memnet.Network
	serverConn *memnet.Conn
	players    []*testPlayer
}

type testPlayer struct {
	*Room
	router *memnet.Router
	conn   *memnet.Conn
	// isMapped is set while the router forwards the port, which it does only if supportsMapping.
	isMapped        atomic.Bool
	supportsMapping bool
}

func runInternetTest(t *testing.T, seed uint64, test func(*testInternet)) {
	synctest.Test(t, func(t *testing.T) {
		n := &testInternet{T: t, network: memnet.New(seed, memnet.Link{RoundTrip: 60 * time.Millisecond})}
		n.startServer()
		time.Sleep(5 * time.Second) // past the period in which rooms are reclaimed
		test(n)
	})
}

func (n *testInternet) startServer() {
	n.serverConn = n.network.Listen(serverIP + ":8266")
	server := relay.NewService(n.serverConn, relay.ServerConfig{})
	go server.Serve()
	n.Cleanup(func() { server.Close() })
}

func (n *testInternet) addSite(natType memnet.NATType) (*testPlayer, Config) {
	number := len(n.players) + 2
	p := &testPlayer{router: n.network.AddRouter(fmt.Sprint("203.0.113.", number), natType)}
	p.conn = p.router.Listen(fmt.Sprintf("192.168.%d.2:8265", number))
	n.players = append(n.players, p)
	return p, Config{
		ListenPacket: func(string) (net.PacketConn, error) { return p.conn, nil },
		MapPort: func(ctx context.Context, _ netip.AddrPort, report func(portmap.Status), _ *slog.Logger) {
			if !p.supportsMapping {
				report(portmap.Status{Err: portmap.ErrUnsupported})
				return
			}
			p.isMapped.Store(true)
			report(portmap.Status{ExternalAddr: p.router.MapPort(p.conn)})
			<-ctx.Done()
			p.isMapped.Store(false)
		},
	}
}

func (n *testInternet) hostMatch(p *testPlayer, config Config, internet InternetOptions, playerCount int) {
	setup := match.Setup{Mode: sim.Deathmatch, ScoreLimit: 99, AutoStartPlayerCount: playerCount, FrameLimit: 330}
	var err error
	if p.Room, err = Host(config, HostOptions{Code: testCode, Internet: internet}, newIdleOptions("host"), setup); err != nil {
		n.Fatal(err)
	}
	n.Cleanup(p.Close)
}

// newIdleOptions avoids the CPU time of a bot. Its input still varies, so a split changes the hash.
func newIdleOptions(name string) match.Options {
	return match.Options{Names: []string{name}, InputSource: func(_ int, w *sim.World, _ sim.Seat) sim.Intent {
		return sim.Intent{Fire: w.Frame%20 == 0}
	}}
}

func (n *testInternet) joinAddress(p *testPlayer, config Config, address string, code joincode.Code) error {
	target, err := ResolveTarget(n.Context(), config, address)
	if err == nil {
		p.Room, err = JoinTarget(n.Context(), config, target, code, newIdleOptions(fmt.Sprint("guest", len(n.players))))
	}
	if err == nil {
		n.Cleanup(p.Close)
	}
	return err
}

// joinRoom returns the time to the lobby.
func (n *testInternet) joinRoom(natType memnet.NATType) time.Duration {
	n.Helper()
	address, start := n.players[0].GetInvite().Internet.FormatRoomAddress(), time.Now()
	p, config := n.addSite(natType)
	if err := n.joinAddress(p, config, address, testCode); err != nil {
		n.Fatal(err)
	}
	return time.Since(start)
}

// startMatch returns once a match of the given sites is a second past its countdown.
func (n *testInternet) startMatch(natTypes ...memnet.NATType) {
	host, config := n.addSite(natTypes[0])
	n.hostMatch(host, config, InternetOptions{Server: serverIP}, len(natTypes))
	for _, natType := range natTypes[1:] {
		n.joinRoom(natType)
	}
	for view := range host.Subscribe(n.Context()) {
		if view.Stats.Started {
			break
		}
	}
	time.Sleep(time.Second)
}

// checkOneMatch waits for the end, and fails unless players agree on the world and none paused for over maxPause.
func (n *testInternet) checkOneMatch(maxPause time.Duration, players ...*testPlayer) {
	n.Helper()
	for index, p := range players {
		<-p.Done()
		view := p.GetView()
		if actual, expected := view.Confirmed.Hash(), players[0].GetView().Confirmed.Hash(); p.Err() != nil || actual != expected {
			n.Errorf("player %d: error %v, final hash %x, expected %x", index, p.Err(), actual, expected)
		}
		if view.Stats.LongestPause > maxPause {
			n.Errorf("player %d paused for %v; the limit is %v", index, view.Stats.LongestPause, maxPause)
		}
	}
}

func TestRelayedMatchSurvivesItsHostAndServer(t *testing.T) {
	runInternetTest(t, 1, func(n *testInternet) {
		n.startMatch(memnet.Symmetric, memnet.Symmetric, memnet.Symmetric)
		n.players[0].conn.Disconnect()
		time.Sleep(2 * time.Second)
		n.serverConn.Disconnect()
		n.startServer() // the guests must reclaim the room
		if elapsed := n.joinRoom(memnet.Symmetric); elapsed > 5*time.Second {
			n.Errorf("joined %v after the restart", elapsed)
		}
		n.checkOneMatch(1300*time.Millisecond, n.players[1:]...)
	})
}

func TestMatchSurvivesAddressChanges(t *testing.T) {
	for seed := range uint64(3) {
		runInternetTest(t, seed, func(n *testInternet) {
			random := rand.New(rand.NewPCG(seed, 0))
			drawNATType := func() memnet.NATType { return memnet.NATType(random.IntN(2)) }
			n.startMatch(drawNATType(), drawNATType(), drawNATType())
			for index, p := range n.players {
				p.router.Rebind(fmt.Sprint("198.51.100.", 1+index))
				time.Sleep(time.Second + time.Duration(random.Int64N(int64(time.Second))))
			}
			n.checkOneMatch(500*time.Millisecond, n.players...)
		})
	}
}

func TestJoinOutcomesThroughAServer(t *testing.T) {
	runInternetTest(t, 1, func(n *testInternet) {
		host, config := n.addSite(memnet.Symmetric)
		n.hostMatch(host, config, InternetOptions{Server: serverIP}, sim.MaxSeats)
		address := host.GetInvite().Internet.FormatRoomAddress()
		for _, test := range []struct {
			natType  memnet.NATType
			address  string
			code     joincode.Code
			expected error
		}{
			{memnet.Cone, "1@" + serverIP, testCode, relay.ErrUnknownRoom},
			{memnet.Cone, address, "wrong", transport.ErrWrongCode},
			{memnet.Cone, address, "", transport.ErrCodeRequired},
			{memnet.NoUDP, address, testCode, relay.ErrNoResponse},
			{memnet.Cone, "x@" + serverIP, testCode, ErrRoomSyntax},
		} {
			p, config := n.addSite(test.natType)
			if err := n.joinAddress(p, config, test.address, test.code); !errors.Is(err, test.expected) {
				n.Errorf("%+v: error = %v", test, err)
			}
		}
		if elapsed := n.joinRoom(memnet.Symmetric); elapsed > 900*time.Millisecond {
			n.Errorf("the lobby took %v", elapsed)
		}
	})
}

func TestGuestsPortMappingMakesALinkDirect(t *testing.T) {
	runInternetTest(t, 1, func(n *testInternet) {
		host, config := n.addSite(memnet.Symmetric)
		n.hostMatch(host, config, InternetOptions{Server: serverIP}, sim.MaxSeats)
		guest, config := n.addSite(memnet.Symmetric)
		guest.supportsMapping = true
		if err := n.joinAddress(guest, config, host.GetInvite().Internet.FormatRoomAddress(), testCode); err != nil {
			n.Fatal(err)
		}
		if time.Sleep(time.Second); host.GetView().Seats[1].Link.Path != pathmux.Direct {
			n.Errorf("link = %+v, expected a direct path", host.GetView().Seats[1].Link)
		}
		if guest.Close(); guest.isMapped.Load() {
			n.Error("the mapping outlived the room")
		}
	})
}

func TestOnlyAnInternetMatchContactsTheRouterOrAServer(t *testing.T) {
	runInternetTest(t, 1, func(n *testInternet) {
		var datagramCount atomic.Int32
		n.network.SetDropFilter(func(memnet.Datagram) bool { return datagramCount.Add(1) > 0 })
		plain, config := n.addSite(memnet.Cone)
		plain.supportsMapping = true
		n.hostMatch(plain, config, InternetOptions{}.WithDefaultServer(serverIP), sim.MaxSeats)
		if time.Sleep(5 * time.Second); plain.isMapped.Load() || datagramCount.Load() > 0 {
			n.Errorf("isMapped = %v, %d datagrams", plain.isMapped.Load(), datagramCount.Load())
		}

		// The server of the settings is optional, and here unreachable.
		host, config := n.addSite(memnet.Cone)
		host.supportsMapping = true
		n.hostMatch(host, config, InternetOptions{IsEnabled: true}.WithDefaultServer(serverIP), sim.MaxSeats)
		synctest.Wait()
		invite := host.GetInvite()
		if !errors.Is(invite.Internet.ServerErr, relay.ErrNoResponse) || invite.Command != "tanks join "+invite.Internet.PublicAddr.String() {
			n.Errorf("invite = %+v", invite)
		}
		n.network.SetDropFilter(nil)
		guest, config := n.addSite(memnet.Symmetric)
		if err := n.joinAddress(guest, config, invite.Internet.PublicAddr.String(), testCode); err != nil {
			n.Error(err)
		}
	})
}
