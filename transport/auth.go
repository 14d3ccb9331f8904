package transport

import (
	"context"
	"crypto/hmac"
	"errors"
	"time"

	"tanks/transport/internal/cpace"
	"tanks/transport/internal/dtlsfilter"
	"tanks/transport/joincode"
)

// readAuthMessage discards payloads until it reads an authMessage of kind.
func (conn *peerConn) readAuthMessage(kind authKind) (authMessage, error) {
	buffer := make([]byte, dtlsfilter.MaxDatagramSize)
	for {
		n, err := conn.dtls.Read(buffer)
		if err != nil {
			return authMessage{}, err
		}
		if m := conn.secrets.decodeMessage(buffer[:n]); m.Kind == kind {
			return m, nil
		}
	}
}

// sendUntilReply sends m every retransmitInterval until it reads the next kind of message.
func (conn *peerConn) sendUntilReply(m authMessage) (authMessage, error) {
	ctx, cancel := context.WithCancel(conn.ctx)
	defer cancel()
	go func() {
		for encoded := conn.secrets.encodeMessage(m); ctx.Err() == nil; sleepContext(ctx, retransmitInterval) {
			conn.dtls.Write(encoded)
		}
	}()
	return conn.readAuthMessage(m.Kind + 1)
}

func sleepContext(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

func (conn *peerConn) startCPace(code joincode.Code) cpace.Exchange {
	return cpace.NewExchange([]byte(code), []byte("tanks"), conn.secrets.sessionID)
}

// computeProofs returns the proof to send and the proof to expect. ok is false if remoteShare
// is invalid.
func (e *Endpoint) computeProofs(conn *peerConn, exchange cpace.Exchange, remoteShare []byte) (localProof, remoteProof []byte, ok bool) {
	local, remote := cpace.Party{Share: exchange.Share, AssociatedData: e.fingerprint[:]}, cpace.Party{Share: remoteShare, AssociatedData: conn.fingerprint[:]}
	initiator, responder := local, remote
	if conn.isClient {
		initiator, responder = remote, local
	}
	sessionKey, ok := exchange.DeriveSessionKey(remoteShare, initiator, responder)
	return exchange.ComputeProof(sessionKey, local), exchange.ComputeProof(sessionKey, remote), ok
}

// credentials authenticate a client. If pinned is set, code is used only with that
// fingerprint, and only if the server has not pinned the client.
type credentials struct {
	pinned *Fingerprint
	code   joincode.Code
}

var (
	errFingerprintMismatch = errors.New("server certificate does not match the pinned fingerprint")
	errRejected            = errors.New("server rejected the authentication request")
)

// authenticateToServer runs the client side of authentication.
func (e *Endpoint) authenticateToServer(conn *peerConn, credentials credentials) error {
	if conn.fingerprint == e.fingerprint {
		return ErrSelfConnection
	}
	if credentials.pinned != nil && conn.fingerprint != *credentials.pinned {
		return errFingerprintMismatch
	}
	challenge, err := conn.readAuthMessage(authChallenge)
	switch {
	case err != nil:
		return ErrHandshakeTimeout
	case challenge.Version != e.version:
		return &VersionError{Local: e.version, Remote: challenge.Version}
	case credentials.pinned != nil:
		if challenge.Pinned || challenge.Policy != authJoinCode {
			credentials.code = ""
		}
	case challenge.Policy != authOpen && challenge.Policy != authJoinCode:
		return ErrNoResponse
	case challenge.Policy == authJoinCode && credentials.code == "":
		return ErrCodeRequired
	case challenge.Policy == authOpen && credentials.code != "":
		return ErrOpenGame
	}

	request := authMessage{Kind: authRequest, Version: e.version}
	var expected []byte
	if credentials.code != "" {
		exchange := conn.startCPace(credentials.code)
		var ok bool
		if request.Proof, expected, ok = e.computeProofs(conn, exchange, challenge.Share); !ok {
			return ErrWrongCode
		}
		request.Share = exchange.Share
	}
	result, err := conn.sendUntilReply(request)
	switch {
	case err != nil:
		return ErrHandshakeTimeout
	case result.Accepted && hmac.Equal(result.Proof, expected):
		return nil
	case credentials.code != "":
		return ErrWrongCode
	}
	return errRejected
}

// authenticateClient runs the server side of authentication, and returns the result to send.
func (e *Endpoint) authenticateClient(conn *peerConn) (authMessage, error) {
	e.mu.Lock()
	challenge, code := authMessage{Kind: authChallenge, Version: e.version, Policy: e.authPolicy, Pinned: e.pinnedPeers[conn.fingerprint] != nil}, e.code
	e.mu.Unlock()
	if !isVirtualAddr(conn.addr) && !e.acceptsNewPeerAt(conn.addr.Addr()) {
		challenge.Policy = authPinnedOnly
	}
	var exchange cpace.Exchange
	if challenge.Policy == authJoinCode {
		exchange = conn.startCPace(code)
		challenge.Share = exchange.Share
	}

	request, err := conn.sendUntilReply(challenge)
	result := authMessage{Kind: authResult}
	switch {
	case err != nil || request.Version != e.version:
	case challenge.Policy == authOpen:
		result.Accepted = true
	case challenge.Policy == authJoinCode && request.Share != nil:
		localProof, remoteProof, ok := e.computeProofs(conn, exchange, request.Share)
		result.Accepted, err = e.authLimiter.ThrottleAttempt(conn.ctx, conn.addr.Addr(), ok && hmac.Equal(request.Proof, remoteProof))
		if result.Accepted {
			result.Proof = localProof
		}
	default:
		// The SetPeers call that pins this client may still be pending.
		for err == nil && !e.isPinned(conn.fingerprint) {
			_, err = conn.readAuthMessage(authRequest)
		}
		result.Accepted = err == nil
	}
	return result, err
}

// serveConn runs an inbound connection from its handshake until it closes.
func (e *Endpoint) serveConn(conn *peerConn) {
	defer e.closeConn(conn)
	if err := e.runHandshake(conn); err != nil {
		e.logger.Debug("inbound DTLS handshake failed", "remote", conn.addr, "error", err)
		return
	}
	result, err := e.authenticateClient(conn)
	if err != nil {
		e.logger.Info("inbound authentication did not complete", "remote", conn.addr, "error", err)
		return
	}
	if result.Accepted && !e.markEstablished(conn) {
		return
	}
	encoded := conn.secrets.encodeMessage(result)
	if result.Accepted {
		e.logger.Debug("connection established", "remote", conn.addr, "direction", "inbound")
		conn.dtls.Write(encoded)
		e.runReadLoop(conn, encoded)
		return
	}
	e.logger.Info("inbound authentication rejected", "remote", conn.addr)
	for err == nil { // retransmit the rejection for each repeated request
		conn.dtls.Write(encoded)
		_, err = conn.readAuthMessage(authRequest)
	}
}
