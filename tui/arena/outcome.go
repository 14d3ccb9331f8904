package arena

import (
	"cmp"
	"slices"
	"strings"

	"tanks/sim"
)

// AppendRankedSeats appends the occupied seats of w to seats, best first. In a team mode
// they are grouped by team.
func AppendRankedSeats(seats []sim.Seat, w *sim.World) []sim.Seat {
	start := len(seats)
	for seat := range sim.Seat(sim.MaxSeats) {
		if w.Players[seat].Seated {
			seats = append(seats, seat)
		}
	}
	slices.SortStableFunc(seats[start:], func(a, b sim.Seat) int {
		p, q := &w.Players[a], &w.Players[b]
		if w.Mode.HasTeams() && p.Team != q.Team {
			return cmp.Or(cmp.Compare(w.TeamScores[q.Team], w.TeamScores[p.Team]), cmp.Compare(p.Team, q.Team))
		}
		return cmp.Or(cmp.Compare(q.Score, p.Score), cmp.Compare(p.Deaths, q.Deaths))
	})
	return seats
}

// CountSeatedPlayers returns the number of occupied seats of w.
func CountSeatedPlayers(w *sim.World) (count int) {
	for seat := range w.Players {
		if w.Players[seat].Seated {
			count++
		}
	}
	return count
}

// DescribeOutcome returns the result of the finished round in w as a sentence in two parts,
// without a full stop. subject names the winners, and is empty if there are none to name.
func DescribeOutcome(w *sim.World, getName func(sim.Seat) string) (subject, predicate string) {
	winners := w.GetWinners()
	switch {
	case w.IsCampaignWon():
		return "", "The campaign is won"
	case w.Phase == sim.Cleared:
		return "", "Stage cleared"
	case w.Mode == sim.Coop && w.Bases[0].Exists && w.Bases[0].Armor == 0:
		return "", "The base fell"
	case w.Mode == sim.Coop:
		return "", "The last tank was lost"
	case len(winners) == 0:
		return "", "Nobody wins"
	case w.Mode.HasTeams():
		return GetTeamName(w.Players[winners[0]].Team), " wins"
	case len(winners) == 1:
		return getName(winners[0]), " wins"
	}
	var names []string
	for _, seat := range winners {
		names = append(names, getName(seat))
	}
	return strings.Join(names, " and "), " share the win"
}
