package match

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"tanks/sim"
	"tanks/transport"
)

var errNestedClient = errors.New("AttachClient was called on a client's session")

// clientSession connects a client to its Session.
type clientSession struct {
	session *Session
	options Options
	client  *client // set by the event loop
}

// AttachClient adds a member that runs inside this session, such as an SSH guest, and returns
// its session once it is admitted. The caller has authenticated it, so it needs no join code.
//
// A client opens no connection and runs no simulation or goroutine: s calls its InputSource and
// publishes its views. Of o, only Names, Secret, Spectator, Muted, Color, InputSource, Notify
// and OnViewChange apply.
func (s *Session) AttachClient(ctx context.Context, o Options) (*Session, error) {
	if s.attachments == nil {
		return nil, errNestedClient
	}
	o.RunningPeers = nil
	attached := newSession(&o, 2*maxClientCommandBacklog)
	attached.hints = s.hints
	select {
	case s.attachments <- &clientSession{session: attached, options: o}:
		return attached.waitForFirstView(ctx)
	case <-s.done:
		return nil, ErrProxyClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (l *eventLoop) addClient(c *clientSession) {
	var fingerprint transport.Fingerprint
	rand.Read(fingerprint[:])
	c.client = l.peer.attachClient(fingerprint, c.options)
	l.clients = append(l.clients, c)
	if source := c.options.InputSource; source != nil {
		c.client.options.InputSource = func(player int, w *sim.World, seat sim.Seat) (intent sim.Intent) {
			l.runClientCallback(c.client, func() { intent = source(player, w, seat) })
			return intent
		}
	}
	if onViewChange := c.session.onViewChange; onViewChange != nil {
		c.session.onViewChange = func() { l.runClientCallback(c.client, onViewChange) }
	}
}

// runClientCallback confines a panic in callback to c, so that the other members play on.
func (l *eventLoop) runClientCallback(c *client, callback func()) {
	if c.err != nil {
		return // an earlier panic may have left a mutex locked
	}
	defer func() {
		if cause := recover(); cause != nil {
			c.err = fmt.Errorf("the client's callback panicked: %v", cause)
			l.peer.options.Logger.Error("client callback panicked", "error", cause, "stack", string(debug.Stack()))
		}
	}()
	callback()
}

// pollClients ends the sessions of closed or rejected clients, and submits at most one command
// of each other client.
func (l *eventLoop) pollClients() {
	p := l.peer
	canSubmit := p.node.CountPendingFragments() < maxClientCommandBacklog
	l.clients = slices.DeleteFunc(l.clients, func(c *clientSession) bool {
		isClosed := c.session.ctx.Err() != nil
		if canSubmit && len(c.session.commands) > 0 && c.client.err == nil {
			next := <-c.session.commands
			next.Client = c.client.getID()
			p.submitCommand(next)
		}
		if !isClosed && c.client.err == nil {
			return false
		}
		p.detachClient(c.client)
		c.session.endSession(c.client.err)
		return true
	})
}

// endClients ends every client's session, when the event loop exits.
func (l *eventLoop) endClients() {
	var err error
	if !l.isFinalViewPublished {
		err = ErrProxyClosed
	}
	for _, c := range l.clients {
		c.session.endSession(cmp.Or(c.client.err, err))
	}
}
