package transport

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"time"

	"tanks/transport/internal/udpsock"
	"tanks/transport/joincode"
)

const (
	// responseTimeout is how long a client waits for the first reply to its ClientHello.
	responseTimeout = 3 * time.Second
	// The bounds of the backoff between handshake attempts.
	minRetryDelay = 10 * time.Millisecond
	maxRetryDelay = time.Second
)

// Join connects to the endpoint at addr, authenticates both sides with code, and returns the
// remote fingerprint. An empty code joins an open game; otherwise it fails with
// [ErrCodeRequired] and is not throttled.
//
// Join may be called while other connections exist. Unless the peer is then pinned, the
// connection closes after 5 s without a payload.
func (e *Endpoint) Join(ctx context.Context, addr netip.AddrPort, code joincode.Code) (Fingerprint, error) {
	addr = udpsock.Unmap(addr)
	d, err := e.reserveDial(ctx, addr)
	if err != nil {
		return Fingerprint{}, err
	}
	defer e.endDial(d)
	fingerprint, err := e.connectWithRetry(d, credentials{code: code})
	switch {
	case err == nil:
		return fingerprint, nil
	case ctx.Err() != nil:
		err = ctx.Err()
	case e.ctx.Err() != nil:
		err = net.ErrClosed
	}
	return Fingerprint{}, &JoinError{addr, err}
}

// pendingDial is a series of handshake attempts to addr. Each address has at most one, because
// a server's replies do not identify the ClientHello that they answer.
type pendingDial struct {
	addr   netip.AddrPort
	pinned *Fingerprint // the expected fingerprint of a redial; nil for Join
	ctx    context.Context
	cancel context.CancelFunc
	done   chan struct{}
	// helloInterval is the minimum time between the ClientHellos of one attempt.
	helloInterval time.Duration
}

// beginDialLocked registers a dial to addr, which must have none. The caller must ensure that
// endDial is called.
func (e *Endpoint) beginDialLocked(ctx context.Context, addr netip.AddrPort, pinned *Fingerprint) *pendingDial {
	d := &pendingDial{addr: addr, pinned: pinned, done: make(chan struct{})}
	d.ctx, d.cancel = context.WithTimeout(ctx, handshakeTimeout)
	e.dials[addr] = d
	e.goroutines.Add(1)
	return d
}

func (e *Endpoint) endDial(d *pendingDial) {
	e.mu.Lock()
	delete(e.dials, d.addr)
	e.mu.Unlock()
	d.cancel()
	close(d.done)
	e.goroutines.Done()
}

// reserveDial registers a dial for Join. It cancels a redial to addr, and waits for another Join.
func (e *Endpoint) reserveDial(ctx context.Context, addr netip.AddrPort) (*pendingDial, error) {
	for ctx.Err() == nil {
		e.mu.Lock()
		other := e.dials[addr]
		if other == nil {
			defer e.mu.Unlock()
			if e.ctx.Err() != nil {
				return nil, net.ErrClosed
			}
			return e.beginDialLocked(ctx, addr, nil), nil
		}
		e.mu.Unlock()
		if other.pinned != nil {
			other.cancel()
		}
		select {
		case <-other.done:
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}

var errHandshakeAborted = errors.New("DTLS handshake aborted")

// connectWithRetry repeats the handshake until one completes. Authentication is not repeated,
// because each attempt lets a false server test one code.
func (e *Endpoint) connectWithRetry(d *pendingDial, credentials credentials) (Fingerprint, error) {
	retryDelay := minRetryDelay
	for d.ctx.Err() == nil && e.ctx.Err() == nil {
		start := time.Now()
		fingerprint, err := e.attemptHandshake(d, credentials)
		if err != errHandshakeAborted {
			return fingerprint, err
		}
		// Late replies to this attempt would abort the next, so wait at least its duration.
		retryDelay = min(max(2*retryDelay, time.Since(start)), maxRetryDelay)
		sleepContext(d.ctx, retryDelay)
	}
	return Fingerprint{}, ErrHandshakeTimeout
}

// attemptHandshake runs one DTLS handshake and authenticates the connection.
func (e *Endpoint) attemptHandshake(d *pendingDial, credentials credentials) (Fingerprint, error) {
	e.mu.Lock()
	conn := e.addConnLocked(udpsock.Route{Remote: d.addr}, true)
	conn.muxed.helloInterval = d.helloInterval
	e.mu.Unlock()
	detach := context.AfterFunc(d.ctx, conn.cancel)
	defer detach()

	err := e.runHandshake(conn)
	if err != nil {
		e.closeConn(conn)
		if conn.state == stateHello && e.isExpiredLocked(conn) { // a closed connection needs no lock
			return Fingerprint{}, ErrNoResponse
		}
		e.logger.Debug("outbound DTLS handshake failed", "remote", d.addr, "error", err)
		return Fingerprint{}, errHandshakeAborted
	}
	if err = e.authenticateToServer(conn, credentials); err == nil && !(detach() && e.markEstablished(conn)) {
		err = ErrHandshakeTimeout
	}
	if err != nil {
		e.closeConn(conn)
		return Fingerprint{}, err
	}
	e.logger.Debug("connection established", "remote", conn.addr, "direction", "outbound")
	e.goroutines.Go(func() {
		defer e.closeConn(conn)
		e.runReadLoop(conn, nil)
	})
	return conn.fingerprint, nil
}
