package play

import (
	"slices"
	"testing"

	"tanks/sim"
)

func TestAwardsGoToTheBestAboveTheMinimum(t *testing.T) {
	var w sim.World
	rankedSeats := []sim.Seat{2, 1, 0}
	w.Players[0].Stats = sim.Stats{ShotCount: 1, HitCount: 1, BestStreak: 2, KillsBySeat: [sim.MaxSeats]uint16{9, 1}}
	if awards := listAwards(&w, rankedSeats); awards != nil {
		t.Errorf("awards below the minimums = %+v", awards)
	}
	w.Players[1].Stats = sim.Stats{ShotCount: 8, HitCount: 6, BestStreak: 4, KillsBySeat: [sim.MaxSeats]uint16{1, 0, 5}}
	w.Players[2].Stats = sim.Stats{ShotCount: 20, HitCount: 8, BestStreak: 4, KillsBySeat: [sim.MaxSeats]uint16{4, 4}}
	expected := []award{{"Nemesis", 1, 2, true, "×5"}, {title: "Streak", seat: 2, value: "of 4"}, {title: "Accuracy", seat: 1, value: "75%"}}
	if actual := listAwards(&w, rankedSeats); !slices.Equal(actual, expected) {
		t.Errorf("awards = %+v, expected %+v", actual, expected)
	}
}
