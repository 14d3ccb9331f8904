package server

import (
	"errors"
	"fmt"

	"tanks/transport/server/store"
)

// Reason is why a server refused a request or ended a visit. Its values are sent to clients,
// and label the metrics.
type Reason string

const (
	ErrServerFull      Reason = "visitor limit reached"
	ErrAddressLimit    Reason = "per-address visitor limit reached"
	ErrRateLimit       Reason = "per-address rate limit exceeded"
	ErrBanned          Reason = "banned"
	ErrKicked          Reason = "kicked"
	ErrIdle            Reason = "idle timeout"
	ErrShutdown        Reason = "server is shutting down"
	ErrVisitExpired    Reason = "visit has expired"
	ErrUnknownRoom     Reason = "unknown room"
	ErrRoomFull        Reason = "room member limit reached"
	ErrRoomLimit       Reason = "unlisted room limit reached"
	ErrNameTaken       Reason = "name is taken"
	ErrNotAdmin        Reason = "key is not an admin key"
	ErrDatabase        Reason = "database operation failed"
	ErrInvalidArgument Reason = "invalid argument"
)

func (r Reason) Error() string { return string(r) }

// Error is a Reason with a detail for the visitor, such as an admin's explanation.
type Error struct {
	Reason Reason `cbor:"1,keyasint"`
	Detail string `cbor:"2,keyasint,omitempty"`
}

func (e *Error) Unwrap() error { return e.Reason }

func (e *Error) Error() string {
	if e.Detail == "" {
		return string(e.Reason)
	}
	return string(e.Reason) + ": " + e.Detail
}

func newArgumentError(format string, args ...any) error {
	return &Error{ErrInvalidArgument, fmt.Sprintf(format, args...)}
}

// ConvertError returns the Error or the Reason that err wraps, or nil.
func ConvertError(err error) *Error {
	if detailed, ok := errors.AsType[*Error](err); ok {
		return detailed
	}
	if reason, ok := errors.AsType[Reason](err); ok {
		return &Error{Reason: reason}
	}
	return nil
}

// The failures that a [Client] detects.
var (
	ErrServerTimeout = fmt.Errorf("no response from the server within %v", connectionTimeout)
	ErrInvalidProof  = errors.New("the server's signature does not cover this connection")
)

// DialError is a failure to establish the DTLS connection.
type DialError struct {
	Address string
	Err     error
}

func (e *DialError) Error() string { return fmt.Sprintf("dial server %s: %v", e.Address, e.Err) }
func (e *DialError) Unwrap() error { return e.Err }

// KeyChangedError is a server whose key is not the pinned one.
type KeyChangedError struct {
	Pinned, Presented store.Key
	// Path is the file that holds Pinned.
	Path string
}

func (e *KeyChangedError) Error() string {
	return fmt.Sprintf("server key %s differs from %s, which is pinned in %s", e.Presented, e.Pinned, e.Path)
}
