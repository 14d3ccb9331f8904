package pathmux

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"tanks/transport/internal/udpsock"
	"tanks/transport/relay"
)

// Config configures a [Mux].
type Config struct {
	Self PeerID
	// SendSignal must send data inside the DTLS connection to peer, which passes
	// it to [Mux.HandleSignal]. Delivery may be unreliable.
	SendSignal func(peer PeerID, data []byte)
	// IsHub is for the center of a star of strangers. It forwards nothing, names
	// no peer to another, and probes no candidates.
	IsHub  bool
	Logger *slog.Logger
}

// Mux is a [net.PacketConn] that reaches real and virtual addresses. Its methods
// are safe for concurrent use, but only one goroutine may call ReadFrom, and it
// must do so continuously: probes and forwarding are handled inside that call.
type Mux struct {
	*udpsock.Socket
	sendSignal func(PeerID, []byte)
	wake       chan struct{}
	stopTimers context.CancelFunc
	stopped    chan struct{}

	mutex  sync.Mutex
	router *router
	// relayReady is closed and cleared when the relay client has its first outcome.
	relayReady chan struct{}
}

// New returns a Mux that owns conn.
func New(conn net.PacketConn, config Config) *Mux {
	ctx, cancel := context.WithCancel(context.Background())
	m := &Mux{
		Socket: udpsock.New(conn), sendSignal: config.SendSignal,
		wake: make(chan struct{}, 1), stopTimers: cancel, stopped: make(chan struct{}),
		router: newRouter(config.Self, config.IsHub, cmp.Or(config.Logger, slog.New(slog.DiscardHandler))),
	}
	go m.runTimers(ctx)
	return m
}

// updateRouter calls update under the lock, and then writes the datagrams that it
// produced. Only advance produces signals, so no other caller is called back.
func (m *Mux) updateRouter(update func(r *router, now time.Time)) {
	m.mutex.Lock()
	r := m.router
	deadline := r.deadline
	update(r, time.Now())
	out, isRescheduled := r.output, !r.deadline.Equal(deadline)
	r.output = output{}
	if m.relayReady != nil && r.relay != nil {
		if status := r.relay.GetStatus(); status.IsConnected || status.Err != nil {
			close(m.relayReady)
			m.relayReady = nil
		}
	}
	m.mutex.Unlock()

	if isRescheduled {
		select {
		case m.wake <- struct{}{}:
		default:
		}
	}
	for _, d := range out.datagrams {
		// A failure is equivalent to packet loss. It is normal for a candidate with no route.
		if err := m.WriteDatagram(d); err != nil {
			r.logger.Debug("UDP send failed", "remote", d.Route.Remote, "error", err)
		}
	}
	for _, s := range out.signals {
		m.sendSignal(s.peer, s.data)
	}
}

func (m *Mux) runTimers(ctx context.Context) {
	defer close(m.stopped)
	timer := time.NewTimer(0)
	defer timer.Stop()
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-m.wake:
		case <-timer.C:
		}
		m.updateRouter(func(r *router, now time.Time) {
			if isDue(now, r.deadline) {
				r.advance(now)
			}
			if !r.deadline.IsZero() {
				timer.Reset(r.deadline.Sub(now))
			}
		})
	}
}

// ReadFrom is [Mux.ReadPayload] for [net.PacketConn]. The address is a [Source].
func (m *Mux) ReadFrom(buffer []byte) (int, net.Addr, error) {
	payload, source, err := m.ReadPayload(buffer)
	return copy(buffer, payload), source, err
}

// ReadPayload returns the next datagram for DTLS, as a slice of buffer, which
// should hold [udpsock.ReadBufferSize] bytes.
func (m *Mux) ReadPayload(buffer []byte) (payload []byte, source Source, err error) {
	for payload == nil {
		d, err := m.ReadDatagram(buffer)
		if err != nil {
			return nil, Source{}, err
		}
		m.updateRouter(func(r *router, now time.Time) { payload, source = r.handleDatagram(now, d) })
	}
	return payload, source, nil
}

// WriteTo is [Mux.WritePayload] for [net.PacketConn].
func (m *Mux) WriteTo(payload []byte, to net.Addr) (int, error) {
	route := udpsock.ToRoute(to)
	if source, ok := to.(Source); ok {
		route = source.Route
	}
	if err := m.WritePayload(payload, route); err != nil {
		return 0, err
	}
	return len(payload), nil
}

// WritePayload sends a DTLS datagram to a real or a virtual address.
func (m *Mux) WritePayload(payload []byte, route udpsock.Route) error {
	id, isVirtual := ParseVirtualAddr(route.Remote)
	if !isVirtual {
		return m.WriteDatagram(udpsock.Datagram{Route: route, Data: payload})
	}
	m.updateRouter(func(r *router, now time.Time) { r.sendPayload(now, id, payload) })
	return nil
}

// Close leaves the relay's room and closes the socket.
func (m *Mux) Close() error {
	m.stopTimers()
	<-m.stopped
	m.updateRouter(func(r *router, _ time.Time) { r.stopRelay() })
	return m.Socket.Close()
}

// AddPeer reports that DTLS has admitted a peer on a connection with that route.
func (m *Mux) AddPeer(id PeerID, route udpsock.Route) {
	m.updateRouter(func(r *router, now time.Time) { r.addPeer(now, id, route) })
}

// RemovePeer reports that the last connection to a peer has ended.
func (m *Mux) RemovePeer(id PeerID) {
	m.updateRouter(func(r *router, now time.Time) { r.removePeer(now, id) })
}

// SetMembers sets the peers that forward for us, and for which we forward.
func (m *Mux) SetMembers(members []PeerID) {
	m.updateRouter(func(r *router, now time.Time) { r.setMembers(now, members) })
}

// SetCandidates sets the local and port-mapped addresses to offer to admitted peers, best first.
func (m *Mux) SetCandidates(candidates []netip.AddrPort) {
	m.updateRouter(func(r *router, now time.Time) {
		r.candidates = slices.Clone(candidates)
		r.markInfoStale(now)
	})
}

// HandleSignal processes what the peer's Config.SendSignal has sent.
func (m *Mux) HandleSignal(id PeerID, data []byte) {
	m.updateRouter(func(r *router, now time.Time) { r.handleSignal(now, id, data) })
}

// GetPath returns the path last selected for a peer, or the zero Path.
func (m *Mux) GetPath(id PeerID) Path {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if p := m.router.peers[id]; p != nil && p.selected != nil {
		return p.selected.Path
	}
	return Path{}
}

// HasIndirectPath reports whether a handshake with the virtual address of id could now be sent.
func (m *Mux) HasIndirectPath(id PeerID) bool {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return len(m.router.listIndirectPaths(id, 1)) > 0
}

// StartRelay starts a session with a server, and returns at once. If the current
// session is for the same room, it continues with config.Ticket.
func (m *Mux) StartRelay(config relay.ClientConfig) {
	m.updateRouter(func(r *router, now time.Time) { r.startRelay(now, config) })
}

// ConnectRelay is [Mux.StartRelay], but waits for the server to accept or refuse.
// After an error the Mux has no relay.
func (m *Mux) ConnectRelay(ctx context.Context, config relay.ClientConfig) (relay.ClientStatus, error) {
	ready := make(chan struct{})
	m.updateRouter(func(r *router, now time.Time) {
		r.startRelay(now, config)
		m.relayReady = ready
	})
	var status relay.ClientStatus
	select {
	case <-ready:
		status = m.GetRelayStatus()
	case <-m.stopped:
		status.Err = net.ErrClosed
	case <-ctx.Done():
		status.Err = ctx.Err()
	}
	if status.Err != nil {
		m.updateRouter(func(r *router, _ time.Time) { r.stopRelay() })
	}
	return status, status.Err
}

// GetRelayStatus returns the zero status if there is no relay.
func (m *Mux) GetRelayStatus() relay.ClientStatus {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.router.relay == nil {
		return relay.ClientStatus{}
	}
	return m.router.relay.GetStatus()
}
