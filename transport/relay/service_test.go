package relay

import (
	"context"
	"errors"
	"net"
	"os"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"tanks/transport/memnet"
)

func TestOtherProtocolsReachTheFallbackConn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := memnet.New(1, memnet.Link{})
		service := NewService(network.Listen(serverAddr.String()), ServerConfig{})
		defer service.Close()
		fallback := service.OpenFallbackConn()
		go service.Serve()

		client := network.Listen("198.51.100.1:1")
		client.WriteTo(encodeMessage(header{Type: typeLeave}), fallback.LocalAddr())
		client.WriteTo([]byte("\x16hello"), fallback.LocalAddr())
		buffer := make([]byte, 100)
		size, from, _ := fallback.ReadFrom(buffer)
		fallback.WriteTo(buffer[:size], from)
		if size, from, _ = client.ReadFrom(buffer); string(buffer[:size]) != "\x16hello" || from.String() != serverAddr.String() {
			t.Errorf("echo = %q from %v", buffer[:size], from)
		}
	})
}

func TestDiagnoseNoResponse(t *testing.T) {
	for _, test := range []struct{ udpErr, tcpErr, expected error }{
		{syscall.ECONNREFUSED, syscall.ECONNREFUSED, ErrPortClosed},
		{os.ErrDeadlineExceeded, syscall.ECONNREFUSED, ErrUDPBlocked},
		{os.ErrDeadlineExceeded, os.ErrDeadlineExceeded, ErrUnreachable},
		{syscall.ENETUNREACH, syscall.ENETUNREACH, ErrUnreachable},
	} {
		dial := func(_ context.Context, network, _ string) (net.Conn, error) {
			return nil, &net.OpError{Err: map[string]error{"udp": test.udpErr, "tcp": test.tcpErr}[network]}
		}
		if err := DiagnoseNoResponse(t.Context(), dial, serverAddr); !errors.Is(err, test.expected) {
			t.Errorf("%+v: error = %v", test, err)
		}
	}
}

// rateLimitedConn is a UDP socket to a closed port whose host sends its next ICMP error at nextErrorAt.
type rateLimitedConn struct {
	net.Conn
	nextErrorAt time.Time
	isRefused   bool
}

func (c *rateLimitedConn) Write(data []byte) (int, error) {
	c.isRefused = !time.Now().Before(c.nextErrorAt)
	return len(data), nil
}

func (c *rateLimitedConn) Read(buffer []byte) (int, error) {
	if c.isRefused {
		return 0, syscall.ECONNREFUSED
	}
	return c.Conn.Read(buffer)
}

func TestClosedPortIsDiagnosedDespiteICMPRateLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dial := func(_ context.Context, network, _ string) (net.Conn, error) {
			if network == "tcp" {
				return nil, syscall.ECONNREFUSED
			}
			conn, _ := net.Pipe()
			return &rateLimitedConn{Conn: conn, nextErrorAt: time.Now().Add(time.Second)}, nil
		}
		if err := DiagnoseNoResponse(t.Context(), dial, serverAddr); err != ErrPortClosed {
			t.Errorf("error = %v, expected ErrPortClosed", err)
		}
	})
}
