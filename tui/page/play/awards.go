package play

import (
	"fmt"

	"tanks/sim"
)

const (
	// The minimums keep one lucky shot from earning an award.
	minAwardStreak, minNemesisKillCount, minAccuracyShotCount = 3, 2, 5
)

// award honors one player for one statistic of a round.
type award struct {
	title     string
	seat      sim.Seat
	victim    sim.Seat
	hasVictim bool
	value     string
}

// findBestSeat returns the seated player with the highest value, which must reach minValue. A tie
// goes to the earlier of seats.
func findBestSeat(seats []sim.Seat, minValue int, getValue func(sim.Seat) int) (best sim.Seat, bestValue int, isFound bool) {
	for _, seat := range seats {
		if value := getValue(seat); value >= minValue && value > bestValue {
			best, bestValue, isFound = seat, value, true
		}
	}
	return best, bestValue, isFound
}

// listAwards returns the awards of the round in w. rankedSeats holds its players, best first.
func listAwards(w *sim.World, rankedSeats []sim.Seat) (awards []award) {
	findVictim := func(killer sim.Seat) (sim.Seat, int, bool) {
		return findBestSeat(rankedSeats, 1, func(victim sim.Seat) int {
			if victim == killer {
				return 0
			}
			return int(w.Players[killer].Stats.KillsBySeat[victim])
		})
	}
	if seat, killCount, isFound := findBestSeat(rankedSeats, minNemesisKillCount, func(killer sim.Seat) int {
		_, killCount, _ := findVictim(killer)
		return killCount
	}); isFound {
		victim, _, _ := findVictim(seat)
		awards = append(awards, award{"Nemesis", seat, victim, true, fmt.Sprint("×", killCount)})
	}
	if seat, streak, isFound := findBestSeat(rankedSeats, minAwardStreak, func(seat sim.Seat) int { return int(w.Players[seat].Stats.BestStreak) }); isFound {
		awards = append(awards, award{title: "Streak", seat: seat, value: fmt.Sprint("of ", streak)})
	}
	if seat, percent, isFound := findBestSeat(rankedSeats, 1, func(seat sim.Seat) int {
		if stats := w.Players[seat].Stats; stats.ShotCount >= minAccuracyShotCount {
			return 100 * int(stats.HitCount) / int(stats.ShotCount)
		}
		return 0
	}); isFound {
		awards = append(awards, award{title: "Accuracy", seat: seat, value: fmt.Sprint(percent, "%")})
	}
	return awards
}
