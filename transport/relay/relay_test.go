package relay

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"
	"time"

	"tanks/transport/internal/udpsock"
)

var serverAddr = netip.MustParseAddrPort("203.0.113.1:8266")

// testNetwork connects clients to a server with no delay, on a manual clock.
type testNetwork struct {
	t       testing.TB
	now     time.Time
	config  ServerConfig
	server  *Server // nil while it is down
	clients []*testClient
	loss    float64
	random  *rand.Rand
	wire    []byte // everything that clients have sent
}

type testClient struct {
	*Client
	addr      netip.AddrPort
	isCrashed bool
	received  []PeerID // the sender of each payload
}

func newTestNetwork(t testing.TB, config ServerConfig) *testNetwork {
	n := &testNetwork{t: t, now: time.Unix(1e9, 0), config: config, random: rand.New(rand.NewPCG(1, 0))}
	n.restartServer()
	n.runFor(reclaimPeriod)
	return n
}

func (n *testNetwork) restartServer() { n.server = NewServer(n.now, n.config) }

// addClient starts a client at 198.51.100.host, and runs until its first outcome.
func (n *testNetwork) addClient(host int, config ClientConfig) *testClient {
	config.ServerAddrs = append(config.ServerAddrs, serverAddr)
	id := len(n.clients) + 1
	c := &testClient{Client: NewClient(n.now, PeerID(id), config), addr: netip.MustParseAddrPort(fmt.Sprintf("198.51.100.%d:%d", host, id))}
	n.clients = append(n.clients, c)
	for !c.status.IsConnected && c.status.Err == nil {
		n.runFor(10 * time.Millisecond)
	}
	return c
}

func (n *testNetwork) addNewcomer(host int, member *testClient) *testClient {
	return n.addClient(host, ClientConfig{Ticket: Ticket{Room: member.status.Ticket.Room}})
}

func (n *testNetwork) addMember(host int, member *testClient) *testClient {
	return n.addClient(host, ClientConfig{Ticket: member.status.Ticket})
}

func (n *testNetwork) runFor(duration time.Duration) {
	for end := n.now.Add(duration); n.now.Before(end); n.now = n.now.Add(10 * time.Millisecond) {
		for _, c := range n.clients {
			if d, ok := c.PollRequest(n.now); ok {
				n.sendToServer(c, d)
			}
		}
	}
}

func (n *testNetwork) sendToServer(sender *testClient, d udpsock.Datagram) {
	if sender.isCrashed || n.server == nil || d.Route.Remote != serverAddr || n.random.Float64() < n.loss {
		return
	}
	n.wire = append(n.wire, d.Data...)
	for _, reply := range n.server.HandleDatagram(n.now, udpsock.Datagram{Route: udpsock.Route{Remote: sender.addr}, Data: d.Data}) {
		index := slices.IndexFunc(n.clients, func(c *testClient) bool { return c.addr == reply.Route.Remote && !c.isCrashed })
		if index < 0 || n.random.Float64() < n.loss {
			continue
		}
		c := n.clients[index]
		if from, payload := c.HandleDatagram(n.now, udpsock.Datagram{Route: udpsock.Route{Remote: serverAddr}, Data: reply.Data}); payload != nil {
			c.received = append(c.received, from)
		}
	}
}

// countDelivered sends count payloads of size bytes at one instant.
func (n *testNetwork) countDelivered(from, to *testClient, count, size int) int {
	to.received = nil
	for range count {
		n.sendToServer(from, from.EncodeData(to.self, make([]byte, size)))
	}
	return len(slices.DeleteFunc(to.received, func(sender PeerID) bool { return sender != from.self }))
}

func (n *testNetwork) checkDelivery(name string, from, to *testClient, expected bool) {
	n.t.Helper()
	if isDelivered := n.countDelivered(from, to, 1, 40) == 1; isDelivered != expected {
		n.t.Errorf("%s: delivered = %v, expected %v", name, isDelivered, expected)
	}
}

func (n *testNetwork) checkError(name string, c *testClient, expected error) {
	n.t.Helper()
	if !errors.Is(c.status.Err, expected) || c.status.IsConnected != (expected == nil) {
		n.t.Errorf("%s: status = %+v, expected error %v", name, c.status, expected)
	}
	c.isCrashed = expected != nil // a real caller stops after an error
}

func TestDestinations(t *testing.T) {
	n := newTestNetwork(t, ServerConfig{})
	host, stranger := n.addClient(1, ClientConfig{}), n.addClient(2, ClientConfig{})
	member := n.addMember(3, host)
	newcomer, secondNewcomer := n.addNewcomer(4, host), n.addNewcomer(5, host)
	if status := newcomer.status; status.EntryPeer != host.self || status.ObservedAddr != newcomer.addr || status.Ticket.Token != (Token{}) {
		t.Fatalf("newcomer status = %+v", status)
	}
	n.checkDelivery("member to member", member, host, true)
	n.checkDelivery("newcomer to entry", newcomer, host, true)
	n.checkDelivery("entry to newcomer", host, newcomer, true)
	n.checkDelivery("newcomer to other member", newcomer, member, false)
	n.checkDelivery("other member to newcomer", member, newcomer, false)
	n.checkDelivery("newcomer to newcomer", newcomer, secondNewcomer, false)
	n.checkDelivery("other room", stranger, host, false)
	newcomer.SetTicket(n.now, host.status.Ticket)
	n.runFor(10 * time.Millisecond)
	n.checkDelivery("after registration", newcomer, member, true)
}

func TestJoinOutcomes(t *testing.T) {
	n := newTestNetwork(t, ServerConfig{})
	deadAddr := netip.MustParseAddrPort("[2001:db8::1]:8266")
	host := n.addClient(1, ClientConfig{ServerAddrs: []netip.AddrPort{deadAddr}})
	n.checkError("second server address", host, nil)
	member := n.addMember(2, host)
	n.checkError("unknown room", n.addClient(3, ClientConfig{Ticket: Ticket{Room: 1}}), ErrUnknownRoom)
	n.checkError("wrong token", n.addClient(3, ClientConfig{Ticket: Ticket{host.status.Ticket.Room, Token{1}}}), ErrInvalidToken)
	host.isCrashed = true
	if entry := n.addNewcomer(4, host).status.EntryPeer; entry != member.self {
		t.Errorf("entry peer after the host's crash = %d, expected %d", entry, member.self)
	}
	member.isCrashed = true
	n.checkError("all members crashed", n.addNewcomer(5, host), ErrEmptyRoom)
	n.server = nil
	n.checkError("server down", n.addNewcomer(6, host), ErrNoResponse)
}

func TestPassword(t *testing.T) {
	key := DerivePasswordKey("correct horse")
	n := newTestNetwork(t, ServerConfig{PasswordKey: key})
	n.checkError("no password", n.addClient(1, ClientConfig{}), ErrWrongPassword)
	n.checkError("wrong password", n.addClient(1, ClientConfig{PasswordKey: PasswordKey{1}}), ErrWrongPassword)
	n.checkError("forged reclaim", n.addClient(1, ClientConfig{Ticket: PasswordKey{}.signTicket(4821, [16]byte{1})}), ErrInvalidToken)
	host := n.addClient(2, ClientConfig{PasswordKey: key})
	n.checkError("right password", host, nil)
	member := n.addMember(3, host)
	host.isCrashed = true
	n.restartServer()
	n.checkError("join after a reclaim without the password", n.addNewcomer(4, member), nil)
	if bytes.Contains(n.wire, key[:8]) {
		t.Error("the password key was sent")
	}
}

func TestRoomIsReclaimedAfterRestart(t *testing.T) {
	for seed := range uint64(40) {
		n := newTestNetwork(t, ServerConfig{})
		n.random, n.loss = rand.New(rand.NewPCG(seed, 0)), 0.05
		host := n.addClient(1, ClientConfig{})
		member := n.addMember(2, host)
		n.server = nil
		n.runFor(time.Duration(n.random.Int64N(int64(20 * time.Second))))
		n.restartServer()
		restartedAt := n.now
		n.checkError("join", n.addNewcomer(3, host), nil)
		if elapsed := n.now.Sub(restartedAt); elapsed > 4*time.Second {
			t.Errorf("seed %d: joined %v after the restart", seed, elapsed)
		}
		n.loss = 0
		n.runFor(refreshInterval)
		n.checkDelivery("after restart", host, member, true)
	}
}

func TestNewAddressReceivesDataOnlyAfterChallenge(t *testing.T) {
	n := newTestNetwork(t, ServerConfig{})
	host := n.addClient(1, ClientConfig{})
	member := n.addMember(2, host)
	member.addr = netip.MustParseAddrPort("198.51.100.9:9")
	n.checkDelivery("from the new address", member, host, true)
	n.checkDelivery("to the unverified address", host, member, false)
	n.runFor(10 * time.Millisecond)
	n.checkDelivery("to the verified address", host, member, true)
}

func TestTrafficLimits(t *testing.T) {
	n := newTestNetwork(t, ServerConfig{})
	host := n.addClient(1, ClientConfig{})
	first, second, newcomer := n.addMember(2, host), n.addMember(3, host), n.addNewcomer(4, host)
	delivered := []int{n.countDelivered(first, host, 2000, 40), n.countDelivered(second, host, 2000, 1000), n.countDelivered(newcomer, host, 2000, 40)}
	if expected := []int{1000, 256, 50}; !slices.Equal(delivered, expected) {
		t.Errorf("delivered = %v, expected %v", delivered, expected)
	}
}

func TestSourceLimits(t *testing.T) {
	n := newTestNetwork(t, ServerConfig{MaxRooms: maxRoomsPerSource + 1})
	var hosts []*testClient
	for range maxRoomsPerSource {
		hosts = append(hosts, n.addClient(1, ClientConfig{}))
	}
	n.checkError("one room too many", n.addClient(1, ClientConfig{}), ErrSourceLimit)
	n.sendToServer(hosts[0], hosts[0].EncodeLeave())
	hosts[0].isCrashed = true
	n.checkError("an empty room is replaced", n.addClient(1, ClientConfig{}), nil)
	n.checkError("another source", n.addClient(2, ClientConfig{}), nil)
	n.checkError("MaxRooms", n.addClient(3, ClientConfig{}), ErrFull)
	for index := range maxSessionsPerSource {
		n.checkError("session within the limit", n.addMember(4, hosts[1+index%2]), nil)
	}
	n.checkError("one session too many", n.addMember(4, hosts[1]), ErrSourceLimit)

	for range maxNewcomersPerRoom {
		n.checkError("newcomer within the limit", n.addNewcomer(5, hosts[3]), nil)
	}
	n.checkError("newcomer of another source", n.addNewcomer(6, hosts[3]), nil)
	n.checkError("one newcomer too many", n.addNewcomer(5, hosts[3]), ErrBusy)

	const lookupCount = 20
	start := n.now
	for range lookupCount {
		n.checkError("lookup", n.addClient(7, ClientConfig{Ticket: Ticket{Room: 1}}), ErrUnknownRoom)
	}
	if elapsed := n.now.Sub(start); elapsed < (lookupCount-failureBurst)*time.Second {
		t.Errorf("%d failed lookups took only %v", lookupCount, elapsed)
	}
}

func TestExpiry(t *testing.T) {
	n := newTestNetwork(t, ServerConfig{})
	host := n.addClient(1, ClientConfig{})
	n.addNewcomer(2, host).isCrashed = true
	checkCounts := func(delay time.Duration, roomCount, sessionCount int) {
		t.Helper()
		n.runFor(delay)
		if stats := n.server.GetStats(n.now); stats.RoomCount != roomCount || stats.SessionCount != sessionCount {
			t.Errorf("stats = %+v, expected %d rooms and %d sessions", stats, roomCount, sessionCount)
		}
	}
	checkCounts(newcomerLifetime-time.Second, 1, 2)
	checkCounts(2*time.Second, 1, 1)
	checkCounts(5*time.Minute, 1, 1)
	host.isCrashed = true
	checkCounts(sessionTimeout, 1, 0)
	checkCounts(emptyRoomTimeout-2*refreshInterval, 1, 0)
	checkCounts(2*refreshInterval, 0, 0)
	if len(n.server.sources) != 0 {
		t.Errorf("%d sources remain", len(n.server.sources))
	}
}

// An unverified source changes no state, and draws no more bytes than it sends.
func FuzzServerDatagram(f *testing.F) {
	f.Add(encodeMessage(request{Header: header{typeRequest, 1}, Version: protocolVersion, Operation: operationCreate, Peer: 1}))
	f.Add(encodeMessage(request{Header: header{typeRequest, 1}, Version: protocolVersion + 1}))
	f.Add(append(appendDataHeader(nil, header{typeOutboundData, 1}, 1), 0))
	f.Add(append(appendDataHeader(nil, header{typeOutboundData, 1}, 1), make([]byte, 40)...))
	f.Add(encodeMessage(header{typeLeave, 1}))
	n := newTestNetwork(f, ServerConfig{})
	n.addClient(1, ClientConfig{})
	route := udpsock.Route{Remote: netip.MustParseAddrPort("192.0.2.1:1")}
	f.Fuzz(func(t *testing.T, data []byte) {
		replies := n.server.HandleDatagram(n.now, udpsock.Datagram{Route: route, Data: slices.Clone(data)})
		if len(replies) > 1 || len(replies) == 1 && (replies[0].Route != route || len(replies[0].Data) > len(data)) {
			t.Errorf("replies = %v", replies)
		}
		if len(n.server.sessions) != 1 || len(n.server.sources) != 1 {
			t.Error("an unverified source changed the state")
		}
	})
}

// Each 4 bytes are one verified request. The server's indexes must stay consistent.
func FuzzServerRequests(f *testing.F) {
	random := rand.NewChaCha8([32]byte{})
	for range 20 {
		script := make([]byte, 2000)
		random.Read(script)
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script []byte) {
		now := time.Unix(1e9, 0)
		server := NewServer(now, ServerConfig{})
		for step := range slices.Chunk(script[:len(script)&^3], 4) {
			now = now.Add(time.Duration(step[3]>>2) * 10 * time.Millisecond)
			route := udpsock.Route{Remote: netip.AddrPortFrom(netip.AddrFrom4([4]byte{192, 0, 2, step[3] & 3}), 1)}
			server.HandleDatagram(now, udpsock.Datagram{Route: route, Data: encodeMessage(request{
				Header: header{typeRequest, sessionID(step[0] & 63)}, Version: protocolVersion, Operation: operation(step[0] >> 6),
				Cookie: server.cookieSecret.computeCookie(now, route.Remote), Peer: PeerID(step[1] & 63),
				Ticket: PasswordKey{}.signTicket(RoomNumber(step[2]&3), [16]byte{step[2] >> 7}),
			})})
			countByRoom, countBySource, roomCount := 0, 0, 0
			for _, r := range server.rooms {
				countByRoom += len(r.members) + len(r.newcomers)
			}
			for _, origin := range server.sources {
				countBySource, roomCount = countBySource+origin.sessionCount, roomCount+len(origin.rooms)
			}
			if countByRoom != len(server.sessions) || countBySource != len(server.sessions) || roomCount != len(server.rooms) {
				t.Fatalf("%d sessions, but %d by room and %d by source; %d rooms, but %d by source", len(server.sessions), countByRoom, countBySource, len(server.rooms), roomCount)
			}
		}
	})
}

// Whatever a hostile server sends, the client sends only to that server.
func FuzzClientDatagram(f *testing.F) {
	f.Add(encodeMessage(response{Header: header{typeResponse, 1}, Operation: operationCreate, Status: 200}))
	f.Add(encodeMessage(challenge{header{typeChallenge, 1}, mac{1}}))
	f.Add(append(appendDataHeader(nil, header{typeInboundData, 1}, 1), 0))
	f.Fuzz(func(t *testing.T, data []byte) {
		now := time.Unix(1e9, 0)
		c := NewClient(now, 1, ClientConfig{ServerAddrs: []netip.AddrPort{serverAddr}})
		c.session = 1
		_, payload := c.HandleDatagram(now, udpsock.Datagram{Route: udpsock.Route{Remote: serverAddr}, Data: data})
		if d, ok := c.PollRequest(now.Add(refreshInterval)); !ok || d.Route.Remote != serverAddr || len(payload) > MaxPayloadSize {
			t.Errorf("request = %v, %v; payload size %d", d, ok, len(payload))
		}
	})
}
