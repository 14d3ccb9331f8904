package transport

import (
	"fmt"
	"testing"
	"time"

	"tanks/transport/internal/dtlsfilter"
	"tanks/transport/joincode"
	"tanks/transport/memnet"
)

func TestFullMeshWithSimultaneousOpen(t *testing.T) {
	runSimulation(t, func(t *testing.T, n *testNetwork) {
		var nodes []testNode
		var roster []Peer
		for i := range 12 {
			nodes = append(nodes, n.startNode(fmt.Sprintf("[fd00::%d]:4000", i+1)))
			roster = append(roster, nodes[i].getPeer())
		}
		for _, node := range nodes {
			node.SetPeers(roster)
		}
		waitForFullMesh(t, probeInterval, nodes...)
		helloCount := len(n.filterSent(matchKind(dtlsfilter.KindClientHello)))
		assertNoLoss(t, idleTimeout+time.Second, nodes...)
		if now := len(n.filterSent(matchKind(dtlsfilter.KindClientHello))); now != helloCount {
			t.Errorf("%d more hellos were sent on active connections", now-helloCount)
		}
	})
}

func TestSimultaneousOpenOnALossyNetwork(t *testing.T) {
	runSimulation(t, func(t *testing.T, n *testNetwork) {
		n.SetLink(memnet.Link{RoundTrip: 180 * time.Millisecond, Loss: 0.25})
		for i := range 10 {
			a, b := n.startNode(fmt.Sprintf("10.0.%d.1:1", i)), n.startNode(fmt.Sprintf("10.0.%d.2:1", i))
			a.SetPeers([]Peer{b.getPeer()})
			b.SetPeers([]Peer{a.getPeer()})
			waitForFullMesh(t, 5*time.Second, a, b)
		}
	})
}

func TestOnlyPinnedPeersConnectWithoutTheCode(t *testing.T) {
	runSimulation(t, func(t *testing.T, n *testNetwork) {
		host, guest := n.startHost(), n.startNode("10.0.0.2:4000")
		guest.SetPeers([]Peer{host.getPeer()})
		for range 20 {
			probeFullMesh(host, guest)
			guest.Send(host.GetFingerprint(), []byte("let me in"))
			if time.Sleep(probeInterval); len(host.drainPackets()) > 0 {
				t.Fatal("a payload from an unpinned peer was delivered")
			}
		}
		host.SetPeers([]Peer{{Fingerprint: guest.GetFingerprint()}}) // the roster arrives late
		waitForFullMesh(t, 3*probeInterval, host, guest)
	})
}

func TestUnpinnedPeerReconnectsWithTheCode(t *testing.T) {
	for code, conns := range map[joincode.Code]bool{testCode: true, "wrong": false} {
		runSimulation(t, func(t *testing.T, n *testNetwork) {
			host, guest := n.startHost(), n.startNode("10.0.0.2:4000")
			guest.AcceptWithCode(code)
			guest.SetPeers([]Peer{host.getPeer()})
			if time.Sleep(probeInterval); probeFullMesh(host, guest) != conns {
				t.Errorf("with the code %q, payloads flow: %v", code, !conns)
			}
		})
	}
}

func TestFingerprintMismatchReceivesNoPayload(t *testing.T) {
	runSimulation(t, func(t *testing.T, n *testNetwork) {
		guest, impostor := n.startNode("10.0.0.2:4000"), n.startNode("10.0.0.1:8265")
		impostor.AcceptWithCode(testCode)
		guest.AcceptWithCode(testCode)
		guest.SetPeers([]Peer{{Fingerprint{1}, impostor.GetLocalAddr()}})
		for range 50 {
			guest.Send(Fingerprint{1}, []byte("secret"))
			guest.Send(impostor.GetFingerprint(), []byte("secret"))
			time.Sleep(probeInterval)
		}
		if actual := impostor.drainPackets(); len(actual) > 0 {
			t.Errorf("the impostor received %v", actual)
		}
		if helloCount := len(n.filterSent(matchKind(dtlsfilter.KindClientHello))); helloCount < 2 || helloCount > 5 {
			t.Errorf("%d redials in 5 s, expected one about every %v", helloCount, redialInterval)
		}
	})
}

func TestGuestRestartsOnTheSameAddress(t *testing.T) {
	runSimulation(t, func(t *testing.T, n *testNetwork) {
		host, guest := n.startPair()
		address := guest.GetLocalAddr().String()
		guest.simulateCrash()
		time.Sleep(2 * redialInterval) // the host is now redialing the old fingerprint
		restarted := n.startNode(address)
		restarted.joinHost(host)
		assertNoLoss(t, idleTimeout+time.Second, host, restarted)
	})
}

func TestJoinPreemptsARedial(t *testing.T) {
	runSimulation(t, func(t *testing.T, n *testNetwork) {
		host, guest := n.startPair()
		host.simulateCrash()
		time.Sleep(2 * redialInterval)
		restarted, start := n.startHost(), time.Now()
		guest.joinHost(restarted)
		if elapsed := time.Since(start); elapsed > probeInterval {
			t.Errorf("Join took %v", elapsed)
		}
		assertNoLoss(t, 2*redialInterval, guest, restarted)
	})
}

func TestChangeOfAddress(t *testing.T) {
	for _, mover := range []string{"guest", "host"} {
		t.Run(mover, func(t *testing.T) {
			runSimulation(t, func(t *testing.T, n *testNetwork) {
				host, guest := n.startPair()
				assertNoLoss(t, time.Second, host, guest)
				map[string]testNode{"guest": guest, "host": host}[mover].socketConn.SetAddr("192.168.7.7:5000")
				waitForFullMesh(t, 2*time.Second, host, guest)
				assertNoLoss(t, idleTimeout+time.Second, host, guest)
				if host.countConns() != 1 || guest.countConns() != 1 {
					t.Errorf("the nodes have %d and %d connections, expected one each", host.countConns(), guest.countConns())
				}
			})
		})
	}
}

func TestPinnedConnectionSurvivesALongOutage(t *testing.T) {
	runSimulation(t, func(t *testing.T, n *testNetwork) {
		host, guest := n.startPair()
		n.setDropFilter(matchAll)
		time.Sleep(time.Minute)
		n.setDropFilter(matchNone)
		assertNoLoss(t, 2*idleTimeout, host, guest)
	})
}

func TestUnpinnedConnectionClosesWhenIdle(t *testing.T) {
	runSimulation(t, func(t *testing.T, n *testNetwork) {
		host, guest := n.startPair()
		host.SetPeers(nil)
		guest.SetPeers(nil)
		assertNoLoss(t, 2*idleTimeout, host, guest)
		time.Sleep(idleTimeout + timerInterval)
		if host.countConns()+guest.countConns() != 0 || probeFullMesh(host, guest) {
			t.Error("the idle connection was not closed")
		}
	})
}

func TestConnectionsPerPeerAreLimited(t *testing.T) {
	runSimulation(t, func(t *testing.T, n *testNetwork) {
		host, guest := n.startHost(), n.startNode("10.0.0.2:4000")
		for range 3 * maxConnsPerPeer {
			guest.joinHost(host)
		}
		assertNoLoss(t, time.Second, host, guest)
		if actual := host.countConns(); actual > maxConnsPerPeer {
			t.Errorf("the host has %d connections to one guest", actual)
		}
	})
}
