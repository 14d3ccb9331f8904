package match

import (
	"slices"

	"golang.org/x/time/rate"

	"tanks/sim"
	"tanks/transport/lockstep"
)

// NewRedrawLimiter returns a budget of views that are published between ticks, because of a hint.
// Each costs one redraw. A hint beyond the budget shows at the next tick.
func NewRedrawLimiter() *rate.Limiter {
	const viewsPerSecond, burst = 240, 4 * sim.MaxSeats
	return rate.NewLimiter(viewsPerSecond, burst)
}

// localHint is the input that a local seat will have in frame, unless its keys change again.
type localHint struct {
	frame lockstep.Frame
	seat  sim.Seat
	input sim.Input
}

// HintIntents shows the other players the intents that Options.InputSource will return for the
// frame after v.Predicted, without waiting for that frame. It affects only their prediction. It
// does nothing for an intent that v already predicts.
func (s *Session) HintIntents(v *View, intents ...sim.Intent) {
	inputs := v.applyIntents(intents)
	for _, seat := range v.LocalSeats {
		if inputs[seat] != v.predictedInputs[seat] {
			select {
			case s.hints <- localHint{v.issuedFrame + 1, seat, inputs[seat]}:
			default:
			}
		}
	}
}

// submitHint ignores a hint whose frame was issued meanwhile.
func (p *peer) submitHint(now lockstep.Time, hint localHint) {
	if hint.frame == p.issuedFrame+1 {
		p.node.SubmitHint(now, lockstep.Seat(hint.seat), lockstep.Input(hint.input))
	}
}

// publishHintedViews updates the prediction of each player who has not yet seen a new hint. A
// player's screen shows its own seats' intents without a new view.
func (l *eventLoop) publishHintedViews() {
	p := l.peer
	hinted := p.node.DrainHintedSeats()
	if hinted == 0 || !p.state.Playing || p.issuedFrame != l.publishedFrame || l.isFinalViewPublished {
		return
	}
	var predicted *pooledWorld
	publish := func(s *Session, o *Options) {
		last := s.lease
		if last == nil || !last.Playing || o.InputSource == nil || len(last.LocalSeats) == 0 {
			return
		}
		hasRemoteSeat := false
		for seat := range hinted.All {
			hasRemoteSeat = hasRemoteSeat || !slices.Contains(last.LocalSeats, sim.Seat(seat))
		}
		if !hasRemoteSeat || !l.redrawLimiter.Allow() {
			return
		}
		if predicted == nil {
			predicted = newPooledWorld(&p.state.world)
			p.predictWorld(&predicted.world, p.issuedFrame+1)
		}
		v := last.View
		p.setPrediction(&v, predicted)
		s.publishView(newViewLease(&v))
	}
	publish(l.session, &p.options)
	for _, c := range l.clients {
		publish(c.session, &c.options)
	}
	if predicted != nil {
		predicted.release()
	}
}
