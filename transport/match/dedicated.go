package match

import (
	"slices"

	"tanks/sim"
	"tanks/transport/lockstep"
)

// A dedicated host has no operator in the match, so timeouts stop one guest from blocking or
// degrading the game for later ones.
const (
	// idleTimeout is how long the other players wait for a player who sends no input.
	idleTimeout = 30 * sim.FramesPerSecond
	// restartGrace is how long a player who quit keeps a seat that a bot needs.
	restartGrace = 10 * sim.FramesPerSecond
	// reconnectGrace is how long a disconnected player keeps such a seat, and their Setup.
	reconnectGrace = 30 * sim.FramesPerSecond
)

// dedicatedState is the replicated state for those timeouts. It is zero unless
// replicatedState.Dedicated is set.
type dedicatedState struct {
	// LeaderID is the member who replaced an idle leader.
	LeaderID lockstep.PeerID `cbor:"1,keyasint,omitempty"`
	// OperatorSetup is the Setup to restore. It is nil while that Setup is in effect.
	OperatorSetup *Setup `cbor:"2,keyasint,omitempty"`
	// SetupAuthor is the name of the guest who last changed the Setup.
	SetupAuthor string `cbor:"3,keyasint,omitempty"`
	// AuthorAbsentFrames counts the frames since SetupAuthor was last connected.
	AuthorAbsentFrames sim.Frame `cbor:"4,keyasint,omitempty"`
	// SeatAbsentFrames counts, for each seat, the frames since it was last occupied.
	SeatAbsentFrames [sim.MaxSeats]sim.Frame `cbor:"5,keyasint"`
}

// activity tracks whether a member's player is at the keyboard.
type activity struct {
	IdleFrames sim.Frame `cbor:"1,keyasint,omitempty"` // saturates at idleTimeout
	LastMove   sim.Move  `cbor:"2,keyasint,omitempty"`
}

func (m *member) isConnectedPlayer() bool { return !m.Disconnected && len(m.getPlayerNames()) > 0 }
func (m *member) isIdle() bool            { return m.Activity.IdleFrames >= idleTimeout }

// recordCommand resets the idle timer, unless the program issued the command by itself.
func (m *member) recordCommand(kind commandKind) {
	if kind.isUserAction() {
		m.Activity.IdleFrames = 0
	}
}

// updateDedicated advances a dedicated host's timeouts by one frame.
func (s *replicatedState) updateDedicated(inputs sim.Inputs) {
	if s.Dedicated {
		s.updateActivity(inputs)
		s.replaceIdleLeader()
		s.restoreOperatorSetup()
		s.returnSeatsToBots()
	}
}

// updateActivity counts idle time only while a second player is present, because a lone player
// delays no other. In play, only a change of direction is activity: latched keys and autofire
// produce input without a user.
func (s *replicatedState) updateActivity(inputs sim.Inputs) {
	isAlone := s.countHumanPlayers() < 2
	for i := range s.Members {
		m := &s.Members[i]
		if seats := s.getMemberSeats(m); len(seats) > 0 {
			if input := inputs[seats[0]]; !m.Headless && input != 0 && input.Move() != m.Activity.LastMove {
				m.Activity = activity{LastMove: input.Move()}
			} else if !isAlone && !m.isIdle() {
				m.Activity.IdleFrames++
			}
		}
	}
}

// replaceIdleLeader passes leadership to the earliest active player.
func (s *replicatedState) replaceIdleLeader() {
	leader := s.findLeader()
	if leader == nil || !leader.isIdle() {
		return
	}
	if i := slices.IndexFunc(s.Members, func(m member) bool { return m.isConnectedPlayer() && !m.isIdle() && !m.Headless }); i >= 0 {
		s.DedicatedState.LeaderID = s.Members[i].getID()
		s.logNotice("%s is idle, so %s is now the leader", leader.getDisplayName(), s.Members[i].getDisplayName())
	}
}

// setSetup applies the Setup that author, the leader, has chosen.
func (s *replicatedState) setSetup(author *member, setup Setup) {
	if s.Dedicated {
		if s.DedicatedState.OperatorSetup == nil {
			s.DedicatedState.OperatorSetup = new(s.Setup)
		}
		s.DedicatedState.SetupAuthor, s.DedicatedState.AuthorAbsentFrames = author.getDisplayName(), 0
		setup.FrameLimit = s.Setup.FrameLimit // it terminates the host's process
	}
	if !slices.Equal(setup.Playlist, s.Setup.Playlist) {
		s.Rotation.PlaylistIndex = 0
	}
	if setup.GetWinTarget() != s.Setup.GetWinTarget() {
		s.Series.resetWins()
	}
	s.Setup = setup
	s.applyPlaylistMode()
	s.reconcileSeats()
}

// restoreOperatorSetup discards a guest's Setup after that guest has left. The remaining
// players first finish their round, or their co-op run.
func (s *replicatedState) restoreOperatorSetup() {
	d := &s.DedicatedState
	if d.OperatorSetup == nil {
		return
	}
	switch i := slices.IndexFunc(s.Members, func(m member) bool { return slices.Contains(m.Names, d.SetupAuthor) }); {
	case i < 0:
		d.AuthorAbsentFrames = reconnectGrace
	case s.Members[i].Disconnected:
		d.AuthorAbsentFrames = min(d.AuthorAbsentFrames+1, reconnectGrace)
	default:
		d.AuthorAbsentFrames = 0
	}
	isRoundRunning := s.Playing && s.countHumanPlayers() > 0 && !(s.world.Phase == sim.Over && s.world.IsPhaseDone())
	if d.AuthorAbsentFrames < reconnectGrace || isRoundRunning {
		return
	}
	s.logNotice("%s has gone, so the server's own settings are back", d.SetupAuthor)
	s.Setup, d.OperatorSetup, d.SetupAuthor = *d.OperatorSetup, nil, ""
	s.returnToLobby()
}

// returnSeatsToBots reassigns the seats of absent players to the bots that they displaced.
func (s *replicatedState) returnSeatsToBots() {
	for i, t := range s.Seats {
		absentFrames := &s.DedicatedState.SeatAbsentFrames[i]
		if t.Name == "" || s.isOccupied(t) {
			*absentFrames = 0
			continue
		}
		*absentFrames = min(*absentFrames+1, reconnectGrace)
		isExpired := *absentFrames >= reconnectGrace || t.Peer == 0 && *absentFrames >= restartGrace
		if isExpired && s.countSeats(func(t seat) bool { return t.Bot }) < s.getRequiredBotCount() {
			s.Seats[i] = seat{}
			s.reconcileSeats()
		}
	}
}

// releaseDepartedSeats frees the seats of players who quit. It edits the world
// directly, so it must run only at the start of a round, where a recording takes a snapshot.
func (s *replicatedState) releaseDepartedSeats() {
	if !s.Dedicated {
		return
	}
	for i, t := range s.Seats {
		if t.Peer == 0 && s.DedicatedState.SeatAbsentFrames[i] >= restartGrace {
			s.Seats[i], s.world.Players[i].Seated = seat{}, false
		}
	}
	s.reconcileSeats()
}
