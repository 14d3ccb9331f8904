package transport

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pion/dtls/v2"

	"tanks/transport/internal/dtlsfilter"
	"tanks/transport/internal/ratelimit"
	"tanks/transport/internal/udpsock"
	"tanks/transport/joincode"
	"tanks/transport/memnet"
)

var testAddr = netip.MustParseAddrPort("10.0.0.1:8265")

// openRawConn completes a DTLS handshake and leaves authentication to the test.
func (n *testNetwork) openRawConn(address string, remote netip.AddrPort, handshake func(context.Context, *muxedConn, *dtls.Config) (*dtls.Conn, error)) *peerConn {
	s := udpsock.New(n.Listen(address))
	write := func(data []byte, to udpsock.Route) { s.WriteDatagram(udpsock.Datagram{Route: to, Data: data}) }
	conn := &peerConn{muxed: newMuxedConn(write, s.LocalAddr(), udpsock.Route{Remote: remote}), ctx: n.t.Context()}
	go func() {
		defer conn.muxed.Close()
		for buffer := make([]byte, dtlsfilter.MaxDatagramSize); ; {
			size, _, err := s.ReadFrom(buffer)
			if err != nil {
				return
			}
			conn.muxed.enqueue(buffer[:size])
		}
	}()
	n.t.Cleanup(func() { s.Close() })
	config, _, _ := newDTLSConfig()
	var err error
	if conn.dtls, err = handshake(conn.ctx, conn.muxed, config); err != nil {
		n.t.Fatal(err)
	}
	n.t.Cleanup(func() { conn.dtls.Close() })
	state := conn.dtls.ConnectionState()
	conn.secrets, _ = exportSecrets(&state)
	return conn
}

func handshakeAsClient(ctx context.Context, p *muxedConn, c *dtls.Config) (*dtls.Conn, error) {
	return dtls.ClientWithContext(ctx, p, c)
}

func handshakeAsServer(ctx context.Context, p *muxedConn, c *dtls.Config) (*dtls.Conn, error) {
	return dtls.ServerWithContext(ctx, p, c)
}

func TestManInTheMiddleFailsOnBothSides(t *testing.T) {
	runSimulation(t, func(t *testing.T, n *testNetwork) {
		host, guest := n.startHost(), n.startNode("10.0.0.2:4000")
		joined := make(chan error)
		go func() {
			_, err := guest.Join(t.Context(), netip.MustParseAddrPort("10.0.0.66:8265"), testCode)
			joined <- err
		}()
		toHost := n.openRawConn("10.0.0.66:1", host.GetLocalAddr(), handshakeAsClient)
		toGuest := n.openRawConn("10.0.0.66:8265", guest.GetLocalAddr(), handshakeAsServer)

		challenge, _ := toHost.readAuthMessage(authChallenge)
		request, _ := toGuest.sendUntilReply(challenge)
		result, err := toHost.sendUntilReply(request)
		if err != nil || request.Proof == nil || result.Accepted || result.Proof != nil {
			t.Errorf("the host answered a relayed proof with %+v, %v", result, err)
		}
		toGuest.dtls.Write(toGuest.secrets.encodeMessage(authMessage{Kind: authResult, Accepted: true, Proof: request.Proof}))
		if err := <-joined; !errors.Is(err, ErrWrongCode) {
			t.Errorf("the guest answered a reflected proof with %v", err)
		}
	})
}

func TestUnauthenticatedClientGetsOneAttemptAndNoDelivery(t *testing.T) {
	for _, guesses := range [][]joincode.Code{{testCode}, {"wrong", testCode}} {
		runSimulation(t, func(t *testing.T, n *testNetwork) {
			host := n.startHost()
			conn := n.openRawConn("10.0.0.66:1", host.GetLocalAddr(), handshakeAsClient)
			challenge, _ := conn.readAuthMessage(authChallenge)
			local := &Endpoint{fingerprint: host.getPendingFingerprint()}
			conn.fingerprint, conn.isClient = host.GetFingerprint(), true
			for _, guess := range guesses {
				exchange := conn.startCPace(guess)
				proof, _, _ := local.computeProofs(conn, exchange, challenge.Share)
				conn.dtls.Write([]byte("payload"))
				result, err := conn.sendUntilReply(authMessage{Kind: authRequest, Version: "1", Share: exchange.Share, Proof: proof})
				if err != nil || result.Accepted != (guesses[0] == testCode) {
					t.Errorf("guessing %q of %q: %+v, %v", guess, guesses, result, err)
				}
				time.Sleep(time.Second)
			}
			if actual := host.drainPackets(); len(actual) > 0 {
				t.Errorf("the host received %v", actual)
			}
			if time.Sleep(handshakeTimeout); host.countConns() > 0 {
				t.Error("the unauthenticated connection was not closed")
			}
		})
	}
}

// getPendingFingerprint returns the fingerprint of the only connection in stateAuthenticating.
func (a testNode) getPendingFingerprint() Fingerprint {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.filterConnsLocked(func(conn *peerConn) bool { return conn.state == stateAuthenticating })[0].fingerprint
}

func TestWrongCodesAreThrottledWithoutLockout(t *testing.T) {
	const duration = 3 * time.Second
	for _, c := range []struct {
		guessers int
		address  string
		penalty  time.Duration
	}{
		{8, "10.0.0.2:%d", ratelimit.SourcePenalty},
		{8, "[fd00::%d]:1", ratelimit.SourcePenalty},
		{20, "10.0.9.%d:1", ratelimit.GlobalPenalty},
	} {
		runSimulation(t, func(t *testing.T, n *testNetwork) {
			host := n.startHost()
			ctx, cancel := context.WithTimeout(t.Context(), duration)
			defer cancel()
			var guesses atomic.Int64
			var workers sync.WaitGroup
			for i := range c.guessers {
				guesser := n.startNode(fmt.Sprintf(c.address, i+1))
				workers.Go(func() {
					for ctx.Err() == nil {
						if _, err := guesser.Join(ctx, host.GetLocalAddr(), "wrong"); errors.Is(err, ErrWrongCode) {
							guesses.Add(1)
						}
					}
				})
			}
			time.Sleep(duration / 6)
			n.startNode("10.0.0.2:4000").joinHost(host)
			if ctx.Err() != nil {
				t.Errorf("%s: the valid client was blocked until the failed attempts ended", c.address)
			}
			workers.Wait()
			if actual, limit := guesses.Load(), int64(duration/c.penalty)+1; actual > limit || actual < limit/2 {
				t.Errorf("%s: %d guesses were answered, expected up to %d", c.address, actual, limit)
			}
		})
	}
}

func TestHelloFlood(t *testing.T) {
	hello := captureJoinDatagrams(t)[dtlsfilter.KindClientHello]
	for _, sender := range []string{"10.0.0.3:%[2]d", "10.9.%[1]d.1:%[2]d"} {
		runSimulation(t, func(t *testing.T, n *testNetwork) {
			host, guest := n.startPair()
			n.SetLink(memnet.Link{RoundTrip: 100 * time.Millisecond})
			n.SetDropFilter(nil)
			var senders sync.WaitGroup
			senders.Go(func() {
				for i := range 5000 {
					from := netip.MustParseAddrPort(fmt.Sprintf(sender, i%256, 10000+i))
					n.Inject(datagram{From: from, To: host.GetLocalAddr(), Data: replaceClientRandom(hello, uint64(i))})
					time.Sleep(time.Millisecond)
				}
			})
			lateGuest := n.startNode("10.0.0.3:4000")
			senders.Go(func() {
				time.Sleep(time.Second)
				start := time.Now()
				if lateGuest.joinHost(host); time.Since(start) > time.Second {
					t.Errorf("joining took %v", time.Since(start))
				}
			})
			for range 50 {
				assertNoLoss(t, probeInterval, host, guest)
				if actual := host.countConns(); actual > maxPendingConns*2/3 {
					t.Fatalf("%d connections during the flood", actual)
				}
			}
			senders.Wait()
			if time.Sleep(idleTimeout + time.Second); host.countConns() > 1+maxConnsPerPeer {
				t.Errorf("%d connections remain", host.countConns())
			}
		})
	}
}

func TestIncompleteHandshakesEvictOnlyTheirOwnSource(t *testing.T) {
	hello := captureJoinDatagrams(t)[dtlsfilter.KindClientHello]
	runSimulation(t, func(t *testing.T, n *testNetwork) {
		host := n.startHost()
		host.handshakeLimiter.global.SetLimit(1e9) // disables the cookie exchange
		oldest := n.openRawConn("10.0.0.2:4000", host.GetLocalAddr(), handshakeAsClient)
		for i := range 2 * maxPendingConns {
			from := netip.AddrPortFrom(netip.MustParseAddr("10.0.0.66"), uint16(1+i))
			n.Inject(datagram{From: from, To: host.GetLocalAddr(), Data: replaceClientRandom(hello, uint64(i))})
			time.Sleep(time.Millisecond)
		}
		if actual := host.countConns(); actual != maxPendingConns {
			t.Errorf("%d handshakes are pending, expected %d", actual, maxPendingConns)
		}
		if _, err := oldest.sendUntilReply(authMessage{Kind: authRequest, Version: "2"}); err != nil {
			t.Errorf("the oldest handshake, of another source, was evicted: %v", err)
		}
	})
}

func FuzzAuthMessage(f *testing.F) {
	secrets := connSecrets{sessionID: make([]byte, 32), authPrefix: []byte("mark")}
	conn := &peerConn{secrets: secrets}
	exchange := conn.startCPace(testCode)
	f.Add(secrets.encodeMessage(authMessage{Kind: authRequest, Version: "1", Share: exchange.Share, Proof: make([]byte, 64)}))
	f.Add(secrets.encodeMessage(authMessage{Kind: authChallenge, Policy: authJoinCode, Pinned: true}))
	f.Fuzz(func(t *testing.T, payload []byte) {
		m := secrets.decodeMessage(payload)
		if _, remoteProof, ok := new(Endpoint).computeProofs(conn, exchange, m.Share); ok && string(remoteProof) == string(m.Proof) {
			t.Fatal("a proof was made without the code")
		}
	})
}
