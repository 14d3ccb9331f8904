package rawio

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func dialLoopback(t *testing.T) (client, server *net.TCPConn) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if client, err = net.DialTCP("tcp", nil, listener.Addr().(*net.TCPAddr)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Close() })
	if server, err = listener.AcceptTCP(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Close() })
	return client, server
}

func TestStreamCopiesMoreThanItsBuffersHold(t *testing.T) {
	client, server := dialLoopback(t)
	expected := make([]byte, 16<<20)
	rand.NewChaCha8([32]byte{}).Read(expected)
	go func() {
		defer client.Close()
		if size, err := WrapStream(client).Write(expected); size != len(expected) || err != nil {
			t.Errorf("Write = %d, %v, expected %d", size, err, len(expected))
		}
	}()
	if actual, err := io.ReadAll(WrapStream(server)); err != nil || !bytes.Equal(actual, expected) {
		t.Errorf("read %d bytes with error %v, expected the %d that were written", len(actual), err, len(expected))
	}
}

func TestStreamReportsDeadlineAndClose(t *testing.T) {
	client, _ := dialLoopback(t)
	stream := WrapStream(client)
	go client.SetReadDeadline(time.Now())
	if _, err := stream.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("Read = %v, expected a deadline error", err)
	}
	client.SetReadDeadline(time.Time{})
	go client.Close()
	if _, err := stream.Read(make([]byte, 1)); !errors.Is(err, net.ErrClosed) {
		t.Errorf("Read = %v, expected net.ErrClosed", err)
	}
}

func TestBlockingFileIsNotWrapped(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "file"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if stream := WrapStream(file); stream != io.ReadWriter(file) {
		t.Errorf("WrapStream returned a %T, expected its argument", stream)
	}
}

// Package net is the reference for the addresses that a socket reports and accepts.
func TestUDPMatchesPackageNet(t *testing.T) {
	for _, address := range []string{"127.0.0.1:0", "[::1]:0"} {
		t.Run(address, func(t *testing.T) {
			var conns [2]*net.UDPConn
			for i := range conns {
				conn, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.MustParseAddrPort(address)))
				if err != nil {
					t.Skip(err)
				}
				defer conn.Close()
				conns[i] = conn
			}
			getAddress := func(index int) netip.AddrPort { return conns[index].LocalAddr().(*net.UDPAddr).AddrPort() }
			endpoints, buffer := [...]UDPConn{conns[0], WrapUDP(conns[1])}, make([]byte, 16)
			for _, payload := range []string{"payload", ""} {
				for sender := range endpoints {
					if size, _, err := endpoints[sender].WriteMsgUDPAddrPort([]byte(payload), nil, getAddress(1-sender)); size != len(payload) || err != nil {
						t.Fatalf("endpoint %d sent %d bytes with error %v, expected %d", sender, size, err, len(payload))
					}
					size, _, _, from, err := endpoints[1-sender].ReadMsgUDPAddrPort(buffer, nil)
					if err != nil || string(buffer[:size]) != payload || from != getAddress(sender) {
						t.Errorf("received %q from %v with error %v, expected %q from %v", buffer[:size], from, err, payload, getAddress(sender))
					}
				}
			}
			if _, _, err := endpoints[1].WriteMsgUDPAddrPort(nil, nil, netip.AddrPort{}); err == nil {
				t.Error("a write to the zero address succeeded")
			}
		})
	}
}

// A lower bound on the elapsed time cannot fail on a slow machine.
func TestKernelTimerExpiresAfterEachReset(t *testing.T) {
	timer := NewKernelTimer()
	defer timer.Stop()
	<-timer.C
	for _, delay := range []time.Duration{2 * time.Millisecond, 0, -time.Second, 300 * time.Microsecond} {
		resetAt := time.Now()
		timer.Reset(delay)
		if <-timer.C; time.Since(resetAt) < delay {
			t.Errorf("expired after %v, expected at least %v", time.Since(resetAt), delay)
		}
	}
}
