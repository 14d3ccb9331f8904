package pathmux

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"net/netip"

	"github.com/fxamacker/cbor/v2"
	"github.com/pion/dtls/v2/pkg/protocol"
)

// messageType is the first byte of a datagram. DTLS uses 20 to 63, and package relay 0xa0 to 0xaf.
type messageType uint8

const (
	typePing messageType = 0xb0 + iota
	typePong
	typeForwardRequest // then the destination's PeerID and a payload
	typeForwarded      // then the source's PeerID and a payload
)

// isEncryptedRecord distinguishes the records of an established connection from a handshake.
func isEncryptedRecord(datagram []byte) bool {
	const epochEnd = 5
	if len(datagram) < epochEnd {
		return false
	}
	contentType := protocol.ContentType(datagram[0])
	return (contentType == protocol.ContentTypeApplicationData || contentType == protocol.ContentTypeAlert) &&
		binary.BigEndian.Uint16(datagram[epochEnd-2:]) != 0
}

const forwardHeaderSize = 1 + 8

func encodeForward(kind messageType, peer PeerID, payload []byte) []byte {
	data := append(make([]byte, 0, forwardHeaderSize+len(payload)), byte(kind))
	return append(binary.BigEndian.AppendUint64(data, uint64(peer)), payload...)
}

func decodeForward(datagram []byte) (peer PeerID, payload []byte, ok bool) {
	if len(datagram) <= forwardHeaderSize {
		return 0, nil, false
	}
	return PeerID(binary.BigEndian.Uint64(datagram[1:])), datagram[forwardHeaderSize:], true
}

// probeKey authenticates the probes that one peer sends to another. The receiver draws it.
type probeKey [16]byte

// probe is a ping or a pong, in a fixed big-endian layout, followed by its MAC.
type probe struct {
	Type   messageType
	Sender PeerID
	// Nonce is random in a ping, and echoed in its pong.
	Nonce uint64
	// Counter rises with each ping, against replay.
	Counter uint64
	// IsSilent reports that the sender of a ping receives no data from its destination.
	IsSilent bool
}

const probeMACSize = 16

var probeBodySize = binary.Size(probe{})

func (k probeKey) computeMAC(body []byte) []byte {
	hash := hmac.New(sha256.New, k[:])
	hash.Write(body)
	return hash.Sum(nil)[:probeMACSize]
}

func (k probeKey) encodeProbe(p probe) []byte {
	body, _ := binary.Append(nil, binary.BigEndian, &p) // a probe has a fixed size
	return append(body, k.computeMAC(body)...)
}

// decodeProbe does not authenticate: p.Sender selects the key for verifyProbe.
func decodeProbe(datagram []byte) (p probe, ok bool) {
	if len(datagram) != probeBodySize+probeMACSize {
		return probe{}, false
	}
	_, err := binary.Decode(datagram, binary.BigEndian, &p)
	return p, err == nil
}

// verifyProbe requires a datagram that decodeProbe has accepted.
func (k probeKey) verifyProbe(datagram []byte) bool {
	return hmac.Equal(datagram[probeBodySize:], k.computeMAC(datagram[:probeBodySize]))
}

// maxNeighbors keeps a signal within one DTLS record.
const maxNeighbors = 32

// peerInfo is what one peer tells another about itself.
type peerInfo struct {
	Key        probeKey         `cbor:"1,keyasint"`
	Candidates []netip.AddrPort `cbor:"2,keyasint,omitempty"`
	// Neighbors are the members to which the sender can forward, in ascending order.
	Neighbors []PeerID `cbor:"3,keyasint,omitempty"`
	// ObservedAddr is the receiver's address on the sender's direct path to it.
	ObservedAddr netip.AddrPort `cbor:"4,keyasint,omitzero"`
}

// signal travels inside DTLS. It is repeated until its Version is acknowledged.
type signal struct {
	Info       peerInfo `cbor:"1,keyasint"`
	Version    uint64   `cbor:"2,keyasint"`
	AckVersion uint64   `cbor:"3,keyasint,omitempty"`
	NeedsAck   bool     `cbor:"4,keyasint,omitempty"`
}

func encodeSignal(s signal) []byte {
	data, _ := cbor.Marshal(s) // every field type is encodable
	return data
}

func decodeSignal(data []byte) (s signal, ok bool) {
	err := cbor.Unmarshal(data, &s)
	return s, err == nil && s.Info.Key != probeKey{} && len(s.Info.Candidates) <= maxCandidates && len(s.Info.Neighbors) <= maxNeighbors
}
