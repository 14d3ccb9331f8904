package match

import (
	"cmp"
	"slices"

	"tanks/sim"
)

// seating says whether a member plays. joinParams.Spectator only sets its initial value.
type seating struct {
	IsWatching bool `cbor:"1,keyasint,omitempty"`
	// Ticket orders the watchers who wait for a seat, lowest first. It is 0 for other members.
	Ticket uint32 `cbor:"2,keyasint,omitempty"`
}

// getPlayerNames returns the names that need a seat: none while m is watching.
func (m *member) getPlayerNames() []string {
	if m.Seating.IsWatching {
		return nil
	}
	return m.Names
}

// isParticipant reports whether m joined to play, has a seat or waits for one.
func (m *member) isParticipant() bool {
	return len(m.Names) > 0 && (!m.Spectator || !m.Seating.IsWatching || m.Seating.Ticket != 0)
}

// listQueue returns the connected members who wait for a seat, first in line first.
func (s *replicatedState) listQueue() (queue []*member) {
	for i := range s.Members {
		if m := &s.Members[i]; m.Seating.Ticket != 0 && !m.Disconnected {
			queue = append(queue, m)
		}
	}
	slices.SortStableFunc(queue, func(a, b *member) int { return cmp.Compare(a.Seating.Ticket, b.Seating.Ticket) })
	return queue
}

// unseatMember makes m a watcher. Its seats keep their names until the round ends.
func (s *replicatedState) unseatMember(m *member) {
	for _, index := range s.getMemberSeats(m) {
		s.Seats[index].Peer = 0
	}
	m.Seating, m.Ready = seating{IsWatching: true}, false
}

// enqueueMember makes m the last watcher in the queue.
func (s *replicatedState) enqueueMember(m *member) {
	s.unseatMember(m)
	s.TicketCount++
	m.Seating.Ticket = s.TicketCount
}

func (s *replicatedState) setWatching(m *member, isWatching bool) {
	switch {
	case len(m.Names) == 0:
	case isWatching:
		if !m.Seating.IsWatching {
			s.logNotice("%s sits out", m.getDisplayName())
		}
		s.unseatMember(m)
	case m.Seating == seating{IsWatching: true}:
		s.enqueueMember(m)
		if s.seatQueuedMembers(); m.Seating.IsWatching {
			s.logNotice("%s is waiting for a seat", m.getDisplayName())
		}
	}
	s.reconcileSeats()
}

// seatQueuedMembers seats the head of the queue while it fits. A waiting member displaces a bot,
// but not an absent player, who may still return to this round.
func (s *replicatedState) seatQueuedMembers() {
	for _, m := range s.listQueue() {
		if s.countSeats(func(t seat) bool { return t.Name == "" || t.Bot || slices.Contains(m.Names, t.Name) }) < len(m.Names) {
			return
		}
		m.Seating, m.Activity = seating{}, activity{}
		s.logNotice("%s takes a seat", m.getDisplayName())
		s.assignMemberSeats(m)
	}
}

// listOutgoingMembers returns the players who must give their seats to the queue after the round
// that has ended: the lowest scorers, and never a winner.
func (s *replicatedState) listOutgoingMembers() (outgoing []*member) {
	if !s.Playing || s.world.Phase != sim.Over {
		return nil
	}
	missingCount := s.countHumanPlayers() - sim.MaxSeats
	for _, m := range s.listQueue() {
		missingCount += len(m.Names)
	}
	var seats []sim.Seat
	for index := range sim.Seat(sim.MaxSeats) {
		seats = append(seats, (index+sim.Seat(s.Round%sim.MaxSeats))%sim.MaxSeats) // no seat loses every tie
	}
	slices.SortStableFunc(seats, func(a, b sim.Seat) int {
		p, q := &s.world.Players[a], &s.world.Players[b]
		return cmp.Or(cmp.Compare(p.Score, q.Score), cmp.Compare(q.Deaths, p.Deaths))
	})
	winners := s.world.GetWinners()
	isWinner := func(index sim.Seat) bool { return slices.Contains(winners, index) }
	for _, index := range seats {
		m := s.findMember(s.Seats[index].Peer)
		if missingCount > 0 && m != nil && !m.Disconnected && !slices.Contains(outgoing, m) && !slices.ContainsFunc(s.getMemberSeats(m), isWinner) {
			outgoing = append(outgoing, m)
			missingCount -= len(m.Names)
		}
	}
	return outgoing
}

// SetWatching gives up this member's seats or its position in the queue. With false, it takes a
// seat, or else joins the queue for one. It has no effect in a server's room.
func (s *Session) SetWatching(isWatching bool) {
	s.enqueueCommand(command{Kind: commandSetWatching, Enabled: isWatching})
}
