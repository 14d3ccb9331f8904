package match

import (
	"slices"
	"strconv"

	"tanks/sim"
	"tanks/transport/lockstep"
)

// seat is one player slot. During a match, the seat of an absent player keeps its name, which
// reserves the score for their return.
type seat struct {
	Name        string          `cbor:"1,keyasint"` // empty if the seat is free
	Peer        lockstep.PeerID `cbor:"2,keyasint"`
	Bot         bool            `cbor:"3,keyasint"`
	Color       Color           `cbor:"4,keyasint"`
	Team        sim.Team        `cbor:"5,keyasint"`
	JoinPending bool            `cbor:"6,keyasint"` // the world has not yet received its sim.Join event
	// HasSubstitute is set while a bot drives for the absent player.
	HasSubstitute bool `cbor:"70,keyasint,omitempty"`
}

// isOccupied reports whether a bot or a connected member controls t.
func (s *replicatedState) isOccupied(t seat) bool {
	m := s.findMember(t.Peer)
	return t.Bot || m != nil && !m.Disconnected
}

func (s *replicatedState) countSeats(matches func(seat) bool) (n int) {
	for range s.selectSeats(matches).All {
		n++
	}
	return n
}

func (s *replicatedState) countHumanPlayers() int {
	return s.countSeats(func(t seat) bool { return !t.Bot && s.isOccupied(t) })
}

// getMemberSeats returns a member's seats in the order of its names.
func (s *replicatedState) getMemberSeats(m *member) []sim.Seat { return s.appendMemberSeats(nil, m) }

func (s *replicatedState) appendMemberSeats(seats []sim.Seat, m *member) []sim.Seat {
	for _, name := range m.getPlayerNames() {
		if i := slices.IndexFunc(s.Seats[:], func(t seat) bool { return t.Peer == m.getID() && t.Name == name }); i >= 0 {
			seats = append(seats, sim.Seat(i))
		}
	}
	return seats
}

// hasCapacity reports whether a peer with params fits, excluding the member replaces.
func (s *replicatedState) hasCapacity(params *joinParams, replaces lockstep.PeerID) bool {
	peers, players := 1, len(params.getPlayerNames())
	for _, m := range s.Members {
		if !m.Disconnected && m.getID() != replaces {
			peers++
			players += len(m.getPlayerNames())
		}
	}
	// Spectators may not use the capacity that players need.
	spectatorCount := peers - min(players, sim.MaxSeats)
	return peers <= MaxPeers && (players <= sim.MaxSeats || params.Spectator) && (spectatorCount <= MaxPeers-sim.MaxSeats || !params.Spectator)
}

// reconcileSeats assigns the seats according to Members and Setup.BotCount.
func (s *replicatedState) reconcileSeats() {
	for i, t := range s.Seats {
		if !s.Playing && (t.Bot || !s.isOccupied(t)) {
			s.Seats[i] = seat{}
		}
	}
	if s.Kind == PublicRoom {
		s.reconcilePublicSeats()
	} else {
		s.assignPlayerSeats()
	}
	s.updateSubstitutes()
	for s.countSeats(func(t seat) bool { return t.Bot }) < s.getRequiredBotCount() || s.needsBalancingBot() {
		free := slices.IndexFunc(s.Seats[:], func(t seat) bool { return t.Name == "" })
		if free < 0 {
			return
		}
		s.seatBot(free)
	}
}

func (s *replicatedState) seatBot(index int) {
	s.occupySeat(index, seat{Name: "bot-" + strconv.Itoa(index+1), Bot: true, Color: Color(index)})
}

func (s *replicatedState) assignPlayerSeats() {
	for i := range s.Members {
		if m := &s.Members[i]; !m.Disconnected {
			s.assignMemberSeats(m)
		}
	}
	s.seatQueuedMembers()
}

// assignMemberSeats gives m its reserved seats or new ones. If there are too few, m joins the queue.
func (s *replicatedState) assignMemberSeats(m *member) {
	for _, name := range m.getPlayerNames() {
		if i := slices.IndexFunc(s.Seats[:], func(t seat) bool { return t.Name == name && !t.Bot }); i >= 0 {
			s.Seats[i].Peer = m.getID()
		} else if i = s.findSeatToTake(); i >= 0 {
			s.occupySeat(i, seat{Name: name, Peer: m.getID(), Color: m.Color})
		} else if !s.isOnServer() {
			s.enqueueMember(m)
			return
		}
	}
}

// occupySeat stores t in seat i, on the smaller team and with the first free color from t.Color.
func (s *replicatedState) occupySeat(i int, t seat) {
	s.Seats[i] = seat{}
	for s.findSeatByColor(t.Color) != nil {
		t.Color = (t.Color + 1) % sim.MaxSeats
	}
	if s.countTeamSeats(1) < s.countTeamSeats(0) {
		t.Team = 1
	}
	t.JoinPending = true
	s.Seats[i] = t
}

func (s *replicatedState) findSeatByColor(c Color) *seat {
	for i := range s.Seats {
		if t := &s.Seats[i]; t.Name != "" && t.Color == c {
			return t
		}
	}
	return nil
}

// appendSeatEvents appends the events that make the world's players match the seats.
func (s *replicatedState) appendSeatEvents(events []sim.Event) []sim.Event {
	for i := range s.Seats {
		t, player := &s.Seats[i], &s.world.Players[i]
		e := sim.Event{Seat: sim.Seat(i)}
		switch occupied := s.isOccupied(*t) || t.HasSubstitute; {
		case !player.Seated && s.isShowingPublicResults():
			continue
		case occupied && (t.JoinPending || !player.Seated):
			e.Kind, e.Team, t.JoinPending = sim.Join, s.getEffectiveTeam(*t), false
		case occupied && !player.Present:
			e.Kind = sim.Return
		case !occupied && player.Present:
			e.Kind = sim.Leave
		default:
			continue
		}
		events = append(events, e)
	}
	return events
}

// getEffectiveTeam returns the team of t, or 0 if the mode has no teams.
func (s *replicatedState) getEffectiveTeam(t seat) sim.Team {
	if s.Setup.Mode.HasTeams() {
		return t.Team
	}
	return 0
}

func (s *replicatedState) getSeatNames() (names [sim.MaxSeats]string) {
	for i, t := range s.Seats {
		names[i] = t.Name
	}
	return names
}
