//go:build linux

package e2e

import (
	"crypto/rand"
	"net"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"golang.org/x/time/rate"
)

// BenchmarkFloodedPort measures a guest during 20 s of play, while the host's port receives
// 20,000 invalid datagrams per second and wrong join codes, and spectators join.
func BenchmarkFloodedPort(b *testing.B) {
	runForEachBinary(b, "deathmatch", func(b *testing.B, bin binary) {
		clientHello := recordClientHello(b, bin)
		for b.Loop() {
			host := bin.startInTerminal(b, "host", "--listen", loopbackAddress, "--code", joinCode, "--mode", "deathmatch", "--players", "2", "--frames", "600")
			host.WaitForText(joinCode)
			address := regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(host.GetText())
			guest := bin.joinHost(b, address)
			guest.expectEvent("start")

			var senders sync.WaitGroup
			deadline := time.Now().Add(15 * time.Second)
			senders.Go(func() { sendInvalidDatagrams(b, address, clientHello, deadline) })
			senders.Go(func() {
				for time.Now().Before(deadline) {
					if bin.newCommand(b, "join", address, "--headless", "--code", "wrong").Run() == nil {
						b.Error("a wrong join code was accepted")
					}
				}
			})
			var joinLatencies []time.Duration
			for range 10 {
				time.Sleep(time.Second)
				startedAt := time.Now()
				bin.joinHost(b, address, "--watch")
				joinLatencies = append(joinLatencies, time.Since(startedAt))
			}
			senders.Wait()
			end := guest.expectEvent("end")
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(end.StalledFrames, "stalled-frames")
			b.ReportMetric(end.LateInputs, "late-inputs")
			b.ReportMetric(end.LongestPauseMS, "pause-ms")
			b.ReportMetric(slices.Max(joinLatencies).Seconds()*1000, "worst-join-ms")
		}
	})
}

// recordClientHello returns the first datagram that a guest sends.
func recordClientHello(b *testing.B, bin binary) []byte {
	conn, err := net.ListenPacket("udp", loopbackAddress)
	bin.startProcess(b, "join", closeOnCleanup(b, conn, err).LocalAddr().String(), "--headless")
	datagram := make([]byte, 1500)
	n, _, err := conn.ReadFrom(datagram)
	if err != nil {
		b.Fatal(err)
	}
	return datagram[:n]
}

// sendInvalidDatagrams sends random bytes, forged records and incomplete handshakes, each batch
// from a new port.
func sendInvalidDatagrams(b *testing.B, address string, clientHello []byte, deadline time.Time) {
	randomBytes := make([]byte, 200)
	forgedAlert := []byte("\x15\xfe\xfd\x00\x00\x00\x00\x00\x00\x00\x09\x00\x02\x02\x28")
	batch := slices.Repeat([][]byte{randomBytes, forgedAlert, clientHello, clientHello[:40]}, 10)
	for limiter := rate.NewLimiter(20_000, 200); time.Now().Before(deadline) && limiter.WaitN(b.Context(), len(batch)) == nil; {
		conn, err := net.Dial("udp", address)
		if err != nil {
			b.Error(err)
			return
		}
		rand.Read(randomBytes)
		for _, datagram := range batch {
			conn.Write(datagram)
		}
		conn.Close()
	}
}
