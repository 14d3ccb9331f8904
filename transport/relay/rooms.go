package relay

import (
	"math/rand/v2"
	"slices"
	"time"

	"tanks/transport/internal/udpsock"
)

type room struct {
	ticket     Ticket
	creator    *source
	members    []*session
	newcomers  []*session // oldest first
	polledAt   time.Time
	lastLeftAt time.Time
}

// session is a client in a room: a member, which has the token, or a newcomer.
type session struct {
	id        sessionID
	peer      PeerID
	room      *room
	isMember  bool
	entry     *session // the only member that a newcomer exchanges data with
	route     udpsock.Route
	source    *source
	limiter   TrafficLimiter
	createdAt time.Time
	expiresAt time.Time
}

func findPeer(sessions []*session, peer PeerID) *session {
	if index := slices.IndexFunc(sessions, func(s *session) bool { return s.peer == peer }); index >= 0 {
		return sessions[index]
	}
	return nil
}

// findDestination returns nil unless s may send to peer. s may be nil.
func (s *session) findDestination(peer PeerID) *session {
	if s == nil || peer == s.peer {
		return nil
	}
	if member := findPeer(s.room.members, peer); member != nil && (s.isMember || s.entry == member) {
		return member
	}
	if newcomer := findPeer(s.room.newcomers, peer); newcomer != nil && newcomer.entry == s {
		return newcomer
	}
	return nil
}

// applyRequest creates or refreshes the session of a request with a valid cookie.
// It is idempotent, because requests are retransmitted.
func (s *Server) applyRequest(now time.Time, r *request, route udpsock.Route) (*session, statusCode) {
	origin := s.getSource(route.Remote.Addr())
	if origin == nil {
		return nil, statusFull
	}
	client := s.sessions[r.Header.Session]
	if (client == nil || client.source != origin) && origin.sessionCount >= maxSessionsPerSource {
		return nil, statusSourceLimit
	}
	if client == nil || !client.matchesRequest(r) {
		// Correct lookups are refused too, or a refusal would reveal a failure at no cost.
		if client == nil && origin.failures.TokensAt(now) < 1 {
			return nil, statusBusy
		}
		room, status := s.resolveRoom(now, r, origin)
		if status == statusOK {
			status = s.reserveSlot(now, room, r, origin)
		}
		if client != nil {
			s.removeSession(now, client)
		}
		if status != statusOK {
			return nil, status
		}
		client = s.addSession(now, room, r, origin)
	}
	client.source.sessionCount--
	origin.sessionCount++
	client.source, client.route = origin, route
	if client.isMember {
		client.expiresAt = now.Add(sessionTimeout)
	}
	return client, statusOK
}

// matchesRequest reports whether r asks for no more than s already has.
func (s *session) matchesRequest(r *request) bool {
	switch r.Operation {
	case operationCreate:
		return s.isMember
	case operationRegister:
		return s.isMember && s.room.ticket.isEqual(r.Ticket)
	}
	return s.room.ticket.Room == r.Ticket.Room
}

// resolveRoom finds, creates or reclaims the room of r, and charges a failure to origin.
func (s *Server) resolveRoom(now time.Time, r *request, origin *source) (*room, statusCode) {
	key, existing := s.config.PasswordKey, s.rooms[r.Ticket.Room]
	var failure statusCode
	switch r.Operation {
	case operationCreate:
		if key == (PasswordKey{}) || r.Proof.isEqual(key.computeProof(r.Header.Session, r.Cookie)) {
			return s.addRoom(now, s.generateTicket(), origin)
		}
		failure = statusWrongPassword
	case operationRegister:
		if existing != nil && existing.ticket.isEqual(r.Ticket) {
			return existing, statusOK
		}
		if existing == nil && key.verifyTicket(r.Ticket) {
			return s.addRoom(now, r.Ticket, origin)
		}
		failure = statusInvalidToken
	default:
		if existing != nil {
			return existing, statusOK
		}
		if failure = statusUnknownRoom; now.Sub(s.startedAt) < reclaimPeriod {
			failure = statusBusy
		}
	}
	origin.failures.ReserveN(now, 1)
	return nil, failure
}

// generateTicket draws an unused room number of four digits, or of more if over
// a tenth of those would be in use.
func (s *Server) generateTicket() Ticket {
	lowest := RoomNumber(1000)
	for len(s.rooms) >= int(lowest)*9/10 {
		lowest *= 10
	}
	var nonce [16]byte
	s.random.Read(nonce[:])
	for {
		if number := lowest + RoomNumber(rand.New(s.random).Uint32N(uint32(9*lowest))); s.rooms[number] == nil {
			return s.config.PasswordKey.signTicket(number, nonce)
		}
	}
}

func (s *Server) addRoom(now time.Time, ticket Ticket, creator *source) (*room, statusCode) {
	if len(creator.rooms) >= maxRoomsPerSource {
		index := slices.IndexFunc(creator.rooms, func(r *room) bool { return len(r.members) == 0 })
		if index < 0 {
			return nil, statusSourceLimit
		}
		s.removeRoom(now, creator.rooms[index])
	}
	if len(s.rooms) >= s.config.MaxRooms {
		return nil, statusFull
	}
	r := &room{ticket: ticket, creator: creator}
	s.rooms[ticket.Room], creator.rooms = r, append(creator.rooms, r)
	s.config.Logger.Info("relay room opened", "room", ticket.Room)
	return r, statusOK
}

// removeRoom removes a room that has no members.
func (s *Server) removeRoom(now time.Time, r *room) {
	for len(r.newcomers) > 0 {
		s.removeSession(now, r.newcomers[0])
	}
	delete(s.rooms, r.ticket.Room)
	r.creator.rooms = removeElement(r.creator.rooms, r)
	s.config.Logger.Info("relay room closed", "room", r.ticket.Room)
}

// reserveSlot evicts the session that r replaces, if any, or returns why r cannot enter target.
func (s *Server) reserveSlot(now time.Time, target *room, r *request, origin *source) statusCode {
	member, newcomer := findPeer(target.members, r.Peer), findPeer(target.newcomers, r.Peer)
	if r.Operation != operationJoin {
		if member == nil && len(target.members) >= maxMembersPerRoom {
			return statusFull
		}
		s.removeSession(now, member)
		s.removeSession(now, newcomer)
		return statusOK
	}
	switch {
	case len(target.members) == 0:
		return statusEmptyRoom
	case member != nil || newcomer != nil:
		return statusBusy
	case len(target.newcomers) < maxNewcomersPerRoom:
		return statusOK
	}
	// A source that floods the room competes only with itself.
	counts := map[*source]int{}
	for _, other := range target.newcomers {
		counts[other.source]++
	}
	victim := slices.MaxFunc(target.newcomers, func(a, b *session) int { return counts[a.source] - counts[b.source] })
	if counts[victim.source] <= counts[origin]+1 {
		return statusBusy
	}
	s.removeSession(now, victim)
	return statusOK
}

func (s *Server) addSession(now time.Time, target *room, r *request, origin *source) *session {
	client := &session{id: r.Header.Session, peer: r.Peer, room: target, isMember: r.Operation != operationJoin, source: origin, createdAt: now}
	if client.isMember {
		client.limiter = NewMemberLimiter()
		target.members = append(target.members, client)
	} else {
		client.limiter = newTrafficLimiter(newcomerPacketsPerSecond, newcomerBytesPerSecond)
		client.expiresAt = now.Add(newcomerLifetime)
		target.newcomers = append(target.newcomers, client)
	}
	origin.sessionCount++
	s.sessions[client.id] = client
	return client
}

// removeSession does nothing if client is nil or already removed.
func (s *Server) removeSession(now time.Time, client *session) {
	if client == nil || s.sessions[client.id] != client {
		return
	}
	delete(s.sessions, client.id)
	client.source.sessionCount--
	r := client.room
	r.members, r.newcomers = removeElement(r.members, client), removeElement(r.newcomers, client)
	if client.isMember && now.After(r.lastLeftAt) {
		r.lastLeftAt = now
	}
}

func removeElement[T comparable](elements []T, element T) []T {
	return slices.DeleteFunc(elements, func(other T) bool { return other == element })
}
