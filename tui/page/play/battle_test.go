package play

import (
	"slices"
	"testing"
	"time"

	"tanks/sim"
	"tanks/transport/lockstep"
	"tanks/transport/match"
)

func TestPauseHintsOnline(t *testing.T) {
	for _, test := range []struct {
		view     match.View
		expected []string
	}{
		{match.View{LocalSeats: []sim.Seat{0}, PauseRemaining: 41*time.Second + lockstep.FrameTime}, []string{"p resumes", "ends in 42 s"}},
		{match.View{PauseRemaining: time.Second}, []string{"ends in 1 s"}},
	} {
		if actual := formatPauseHints(&test.view, "p"); !slices.Equal(actual, test.expected) {
			t.Errorf("hints = %q, expected %q", actual, test.expected)
		}
	}
}
