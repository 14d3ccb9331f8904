// Package portmap asks the default gateway to forward a UDP port, by PCP,
// NAT-PMP or UPnP-IGD. It sends nothing to any other host.
package portmap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/jackpal/gateway"
)

// The reasons why there is no public address.
var (
	ErrNoGateway   = errors.New("no default gateway")
	ErrUnsupported = errors.New("the router does not answer UPnP, NAT-PMP or PCP")
	ErrRefused     = errors.New("the router refused to map the port")
	// ErrDoubleNAT comes with a mapping, which works only within the outer network.
	ErrDoubleNAT = errors.New("the router is itself behind a NAT")
)

const (
	// leaseTime is how long a mapping outlives a crash.
	leaseTime = 10 * time.Minute
	// maxRenewInterval bounds how long a router's restart or new address goes unnoticed.
	maxRenewInterval = time.Minute
	minRenewInterval = time.Second
	requestTimeout   = 3 * time.Second
	// removeTimeout bounds the delay at exit.
	removeTimeout = time.Second
)

// Status is the outcome of an attempt to create or renew the mapping.
type Status struct {
	ExternalAddr netip.AddrPort
	// Protocol is "PCP", "NAT-PMP" or "UPnP" if ExternalAddr is valid.
	Protocol string
	Err      error
}

// IsPublic reports whether ip is reachable from the internet.
func IsPublic(ip netip.Addr) bool {
	return ip.IsGlobalUnicast() && !ip.IsPrivate() && !sharedAddressSpace.Contains(ip) && !dsLiteAddressSpace.Contains(ip)
}

var (
	sharedAddressSpace = netip.MustParsePrefix("100.64.0.0/10") // RFC 6598
	dsLiteAddressSpace = netip.MustParsePrefix("192.0.0.0/29")  // RFC 7335
)

type lease struct {
	externalAddr netip.AddrPort
	lifetime     time.Duration
}

// client speaks one protocol to one gateway, about one port.
type client interface {
	getName() string
	// discoverService reports whether the gateway supports the protocol. It changes nothing there.
	discoverService(ctx context.Context) error
	// requestMapping creates or renews the mapping.
	requestMapping(ctx context.Context) (lease, error)
	removeMapping(ctx context.Context) error
}

type mapper struct {
	report func(Status)
	logger *slog.Logger
}

// Run keeps the port of a socket bound to local mapped until ctx ends, and then
// removes the mapping. It calls report after each attempt. logger may be nil.
func Run(ctx context.Context, local netip.AddrPort, report func(Status), logger *slog.Logger) {
	m := mapper{report, cmp.Or(logger, slog.New(slog.DiscardHandler))}
	m.runAttempts(ctx, func() ([]client, error) { return createDefaultClients(local) })
}

func createDefaultClients(local netip.AddrPort) ([]client, error) {
	if local.Addr().IsLoopback() || local.Addr().Is6() && !local.Addr().IsUnspecified() {
		return nil, fmt.Errorf("%w for a socket bound to %s", ErrNoGateway, local.Addr())
	}
	ip, err := gateway.DiscoverGateway()
	gatewayIP, _ := netip.AddrFromSlice(ip)
	if gatewayIP = gatewayIP.Unmap(); err != nil || gatewayIP.IsUnspecified() {
		return nil, ErrNoGateway
	}
	const pmpPort, ssdpPort = 5351, 1900
	pmpAddr := netip.AddrPortFrom(gatewayIP, pmpPort)
	conn, err := net.DialUDP("udp4", nil, net.UDPAddrFromAddrPort(pmpAddr)) // a route lookup: it sends nothing
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoGateway, err)
	}
	defer conn.Close()
	source := conn.LocalAddr().(*net.UDPAddr).AddrPort().Addr().Unmap()
	if !local.Addr().IsUnspecified() && local.Addr() != source {
		return nil, fmt.Errorf("%w for a socket bound to %s", ErrNoGateway, local.Addr())
	}
	local = netip.AddrPortFrom(source, local.Port())
	return []client{
		newPCPClient(local, pmpAddr),
		&pmpClient{local: local, server: pmpAddr},
		// Many routers answer only a multicast search.
		newUPnPClient(local, netip.AddrPortFrom(gatewayIP, ssdpPort), ssdpMulticastAddr),
	}, nil
}

func (m mapper) runAttempts(ctx context.Context, createClients func() ([]client, error)) {
	for ctx.Err() == nil {
		clients, err := createClients()
		if err == nil {
			err = m.runClients(ctx, clients)
		}
		if err != nil && ctx.Err() == nil {
			m.logger.Info("port mapping failed", "error", err)
			m.report(Status{Err: err})
			sleepContext(ctx, maxRenewInterval)
		}
	}
}

// runClients discovers all protocols in parallel, and maps with the first that
// works, so that the router holds one mapping. It returns nil once that is lost.
func (m mapper) runClients(ctx context.Context, clients []client) error {
	discovered := make(chan client, len(clients)) // nil for each failure
	var discoveries sync.WaitGroup
	defer discoveries.Wait()
	discoveryCtx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	for _, c := range clients {
		discoveries.Go(func() {
			if err := c.discoverService(discoveryCtx); err != nil {
				m.logger.Debug("port mapping protocol unavailable", "protocol", c.getName(), "error", err)
				c = nil
			}
			discovered <- c
		})
	}
	failure := ErrUnsupported
	for range clients {
		if c := <-discovered; c != nil && ctx.Err() == nil {
			err := m.maintainMapping(ctx, c)
			if err == nil {
				return nil
			}
			failure = fmt.Errorf("%w: %s: %w", ErrRefused, c.getName(), err)
		}
	}
	return failure
}

// maintainMapping returns an error only if the first request fails.
func (m mapper) maintainMapping(ctx context.Context, c client) error {
	// This also covers a request that is cancelled after the router has applied it.
	defer func() {
		if ctx.Err() != nil {
			removeCtx, cancel := context.WithTimeout(context.Background(), removeTimeout)
			defer cancel()
			if err := c.removeMapping(removeCtx); err != nil {
				m.logger.Warn("port mapping not removed", "protocol", c.getName(), "error", err)
			}
		}
	}()
	for isRenewal := false; ctx.Err() == nil; isRenewal = true {
		requestCtx, cancel := context.WithTimeout(ctx, requestTimeout)
		granted, err := c.requestMapping(requestCtx)
		cancel()
		if err != nil && isRenewal {
			m.logger.Warn("port mapping not renewed", "protocol", c.getName(), "error", err)
			return nil
		} else if err != nil {
			return err
		}
		status := Status{ExternalAddr: granted.externalAddr, Protocol: c.getName()}
		if ip := granted.externalAddr.Addr(); !IsPublic(ip) {
			status.Err = fmt.Errorf("%w: its external address is %s", ErrDoubleNAT, ip)
		}
		m.logger.Debug("port mapped", "address", status.ExternalAddr, "protocol", status.Protocol)
		m.report(status)
		sleepContext(ctx, min(max(granted.lifetime/2, minRenewInterval), maxRenewInterval))
	}
	return nil
}

func sleepContext(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
}

// exchangeDatagrams sends request from localIP to each of destinations, with
// exponential backoff, until acceptResponse accepts a datagram from the IP address of the first.
func exchangeDatagrams(ctx context.Context, localIP netip.Addr, request []byte, acceptResponse func([]byte) bool, destinations ...netip.AddrPort) error {
	conn, err := net.ListenUDP("udp4", net.UDPAddrFromAddrPort(netip.AddrPortFrom(localIP, 0)))
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	buffer := make([]byte, 2048)
	for interval := 250 * time.Millisecond; ctx.Err() == nil; interval *= 2 {
		for _, destination := range destinations {
			conn.WriteToUDPAddrPort(request, destination) // a failure is equivalent to packet loss
		}
		deadline := time.Now().Add(interval)
		conn.SetReadDeadline(deadline)
		for ctx.Err() == nil && time.Now().Before(deadline) {
			size, from, err := conn.ReadFromUDPAddrPort(buffer)
			if err == nil && from.Addr() == destinations[0].Addr() && acceptResponse(buffer[:size]) {
				return nil
			}
		}
	}
	return fmt.Errorf("no response from %s: %w", destinations[0], ctx.Err())
}
