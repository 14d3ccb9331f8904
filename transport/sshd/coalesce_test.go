package sshd

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// recordingConn records each write with its time in milliseconds.
type recordingConn struct {
	net.Conn
	startedAt time.Time

	mu     sync.Mutex
	writes []string
}

func (c *recordingConn) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.writes = append(c.writes, fmt.Sprintf("%d:%.16s", time.Since(c.startedAt).Milliseconds(), data))
	return len(data), nil
}

func TestPacketsBetweenFramesAreCoalesced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		recorder := &recordingConn{startedAt: time.Now()}
		conn := newCoalescingConn(recorder)
		frames := frameChannel{conn, conn}
		for _, packet := range []string{"a", "F", "b", "c", "F", "d", strings.Repeat("e", maxCoalescedBytes), "f", "", "", "", "", "", "g"} {
			if packet == "F" {
				frames.Write([]byte(packet))
			} else if packet != "" {
				conn.Write([]byte(packet))
			}
			time.Sleep(10 * time.Millisecond)
		}
		recorder.mu.Lock()
		defer recorder.mu.Unlock()
		if expected := []string{"0:a", "10:F", "40:bcF", "60:deeeeeeeeeeeeeee", "110:f", "130:g"}; !slices.Equal(recorder.writes, expected) {
			t.Errorf("writes = %q, expected %q", recorder.writes, expected)
		}
	})
}
