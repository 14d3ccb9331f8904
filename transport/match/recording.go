package match

import "tanks/sim"

// recorderAdapter converts state changes into calls on an optional Recorder.
type recorderAdapter struct {
	sink       Recorder
	matchCount int // being recorded; 0 for none
	round      int
	names      [sim.MaxSeats]string
}

// syncState reports a new match, round or player name.
func (r *recorderAdapter) syncState(s *replicatedState, stats Stats) {
	if r.sink == nil {
		return
	}
	if !s.Playing || s.MatchCount != r.matchCount {
		r.endMatch(stats)
	}
	if !s.Playing {
		return
	}
	if s.Round != r.round {
		r.matchCount, r.round = s.MatchCount, s.Round
		r.sink.Snapshot(&s.world, s.Title)
	}
	if names := s.getSeatNames(); names != r.names {
		r.names = names
		r.sink.Names(names)
	}
}

// handleRestore reports a state that was restored from a snapshot.
func (r *recorderAdapter) handleRestore(s *replicatedState, stats Stats) {
	r.round = 0
	r.syncState(s, stats)
}

func (r *recorderAdapter) recordFrame(in sim.Inputs, events []sim.Event, after *sim.World) {
	if r.sink != nil {
		r.sink.Frame(in, events, after)
	}
}

func (r *recorderAdapter) endMatch(stats Stats) {
	if r.matchCount != 0 {
		r.sink.End(stats.Stats)
		*r = recorderAdapter{sink: r.sink}
	}
}
