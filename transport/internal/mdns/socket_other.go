//go:build !unix

package mdns

import (
	"net"

	"tanks/transport/netaddr/netif"
)

// listenGroup binds the wildcard address with SO_REUSEADDR, as package net does
// for a multicast address. Windows cannot bind the group address itself.
func listenGroup(local netif.Address) (*net.UDPConn, error) {
	network := "udp6"
	if local.Addr().Is4() {
		network = "udp4"
	}
	return net.ListenUDP(network, net.UDPAddrFromAddrPort(getGroup(local)))
}
