package transport

import (
	"context"
	"math/rand/v2"
	"net"
	"net/netip"
	"sync"
	"testing"
	"time"

	"tanks/transport/internal/dtlsfilter"
	"tanks/transport/internal/udpsock"
	"tanks/transport/netaddr"
)

// The tests in this file use real sockets, on loopback.

func listenOn(t testing.TB, address string) *Endpoint {
	t.Helper()
	e, err := Config{Version: "1"}.Listen(address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { e.Close() })
	e.AcceptWithCode(testCode)
	return e
}

func mustJoin(t testing.TB, guest *Endpoint, addr netip.AddrPort) Fingerprint {
	t.Helper()
	key, err := guest.Join(t.Context(), addr, testCode)
	if err != nil {
		t.Fatal(err)
	}
	return key
}

// exchangePayloads sends one payload in each direction.
func exchangePayloads(t testing.TB, from, to *Endpoint) {
	t.Helper()
	for _, hop := range [][2]*Endpoint{{from, to}, {to, from}} {
		hop[0].Send(hop[1].GetFingerprint(), []byte("sixteen bytes..."))
		select {
		case <-hop[1].GetReceiveChannel():
		case <-time.After(10 * time.Second):
			t.Fatal("a payload was lost")
		}
	}
}

func TestLoopback(t *testing.T) {
	for _, address := range []string{"127.0.0.1", "::1"} {
		t.Run(address, func(t *testing.T) {
			probe, err := net.ListenPacket("udp", net.JoinHostPort(address, "0"))
			if err != nil {
				t.Skip(err)
			}
			probe.Close()
			host, guest := listenOn(t, address), listenOn(t, address)
			mustJoin(t, guest, host.GetLocalAddr())
			exchangePayloads(t, guest, host)
		})
	}
}

func TestPortInUse(t *testing.T) {
	usedAddr := listenOn(t, "127.0.0.1").GetLocalAddr()
	_, err := Config{Version: "1"}.ListenHost(usedAddr.String())
	if !netaddr.IsAddrInUse(err) {
		t.Errorf("listening on a named port that is taken: %v", err)
	}
	next, err := Config{Version: "1"}.listenFromPort("127.0.0.1", usedAddr.Port())
	if err != nil {
		t.Fatal(err)
	}
	defer next.Close()
	if next.GetLocalAddr().Port() <= usedAddr.Port() {
		t.Errorf("listening from port %d up gave %v", usedAddr.Port(), next.GetLocalAddr())
	}
}

func TestConnectionLosesNothingUnderInvalidTraffic(t *testing.T) {
	hello := captureJoinDatagrams(t)[dtlsfilter.KindClientHello]
	host, guest := listenOn(t, "127.0.0.1"), listenOn(t, "127.0.0.1")
	mustJoin(t, guest, host.GetLocalAddr())
	host.SetPeers([]Peer{{Fingerprint: guest.GetFingerprint()}})

	ctx, stop := context.WithCancel(t.Context())
	var senders sync.WaitGroup
	defer senders.Wait()
	defer stop()
	guesser := listenOn(t, "127.0.0.1")
	senders.Go(func() {
		for ctx.Err() == nil {
			if _, err := guesser.Join(ctx, host.GetLocalAddr(), "wrong"); err == nil {
				t.Error("a wrong code was accepted")
			}
		}
	})
	var incompleteClients [100]*net.UDPConn
	for i := range incompleteClients {
		var err error
		if incompleteClients[i], err = net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(host.GetLocalAddr())); err != nil {
			t.Fatal(err)
		}
		defer incompleteClients[i].Close()
	}
	lateGuest, joined := listenOn(t, "127.0.0.1"), make(chan error, 1)

	// The invalid traffic is synchronized with the payloads, so the socket buffer cannot
	// overflow however slowly the test runs.
	rng, to := rand.NewChaCha8([32]byte{}), udpsock.Route{Remote: host.GetLocalAddr()}
	for round := 0; round < 400 || len(joined) == 0; round++ {
		if round == 200 {
			senders.Go(func() {
				_, err := lateGuest.Join(ctx, host.GetLocalAddr(), testCode)
				joined <- err
			})
		}
		garbage := make([]byte, rng.Uint64()%1500)
		rng.Read(garbage)
		guest.writeDatagram(garbage, to)
		for _, forged := range forgedRecords {
			guest.writeDatagram(forged, to)
		}
		guest.writeDatagram(replaceClientRandom(hello, rng.Uint64()), to)
		incompleteClients[round%len(incompleteClients)].Write(replaceClientRandom(hello, rng.Uint64()))
		exchangePayloads(t, guest, host)
	}
	if err := <-joined; err != nil {
		t.Errorf("a valid client could not join: %v", err)
	}
}

// BenchmarkJoin includes making the guest's socket and certificate.
func BenchmarkJoin(b *testing.B) {
	host := listenOn(b, "127.0.0.1")
	host.handshakeLimiter.global.SetLimit(1e9)
	for b.Loop() {
		guest := listenOn(b, "127.0.0.1")
		mustJoin(b, guest, host.GetLocalAddr())
		guest.Close()
	}
}

// BenchmarkEcho sends and receives two datagrams.
func BenchmarkEcho(b *testing.B) {
	host, guest := listenOn(b, "127.0.0.1"), listenOn(b, "127.0.0.1")
	mustJoin(b, guest, host.GetLocalAddr())
	b.ReportAllocs()
	for b.Loop() {
		exchangePayloads(b, guest, host)
	}
}
