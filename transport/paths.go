package transport

import (
	"context"
	"encoding/binary"
	"errors"
	"net/netip"

	"tanks/transport/joincode"
	"tanks/transport/pathmux"
	"tanks/transport/relay"
)

// GetPeerID returns the short form of f, by which the path layer and a relay know the peer.
func (f Fingerprint) GetPeerID() pathmux.PeerID { return pathmux.PeerID(binary.BigEndian.Uint64(f[:])) }

func (f Fingerprint) getVirtualAddr() netip.AddrPort { return pathmux.GetVirtualAddr(f.GetPeerID()) }

func isVirtualAddr(addr netip.AddrPort) bool {
	_, isVirtual := pathmux.ParseVirtualAddr(addr)
	return isVirtual
}

// GetPath returns how datagrams now reach a peer.
func (e *Endpoint) GetPath(peer Fingerprint) pathmux.Path { return e.mux.GetPath(peer.GetPeerID()) }

// SetCandidates sets the addresses at which admitted peers should look for a
// direct path to this endpoint, best first.
func (e *Endpoint) SetCandidates(candidates []netip.AddrPort) { e.mux.SetCandidates(candidates) }

// CreateRoom opens a room on the relay server that has serverAddrs.
func (e *Endpoint) CreateRoom(ctx context.Context, serverAddrs []netip.AddrPort, key relay.PasswordKey) (relay.Ticket, error) {
	status, err := e.mux.ConnectRelay(ctx, relay.ClientConfig{ServerAddrs: serverAddrs, PasswordKey: key})
	return status.Ticket, err
}

// JoinRoom is [Endpoint.JoinAny] for a live member of a room on a relay server.
// The caller must obtain the room's ticket and call [Endpoint.RegisterInRoom].
func (e *Endpoint) JoinRoom(ctx context.Context, serverAddrs []netip.AddrPort, room relay.RoomNumber, code joincode.Code) (Fingerprint, error) {
	status, err := e.mux.ConnectRelay(ctx, relay.ClientConfig{ServerAddrs: serverAddrs, Ticket: relay.Ticket{Room: room}})
	if err != nil {
		return Fingerprint{}, err
	}
	fingerprint, err := e.Join(ctx, pathmux.GetVirtualAddr(status.EntryPeer), code)
	if joinErr, ok := errors.AsType[*JoinError](err); ok { // its address is virtual, and means nothing to a user
		if err = joinErr.Err; err == ErrNoResponse {
			err = relay.ErrEmptyRoom
		}
	}
	if err == nil {
		e.restrictToNetworkOf(status.ServerAddr.Addr())
	}
	return fingerprint, err
}

// QueryServer returns this endpoint's address as a relay server sees it.
func (e *Endpoint) QueryServer(ctx context.Context, serverAddrs []netip.AddrPort) (netip.AddrPort, error) {
	const unusedRoom = 1
	status, err := e.mux.ConnectRelay(ctx, relay.ClientConfig{ServerAddrs: serverAddrs, Ticket: relay.Ticket{Room: unusedRoom}})
	if errors.Is(err, relay.ErrUnknownRoom) {
		err = nil
	}
	return status.ObservedAddr, err
}

// RegisterInRoom keeps the endpoint a member of a room until it closes. It does not block.
func (e *Endpoint) RegisterInRoom(serverAddrs []netip.AddrPort, ticket relay.Ticket) {
	e.mux.StartRelay(relay.ClientConfig{ServerAddrs: serverAddrs, Ticket: ticket})
}

// GetRelayStatus returns the zero status if the endpoint uses no relay server.
func (e *Endpoint) GetRelayStatus() relay.ClientStatus { return e.mux.GetRelayStatus() }

// sendSignal sends a message of the path layer inside DTLS.
func (e *Endpoint) sendSignal(peer pathmux.PeerID, data []byte) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, conn := range e.connsByAddr[pathmux.GetVirtualAddr(peer)] {
		if e.activeConns[conn.fingerprint] == conn {
			e.enqueueLocked(conn, conn.secrets.encodeMessage(authMessage{Kind: authSignal, Signal: data})) // the mux retransmits
		}
	}
}
