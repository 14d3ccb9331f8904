package netaddr

import (
	"net/netip"

	"tanks/transport/netaddr/netif"
)

// GatherHostCandidates returns the addresses of a socket bound to bound, the most
// likely to be reachable first. For the unspecified address they come from
// listAddresses, or are loopback if it returns none.
func GatherHostCandidates(bound netip.AddrPort, listAddresses func() []netif.Address) []netip.AddrPort {
	if !bound.Addr().IsUnspecified() {
		return []netip.AddrPort{bound}
	}
	var addrs []netip.AddrPort
	for _, ip := range netif.RankAddresses(listAddresses(), netif.FindDefaultSourceAddrs()) {
		addrs = append(addrs, netip.AddrPortFrom(ip, bound.Port()))
	}
	if len(addrs) == 0 {
		return []netip.AddrPort{netip.AddrPortFrom(getLoopbackAddr(netip.IPv4Unspecified()), bound.Port())}
	}
	return addrs
}
