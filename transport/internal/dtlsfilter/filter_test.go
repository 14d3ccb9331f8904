package dtlsfilter

import (
	"slices"
	"testing"

	"github.com/pion/dtls/v2"
	"github.com/pion/dtls/v2/pkg/protocol"
	"github.com/pion/dtls/v2/pkg/protocol/handshake"
)

// FuzzHandshakeMessage parses body as each allowed cleartext handshake message.
func FuzzHandshakeMessage(f *testing.F) {
	f.Add([]byte{0, 0}) // on which the ECDHE_PSK parsers panic
	f.Add([]byte{3, 0, 29, 1, 9, 4, 3, 0, 1, 9})
	f.Add([]byte{1, 64, 0, 2, 4, 3, 0, 3, 0, 1, 9})
	f.Add(append(make([]byte, 34), 0, 0xc0, 0x2b, 0, 0, 9, 0, 16, 0, 5, 0, 3, 2, 'h', '2'))
	f.Add(append(make([]byte, 34), 0, 0, 0, 2, 0xc0, 0x2b, 1, 0, 0, 8, 0, 10, 0, 4, 0, 2, 0, 29))
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, layout := range allowedLayouts {
			for _, p := range layout.parts {
				if p.contentType == protocol.ContentTypeHandshake && p.epoch == 0 {
					message := handshake.Handshake{KeyExchangeAlgorithm: dtls.CipherSuiteKeyExchangeAlgorithmEcdhe}
					header, _ := (&handshake.Header{Type: p.messageType, Length: uint32(len(body)), FragmentLength: uint32(len(body))}).Marshal()
					message.Unmarshal(slices.Clip(append(header, body...)))
				}
			}
		}
	})
}
