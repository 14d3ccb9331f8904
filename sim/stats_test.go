package sim_test

import (
	"testing"

	. "tanks/sim"
)

func TestStatsCountShotsHitsAndStreaks(t *testing.T) {
	s := poseRound(t, Deathmatch, makeLane("0.1.2.3.........4"))
	s.Rules.RespawnDelay = 60 * second
	s.fireAndWait(fireToward(Up))
	for range 3 {
		s.fireAndWait(fireToward(Right))
	}
	assertEqual(t, "feed entry", s.Feed[0], FeedEntry{Kind: StreakReached, Frame: s.Feed[1].Frame, Count: 3})
	s.Tanks[4].Shield = 5 * second
	s.fireAndWait(fireToward(Right))
	s.fireAndWait(idle, idle, idle, idle, fireToward(Left))
	assertEqual(t, "stats", s.Players[0].Stats, Stats{ShotCount: 5, HitCount: 3, BestStreak: 3, KillsBySeat: [MaxSeats]uint16{0, 1, 1, 1}})
	assertEqual(t, "death", s.Players[0].LastDeath, Death{Exists: true, Frame: s.Feed[0].Frame, Killer: 4})

	s.applyEvents(Event{Kind: Join, Seat: 2})
	assertEqual(t, "kills by seat after a Join", s.Players[0].Stats.KillsBySeat, [MaxSeats]uint16{0, 1, 0, 1})
	s.Start(Round{Mode: Deathmatch, Level: parseLevel(makeLane("0"))})
	assertEqual(t, "stats in the next round", s.Players[0].Stats, Stats{})
}

func TestRespawnTimeCountsDownToAlive(t *testing.T) {
	s := poseRound(t, Deathmatch, makeLane("0...1"))
	s.runUntil(func() bool { return s.Kills > 0 }, fireToward(Right))
	for expected := Frame(second + 27); expected > 0; expected-- {
		actual, _ := s.GetRespawnTime(1)
		assertEqual(t, "respawn time", actual, expected)
		s.runFrames(1)
	}
	assertEqual(t, "state", s.Tanks[1].State, Alive)
}
