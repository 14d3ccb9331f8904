package server

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"tanks/sim"
	"tanks/sim/replay"
	"tanks/transport/lockstep"
	"tanks/transport/match"
	"tanks/transport/server/store"
)

const (
	// minCountedFrames is how long a player must be in a round for it to count, unless that is
	// more than half of it. Leaving later does not avoid the result.
	minCountedFrames = 20 * sim.FramesPerSecond
	// maxReplaySize bounds the memory of a co-op stage, which has no time limit.
	maxReplaySize = 1 << 20
)

// roundTracker observes a room's confirmed world, as its [room.Recorder]. It runs on the room's
// goroutine, and so leaves all writing to the server's queue.
type roundTracker struct {
	room       *hostedRoom
	roundCount int
	title      string
	names      [sim.MaxSeats]string
	seats      [sim.MaxSeats]trackedSeat
	// participants is nil once the round has ended.
	participants map[store.PlayerID]*participant
	replayBuffer *bytes.Buffer
	replayWriter *replay.Writer // nil unless the round is being recorded
}

type trackedSeat struct {
	reservation *reservation // nil for a bot or an absent player
	previous    sim.Player
	lastMove    sim.Move
	idleFrames  sim.Frame
}

// participant sums one account's part in a round, over any number of reservations.
type participant struct {
	visitor                      *Visitor
	firstMembership              *reservation
	team                         sim.Team
	frameCount                   sim.Frame
	score, killCount, deathCount int
	lastScore                    int // includes earlier co-op stages
	hasWon                       bool
}

// Snapshot begins a round.
func (t *roundTracker) Snapshot(w *sim.World, title string) {
	t.title, t.participants = title, map[store.PlayerID]*participant{}
	t.roundCount++
	for seat := range t.seats {
		t.seats[seat].previous = w.Players[seat]
	}
	r := t.room
	if !r.isPublic() {
		return
	}
	if !r.roomType.isCoop() {
		view := r.waitForSession().GetView()
		r.SetNextSetup(r.roomType.buildSetup(t.roundCount, view.Setup.Seed))
	}
	if r.server.config.MaxReplayBytes > 0 {
		t.replayBuffer = new(bytes.Buffer)
		t.replayWriter = replay.NewWriter(t.replayBuffer)
		t.replayWriter.WriteNames(t.names)
		t.replayWriter.WriteSnapshot(w, title)
	}
}

// waitForSession waits for openRoomLocked to set r.Room, which the first tick can precede.
func (r *hostedRoom) waitForSession() *match.Session {
	r.server.mutex.Lock()
	defer r.server.mutex.Unlock()
	return r.Session
}

func (t *roundTracker) Names(names [sim.MaxSeats]string) {
	if t.names = names; t.replayWriter != nil {
		t.replayWriter.WriteNames(names)
	}
}

func (t *roundTracker) Frame(inputs sim.Inputs, events []sim.Event, w *sim.World) {
	if t.replayWriter != nil {
		if t.replayWriter.WriteFrame(inputs, events, w); t.replayBuffer.Len() > maxReplaySize {
			t.replayWriter, t.replayBuffer = nil, nil
		}
	}
	for _, e := range events {
		t.applyEvent(e)
	}
	for seat := range t.seats {
		s := &t.seats[seat]
		if s.reservation != nil {
			t.trackIdleTime(s, inputs[seat], w.Phase == sim.Playing && w.Tanks[seat].State == sim.Alive)
			t.trackScore(s, w, sim.Seat(seat))
		}
		s.previous = w.Players[seat]
	}
	if w.Phase > sim.Playing && t.participants != nil {
		t.finishRound(w)
	}
}

func (t *roundTracker) applyEvent(e sim.Event) {
	s := &t.seats[e.Seat]
	switch e.Kind {
	case sim.Join:
		s.previous = sim.Player{}
		fallthrough
	case sim.Return:
		if found := t.room.findReservation(func(other *reservation) bool { return other.name == t.names[e.Seat] }); found != s.reservation {
			s.reservation, s.idleFrames = found, 0
		}
	case sim.Leave:
		s.reservation = nil
	}
}

// trackIdleTime counts only a change of direction as activity, because latched keys and
// autofire produce input without a user.
func (t *roundTracker) trackIdleTime(s *trackedSeat, input sim.Input, canSteer bool) {
	if input != 0 && input.Move() != s.lastMove {
		s.lastMove, s.idleFrames = input.Move(), 0
		s.reservation.visitor.isActive.Store(true)
	}
	if !canSteer || !t.room.isPublic() {
		return
	}
	timeout := t.room.server.config.IdleSeatTimeout
	switch s.idleFrames++; s.idleFrames {
	case sim.Frame(timeout * 3 / 4 / lockstep.FrameTime):
		s.reservation.visitor.postNotice("Move within %.0f s to keep your seat.", timeout.Seconds()/4)
	case sim.Frame(timeout / lockstep.FrameTime):
		if !s.reservation.hasEnded() {
			s.reservation.visitor.postEvent(Event{Notice: fmt.Sprintf("You did not move for %.0f s, so your seat was freed.", timeout.Seconds()), IsEviction: true})
			s.reservation.endReservation()
		}
	}
}

func (t *roundTracker) trackScore(s *trackedSeat, w *sim.World, seat sim.Seat) {
	v, player := s.reservation.visitor, &w.Players[seat]
	if v.playerID == 0 || t.participants == nil {
		return
	}
	p := t.participants[v.playerID]
	if p == nil {
		// In Survival, a later player drives a bot's tank, and would be credited with the players that it outlived.
		if w.Tanks[seat].State != sim.Alive || w.Mode == sim.Survival && w.DeathCount > 0 {
			return
		}
		p = &participant{firstMembership: s.reservation}
		t.participants[v.playerID] = p
	} else if w.Mode == sim.Survival && p.firstMembership != s.reservation {
		return // leaving counts as being eliminated
	}
	p.visitor, p.team, p.lastScore = v, player.Team, int(player.Score)
	p.score += int(player.Score - s.previous.Score)
	p.killCount += int(player.Kills - s.previous.Kills)
	p.deathCount += int(player.Deaths - s.previous.Deaths)
	if w.Phase == sim.Playing {
		p.frameCount++
	} else if w.Phase > sim.Playing {
		p.hasWon = slices.Contains(w.GetWinners(), seat)
	}
}

func (t *roundTracker) finishRound(w *sim.World) {
	s := t.room.server
	s.metrics.rounds.WithLabelValues(w.Mode.String()).Inc()
	maps.DeleteFunc(t.participants, func(_ store.PlayerID, p *participant) bool {
		return p.frameCount == 0 || p.frameCount < min(minCountedFrames, w.Played/2) && w.Mode != sim.Survival
	})
	switch {
	case len(t.participants) == 0:
	case w.Mode == sim.Coop:
		t.saveCampaigns(w)
	case t.room.isPublic(): // the leader of an unlisted room chooses its opponents and rules
		t.saveResults(w)
	}
	if t.replayWriter != nil {
		t.replayWriter.WriteEnd(replay.Stats{})
		data, mode := t.replayBuffer.Bytes(), w.Mode
		s.enqueueWrite("save replay", func(ctx context.Context) error { return s.replays.saveReplay(ctx, mode, data) })
	}
	t.participants, t.replayWriter, t.replayBuffer = nil, nil, nil
}

func (t *roundTracker) saveCampaigns(w *sim.World) {
	if level := t.room.waitForSession().GetView().Setup.Level; level.Name != "" || len(level.Custom) > 0 {
		return
	}
	progress := map[store.PlayerID]store.Campaign{}
	for id, p := range t.participants {
		campaign := store.Campaign{Difficulty: w.Difficulty.String(), BestScore: p.lastScore}
		if p.hasWon {
			campaign.ClearedStage = int(w.Stage)
		}
		progress[id] = campaign
	}
	s := t.room.server
	s.enqueueWrite("save campaigns", func(ctx context.Context) error { return s.store.AdvanceCampaigns(ctx, progress) })
}

func (t *roundTracker) saveResults(w *sim.World) {
	round := store.Round{EndedAt: time.Now(), Mode: w.Mode.String(), Level: t.title}
	var visitors []*Visitor
	for id, p := range t.participants {
		result := store.Result{
			Player: id, Side: len(visitors), HasWon: p.hasWon, KillCount: p.killCount, DeathCount: p.deathCount,
			PlayedSeconds: int(p.frameCount / sim.FramesPerSecond), Share: min(float64(p.frameCount+1)/float64(w.Played), 1),
			// A rate does not penalize joining late.
			Performance: float64(p.score) / float64(p.frameCount),
		}
		if w.Mode.HasTeams() {
			result.Side, result.Performance = int(p.team), float64(w.TeamScores[p.team])
		} else if w.Mode == sim.Survival { // everyone starts together, and may leave once eliminated
			result.Share, result.Performance = 1, float64(p.lastScore)
		}
		round.Results, visitors = append(round.Results, result), append(visitors, p.visitor)
	}
	s := t.room.server
	s.enqueueWrite("save round", func(ctx context.Context) error {
		updates, err := s.store.AddRound(ctx, round)
		for i, update := range updates {
			if update.Change != 0 {
				visitors[i].postNotice("Your rating is now %d (%+d).", update.Rating, update.Change)
			}
		}
		return err
	})
}

// End discards an unfinished round.
func (t *roundTracker) End(replay.Stats) { *t = roundTracker{room: t.room, roundCount: t.roundCount} }
func (*roundTracker) Close()             {}
func (*roundTracker) HasFailed() bool    { return false }
