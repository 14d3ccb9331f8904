package relay

import (
	"errors"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"tanks/transport/internal/udpsock"
)

// Service runs a [Server] on a socket. Its methods are safe for concurrent use.
type Service struct {
	socket *udpsock.Socket

	mutex    sync.Mutex
	server   *Server
	fallback *fallbackConn
}

// NewService returns a service that owns conn. Call [Service.Serve] to run it.
func NewService(conn net.PacketConn, config ServerConfig) *Service {
	return &Service{socket: udpsock.New(conn), server: NewServer(time.Now(), config)}
}

// Serve handles datagrams until the service is closed.
func (s *Service) Serve() {
	buffer := make([]byte, udpsock.ReadBufferSize)
	for {
		d, err := s.socket.ReadDatagram(buffer)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil { // an ICMP error, on Windows
			continue
		}
		for _, reply := range s.dispatchDatagram(d) {
			s.socket.WriteDatagram(reply) // a failure is equivalent to packet loss
		}
	}
}

func (s *Service) dispatchDatagram(d udpsock.Datagram) []udpsock.Datagram {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if IsMessage(d.Data) {
		return s.server.HandleDatagram(time.Now(), d)
	}
	if s.fallback != nil && len(d.Data) <= maxFallbackSize {
		select {
		case s.fallback.inbox <- udpsock.Datagram{Route: d.Route, Data: slices.Clone(d.Data)}:
		default:
		}
	}
	return nil
}

// GetStats returns the server's statistics.
func (s *Service) GetStats() Stats {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.server.GetStats(time.Now())
}

// Close closes the socket, and the connection of [Service.OpenFallbackConn].
func (s *Service) Close() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.fallback != nil {
		s.fallback.Close()
	}
	return s.socket.Close()
}

// OpenFallbackConn returns a connection that shares the service's port, and
// reads the datagrams of every other protocol. It supports no deadlines. Closing
// it leaves the service running. A second call replaces the first connection.
func (s *Service) OpenFallbackConn() net.PacketConn {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.fallback = &fallbackConn{socket: s.socket, inbox: make(chan udpsock.Datagram, fallbackQueueLength), closed: make(chan struct{})}
	return s.fallback
}

const (
	fallbackQueueLength = 4096
	maxFallbackSize     = 1500
)

type fallbackConn struct {
	socket    *udpsock.Socket
	inbox     chan udpsock.Datagram
	closed    chan struct{}
	closeOnce sync.Once
}

func (c *fallbackConn) ReadFrom(buffer []byte) (int, net.Addr, error) {
	select {
	case d := <-c.inbox:
		return copy(buffer, d.Data), d.Route.ToAddr(), nil
	case <-c.closed:
		return 0, nil, net.ErrClosed
	}
}

func (c *fallbackConn) WriteTo(data []byte, to net.Addr) (int, error) {
	if err := c.socket.WriteDatagram(udpsock.Datagram{Route: udpsock.ToRoute(to), Data: data}); err != nil {
		return 0, err
	}
	return len(data), nil
}

func (c *fallbackConn) Close() error {
	c.closeOnce.Do(func() { close(c.closed) })
	return nil
}

func (c *fallbackConn) LocalAddr() net.Addr              { return c.socket.LocalAddr() }
func (c *fallbackConn) SetDeadline(time.Time) error      { return os.ErrNoDeadline }
func (c *fallbackConn) SetReadDeadline(time.Time) error  { return os.ErrNoDeadline }
func (c *fallbackConn) SetWriteDeadline(time.Time) error { return os.ErrNoDeadline }
