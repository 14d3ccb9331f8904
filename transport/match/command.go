package match

import (
	"tanks/sim"
	"tanks/transport/lockstep"
)

// applyEvent applies one event of a committed turn, and appends any resulting simulation event
// to events.
func (s *replicatedState) applyEvent(e lockstep.Event, events []sim.Event) []sim.Event {
	if e.Kind != lockstep.CommandEvent {
		s.setDisconnected(e.Peer, e.Kind == lockstep.PeerDisconnected)
		return events
	}
	var c command
	if lockstep.Unmarshal(e.Body, &c) != nil {
		return events
	}
	switch m := s.findIssuer(e.Peer, c); {
	case m == nil:
	case s.isServer(m.getID()):
		s.applyServerCommand(c)
	case s.isOnServer() && !s.isAllowedOnServer(c.Kind):
	case c.Kind == commandSetPaused:
		if seats := s.getMemberSeats(m); len(seats) > 0 {
			events = append(events, newPauseEvent(seats[0], c.Enabled))
		}
	case c.Kind < commandConfigure:
		s.applyMemberCommand(m, c)
	case m == s.findLeader() && !s.isFinished() && s.allowLeaderCommand(c):
		s.applyLeaderCommand(m, c)
	}
	if m := s.findIssuer(e.Peer, c); m != nil { // the command may have moved or removed the member
		m.recordCommand(c.Kind)
	}
	return events
}

func newPauseEvent(seat sim.Seat, paused bool) sim.Event {
	if paused {
		return sim.Event{Kind: sim.Pause, Seat: seat}
	}
	return sim.Event{Kind: sim.Resume, Seat: seat}
}

// setDisconnected applies to the member id and to its clients.
func (s *replicatedState) setDisconnected(id lockstep.PeerID, isDisconnected bool) {
	for i := range s.Members {
		m := &s.Members[i]
		if m.getPeerID() != id {
			continue
		}
		m.Disconnected, m.DisconnectedFrames = isDisconnected, 0
		if isDisconnected {
			s.logNotice("%s lost the connection", m.getDisplayName())
		} else {
			s.logNotice("%s is back", m.getDisplayName())
		}
	}
	s.reconcileSeats()
}

func (s *replicatedState) applyMemberCommand(m *member, c command) {
	switch c.Kind {
	case commandAdmit:
		if c.Join != nil && (c.Join.Proxy == 0 || canAdmitClient(m, c.Join)) {
			s.admitMember(*c.Join)
		}
	case commandQuit:
		s.logPresence("%s left", m)
		s.removeMember(m.getID())
		s.reconcileSeats()
	case commandChat:
		if s.allowChat(m) {
			s.logChat(m, c)
		}
	case commandSetReady:
		m.Ready = c.Enabled
	case commandSetWatching:
		s.setWatching(m, c.Enabled)
	case commandVote:
		if s.isBetweenRounds() && c.Vote <= CandidateCount {
			m.Vote = c.Vote
		}
	case commandSetTeam:
		if t := s.findEditableSeat(m, c.Seat); t != nil && c.Team < sim.Teams {
			t.Team = c.Team
			if s.keepsTeamsEven() {
				s.reconcileSeats()
			}
		}
	case commandSetColor:
		if t := s.findEditableSeat(m, c.Seat); t != nil && c.Color < sim.MaxSeats {
			s.setSeatColor(t, c.Color)
		}
	case commandReportTakeover:
		s.logNotice("%s is now the host", m.getDisplayName())
	case commandReportDesync:
		s.DesyncCount++
		if c.Enabled {
			s.logNotice("%s was out of step and has been repaired", m.getDisplayName())
		}
	}
}

func (s *replicatedState) applyLeaderCommand(m *member, c command) {
	switch {
	case c.Kind == commandConfigure && !s.Playing && c.Setup != nil && c.Setup.Validate() == nil:
		s.setSetup(m, *c.Setup)
	case c.Kind == commandStartRound && (!s.Playing || s.isBetweenRounds()):
		s.startRound()
	case c.Kind == commandRestartRound && s.Playing && s.world.Phase <= sim.Playing:
		s.logNotice("%s restarted the round", m.getDisplayName())
		s.startStage(int(s.world.Stage))
	case c.Kind == commandShuffleTeams && (!s.Playing || s.isBetweenRounds()):
		s.shuffleTeams(m)
	case c.Kind == commandReturnToLobby && s.Playing:
		s.returnToLobby()
	case c.Kind == commandKick:
		if c.Enabled {
			s.CodeVersion = codeVersion{m.getPeerID(), s.CodeVersion.Serial + 1}
			s.logNotice("%s changed the join code", m.getDisplayName())
		}
		s.kickPlayer(m, c.Peer)
	}
}

// findEditableSeat returns seat i if m may change it now, and otherwise nil.
func (s *replicatedState) findEditableSeat(m *member, i sim.Seat) *seat {
	if s.Playing || i >= sim.MaxSeats || s.Seats[i].Name == "" || s.Seats[i].Peer != m.getID() && m != s.findLeader() {
		return nil
	}
	return &s.Seats[i]
}

func (s *replicatedState) setSeatColor(t *seat, c Color) {
	if other := s.findSeatByColor(c); other == nil {
		t.Color = c
	} else if other.Bot {
		t.Color, other.Color = c, t.Color
	}
}
