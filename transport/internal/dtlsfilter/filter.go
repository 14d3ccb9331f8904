// Package dtlsfilter classifies DTLS 1.2 datagrams before pion parses them.
//
// pion acts on unauthenticated records: one forged alert closes a connection, and one
// forged ChangeCipherSpec stalls it. So the caller passes it only the record layouts
// that a valid peer sends, each in the state that expects it. The certificates are
// small, so every flight is one datagram.
package dtlsfilter

import (
	"encoding/binary"
	"slices"

	"github.com/pion/dtls/v2/pkg/protocol"
	"github.com/pion/dtls/v2/pkg/protocol/handshake"
	"github.com/pion/dtls/v2/pkg/protocol/recordlayer"
)

const (
	// MaxDatagramSize avoids fragmentation on every IPv6 path and on most tunnels.
	MaxDatagramSize = 1200
	// RecordOverhead is the size of the DTLS header, explicit nonce and GCM tag.
	RecordOverhead = 13 + 8 + 16
)

// DatagramKind classifies a datagram by its cleartext record headers.
type DatagramKind uint8

const (
	KindInvalid            DatagramKind = iota
	KindClientHello                     // client: the initial ClientHello
	KindHelloVerifyRequest              // server: requests a cookie
	KindCookieHello                     // client: ClientHello with the cookie
	KindServerFlight                    // server: certificate and key share
	KindClientFlight                    // client: certificate, key share and Finished
	KindServerFinished                  // server: Finished
	KindCleartextAlert                  // either side: aborts a handshake
	KindEncrypted                       // either side: an encrypted payload or alert
)

// recordInfo holds the header fields by which a record is classified.
type recordInfo struct {
	contentType protocol.ContentType
	epoch       uint16
	// Set only for a cleartext handshake record:
	messageType     handshake.Type
	messageSequence uint16
}

func newHandshakeInfo(message handshake.Type, sequence uint16) recordInfo {
	return recordInfo{protocol.ContentTypeHandshake, 0, message, sequence}
}

var (
	changeCipherSpec = recordInfo{contentType: protocol.ContentTypeChangeCipherSpec}
	finished         = recordInfo{contentType: protocol.ContentTypeHandshake, epoch: 1}
)

const maxRecordCount = 5

var allowedLayouts = []struct {
	shape DatagramKind
	parts []recordInfo
}{
	{KindEncrypted, []recordInfo{{contentType: protocol.ContentTypeApplicationData, epoch: 1}}},
	{KindEncrypted, []recordInfo{{contentType: protocol.ContentTypeAlert, epoch: 1}}},
	{KindCleartextAlert, []recordInfo{{contentType: protocol.ContentTypeAlert}}},
	{KindClientHello, []recordInfo{newHandshakeInfo(handshake.TypeClientHello, 0)}},
	{KindHelloVerifyRequest, []recordInfo{newHandshakeInfo(handshake.TypeHelloVerifyRequest, 0)}},
	{KindCookieHello, []recordInfo{newHandshakeInfo(handshake.TypeClientHello, 1)}},
	{KindServerFlight, []recordInfo{
		newHandshakeInfo(handshake.TypeServerHello, 1),
		newHandshakeInfo(handshake.TypeCertificate, 2),
		newHandshakeInfo(handshake.TypeServerKeyExchange, 3),
		newHandshakeInfo(handshake.TypeCertificateRequest, 4),
		newHandshakeInfo(handshake.TypeServerHelloDone, 5),
	}},
	{KindClientFlight, []recordInfo{
		newHandshakeInfo(handshake.TypeCertificate, 2),
		newHandshakeInfo(handshake.TypeClientKeyExchange, 3),
		newHandshakeInfo(handshake.TypeCertificateVerify, 4),
		changeCipherSpec, finished,
	}},
	// The same two flights, after no cookie exchange.
	{KindServerFlight, []recordInfo{
		newHandshakeInfo(handshake.TypeServerHello, 0),
		newHandshakeInfo(handshake.TypeCertificate, 1),
		newHandshakeInfo(handshake.TypeServerKeyExchange, 2),
		newHandshakeInfo(handshake.TypeCertificateRequest, 3),
		newHandshakeInfo(handshake.TypeServerHelloDone, 4),
	}},
	{KindClientFlight, []recordInfo{
		newHandshakeInfo(handshake.TypeCertificate, 1),
		newHandshakeInfo(handshake.TypeClientKeyExchange, 2),
		newHandshakeInfo(handshake.TypeCertificateVerify, 3),
		changeCipherSpec, finished,
	}},
	{KindServerFinished, []recordInfo{changeCipherSpec, finished}},
}

// ClassifyDatagram returns the kind of datagram and its last record. It does not allocate,
// because it runs on every datagram that reaches the port.
func ClassifyDatagram(datagram []byte) (DatagramKind, []byte) {
	if len(datagram) > MaxDatagramSize {
		return KindInvalid, nil
	}
	records := make([]recordInfo, 0, maxRecordCount)
	var record []byte
	for len(datagram) > 0 {
		if len(datagram) < recordlayer.HeaderSize || len(records) == maxRecordCount {
			return KindInvalid, nil
		}
		size := recordlayer.HeaderSize + int(binary.BigEndian.Uint16(datagram[recordlayer.HeaderSize-2:]))
		if size > len(datagram) {
			return KindInvalid, nil
		}
		record, datagram = datagram[:size], datagram[size:]
		p, ok := parseRecord(record)
		if !ok {
			return KindInvalid, nil
		}
		records = append(records, p)
	}
	for _, layout := range allowedLayouts {
		if slices.Equal(records, layout.parts) {
			return layout.shape, record
		}
	}
	return KindInvalid, nil
}

// parseRecord returns false for a record that is malformed, truncated or fragmented.
func parseRecord(record []byte) (recordInfo, bool) {
	var header recordlayer.Header
	if header.Unmarshal(record) != nil {
		return recordInfo{}, false
	}
	body := record[recordlayer.HeaderSize:]
	switch {
	case header.Epoch != 0:
		return recordInfo{contentType: header.ContentType, epoch: header.Epoch}, len(record) >= RecordOverhead
	case header.ContentType != protocol.ContentTypeHandshake:
		return recordInfo{contentType: header.ContentType}, true
	}
	var message handshake.Header
	if message.Unmarshal(body) != nil {
		return recordInfo{}, false
	}
	isUnfragmented := message.FragmentOffset == 0 && message.FragmentLength == message.Length &&
		int(message.Length) == len(body)-handshake.HeaderLength
	return newHandshakeInfo(message.Type, message.MessageSequence), isUnfragmented
}
