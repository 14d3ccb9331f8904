package relay

import (
	"encoding/binary"
	"net"
	"net/netip"
	"runtime"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"tanks/transport/internal/udpsock"
)

// BenchmarkRelayCost relays 50 matches of 8 players over loopback for 5 s, and
// reports the server thread's share of a core. The delay is from the sender's
// system call to the kernel's receive timestamp. It needs two idle cores.
func BenchmarkRelayCost(b *testing.B) {
	const matchCount, playerCount, frameCount, frameTime, payloadSize = 50, 8, 150, time.Second / 30, 62
	listenOn := func(host byte) *net.UDPConn {
		conn, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, host)})
		if err != nil {
			b.Fatal(err)
		}
		conn.SetReadBuffer(4 << 20)
		b.Cleanup(func() { conn.Close() })
		return conn
	}
	service := NewService(listenOn(1), ServerConfig{})
	addrs := []netip.AddrPort{udpsock.ToRoute(service.socket.LocalAddr()).Remote}
	cpuTime := make(chan time.Duration)
	go func() {
		runtime.LockOSThread()
		start := getThreadCPUTime()
		service.Serve()
		cpuTime <- getThreadCPUTime() - start
	}()

	// The players of a match share a socket. Only the first match's is read.
	var conns []*net.UDPConn
	var clients []*Client
	buffer := make([]byte, 2048)
	for match := range matchCount {
		conn, ticket := listenOn(byte(2+match)), Ticket{}
		for player := range playerCount {
			c := NewClient(time.Now(), PeerID(1+player), ClientConfig{ServerAddrs: addrs, Ticket: ticket})
			for !c.status.IsConnected {
				d, _ := c.PollRequest(c.GetDeadline())
				conn.WriteToUDPAddrPort(d.Data, addrs[0])
				size, _ := conn.Read(buffer)
				c.HandleDatagram(time.Now(), udpsock.Datagram{Route: d.Route, Data: buffer[:size]})
			}
			ticket, conns, clients = c.status.Ticket, append(conns, conn), append(clients, c)
		}
		if match > 0 {
			conn.SetReadBuffer(0)
		}
	}
	delays := make(chan []time.Duration)
	go func() { delays <- collectDelays(conns[0]) }()

	payload, start := make([]byte, payloadSize), time.Now()
	for tick := range frameCount * len(clients) {
		index := tick % len(clients)
		for dueAt := start.Add(time.Duration(tick) * frameTime / time.Duration(len(clients))); time.Now().Before(dueAt); {
			// A sleep is too coarse for an interval of 83 µs.
		}
		for destination := PeerID(1); destination <= playerCount; destination++ {
			if c := clients[index]; destination != c.self {
				binary.BigEndian.PutUint64(payload, uint64(time.Now().UnixNano()))
				conns[index].WriteToUDPAddrPort(c.EncodeData(destination, payload).Data, addrs[0])
			}
		}
	}
	elapsed := time.Since(start)
	conns[0].SetReadDeadline(time.Now().Add(100 * time.Millisecond))
	samples := slices.Sorted(slices.Values(<-delays))
	relayed := float64(service.GetStats().RelayedPackets)
	service.Close()
	cpu := <-cpuTime
	b.ReportMetric(float64(cpu.Nanoseconds())/relayed, "ns/op")
	b.ReportMetric(relayed/elapsed.Seconds(), "packets/s")
	b.ReportMetric(100-100*relayed/(frameCount*matchCount*playerCount*(playerCount-1)), "%lost")
	b.ReportMetric(100*cpu.Seconds()/elapsed.Seconds(), "%core")
	b.ReportMetric(samples[len(samples)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(samples[len(samples)*99/100].Seconds()*1000, "p99-ms")
}

func getThreadCPUTime() time.Duration {
	var now unix.Timespec
	unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now)
	return time.Duration(now.Nano())
}

// collectDelays reads conn until its deadline.
func collectDelays(conn *net.UDPConn) (delays []time.Duration) {
	raw, _ := conn.SyscallConn()
	raw.Control(func(fd uintptr) { unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_TIMESTAMPNS_NEW, 1) })
	buffer, control := make([]byte, 2048), make([]byte, 64)
	for {
		_, controlSize, _, _, err := conn.ReadMsgUDPAddrPort(buffer, control)
		if err != nil {
			return delays
		}
		if _, stamp, _, err := unix.ParseOneSocketControlMessage(control[:controlSize]); err == nil {
			receivedAt := time.Unix(int64(binary.NativeEndian.Uint64(stamp)), int64(binary.NativeEndian.Uint64(stamp[8:])))
			delays = append(delays, receivedAt.Sub(time.Unix(0, int64(binary.BigEndian.Uint64(buffer[dataHeaderSize:])))))
		}
	}
}
