package transport

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"io"
	"time"

	"github.com/pion/dtls/v2"
	"github.com/pion/logging"

	"tanks/transport/internal/dtlsfilter"
)

// Fingerprint is the SHA-256 hash of an endpoint's certificate. It identifies the endpoint
// until its process exits.
type Fingerprint [32]byte

// String returns the first 4 bytes in hexadecimal, for logs.
func (f Fingerprint) String() string { return hex.EncodeToString(f[:4]) }

func computeFingerprint(certificate []byte) Fingerprint { return sha256.Sum256(certificate) }

// retransmitInterval applies to unanswered handshake and authentication messages. With pion's
// default of 1 s, each lost datagram would cause a noticeable delay.
const retransmitInterval = 100 * time.Millisecond

// newDTLSConfig generates a self-signed certificate, and returns its configuration and fingerprint.
func newDTLSConfig() (*dtls.Config, Fingerprint, error) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, Fingerprint{}, err
	}
	// DTLS 1.2 sends certificates in cleartext, so this one holds only the public key.
	template := &x509.Certificate{}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, &private.PublicKey, private)
	if err != nil {
		return nil, Fingerprint{}, err
	}
	return &dtls.Config{
		Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}},
		// One suite only: pion's PSK and CBC code panics on crafted input.
		CipherSuites:         []dtls.CipherSuiteID{dtls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256},
		SignatureSchemes:     []tls.SignatureScheme{tls.ECDSAWithP256AndSHA256},
		ExtendedMasterSecret: dtls.RequireExtendedMasterSecret,
		ClientAuth:           dtls.RequireAnyClientCert,
		// There is no chain to verify: the join code or a pinned fingerprint authenticates the peer.
		InsecureSkipVerify: true,
		FlightInterval:     retransmitInterval,
		MTU:                dtlsfilter.MaxDatagramSize,
		// By default pion logs to standard output, which is the game's screen.
		LoggerFactory: &logging.DefaultLoggerFactory{Writer: io.Discard},
	}, computeFingerprint(certificate), nil
}
