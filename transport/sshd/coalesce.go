package sshd

import (
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// maxCoalescingDelay exceeds the interval between frames, also on a slow link.
	maxCoalescingDelay = 70 * time.Millisecond
	// maxCoalescedBytes fits in one TCP segment.
	maxCoalescedBytes = 1024
)

// coalescingConn sends the protocol's own packets with the next frame, while frames are flowing.
// OpenSSH 9.5 and later send 50 pings per second to hide key timing. As separate segments, the
// replies would take half of a 64 kbit/s link, and more system calls than the frames.
type coalescingConn struct {
	net.Conn
	isWritingFrame atomic.Bool

	mu          sync.Mutex
	lastFrameAt time.Time
	pending     []byte
	flushTimer  *time.Timer
}

func newCoalescingConn(conn net.Conn) *coalescingConn {
	c := &coalescingConn{Conn: conn}
	c.flushTimer = time.AfterFunc(maxCoalescingDelay, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.flushLocked() // an error is permanent, so the next write returns it too
	})
	return c
}

func (c *coalescingConn) Write(packet []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	if c.isWritingFrame.Load() {
		c.lastFrameAt = now
	} else if now.Sub(c.lastFrameAt) < maxCoalescingDelay && len(c.pending)+len(packet) <= maxCoalescedBytes {
		if len(c.pending) == 0 {
			c.flushTimer.Reset(c.lastFrameAt.Add(maxCoalescingDelay).Sub(now))
		}
		c.pending = append(c.pending, packet...)
		return len(packet), nil
	}
	if len(c.pending) == 0 {
		return c.Conn.Write(packet)
	}
	c.flushTimer.Stop()
	c.pending = append(c.pending, packet...)
	if err := c.flushLocked(); err != nil {
		return 0, err
	}
	return len(packet), nil
}

func (c *coalescingConn) flushLocked() (err error) {
	if len(c.pending) > 0 {
		_, err = c.Conn.Write(c.pending)
		c.pending = c.pending[:0]
	}
	return err
}

// frameChannel is a channel of conn whose writes are frames.
type frameChannel struct {
	io.ReadWriter
	conn *coalescingConn
}

func (c frameChannel) Write(frame []byte) (int, error) {
	c.conn.isWritingFrame.Store(true)
	defer c.conn.isWritingFrame.Store(false)
	return c.ReadWriter.Write(frame)
}
