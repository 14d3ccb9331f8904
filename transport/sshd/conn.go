package sshd

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/netip"
	"strings"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/time/rate"

	"tanks/sim/sanitize"
	"tanks/transport/rawio"
)

const (
	// These limit input bytes and channel requests per second, to bound CPU use. Both are
	// far above interactive rates.
	inputRate   = 32 << 10
	requestRate = 100

	pingInterval        = 5 * time.Second
	pingTimeout         = 25 * time.Second
	staleSessionTimeout = 2 * time.Second
)

// clientConn is one SSH connection, which may open one session.
type clientConn struct {
	server      *Server
	tcpConn     net.Conn
	output      *coalescingConn // wraps tcpConn
	remoteAddr  netip.Addr
	auth        authenticator
	ctx         context.Context // canceled on disconnection and by Server.Close
	cancel      context.CancelFunc
	sendPing    func()        // returns when the client replies or the connection closes
	handlerDone chan struct{} // closed when Config.Handler has returned
}

func newClientConn(s *Server, conn net.Conn) *clientConn {
	c := &clientConn{server: s, tcpConn: conn, remoteAddr: conn.RemoteAddr().(*net.TCPAddr).AddrPort().Addr(), handlerDone: make(chan struct{})}
	c.auth.conn = c
	c.ctx, c.cancel = context.WithCancel(s.ctx)
	return c
}

func (c *clientConn) closeConn() {
	c.cancel()
	c.tcpConn.Close()
}

func (c *clientConn) serveConn() {
	defer func() {
		c.closeConn()
		c.server.mu.Lock()
		defer c.server.mu.Unlock()
		c.server.removePendingConnLocked(c)
	}()
	c.tcpConn.SetReadDeadline(time.Now().Add(loginTimeout))
	stopImmediateClose := context.AfterFunc(c.ctx, c.closeConn)
	c.output = newCoalescingConn(wrapRawConn(c.tcpConn))
	conn, channels, requests, err := ssh.NewServerConn(newThrottledConn(c.output), c.auth.newServerConfig())
	if err != nil {
		// The text can include a client's disconnect message, so its length is limited.
		c.server.logger.Info("SSH handshake failed", "remote", c.remoteAddr, "error", fmt.Sprintf("%.200s", err))
	}
	if !stopImmediateClose() || err != nil {
		return
	}
	// After authentication, a handler may need to restore the terminal before the connection closes.
	context.AfterFunc(c.ctx, func() { time.AfterFunc(closeTimeout, c.closeConn) })
	go ssh.DiscardRequests(requests) // this rejects remote forwarding
	c.sendPing = func() { conn.SendRequest("keepalive@openssh.com", true, nil) }
	go runKeepalive(c.ctx, c.sendPing, c.closeConn)

	var sessionTask sync.WaitGroup
	hasSession := false
	for newChannel := range channels {
		if newChannel.ChannelType() != "session" || hasSession {
			newChannel.Reject(ssh.Prohibited, "there is only a game here")
			continue
		}
		hasSession = true
		session := Session{
			Name: sanitize.CleanLine(conn.User(), sanitize.MaxNameLength), PublicKey: c.auth.publicKey, RemoteAddr: c.remoteAddr,
			DelaysKeys: delaysKeys(string(conn.ClientVersion())),
		}
		sessionTask.Go(func() { c.serveSession(newChannel, session) })
	}
	c.cancel()
	sessionTask.Wait()
}

// runKeepalive closes the connection when a ping times out. TCP would take about 15 minutes
// to detect the failure, during which the client would keep its seat and name.
func runKeepalive(ctx context.Context, ping, closeConn func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pingInterval):
		}
		pingWithTimeout(ping, pingTimeout, closeConn)
	}
}

// pingWithTimeout reports whether ping returns within timeout, and otherwise calls closeConn.
func pingWithTimeout(ping func(), timeout time.Duration, closeConn func()) bool {
	timer := time.AfterFunc(timeout, closeConn)
	ping()
	return timer.Stop()
}

// serveSession handles the requests of newChannel until it closes.
func (c *clientConn) serveSession(newChannel ssh.NewChannel, session Session) {
	var handler sync.WaitGroup
	defer handler.Wait()
	defer c.cancel()
	channel, requests, err := newChannel.Accept()
	if err != nil {
		return
	}
	limiter := rate.NewLimiter(requestRate, requestRate)
	parsed := sessionRequests{terminal: newTerminal(frameChannel{channel, c.output})}
	for request := range requests {
		limiter.Wait(c.ctx)
		wasStarted := parsed.isStarted
		request.Reply(parsed.applyRequest(request.Type, request.Payload), nil)
		if parsed.isStarted && !wasStarted {
			session.Spectator, session.Terminal, session.Env = parsed.isSpectator, parsed.terminal, parsed.env
			started := parsed
			handler.Go(func() { c.runSession(channel, session, &started) })
		}
	}
}

// runSession runs the handler that requests select, if any, and then sends the error and the exit status.
func (c *clientConn) runSession(channel ssh.Channel, session Session, requests *sessionRequests) {
	config, err := &c.server.config, requests.rejection
	lineEnd := "\n"
	if requests.hasPty {
		lineEnd = "\r\n"
	}
	if err == nil {
		err = c.server.runHandler(c, session, config.Handler)
	} else if requests.command != "" && config.CommandHandler != nil {
		err = c.server.runHandler(c, session, func(ctx context.Context, session Session) error {
			output, err := config.CommandHandler(ctx, session, requests.command)
			io.WriteString(channel, strings.ReplaceAll(output, "\n", lineEnd))
			return err
		})
	}
	c.server.logger.Info("SSH session ended", "remote", c.remoteAddr, "error", err)
	session.Terminal.Close()
	c.cancel()
	var exit struct{ Status uint32 }
	if err != nil {
		exit.Status = 1
		fmt.Fprintf(channel.Stderr(), "tanks: %s\r\n", config.FormatError(err))
	}
	channel.SendRequest("exit-status", false, ssh.Marshal(exit))
	channel.Close()
}

// rawConn is a connection with reads and writes from [rawio].
type rawConn struct {
	net.Conn
	stream io.ReadWriter
}

func wrapRawConn(conn net.Conn) net.Conn {
	if stream, ok := conn.(rawio.Stream); ok {
		return rawConn{conn, rawio.WrapStream(stream)}
	}
	return conn
}

func (c rawConn) Read(buffer []byte) (int, error) { return c.stream.Read(buffer) }
func (c rawConn) Write(data []byte) (int, error)  { return c.stream.Write(data) }

// throttledConn is a connection that is read no faster than inputRate.
type throttledConn struct {
	net.Conn
	limiter *rate.Limiter
}

func newThrottledConn(conn net.Conn) throttledConn {
	return throttledConn{conn, rate.NewLimiter(inputRate, inputRate)}
}

func (c throttledConn) Read(b []byte) (int, error) {
	n, err := c.Conn.Read(b[:min(len(b), inputRate)])
	c.limiter.WaitN(context.Background(), n)
	return n, err
}
