package transport

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"tanks/transport/internal/dtlsfilter"
	"tanks/transport/memnet"
	"tanks/transport/pathmux"
	"tanks/transport/relay"
)

const (
	sendInterval      = time.Second / 30
	internetRoundTrip = 60 * time.Millisecond
)

var relayAddrs = []netip.AddrPort{netip.MustParseAddrPort("203.0.113.1:8266")}

type siteType string

const (
	sitePublic    siteType = "public"
	siteCone      siteType = "cone"
	siteSymmetric siteType = "symmetric"
	siteShared    siteType = "shared" // behind the router of the previous player
)

// natCluster is a group of endpoints that send to each other once a frame, as in play.
type natCluster struct {
	*memnet.Network
	t          *testing.T
	server     *relay.Service
	serverConn *memnet.Conn
	ticket     relay.Ticket // zero if the group uses no server

	mutex   sync.Mutex
	players []*natPlayer
}

type natPlayer struct {
	*Endpoint
	conn   *memnet.Conn
	router *memnet.Router
	// Guarded by natCluster.mutex.
	lastReceivedAt map[Fingerprint]time.Time
	longestGap     time.Duration
}

func runNATCluster(t *testing.T, seed uint64, test func(*natCluster)) {
	synctest.Test(t, func(t *testing.T) {
		test(&natCluster{Network: memnet.New(seed, memnet.Link{RoundTrip: internetRoundTrip}), t: t})
	})
}

func (c *natCluster) startServer() {
	c.serverConn = c.Listen(relayAddrs[0].String())
	server := relay.NewService(c.serverConn, relay.ServerConfig{})
	c.server = server
	go server.Serve()
	c.t.Cleanup(func() { server.Close() })
}

// addPlayer joins through the server if there is one, and otherwise at the first player's address.
func (c *natCluster) addPlayer(site siteType) *natPlayer {
	c.t.Helper()
	p, number := &natPlayer{lastReceivedAt: map[Fingerprint]time.Time{}}, len(c.players)+2
	publicIP := fmt.Sprint("203.0.113.", number)
	switch site {
	case sitePublic:
		p.conn = c.Listen(publicIP + ":8265")
	case siteCone:
		p.router = c.AddRouter(publicIP, memnet.Cone)
	case siteSymmetric:
		p.router = c.AddRouter(publicIP, memnet.Symmetric)
	case siteShared:
		p.router = c.players[len(c.players)-1].router
	}
	if p.router != nil {
		p.conn = p.router.Listen(fmt.Sprintf("192.168.1.%d:8265", number))
	}
	var err error
	if p.Endpoint, err = NewEndpoint(p.conn, "1"); err != nil {
		c.t.Fatal(err)
	}
	c.t.Cleanup(func() { p.Close() })
	p.SetCandidates([]netip.AddrPort{p.GetLocalAddr()})
	switch {
	case c.server != nil && len(c.players) == 0:
		c.ticket, err = p.CreateRoom(c.t.Context(), relayAddrs, relay.PasswordKey{})
	case c.server != nil:
		_, err = p.JoinRoom(c.t.Context(), relayAddrs, c.ticket.Room, testCode)
		p.RegisterInRoom(relayAddrs, c.ticket)
	case len(c.players) > 0:
		_, err = p.Join(c.t.Context(), c.players[0].GetLocalAddr(), testCode)
	}
	if err != nil {
		c.t.Fatal(err)
	}
	p.AcceptWithCode(testCode)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.players = append(c.players, p)
	var roster []Peer
	for _, member := range c.players {
		roster = append(roster, Peer{Fingerprint: member.GetFingerprint()})
	}
	for _, member := range c.players {
		member.SetPeers(roster)
	}
	go c.runPlayer(p)
	return p
}

func (c *natCluster) runPlayer(p *natPlayer) {
	ticker := time.NewTicker(sendInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			c.mutex.Lock()
			for _, other := range c.players {
				p.Send(other.GetFingerprint(), []byte("input"))
			}
			c.mutex.Unlock()
		case packet, isOpen := <-p.GetReceiveChannel():
			if !isOpen {
				return
			}
			c.mutex.Lock()
			if last, ok := p.lastReceivedAt[packet.From]; ok {
				p.longestGap = max(p.longestGap, time.Since(last))
			}
			p.lastReceivedAt[packet.From] = time.Now()
			c.mutex.Unlock()
		}
	}
}

// checkGaps runs for duration, and fails if one of players is cut off from another for longer than limit.
func (c *natCluster) checkGaps(duration, limit time.Duration, players ...*natPlayer) {
	c.t.Helper()
	c.mutex.Lock()
	for _, p := range players {
		p.longestGap = 0
	}
	c.mutex.Unlock()
	synctest.Sleep(duration)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for index, p := range players {
		gap := p.longestGap
		for _, other := range players {
			if other != p {
				gap = max(gap, time.Since(p.lastReceivedAt[other.GetFingerprint()]))
			}
		}
		if gap > limit {
			c.t.Errorf("player %d received nothing from a peer for %v; the limit is %v", index, gap, limit)
		}
	}
}

func (c *natCluster) checkPath(a, b *natPlayer, expected pathmux.PathKind) {
	c.t.Helper()
	if forward, reverse := a.GetPath(b.GetFingerprint()), b.GetPath(a.GetFingerprint()); forward.Kind != expected || reverse.Kind != expected {
		c.t.Errorf("paths = %+v and %+v, expected %v", forward, reverse, expected)
	}
}

// countDatagrams runs for duration, and counts the datagrams that match.
func (c *natCluster) countDatagrams(duration time.Duration, match func(memnet.Datagram) bool) (count int) {
	c.SetDropFilter(func(d memnet.Datagram) bool {
		if match(d) {
			count++
		}
		return false
	})
	synctest.Sleep(duration)
	c.SetDropFilter(nil)
	return count
}

const noGap = 2*sendInterval + time.Millisecond

func TestEveryNATPairing(t *testing.T) {
	sites := []siteType{sitePublic, siteCone, siteSymmetric, siteShared}
	for _, first := range sites[:3] {
		for _, second := range sites {
			if first == sitePublic && second == siteShared {
				continue
			}
			expected := pathmux.Relayed
			if first == sitePublic || second == sitePublic || second == siteShared || first == siteCone && second == siteCone {
				expected = pathmux.Direct
			}
			t.Run(string(first+"-"+second), func(t *testing.T) {
				runNATCluster(t, 1, func(c *natCluster) {
					c.startServer()
					host, guest := c.addPlayer(first), c.addPlayer(second)
					synctest.Sleep(500 * time.Millisecond)
					c.checkPath(host, guest, expected)
					c.checkGaps(time.Second, noGap, host, guest)
				})
			})
		}
	}
}

func TestDirectPathHasNoOverhead(t *testing.T) {
	runNATCluster(t, 1, func(c *natCluster) {
		for range 3 {
			c.addPlayer(sitePublic)
		}
		synctest.Sleep(7 * time.Second) // until duplicate connections have closed
		const expectedSize = len("input") + dtlsfilter.RecordOverhead
		if count := c.countDatagrams(5*time.Second, func(d memnet.Datagram) bool { return len(d.Data) != expectedSize }); count != 0 {
			t.Errorf("%d datagrams were not a bare DTLS record of %d bytes", count, expectedSize)
		}
	})
}

func TestMembersForwardWithoutServer(t *testing.T) {
	runNATCluster(t, 1, func(c *natCluster) {
		host := c.addPlayer(sitePublic)
		first, second, symmetric := c.addPlayer(siteCone), c.addPlayer(siteCone), c.addPlayer(siteSymmetric)
		spare := c.addPlayer(sitePublic)
		synctest.Sleep(2 * time.Second)
		c.checkPath(first, second, pathmux.Direct)
		c.checkPath(first, symmetric, pathmux.Forwarded)
		c.checkGaps(time.Second, noGap, c.players...)
		if first.GetPath(symmetric.GetFingerprint()).Forwarder == host.GetFingerprint().GetPeerID() {
			host, spare = spare, host
		}
		spare.conn.Disconnect()
		c.checkGaps(2*time.Second, 400*time.Millisecond, host, first, second, symmetric)
	})
}

func TestAddressChangeNeedsNoHandshake(t *testing.T) {
	for _, test := range []struct {
		hasServer   bool
		host, guest siteType
		expected    pathmux.PathKind
	}{
		{false, sitePublic, siteCone, pathmux.Direct},
		{true, siteCone, siteCone, pathmux.Direct},
		{true, siteSymmetric, siteSymmetric, pathmux.Relayed},
	} {
		runNATCluster(t, 1, func(c *natCluster) {
			if test.hasServer {
				c.startServer()
			}
			host, guest := c.addPlayer(test.host), c.addPlayer(test.guest)
			synctest.Sleep(time.Second)
			c.SetDropFilter(isClientHello)
			guest.conn.SetAddr("192.168.9.9:8265")
			guest.router.Rebind("203.0.113.99")
			c.checkGaps(2*time.Second, 400*time.Millisecond, host, guest)
			c.checkPath(host, guest, test.expected)
		})
	}
}

func TestOneWayFailureMovesToTheRelayAndBack(t *testing.T) {
	runNATCluster(t, 1, func(c *natCluster) {
		c.startServer()
		host, guest := c.addPlayer(sitePublic), c.addPlayer(sitePublic)
		synctest.Sleep(time.Second)
		from, to := host.GetLocalAddr(), guest.GetLocalAddr()
		c.SetDropFilter(func(d memnet.Datagram) bool { return d.From == from && d.To == to })
		c.checkGaps(3*time.Second, 400*time.Millisecond, host, guest)
		c.checkPath(host, guest, pathmux.Relayed)
		c.SetDropFilter(nil)
		c.checkGaps(2*time.Second, noGap, host, guest)
		c.checkPath(host, guest, pathmux.Direct)
	})
}

func TestServerDeathAndRestart(t *testing.T) {
	runNATCluster(t, 1, func(c *natCluster) {
		c.startServer()
		host, public, symmetric := c.addPlayer(siteCone), c.addPlayer(sitePublic), c.addPlayer(siteSymmetric)
		synctest.Sleep(2 * time.Second)
		c.checkPath(host, symmetric, pathmux.Relayed)
		c.serverConn.Disconnect()
		c.checkGaps(time.Second, 400*time.Millisecond, host, public, symmetric)
		c.checkGaps(6*time.Second, noGap, host, public, symmetric)
		c.checkPath(host, symmetric, pathmux.Forwarded)

		c.startServer()
		restartedAt := time.Now()
		c.addPlayer(siteSymmetric)
		if elapsed := time.Since(restartedAt); elapsed > 4*time.Second {
			t.Errorf("joined %v after the restart", elapsed)
		}
		synctest.Sleep(2 * time.Second)
		c.checkPath(host, symmetric, pathmux.Relayed)
		c.checkGaps(time.Second, noGap, c.players...)
	})
}

func TestStrangerLearnsNoAddress(t *testing.T) {
	runNATCluster(t, 1, func(c *natCluster) {
		c.startServer()
		c.addPlayer(sitePublic)
		conn := c.Listen("198.51.100.1:1")
		stranger, _ := NewEndpoint(conn, "1")
		defer stranger.Close()
		addr := conn.GetAddr()
		stranger.SetCandidates([]netip.AddrPort{addr})
		go stranger.JoinRoom(c.t.Context(), relayAddrs, c.ticket.Room, "wrong-code")
		isDirect := func(d memnet.Datagram) bool { return d.From != relayAddrs[0] && d.To != relayAddrs[0] }
		if count := c.countDatagrams(3*time.Second, isDirect); count != 0 {
			t.Errorf("%d datagrams bypassed the relay", count)
		}
	})
}

func TestRedialBacksOff(t *testing.T) {
	runNATCluster(t, 1, func(c *natCluster) {
		c.addPlayer(sitePublic)
		c.addPlayer(sitePublic).conn.Disconnect()
		synctest.Sleep(20 * time.Second)
		if count := c.countDatagrams(30*time.Second, isClientHello); count == 0 || count > 10 {
			t.Errorf("%d ClientHellos in 30 s, expected 1 to 10", count)
		}
	})
}

// After any sequence of faults, every pair is linked again.
func TestSeededPathFaults(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			runNATCluster(t, seed, func(c *natCluster) {
				random := rand.New(rand.NewPCG(seed, 1))
				c.startServer()
				c.SetLink(memnet.Link{RoundTrip: internetRoundTrip, Jitter: 20 * time.Millisecond, Loss: 0.05})
				for range 3 {
					c.addPlayer([]siteType{sitePublic, siteCone, siteSymmetric}[random.IntN(3)])
				}
				for step := range 8 {
					p := c.players[random.IntN(len(c.players))]
					switch addr := p.GetLocalAddr(); random.IntN(4) {
					case 0:
						c.serverConn.Disconnect()
						synctest.Sleep(time.Second)
						c.startServer()
					case 1:
						c.SetDropFilter(func(d memnet.Datagram) bool { return d.From == addr })
					case 2:
						p.conn.SetAddr(netip.AddrPortFrom(addr.Addr(), addr.Port()+1).String())
					case 3:
						if p.router != nil {
							p.router.Rebind(fmt.Sprint("198.51.100.", step+1))
						}
					}
					synctest.Sleep(time.Duration(random.Int64N(int64(2 * time.Second))))
				}
				c.SetDropFilter(nil)
				c.SetLink(memnet.Link{RoundTrip: internetRoundTrip})
				synctest.Sleep(3 * time.Second)
				c.checkGaps(time.Second, noGap, slices.Clone(c.players)...)
			})
		})
	}
}

func isClientHello(d memnet.Datagram) bool {
	kind, _ := dtlsfilter.ClassifyDatagram(d.Data)
	return kind == dtlsfilter.KindClientHello
}
