package server

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/time/rate"

	"tanks/transport/internal/ratelimit"
	"tanks/transport/match"
	"tanks/transport/room"
	"tanks/transport/server/store"
)

const (
	// visitorIdleTimeout ends the visit of someone who neither plays nor watches.
	visitorIdleTimeout = 30 * time.Minute
	eventQueueLength   = 16
	// Each visitor's requests are delayed to this rate, since they can reach the disk or open a room.
	requestRate, requestBurst = 5, 10
)

// Transport is how a visitor is connected.
type Transport string

const (
	TransportSSH  Transport = "ssh"
	TransportDTLS Transport = "dtls"
)

// Identity is what the transport knows of a visitor.
type Identity struct {
	Transport Transport
	// Name is the requested name. An account's stored name takes precedence.
	Name string
	// PublicKey is a key whose possession the visitor has proved, in SSH wire format, or nil.
	PublicKey []byte
	Addr      netip.Addr
}

// getKey returns "" if there is no valid key.
func (i Identity) getKey() store.Key {
	if publicKey, err := ssh.ParsePublicKey(i.PublicKey); err == nil {
		return getKey(publicKey)
	}
	return ""
}

// Visitor is one connected person. It implements [Lobby].
type Visitor struct {
	server       *Server
	id           int
	transport    Transport
	source       netip.Prefix
	profile      Profile
	playerID     store.PlayerID // 0 for a guest
	registeredAt int64          // of its key, in Unix time; 0 if the key is not registered
	connectedAt  time.Time
	events       chan Event
	limiter      *rate.Limiter
	ctx          context.Context
	cancel       context.CancelCauseFunc
	// isActive is set by any action, and cleared by idleTimer.
	isActive atomic.Bool

	// Guarded by server.mutex:
	account     store.Player // a guest has only Name
	reservation *reservation // nil outside a room
	idleTimer   *time.Timer
}

// Connect logs a visitor in, or returns the reason for refusing. The caller must close the visitor.
func (s *Server) Connect(ctx context.Context, identity Identity) (*Visitor, error) {
	v := &Visitor{
		server: s, transport: identity.Transport, source: ratelimit.GetSource(identity.Addr), connectedAt: time.Now(),
		profile: Profile{ServerName: s.config.Name, Welcome: s.config.Welcome, Key: identity.getKey()},
		events:  make(chan Event, eventQueueLength), limiter: rate.NewLimiter(requestRate, requestBurst),
	}
	v.profile.IsAdmin = s.isAdmin(v.profile.Key)
	if err := s.logIn(ctx, v, identity); err != nil {
		s.metrics.refusals.WithLabelValues(string(ConvertError(err).Reason)).Inc()
		s.refusalLogger.Info("visitor refused", "remote", identity.Addr, "key", v.profile.Key, "error", err)
		return nil, err
	}
	s.metrics.visits.WithLabelValues(string(v.transport)).Inc()
	s.logger.Info("visitor connected", "visitor", v.id, "name", v.profile.Name, "key", v.profile.Key, "remote", identity.Addr, "transport", v.transport)
	return v, nil
}

func (s *Server) isAdmin(key store.Key) bool {
	return key != "" && slices.Contains(s.config.AdminKeys, key)
}

func (s *Server) logIn(ctx context.Context, v *Visitor, identity Identity) error {
	// The first check spares the database a refused visitor; the second is under the same lock as the insertion.
	s.mutex.Lock()
	err := s.checkCapacityLocked(v)
	s.mutex.Unlock()
	if err != nil {
		return err
	}
	if !v.profile.IsAdmin && !s.loginLimiters.GetEntry(identity.Addr).Allow() {
		return ErrRateLimit
	}
	ctx, cancel := context.WithTimeout(ctx, databaseTimeout)
	defer cancel()
	s.nameMutex.Lock()
	defer s.nameMutex.Unlock()
	if err := s.loadAccount(ctx, v, identity.Name); err != nil {
		return err
	}
	v.playerID, v.profile.Name, v.profile.Settings = v.account.ID, v.account.Name, v.account.Settings

	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err := s.checkCapacityLocked(v); err != nil {
		return err
	}
	s.lastVisitorID++
	v.id = s.lastVisitorID
	v.ctx, v.cancel = context.WithCancelCause(context.Background())
	v.idleTimer = time.AfterFunc(visitorIdleTimeout, v.checkIdle)
	s.visitorsByName[store.FoldName(v.account.Name)] = v
	s.countsBySource[v.source]++
	return nil
}

// checkCapacityLocked exempts admins, who may be needed most when the server is full.
func (s *Server) checkCapacityLocked(v *Visitor) error {
	switch {
	case s.isClosed:
		return ErrShutdown
	case v.profile.IsAdmin:
	case len(s.visitorsByName) >= s.config.MaxVisitors:
		return &Error{ErrServerFull, fmt.Sprint(s.config.MaxVisitors)}
	case s.countsBySource[v.source] >= s.config.MaxVisitorsPerAddress:
		return &Error{ErrAddressLimit, fmt.Sprint(s.config.MaxVisitorsPerAddress)}
	}
	return nil
}

func (v *Visitor) checkIdle() {
	v.server.mutex.Lock()
	defer v.server.mutex.Unlock()
	switch isWatching := v.reservation != nil && v.reservation.isSpectator; {
	case v.ctx.Err() != nil:
	case v.isActive.Swap(false) || isWatching:
		v.idleTimer.Reset(visitorIdleTimeout)
	default:
		v.endVisitLocked(ErrIdle)
	}
}

func (v *Visitor) GetProfile() Profile           { return v.profile }
func (v *Visitor) GetEventChannel() <-chan Event { return v.events }
func (v *Visitor) GetContext() context.Context   { return v.ctx }

func (v *Visitor) Close() {
	v.server.mutex.Lock()
	defer v.server.mutex.Unlock()
	v.endVisitLocked(nil)
}

// endVisitLocked ends the visit, once. cause is nil if the visitor left.
func (v *Visitor) endVisitLocked(cause error) {
	if v.ctx.Err() != nil {
		return
	}
	s := v.server
	v.cancel(cause)
	v.idleTimer.Stop()
	if v.reservation != nil {
		v.reservation.endReservationLocked()
	}
	delete(s.visitorsByName, store.FoldName(v.account.Name))
	if s.countsBySource[v.source]--; s.countsBySource[v.source] == 0 {
		delete(s.countsBySource, v.source)
	}
	s.logger.Info("visitor left", "visitor", v.id, "duration", time.Since(v.connectedAt).Round(time.Second), "cause", cause)
}

// postEvent drops e if the visitor has stopped reading events.
func (v *Visitor) postEvent(e Event) {
	select {
	case v.events <- e:
	default:
	}
}

func (v *Visitor) postNotice(format string, args ...any) {
	v.postEvent(Event{Notice: fmt.Sprintf(format, args...)})
}

// EnterRoom makes the visitor a client of the room's peer, so it shares that simulation and tick.
func (v *Visitor) EnterRoom(ctx context.Context, request RoomRequest, options match.Options) (*room.Room, error) {
	res, err := v.beginReservation(ctx, request, nil)
	if err != nil {
		return nil, err
	}
	options.Names, options.Spectator, options.Muted = []string{res.name}, res.isSpectator, res.checkMuted()
	guest, err := res.room.JoinInProcess(ctx, v.getAccountID(), options)
	if err != nil {
		res.endReservation()
		close(res.released)
		return nil, err
	}
	go func() {
		select {
		case <-guest.Done():
			res.endReservation()
		case <-res.ended:
			guest.Session.Close()
		}
		close(res.released)
	}()
	return guest, nil
}

// getAccountID returns what a leader's kick from an unlisted room applies to.
func (v *Visitor) getAccountID() string {
	if v.profile.Key == "" {
		return v.source.String()
	}
	return string(v.profile.Key)
}
