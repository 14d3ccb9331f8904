package transport

import (
	"cmp"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"tanks/transport/internal/dtlsfilter"
	"tanks/transport/joincode"
	"tanks/transport/memnet"
)

const (
	testCode  joincode.Code = "red-oak-owl"
	roundTrip               = 2 * time.Millisecond
)

type datagram = memnet.Datagram

// testNetwork is a memnet.Network that logs every datagram.
type testNetwork struct {
	*memnet.Network
	t   *testing.T
	mu  sync.Mutex
	log []datagram
}

// runSimulation runs test in virtual time, and fails if a goroutine leaks.
func runSimulation(t *testing.T, test func(*testing.T, *testNetwork)) {
	synctest.Test(t, func(t *testing.T) {
		n := &testNetwork{Network: memnet.New(1, memnet.Link{}), t: t}
		n.SetLink(memnet.Link{RoundTrip: roundTrip})
		n.setDropFilter(matchNone)
		test(t, n)
	})
}

func (n *testNetwork) setDropFilter(match func(datagram) bool) {
	n.SetDropFilter(func(d datagram) bool {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.log = append(n.log, d)
		return match(d)
	})
}

// filterSent returns the logged datagrams that match.
func (n *testNetwork) filterSent(match func(datagram) bool) []datagram {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(n.log), func(d datagram) bool { return !match(d) })
}

// testNode is an endpoint on a testNetwork.
type testNode struct {
	*Endpoint
	socketConn *memnet.Conn
	t          *testing.T
}

// startNode starts an endpoint of version "1", unless another is given.
func (n *testNetwork) startNode(address string, version ...string) testNode {
	p := n.Listen(address)
	e, err := NewEndpoint(p, cmp.Or(append(version, "1")...))
	if err != nil {
		n.t.Fatal(err)
	}
	n.t.Cleanup(func() { e.Close() })
	return testNode{e, p, n.t}
}

func (n *testNetwork) startHost() testNode {
	host := n.startNode("10.0.0.1:8265")
	host.AcceptWithCode(testCode)
	return host
}

// startPair returns a host and a guest that are connected and have pinned each other.
func (n *testNetwork) startPair() (host, guest testNode) {
	host, guest = n.startHost(), n.startNode("10.0.0.2:4000")
	guest.joinHost(host)
	host.SetPeers([]Peer{{Fingerprint: guest.GetFingerprint()}})
	guest.SetPeers([]Peer{host.getPeer()})
	return host, guest
}

func (a testNode) getPeer() Peer { return Peer{a.GetFingerprint(), a.GetLocalAddr()} }

func (a testNode) joinHost(host testNode) {
	a.t.Helper()
	if key, err := a.Join(a.t.Context(), host.GetLocalAddr(), testCode); err != nil || key != host.GetFingerprint() {
		a.t.Errorf("Join = %v, %v; expected the host's fingerprint %v", key, err, host.GetFingerprint())
	}
}

// simulateCrash closes the node without sending close_notify.
func (a testNode) simulateCrash() {
	a.socketConn.Disconnect()
	a.Close()
}

func (a testNode) countConns() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return len(a.filterConnsLocked(func(*peerConn) bool { return true }))
}

// drainPackets empties the receive queue.
func (a testNode) drainPackets() []Packet {
	var packets []Packet
	for synctest.Wait(); len(a.GetReceiveChannel()) > 0; {
		packets = append(packets, <-a.GetReceiveChannel())
	}
	return packets
}

const probeInterval = 100 * time.Millisecond

// probeFullMesh sends a payload between all pairs of nodes, and reports whether all arrive.
func probeFullMesh(nodes ...testNode) bool {
	for _, from := range nodes {
		for _, to := range nodes {
			from.Send(to.GetFingerprint(), []byte("beat"))
		}
	}
	time.Sleep(probeInterval)
	all := true
	for _, to := range nodes {
		senders := make(map[Fingerprint]bool)
		for _, p := range to.drainPackets() {
			senders[p.From] = true
		}
		all = all && len(senders) == len(nodes)-1
	}
	return all
}

// waitForFullMesh fails unless probeFullMesh succeeds within limit.
func waitForFullMesh(t *testing.T, limit time.Duration, nodes ...testNode) {
	t.Helper()
	for start := time.Now(); !probeFullMesh(nodes...); {
		if time.Since(start) > limit {
			t.Fatalf("no full mesh within %v", limit)
		}
	}
}

// assertNoLoss fails if a payload is lost during d.
func assertNoLoss(t *testing.T, d time.Duration, nodes ...testNode) {
	t.Helper()
	for start := time.Now(); time.Since(start) < d; {
		if !probeFullMesh(nodes...) {
			t.Fatalf("a payload was lost after %v", time.Since(start))
		}
	}
}

func matchKind(expected dtlsfilter.DatagramKind) func(datagram) bool {
	return func(d datagram) bool {
		s, _ := dtlsfilter.ClassifyDatagram(d.Data)
		return s == expected
	}
}

func matchAll(datagram) bool  { return true }
func matchNone(datagram) bool { return false }
