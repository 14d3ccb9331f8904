package match

import (
	"slices"
	"time"

	"tanks/transport"
	"tanks/transport/internal/ratelimit"
	"tanks/transport/lockstep"
)

const (
	// finishTimeout limits how long a peer waits after the match for its last turn to be replicated.
	finishTimeout = lockstep.DropTimeout + time.Second
	// leaveTimeout limits how long a peer waits for its commandQuit to be replicated.
	leaveTimeout = 500 * time.Millisecond
)

// peer is the state machine of one participant. Like its lockstep node, it owns no socket,
// goroutine or clock: a Session or a simulator drives it.
type peer struct {
	stateMachine
	outbox []lockstep.Message

	fingerprint             transport.Fingerprint
	code                    codeStore
	challenge               *joinChallenge        // from bootstrapPeer; used until the first snapshot
	bootstrapPeer           transport.Fingerprint // the member that was dialed first
	nextJoinRequestAt       lockstep.Time
	pendingJoins            []*pendingJoin
	authorizeJoin           JoinAuthorizer // nil unless this peer is a server
	nextClientQuitAt        lockstep.Time
	wasSequencer            bool
	teamChat                teamChat
	lastLists, scratchLists viewLists
	pings                   pingCache

	finishDrain *drainState // nil until the match reaches its FrameLimit
	isLeaving   bool
	leaveDrain  drainState
	err         error
}

// drainState is a bounded wait for the turns before frame to be replicated.
type drainState struct {
	startedAt lockstep.Time
	frame     lockstep.Frame
}

func toPeerID(fingerprint transport.Fingerprint) lockstep.PeerID {
	return lockstep.PeerID(fingerprint.GetPeerID())
}

func newPeer(fingerprint transport.Fingerprint, o Options) *peer {
	if o.Secret == (Secret{}) {
		o.Secret = GenerateSecret()
	}
	o.Logger = ratelimit.NewLogger(o.Logger)
	return &peer{state: &replicatedState{}, fingerprint: fingerprint, self: toPeerID(fingerprint), options: o, recorder: recorderAdapter{sink: o.Recorder},
		teamChat: teamChat{missingSince: map[int]lockstep.Time{}}}
}

// newHost returns the first peer of a match. Its clock starts at zero.
func newHost(fingerprint transport.Fingerprint, o Options, setup Setup) *peer {
	p := newPeer(fingerprint, o)
	p.bootstrapMatch(setup)
	return p
}

func (p *peer) bootstrapMatch(setup Setup) {
	params := p.options.getJoinParams()
	p.state.MatchID, p.state.Setup, p.state.Dedicated, p.wasSequencer = p.self, setup, len(params.getPlayerNames()) == 0, true
	p.state.Internet = p.options.Internet
	p.state.admitMember(p.createJoinRequest())
	p.node = lockstep.Bootstrap(0, p.self, &p.stateMachine)
}

// newGuest returns a peer that joins through bootstrap. Its clock starts at zero.
func newGuest(fingerprint, bootstrap transport.Fingerprint, o Options) *peer {
	p := newPeer(fingerprint, o)
	p.bootstrapPeer = bootstrap
	p.node = lockstep.NewNode(0, p.self, &p.stateMachine)
	return p
}

func (p *peer) handlePacket(now lockstep.Time, packet transport.Packet) {
	p.now = now
	var m directMessage
	if len(packet.Data) == 0 || packet.Data[0] != lockstep.ApplicationPrefix {
		p.node.Receive(now, toPeerID(packet.From), packet.Data)
	} else if err := lockstep.Unmarshal(packet.Data[1:], &m); err != nil {
		p.options.Logger.Warn("invalid direct message", "remote", packet.Addr, "error", err)
	} else if m.TeamText != nil {
		p.handleTeamText(toPeerID(packet.From), *m.TeamText)
	} else {
		p.handleJoinMessage(transport.Peer{Fingerprint: packet.From, Addr: packet.Addr}, m)
	}
}

func (p *peer) advanceTo(now lockstep.Time) {
	p.now = now
	p.node.Advance(now)
	p.sendJoinRequest()
	if p.node.IsSequencer() && !p.wasSequencer {
		p.options.Logger.Info("became the sequencer", "frame", p.frame)
		p.submitCommand(command{Kind: commandReportTakeover})
	}
	p.wasSequencer = p.node.IsSequencer()
	if p.state.isKicked(p.self) {
		p.err = ErrKicked
	} else if p.state.findMember(p.self) != p.getOwnMember() {
		p.err = ErrForgedAdmission
	}
	p.updateCode()
	p.updateTeamChat()
	p.updateClients()
	if p.state.isFinished() && p.finishDrain == nil {
		p.finishDrain = &drainState{now, p.frame}
		p.stopRecording()
	}
	if p.finishDrain != nil && (p.node.IsReplicated(p.finishDrain.frame) || now-p.finishDrain.startedAt > finishTimeout) {
		p.beginLeave()
	}
}

// drainOutbox returns the messages to send. A join request precedes the snapshot request that
// it authorizes.
func (p *peer) drainOutbox() []lockstep.Message {
	out := append(p.outbox, p.node.DrainOutbox()...)
	p.outbox = out[:0]
	return out
}

func (p *peer) submitCommand(c command) bool {
	p.detachTeamText(&c)
	isQueued := p.node.SubmitCommand(lockstep.Marshal(c))
	if !isQueued {
		p.options.Logger.Warn("command dropped: too large, or the queue is full", "kind", c.Kind)
	}
	return isQueued
}

// beginLeave submits commandQuit, so that the others need not wait for a timeout.
func (p *peer) beginLeave() {
	if !p.isLeaving {
		p.isLeaving, p.leaveDrain.startedAt = true, p.now
		p.submitCommand(command{Kind: commandQuit})
		p.stopRecording()
	}
}

// stopRecording ends the recording at the current frame. Nothing is recorded afterwards.
func (p *peer) stopRecording() {
	p.recorder.endMatch(p.getStats())
	p.recorder.sink = nil
}

// isTerminated reports whether the peer has failed, or has finished leaving.
func (p *peer) isTerminated() bool {
	if p.err != nil || !p.isLeaving {
		return p.err != nil
	}
	hasOtherMembers := slices.ContainsFunc(p.state.Members, func(m member) bool { return m.getPeerID() != p.self && !m.Disconnected })
	if p.state.findMember(p.self) == nil && p.leaveDrain.frame == 0 {
		p.leaveDrain.frame = p.frame
	}
	isAcknowledged := p.leaveDrain.frame != 0 && p.node.IsReplicated(p.leaveDrain.frame)
	return isAcknowledged || !hasOtherMembers || p.now-p.leaveDrain.startedAt > leaveTimeout
}
