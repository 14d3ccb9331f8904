package pathmux

import (
	"net/netip"
	"time"

	"github.com/pion/transport/v2/replaydetector"

	"tanks/transport/relay"
)

// PathKind is how datagrams reach a peer. A higher value is preferred.
type PathKind uint8

const (
	// NoPath means that no path has been validated yet.
	NoPath PathKind = iota
	// Forwarded paths go through another member.
	Forwarded
	// Relayed paths go through the server, which costs no member any bandwidth.
	Relayed
	// Direct paths go from socket to socket.
	Direct
)

func (k PathKind) String() string {
	return [...]string{NoPath: "connecting", Forwarded: "forwarded", Relayed: "relayed", Direct: "direct"}[k]
}

// Path identifies one way to a peer.
type Path struct {
	Kind PathKind
	// Addr is set for a Direct path.
	Addr netip.AddrPort
	// Forwarder is set for a Forwarded path.
	Forwarder PeerID
}

// pathState is what we know of a Path.
type pathState struct {
	Path
	peer      *peer
	localAddr netip.Addr // at which its last authenticated datagram arrived
	// validatedAt is the send time of the newest ping that was answered.
	validatedAt time.Time
	lastSeenAt  time.Time
	pings       [8]sentPing // newest first
}

type sentPing struct {
	nonce  uint64
	sentAt time.Time
}

func (s *pathState) isValid() bool {
	return s != nil && !s.validatedAt.IsZero() && !s.validatedAt.Before(s.peer.invalidatedAt)
}

// peer is a remote endpoint that DTLS has admitted.
type peer struct {
	id       PeerID
	paths    []*pathState
	selected *pathState // nil until a path is validated; it may have become invalid since
	// invalidatedAt is when a failure was last suspected. Earlier validations no longer count.
	invalidatedAt  time.Time
	forwardLimiter relay.TrafficLimiter

	lastSentAt     time.Time
	silenceStartAt time.Time
	isSilent       bool

	probeStartAt time.Time
	nextProbeAt  time.Time // zero while there is nothing to probe
	pingCounter  uint64
	seenPings    replaydetector.ReplayDetector

	local, remote               peerInfo
	localVersion, remoteVersion uint64
	signalStartAt               time.Time
	nextSignalAt                time.Time // zero while nothing is to be sent
	isAcknowledged              bool      // the peer has localVersion
}

func (p *peer) hasRemoteInfo() bool { return p.remote.Key != probeKey{} }

// getValidKind returns the kind of the selected path, or NoPath if it is not valid.
func (p *peer) getValidKind() PathKind {
	if p.selected.isValid() {
		return p.selected.Kind
	}
	return NoPath
}

// isNeighbor reports whether p has a working direct path.
func (p *peer) isNeighbor() bool { return p.getValidKind() == Direct && !p.isSilent }
