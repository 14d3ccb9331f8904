package sim

import "math/rand/v2"

// Percent is a probability in [0, 100].
type Percent uint8

// randomInt returns a value in [0, n). It scales 32 random bits: the bias is negligible for small
// n, and the result is platform independent.
func randomInt(r *rand.PCG, n int) int { return int(r.Uint64() >> 32 * uint64(n) >> 32) }

func (p Percent) sampleBool(r *rand.PCG) bool { return randomInt(r, 100) < int(p) }

// shuffleSlice permutes items uniformly, so that processing them in order does not favor low
// seats.
func shuffleSlice[T any](r *rand.PCG, items []T) {
	for i := len(items) - 1; i > 0; i-- {
		j := randomInt(r, i+1)
		items[i], items[j] = items[j], items[i]
	}
}

// pickOverlappingSeat returns a uniformly random seat whose live tank overlaps b and for which
// isEligible is true.
func (w *World) pickOverlappingSeat(b Box, isEligible func(Seat) bool) (seat Seat, found bool) {
	candidates := make([]Seat, 0, MaxSeats)
	for s := range Seat(MaxSeats) {
		if t := &w.Tanks[s]; t.State == Alive && t.Position.GetBox().Overlaps(b) && isEligible(s) {
			candidates = append(candidates, s)
		}
	}
	if len(candidates) == 0 {
		return 0, false
	}
	shuffleSlice(&w.LevelRandom, candidates)
	return candidates[0], true
}
