package pathmux

import (
	"time"

	"tanks/transport/internal/udpsock"
	"tanks/transport/relay"
)

// handleDatagram returns the part of d that is for DTLS, if any.
func (r *router) handleDatagram(now time.Time, d udpsock.Datagram) (payload []byte, source Source) {
	if _, isForged := ParseVirtualAddr(d.Route.Remote); isForged || len(d.Data) == 0 {
		return nil, Source{}
	}
	if relay.IsMessage(d.Data) {
		sender, payload := r.handleRelayMessage(now, d)
		return r.handleIndirectPayload(now, sender, Path{Kind: Relayed}, payload)
	}
	state := r.directPaths[d.Route.Remote]
	switch kind := messageType(d.Data[0]); kind {
	case typePing, typePong:
		r.handleProbe(now, Path{Kind: Direct, Addr: d.Route.Remote}, d.Route.Local, d.Data)
		return nil, Source{}
	case typeForwardRequest, typeForwarded:
		other, payload, ok := decodeForward(d.Data)
		if !ok || state == nil || r.getForwardingPeer(state.peer.id) == nil {
			return nil, Source{}
		}
		if kind == typeForwarded {
			return r.handleIndirectPayload(now, other, Path{Kind: Forwarded, Forwarder: state.peer.id}, payload)
		}
		if other != state.peer.id && len(payload) <= relay.MaxPayloadSize && state.peer.forwardLimiter.AllowPacket(now, len(payload)) {
			r.sendToNeighbor(other, encodeForward(typeForwarded, state.peer.id, payload))
		}
		return nil, Source{}
	}
	if state == nil || !isEncryptedRecord(d.Data) {
		return d.Data, Source{Route: d.Route}
	}
	state.lastSeenAt = now
	r.markDataReceived(now, state.peer)
	return d.Data, Source{d.Route, state.peer.id}
}

func (r *router) handleRelayMessage(now time.Time, d udpsock.Datagram) (sender PeerID, payload []byte) {
	if r.relay == nil {
		return 0, nil
	}
	before := r.relay.GetStatus()
	sender, payload = r.relay.HandleDatagram(now, d)
	r.scheduleAdvance(r.relay.GetDeadline())
	if after := r.relay.GetStatus(); after.IsConnected != before.IsConnected || after.ObservedAddr != before.ObservedAddr {
		r.logger.Debug("relay status changed", "connected", after.IsConnected, "observed", after.ObservedAddr, "error", after.Err)
		r.markInfoStale(now)
		for _, p := range r.peers {
			r.restartProbes(now, p)
		}
	}
	return sender, payload
}

// handleIndirectPayload handles a payload that a relay or a forwarder attributes to sender.
func (r *router) handleIndirectPayload(now time.Time, sender PeerID, path Path, payload []byte) ([]byte, Source) {
	if len(payload) == 0 {
		return nil, Source{}
	}
	source := Source{Route: udpsock.Route{Remote: GetVirtualAddr(sender)}}
	if kind := messageType(payload[0]); kind == typePing || kind == typePong {
		r.handleProbe(now, path, source.Local, payload)
		return nil, Source{}
	}
	if p := r.peers[sender]; p != nil && isEncryptedRecord(payload) {
		r.markDataReceived(now, p)
	}
	return payload, source
}

func (r *router) markDataReceived(now time.Time, p *peer) {
	p.silenceStartAt = now
	if p.isSilent {
		p.isSilent = false
		r.markInfoStale(now)
		r.restartProbes(now, p)
	}
}
