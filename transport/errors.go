package transport

import (
	"errors"
	"fmt"
	"net/netip"
)

// The causes of a [JoinError].
var (
	ErrNoResponse   = errors.New("no response to the DTLS ClientHello")
	ErrWrongCode    = errors.New("join code verification failed")
	ErrCodeRequired = errors.New("the server requires a join code, and none was given")
	// ErrOpenGame prevents a downgrade, in which a false server claims to need no code.
	ErrOpenGame         = errors.New("a join code was given, but the server has none to prove")
	ErrHandshakeTimeout = errors.New("the server responded, but the handshake timed out")
	ErrSelfConnection   = errors.New("the server has this endpoint's own fingerprint")
)

// JoinError is a failed attempt of [Endpoint.Join].
type JoinError struct {
	Addr netip.AddrPort
	Err  error
}

func (e *JoinError) Error() string { return fmt.Sprintf("join %s: %v", e.Addr, e.Err) }
func (e *JoinError) Unwrap() error { return e.Err }

// VersionError is the cause of a [JoinError] when the two versions differ.
type VersionError struct{ Local, Remote string }

func (e *VersionError) Error() string {
	// Remote is untrusted: %+.40q truncates and escapes it.
	return fmt.Sprintf("remote version %+.40q differs from local version %q", e.Remote, e.Local)
}
