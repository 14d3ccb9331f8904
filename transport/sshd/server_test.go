package sshd

import (
	"bufio"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/crypto/ssh"

	"tanks/transport/joincode"
	"tanks/transport/netaddr"
)

const testCode = "red-oak-owl"

// testServer is a server on loopback whose handler is controlled by the test.
type testServer struct {
	*Server
	log      *strings.Builder // read it only after Close
	t        *testing.T
	sessions chan handlerCall
}

type handlerCall struct {
	Session
	ctx    context.Context
	result chan func() error // Handler returns the result of this function
}

func startTestServer(t *testing.T, code joincode.Code) testServer {
	f := testServer{t: t, log: new(strings.Builder), sessions: make(chan handlerCall, 2*DefaultMaxSessions)}
	var err error
	f.Server, err = Listen("127.0.0.1:0", Config{
		Code:        code,
		Logger:      slog.New(slog.NewTextHandler(f.log, nil)),
		HostKeyFile: filepath.Join(t.TempDir(), "key"),
		Handler: func(ctx context.Context, session Session) error {
			s := handlerCall{session, ctx, make(chan func() error, 1)}
			f.sessions <- s
			select {
			case getResult := <-s.result:
				return getResult()
			case <-ctx.Done():
				return errors.New("handler canceled")
			}
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { f.Close() })
	return f
}

func receiveWithTimeout[T any](t *testing.T, c <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-c:
	case <-time.After(20 * time.Second):
		t.Fatal("timed out")
	}
	return value
}

func (f testServer) dial(name string, auth ...ssh.AuthMethod) (*ssh.Client, error) {
	client, err := ssh.Dial("tcp", f.GetLocalAddr().String(), &ssh.ClientConfig{User: name, Auth: auth, HostKeyCallback: ssh.FixedHostKey(f.hostKey.PublicKey())})
	if err == nil {
		f.t.Cleanup(func() { client.Close() })
	}
	return client, err
}

// testClient is the client side of a session.
type testClient struct {
	*ssh.Session
	conn           *ssh.Client
	stdin          io.Writer
	stdout, stderr *bufio.Reader
}

func (f testServer) openPasswordSession(name string) testClient {
	f.t.Helper()
	return f.openSession(name, ssh.Password(testCode))
}

func (f testServer) openSession(name string, auth ...ssh.AuthMethod) testClient {
	f.t.Helper()
	conn, err := f.dial(name, auth...)
	if err != nil {
		f.t.Fatal(err)
	}
	session, err := conn.NewSession()
	if err != nil {
		f.t.Fatal(err)
	}
	stdin, _ := session.StdinPipe()
	stdout, _ := session.StdoutPipe()
	stderr, _ := session.StderrPipe()
	return testClient{session, conn, stdin, bufio.NewReader(stdout), bufio.NewReader(stderr)}
}

func (f testServer) startShell(c testClient) {
	f.t.Helper()
	if err := errors.Join(c.RequestPty("xterm", 24, 80, nil), c.Shell()); err != nil {
		f.t.Fatal(err)
	}
}

func (f testServer) startSession() (testClient, handlerCall) {
	f.t.Helper()
	c := f.openPasswordSession("ada")
	f.startShell(c)
	return c, receiveWithTimeout(f.t, f.sessions)
}

// expectFailure checks that the session fails with one line that contains expected.
func (c testClient) expectFailure(t *testing.T, expected string) {
	t.Helper()
	output, _ := io.ReadAll(c.stderr)
	if !strings.Contains(string(output), expected) || strings.Count(string(output), "\n") != 1 {
		t.Errorf("standard error = %q, expected one line with %q", output, expected)
	}
	if exit, ok := errors.AsType[*ssh.ExitError](c.Wait()); !ok || exit.ExitStatus() != 1 {
		t.Errorf("exit status %v, expected 1", exit)
	}
	c.conn.Close()
}

func TestPasswordIsTheJoinCode(t *testing.T) {
	f := startTestServer(t, testCode)
	for _, c := range []struct {
		password  string
		isCorrect bool
	}{{"Red Oak OWL", true}, {"", false}, {"red-oak-ow", false}} {
		if _, err := f.dial("ada", ssh.Password(c.password)); (err == nil) != c.isCorrect {
			t.Errorf("password %q: %v", c.password, err)
		}
	}
	if _, err := f.dial("ada", ssh.PublicKeys(f.hostKey)); err == nil {
		t.Error("a client with a key but no code was accepted")
	}
}

func TestCodeAttemptsAreLimitedAndDelayed(t *testing.T) {
	f, attemptCount, startedAt := startTestServer(t, testCode), 0, time.Now()
	wrongPassword := ssh.PasswordCallback(func() (string, error) { attemptCount++; return "wrong", nil })
	if _, err := f.dial("eve", ssh.RetryableAuthMethod(wrongPassword, 100)); err == nil || attemptCount > maxCodeAttempts+1 {
		t.Errorf("one connection made %d attempts: %v", attemptCount, err)
	}
	if elapsed := time.Since(startedAt); elapsed < 500*time.Millisecond {
		t.Errorf("three attempts took only %v", elapsed)
	}
}

func TestInputAndOutputPassUnchanged(t *testing.T) {
	c, call := startTestServer(t, testCode).startSession()
	io.WriteString(c.stdin, "w\r")
	keys := make([]byte, 2)
	if _, err := io.ReadFull(io.MultiReader(io.LimitReader(call.Terminal, 1), call.Terminal), keys); err != nil || string(keys) != "w\r" {
		t.Errorf("the handler read %q, %v", keys, err)
	}
	io.WriteString(call.Terminal, "\x1b[H\n")
	if actual, _ := c.stdout.ReadString('\n'); actual != "\x1b[H\n" {
		t.Errorf("the client received %q", actual)
	}
	call.result <- func() error { return nil }
	if err := c.Wait(); err != nil {
		t.Errorf("Wait after a nil result = %v", err)
	}
}

func TestDrainUnblocksReadWithoutLosingInput(t *testing.T) {
	c, call := startTestServer(t, testCode).startSession()
	key, readResult := make([]byte, 1), make(chan error)
	go func() {
		_, err := call.Terminal.Read(key)
		readResult <- err
	}()
	call.Terminal.Drain()
	if receiveWithTimeout(t, readResult) == nil {
		t.Error("Read returned no error")
	}
	io.WriteString(c.stdin, "x")
	call.Terminal.Start()
	if _, err := call.Terminal.Read(key); err != nil || key[0] != 'x' {
		t.Errorf("after Start, Read returned %q, %v", key, err)
	}
}

func TestWindowSizesAreClamped(t *testing.T) {
	c, call := startTestServer(t, testCode).startSession()
	resized := make(chan struct{})
	call.Terminal.NotifyResize(func() { resized <- struct{}{} })
	for requested, expected := range map[[2]int][2]int{
		{300, 80}:       {300, 80},
		{0, 0}:          {80, 24},
		{-1, 1<<31 - 1}: {maxColumns, maxRows},
	} {
		c.WindowChange(requested[1], requested[0])
		receiveWithTimeout(t, resized)
		columnCount, rowCount := call.Terminal.GetSize()
		if actual := [2]int{columnCount, rowCount}; actual != expected {
			t.Errorf("size after a request for %v = %v, expected %v", requested, actual, expected)
		}
	}
}

func TestNameAndEnvironmentAreSanitizedAndBounded(t *testing.T) {
	f := startTestServer(t, testCode)
	c := f.openPasswordSession("\x1b]0;ada\a\u202e" + strings.Repeat("a", 1000))
	c.Setenv("LANG", "en_GB.UTF-8")
	c.Setenv("TERM", "../../etc/passwd")
	c.Setenv("LC_ALL", "\x1b[2J")
	c.Setenv("LONG", strings.Repeat("x", 1000))
	for range 2 * maxVariables {
		c.Setenv("TANKS_TEST_GUEST", "1")
	}
	// The length that overflows in gliderlabs/ssh.
	if granted, _ := c.SendRequest("pty-req", true, []byte{0xff, 0xff, 0xff, 0xff}); granted {
		t.Error("a malformed pty request was granted")
	}
	f.startShell(c)
	call := receiveWithTimeout(t, f.sessions)
	if strings.ContainsAny(call.Name, "\x1b\a\u202e") || len(call.Name) > 64 {
		t.Errorf("the name is %q", call.Name)
	}
	expected := []string{"LANG=en_GB.UTF-8", "TANKS_TEST_GUEST=1", "TERM=xterm"}
	if len(call.Env) > maxVariables+1 || !slices.Equal(slices.Compact(call.Env), expected) || os.Getenv("TANKS_TEST_GUEST") != "" {
		t.Errorf("the environment is %q", call.Env)
	}
}

func TestCommandsAndForwardingAreRejected(t *testing.T) {
	f := startTestServer(t, testCode)
	c := f.openPasswordSession("ada")
	c.Shell()
	c.expectFailure(t, ErrNoPty.Error())

	c = f.openPasswordSession("ada")
	c.RequestPty("xterm", 24, 80, nil)
	c.Start("true")
	c.expectFailure(t, ErrUnsupportedCommand.Error())

	c = f.openPasswordSession("ada")
	c.RequestSubsystem("sftp")
	if output, _ := io.ReadAll(c.stderr); !strings.Contains(string(output), ErrUnsupportedCommand.Error()) {
		t.Errorf("standard error for sftp = %q", output)
	}
	c.conn.Close()

	c = f.openPasswordSession("ada")
	if _, err := c.conn.Dial("tcp", f.GetLocalAddr().String()); err == nil {
		t.Error("local forwarding was granted")
	}
	if _, err := c.conn.Listen("tcp", "127.0.0.1:0"); err == nil {
		t.Error("remote forwarding was granted")
	}
	if _, err := c.conn.NewSession(); err == nil {
		t.Error("a second session was granted")
	}
	for _, request := range []string{"auth-agent-req@openssh.com", "x11-req", "signal"} {
		if granted, _ := c.SendRequest(request, true, nil); granted {
			t.Errorf("%s was granted", request)
		}
	}
	if len(f.sessions) > 0 {
		t.Error("the handler was called")
	}
}

func TestSessionLimitCountsOnlyConnectedClients(t *testing.T) {
	f := startTestServer(t, testCode)
	first, firstCall := f.startSession()
	for range DefaultMaxSessions - 1 {
		f.startSession()
	}
	extra := f.openPasswordSession("late")
	f.startShell(extra)
	extra.expectFailure(t, ErrSessionLimit.Error())

	first.conn.Close()
	receiveWithTimeout(t, firstCall.ctx.Done())
	for activeCount := DefaultMaxSessions; activeCount == DefaultMaxSessions; runtime.Gosched() {
		f.mu.Lock()
		activeCount = len(f.activeConns)
		f.mu.Unlock()
	}
	f.startSession()
}

func TestIdleConnectionsAreEvicted(t *testing.T) {
	f := startTestServer(t, testCode)
	_, active := f.startSession()
	var idle []net.Conn
	for range maxPendingConns {
		conn, err := net.Dial("tcp", f.GetLocalAddr().String())
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		idle = append(idle, conn)
	}
	f.startSession()
	idle[0].SetDeadline(time.Now().Add(20 * time.Second))
	if _, err := io.ReadAll(idle[0]); errors.Is(err, os.ErrDeadlineExceeded) || active.ctx.Err() != nil {
		t.Errorf("expected the oldest idle connection to be closed (%v) and the active session to continue (%v)", err, active.ctx.Err())
	}
}

func TestPanicEndsOnlyItsSession(t *testing.T) {
	f := startTestServer(t, testCode)
	c, call := f.startSession()
	call.result <- func() error { panic("oops") }
	c.expectFailure(t, "oops")
	f.startSession()
}

func TestCloseSendsTheErrorAndTimesOutStalledClients(t *testing.T) {
	f := startTestServer(t, testCode)
	c, _ := f.startSession()
	_, stalled := f.startSession()
	writeResult := make(chan error)
	go func() {
		_, err := stalled.Terminal.Write(make([]byte, 4<<20)) // more than the window, and never read
		writeResult <- err
	}()
	closed := make(chan error)
	go func() { closed <- f.Close() }()
	c.expectFailure(t, "handler canceled")
	receiveWithTimeout(t, closed)
	if receiveWithTimeout(t, writeResult) == nil {
		t.Error("the write to a client that never read succeeded")
	}
}

func TestKeepaliveClosesOnlyUnresponsiveClients(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, closeConn := context.WithCancel(t.Context())
		unresponsiveAt := time.Now().Add(time.Hour)
		runKeepalive(ctx, func() {
			if time.Now().Before(unresponsiveAt) {
				time.Sleep(10 * time.Second)
			} else {
				<-ctx.Done()
			}
		}, closeConn)
		if delay := time.Since(unresponsiveAt); delay < 0 || delay > 40*time.Second {
			t.Errorf("closed %v after the client became unresponsive, expected 0 to 40s", delay)
		}
	})
}

func TestPortInUse(t *testing.T) {
	f := startTestServer(t, testCode)
	if _, err := Listen(f.GetLocalAddr().String(), f.config); !netaddr.IsAddrInUse(err) {
		t.Errorf("Listen = %v", err)
	}
}

func FuzzSessionRequest(f *testing.F) {
	f.Add(ssh.Marshal(struct{ Name, Value string }{"LANG", "C"}))
	f.Add(append(ssh.Marshal(struct{ Term string }{"xterm"}), make([]byte, 20)...))
	f.Add(make([]byte, 16))
	f.Fuzz(func(t *testing.T, payload []byte) {
		s := sessionRequests{terminal: newTerminal(nil)}
		for _, kind := range []string{"env", "pty-req", "window-change", "exec"} {
			s.applyRequest(kind, payload)
		}
		columnCount, rowCount := s.terminal.GetSize()
		if columnCount < 0 || columnCount > maxColumns || rowCount < 0 || rowCount > maxRows ||
			strings.ContainsAny(strings.Join(s.env, ""), "/\\\x1b\n\x00") {
			t.Errorf("window %v, environment %q", [2]int{columnCount, rowCount}, s.env)
		}
	})
}
