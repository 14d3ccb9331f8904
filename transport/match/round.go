package match

import (
	"slices"

	"tanks/sim"
	"tanks/sim/sanitize"
)

const (
	// dedicatedIntermission leaves time for the kill replay, the results and the vote.
	dedicatedIntermission = 15 * sim.FramesPerSecond
	// publicIntermission is shorter, because a PublicRoom has no vote.
	publicIntermission = 8 * sim.FramesPerSecond
)

// isFinished reports whether the match has reached Setup.FrameLimit.
func (s *replicatedState) isFinished() bool {
	return s.Playing && s.Setup.FrameLimit > 0 && s.world.Frame >= s.Setup.FrameLimit
}

// isEveryoneReady reports whether at least one connected player is ready and all the others
// are ready or idle. Headless players count as ready if isHeadlessReady is set.
func (s *replicatedState) isEveryoneReady(isHeadlessReady bool) bool {
	isAnyReady := false
	for _, m := range s.Members {
		switch {
		case !m.isConnectedPlayer():
		case m.Ready || m.Headless && isHeadlessReady:
			isAnyReady = true
		case !m.isIdle():
			return false
		}
	}
	return isAnyReady
}

// advanceLifecycle starts a round or returns to the lobby when the conditions for that hold.
func (s *replicatedState) advanceLifecycle() {
	w := &s.world
	if !s.Playing {
		isAutoStart := s.Setup.AutoStartPlayerCount > 0 && (s.MatchCount == 0 || s.Dedicated)
		if isAutoStart && s.countHumanPlayers() >= s.Setup.AutoStartPlayerCount ||
			!isAutoStart && s.isEveryoneReady(true) && (s.countHumanPlayers() > 1 || s.Dedicated) {
			s.startRound()
		}
		return
	}
	hasEnded := w.Phase == sim.Cleared || w.Phase == sim.Over
	isEmpty := !slices.ContainsFunc(s.Seats[:], func(t seat) bool { return t.Peer != 0 }) || hasEnded && s.countHumanPlayers() == 0
	switch {
	case s.Dedicated && isEmpty && s.Setup.FrameLimit == 0 && s.Kind != PublicRoom:
		s.returnToLobby()
	case s.isAutoAdvanceDue(), s.isBetweenRounds() && s.isEveryoneReady(w.IsPhaseDone()):
		s.startRound()
	}
}

// isBetweenRounds reports whether the results of a round or the campaign's ending are shown.
func (s *replicatedState) isBetweenRounds() bool {
	return s.Playing && (s.world.Phase == sim.Over || s.world.IsCampaignWon())
}

// isAutoAdvanceDue reports whether the round has ended, and the next starts without a ready vote.
func (s *replicatedState) isAutoAdvanceDue() bool {
	w := &s.world
	switch {
	case !w.IsPhaseDone():
		return false
	case s.Setup.FrameLimit > 0 || !s.isBetweenRounds():
		return true
	}
	return s.Dedicated && w.PhaseAge >= s.getIntermissionFrames()
}

// getIntermissionFrames returns how long a dedicated host shows the results.
func (s *replicatedState) getIntermissionFrames() sim.Frame {
	if s.Kind == PublicRoom {
		return publicIntermission
	}
	return dedicatedIntermission
}

// leaveRound applies the votes and the queue to whatever follows the current round.
func (s *replicatedState) leaveRound() {
	s.advanceRotation()
	for _, m := range s.listOutgoingMembers() {
		s.enqueueMember(m)
	}
}

// startRound starts the first round of a match, or the next.
func (s *replicatedState) startRound() {
	isContinued := s.Playing
	if s.applyNextSetup() {
		isContinued, s.Rotation = false, Rotation{}
	} else {
		s.leaveRound()
	}
	if s.Series.IsDecided() {
		s.Series.resetWins()
	}
	switch stage := int(s.world.Stage); {
	case !isContinued || s.Setup.Mode != sim.Coop:
		s.startStage(s.Setup.PlanRound(s.Rotation).Stage)
	case s.world.Phase == sim.Cleared:
		s.startStage(stage%maxStage + 1)
	default: // a lost stage is tried again
		s.startStage(stage)
	}
}

// startStage starts the round at s.Rotation, on the level of stage.
func (s *replicatedState) startStage(stage int) {
	s.applyPlaylistMode()
	level, err := s.Setup.PlanRound(s.Rotation).Level.BuildLevel(s.Setup.Mode, stage, s.Setup.Seed)
	if err != nil {
		s.appendLog(logRecord{Text: sanitize.CleanLine(err.Error(), sanitize.MaxChatLength)})
		s.Setup.AutoStartPlayerCount = 0
		s.returnToLobby()
		return
	}
	if !s.Playing {
		s.Playing = true
		s.MatchCount++
	}
	s.Round++
	s.Title = sanitize.CleanLine(level.Title, sanitize.MaxChatLength)
	s.clearVotes()
	if s.Kind == PublicRoom {
		s.releaseDepartedSeats()
		s.preparePublicRound()
	} else {
		s.prepareSeats()
	}
	// Each round's two streams get seeds of their own.
	seed := s.Setup.Seed + 2*uint64(s.Round)
	s.world.Start(sim.Round{
		Mode: s.Setup.Mode, Difficulty: s.Setup.Difficulty, Drops: s.Setup.Drops, Level: level, Stage: uint16(stage),
		LevelSeed: seed, AISeed: seed + 1, ScoreLimit: s.Setup.ScoreLimit, TimeLimit: s.Setup.TimeLimit,
	})
	if s.Kind == PublicRoom {
		s.world.Rules.SpawnDuration = publicSpawnDuration
	}
}

func (s *replicatedState) returnToLobby() {
	s.leaveRound()
	s.applyPlaylistMode()
	s.Playing, s.Title, s.world = false, "", sim.World{}
	s.Setup.Seed++ // so that a random level is a new one
	s.clearVotes()
	s.reconcileSeats()
}

func (s *replicatedState) clearVotes() {
	for i := range s.Members {
		s.Members[i].Ready, s.Members[i].Vote = false, 0
	}
}
