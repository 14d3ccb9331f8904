package match

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"net"
	"runtime/debug"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"tanks/sim"
	"tanks/transport"
	"tanks/transport/joincode"
	"tanks/transport/lockstep"
	"tanks/transport/rawio"
)

// eventLoop drives a peer with a real clock and a Network.
type eventLoop struct {
	session *Session
	peer    *peer
	network Network // nil for a local match
	clients []*clientSession

	redrawLimiter *rate.Limiter

	now                  lockstep.Time
	clockReadAt          time.Time // when now was last updated
	pinnedPeers          []transport.Peer
	addressCache         map[lockstep.PeerID]cachedAddress
	publishedFrame       lockstep.Frame // the issued frame in the newest view
	sharedView           View           // reused by publishViews
	isFinalViewPublished bool
}

// cachedAddress is a peer's fingerprint and address. It outlives the membership, so that a
// removed peer can be told the reason.
type cachedAddress struct {
	transport.Peer
	expiresAt lockstep.Time
}

func startSession(p *peer, network Network) *Session {
	s := newSession(&p.options, 256)
	s.attachments, s.hints = make(chan *clientSession), make(chan localHint, sim.MaxSeats)
	l := &eventLoop{session: s, peer: p, network: network, clockReadAt: time.Now(), addressCache: map[lockstep.PeerID]cachedAddress{}}
	l.redrawLimiter = cmp.Or(p.options.RedrawLimiter, NewRedrawLimiter())
	if origin := p.options.TickOrigin; !origin.IsZero() {
		l.now = l.clockReadAt.Sub(origin) % lockstep.FrameTime
	}
	l.cacheAddress(transport.Peer{Fingerprint: p.bootstrapPeer})
	l.publishViews()
	go func() {
		defer func() {
			// An unrecovered panic would leave the terminal in raw mode.
			if cause := recover(); cause != nil {
				p.err = fmt.Errorf("the match crashed: %v\n%s", cause, debug.Stack())
			}
			p.options.Logger.Info("session ended", "error", p.err)
			l.endClients()
			s.endSession(p.err)
		}()
		defer p.stopRecording()
		if p.options.Unthrottled && network == nil {
			l.runUnthrottled(s.ctx)
		} else {
			l.runRealTime(s.ctx)
		}
	}()
	return s
}

// runRealTime passes packets, commands and ticks to the peer until it terminates. Canceling ctx makes it leave.
func (l *eventLoop) runRealTime(ctx context.Context) {
	var packets <-chan transport.Packet
	if l.network != nil {
		packets = l.network.GetReceiveChannel()
	}
	stop, p := ctx.Done(), l.peer
	newTimer := rawio.NewRuntimeTimer
	if p.options.UsesKernelTimer {
		newTimer = rawio.NewKernelTimer
	}
	tick := newTimer()
	defer tick.Stop()
	for !p.isTerminated() {
		select {
		case packet, open := <-packets:
			if !open {
				p.err = net.ErrClosed
				return
			}
			l.handlePacket(packet)
			l.publishHintedViews()
		case hint := <-l.session.hints:
			p.submitHint(l.readClock(), hint)
			l.sendMessages()
			l.publishHintedViews()
		case c := <-l.session.commands:
			p.submitCommand(c)
		case c := <-l.session.attachments:
			l.addClient(c)
		case <-stop:
			stop = nil
			p.beginLeave()
		case <-tick.C:
			for range len(packets) {
				l.handlePacket(<-packets)
			}
			l.pollClients()
			p.advanceTo(l.readClock())
			p.node.DrainHintedSeats() // this tick's views include them
			l.applyCode()
			l.publishViews()
			l.sendMessages() // last, as the goroutine woken last runs first
			tick.Reset(p.node.GetDeadline() - l.readClock())
		}
	}
}

// runUnthrottled runs a local match on a virtual clock that advances directly to each deadline.
func (l *eventLoop) runUnthrottled(ctx context.Context) {
	p := l.peer
	for ctx.Err() == nil && !p.state.isFinished() && (p.state.Setup.FrameLimit > 0 || p.state.world.Phase <= sim.Playing) {
		started := p.collector.Started
		p.advanceTo(p.node.GetDeadline())
		if p.collector.Started != started {
			l.publishViews()
		}
	}
	l.publishViews()
}

// readClock returns the peer's time, including system sleep. The monotonic clock stops during
// sleep, and a node that missed the gap would treat its peers as still reachable.
func (l *eventLoop) readClock() lockstep.Time {
	now := time.Now()
	elapsed := now.Sub(l.clockReadAt)
	if wall := now.Round(0).Sub(l.clockReadAt.Round(0)); wall > elapsed+time.Second {
		elapsed = wall
	}
	l.now, l.clockReadAt = l.now+elapsed, now
	return l.now
}

func (l *eventLoop) handlePacket(packet transport.Packet) {
	hadState := l.peer.node.HasState()
	l.peer.handlePacket(l.readClock(), packet)
	l.cacheAddress(transport.Peer{Fingerprint: packet.From, Addr: packet.Addr})
	l.sendMessages()
	if !hadState {
		l.publishViews()
	}
}

// applyCode passes the current join code to the network. While that is unknown, a random code
// rejects unpinned peers.
func (l *eventLoop) applyCode() {
	switch {
	case l.network == nil:
	case l.peer.hasCurrentCode():
		l.network.AcceptWithCode(l.peer.code.current)
	default:
		l.network.AcceptWithCode(joincode.Code(rand.Text()))
	}
}

func (l *eventLoop) cacheAddress(p transport.Peer) {
	l.addressCache[toPeerID(p.Fingerprint)] = cachedAddress{p, l.now + lockstep.DropTimeout}
}

func (l *eventLoop) sendMessages() {
	messages := l.peer.drainOutbox()
	if l.network == nil || len(messages) == 0 {
		return
	}
	l.updatePinnedPeers()
	for _, m := range messages {
		l.network.Send(l.addressCache[m.To].Fingerprint, m.Data)
	}
}

// updatePinnedPeers pins every other member in the network.
func (l *eventLoop) updatePinnedPeers() {
	p := l.peer
	self := p.state.findMember(p.self)
	isRemote := self != nil && self.Address.Addr.IsValid() && !self.Address.Addr.Addr().IsLoopback()
	var peers []transport.Peer
	for _, m := range p.state.Members {
		if m.getID() == p.self || m.isClient() {
			continue
		}
		// A loopback address of another machine is unreachable, so that member must dial first.
		if isRemote && m.Address.Addr.Addr().IsLoopback() {
			m.Address = transport.Peer{Fingerprint: m.Address.Fingerprint}
		}
		peers = append(peers, m.Address)
		l.cacheAddress(transport.Peer{Fingerprint: m.Address.Fingerprint, Addr: l.addressCache[m.getID()].Addr})
	}
	maps.DeleteFunc(l.addressCache, func(_ lockstep.PeerID, c cachedAddress) bool { return c.expiresAt < l.now })
	// Until this peer is a member, the others have not pinned it and would reject its dials.
	if self != nil && !slices.Equal(peers, l.pinnedPeers) {
		l.pinnedPeers = peers
		l.network.SetPeers(peers)
	}
}

// publishViews publishes the view of this peer, and that of each admitted client.
func (l *eventLoop) publishViews() {
	p := l.peer
	if !p.node.HasState() || l.isFinalViewPublished {
		return
	}
	if l.isFinalViewPublished = p.state.isFinished(); p.isLeaving && !l.isFinalViewPublished {
		return // a view of this peer's own departure is not published
	}
	shared, last := &l.sharedView, l.session.lease
	p.fillSharedView(shared)
	defer shared.releaseWorlds()
	l.fillPaths(shared)
	if shared.Playing {
		if shared.PredictedAt = l.clockReadAt; last != nil && last.Playing && p.issuedFrame == l.publishedFrame {
			shared.PredictedAt = last.PredictedAt // stalled
		}
		l.publishedFrame = p.issuedFrame
	}
	l.session.publishView(p.buildMemberView(shared, p.self))
	for _, c := range l.clients {
		if id := c.client.getID(); c.client.isAdmittedAs(p.state.findMember(id)) {
			c.session.publishView(p.buildMemberView(shared, id))
		}
	}
}
