// Package sshd is an SSH server that turns each connection into one [Session].
//
// A client enters the join code at a prompt, and is passed to a handler as a name and a
// terminal. There is no shell, process, subsystem or forwarding, and nothing that a
// client sends reaches the host's files or environment.
//
// It depends only on x/crypto/ssh. The session layer of gliderlabs/ssh panics on a crafted pty
// request and stores a client's environment variables without limit.
package sshd

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/time/rate"

	"tanks/transport/internal/ratelimit"
	"tanks/transport/joincode"
	"tanks/transport/netaddr"
	"tanks/transport/netaddr/netif"
)

// DefaultPort applies when the listen address has no port.
const DefaultPort = 2222

const (
	// DefaultMaxSessions allows a player in every seat and as many spectators.
	DefaultMaxSessions = 16
	// maxPendingConns bounds the connections whose handler has not started.
	maxPendingConns = 64
	// acceptRate bounds the key exchanges per second, to limit CPU use.
	acceptRate = 50
	// loginTimeout allows a user to compare a fingerprint and type a code.
	loginTimeout = 2 * time.Minute
	// closeTimeout is how long a closing session may take to restore the terminal and send its error.
	closeTimeout = 2 * time.Second
)

// Session is an authenticated client with a terminal.
type Session struct {
	// Name is the SSH user name: sanitized, but not authenticated.
	Name string
	// PublicKey is a key whose possession the client proved, in SSH wire format.
	// It is nil if the client presented none.
	PublicKey []byte
	// RemoteAddr is the client's IP address.
	RemoteAddr netip.Addr
	// Spectator is set if the client requested WatchCommand.
	Spectator bool
	// DelaysKeys is set for OpenSSH 9.5 and later, which by default send keys on a 20 ms grid.
	DelaysKeys bool
	Terminal   *Terminal
	// Env holds TERM and the valid variables that the client sent, as NAME=value.
	Env []string
}

// GetAccountID identifies the client by PublicKey, or by RemoteAddr if there is none.
func (s Session) GetAccountID() string {
	if s.PublicKey == nil {
		return "address " + s.RemoteAddr.String()
	}
	return "key " + string(s.PublicKey)
}

// playerID is equal for two connections only if they may be the same player's.
type playerID struct{ accountID, name string }

// Config configures a Server.
type Config struct {
	// Code is the initial join code. If it is empty, the game is open to anyone.
	Code joincode.Code
	// HostKeyFile is created on first use, so that the host key is stable across restarts.
	HostKeyFile string
	// Handler runs one session on its own goroutine. It must return once ctx is canceled
	// by a disconnection or by Close. Its error is written to the client's standard error.
	Handler func(ctx context.Context, session Session) error
	// CommandHandler, if set, runs any remote command but WatchCommand, and returns its standard output.
	CommandHandler func(ctx context.Context, session Session, line string) (string, error)
	// MaxSessions limits the running handlers. The default is DefaultMaxSessions.
	MaxSessions int
	// FormatError returns the line that a client sees for an error. The default is its Error method.
	FormatError func(error) string
	// Logger receives connection events, rate-limited, and never a user name or a join code. If it is nil, they are discarded.
	Logger *slog.Logger
}

// Server accepts SSH connections until it is closed.
type Server struct {
	config      Config
	logger      *slog.Logger
	hostKey     ssh.Signer
	listener    net.Listener
	authLimiter *ratelimit.AuthLimiter

	ctx        context.Context
	cancel     context.CancelFunc
	goroutines sync.WaitGroup

	mu           sync.Mutex
	code         joincode.Code
	pendingConns []*clientConn // oldest first
	activeConns  map[*clientConn]playerID
}

// Listen starts a server at address, which [netaddr.ParseListenAddr] parses.
func Listen(address string, config Config) (*Server, error) {
	addr, err := netaddr.ParseListenAddr(address, DefaultPort)
	if err != nil {
		return nil, err
	}
	hostKey, err := LoadHostKey(config.HostKeyFile)
	if err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(addr))
	if err != nil {
		return nil, &netaddr.ListenError{Network: "tcp", Addr: addr, Err: err}
	}
	if config.FormatError == nil {
		config.FormatError = error.Error
	}
	config.MaxSessions = cmp.Or(config.MaxSessions, DefaultMaxSessions)
	s := &Server{config: config, logger: ratelimit.NewLogger(config.Logger),
		code: config.Code, hostKey: hostKey, listener: listener, authLimiter: ratelimit.NewAuthLimiter(), activeConns: map[*clientConn]playerID{}}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.goroutines.Go(s.runAcceptLoop)
	return s, nil
}

// GetLocalAddr returns the bound address.
func (s *Server) GetLocalAddr() netip.AddrPort { return s.listener.Addr().(*net.TCPAddr).AddrPort() }

// GetHostKeyFingerprint returns the SHA-256 fingerprint in OpenSSH's format.
func (s *Server) GetHostKeyFingerprint() string { return ssh.FingerprintSHA256(s.hostKey.PublicKey()) }

// FormatClientCommand returns the ssh command line for this server, with NAME as a placeholder.
func (s *Server) FormatClientCommand() string {
	addr := netaddr.GatherHostCandidates(s.GetLocalAddr(), netif.ListAddresses)[0]
	return fmt.Sprintf("ssh -p %d NAME@%s", addr.Port(), addr.Addr().Unmap())
}

// Close cancels every session and waits for its Handler to return.
func (s *Server) Close() error {
	s.cancel()
	err := s.listener.Close()
	s.goroutines.Wait()
	return err
}

func (s *Server) runAcceptLoop() {
	// The limit also paces retries while the process is out of file descriptors.
	for limiter := rate.NewLimiter(acceptRate, acceptRate); limiter.Wait(s.ctx) == nil; {
		if conn, err := s.listener.Accept(); err == nil {
			c := s.addPendingConn(conn)
			s.goroutines.Go(c.serveConn)
		} else if s.ctx.Err() == nil {
			s.logger.Warn("SSH accept failed", "error", err)
		}
	}
}

// addPendingConn registers conn. At maxPendingConns it evicts another pending
// connection, so that idle connections cannot exclude a new client.
func (s *Server) addPendingConn(conn net.Conn) *clientConn {
	c := newClientConn(s, conn)
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.pendingConns) >= maxPendingConns {
		victim := ratelimit.SelectEvictionVictim(s.pendingConns, func(c *clientConn) netip.Addr { return c.remoteAddr })
		victim.closeConn()
		s.removePendingConnLocked(victim)
	}
	s.pendingConns = append(s.pendingConns, c)
	return c
}

func (s *Server) removePendingConnLocked(c *clientConn) {
	s.pendingConns = slices.DeleteFunc(s.pendingConns, func(other *clientConn) bool { return other == c })
}

// runHandler calls handler, unless the code has changed or MaxSessions are active.
func (s *Server) runHandler(c *clientConn, session Session, handler func(context.Context, Session) error) (err error) {
	if code := s.getCode(); code != "" && code != c.auth.acceptedCode {
		return ErrCodeChanged
	}
	player := playerID{session.GetAccountID(), session.Name}
	s.evictStaleSessions(player)
	s.mu.Lock()
	if len(s.activeConns) == s.config.MaxSessions {
		s.mu.Unlock()
		return ErrSessionLimit
	}
	s.removePendingConnLocked(c)
	s.activeConns[c] = player
	s.mu.Unlock()
	c.tcpConn.SetReadDeadline(time.Time{})

	defer func() {
		// A panic in one handler must not end the process and the other sessions.
		if cause := recover(); cause != nil {
			err = &PanicError{fmt.Sprint(cause)}
			s.logger.Error("SSH handler panicked", "error", err, "stack", string(debug.Stack()))
		}
		s.mu.Lock()
		delete(s.activeConns, c)
		s.mu.Unlock()
		close(c.handlerDone)
	}()
	s.logger.Info("SSH session started", "remote", c.remoteAddr)
	return handler(c.ctx, session)
}

// evictStaleSessions closes the sessions of player that fail a ping, so that a client that
// reconnects before the keepalive times out regains its seat. A responsive session is another user's.
func (s *Server) evictStaleSessions(player playerID) {
	var checks sync.WaitGroup
	defer checks.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	for c, otherPlayer := range s.activeConns {
		if otherPlayer == player {
			checks.Go(func() {
				if !pingWithTimeout(c.sendPing, staleSessionTimeout, c.closeConn) {
					<-c.handlerDone
				}
			})
		}
	}
}

// CountSessions returns the number of running Handler calls.
func (s *Server) CountSessions() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.activeConns)
}
