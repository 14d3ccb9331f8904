package match

import (
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/time/rate"

	"tanks/sim"
	"tanks/transport"
)

func newIdleOptions(name string) Options {
	return Options{Names: []string{name}, InputSource: func(int, *sim.World, sim.Seat) sim.Intent { return sim.Intent{} }}
}

// startIdleMatch returns the sessions of a host, a guest and two clients of the host, in play.
func (n testNetwork) startIdleMatch(limiter *rate.Limiter) []*Session {
	setup := endlessSetup
	setup.AutoStartPlayerCount = 4
	hostOptions := newIdleOptions("host")
	hostOptions.RedrawLimiter = limiter
	requireSession := func(s *Session, err error) *Session {
		if err != nil {
			n.Fatal(err)
		}
		return s
	}
	host, err := n.startSession(1, func(e *transport.Endpoint) (*Session, error) { return Host(e, testCode, hostOptions, setup) })
	sessions := []*Session{requireSession(host.Session, err)}
	guest, err := n.startSession(2, func(e *transport.Endpoint) (*Session, error) {
		fingerprint, err := e.Join(n.Context(), host.endpoint.GetLocalAddr(), testCode)
		if err != nil {
			return nil, err
		}
		return Join(n.Context(), e, fingerprint, testCode, newIdleOptions("guest"))
	})
	sessions = append(sessions, requireSession(guest.Session, err))
	for _, name := range []string{"first", "second"} {
		sessions = append(sessions, requireSession(host.AttachClient(n.Context(), newIdleOptions(name))))
	}
	time.Sleep(8 * time.Second)
	return sessions
}

func getDrawnFacing(v *View, seat sim.Seat) sim.Direction {
	var next sim.World
	v.PredictNextFrame(&next)
	return next.Tanks[seat].Facing
}

func TestHintReachesEveryOtherPlayerBeforeTheNextTick(t *testing.T) {
	runParallelNetworkTest(t, func(n testNetwork) {
		sessions := n.startIdleMatch(nil)
		for i := range 5 * len(sessions) {
			sender := sessions[i%len(sessions)]
			time.Sleep(307 * ms) // a different phase of the frame each time
			synctest.Wait()
			view := sender.GetView()
			seat := view.LocalSeats[0]
			facing := getDrawnFacing(view, seat)
			hinted := (facing + 1) % 4
			sender.HintIntents(view, sim.Intent{Move: sim.Face(hinted)})
			synctest.Wait() // no time passes
			for k, s := range sessions {
				if s == sender && s.GetView() != view {
					n.Errorf("session %d has a new view for its own hint", k)
				} else if drawn := getDrawnFacing(s.GetView(), seat); s != sender && drawn != hinted {
					n.Errorf("session %d draws seat %d with facing %d, expected %d", k, seat, drawn, hinted)
				}
			}
			time.Sleep(200 * ms)
			for k, s := range sessions {
				if v := s.GetView(); v.Confirmed.Tanks[seat].Facing != facing || getDrawnFacing(v, seat) != facing {
					n.Fatalf("session %d kept a hint that no input followed", k)
				}
			}
		}
	})
}

func TestHintsCauseNoViewBeyondTheRedrawBudget(t *testing.T) {
	runParallelNetworkTest(t, func(n testNetwork) {
		limiter := NewRedrawLimiter()
		sessions := n.startIdleMatch(limiter)
		synctest.Wait()
		limiter.AllowN(time.Now(), limiter.Burst())
		before := sessions[3].GetView()
		sessions[2].HintIntents(sessions[2].GetView(), sim.Intent{Fire: true})
		synctest.Wait()
		if sessions[3].GetView() != before {
			n.Error("a hint caused a view although the limiter had no token")
		}
	})
}
