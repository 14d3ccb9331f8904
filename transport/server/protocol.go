package server

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"slices"
	"time"

	"golang.org/x/crypto/ssh"

	"tanks/transport"
	"tanks/transport/joincode"
	"tanks/transport/lockstep"
	"tanks/transport/room"
	"tanks/transport/server/store"
)

// This file is the protocol between a Client and the gateway. One DTLS connection carries the
// packets of the current match, and calls. The client repeats a call until the whole reply has
// arrived, and has one in flight at a time; the gateway runs each once, and repeats its reply.
const (
	retryInterval = 200 * time.Millisecond
	// pollInterval is how often a client asks for events. It also keeps the connection alive.
	pollInterval      = 500 * time.Millisecond
	connectionTimeout = 10 * time.Second

	// A fragment is fragmentPrefix, a callID of 4 bytes, its index, the fragment count and data.
	fragmentHeaderSize = len(fragmentPrefix) + 6
	fragmentSize       = transport.MaxPayload - fragmentHeaderSize
	maxCallFragments   = 8
	maxReplyFragments  = 255
)

// fragmentPrefix begins no packet of a match, because 0xff cannot begin a CBOR item.
var fragmentPrefix = [...]byte{lockstep.ApplicationPrefix, 0xff}

// callID numbers a client's calls from 1. A reply with finalReplyID ends the visit, and answers no call.
type callID uint32

const finalReplyID callID = 0

// call is a poll for events if no field is set.
type call struct {
	IsHello bool         `cbor:"1,keyasint,omitempty"` // returns ServerProof
	Login   *login       `cbor:"2,keyasint,omitempty"` // returns Profile
	Request *Request     `cbor:"3,keyasint,omitempty"` // returns Response
	Enter   *RoomRequest `cbor:"4,keyasint,omitempty"` // returns Ticket
	// Leave ends the reservation with this alias.
	Leave *transport.Fingerprint `cbor:"5,keyasint,omitempty"`
}

type reply struct {
	Error       *Error    `cbor:"1,keyasint,omitempty"`
	ServerProof *keyProof `cbor:"2,keyasint,omitempty"`
	Profile     *Profile  `cbor:"3,keyasint,omitempty"`
	Response    *Response `cbor:"4,keyasint,omitempty"`
	Ticket      *ticket   `cbor:"5,keyasint,omitempty"`
	// A poll returns these two.
	Events   []Event `cbor:"6,keyasint,omitempty"`
	IsInRoom bool    `cbor:"7,keyasint,omitempty"`
}

type login struct {
	Name  string    `cbor:"1,keyasint"`
	Proof *keyProof `cbor:"2,keyasint,omitempty"` // nil for a guest
}

// ticket holds what a client needs to join the match of its reservation.
type ticket struct {
	Alias       transport.Fingerprint `cbor:"1,keyasint"`
	ServerAlias transport.Fingerprint `cbor:"2,keyasint"`
	Name        string                `cbor:"3,keyasint"`
	IsSpectator bool                  `cbor:"4,keyasint"`
	Invite      invitation            `cbor:"5,keyasint"`
}

// invitation is the wire form of a room.Invite.
type invitation struct {
	Command    string        `cbor:"1,keyasint"`
	SSHCommand string        `cbor:"2,keyasint"`
	Code       joincode.Code `cbor:"3,keyasint"`
}

func (i invitation) toInvite(serverKey store.Key) room.Invite {
	return room.Invite{
		Command: cleanText(i.Command), SSHCommand: cleanText(i.SSHCommand), Code: joincode.Parse(string(i.Code)),
		Kind: getRoomKind(i.Code), HostKeyFingerprint: string(serverKey),
	}
}

// keyProof binds a long-term key to the two DTLS certificates of one connection, so that it is
// useless to a man in the middle. Both fields are in SSH wire format.
type keyProof struct {
	PublicKey []byte `cbor:"1,keyasint"`
	Signature []byte `cbor:"2,keyasint"`
}

// formatProofMessage returns what signer signs. Its label keeps the signature from being valid in SSH itself.
func formatProofMessage(signer, verifier transport.Fingerprint) []byte {
	return slices.Concat([]byte("tanks key proof"), signer[:], verifier[:])
}

func signProof(key ssh.Signer, signer, verifier transport.Fingerprint) (*keyProof, error) {
	signature, err := key.Sign(rand.Reader, formatProofMessage(signer, verifier))
	if err != nil {
		return nil, err
	}
	return &keyProof{key.PublicKey().Marshal(), ssh.Marshal(signature)}, nil
}

// verifyProof returns the proven key, or nil.
func verifyProof(proof *keyProof, signer, verifier transport.Fingerprint) ssh.PublicKey {
	if proof == nil {
		return nil
	}
	var signature ssh.Signature
	key, err := ssh.ParsePublicKey(proof.PublicKey)
	if err != nil || ssh.Unmarshal(proof.Signature, &signature) != nil || key.Verify(formatProofMessage(signer, verifier), &signature) != nil {
		return nil
	}
	return key
}

func isFragment(datagram []byte) bool { return bytes.HasPrefix(datagram, fragmentPrefix[:]) }

// encodeFragments returns the datagrams of message, a call or a reply.
func encodeFragments[M call | reply](id callID, message M) (datagrams [][]byte) {
	chunks := slices.Collect(slices.Chunk(lockstep.Marshal(message), fragmentSize))
	for index, chunk := range chunks {
		header := append(binary.BigEndian.AppendUint32(fragmentPrefix[:], uint32(id)), byte(index), byte(len(chunks)))
		datagrams = append(datagrams, slices.Concat(header, chunk))
	}
	return datagrams
}

type fragment struct {
	id           callID
	index, count int
	data         []byte
}

func decodeFragment(datagram []byte, maxCount int) (f fragment, ok bool) {
	if len(datagram) <= fragmentHeaderSize {
		return f, false
	}
	header := datagram[len(fragmentPrefix):]
	f = fragment{callID(binary.BigEndian.Uint32(header)), int(header[4]), int(header[5]), datagram[fragmentHeaderSize:]}
	return f, f.index < f.count && f.count <= maxCount
}

// reassembler collects the fragments of one message, across retransmissions.
type reassembler struct {
	id     callID
	chunks [][]byte
}

// addFragment returns the message once it is complete. A fragment of another message restarts it.
func (r *reassembler) addFragment(f fragment) []byte {
	if f.id != r.id || f.count != len(r.chunks) {
		r.id, r.chunks = f.id, make([][]byte, f.count)
	}
	if r.chunks[f.index] = f.data; slices.ContainsFunc(r.chunks, func(chunk []byte) bool { return chunk == nil }) {
		return nil
	}
	defer func() { r.chunks = nil }()
	return slices.Concat(r.chunks...)
}
