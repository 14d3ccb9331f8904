package match

import (
	"fmt"
	"net/netip"

	"tanks/transport"
	"tanks/transport/pathmux"
	"tanks/transport/relay"
)

// MaxServerAddrs limits Internet.ServerAddrs.
const MaxServerAddrs = 4

// Internet says how members reach each other beyond the LAN. It is replicated, so that any
// member can admit newcomers, and can reclaim the room from a restarted server.
type Internet struct {
	// IsEnabled asks every member to map its port and to offer its IPv6 address.
	IsEnabled bool `cbor:"1,keyasint,omitempty"`
	// The remaining fields are zero if the match has no relay server.
	ServerName  string           `cbor:"2,keyasint,omitempty"` // HOST:PORT
	ServerAddrs []netip.AddrPort `cbor:"3,keyasint,omitempty"`
	Ticket      relay.Ticket     `cbor:"4,keyasint,omitzero"`
}

func (i *Internet) validate() error {
	if len(i.ServerAddrs) > MaxServerAddrs {
		return fmt.Errorf("server address count %d exceeds MaxServerAddrs (%d)", len(i.ServerAddrs), MaxServerAddrs)
	}
	const maxHostPortLength = 253 + len(":65535")
	return validateText("ServerName", i.ServerName, maxHostPortLength)
}

// pathReporter is implemented by a Network that has several paths to a peer.
type pathReporter interface {
	GetPath(peer transport.Fingerprint) pathmux.Path
}

// fillPaths sets the path and the address of each peer and seat of v.
func (l *eventLoop) fillPaths(v *View) {
	reporter, _ := l.network.(pathReporter)
	for i := range v.Peers {
		view := &v.Peers[i]
		view.Addr = l.addressCache[view.ID].Addr
		m := l.peer.state.findMember(view.ID)
		if reporter == nil || m.Disconnected || m.getPeerID() == l.peer.self {
			continue
		}
		path := reporter.GetPath(l.peer.state.findMember(m.getPeerID()).Address.Fingerprint)
		if view.Link.Path = path.Kind; !m.isClient() && path.Kind != pathmux.NoPath {
			view.Addr = path.Addr
		}
		for seat := range v.Seats {
			if v.Seats[seat].Peer == view.ID {
				v.Seats[seat].Link.Path = path.Kind
			}
		}
	}
}
