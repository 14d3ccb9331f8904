package match

import (
	"tanks/transport"
	"tanks/transport/joincode"
)

// Network carries a session's datagrams to and from authenticated peers. [transport.Endpoint]
// implements it with DTLS. Datagrams may be lost, repeated or reordered. No method may block.
type Network interface {
	// GetFingerprint returns the fingerprint of the local peer's certificate.
	GetFingerprint() transport.Fingerprint
	// Send sends a copy of data, which is at most [lockstep.MaxMessageSize] bytes.
	Send(to transport.Fingerprint, data []byte)
	// GetReceiveChannel returns the incoming packets. Closing the channel ends the session.
	GetReceiveChannel() <-chan transport.Packet
	// SetPeers replaces the set of peers to stay connected to.
	SetPeers(peers []transport.Peer)
	// AcceptWithCode sets the code that any other peer must prove. An empty code admits all.
	AcceptWithCode(code joincode.Code)
}
