package match

import (
	"errors"
	"fmt"
	"slices"

	"tanks/levels"
	"tanks/sim"
)

const (
	// MaxPlaylistLength limits len(Setup.Playlist).
	MaxPlaylistLength = 12
	// CandidateCount is the number of levels in a vote.
	CandidateCount = 3
)

// PlaylistEntry is one round of a playlist.
type PlaylistEntry struct {
	Mode sim.Mode `cbor:"1,keyasint"` // any mode but sim.Coop
	// LevelName is a built-in level or levels.RandomName. If it is empty, Setup.Level applies.
	LevelName string `cbor:"2,keyasint,omitempty"`
}

// NewFullPlaylist returns every versus mode once, with team modes between the others.
func NewFullPlaylist() []PlaylistEntry {
	return []PlaylistEntry{{Mode: sim.Deathmatch}, {Mode: sim.CaptureTheFlag}, {Mode: sim.Survival}, {Mode: sim.TeamBattle}, {Mode: sim.Hill}}
}

// Rotation locates a versus round in the playlist and in the sequence of levels. The two indexes
// are separate because a vote can skip levels, but never a playlist entry.
type Rotation struct {
	PlaylistIndex uint16 `cbor:"1,keyasint,omitempty"`
	LevelIndex    uint16 `cbor:"2,keyasint,omitempty"`
}

// Vote is a candidate's index plus one. Zero is an abstention.
type Vote uint8

// Candidate is a possible next round.
type Candidate struct {
	Rotation  Rotation
	VoteCount int
}

// PlanRound returns the setup of the single round at r: s with that round's Mode, Level and Stage.
func (s Setup) PlanRound(r Rotation) Setup {
	if len(s.Playlist) > 0 {
		entry := s.Playlist[int(r.PlaylistIndex)%len(s.Playlist)]
		s.Mode, s.Playlist = entry.Mode, nil
		if entry.LevelName != "" {
			s.Level = levels.Selection{Name: entry.LevelName}
		}
	}
	if s.Stage = max(s.Stage, 1); s.Mode != sim.Coop {
		s.Stage = (s.Stage-1+int(r.LevelIndex))%maxStage + 1
	}
	return s
}

func (s Setup) validatePlaylist() error {
	if len(s.Playlist) > MaxPlaylistLength {
		return fmt.Errorf("playlist length %d exceeds the maximum of %d", len(s.Playlist), MaxPlaylistLength)
	}
	for index, entry := range s.Playlist {
		if entry.Mode == sim.Coop || s.Mode == sim.Coop {
			return errors.New("a playlist cannot include co-op")
		}
		if _, err := s.PlanRound(Rotation{PlaylistIndex: uint16(index)}).BuildFirstLevel(); err != nil {
			return fmt.Errorf("playlist entry %d: %w", index+1, err)
		}
	}
	return nil
}

// listCandidates returns the rounds that can follow the current one, with their votes. There is
// only one if the next level is fixed, and none in co-op or if a server selects the next round.
func (s *replicatedState) listCandidates() []Candidate {
	if !s.Playing || s.Setup.Mode == sim.Coop || s.Kind == PublicRoom {
		return nil
	}
	next := Rotation{uint16((int(s.Rotation.PlaylistIndex) + 1) % max(len(s.Setup.Playlist), 1)), s.Rotation.LevelIndex}
	if !s.Setup.PlanRound(next).Level.IsSequence() {
		return []Candidate{{Rotation: next}}
	}
	candidates := make([]Candidate, CandidateCount)
	for index := range candidates {
		next.LevelIndex = (next.LevelIndex + 1) % maxStage
		candidates[index].Rotation = next
	}
	for i := range s.Members {
		if m := &s.Members[i]; m.Vote != 0 && !m.Disconnected {
			candidates[m.Vote-1].VoteCount++
		}
	}
	return candidates
}

// FindWinningCandidate returns the index of the first candidate with the most votes.
// candidates must not be empty.
func FindWinningCandidate(candidates []Candidate) int {
	return slices.Index(candidates, slices.MaxFunc(candidates, func(a, b Candidate) int { return a.VoteCount - b.VoteCount }))
}

// advanceRotation moves to the round that won the vote.
func (s *replicatedState) advanceRotation() {
	if candidates := s.listCandidates(); len(candidates) > 0 {
		s.Rotation = candidates[FindWinningCandidate(candidates)].Rotation
	}
}

// applyPlaylistMode sets Setup.Mode to the mode of the round at s.Rotation.
func (s *replicatedState) applyPlaylistMode() { s.Setup.Mode = s.Setup.PlanRound(s.Rotation).Mode }

// CastVote votes for the next level. It takes effect only after a round has ended.
func (s *Session) CastVote(vote Vote) { s.enqueueCommand(command{Kind: commandVote, Vote: vote}) }
