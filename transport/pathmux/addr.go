// Package pathmux is the path layer beneath DTLS. It gives each peer a stable
// virtual address, and moves that peer's datagrams between a direct path, the
// relay server and a forwarding member. DTLS sees no path change, so none needs
// a handshake.
//
// Once DTLS has admitted a peer, the two sides exchange signals inside it: a MAC
// key, candidate addresses, and the members that each reaches directly. A path
// is selected only after an authenticated pong has echoed a nonce over it.
// Datagrams on a direct path carry no header, and a direct path that carries
// traffic is never probed.
//
// The router is a state machine with no socket, goroutine or clock. [Mux] runs it.
package pathmux

import (
	"encoding/binary"
	"net/netip"

	"tanks/transport/internal/udpsock"
	"tanks/transport/relay"
)

// PeerID is the first 8 bytes of a peer's certificate fingerprint.
type PeerID = relay.PeerID

// virtualPrefix is the discard-only block of RFC 6666, which no real host uses.
// One /64 for all peers makes them a single source to the per-source rate limits,
// as it must: a relayed stranger chooses its own PeerID.
var virtualPrefix = netip.MustParsePrefix("100::/64")

// GetVirtualAddr returns the address at which a [Mux] reaches peer on any path.
func GetVirtualAddr(peer PeerID) netip.AddrPort {
	ip := virtualPrefix.Addr().As16()
	binary.BigEndian.PutUint64(ip[8:], uint64(peer))
	return netip.AddrPortFrom(netip.AddrFrom16(ip), 1)
}

// ParseVirtualAddr is the inverse of [GetVirtualAddr].
func ParseVirtualAddr(addr netip.AddrPort) (peer PeerID, isVirtual bool) {
	if !virtualPrefix.Contains(addr.Addr()) {
		return 0, false
	}
	ip := addr.Addr().As16()
	return PeerID(binary.BigEndian.Uint64(ip[8:])), true
}

// Source is the [net.Addr] of a datagram that a [Mux] has read.
type Source struct {
	// Route.Remote is a virtual address if the datagram was relayed or forwarded.
	udpsock.Route
	// Peer is set for an encrypted record from a direct path of that peer. The
	// record may instead belong to a new process at the same address.
	Peer PeerID
}

// maxCandidates bounds the addresses that a peer can ask us to probe.
const maxCandidates = 8

// isValidCandidate rejects addresses that mean another machine to each host, or many.
func isValidCandidate(addr netip.AddrPort) bool {
	ip := addr.Addr()
	return addr.Port() != 0 && ip.IsGlobalUnicast() && !ip.Is4In6() && ip.Zone() == "" && !virtualPrefix.Contains(ip)
}
