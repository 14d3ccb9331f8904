package replay

import (
	"math/rand/v2"
	"testing"
	"time"

	"tanks/sim"
	"tanks/sim/internal/simtest"
)

// BenchmarkReplay measures a minute and an hour of eight bots in co-op, the
// mode with the most to simulate.
func BenchmarkReplay(b *testing.B) {
	for _, length := range []time.Duration{time.Minute, time.Hour} {
		b.Run(length.String(), func(b *testing.B) {
			data := newBotMatch(b, sim.Coop, sim.MaxSeats).playFrames(int(length/time.Minute) * minute).endRecording()
			r := mustRead(b, data)
			b.Run("read", func(b *testing.B) {
				for b.Loop() {
					mustRead(b, data)
				}
			})
			b.Run("verify", func(b *testing.B) {
				for b.Loop() {
					if _, err := r.Verify(); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(length)*float64(b.N)/float64(b.Elapsed()), "x-real-time")
			})
			b.Run("seek", func(b *testing.B) {
				p, random, slowest := r.Play(), rand.New(rand.NewPCG(1, 1)), time.Duration(0)
				for b.Loop() {
					startTime := time.Now()
					p.Seek(sim.Frame(random.IntN(int(r.Length))))
					slowest = max(slowest, time.Since(startTime))
				}
				b.ReportMetric(slowest.Seconds()*1000, "slowest-ms")
			})
		})
	}
}

// BenchmarkSize reports the bytes that ten minutes of eight bots take.
func BenchmarkSize(b *testing.B) {
	for _, mode := range simtest.Modes {
		b.Run(mode.String(), func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(float64(len(newBotMatch(b, mode, sim.MaxSeats).playFrames(10*minute).endRecording()))/1000, "kB")
			}
		})
	}
}
