// Package netif reads this machine's interface addresses and routes. It caches
// nothing, because both change while a program runs.
package netif

import (
	"cmp"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"
)

// PollInterval is how often callers check for address changes. The standard
// library has no change notification.
const PollInterval = time.Second

// Address is an IP address of a running interface.
type Address struct {
	// Prefix holds the address, without a zone, and the length of its subnet.
	netip.Prefix
	InterfaceName  string
	InterfaceIndex int
	Flags          net.Flags
}

// ListAddresses returns the addresses of all running interfaces except loopback
// addresses. An interface that cannot be read is omitted.
func ListAddresses() []Address {
	var addresses []Address
	interfaces, _ := net.Interfaces()
	for _, iface := range interfaces {
		if iface.Flags&net.FlagRunning == 0 {
			continue
		}
		addrs, _ := iface.Addrs()
		for _, addr := range addrs {
			if prefix, err := netip.ParsePrefix(addr.String()); err == nil && !prefix.Addr().IsLoopback() {
				addresses = append(addresses, Address{prefix, iface.Name, iface.Index, iface.Flags})
			}
		}
	}
	return addresses
}

// findSourceAddr returns the local address, without a zone, that the routing
// table selects for destination, or the zero Addr if there is no route.
// Connecting a UDP socket sends no packet.
func findSourceAddr(destination netip.Addr) netip.Addr {
	const discardPort = 9
	conn, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(netip.AddrPortFrom(destination, discardPort)))
	if err != nil {
		return netip.Addr{}
	}
	defer conn.Close()
	return conn.LocalAddr().(*net.UDPAddr).AddrPort().Addr().Unmap().WithZone("")
}

// FindDefaultSourceAddrs returns the source addresses of the IPv4 and IPv6
// default routes, which are the only routes to documentation addresses.
func FindDefaultSourceAddrs() []netip.Addr {
	return []netip.Addr{
		findSourceAddr(netip.MustParseAddr("198.51.100.1")), // RFC 5737
		findSourceAddr(netip.MustParseAddr("3fff::1")),      // RFC 9637
	}
}

// Interface name prefixes, in lower case.
var (
	// bridgeNames lead only to containers and virtual machines.
	bridgeNames = []string{"docker", "br-", "veth", "virbr", "lxc", "lxd", "incus", "cni", "podman", "flannel", "vmnet", "vmware", "vbox", "virtualbox", "bridge"}
	// vpnNames are VPN adapters that may lack net.FlagPointToPoint.
	vpnNames = []string{"zt", "zerotier", "feth", "tap", "tun", "tailscale", "ham"}
)

// addressClass is lower the more likely it is that another player shares the network.
type addressClass int

const (
	classDefaultRoute addressClass = iota
	classLAN
	classVPN // also with the default route: a full tunnel does not lead to other players
	classLinkLocal
	classBridge
)

func (a Address) getAddressClass(hasDefaultRoute bool) addressClass {
	hasNamePrefix := func(prefix string) bool { return strings.HasPrefix(strings.ToLower(a.InterfaceName), prefix) }
	switch {
	case a.Flags&net.FlagPointToPoint != 0 || slices.ContainsFunc(vpnNames, hasNamePrefix):
		return classVPN
	case !hasDefaultRoute && slices.ContainsFunc(bridgeNames, hasNamePrefix):
		return classBridge
	case a.Addr().IsLinkLocalUnicast():
		return classLinkLocal
	case hasDefaultRoute:
		return classDefaultRoute
	}
	return classLAN
}

// RankAddresses returns the addresses that another machine can dial, sorted by
// class, then IPv4 first, then members of defaultSources first.
func RankAddresses(addresses []Address, defaultSources []netip.Addr) []netip.Addr {
	hasDefaultRoute := make(map[string]bool)
	sourcePriority := make(map[netip.Addr]int)
	for _, a := range addresses {
		if slices.Contains(defaultSources, a.Addr()) {
			hasDefaultRoute[a.InterfaceName], sourcePriority[a.Addr()] = true, 1
		}
	}
	var ranked []netip.Addr
	for _, a := range slices.SortedStableFunc(slices.Values(addresses), func(a, b Address) int {
		return cmp.Or(
			cmp.Compare(a.getAddressClass(hasDefaultRoute[a.InterfaceName]), b.getAddressClass(hasDefaultRoute[b.InterfaceName])),
			a.Addr().BitLen()-b.Addr().BitLen(),
			sourcePriority[b.Addr()]-sourcePriority[a.Addr()])
	}) {
		if !isLinkLocalIPv6(a.Addr()) { // it needs a zone that only the other machine knows
			ranked = append(ranked, a.Addr())
		}
	}
	return ranked
}

func isLinkLocalIPv6(addr netip.Addr) bool { return addr.Is6() && addr.IsLinkLocalUnicast() }
