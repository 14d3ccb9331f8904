package server

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"tanks/sim"
	replaystore "tanks/sim/replay/store"
	"tanks/transport/lockstep"
	"tanks/transport/match"
)

const duelConfig = `[[rooms]]
name = "Duel"
modes = ["deathmatch", "teams"]
seats = 2
fill_to = 2
round_seconds = 10
`

func TestRoomsOpenAndCloseWithDemand(t *testing.T) {
	runServerTest(t, "", func(s *testServer) {
		var visitors []*Visitor
		for i := range 10 {
			visitors = append(visitors, s.connectVisitor(fmt.Sprint("p", i)))
			s.enterIdle(visitors[i], RoomRequest{})
		}
		visitors[0].Close()
		s.enterIdle(s.connectVisitor("late"), RoomRequest{})
		if counts := s.listPlayerCounts(); !slices.Equal(counts, []int{8, 2}) {
			s.Errorf("player counts = %v, expected [8 2]", counts)
		}
		visitors[8].Close()
		visitors[9].Close()
		if counts := s.listPlayerCounts(); !slices.Equal(counts, []int{8}) {
			s.Errorf("player counts = %v, expected [8]", counts)
		}
	})
}

func TestRoomsTickAtEvenOffsets(t *testing.T) {
	runServerTest(t, strings.Replace(duelConfig, "seats = 2", "seats = 1", 1), func(s *testServer) {
		var offsets []time.Duration
		for i := range 4 {
			time.Sleep(3 * time.Millisecond)
			view := s.enterIdle(s.connectVisitor(fmt.Sprint("p", i)), RoomRequest{}).GetView()
			offsets = append(offsets, ((view.PredictedAt.Sub(s.openedAt)+time.Microsecond)%lockstep.FrameTime).Truncate(time.Millisecond)/time.Millisecond)
		}
		if slices.Sort(offsets); !slices.Equal(offsets, []time.Duration{0, 8, 16, 25}) {
			s.Errorf("tick offsets = %d ms, expected quarters of a frame", offsets)
		}
	})
}

func TestQueueIsServedInOrder(t *testing.T) {
	runOnBothTransports(t, duelConfig+"max_rooms = 1\n", func(s *testServer, connect func(string) Lobby) {
		first := s.enterIdle(connect("first"), RoomRequest{})
		s.enterIdle(connect("second"), RoomRequest{})
		absent, next := connect("absent"), connect("next")
		s.enterIdle(absent, RoomRequest{})
		watched := s.enterIdle(next, RoomRequest{})
		s.waitForEvent(next, "number 2 in the queue")
		first.Close()
		s.waitForEvent(absent, "")
		s.waitForEvent(next, "now number 1 in the queue")
		if r := s.enterIdle(connect("intruder"), RoomRequest{}); !r.IsSpectator() {
			s.Error("a newcomer took a reserved seat")
		}
		played := s.enterIdle(next, RoomRequest{ID: s.waitForEvent(next, "").SeatOffer})
		if v := played.GetView(); len(v.LocalSeats) != 1 || v.Seats[v.LocalSeats[0]].Name != "next" {
			s.Errorf("seats = %+v with local %v, expected one for next", v.Seats, v.LocalSeats)
		}
		s.waitUntil("the spectator's session to end", func() bool { return isDone(watched) })
	})
}

func TestFreedSeatOfAFullRoomCanBeTakenAtOnce(t *testing.T) {
	runServerTest(t, "", func(s *testServer) {
		for i := range sim.MaxSeats - 1 {
			s.enterIdle(s.connectVisitor(fmt.Sprint("p", i)), RoomRequest{})
		}
		holder := "p0"
		s.enterIdle(s.dialClient("remote"), RoomRequest{})
		for _, next := range []Lobby{s.dialClient("a"), s.connectVisitor("b"), s.dialClient("c"), s.dialClient("d")} {
			s.runAsAdmin("kick " + holder)
			holder = next.GetProfile().Name
			if r := s.enterIdle(next, RoomRequest{ID: 1}); len(r.GetView().LocalSeats) != 1 {
				s.Errorf("%s has no seat", holder)
			}
		}
	})
}

func TestLevelsRotate(t *testing.T) {
	runServerTest(t, strings.Replace(duelConfig, "= 10", "= 1", 1), func(s *testServer) {
		r, titles := s.enterIdle(s.connectVisitor("ada"), RoomRequest{}), map[string]bool{}
		for round := 1; round <= 3; round++ {
			s.waitUntil("the next round", func() bool { return r.GetView().Round == round })
			titles[r.GetView().Title] = true
		}
		if len(titles) != 3 {
			s.Errorf("three rounds had the levels %v, expected three", titles)
		}
	})
}

func TestIdlePlayerLosesTheSeat(t *testing.T) {
	runOnBothTransports(t, "limits.idle_seconds = 10\n", func(s *testServer, connect func(string) Lobby) {
		idler := connect("idler")
		idle, active := s.enterIdle(idler, RoomRequest{}), s.enterAsBot(connect("active"), RoomRequest{})
		s.waitForEvent(idler, "to keep your seat")
		if !s.waitForEvent(idler, "seat was freed").IsEviction {
			s.Error("IsEviction is not set")
		}
		s.waitUntil("a bot to take the seat", func() bool {
			return isDone(idle) && !slices.ContainsFunc(active.GetView().Seats[:], func(seat match.SeatView) bool { return seat.Name == "idler" })
		})
		if time.Sleep(5 * time.Second); isDone(active) {
			s.Error("the active player lost the seat too")
		}
	})
}

func TestRoundIsRatedRecordedAndFollowedByTheNextMode(t *testing.T) {
	runOnBothTransports(t, strings.Replace(duelConfig, "round_seconds = 10", "score_limit = 1", 1)+"[limits]\nidle_seconds = 600\n", func(s *testServer, connect func(string) Lobby) {
		winner, loser := connect("winner"), connect("loser")
		s.enterIdle(loser, RoomRequest{})
		r := s.enterAsBot(winner, RoomRequest{})
		s.waitForEvent(winner, "Your rating is now")
		s.waitUntil("the second mode", func() bool { return r.GetView().Setup.Mode == sim.TeamBattle })
		board := s.callLobby(loser, RequestLeaderboard, "")
		if l := board.Leaders; len(l) != 2 || l[0].Name != "winner" || l[0].WinCount != 1 || l[0].KillCount != 1 || l[1].DeathCount != 1 || board.Statistics.Totals.Rank != 2 {
			s.Errorf("leaderboard = %+v, expected winner with one kill above loser", board)
		}
		entries := requireValue(replaystore.ListDirectory(filepath.Join(s.directory, ReplayDirectory)))
		if len(entries) != 1 || entries[0].IsTruncated || !slices.Contains(entries[0].PlayerNames, "winner") {
			s.Fatalf("replays = %+v, expected one whole round", entries)
		}
		if _, err := requireValue(replaystore.LoadReplay(entries[0].Path)).Verify(); err != nil {
			s.Error(err)
		}
		if desyncCount := r.GetView().Stats.Desyncs; desyncCount != 0 {
			s.Errorf("%d desyncs, expected none", desyncCount)
		}
	})
}

func TestLeavingDoesNotAvoidAResult(t *testing.T) {
	runServerTest(t, duelConfig, func(s *testServer) {
		stayer, leaver, passer := s.connectVisitor("stayer"), s.connectVisitor("leaver"), s.connectVisitor("passer")
		r := s.enterIdle(stayer, RoomRequest{})
		for lobby, duration := range map[Lobby]time.Duration{leaver: 6 * time.Second, passer: time.Second} {
			entered := s.enterIdle(lobby, RoomRequest{})
			time.Sleep(duration)
			entered.Close()
			time.Sleep(100 * time.Millisecond)
		}
		s.waitUntil("the second round", func() bool { return r.GetView().Round == 2 })
		for lobby, expected := range map[Lobby]int{stayer: 1, leaver: 1, passer: 0} {
			if totals := s.callLobby(lobby, RequestStatistics, "").Statistics.Totals; totals.RoundCount != expected {
				s.Errorf("totals = %+v, expected %d rounds", totals, expected)
			}
		}
	})
}

func TestUnlistedRoomNeedsItsCode(t *testing.T) {
	runOnBothTransports(t, "limits.unlisted_rooms = 1\n", func(s *testServer, connect func(string) Lobby) {
		leader, friend, stranger := s.enterIdle(connect("leader"), RoomRequest{NewRoom: &UnlistedSetup{Mode: sim.Deathmatch}}), connect("friend"), connect("stranger")
		code := leader.GetInvite().Code
		joined := s.enterIdle(friend, RoomRequest{Code: "  " + code})
		requireFailure := func(request RoomRequest, expected error) {
			if _, err := stranger.EnterRoom(s.Context(), request, match.Options{}); !errors.Is(err, expected) {
				s.Fatalf("EnterRoom(%+v) returned %v, expected %v", request, err, expected)
			}
		}
		requireFailure(RoomRequest{ID: 1}, ErrUnknownRoom)
		requireFailure(RoomRequest{NewRoom: &UnlistedSetup{}}, ErrRoomLimit)
		for range 20 {
			stranger.EnterRoom(s.Context(), RoomRequest{Code: "a-wrong-code"}, match.Options{})
		}
		if rooms := s.callLobby(stranger, RequestStatus, "").Status.Rooms; len(rooms) != 0 || !leader.GetView().IsLeader {
			s.Errorf("listed rooms = %+v, expected none and a leader", rooms)
		}
		leader.StartRound()
		s.waitUntil("the round", func() bool { return joined.GetView().Playing })
	})
}

func TestGuessingRoomCodesIsRateLimited(t *testing.T) {
	runServerTest(t, "", func(s *testServer) {
		guesser, checkedCount := s.connectVisitor("guesser"), 0
		for start := time.Now(); time.Since(start) < time.Minute; {
			if _, err := guesser.EnterRoom(s.Context(), RoomRequest{Code: "a-wrong-code"}, match.Options{}); err == ErrUnknownRoom {
				checkedCount++
			}
		}
		if checkedCount < 60 || checkedCount > 71 {
			s.Errorf("%d codes were checked in a minute, expected 60 to 71", checkedCount)
		}
	})
}

func TestClearedStageIsStored(t *testing.T) {
	runServerTest(t, "[[rooms]]\nname = 'Co-op'\nmodes = ['coop']\nfill_to = 8\nskill = 'hard'\ndifficulty = 'easy'\n", func(s *testServer) {
		v := s.connectVisitor("ada")
		r := s.enterAsBot(v, RoomRequest{})
		for attempt := 1; r.GetView().Confirmed.Stage < 2 && attempt < 10; attempt++ {
			s.waitUntil("the next round", func() bool { return r.GetView().Round > attempt })
		}
		statistics := s.callLobby(v, RequestStatistics, "").Statistics
		if c := statistics.Campaigns; len(c) != 1 || c[0].Difficulty != "easy" || c[0].ClearedStage != 1 || statistics.Totals.RoundCount != 0 {
			s.Errorf("statistics = %+v, expected stage 1 on easy and no rated round", statistics)
		}
	})
}

func TestReplayQuotaDeletesOnlyItsOwnOldestFiles(t *testing.T) {
	runServerTest(t, "limits.replay_megabytes = 1\n", func(s *testServer) {
		directory := filepath.Join(s.directory, ReplayDirectory)
		os.Mkdir(directory, 0o700)
		foreignName := "1999-01-01-000000-deathmatch-aaaaaaaa.replay"
		os.WriteFile(filepath.Join(directory, foreignName), make([]byte, 2e6), 0o600)
		for size := range 6 {
			if size == 3 {
				s.restartServer()
			}
			time.Sleep(time.Second)
			if err := s.replays.saveReplay(s.Context(), sim.Deathmatch, make([]byte, 300_000+size)); err != nil {
				s.Fatal(err)
			}
		}
		var sizes []int64
		for _, entry := range requireValue(os.ReadDir(directory)) {
			sizes = append(sizes, requireValue(entry.Info()).Size())
		}
		if expected := []int64{2e6, 300_003, 300_004, 300_005}; !slices.Equal(sizes, expected) {
			s.Errorf("file sizes = %v, expected %v", sizes, expected)
		}
	})
}

func TestSurvivalDoesNotRateATankTakenAfterTheFirstDeath(t *testing.T) {
	const config = "[limits]\nidle_seconds = 600\n[[rooms]]\nname = 'Survival'\nmodes = ['survival']\nfill_to = 8"
	runServerTest(t, config, func(s *testServer) {
		early, late := s.connectVisitor("early"), s.connectVisitor("late")
		r := s.enterAsBot(early, RoomRequest{})
		s.waitUntil("the first death", func() bool { return r.GetView().Confirmed.DeathCount > 0 })
		s.enterAsBot(late, RoomRequest{})
		s.waitUntil("the second round", func() bool { return r.GetView().Round == 2 })
		if leaders := s.callLobby(late, RequestLeaderboard, "").Leaders; len(leaders) != 1 || leaders[0].Name != "early" {
			s.Errorf("leaders = %+v, expected only early", leaders)
		}
	})
}
