package dtlsfilter

import (
	"github.com/pion/dtls/v2/pkg/protocol"
	"github.com/pion/dtls/v2/pkg/protocol/handshake"
	"github.com/pion/dtls/v2/pkg/protocol/recordlayer"
)

// ClientHello holds the fields needed to route a ClientHello and to reply without state.
type ClientHello struct {
	recordSequence uint64
	Random         ClientRandom
	Cookie         []byte
}

// ClientRandom identifies one handshake attempt of a client.
type ClientRandom [handshake.RandomLength]byte

// ParseClientHello parses a datagram of KindClientHello or KindCookieHello.
func ParseClientHello(datagram []byte) (ClientHello, bool) {
	var header recordlayer.Header
	var message handshake.MessageClientHello
	if header.Unmarshal(datagram) != nil || message.Unmarshal(datagram[recordlayer.HeaderSize+handshake.HeaderLength:]) != nil {
		return ClientHello{}, false
	}
	return ClientHello{header.SequenceNumber, message.Random.MarshalFixed(), message.Cookie}, true
}

// EncodeReply returns a record with the sequence number of h, as RFC 6347, section 4.2.1,
// requires of a stateless server.
func (h ClientHello) EncodeReply(content protocol.Content) []byte {
	record := recordlayer.RecordLayer{Header: recordlayer.Header{Version: protocol.Version1_2, SequenceNumber: h.recordSequence}, Content: content}
	datagram, _ := record.Marshal() // fails only for oversized content
	return datagram
}
