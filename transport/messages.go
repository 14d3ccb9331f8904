package transport

import (
	"bytes"
	"slices"

	"github.com/fxamacker/cbor/v2"
	"github.com/pion/dtls/v2"
)

// Authentication follows the DTLS handshake. No payload is delivered before its last message:
//
//	server: challenge  version, policy, whether the client is pinned, CPace share
//	client: request    version and, with a join code, CPace share and proof
//	server: result     accepted or not, and the server's proof
//
// The client proves first, so that the server can delay the result of a wrong code.

type authKind uint8

const (
	authChallenge authKind = iota + 1
	authRequest
	authResult
	// authSignal carries a message of package pathmux, at any time after the result.
	authSignal
)

// authPolicy selects which unpinned peers an endpoint accepts.
type authPolicy uint8

const (
	authPinnedOnly authPolicy = iota
	authOpen
	authJoinCode
)

// authMessage is a challenge, request, result or signal. The keys of Kind and Version must never
// change, so that any two versions can detect a mismatch.
type authMessage struct {
	Kind     authKind   `cbor:"1,keyasint"`
	Version  string     `cbor:"2,keyasint,omitempty"`
	Policy   authPolicy `cbor:"3,keyasint,omitempty"`
	Share    []byte     `cbor:"4,keyasint,omitempty"`
	Proof    []byte     `cbor:"5,keyasint,omitempty"`
	Accepted bool       `cbor:"6,keyasint,omitempty"`
	Pinned   bool       `cbor:"7,keyasint,omitempty"`
	Signal   []byte     `cbor:"8,keyasint,omitempty"`
}

// connSecrets holds keying material exported from one DTLS connection (RFC 5705).
type connSecrets struct {
	// sessionID binds CPace to the connection. A man in the middle has two connections, so a
	// proof from one is invalid on the other.
	sessionID []byte
	// authPrefix starts every authMessage. A payload matches it with probability 2^-128, so
	// payloads need no type byte.
	authPrefix []byte
}

func exportSecrets(state *dtls.State) (connSecrets, error) {
	material, err := state.ExportKeyingMaterial("EXPERIMENTAL tanks admission", nil, 48)
	if err != nil {
		return connSecrets{}, err
	}
	return connSecrets{sessionID: material[:32], authPrefix: material[32:]}, nil
}

func (s connSecrets) isAuthMessage(payload []byte) bool {
	return bytes.HasPrefix(payload, s.authPrefix)
}

func (s connSecrets) encodeMessage(m authMessage) []byte {
	body, _ := cbor.Marshal(m) // plain fields always encode
	return slices.Concat(s.authPrefix, body)
}

// decodeMessage returns the zero authMessage if payload is not a valid one.
func (s connSecrets) decodeMessage(payload []byte) authMessage {
	var m authMessage
	if !s.isAuthMessage(payload) || cbor.Unmarshal(payload[len(s.authPrefix):], &m) != nil {
		return authMessage{}
	}
	return m
}
