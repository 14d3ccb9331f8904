// Package room runs one match together with its resources: the endpoint, the LAN
// advertisement, the recorder and the SSH server. The screens and the headless
// commands both start their matches here, with [StartLocal], [Host] or [Join].
package room

import (
	"context"
	"iter"
	"net/netip"
	"slices"
	"sync"

	"tanks/transport"
	"tanks/transport/match"
)

// maxPendingNotices bounds the notices that await DrainNotices. Later ones are dropped.
const maxPendingNotices = 8

// Room is a running match. Its methods are safe for concurrent use, and its owner must call [Room.Close].
type Room struct {
	*match.Session

	config         Config
	advertisedName string              // see HostOptions.ServerName
	endpoint       *transport.Endpoint // nil for a local match
	unregisterPeer func()              // nil unless endpoint is registered with config.Identity
	recorder       Recorder
	ssh            SSHServer    // nil unless this room accepts SSH guests
	guestSecret    match.Secret // the secrets of in-process guests are derived from it
	proxyRoom      *Room        // set by JoinInProcess
	isSpectator    bool
	serverInvite   *Invite // set if the room is on a public server
	advertisement  advertisement
	relayServer    Server             // the relay server, if any
	stopInternet   context.CancelFunc // nil unless the match is an internet match
	tasks          sync.WaitGroup

	mu             sync.Mutex
	observers      []*func()
	pendingNotices []string
	internet       InternetStatus
}

// IsOnline reports whether other players can be in the match.
func (r *Room) IsOnline() bool {
	return r.endpoint != nil || r.proxyRoom != nil || r.serverInvite != nil
}

// IsSpectator reports whether the room was entered without a seat.
func (r *Room) IsSpectator() bool { return r.isSpectator }

// GetLocalAddr returns the address of the UDP socket of a room from [Host] or [Join].
func (r *Room) GetLocalAddr() netip.AddrPort { return r.endpoint.GetLocalAddr() }

// HasRecordingFailed reports whether any part of the recording was lost. It is final after Close.
func (r *Room) HasRecordingFailed() bool { return r.recorder != nil && r.recorder.HasFailed() }

// Observe calls onChange after each new view or notice, until stop is called. It saves the
// goroutine switch of Subscribe, but onChange must neither block nor call a method of r.
func (r *Room) Observe(onChange func()) (stop func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.observers = append(r.observers, &onChange)
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.observers = slices.DeleteFunc(r.observers, func(other *func()) bool { return other == &onChange })
	}
}

// Subscribe yields the current view, and then the newest view after each change or
// notice, until ctx or the match ends. The match's last view is always yielded.
// A slow observer skips views, and delays neither the match nor other observers.
func (r *Room) Subscribe(ctx context.Context) iter.Seq[*match.View] {
	return func(yield func(*match.View) bool) {
		changed := make(chan struct{}, 1)
		defer r.Observe(func() {
			select {
			case changed <- struct{}{}:
			default:
			}
		})()
		for ctx.Err() == nil && yield(r.GetView()) {
			select {
			case <-changed:
			case <-ctx.Done():
			case <-r.Done():
				yield(r.GetView())
				return
			}
		}
	}
}

// DrainNotices removes and returns the pending messages for this room's player. A new
// notice wakes every subscriber. Call it once more after Close.
func (r *Room) DrainNotices() (notices []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	notices, r.pendingNotices = r.pendingNotices, nil
	return notices
}

// Close leaves the match, releases its resources and waits for its files to be written.
func (r *Room) Close() {
	r.advertisement.closeAdvertiser()
	if r.ssh != nil {
		r.ssh.Close() // first, so that its guests leave a match that is still running
	}
	if r.Session != nil {
		r.Session.Close()
	}
	if r.stopInternet != nil {
		r.stopInternet()
	}
	if r.endpoint != nil {
		r.endpoint.Close()
	}
	if r.unregisterPeer != nil {
		r.unregisterPeer()
	}
	if r.recorder != nil {
		r.recorder.Close()
	}
	r.tasks.Wait()
}

// dispatchViews applies each view to the room's resources and then wakes the subscribers, until
// the match ends. A room without an endpoint has no such resource, so its session wakes them itself.
func (r *Room) dispatchViews() {
	defer r.advertisement.closeAdvertiser()
	for {
		view := r.AcquireView()
		if r.ssh != nil {
			r.ssh.SetCode(view.Code)
		}
		r.wakeSubscribers()
		r.updateAdvertisement(&view.View)
		view.Release()
		select {
		case <-r.GetChangeChannel():
		case <-r.Done():
			return
		}
	}
}

func (r *Room) postNotice(text string) {
	r.mu.Lock()
	if len(r.pendingNotices) < maxPendingNotices {
		r.pendingNotices = append(r.pendingNotices, text)
	}
	r.mu.Unlock()
	r.wakeSubscribers()
}

func (r *Room) wakeSubscribers() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, onChange := range r.observers {
		(*onChange)()
	}
}
