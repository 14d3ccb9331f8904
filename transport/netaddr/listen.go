package netaddr

import (
	"context"
	"errors"
	"net/netip"
	"syscall"
)

// ParseListenAddr parses a listen address. The host defaults to the wildcard, and the port to
// defaultPort.
func ParseListenAddr(input string, defaultPort uint16) (netip.AddrPort, error) {
	host, port, err := SplitHostPort(input, defaultPort)
	if err != nil || host == "" {
		return netip.AddrPortFrom(netip.IPv4Unspecified(), port), err // Go listens on IPv6 too
	}
	ips, err := resolveHost(context.Background(), host)
	if err != nil {
		return netip.AddrPort{}, err
	}
	return netip.AddrPortFrom(ips[0], port), nil
}

// IsAddrInUse reports whether err is EADDRINUSE or its Windows equivalent.
func IsAddrInUse(err error) bool {
	const windowsAddrInUse = syscall.Errno(10048) // WSAEADDRINUSE
	return errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, windowsAddrInUse)
}
