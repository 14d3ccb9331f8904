// Package server runs public rooms for strangers: it logs visitors in, opens and closes rooms
// with demand, and stores their results. docs/server.md is its manual.
//
// A visitor is a [Lobby]. The caller connects SSH sessions with [Server.Connect], and installed
// players arrive through [Server.ServeEndpoint]. Either way they play in the same [room.Room].
//
//	visitor.go      logins and limits; account.go has names and requests
//	matchmaking.go  choosing a room; reservation.go has seats and queues
//	hosted_room.go  one room, and its share of the server's endpoint
//	tracker.go      results, replays and idle seats, from the confirmed world
//	admin.go        the admin commands; sanctions.go has bans and mutes
//	gateway.go      the DTLS side, and client.go its other end; both over protocol.go
package server

import (
	"cmp"
	"context"
	"log/slog"
	"net/netip"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"tanks/transport/internal/ratelimit"
	"tanks/transport/match"
	"tanks/transport/room"
	"tanks/transport/server/store"
)

const (
	// DatabaseFile and ReplayDirectory are names in the data directory.
	DatabaseFile    = "server.db"
	ReplayDirectory = "replays"

	// databaseTimeout bounds a visitor's wait for a slow disk.
	databaseTimeout = 3 * time.Second
	// writeQueueLength holds minutes of results from a full server.
	writeQueueLength = 256
)

// Server is safe for concurrent use. It has no timer or tick while it has no visitor.
type Server struct {
	config Config
	logger *slog.Logger
	// refusalLogger is rate-limited, and roomLogger omits the routine events of a match.
	refusalLogger, roomLogger *slog.Logger
	store                     *store.Store
	replays                   *replayArchive
	metrics                   *metrics
	openedAt                  time.Time
	// writeError is the result of the last write to disk.
	writeError atomic.Pointer[error]

	redrawLimiter               *rate.Limiter // shared by all rooms
	loginLimiters, codeLimiters *ratelimit.PerSource[*rate.Limiter]

	// writeQueue keeps the disk out of the rooms' ticks.
	writeQueue chan func()
	writerDone chan struct{}
	tasks      sync.WaitGroup

	// nameMutex serializes the changes of names, which span the database and visitorsByName.
	nameMutex sync.Mutex

	// mutex guards the fields below and those of every visitor, room and reservation. It is never held
	// while waiting for the disk or a room.
	mutex          sync.Mutex
	isClosed       bool
	invite         room.Invite
	visitorsByName map[string]*Visitor // by store.FoldName
	countsBySource map[netip.Prefix]int
	lastVisitorID  int
	rooms          []*hostedRoom // oldest first
	lastRoomID     RoomID
	sanctions      map[sanctionKey]store.Sanction
	status         Status
	statusBuiltAt  time.Time
}

// Open opens the database in dataDirectory, which it creates if necessary. It opens no port.
// logger never receives chat or a code; if it is nil, nothing is logged.
func Open(config Config, dataDirectory string, logger *slog.Logger) (*Server, error) {
	if err := os.MkdirAll(dataDirectory, 0o700); err != nil {
		return nil, err
	}
	database, err := store.Open(filepath.Join(dataDirectory, DatabaseFile))
	if err != nil {
		return nil, err
	}
	loginCount := config.MaxVisitorsPerAddress
	s := &Server{
		config: config, logger: cmp.Or(logger, slog.New(slog.DiscardHandler)), store: database,
		replays:       &replayArchive{database, filepath.Join(dataDirectory, ReplayDirectory), config.MaxReplayBytes},
		loginLimiters: ratelimit.NewPerSource(func() *rate.Limiter { return rate.NewLimiter(rate.Limit(loginCount+10)/20, 2*loginCount+10) }),
		codeLimiters:  ratelimit.NewPerSource(func() *rate.Limiter { return rate.NewLimiter(1, 10) }),
		redrawLimiter: match.NewRedrawLimiter(), openedAt: time.Now(),
		writeQueue: make(chan func(), writeQueueLength), writerDone: make(chan struct{}),
		visitorsByName: map[string]*Visitor{}, countsBySource: map[netip.Prefix]int{},
	}
	s.refusalLogger, s.roomLogger, s.metrics = ratelimit.NewLogger(s.logger), NewWarningLogger(s.logger), newMetrics(s)
	if err := s.loadSanctions(); err != nil {
		database.Close()
		return nil, err
	}
	go func() {
		defer close(s.writerDone)
		for write := range s.writeQueue {
			write()
		}
	}()
	if config.MaxReplayBytes > 0 { // with 0, recording is off and no file is touched
		s.enqueueWrite("enforce the replay quota", func(ctx context.Context) error { return s.replays.makeSpace(ctx, 0) })
	}
	return s, nil
}

// SetInvite sets the commands that rooms show for inviting a friend.
func (s *Server) SetInvite(invite room.Invite) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.invite = invite
}

// Close ends every visit with ErrShutdown, and waits for the rooms to close and for their results to be stored.
func (s *Server) Close() error {
	s.mutex.Lock()
	wasClosed := s.isClosed
	s.isClosed = true
	for _, v := range s.visitorsByName {
		v.endVisitLocked(ErrShutdown)
	}
	s.mutex.Unlock()
	if wasClosed {
		return nil
	}
	s.tasks.Wait()
	close(s.writeQueue)
	<-s.writerDone
	return s.store.Close()
}

// addTask makes Close wait for a call of s.tasks.Done. It returns false if the server is closed.
func (s *Server) addTask() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !s.isClosed {
		s.tasks.Add(1)
	}
	return !s.isClosed
}

// enqueueWrite runs write in the background, and never blocks. A failure loses only that write.
func (s *Server) enqueueWrite(operation string, write func(context.Context) error) {
	select {
	case s.writeQueue <- func() { s.reportWrite(operation, write(context.Background())) }:
	default:
		s.reportWrite(operation, errWriteQueueFull)
	}
}

// reportWrite records the result of a write for the health check, and returns ErrDatabase if it failed.
func (s *Server) reportWrite(operation string, err error) error {
	s.writeError.Store(&err)
	return s.reportDatabaseError(operation, err)
}

// reportDatabaseError logs err, whose text is not for visitors, and returns ErrDatabase unless err is nil.
func (s *Server) reportDatabaseError(operation string, err error) error {
	if err == nil {
		return nil
	}
	s.metrics.storageErrors.Inc()
	s.logger.Error("storage failed", "operation", operation, "error", err)
	return ErrDatabase
}
