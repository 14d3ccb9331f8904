package match

import (
	"cmp"
	"fmt"
	"slices"

	"tanks/sim"
	"tanks/sim/sanitize"
)

const (
	defaultWinTarget = 3
	// MaxWinTarget limits Setup.WinTarget.
	MaxWinTarget = 99
	// maxStandings exceeds the number of seats, so a seated player is never evicted.
	maxStandings = 2 * MaxPeers
)

// Standing holds one player's totals over the finished versus rounds. It is keyed by name, so
// it survives a change of seat and any absence.
type Standing struct {
	Name           string `cbor:"1,keyasint"`
	Bot            bool   `cbor:"2,keyasint,omitempty"`
	SeriesWinCount uint32 `cbor:"3,keyasint,omitempty"` // rounds won in the current series
	// IsChampion is set from the round that decides a series until the next round starts.
	IsChampion bool   `cbor:"4,keyasint,omitempty"`
	TitleCount uint32 `cbor:"5,keyasint,omitempty"` // series won
	WinCount   uint32 `cbor:"6,keyasint,omitempty"`
	KillCount  uint32 `cbor:"7,keyasint,omitempty"`
	DeathCount uint32 `cbor:"8,keyasint,omitempty"`
}

// Series is the replicated record of the finished versus rounds. Views share Standings, so it is
// cloned before each change.
type Series struct {
	Standings  []Standing `cbor:"1,keyasint,omitempty"` // the most recently active player is last
	RoundCount uint32     `cbor:"2,keyasint,omitempty"` // finished rounds of the current series
}

// GetWinTarget returns the number of round wins that decide a series. 1 means that there is no series.
func (s Setup) GetWinTarget() int { return cmp.Or(s.WinTarget, defaultWinTarget) }

// FindStanding returns zero totals for a player who has not finished a round.
func (s Series) FindStanding(name string, isBot bool) Standing {
	if index := s.findIndex(name, isBot); index >= 0 {
		return s.Standings[index]
	}
	return Standing{Name: name, Bot: isBot}
}

func (s Series) findIndex(name string, isBot bool) int {
	return slices.IndexFunc(s.Standings, func(t Standing) bool { return t.Name == name && t.Bot == isBot })
}

// hasPlayer reports whether a human player with name has a standing.
func (s Series) hasPlayer(name string) bool { return s.findIndex(name, false) >= 0 }

// IsDecided reports whether the series has a champion.
func (s Series) IsDecided() bool {
	return slices.ContainsFunc(s.Standings, func(t Standing) bool { return t.IsChampion })
}

// RankStandings returns the standings, best first.
func (s Series) RankStandings() []Standing {
	return slices.SortedStableFunc(slices.Values(s.Standings), CompareStandings)
}

// CompareStandings is negative if a ranks above b, and zero if they share a rank.
func CompareStandings(a, b Standing) int {
	return cmp.Or(cmp.Compare(b.TitleCount, a.TitleCount), cmp.Compare(b.WinCount, a.WinCount),
		cmp.Compare(b.KillCount, a.KillCount), cmp.Compare(a.DeathCount, b.DeathCount))
}

// resetWins begins a new series, and keeps the totals.
func (s *Series) resetWins() {
	s.Standings, s.RoundCount = slices.Clone(s.Standings), 0
	for i := range s.Standings {
		s.Standings[i].SeriesWinCount, s.Standings[i].IsChampion = 0, false
	}
}

// recordRoundResult adds the versus round that has just ended to the standings. A server's
// accounts replace them in a PublicRoom.
func (s *replicatedState) recordRoundResult() {
	if s.Setup.Mode == sim.Coop || s.Kind == PublicRoom {
		return
	}
	series, winners, winTarget := &s.Series, s.world.GetWinners(), uint32(s.Setup.GetWinTarget())
	series.Standings = slices.Clone(series.Standings)
	series.RoundCount++
	for index, t := range s.Seats {
		player := &s.world.Players[index]
		if t.Name == "" || !player.Seated {
			continue
		}
		standing := series.FindStanding(t.Name, t.Bot)
		standing.KillCount += uint32(player.Kills)
		standing.DeathCount += uint32(player.Deaths)
		hasLeft := !t.Bot && t.Peer == 0 // a substitute must not make a champion of someone who quit
		if slices.Contains(winners, sim.Seat(index)) && !hasLeft {
			standing.WinCount++
			standing.SeriesWinCount++
			if standing.IsChampion = winTarget > 1 && standing.SeriesWinCount >= winTarget; standing.IsChampion {
				standing.TitleCount++
			}
		}
		if previous := series.findIndex(t.Name, t.Bot); previous >= 0 {
			series.Standings = slices.Delete(series.Standings, previous, previous+1)
		}
		series.Standings = appendRecent(series.Standings, standing, maxStandings)
	}
}

func (s *Series) validate() error {
	if len(s.Standings) > maxStandings {
		return fmt.Errorf("standing count %d exceeds maxStandings (%d)", len(s.Standings), maxStandings)
	}
	return validateEach("Standings", s.Standings, func(t *Standing) error { return validateText("Name", t.Name, sanitize.MaxNameLength) })
}
