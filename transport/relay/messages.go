// Package relay is the rendezvous and relay protocol of `tanks serve`.
//
// A [Server] keeps rooms in memory, reports each client's public address, and
// copies opaque payloads between the clients of one room. It is untrusted: the
// payloads are DTLS records, and nothing derived from a join code reaches it.
//
//	client                         server
//	request             ->                     no valid cookie yet
//	                    <-         challenge   a cookie for the source address
//	request, cookie     ->                     create a room, join it, or register as a member
//	                    <-         response
//	data for peer B     ->         data from peer A -> B
//
// [Server] and [Client] own no socket, goroutine or clock. [Service] runs a
// Server on a socket, and package pathmux runs a Client.
package relay

import (
	"encoding/binary"
	"net/netip"
)

// DefaultPort is the UDP port of a server.
const DefaultPort = 8266

// PeerID identifies a client within a room. Zero is no peer.
type PeerID uint64

// RoomNumber identifies a room on one server. Zero is no room.
type RoomNumber uint32

// Token proves membership of a room: 16 random bytes, then their MAC under the
// server's [PasswordKey]. A restarted server can therefore verify it.
type Token [32]byte

// Ticket is what a member needs to register, and to reclaim its room after a restart.
type Ticket struct {
	Room  RoomNumber `cbor:"1,keyasint"`
	Token Token      `cbor:"2,keyasint"`
}

// sessionID is a client's random secret. Every message carries it, so an
// off-path sender can forge none, and a session survives a change of address.
type sessionID uint64

// mac is a truncated HMAC-SHA256.
type mac [16]byte

// messageType is the first byte of a datagram. DTLS uses 20 to 63 (RFC 7983).
type messageType uint8

const (
	typeRequest      messageType = 0xa0 + iota // client to server
	typeOutboundData                           // client to server
	typeLeave                                  // client to server: a header alone
	typeChallenge                              // server to client
	typeResponse                               // server to client
	typeInboundData                            // server to client
)

// IsMessage reports whether datagram belongs to this protocol.
func IsMessage(datagram []byte) bool { return len(datagram) > 0 && datagram[0]&0xf0 == 0xa0 }

const protocolVersion = 1

type operation uint8

const (
	operationCreate   operation = iota + 1 // create a room and become its first member
	operationJoin                          // become a newcomer, linked to one member
	operationRegister                      // become or remain a member
)

type statusCode uint8

const (
	statusOK statusCode = iota
	statusVersionMismatch
	statusUnknownRoom
	statusEmptyRoom
	statusWrongPassword
	statusInvalidToken
	statusSourceLimit
	statusFull
	statusBusy // the client should retry
)

// All messages have a fixed big-endian layout. The header, request.Version and
// response.Status keep their offsets in every protocol version.

type header struct {
	Type    messageType
	Session sessionID
}

type request struct {
	Header    header
	Version   uint8
	Operation operation
	Cookie    mac
	Peer      PeerID
	Ticket    Ticket  // Room for operationJoin; both fields for operationRegister
	Proof     mac     // of the password, for operationCreate
	_         [9]byte // makes a request longer than a response
}

// challenge asks the client for a request with Cookie. It answers a message from
// an unverified address, and also polls the members of a room for a newcomer.
type challenge struct {
	Header header
	Cookie mac
}

type response struct {
	Header       header
	Status       statusCode
	Operation    operation
	Ticket       Ticket // for a member
	EntryPeer    PeerID // for a newcomer
	ObservedIP   [16]byte
	ObservedPort uint16
}

func (r *response) getObservedAddr() netip.AddrPort {
	return netip.AddrPortFrom(netip.AddrFrom16(r.ObservedIP).Unmap(), r.ObservedPort)
}

const (
	headerSize = 1 + 8
	// dataHeaderSize covers a header and a PeerID: the destination of outbound
	// data, or the source of inbound data. The payload follows.
	dataHeaderSize = headerSize + 8
	// MaxPayloadSize keeps a data message within the minimum IPv6 MTU.
	MaxPayloadSize = 1200
)

type message interface {
	header | request | challenge | response
}

func encodeMessage[M message](m M) []byte {
	data, _ := binary.Append(nil, binary.BigEndian, &m) // every message has a fixed size
	return data
}

// decodeMessage ignores trailing bytes, which a later version may add.
func decodeMessage[M message](datagram []byte) (m M, ok bool) {
	_, err := binary.Decode(datagram, binary.BigEndian, &m)
	return m, err == nil
}

// decodeHeader is decodeMessage[header] without reflection, for the data path.
func decodeHeader(datagram []byte) (h header, ok bool) {
	if len(datagram) < headerSize {
		return header{}, false
	}
	return header{messageType(datagram[0]), sessionID(binary.BigEndian.Uint64(datagram[1:]))}, true
}

func appendDataHeader(buffer []byte, h header, peer PeerID) []byte {
	buffer = binary.BigEndian.AppendUint64(append(buffer, byte(h.Type)), uint64(h.Session))
	return binary.BigEndian.AppendUint64(buffer, uint64(peer))
}

func decodeData(datagram []byte) (peer PeerID, payload []byte, ok bool) {
	if len(datagram) <= dataHeaderSize || len(datagram) > dataHeaderSize+MaxPayloadSize {
		return 0, nil, false
	}
	return PeerID(binary.BigEndian.Uint64(datagram[headerSize:])), datagram[dataHeaderSize:], true
}
