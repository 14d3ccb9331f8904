package transport

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/dtls/v2"

	"tanks/transport/internal/dtlsfilter"
	"tanks/transport/internal/ratelimit"
	"tanks/transport/internal/udpsock"
	"tanks/transport/joincode"
	"tanks/transport/netaddr/netif"
	"tanks/transport/pathmux"
)

const (
	// MaxPayload is the largest payload of [Endpoint.Send], in bytes.
	MaxPayload = dtlsfilter.MaxDatagramSize - dtlsfilter.RecordOverhead

	// queueLength is the capacity of the send and receive queues. Excess payloads are dropped.
	queueLength = 1024
	// flushTimeout is how long Close waits for a blocked socket to drain sendQueue.
	flushTimeout = time.Second
)

// Packet is a payload from an authenticated peer. The receiver owns Data.
type Packet struct {
	From Fingerprint
	// Addr is the remote address of the handshake, or zero if that was relayed or forwarded.
	Addr netip.AddrPort
	Data []byte
}

// Endpoint is one UDP port and its DTLS connections. It is safe for concurrent use.
type Endpoint struct {
	mux         *pathmux.Mux
	logger      *slog.Logger
	version     string
	fingerprint Fingerprint
	dtlsConfig  *dtls.Config
	authLimiter *ratelimit.AuthLimiter
	// joinedNetwork, unless nil, is the only network on which new peers are accepted.
	joinedNetwork atomic.Pointer[netif.Network]

	receiveQueue    chan Packet
	sendQueue       chan outgoingPacket
	timerWakeSignal chan struct{} // see wakeTimers
	sendLoopDone    chan struct{}
	receiveLoopDone chan struct{}

	ctx        context.Context
	cancel     context.CancelFunc
	goroutines sync.WaitGroup // connections, dials and runTimers
	closeOnce  func() error

	mu               sync.Mutex
	isClosing        bool
	handshakeLimiter *handshakeLimiter
	authPolicy       authPolicy
	code             joincode.Code
	connsByAddr      map[netip.AddrPort][]*peerConn // see peerConn.listAddrs
	activeConns      map[Fingerprint]*peerConn      // for each peer, the connection that last received a payload
	pinnedPeers      map[Fingerprint]*pinnedPeer
	dials            map[netip.AddrPort]*pendingDial
}

type outgoingPacket struct {
	conn *peerConn
	data []byte
}

// Config configures an [Endpoint]. As with [net.ListenConfig], its methods are the constructors.
type Config struct {
	// Version must be equal on both sides of a connection.
	Version string
	// IsHub is for a server whose peers are strangers to each other. See [pathmux.Config].
	IsHub bool
	// Logger receives handshake and socket events, rate-limited. If it is nil, they are discarded.
	Logger *slog.Logger
}

// NewEndpoint is [Config.NewEndpoint] with no logger.
func NewEndpoint(conn net.PacketConn, version string) (*Endpoint, error) {
	return Config{Version: version}.NewEndpoint(conn)
}

// NewEndpoint returns an endpoint that owns conn, whose addresses must be *net.UDPAddr.
func (c Config) NewEndpoint(conn net.PacketConn) (*Endpoint, error) {
	logger := ratelimit.NewLogger(c.Logger)
	config, fingerprint, err := newDTLSConfig()
	if err != nil {
		conn.Close()
		return nil, err
	}
	e := &Endpoint{
		logger:           logger,
		version:          c.Version,
		fingerprint:      fingerprint,
		dtlsConfig:       config,
		authLimiter:      ratelimit.NewAuthLimiter(),
		handshakeLimiter: newHandshakeLimiter(),
		receiveQueue:     make(chan Packet, queueLength),
		sendQueue:        make(chan outgoingPacket, queueLength),
		timerWakeSignal:  make(chan struct{}, 1),
		sendLoopDone:     make(chan struct{}),
		receiveLoopDone:  make(chan struct{}),
		connsByAddr:      make(map[netip.AddrPort][]*peerConn),
		activeConns:      make(map[Fingerprint]*peerConn),
		pinnedPeers:      make(map[Fingerprint]*pinnedPeer),
		dials:            make(map[netip.AddrPort]*pendingDial),
	}
	e.mux = pathmux.New(conn, pathmux.Config{Self: fingerprint.GetPeerID(), SendSignal: e.sendSignal, IsHub: c.IsHub, Logger: logger})
	e.ctx, e.cancel = context.WithCancel(context.Background())
	e.closeOnce = sync.OnceValue(e.shutDown)
	e.goroutines.Go(e.runTimers)
	go func() {
		defer close(e.receiveLoopDone)
		e.runReceiveLoop()
	}()
	go func() {
		defer close(e.sendLoopDone)
		for out := range e.sendQueue {
			if _, err := out.conn.dtls.Write(out.data); err != nil {
				e.logger.Debug("DTLS write failed", "remote", out.conn.addr, "error", err)
			}
		}
	}()
	return e, nil
}

// GetFingerprint returns the fingerprint of this endpoint's certificate.
func (e *Endpoint) GetFingerprint() Fingerprint { return e.fingerprint }

// GetLocalAddr returns the bound address. The dual-stack wildcard is reported as 0.0.0.0.
func (e *Endpoint) GetLocalAddr() netip.AddrPort {
	addr := udpsock.ToRoute(e.mux.LocalAddr()).Remote
	if addr.Addr().IsUnspecified() {
		return netip.AddrPortFrom(netip.IPv4Unspecified(), addr.Port())
	}
	return addr
}

// AcceptWithCode accepts unpinned peers that prove code, or all peers if code is empty. Until
// it is called, the endpoint accepts only pinned peers.
func (e *Endpoint) AcceptWithCode(code joincode.Code) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.code, e.authPolicy = code, authJoinCode
	if code == "" {
		e.authPolicy = authOpen
	}
}

// Send queues a copy of data as one datagram, and never blocks. It drops data if the peer is
// not connected, the queue is full, or data exceeds [MaxPayload].
func (e *Endpoint) Send(to Fingerprint, data []byte) {
	if err := e.enqueuePayload(to, data); err != nil {
		e.logger.Warn("payload dropped", "size", len(data), "error", err)
	}
}

var (
	errPayloadTooLarge = errors.New("payload exceeds MaxPayload")
	errSendQueueFull   = errors.New("send queue is full")
)

// enqueuePayload returns nil if to is not connected, which is normal while it is being dialed.
func (e *Endpoint) enqueuePayload(to Fingerprint, data []byte) error {
	if len(data) > MaxPayload {
		return errPayloadTooLarge
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.enqueueLocked(e.activeConns[to], slices.Clone(data))
}

func (e *Endpoint) enqueueLocked(conn *peerConn, data []byte) error {
	if conn == nil || e.isClosing {
		return nil
	}
	select {
	case e.sendQueue <- outgoingPacket{conn, data}:
		return nil
	default:
		return errSendQueueFull
	}
}

// GetReceiveChannel returns the channel of payloads from all connections. Close closes it.
func (e *Endpoint) GetReceiveChannel() <-chan Packet { return e.receiveQueue }

// Close flushes the send queue, closes every connection and releases the port.
func (e *Endpoint) Close() error { return e.closeOnce() }

func (e *Endpoint) shutDown() error {
	e.mu.Lock()
	e.isClosing = true
	close(e.sendQueue)
	e.mu.Unlock()
	e.mux.SetWriteDeadline(time.Now().Add(flushTimeout))
	<-e.sendLoopDone

	e.mu.Lock() // no connection or dial may start after the cancellation
	e.cancel()
	for _, d := range e.dials {
		d.cancel()
	}
	e.mu.Unlock()
	e.goroutines.Wait()

	err := e.mux.Close()
	<-e.receiveLoopDone
	close(e.receiveQueue)
	return err
}
