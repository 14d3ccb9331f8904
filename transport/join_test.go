package transport

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"tanks/transport/internal/ratelimit"
	"tanks/transport/joincode"
	"tanks/transport/memnet"
)

func TestJoinTakesFourRoundTrips(t *testing.T) {
	runSimulation(t, func(t *testing.T, n *testNetwork) {
		host, guest := n.startHost(), n.startNode("10.0.0.2:4000")
		start := time.Now()
		guest.joinHost(host)
		if roundTripCount := time.Since(start) / roundTrip; roundTripCount != 4 {
			t.Errorf("joining took %d round trips, expected 4", roundTripCount)
		}
		guest.Send(host.GetFingerprint(), []byte("hello"))
		time.Sleep(probeInterval)
		actual := host.drainPackets()
		if len(actual) != 1 || actual[0].From != guest.GetFingerprint() || actual[0].Addr != guest.GetLocalAddr() || string(actual[0].Data) != "hello" {
			t.Errorf("the host received %v, expected only the guest's hello", actual)
		}
	})
}

func TestJoinOutcomes(t *testing.T) {
	for name, c := range map[string]struct {
		configure func(testNode)
		code      joincode.Code
		expected  error
	}{
		"open game":            {func(hello testNode) { hello.AcceptWithCode("") }, "", nil},
		"wrong code":           {func(hello testNode) { hello.AcceptWithCode(testCode) }, "red-oak-elk", ErrWrongCode},
		"no code":              {func(hello testNode) { hello.AcceptWithCode(testCode) }, "", ErrCodeRequired},
		"code at an open game": {func(hello testNode) { hello.AcceptWithCode("") }, testCode, ErrOpenGame},
		"not accepting":        {func(testNode) {}, testCode, ErrNoResponse},
		"pinned peers only":    {func(hello testNode) { hello.SetPeers([]Peer{{Fingerprint: Fingerprint{1}}}) }, "", ErrNoResponse},
		"no response":          {testNode.simulateCrash, testCode, ErrNoResponse},
	} {
		t.Run(name, func(t *testing.T) {
			runSimulation(t, func(t *testing.T, n *testNetwork) {
				host, guest := n.startNode("10.0.0.1:8265"), n.startNode("10.0.0.2:4000")
				addr, start := host.GetLocalAddr(), time.Now()
				c.configure(host)
				if _, err := guest.Join(t.Context(), addr, c.code); !errors.Is(err, c.expected) {
					t.Errorf("Join = %v, expected %v", err, c.expected)
				}
				if elapsed := time.Since(start); elapsed > 4*time.Second {
					t.Errorf("Join took %v", elapsed)
				}
				if name != "no response" && probeFullMesh(host, guest) != (c.expected == nil) {
					t.Errorf("payloads flow: %v", c.expected != nil)
				}
			})
		})
	}
}

func TestVersionErrorIsShortAndPrintable(t *testing.T) {
	runSimulation(t, func(t *testing.T, n *testNetwork) {
		host := n.startNode("10.0.0.1:8265", "2\x1b[2J\n"+strings.Repeat("x", 500))
		host.AcceptWithCode(testCode)
		_, err := n.startNode("10.0.0.2:4000").Join(t.Context(), host.GetLocalAddr(), testCode)
		if _, ok := errors.AsType[*VersionError](err); !ok || strings.ContainsAny(err.Error(), "\x1b\n") || len(err.Error()) > 200 {
			t.Errorf("Join = %q, expected a short and printable VersionError", err)
		}
	})
}

func TestJoinRejectsOwnAddress(t *testing.T) {
	runSimulation(t, func(t *testing.T, n *testNetwork) {
		host := n.startHost()
		if _, err := host.Join(t.Context(), host.GetLocalAddr(), testCode); !errors.Is(err, ErrSelfConnection) {
			t.Errorf("Join = %v, expected ErrSelf", err)
		}
	})
}

func TestJoinEndsWithItsContextOrItsEndpoint(t *testing.T) {
	runSimulation(t, func(t *testing.T, n *testNetwork) {
		guest, unusedAddr := n.startNode("10.0.0.2:4000"), netip.MustParseAddrPort("10.0.0.9:1")
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := guest.Join(ctx, unusedAddr, testCode); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("Join = %v, expected the context's error", err)
		}
		time.AfterFunc(time.Second, func() { guest.Close() })
		for range 2 {
			if _, err := guest.Join(t.Context(), unusedAddr, testCode); !errors.Is(err, net.ErrClosed) {
				t.Errorf("Join = %v, expected net.ErrClosed", err)
			}
		}
	})
}

func TestJoinOnALossyNetwork(t *testing.T) {
	runSimulation(t, func(t *testing.T, n *testNetwork) {
		n.SetLink(memnet.Link{RoundTrip: 200 * time.Millisecond, Loss: 0.25})
		host := n.startHost()
		var times []time.Duration
		for i := range 40 {
			guest := n.startNode(fmt.Sprintf("10.0.1.%d:4000", i))
			start := time.Now()
			guest.joinHost(host)
			times = append(times, time.Since(start))
			guest.Close()
		}
		slices.Sort(times)
		t.Logf("at 200 ms and 25%% loss: median %v, slowest %v", times[len(times)/2], times[len(times)-1])
		if median := times[len(times)/2]; median > 2*time.Second {
			t.Errorf("the median join took %v", median)
		}
	})
}

func TestJoinToleratesAnySingleLoss(t *testing.T) {
	// The host sends its result and its first path signal from different goroutines, so either
	// may have this index. Losing the signal does not delay Join.
	const resultIndex = 8
	for lost := range resultIndex + 1 {
		for _, code := range []joincode.Code{testCode, "wrong"} {
			runSimulation(t, func(t *testing.T, n *testNetwork) {
				n.setDropFilter(func(datagram) bool { return len(n.log)-1 == lost })
				start := time.Now()
				_, err := n.startNode("10.0.0.2:4000").Join(t.Context(), n.startHost().GetLocalAddr(), code)
				if isCorrect := code == testCode; isCorrect && err != nil || !isCorrect && !errors.Is(err, ErrWrongCode) {
					t.Errorf("losing datagram %d: Join(%q) = %v", lost, code, err)
				}
				if elapsed := time.Since(start); elapsed < retransmitInterval && (lost < resultIndex || code != testCode) || elapsed > 3*retransmitInterval {
					t.Errorf("losing datagram %d: Join took %v", lost, elapsed)
				}
			})
		}
	}
}

func TestConcurrentJoinsFromOneSource(t *testing.T) {
	runSimulation(t, func(t *testing.T, n *testNetwork) {
		host, start := n.startHost(), time.Now()
		var joins sync.WaitGroup
		for i := range 23 {
			guest := n.startNode(fmt.Sprintf("10.0.0.2:%d", 4000+i))
			joins.Go(func() {
				if _, err := guest.Join(t.Context(), host.GetLocalAddr(), ""); !errors.Is(err, ErrCodeRequired) {
					t.Errorf("Join = %v, expected ErrCodeNeeded", err)
				}
				guest.joinHost(host)
			})
		}
		joins.Wait()
		if elapsed := time.Since(start); elapsed >= ratelimit.GlobalPenalty {
			t.Errorf("joining took %v: a join without a code was throttled", elapsed)
		}
	})
}

func TestNoPlaintextOnTheWire(t *testing.T) {
	runSimulation(t, func(t *testing.T, n *testNetwork) {
		const version, name = "version-seven", "Commander-Zanzibar"
		host, guest := n.startNode("10.0.0.1:8265", version), n.startNode("10.0.0.2:4000", version)
		host.AcceptWithCode(testCode)
		guest.joinHost(host)
		guest.Send(host.GetFingerprint(), []byte(name))
		time.Sleep(probeInterval)
		if actual := host.drainPackets(); len(actual) != 1 || string(actual[0].Data) != name {
			t.Fatalf("the host received %v", actual)
		}
		for _, d := range n.filterSent(matchAll) {
			for _, secret := range []string{name, version, string(testCode)} {
				if bytes.Contains(d.Data, []byte(secret)) {
					t.Errorf("%q is on the wire", secret)
				}
			}
		}
	})
}

func TestPayloadSizes(t *testing.T) {
	runSimulation(t, func(t *testing.T, n *testNetwork) {
		host, guest := n.startPair()
		time.Sleep(10 * time.Millisecond) // for the path layer's signals
		for size, isDelivered := range map[int]bool{1: true, MaxPayload: true, MaxPayload + 1: false, 9000: false} {
			before := len(n.filterSent(matchAll))
			guest.Send(host.GetFingerprint(), make([]byte, size))
			time.Sleep(10 * time.Millisecond)
			actual, sent := host.drainPackets(), n.filterSent(matchAll)[before:]
			if isDelivered && (len(actual) != 1 || len(actual[0].Data) != size || len(sent) != 1 || len(sent[0].Data) != size+37) {
				t.Errorf("%d bytes did not arrive in one datagram of 37 more", size)
			}
			if !isDelivered && len(sent) > 0 {
				t.Errorf("%d bytes were sent", size)
			}
		}
	})
}

func TestCloseFlushesTheSendQueue(t *testing.T) {
	runSimulation(t, func(t *testing.T, n *testNetwork) {
		host, guest := n.startHost(), n.startNode("10.0.0.2:4000")
		guest.joinHost(host)
		for range 100 {
			guest.Send(host.GetFingerprint(), []byte("bye"))
		}
		guest.Close()
		guest.Send(host.GetFingerprint(), []byte("too late"))
		time.Sleep(probeInterval)
		if actual := len(host.drainPackets()); actual != 100 || host.countConns() != 0 {
			t.Errorf("the host received %d of 100 and has %d connections", actual, host.countConns())
		}
		if _, open := <-guest.GetReceiveChannel(); open {
			t.Error("the receive channel is open after Close")
		}
	})
}
