package match

import (
	"slices"
	"testing"
	"time"

	"tanks/sim"
	"tanks/sim/fixed"
	"tanks/transport/internal/netsim"
	"tanks/transport/lockstep"
)

// corrections holds the distances, in tiles, by which a screen's prediction of a frame changed.
type corrections struct {
	ownTank, otherTanks, shots []float64
}

// screen models one player: keys at random times, and the world that the battle page draws.
type screen struct {
	*simPeer
	intent sim.Intent
	drawn  sim.World
}

func measureDistance(a, b sim.Point) float64 {
	return float64(max((a.X-b.X).Abs(), (a.Y-b.Y).Abs())) / float64(fixed.One)
}

// pressKey turns or fires, and sends the hint.
func (s *screen) pressKey(now lockstep.Time) {
	if random := s.cluster.random; random.IntN(3) == 0 {
		s.intent.Fire = true
	} else {
		s.intent.Move = sim.Drive(sim.Direction(random.IntN(4)))
	}
	if v := s.buildView(); v.Playing {
		s.submitHint(now, localHint{v.issuedFrame + 1, s.getSeat(), v.applyIntents([]sim.Intent{s.intent})[s.getSeat()]})
	}
}

// recordCorrections compares a new prediction of the drawn frame with what was drawn.
func (c *corrections) recordCorrections(drawn, predicted *sim.World, ownSeat sim.Seat) {
	record := func(distances *[]float64, a, b sim.Point) {
		if a != b {
			*distances = append(*distances, measureDistance(a, b))
		}
	}
	for id, tank := range predicted.Tanks {
		switch before := drawn.Tanks[id]; {
		case tank.State != sim.Alive || before.State != sim.Alive:
		case id == int(ownSeat):
			record(&c.ownTank, tank.Position, before.Position)
		default:
			record(&c.otherTanks, tank.Position, before.Position)
		}
	}
	// A shot was drawn where its owner's nearest shot was, or else it was still in the barrel.
	for _, shot := range predicted.Shots {
		if !shot.Active {
			continue
		}
		nearest := drawn.Tanks[shot.Owner].Position.Translate(shot.Heading, fixed.One/2)
		for _, before := range drawn.Shots {
			if before.Active && before.Owner == shot.Owner && measureDistance(before.Position, shot.Position) <= measureDistance(nearest, shot.Position) {
				nearest = before.Position
			}
		}
		record(&c.shots, nearest, shot.Position)
	}
}

// redraw updates s.drawn after a tick, a hint or a key.
func (s *screen) redraw(c *corrections) {
	v := s.buildView()
	s.predictWorld(v.Predicted, s.issuedFrame+1)
	var next sim.World
	v.PredictNextFrame(&next, s.intent)
	switch s.drawn.Frame {
	case next.Frame:
		c.recordCorrections(&s.drawn, &next, s.getSeat())
	case v.Predicted.Frame:
		c.recordCorrections(&s.drawn, v.Predicted, s.getSeat())
	}
	s.drawn = next
}

// measureCorrections plays for duration with three keys a second. roundTrips holds each guest's
// round trip to the host, and two guests are as far apart as the farther of them is from the host.
func measureCorrections(t testing.TB, seed uint64, roundTrips []time.Duration, duration time.Duration, c *corrections) {
	l := newSimCluster(t, seed, lan)
	l.hashes = nil // for speed
	l.Route = func(from, to lockstep.PeerID) netsim.Link {
		roundTrip := append([]time.Duration{0}, roundTrips...)
		return newRoundTripLink(max(roundTrip[from-1], roundTrip[to-1]))
	}
	var screens []*screen
	for _, p := range l.startDeathmatch(len(roundTrips)+1, lockstep.Auto) {
		s := &screen{simPeer: p}
		p.options.InputSource = func(int, *sim.World, sim.Seat) sim.Intent {
			intent := s.intent
			s.intent.Fire = false
			return intent
		}
		screens = append(screens, s)
	}
	l.RunFor(5 * time.Second) // the clocks slew to the final turn length
	for range duration / ms {
		l.RunFor(ms)
		for _, s := range screens {
			if s.node.DrainHintedSeats() != 0 || s.predicted.Frame >= s.drawn.Frame {
				s.redraw(c)
			}
			if l.random.IntN(333) == 0 {
				l.CallMachine(s.self, func(now lockstep.Time) { s.pressKey(now) })
				s.redraw(&corrections{}) // a player's own key is no correction
			}
		}
	}
}

func getPercentile(values []float64, percentile int) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[(len(values)-1)*percentile/100]
}

// A guest near the host must not lag it by the long turns that distant guests require.
func TestClocksStayCloseOnUnequalLinks(t *testing.T) {
	var c corrections
	measureCorrections(t, 1, []time.Duration{2 * ms, 200 * ms, 200 * ms}, 10*time.Second, &c)
	if distance := getPercentile(c.otherTanks, 99); distance == 0 || distance > 1.2 {
		t.Errorf("the 99th percentile of the tank corrections is %.2f tiles, expected at most 1.2", distance)
	}
}

func TestLatecomerHasNoLateInput(t *testing.T) {
	for _, roundTrip := range []time.Duration{2 * ms, 200 * ms} {
		for bootstrap := range 2 {
			l := newSimCluster(t, 1, newRoundTripLink(roundTrip))
			latecomer := l.startGuest(l.startDeathmatch(2, lockstep.Auto)[bootstrap], newNamedOptions("late"))
			l.RunFor(4 * time.Second)
			if s := latecomer.collector.Stats; latecomer.firedCount == 0 || s.LateInputs > 0 || s.StalledFrames > 0 {
				t.Errorf("joining through peer %d at %v: %+v", bootstrap+1, roundTrip, s)
			}
		}
	}
}

// On a lossy link the snapshot can be older than MaxPrediction frames when it arrives.
func TestLatecomerOnALossyLinkHasNoLateInput(t *testing.T) {
	for _, seed := range []uint64{4, 21, 23} {
		l := newSimCluster(t, seed, netsim.Link{Delay: 100 * ms, Jitter: 10 * ms, Loss: 0.25})
		latecomer := l.startGuest(l.startDeathmatch(2, lockstep.Auto)[0], newNamedOptions("late"))
		l.waitUntil("the latecomer's first shot", 20*time.Second, func() bool { return latecomer.firedCount > 0 })
		if l.RunFor(time.Second); latecomer.collector.LateInputs > 0 {
			t.Errorf("seed %d: %+v", seed, latecomer.collector.Stats)
		}
	}
}

// BenchmarkCorrections plays a minute of a deathmatch of four, with a new seed, in each iteration.
// Rates are for one screen, and distances are in tiles.
func BenchmarkCorrections(b *testing.B) {
	for _, links := range []struct {
		name       string
		roundTrips []time.Duration
	}{
		{"20ms", []time.Duration{20 * ms, 20 * ms, 20 * ms}},
		{"100ms", []time.Duration{100 * ms, 100 * ms, 100 * ms}},
		{"200ms", []time.Duration{200 * ms, 200 * ms, 200 * ms}},
		{"2ms-200ms-200ms", []time.Duration{2 * ms, 200 * ms, 200 * ms}},
		{"2ms-2ms-200ms", []time.Duration{2 * ms, 2 * ms, 200 * ms}},
	} {
		b.Run(links.name, func(b *testing.B) {
			var c corrections
			for seed := uint64(100); b.Loop(); seed++ {
				measureCorrections(b, seed, links.roundTrips, time.Minute, &c)
			}
			screenSeconds := float64(b.N*(len(links.roundTrips)+1)) * time.Minute.Seconds()
			b.ReportMetric(0, "ns/op")
			for name, distances := range map[string][]float64{"own": c.ownTank, "tank": c.otherTanks, "shot": c.shots} {
				b.ReportMetric(float64(len(distances))/screenSeconds, name+"/s")
				for unit, percentile := range map[string]int{"-median": 50, "-p99": 99} {
					b.ReportMetric(getPercentile(distances, percentile), name+unit)
				}
			}
		})
	}
}
