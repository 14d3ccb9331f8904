package match

import (
	"slices"

	"tanks/transport"
	"tanks/transport/lockstep"
)

// A client is a member that is not a peer, such as an SSH guest. It has an identity, names,
// seats and a rank like any member, but no socket, lockstep node or world. The peer in whose
// process it runs is its proxy, which samples its inputs, submits its commands and builds its
// views. So any number of clients share one simulation and one tick, and only peers can
// become the sequencer. A client is connected exactly while its proxy is.
type client struct {
	options     Options
	fingerprint transport.Fingerprint // random; only its PeerID is used
	request     *joinRequest          // nil until the proxy is a member
	nextAdmitAt lockstep.Time
	lastLists   viewLists
	err         error // why the match rejected or removed it
}

// maxClientCommandBacklog is the length of the proxy's command queue at which client commands
// wait, so that no client can fill it.
const maxClientCommandBacklog = 16

func (c *client) getID() lockstep.PeerID { return toPeerID(c.fingerprint) }

// isAdmittedAs reports whether m is the member that c requested. See getOwnMember.
func (c *client) isAdmittedAs(m *member) bool {
	return m != nil && c.request != nil && m.Proxy == c.request.Proxy && c.options.matchesMember(m, c.request.Proof.Identity)
}

// findClient returns nil unless id is attached to this peer.
func (sm *stateMachine) findClient(id lockstep.PeerID) *client {
	if index := slices.IndexFunc(sm.clients, func(c *client) bool { return c.getID() == id }); index >= 0 {
		return sm.clients[index]
	}
	return nil
}

// attachClient adds a client, which updateClients then admits.
func (p *peer) attachClient(fingerprint transport.Fingerprint, o Options) *client {
	if o.Secret == (Secret{}) {
		o.Secret = GenerateSecret()
	}
	c := &client{options: o, fingerprint: fingerprint}
	p.clients = append(p.clients, c)
	return c
}

// detachClient removes c, whose membership updateClients then ends.
func (p *peer) detachClient(c *client) {
	p.clients = slices.DeleteFunc(p.clients, func(other *client) bool { return other == c })
	p.nextClientQuitAt = 0
}

// updateClients submits the commands that make this peer's clients in the replicated state
// equal to the attached ones. It compares the two on every tick, because a merge can undo an
// admission or a departure.
func (p *peer) updateClients() {
	if self := p.getOwnMember(); self == nil || self.Disconnected || p.isLeaving {
		return
	}
	detachedIDs := p.state.selectMemberIDs(func(m *member) bool { return m.Proxy == p.self && p.findClient(m.getID()) == nil })
	if len(detachedIDs) > 0 && p.now >= p.nextClientQuitAt {
		p.nextClientQuitAt = p.now + admitRetryInterval
		for _, id := range detachedIDs {
			p.submitCommand(command{Kind: commandQuit, Client: id})
		}
	}
	for _, c := range p.clients {
		switch m := p.state.findMember(c.getID()); {
		case c.err != nil:
		case m == nil:
			c.err = p.requestAdmission(c, len(detachedIDs) > 0)
		case !c.isAdmittedAs(m):
			c.err = ErrForgedAdmission
		}
	}
}

// requestAdmission submits the admission of c when a retry is due, or returns why the match
// refuses c. If isDeparturePending, a full match may have room shortly.
func (p *peer) requestAdmission(c *client, isDeparturePending bool) error {
	if c.request == nil {
		c.request = new(c.options.signJoinRequest(c.fingerprint, p.self, p.state.getJoinChallenge()))
	}
	switch hasCapacity := p.state.hasCapacity(&c.request.joinParams, 0); {
	case p.state.isRefused(c.request):
		return ErrKicked
	case !hasCapacity && !isDeparturePending && !p.state.isOnServer(): // a server has reserved the seat
		return getCapacityError(c.options.Spectator)
	case hasCapacity && p.now >= c.nextAdmitAt:
		c.nextAdmitAt = p.now + admitRetryInterval
		p.submitCommand(command{Kind: commandAdmit, Join: c.request, Enabled: c.options.Muted})
	}
	return nil
}
