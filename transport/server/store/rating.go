package store

import "math"

const (
	// InitialRating is the Elo rating of a new player.
	InitialRating = 1000
	// maxRatingChange is Elo's K factor, for a whole round against all opponents together.
	maxRatingChange = 32
)

// computeRatingChanges scores each pair of opponents as one Elo game, weighted by the smaller
// of their shares of the round. ratings[i] belongs to results[i]. Bots and players without a key
// are not in results, so they neither give nor take points.
func computeRatingChanges(results []Result, ratings []int) []int {
	changes := make([]int, len(results))
	for i, own := range results {
		sum, opponentCount := 0.0, 0
		for j, other := range results {
			if other.Side == own.Side {
				continue
			}
			expected, actual := 1/(1+math.Pow(10, float64(ratings[j]-ratings[i])/400)), 0.5
			if own.Performance > other.Performance {
				actual = 1
			} else if own.Performance < other.Performance {
				actual = 0
			}
			sum += (actual - expected) * min(own.Share, other.Share)
			opponentCount++
		}
		changes[i] = int(math.Round(maxRatingChange * sum / float64(max(opponentCount, 1))))
	}
	return changes
}
