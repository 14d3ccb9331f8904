package netif

import (
	"net/netip"
	"slices"
	"strconv"
)

// Network is one subnet on one interface. It outlasts a change of address
// within the subnet, but not a move of the interface to another subnet.
// The zero Network contains no address.
type Network struct {
	interfaceName string
	subnet        netip.Prefix
}

// FindNetwork returns the network of the route to destination, or the zero
// Network if there is no route or it is through loopback.
func FindNetwork(destination netip.Addr) Network {
	source := findRouteSource(destination)
	return Network{source.InterfaceName, source.Masked()}
}

// findRouteSource is findSourceAddr with the interface. The zone of
// destination, if any, is an interface name or index.
func findRouteSource(destination netip.Addr) Address {
	source := findSourceAddr(destination)
	for _, a := range ListAddresses() {
		if a.Addr() == source && slices.Contains([]string{"", a.InterfaceName, strconv.Itoa(a.InterfaceIndex)}, destination.Zone()) {
			return a
		}
	}
	return Address{}
}

// Contains reports whether a is in n. A link-local IPv6 subnet identifies only
// the link and cannot appear in an invite, so it includes the link's IPv4 addresses.
func (n Network) Contains(a Address) bool {
	return a.InterfaceName == n.interfaceName && (n.subnet.Contains(a.Addr()) || isLinkLocalIPv6(n.subnet.Addr()) && a.Addr().Is4())
}

// HasRouteTo reports whether packets to destination leave through n.
func (n Network) HasRouteTo(destination netip.Addr) bool {
	return n.Contains(findRouteSource(destination))
}
