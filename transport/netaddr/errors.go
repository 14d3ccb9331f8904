package netaddr

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
)

// The causes of an [AddressError].
var (
	ErrSyntax      = errors.New("not of the form HOST, HOST:PORT or [IPv6]:PORT")
	ErrInvalidPort = errors.New("port is not a number from 0 to 65535")
	ErrZeroPort    = errors.New("port 0 cannot be dialed")
	ErrInvalidIPv4 = errors.New("numeric host is not an IPv4 address")
)

// AddressError is an address that cannot be parsed. Do not log Input, which may be a
// join code that was typed in the wrong place.
type AddressError struct {
	Input string
	Err   error
}

func (e *AddressError) Error() string { return fmt.Sprintf("address %q: %v", e.Input, e.Err) }
func (e *AddressError) Unwrap() error { return e.Err }

// LookupError is a host name that cannot be resolved.
type LookupError struct {
	Host string
	Err  error
}

func (e *LookupError) Error() string { return fmt.Sprintf("resolve %q: %v", e.Host, e.Err) }
func (e *LookupError) Unwrap() error { return e.Err }

// LogValue omits the host name, which may be a join code that was typed in the wrong place.
func (e *LookupError) LogValue() slog.Value {
	if dnsErr, ok := errors.AsType[*net.DNSError](e.Err); ok {
		return slog.GroupValue(slog.String("cause", dnsErr.Err), slog.String("server", dnsErr.Server))
	}
	return slog.GroupValue(slog.String("cause", e.Err.Error()))
}

// ListenError is a failure to bind Addr.
type ListenError struct {
	Network string // "udp" or "tcp"
	Addr    netip.AddrPort
	Err     error
}

func (e *ListenError) Error() string { return e.Err.Error() } // package net names the network and the address
func (e *ListenError) Unwrap() error { return e.Err }
