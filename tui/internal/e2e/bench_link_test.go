//go:build linux

package e2e

import (
	"bytes"
	"net"
	"net/netip"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// link is a simulated network between two processes. Like a router with large buffers, it
// queues what exceeds its rate and drops nothing.
type link struct {
	roundTripTime time.Duration
	kbitPerSecond int // in each direction; 0 is unlimited
}

var (
	lanLink     = link{}
	distantLink = link{roundTripTime: 100 * time.Millisecond}
	slowLink    = link{roundTripTime: 100 * time.Millisecond, kbitPerSecond: 64}
)

const (
	// headerBytes is the size of the TCP and IP headers.
	headerBytes     = 52
	maxSegmentBytes = 1448
)

// forwardPackets copies packets from read to write with the link's delay, until read fails.
func (l link) forwardPackets(read, write func([]byte) (int, error)) {
	type packet struct {
		arrivesAt time.Time
		data      []byte
	}
	queue := make(chan packet, 1<<14)
	go func() {
		defer close(queue)
		var busyUntil time.Time
		for buffer := make([]byte, maxSegmentBytes); ; {
			n, err := read(buffer)
			if err != nil {
				return
			}
			if now := time.Now(); busyUntil.Before(now) {
				busyUntil = now
			}
			if l.kbitPerSecond > 0 {
				busyUntil = busyUntil.Add(time.Duration(8*(n+headerBytes)) * time.Millisecond / time.Duration(l.kbitPerSecond))
			}
			queue <- packet{busyUntil.Add(l.roundTripTime / 2), bytes.Clone(buffer[:n])}
		}
	}()
	for p := range queue {
		for delay := time.Until(p.arrivesAt); delay > 0; delay = time.Until(p.arrivesAt) {
			timespec := syscall.NsecToTimespec(int64(delay))
			syscall.Nanosleep(&timespec, nil) // time.Sleep can be a millisecond late
		}
		write(p.data)
	}
}

// startUDPProxy returns an address at which one client reaches target over the link.
func (l link) startUDPProxy(b *testing.B, target string) string {
	clientSide, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	closeOnCleanup(b, clientSide, err)
	serverSide, err := net.Dial("udp", target)
	closeOnCleanup(b, serverSide, err)
	var clientAddr atomic.Pointer[netip.AddrPort]
	go l.forwardPackets(func(data []byte) (int, error) {
		n, from, err := clientSide.ReadFromUDPAddrPort(data)
		clientAddr.Store(&from)
		return n, err
	}, serverSide.Write)
	go l.forwardPackets(serverSide.Read, func(data []byte) (int, error) { return clientSide.WriteToUDPAddrPort(data, *clientAddr.Load()) })
	return clientSide.LocalAddr().String()
}

// startTCPProxy is startUDPProxy for one TCP connection.
func (l link) startTCPProxy(b *testing.B, target string) string {
	listener, err := net.Listen("tcp", loopbackAddress)
	closeOnCleanup(b, listener, err)
	serverSide, err := net.Dial("tcp", target)
	closeOnCleanup(b, serverSide, err)
	go func() {
		if clientSide, err := listener.Accept(); err == nil {
			defer clientSide.Close()
			go l.forwardPackets(clientSide.Read, serverSide.Write)
			l.forwardPackets(serverSide.Read, clientSide.Write)
		}
	}()
	return listener.Addr().String()
}
