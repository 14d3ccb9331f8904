package transport

import (
	"net/netip"
	"slices"

	"tanks/transport/netaddr"
	"tanks/transport/netaddr/netif"
)

// GatherHostCandidates returns the addresses at which the endpoint now accepts new peers,
// the most likely to be reachable first. There is always at least one.
func (e *Endpoint) GatherHostCandidates() []netip.AddrPort {
	return netaddr.GatherHostCandidates(e.GetLocalAddr(), e.ListLocalAddresses)
}

// ListLocalAddresses returns the interface addresses, other than loopback, at
// which the endpoint now accepts new peers.
func (e *Endpoint) ListLocalAddresses() []netif.Address {
	bound, joinedNetwork := e.GetLocalAddr().Addr(), e.joinedNetwork.Load()
	return slices.DeleteFunc(netif.ListAddresses(), func(a netif.Address) bool {
		return !bound.IsUnspecified() && a.Addr() != bound.WithZone("") || joinedNetwork != nil && !joinedNetwork.Contains(a)
	})
}

// restrictToNetworkOf limits new peers to the network of the route to remote.
// The socket stays bound to every interface, so pinned peers survive roaming.
// A socket bound to one address is already limited to its network.
func (e *Endpoint) restrictToNetworkOf(remote netip.Addr) {
	if e.GetLocalAddr().Addr().IsUnspecified() {
		e.joinedNetwork.Store(new(netif.FindNetwork(remote)))
	}
}

// acceptsNewPeerAt checks the reverse path. The destination address of a packet
// is no evidence, since most systems accept any local address on any interface;
// but a handshake completes only if the replies reach remote.
func (e *Endpoint) acceptsNewPeerAt(remote netip.Addr) bool {
	joinedNetwork := e.joinedNetwork.Load()
	return joinedNetwork == nil || remote.IsLoopback() || joinedNetwork.HasRouteTo(remote)
}
