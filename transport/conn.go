package transport

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"sync/atomic"
	"time"

	"github.com/pion/dtls/v2"
	"github.com/pion/transport/v2/packetio"

	"tanks/transport/internal/dtlsfilter"
	"tanks/transport/internal/udpsock"
)

const (
	// handshakeTimeout limits the DTLS handshake and authentication together.
	handshakeTimeout = 10 * time.Second
	// maxReadBufferBytes limits the datagrams queued for pion on one connection.
	maxReadBufferBytes = 256 << 10
	// maxEarlyDatagrams limits the encrypted datagrams buffered in stateAwaitFinished.
	maxEarlyDatagrams = 4
	// maxRepeatCount limits the retransmissions accepted in one handshake, because pion stores them all.
	maxRepeatCount = 128
)

// connState is the progress of a connection. It only increases.
type connState uint8

const (
	stateHello          connState = iota // the cookie exchange is incomplete
	stateKeyExchange                     // the remote address is validated
	stateAwaitFinished                   // pion has the remote certificate
	stateAuthenticating                  // the DTLS handshake is complete
	stateEstablished
)

// peerConn is one DTLS connection. An address has several after a restart or a simultaneous open.
type peerConn struct {
	addr         netip.AddrPort // of the handshake: real or virtual
	isClient     bool
	clientRandom dtlsfilter.ClientRandom // set for inbound connections
	muxed        *muxedConn
	ctx          context.Context
	cancel       context.CancelFunc

	// Set by the connection's goroutine before stateAuthenticating.
	dtls        *dtls.Conn
	fingerprint Fingerprint
	secrets     connSecrets

	// Guarded by Endpoint.mu.
	state          connState
	lastActiveAt   time.Time // of creation, establishment or the last payload
	repeatCount    int
	earlyDatagrams [][]byte
}

// listAddrs returns the keys of conn in Endpoint.connsByAddr. An established connection also has
// its peer's virtual address, so that it outlasts the path of its handshake.
func (conn *peerConn) listAddrs() []netip.AddrPort {
	if conn.state != stateEstablished {
		return []netip.AddrPort{conn.addr}
	}
	return slices.Compact([]netip.AddrPort{conn.addr, conn.fingerprint.getVirtualAddr()})
}

// skipsCookie reports whether the handshake omits the cookie exchange, which saves a round trip.
// A relay or a forwarder sends only to addresses that it has validated itself.
func (conn *peerConn) skipsCookie() bool { return isVirtualAddr(conn.addr) }

// handleDatagram queues datagram for pion if kind is valid in the current state. lastRecord is
// the last record of datagram.
func (conn *peerConn) handleDatagram(kind dtlsfilter.DatagramKind, datagram, lastRecord []byte) {
	if conn.state >= stateAuthenticating {
		if kind == dtlsfilter.KindEncrypted {
			conn.muxed.enqueue(datagram)
		} else if kind == dtlsfilter.KindClientFlight && !conn.isClient {
			conn.enqueueRepeatable(lastRecord) // a retransmitted Finished makes pion retransmit its own
		}
		return
	}
	expectsFlight := conn.state == stateKeyExchange || conn.state == stateHello && conn.skipsCookie()
	switch {
	case kind == dtlsfilter.KindEncrypted && conn.state == stateAwaitFinished:
		// The first encrypted record can arrive before pion's handshake call returns.
		conn.earlyDatagrams = append(conn.earlyDatagrams[max(0, len(conn.earlyDatagrams)+1-maxEarlyDatagrams):], slices.Clone(datagram))
	case kind == dtlsfilter.KindServerFlight && conn.isClient && expectsFlight,
		kind == dtlsfilter.KindClientFlight && !conn.isClient && expectsFlight:
		// Accepted only once: pion retains the records of an incomplete flight in a pooled
		// buffer that another connection may be using.
		conn.state = stateAwaitFinished
		conn.muxed.enqueue(datagram)
	case kind == dtlsfilter.KindHelloVerifyRequest && conn.isClient, kind == dtlsfilter.KindCookieHello && !conn.isClient:
		conn.state = max(conn.state, stateKeyExchange)
		conn.enqueueRepeatable(datagram)
	case kind == dtlsfilter.KindClientHello && !conn.isClient && conn.state == stateHello,
		kind == dtlsfilter.KindServerFinished && conn.isClient && conn.state == stateAwaitFinished,
		kind == dtlsfilter.KindCleartextAlert:
		conn.enqueueRepeatable(datagram)
	}
}

func (conn *peerConn) enqueueRepeatable(datagram []byte) {
	if conn.repeatCount++; conn.repeatCount <= maxRepeatCount {
		conn.muxed.enqueue(datagram)
	}
}

// addConnLocked registers a new connection. The caller must ensure that closeConn is called.
func (e *Endpoint) addConnLocked(to udpsock.Route, isClient bool) *peerConn {
	conn := &peerConn{addr: to.Remote, isClient: isClient, lastActiveAt: time.Now(), muxed: newMuxedConn(e.writeDatagram, e.mux.LocalAddr(), to)}
	conn.ctx, conn.cancel = context.WithCancel(e.ctx)
	// pion's reads take no context, so closing the buffer is what unblocks them.
	context.AfterFunc(conn.ctx, func() { conn.muxed.readBuffer.Close() })
	e.connsByAddr[conn.addr] = append(e.connsByAddr[conn.addr], conn)
	e.wakeTimers()
	return conn
}

// runHandshake runs the DTLS handshake and moves conn to stateAuthenticating.
func (e *Endpoint) runHandshake(conn *peerConn) (err error) {
	handshake := dtls.ServerWithContext
	if conn.isClient {
		handshake = dtls.ClientWithContext
	}
	config := *e.dtlsConfig
	config.InsecureSkipVerifyHello = conn.skipsCookie()
	if conn.dtls, err = handshake(conn.ctx, conn.muxed, &config); err != nil {
		return err
	}
	state := conn.dtls.ConnectionState()
	conn.fingerprint = computeFingerprint(state.PeerCertificates[0]) // the handshake fails without one
	if conn.secrets, err = exportSecrets(&state); err != nil {
		return err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	conn.state = stateAuthenticating
	for _, datagram := range conn.earlyDatagrams {
		conn.muxed.enqueue(datagram)
	}
	conn.earlyDatagrams = nil
	return nil
}

// runReadLoop delivers the payloads of an established connection until it closes. A server
// passes its encoded result, which is retransmitted for each repeated request.
func (e *Endpoint) runReadLoop(conn *peerConn, result []byte) {
	buffer, addr := make([]byte, dtlsfilter.MaxDatagramSize), conn.addr
	if isVirtualAddr(addr) {
		addr = netip.AddrPort{}
	}
	for {
		n, err := conn.dtls.Read(buffer)
		if err != nil {
			e.logger.Debug("connection closed", "remote", conn.addr, "cause", err)
			return
		}
		if conn.secrets.isAuthMessage(buffer[:n]) {
			if m := conn.secrets.decodeMessage(buffer[:n]); m.Kind == authSignal {
				e.mux.HandleSignal(conn.fingerprint.GetPeerID(), m.Signal)
			} else if result != nil {
				conn.dtls.Write(result)
			}
			continue
		}
		e.mu.Lock()
		e.markActiveLocked(conn)
		e.mu.Unlock()
		select {
		case e.receiveQueue <- Packet{From: conn.fingerprint, Addr: addr, Data: slices.Clone(buffer[:n])}:
		default:
			e.logger.Warn("receive queue is full; packet dropped", "remote", conn.addr)
		}
	}
}

// closeConn removes conn and closes its DTLS connection. The goroutine that runs conn calls it.
func (e *Endpoint) closeConn(conn *peerConn) {
	e.mu.Lock()
	e.removeConnLocked(conn)
	e.mu.Unlock()
	if conn.dtls != nil {
		conn.dtls.Close() // sends close_notify, which still needs the peer's path
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if conn.state == stateEstablished && e.activeConns[conn.fingerprint] == nil {
		e.mux.RemovePeer(conn.fingerprint.GetPeerID())
	}
}

// muxedConn is one connection's view of the shared socket, as the net.Conn that pion requires.
// dtls.Listen is unsuitable: it cannot dial, and one stalled handshake blocks all others.
type muxedConn struct {
	writeDatagram func([]byte, udpsock.Route)
	localAddr     net.Addr
	route         atomic.Pointer[udpsock.Route] // the peer's virtual address once established
	readBuffer    *packetio.Buffer
	helloInterval time.Duration
	lastHelloAt   time.Time
}

func newMuxedConn(writeDatagram func([]byte, udpsock.Route), localAddr net.Addr, to udpsock.Route) *muxedConn {
	m := &muxedConn{writeDatagram: writeDatagram, localAddr: localAddr, readBuffer: packetio.NewBuffer()}
	m.route.Store(&to)
	m.readBuffer.SetLimitSize(maxReadBufferBytes)
	return m
}

// enqueue copies datagram into readBuffer, or drops it if the buffer is full.
func (m *muxedConn) enqueue(datagram []byte) { m.readBuffer.Write(datagram) }

func (m *muxedConn) Write(datagram []byte) (int, error) {
	// pion retransmits at a fixed interval, so the backoff drops the excess here.
	if kind, _ := dtlsfilter.ClassifyDatagram(datagram); kind == dtlsfilter.KindClientHello {
		if time.Since(m.lastHelloAt) < m.helloInterval {
			return len(datagram), nil
		}
		m.lastHelloAt = time.Now()
	}
	m.writeDatagram(datagram, *m.route.Load())
	return len(datagram), nil
}

func (m *muxedConn) Read(b []byte) (int, error)        { return m.readBuffer.Read(b) }
func (m *muxedConn) Close() error                      { return m.readBuffer.Close() }
func (m *muxedConn) LocalAddr() net.Addr               { return m.localAddr }
func (m *muxedConn) RemoteAddr() net.Addr              { return m.route.Load().ToAddr() }
func (m *muxedConn) SetDeadline(t time.Time) error     { return m.SetReadDeadline(t) }
func (m *muxedConn) SetReadDeadline(t time.Time) error { return m.readBuffer.SetReadDeadline(t) }
func (m *muxedConn) SetWriteDeadline(time.Time) error  { return nil }
