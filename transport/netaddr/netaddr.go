// Package netaddr parses, resolves, formats and ranks the addresses that users enter and see.
package netaddr

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"tanks/transport/internal/mdns"
)

// DefaultPort is the UDP port of a host whose address names none.
const DefaultPort = 8265

// lookupTimeout lets an unresponsive name server be reported within 5 s.
const lookupTimeout = 4 * time.Second

// Resolve returns the addresses of input, IPv4 first. input is a host name, an IPv4 address or
// an IPv6 address, with an optional port.
func Resolve(ctx context.Context, input string) ([]netip.AddrPort, error) {
	host, port, err := SplitHostPort(input, DefaultPort)
	if err != nil {
		return nil, err
	}
	if port == 0 {
		return nil, &AddressError{input, ErrZeroPort}
	}
	ips, err := resolveHost(ctx, cmp.Or(host, "localhost"))
	if err != nil {
		return nil, err
	}
	var addrs []netip.AddrPort
	for _, ip := range ips {
		if ip.IsUnspecified() { // a wildcard listen address denotes this machine
			ip = getLoopbackAddr(ip)
		}
		if addr := netip.AddrPortFrom(ip, port); !slices.Contains(addrs, addr) {
			addrs = append(addrs, addr)
		}
	}
	return addrs, nil
}

// FormatAddr returns the shortest text that [Resolve] parses as addr.
func FormatAddr(addr netip.AddrPort) string {
	if addr.Port() == DefaultPort {
		return addr.Addr().String()
	}
	return addr.String()
}

// SplitHostPort splits input into a host, which may be empty, and a port, which defaults to defaultPort.
func SplitHostPort(input string, defaultPort uint16) (string, uint16, error) {
	text := strings.TrimSpace(input)
	unbracketed := text
	if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
		unbracketed = text[1 : len(text)-1]
	}
	if _, err := netip.ParseAddr(unbracketed); err == nil {
		return unbracketed, defaultPort, nil
	}
	if !strings.Contains(text, ":") {
		if text == "" || strings.Trim(text, "0123456789") != "" {
			return text, defaultPort, nil
		}
		text = ":" + text // a port alone
	}
	host, digits, err := net.SplitHostPort(text)
	if err != nil {
		return "", 0, &AddressError{input, ErrSyntax}
	}
	port, err := strconv.ParseUint(digits, 10, 16)
	if err != nil {
		return "", 0, &AddressError{input, ErrInvalidPort}
	}
	return host, uint16(port), nil
}

// resolveHost returns the addresses of a name or IP literal, IPv4 first.
func resolveHost(ctx context.Context, host string) ([]netip.Addr, error) {
	if ip, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{ip.Unmap()}, nil
	}
	if strings.Trim(host, "0123456789.") == "" {
		return nil, &AddressError{host, ErrInvalidIPv4}
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	ips, err := queryResolvers(ctx, host)
	if err != nil {
		return nil, &LookupError{host, err}
	}
	for i := range ips {
		ips[i] = ips[i].Unmap()
	}
	slices.SortStableFunc(ips, func(a, b netip.Addr) int { return a.BitLen() - b.BitLen() })
	return ips, nil
}

// queryResolvers returns the first success of the system resolver and, for a name in .local,
// of mDNS. Without cgo the system resolver lacks mDNS, but it reads the hosts file.
func queryResolvers(ctx context.Context, host string) ([]netip.Addr, error) {
	if !mdns.IsLocalName(host) {
		return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	systemResult := make(chan []netip.Addr, 1)
	go func() {
		ips, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		if systemResult <- ips; err == nil {
			cancel()
		}
	}()
	ips, err := mdns.LookupHost(ctx, host)
	if err != nil {
		if ips = <-systemResult; len(ips) == 0 {
			return nil, err
		}
	}
	return ips, nil
}

func getLoopbackAddr(ip netip.Addr) netip.Addr {
	if ip.Is4() {
		return netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	return netip.IPv6Loopback()
}
