package relay

import (
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"log/slog"
	"maps"
	mathrand "math/rand/v2"
	"net/netip"
	"time"

	"tanks/transport/internal/udpsock"
)

// ServerConfig configures a [Server]. The zero value is valid.
type ServerConfig struct {
	// PasswordKey, unless zero, is required to create a room.
	PasswordKey PasswordKey
	MaxRooms    int
	Logger      *slog.Logger
}

// Stats are a server's gauges and counters.
type Stats struct {
	RoomCount, SessionCount      int
	RelayedPackets, RelayedBytes uint64
	// DroppedPackets had no valid destination, or exceeded the sender's limit.
	DroppedPackets uint64
}

// Server is the state machine of a relay. It is not safe for concurrent use.
type Server struct {
	config       ServerConfig
	random       *mathrand.ChaCha8
	cookieSecret cookieSecret
	startedAt    time.Time
	nextExpiryAt time.Time

	sessions map[sessionID]*session
	rooms    map[RoomNumber]*room
	sources  map[netip.Prefix]*source
	stats    Stats
	outbox   []udpsock.Datagram
}

// NewServer returns a server with no rooms.
func NewServer(now time.Time, config ServerConfig) *Server {
	config.MaxRooms = cmp.Or(config.MaxRooms, DefaultMaxRooms)
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	var seed [32]byte
	rand.Read(seed[:])
	s := &Server{
		config: config, random: mathrand.NewChaCha8(seed), startedAt: now,
		sessions: map[sessionID]*session{}, rooms: map[RoomNumber]*room{}, sources: map[netip.Prefix]*source{},
	}
	s.random.Read(s.cookieSecret[:])
	return s
}

// HandleDatagram returns the datagrams to send in response to d. It may modify
// d.Data. The result is valid until the next call, and may alias d.Data.
func (s *Server) HandleDatagram(now time.Time, d udpsock.Datagram) []udpsock.Datagram {
	s.outbox = s.outbox[:0]
	s.removeExpired(now)
	switch h, _ := decodeHeader(d.Data); h.Type {
	case typeOutboundData:
		s.handleData(now, h.Session, d)
	case typeRequest:
		if r, ok := decodeMessage[request](d.Data); ok {
			s.handleRequest(now, &r, d.Route)
		}
	case typeLeave:
		if sender := s.sessions[h.Session]; sender != nil && sender.route.Remote == d.Route.Remote {
			s.removeSession(now, sender)
		}
	}
	return s.outbox
}

// GetStats returns the statistics at now.
func (s *Server) GetStats(now time.Time) Stats {
	s.removeExpired(now)
	s.stats.RoomCount, s.stats.SessionCount = len(s.rooms), len(s.sessions)
	return s.stats
}

var challengeSize = binary.Size(challenge{})

func (s *Server) handleData(now time.Time, id sessionID, d udpsock.Datagram) {
	destinationID, payload, ok := decodeData(d.Data)
	if !ok {
		return
	}
	sender := s.sessions[id]
	// The server has restarted or the client has moved. Data from a new address is
	// relayed at once, but none is sent there until the client passes the challenge.
	if (sender == nil || sender.route.Remote != d.Route.Remote) && len(d.Data) >= challengeSize {
		s.sendChallenge(now, id, d.Route)
	}
	destination := sender.findDestination(destinationID)
	if destination == nil || !sender.limiter.AllowPacket(now, len(payload)) {
		s.stats.DroppedPackets++
		return
	}
	s.stats.RelayedPackets++
	s.stats.RelayedBytes += uint64(len(payload))
	appendDataHeader(d.Data[:0], header{typeInboundData, destination.id}, sender.peer)
	s.outbox = append(s.outbox, udpsock.Datagram{Route: destination.route, Data: d.Data})
}

func (s *Server) sendChallenge(now time.Time, id sessionID, route udpsock.Route) {
	c := challenge{header{typeChallenge, id}, s.cookieSecret.computeCookie(now, route.Remote)}
	s.outbox = append(s.outbox, udpsock.Datagram{Route: route, Data: encodeMessage(c)})
}

func (s *Server) sendResponse(id sessionID, route udpsock.Route, r response) {
	r.Header = header{typeResponse, id}
	r.ObservedIP, r.ObservedPort = route.Remote.Addr().As16(), route.Remote.Port()
	s.outbox = append(s.outbox, udpsock.Datagram{Route: route, Data: encodeMessage(r)})
}

func (s *Server) handleRequest(now time.Time, r *request, route udpsock.Route) {
	id := r.Header.Session
	switch {
	case r.Version != protocolVersion:
		s.sendResponse(id, route, response{Status: statusVersionMismatch, Operation: r.Operation})
	case r.Peer == 0 || r.Operation < operationCreate || r.Operation > operationRegister:
	case !s.cookieSecret.verifyCookie(now, route.Remote, r.Cookie):
		s.sendChallenge(now, id, route)
	default:
		client, status := s.applyRequest(now, r, route)
		if status == statusOK && !client.isMember && client.entry == nil {
			status = s.pollMembers(now, client)
			if status == statusOK {
				return // assignNewcomers responds
			}
		}
		if status != statusOK {
			s.sendResponse(id, route, response{Status: status, Operation: r.Operation})
		} else if client.isMember {
			s.sendResponse(id, route, response{Operation: r.Operation, Ticket: client.room.ticket})
			s.assignNewcomers(client)
		} else {
			s.sendResponse(id, route, response{Operation: r.Operation, EntryPeer: client.entry.peer})
		}
	}
}

// pollMembers challenges the members of newcomer's room. The first to answer
// becomes its entry peer, so it is never sent to a member that has just crashed.
func (s *Server) pollMembers(now time.Time, newcomer *session) statusCode {
	const pollInterval, pollTimeout = 200 * time.Millisecond, 2 * time.Second
	if now.Sub(newcomer.createdAt) >= pollTimeout {
		s.removeSession(now, newcomer)
		return statusEmptyRoom
	}
	if room := newcomer.room; now.Sub(room.polledAt) >= pollInterval {
		room.polledAt = now
		for _, member := range room.members {
			s.sendChallenge(now, member.id, member.route)
		}
	}
	return statusOK
}

func (s *Server) assignNewcomers(member *session) {
	for _, newcomer := range member.room.newcomers {
		if newcomer.entry == nil {
			newcomer.entry = member
			s.sendResponse(newcomer.id, newcomer.route, response{Operation: operationJoin, EntryPeer: member.peer})
		}
	}
}

// removeExpired runs at most once a second, and only on demand: an idle server needs no timer.
func (s *Server) removeExpired(now time.Time) {
	if now.Before(s.nextExpiryAt) {
		return
	}
	s.nextExpiryAt = now.Add(time.Second)
	for _, client := range s.sessions {
		if !now.Before(client.expiresAt) {
			s.removeSession(client.expiresAt, client)
		}
	}
	for _, room := range s.rooms {
		if len(room.members) == 0 && now.Sub(room.lastLeftAt) >= emptyRoomTimeout {
			s.removeRoom(now, room)
		}
	}
	maps.DeleteFunc(s.sources, func(_ netip.Prefix, origin *source) bool { return origin.isIdle(now) })
}
