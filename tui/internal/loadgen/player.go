// Package loadgen plays on a server over real SSH, as many terminals would. A player answers
// the status queries and presses keys, but emulates no screen, so that one core can drive hundreds.
package loadgen

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"
)

const (
	keyEnter, keyInterrupt = "\r", "\x03"
	// Shift with an arrow turns the tank without moving it. The markers are on the player's own tank.
	keyTurnRight, rightMarker = "\x1b[1;2C", "►"
	keyTurnLeft, leftMarker   = "\x1b[1;2D", "◄"

	keyInterval = time.Second / 3
	// keysPerProbe is the number of ordinary keys between two measurements of latency.
	keysPerProbe = 5
	// probeTimeout is below the time from a tank's destruction to its respawn.
	probeTimeout = 500 * time.Millisecond
	setupTimeout = 20 * time.Second
)

var (
	driveKeys = []string{"\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D", "\x1b[A ", "\x1b[B ", "\x1b[C ", "\x1b[D "}
	// replies answers the status query, and the cursor query as a UTF-8 terminal would.
	replies = []struct{ query, reply []byte }{{[]byte("\x1b[6n"), []byte("\x1b[2;4R")}, {[]byte("\x1b[5n"), []byte("\x1b[0n")}}
)

// Player is one SSH connection with an 80x24 terminal and a new key.
type Player struct {
	conn   *stallableConn
	input  io.Writer
	stderr bytes.Buffer
	done   chan struct{}
	// ByteCount and PacketCount measure the terminal's output.
	ByteCount, PacketCount atomic.Int64

	mutex     sync.Mutex // also serializes writes to input
	awaited   []byte
	arrivedAt chan time.Time
}

// Dial logs in to the open server at address, whose host key it does not verify.
func Dial(address, name string) (_ *Player, err error) {
	tcpConn, err := net.DialTimeout("tcp", address, setupTimeout)
	if err != nil {
		return nil, err
	}
	p := &Player{conn: &stallableConn{TCPConn: tcpConn.(*net.TCPConn), closed: make(chan struct{})}, done: make(chan struct{}), arrivedAt: make(chan time.Time, 1)}
	defer time.AfterFunc(setupTimeout, p.Kill).Stop()
	if err := p.startSession(name); err != nil {
		p.Kill()
		return nil, err
	}
	return p, nil
}

func (p *Player) startSession(name string) error {
	_, privateKey, _ := ed25519.GenerateKey(nil) // the system's generator cannot fail
	signer, err := ssh.NewSignerFromKey(privateKey)
	if err != nil {
		return err
	}
	skipPrompt := ssh.KeyboardInteractive(func(string, string, []string, []bool) ([]string, error) { return nil, nil })
	config := &ssh.ClientConfig{User: name, Auth: []ssh.AuthMethod{ssh.PublicKeys(signer), skipPrompt}, HostKeyCallback: ssh.InsecureIgnoreHostKey()}
	conn, channels, requests, err := ssh.NewClientConn(p.conn, "", config)
	if err != nil {
		return err
	}
	session, err := ssh.NewClient(conn, channels, requests).NewSession()
	if err != nil {
		return err
	}
	session.Stdout, session.Stderr = outputScanner{p, new([]byte)}, &p.stderr
	if p.input, err = session.StdinPipe(); err != nil {
		return err
	}
	p.awaited = []byte(rightMarker) // the first menu's selection
	if err := errors.Join(session.RequestPty("xterm-256color", 24, 80, nil), session.Shell()); err != nil {
		return err
	}
	go func() {
		defer close(p.done)
		session.Wait()
	}()
	return nil
}

// outputScanner finds queries and awaited text, also across two writes.
type outputScanner struct {
	*Player
	tail *[]byte
}

func (s outputScanner) Write(data []byte) (int, error) {
	const maxPatternSize = 4
	now, tailSize := time.Now(), len(*s.tail)
	s.ByteCount.Add(int64(len(data)))
	s.PacketCount.Add(1)
	window := append(*s.tail, data...)
	countNew := func(pattern []byte) int { return bytes.Count(window[max(tailSize-len(pattern)+1, 0):], pattern) }
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.awaited != nil && countNew(s.awaited) > 0 {
		s.awaited = nil
		s.arrivedAt <- now
	}
	for _, r := range replies {
		if count := countNew(r.query); count > 0 {
			s.input.Write(bytes.Repeat(r.reply, count))
		}
	}
	*s.tail = append(window[:0], window[max(len(window)-maxPatternSize+1, 0):]...)
	return len(data), nil
}

// pressKeys sends keys, and awaits marker in later output unless it is empty.
func (p *Player) pressKeys(keys, marker string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.awaited = nil; marker != "" {
		p.awaited = []byte(marker)
	}
	if len(p.arrivedAt) > 0 {
		<-p.arrivedAt
	}
	io.WriteString(p.input, keys)
}

func (p *Player) waitForMarker(timeout time.Duration) (arrivedAt time.Time, ok bool) {
	select {
	case arrivedAt = <-p.arrivedAt:
		return arrivedAt, true
	case <-p.done:
	case <-time.After(timeout):
	}
	return arrivedAt, false
}

func (p *Player) measureKey(key, marker string, timeout time.Duration) (latency time.Duration, ok bool) {
	sentAt := time.Now()
	p.pressKeys(key, marker)
	arrivedAt, ok := p.waitForMarker(timeout)
	return arrivedAt.Sub(sentAt), ok
}

// Err returns nil until the server ends the session.
func (p *Player) Err() error {
	select {
	case <-p.done:
		return fmt.Errorf("the session ended with %q", bytes.TrimSpace(p.stderr.Bytes()))
	default:
		return nil
	}
}

// PressPlay presses Enter on the welcome page.
func (p *Player) PressPlay() error {
	if _, ok := p.waitForMarker(setupTimeout); !ok {
		return errors.Join(errors.New("no welcome page appeared"), p.Err())
	}
	p.pressKeys(keyEnter, "")
	return nil
}

// WaitForControl returns once the tank has turned left and then right.
func (p *Player) WaitForControl() error {
	const retryInterval = 20 * time.Millisecond
	for deadline := time.Now().Add(setupTimeout); p.Err() == nil && time.Now().Before(deadline); {
		if _, ok := p.measureKey(keyTurnLeft, leftMarker, retryInterval); !ok {
			p.measureKey(keyTurnRight, rightMarker, retryInterval) // it may have faced left already
		} else if _, ok := p.measureKey(keyTurnRight, rightMarker, 5*retryInterval); ok {
			return nil
		}
	}
	return errors.Join(errors.New("the tank did not respond"), p.Err())
}

// Play drives and fires until ctx or the session ends. Every few keys it turns the tank right,
// and if that shows, it times a turn to the left and records the result in latencies.
func (p *Player) Play(ctx context.Context, latencies *Latencies) {
	for keyCount := rand.IntN(keysPerProbe); ctx.Err() == nil && p.Err() == nil; keyCount++ {
		p.pressKeys(driveKeys[rand.IntN(len(driveKeys))], "")
		time.Sleep(keyInterval/2 + rand.N(keyInterval))
		if keyCount%keysPerProbe != 0 {
			continue
		}
		if _, isAlive := p.measureKey(keyTurnRight, rightMarker, probeTimeout); isAlive {
			time.Sleep(keyInterval/8 + rand.N(time.Second/30)) // a random phase of a frame
			latencies.addSample(p.measureKey(keyTurnLeft, leftMarker, probeTimeout))
		}
	}
}

// Quit leaves with Ctrl-C, and waits for the server to end the session.
func (p *Player) Quit() {
	defer p.conn.Close()
	p.pressKeys(keyInterrupt, "")
	p.waitForMarker(setupTimeout)
}

// Kill resets the connection.
func (p *Player) Kill() {
	p.conn.SetLinger(0)
	p.conn.Close()
}

// Stall stops reading from the connection for good, as a suspended client does.
func (p *Player) Stall() { p.conn.isStalled.Store(true) }

type stallableConn struct {
	*net.TCPConn
	isStalled atomic.Bool
	closed    chan struct{}
	closeOnce sync.Once
}

func (c *stallableConn) Read(buffer []byte) (int, error) {
	if c.isStalled.Load() {
		<-c.closed
	}
	return c.TCPConn.Read(buffer)
}

func (c *stallableConn) Close() error {
	c.closeOnce.Do(func() { close(c.closed) })
	return c.TCPConn.Close()
}
