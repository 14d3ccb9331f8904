package match

import (
	"slices"
	"sync"
	"time"

	"tanks/transport"
	"tanks/transport/lockstep"
)

const (
	joinRetryInterval = 3 * lockstep.FrameTime
	// slowJoinRetryInterval applies after a member has replied. At joinRetryInterval, signed
	// requests use as much bandwidth as play does.
	slowJoinRetryInterval = time.Second
	// restartTimeout is how long a member must be idle before a process with the same identity
	// and name replaces it.
	restartTimeout = time.Second
	// admitRetryInterval is how often commandAdmit is resubmitted for a peer that is not yet a member.
	admitRetryInterval = 2 * time.Second
	maxPendingJoins    = 2 * MaxPeers
)

// pendingJoin tracks an authenticated peer that is sending join requests.
type pendingJoin struct {
	fingerprint    transport.Fingerprint
	firstRequestAt lockstep.Time // in active time, as idle times are
	lastRequestAt  lockstep.Time
	nextAdmitAt    lockstep.Time
	newPlayers     []string // those that its last admit command adds
}

func (p *peer) sendDirectMessage(to lockstep.PeerID, m directMessage) {
	p.outbox = append(p.outbox, lockstep.Message{To: to, Data: append([]byte{lockstep.ApplicationPrefix}, lockstep.Marshal(m)...)})
}

// sendJoinRequest requests admission when a retry is due: before the first snapshot, and
// whenever another group may not have this peer as a member, as after a partition.
func (p *peer) sendJoinRequest() {
	if p.now < p.nextJoinRequestAt || p.isLeaving {
		return
	}
	if !p.node.HasState() {
		if p.nextJoinRequestAt = p.now + joinRetryInterval; p.node.IsDownloading() {
			p.nextJoinRequestAt = p.now + slowJoinRetryInterval
		}
		if p.challenge == nil {
			p.sendDirectMessage(toPeerID(p.bootstrapPeer), directMessage{Request: &joinRequest{}})
			return
		}
		p.sendDirectMessage(toPeerID(p.bootstrapPeer), directMessage{Request: new(p.createJoinRequest())})
		p.node.RequestSnapshot(toPeerID(p.bootstrapPeer))
		return
	}
	isMember := p.state.findMember(p.self) != nil
	p.nextJoinRequestAt = p.now + slowJoinRetryInterval
	getRequest := sync.OnceValue(p.createJoinRequest)
	for _, m := range p.state.Members {
		id := m.getID()
		if m.isClient() || p.state.isOnServer() && (id != p.state.MatchID || isMember) {
			continue
		}
		if isMember && m.Disconnected && id != p.self || !isMember && (m.Address.Fingerprint == p.bootstrapPeer || p.node.GetPeerStats(id).IsReachable) {
			p.sendDirectMessage(id, directMessage{Request: new(getRequest())})
		}
	}
}

// createJoinRequest signs a request for the current match, or else for p.challenge, and sets p.identity.
func (p *peer) createJoinRequest() joinRequest {
	challenge := p.state.getJoinChallenge()
	if p.state.MatchID == 0 && p.challenge != nil {
		challenge = *p.challenge
	}
	request := p.options.signJoinRequest(p.fingerprint, 0, challenge)
	p.identity = request.Proof.Identity
	return request
}

func (p *peer) handleJoinMessage(from transport.Peer, m directMessage) {
	isMember, sender := p.state.findMember(p.self) != nil, p.state.findMember(toPeerID(from.Fingerprint))
	switch {
	case p.state.isOnServer() && p.state.isServer(p.self) != (m.Request != nil): // only a server admits, and it accepts nothing else
	case m.Request != nil && isMember && !p.isLeaving:
		p.handleJoinRequest(from, *m.Request)
	case m.Challenge != nil && from.Fingerprint == p.bootstrapPeer && p.challenge == nil:
		p.challenge, p.nextJoinRequestAt = m.Challenge, 0
		p.sendJoinRequest()
	case m.Code != nil:
		p.handleCodeMessage(toPeerID(from.Fingerprint), *m.Code)
	case m.Kicked && (!isMember && from.Fingerprint == p.bootstrapPeer || sender != nil && (!isMember || sender.Disconnected)): // only from recipients of a join request
		p.err = ErrKicked
	case m.Full && !isMember:
		p.err = getCapacityError(p.options.Spectator)
	}
}

// handleJoinRequest validates request, lets its sender download a snapshot, and submits its admission.
func (p *peer) handleJoinRequest(from transport.Peer, request joinRequest) {
	id := toPeerID(from.Fingerprint)
	pending := p.trackPendingJoin(from.Fingerprint)
	if pending == nil || p.state.findMember(id) != nil || request.Proxy != 0 {
		return
	}
	if request.Address = from; !p.state.isAuthentic(&request) {
		p.sendDirectMessage(id, directMessage{Challenge: new(p.state.getJoinChallenge())})
		return
	}
	var isMuted, canProceed bool
	if p.state.isOnServer() {
		// Every member can read the replicated state, so it gets no address.
		request.Address, request.Replaces = transport.Peer{Fingerprint: from.Fingerprint}, 0
		isMuted, canProceed = p.authorizeJoin(id, request.Names, request.Spectator)
	} else {
		request.Replaces, canProceed = p.findReplacedMember(&request, pending.firstRequestAt)
	}
	if !canProceed {
		return
	}
	if p.state.isRefused(&request) {
		p.sendDirectMessage(id, directMessage{Kicked: true})
		return
	}
	if !p.state.hasCapacity(&request.joinParams, request.Replaces) {
		if !p.state.isOnServer() { // which has reserved the seat, so a departure is pending
			p.sendDirectMessage(id, directMessage{Full: true})
		}
		return
	}
	if pending.nextAdmitAt == 0 && !p.hasCapacityAfterPendingAdmissions(request) {
		return // a snapshot would make Join succeed, and ErrFull would come too late to offer spectating
	}
	p.node.AddProvisionalPeer(id)
	if p.now >= pending.nextAdmitAt {
		pending.nextAdmitAt = p.now + admitRetryInterval
		if request.Replaces == 0 {
			pending.newPlayers = request.getPlayerNames()
		}
		p.submitCommand(command{Kind: commandAdmit, Join: &request, Enabled: isMuted})
	}
}

// hasCapacityAfterPendingAdmissions reports whether request still fits once the submitted admit commands execute.
func (p *peer) hasCapacityAfterPendingAdmissions(request joinRequest) bool {
	for _, c := range p.pendingJoins {
		if p.now < c.nextAdmitAt && p.state.findMember(toPeerID(c.fingerprint)) == nil {
			request.Names = slices.Concat(request.Names, c.newPlayers)
		}
	}
	return p.state.hasCapacity(&request.joinParams, request.Replaces)
}

// findReplacedMember returns the member that request is a restart of, or 0. A member with the
// same identity and name is either the previous process or another player of that account.
// isDecided is false until each such member has been idle for restartTimeout, or has sent a
// packet more than one round trip after firstRequestAt.
func (p *peer) findReplacedMember(request *joinRequest, firstRequestAt lockstep.Time) (id lockstep.PeerID, isDecided bool) {
	isDecided = true
	for i := range p.state.Members {
		m := &p.state.Members[i]
		switch idleTime := p.node.GetIdleTime(m.getID()); {
		case m.getID() == p.self || !request.isRestartOf(m):
		case m.Disconnected || idleTime >= restartTimeout && p.hasNoConfirmedInput(m.getID()):
			return m.getID(), true
		case idleTime < restartTimeout && p.node.GetActiveTime()-idleTime <= firstRequestAt+p.node.GetPeerStats(m.getID()).RoundTrip:
			isDecided = false
		}
	}
	return 0, isDecided
}

// hasNoConfirmedInput reports whether the last confirmed frame has no input from id. That
// distinguishes a failed peer from one that only this peer cannot reach.
func (p *peer) hasNoConfirmedInput(id lockstep.PeerID) bool {
	inputs := p.node.PredictInputs(p.frame - 1)
	for seat, t := range p.state.Seats {
		if t.Peer == id && inputs[seat] != 0 {
			return false
		}
	}
	return true
}

// trackPendingJoin records a request from fingerprint. It returns nil if maxPendingJoins
// others are pending.
func (p *peer) trackPendingJoin(fingerprint transport.Fingerprint) *pendingJoin {
	p.pendingJoins = slices.DeleteFunc(p.pendingJoins, func(c *pendingJoin) bool { return p.now-c.lastRequestAt > lockstep.DropTimeout })
	i := slices.IndexFunc(p.pendingJoins, func(c *pendingJoin) bool { return c.fingerprint == fingerprint })
	if i < 0 {
		if len(p.pendingJoins) == maxPendingJoins {
			return nil
		}
		i = len(p.pendingJoins)
		p.pendingJoins = append(p.pendingJoins, &pendingJoin{fingerprint: fingerprint, firstRequestAt: p.node.GetActiveTime()})
	}
	p.pendingJoins[i].lastRequestAt = p.now
	return p.pendingJoins[i]
}
