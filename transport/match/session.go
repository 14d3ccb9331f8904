// Package match runs a lobby and its rounds as one replicated state machine: it connects the
// transport, lockstep and sim packages.
//
// A [Session] is one peer of a match, on its own goroutine. Its methods are safe for
// concurrent use, and only Close blocks. A UI reads the newest [View] and skips older ones, so
// drawing never delays the match. A local game is a match with one peer. A peer can also
// carry clients, such as SSH guests: see [Session.AttachClient].
package match

import (
	"cmp"
	"context"
	"reflect"
	"strconv"
	"sync"
	"time"

	"tanks/sim"
	"tanks/sim/sanitize"
	"tanks/transport"
	"tanks/transport/joincode"
	"tanks/transport/lockstep"
)

// Version must be equal on all peers of a match. Use it as transport.Config.Version.
var Version = "protocol " + strconv.Itoa(protocolVersion) + ", rules " + strconv.Itoa(sim.RulesVersion)

// protocolVersion must increase with any change to the messages, the replicated state or the
// built-in levels.
const protocolVersion = 2

// SnapshotTimeout exceeds the download time of the largest snapshot on the slowest playable link.
const SnapshotTimeout = 10 * time.Second

// Session is one member's handle on a running match: a peer's, or a client's.
type Session struct {
	viewMutex    sync.Mutex
	lease        *ViewLease // the newest view; only the event loop writes it
	changed      chan struct{}
	onViewChange func() // may be nil
	commands     chan command
	attachments  chan *clientSession // nil in a client's session
	hints        chan localHint      // a client's session shares its proxy's
	ctx          context.Context     // canceled by Close
	cancel       context.CancelFunc
	done         chan struct{}
	err          error
}

func newSession(o *Options, commandQueueLength int) *Session {
	s := &Session{onViewChange: o.OnViewChange, changed: make(chan struct{}, 1), commands: make(chan command, commandQueueLength), done: make(chan struct{})}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	return s
}

// StartLocal starts a single-peer match, with no lobby and no network.
func StartLocal(o Options, setup Setup) (*Session, error) {
	if err := setup.Validate(); err != nil {
		return nil, err
	}
	p := newHost(transport.Fingerprint{0: 1}, o, setup)
	p.state.startRound()
	p.predicted = p.state.world
	return startSession(p, nil), nil
}

// Host opens a lobby for peers that prove code. The caller closes network after the session.
func Host(network Network, code joincode.Code, o Options, setup Setup) (*Session, error) {
	if err := setup.Validate(); err != nil {
		return nil, err
	}
	network.AcceptWithCode(code)
	return startSession(newHost(network.GetFingerprint(), o, setup).setInitialCode(code), network), nil
}

// Join joins the match of bootstrap, a member to which network has connected with code, and
// returns when a View is available. The caller closes network after the session.
func Join(ctx context.Context, network Network, bootstrap transport.Fingerprint, code joincode.Code, o Options) (*Session, error) {
	// Every member accepts joins, so joining does not depend on which peer is the sequencer.
	network.AcceptWithCode(code)
	return startSession(newGuest(network.GetFingerprint(), bootstrap, o).setInitialCode(code), network).waitForFirstView(ctx)
}

// waitForFirstView returns s once it has a View. Otherwise it closes s.
func (s *Session) waitForFirstView(ctx context.Context) (*Session, error) {
	var err error
	select {
	case <-s.changed:
		s.notifyChanged()
		return s, nil
	case <-s.done:
		err = cmp.Or(s.err, ErrProxyClosed) // only a client can end normally before its first view
	case <-ctx.Done():
		err = ctx.Err()
	case <-time.After(SnapshotTimeout):
		err = ErrSnapshotTimeout
	}
	s.Close()
	return nil, err
}

// GetChangeChannel returns a channel that signals a new View to one reader: every frame in
// play and after another player's hint, and on each change in the lobby.
func (s *Session) GetChangeChannel() <-chan struct{} { return s.changed }

// Done is closed when the session has ended. If it reached Setup.FrameLimit, the last View
// holds the final world.
func (s *Session) Done() <-chan struct{} { return s.done }

// Err returns the error that ended the session. It is nil while the session runs and after a normal end.
func (s *Session) Err() error {
	select {
	case <-s.done:
		return s.err
	default:
		return nil
	}
}

// Close leaves the match, and waits up to 500 ms for the other peers to acknowledge that.
func (s *Session) Close() {
	s.cancel()
	<-s.done
}

// SendChat sends text to all members, or only to this peer's team if teamOnly is set.
func (s *Session) SendChat(text string, teamOnly bool) {
	s.enqueueCommand(command{Kind: commandChat, Text: sanitize.CleanLine(text, sanitize.MaxChatLength), Enabled: teamOnly})
}

// SetReady votes for a start or a rematch, which begins when all players are ready. A host
// that is alone in the lobby must call StartRound.
func (s *Session) SetReady(ready bool) {
	s.enqueueCommand(command{Kind: commandSetReady, Enabled: ready})
}

// SetTeam sets the team of a local seat in the lobby. The leader may set any seat.
func (s *Session) SetTeam(seat sim.Seat, team sim.Team) {
	s.enqueueCommand(command{Kind: commandSetTeam, Seat: seat, Team: team})
}

// SetColor has the permissions of SetTeam. It swaps with a bot that has color, and has no
// effect if a human player has it.
func (s *Session) SetColor(seat sim.Seat, color Color) {
	s.enqueueCommand(command{Kind: commandSetColor, Seat: seat, Color: color})
}

// SetPaused pauses or resumes the round. It has no effect for a spectator.
func (s *Session) SetPaused(paused bool) {
	s.enqueueCommand(command{Kind: commandSetPaused, Enabled: paused})
}

// Configure validates setup and submits it. It takes effect only for the leader, in the lobby.
func (s *Session) Configure(setup Setup) error {
	if err := setup.Validate(); err != nil {
		return err
	}
	s.enqueueCommand(command{Kind: commandConfigure, Setup: &setup})
	return nil
}

// StartRound starts a match or a rematch. It takes effect only for the leader.
func (s *Session) StartRound() { s.enqueueCommand(command{Kind: commandStartRound}) }

// RestartRound starts the running round again. It takes effect only for the leader.
func (s *Session) RestartRound() { s.enqueueCommand(command{Kind: commandRestartRound}) }

// ReturnToLobby ends the match and keeps the members. It takes effect only for the leader.
func (s *Session) ReturnToLobby() { s.enqueueCommand(command{Kind: commandReturnToLobby}) }

// Kick removes peer and bans new players with its identity. With changeCode, all members
// switch to a new join code, which View.Code reports. It takes effect only for the leader.
func (s *Session) Kick(peer lockstep.PeerID, changeCode bool) {
	s.enqueueCommand(command{Kind: commandKick, Peer: peer, Enabled: changeCode})
}

// enqueueCommand drops c if the queue is full, which user input alone cannot cause.
func (s *Session) enqueueCommand(c command) {
	select {
	case s.commands <- c:
	default:
	}
}

// publishView makes lease the newest view, unless it is an unchanged lobby. It takes over the caller's reference.
func (s *Session) publishView(lease *ViewLease) {
	if !lease.Playing && s.lease != nil && reflect.DeepEqual(&lease.View, &s.lease.View) {
		lease.Release()
		return
	}
	s.viewMutex.Lock()
	s.lease.Release()
	s.lease = lease
	s.viewMutex.Unlock()
	if s.notifyChanged(); s.onViewChange != nil {
		s.onViewChange()
	}
}

// endSession ends the session with err, which is nil after a normal end.
func (s *Session) endSession(err error) {
	s.err = err
	close(s.done)
}

func (s *Session) notifyChanged() {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}
