package match

import (
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"tanks/levels"
	"tanks/sim"
	"tanks/transport/lockstep"
)

// stateFixture applies commands and frames to one replicated state, with no network.
type stateFixture struct {
	*testing.T
	*peer
}

// newStateFixture opens a lobby with the players p1 to pN, whose peer IDs are 1 to N.
func newStateFixture(t *testing.T, playerCount int, setup Setup) stateFixture {
	f := stateFixture{t, newHost(toFingerprint(1), newNamedOptions("p1"), setup)}
	for id := 2; id <= playerCount; id++ {
		f.admitPeer(lockstep.PeerID(id), Options{Spectator: id > sim.MaxSeats, Queued: id > sim.MaxSeats})
	}
	return f
}

func (f stateFixture) admitPeer(id lockstep.PeerID, o Options) {
	o.Names, o.Secret, o.InputSource = []string{fmt.Sprint("p", uint64(id))}, Secret{byte(id)}, func(int, *sim.World, sim.Seat) sim.Intent { return sim.Intent{} }
	f.applyCommand(1, command{Kind: commandAdmit, Join: new(o.signJoinRequest(toFingerprint(id), 0, f.state.getJoinChallenge()))})
}

// applyEvent also runs one frame, and checks that a joiner would accept the state.
func (f stateFixture) applyEvent(e lockstep.Event) {
	f.Helper()
	f.stepFrame(sim.Inputs{}, f.state.applyEvent(e, nil))
	if _, err := decodeState(f.state.encode()); err != nil {
		f.Fatal(err)
	}
}

func (f stateFixture) applyCommand(sender lockstep.PeerID, c command) {
	f.Helper()
	f.applyEvent(lockstep.Event{Peer: sender, Body: lockstep.Marshal(c)})
}

func (f stateFixture) startRound() { f.applyCommand(1, command{Kind: commandStartRound}) }

// endRound lets the time expire with scores, which are indexed by seat.
func (f stateFixture) endRound(scores ...int32) {
	w := &f.state.world
	for seat, score := range scores {
		w.Players[seat].Score = score
	}
	w.Phase, w.Played = sim.Playing, w.Rules.TimeLimit-1
	f.stepFrame(sim.Inputs{}, nil)
}

func (f stateFixture) assertEqual(description string, actual, expected any) {
	f.Helper()
	if !reflect.DeepEqual(actual, expected) {
		f.Errorf("%s = %+v, expected %+v", description, actual, expected)
	}
}

func (f stateFixture) countTanksByTeam() (counts [sim.Teams]int) {
	for _, player := range f.state.world.Players {
		if player.Present {
			counts[player.Team]++
		}
	}
	return counts
}

func TestSeriesCrownsAChampionAndKeepsTheTotals(t *testing.T) {
	f := newStateFixture(t, 2, Setup{Mode: sim.Deathmatch, WinTarget: 2})
	for round, scores := range [][]int32{{1, 0}, {0, 0}, {0, 1}, {0, 1}} {
		f.assertEqual("IsDecided", f.state.Series.IsDecided(), false)
		f.startRound()
		f.state.world.Players[0].Kills = 2
		if f.endRound(scores...); round == 0 {
			f.applyCommand(1, command{Kind: commandReturnToLobby})
		}
	}
	decided := f.buildView().Series
	f.startRound()
	f.assertEqual("standings of the earlier view", decided.RankStandings(), []Standing{
		{Name: "p2", SeriesWinCount: 2, IsChampion: true, TitleCount: 1, WinCount: 2}, {Name: "p1", SeriesWinCount: 1, WinCount: 1, KillCount: 8},
	})
	f.assertEqual("champion in the next series", f.state.Series.FindStanding("p2", false), Standing{Name: "p2", TitleCount: 1, WinCount: 2})
}

func TestTeamWinCountsForADisconnectedPlayerButNotForOneWhoLeft(t *testing.T) {
	f := newStateFixture(t, 6, Setup{Mode: sim.TeamBattle})
	f.startRound()
	f.applyEvent(lockstep.Event{Kind: lockstep.PeerDisconnected, Peer: 3})
	f.applyCommand(5, command{Kind: commandQuit})
	f.state.world.TeamScores[0] = 1
	f.endRound()
	for name, expected := range map[string]uint32{"p1": 1, "p2": 0, "p3": 1, "p5": 0} {
		f.assertEqual("WinCount of "+name, f.state.Series.FindStanding(name, false).WinCount, expected)
	}
}

func TestRotationFollowsTheVoteAndSurvivesTheLobby(t *testing.T) {
	arenas := levels.ListBuiltin(sim.Deathmatch)
	playlist := []PlaylistEntry{{Mode: sim.Hill}, {Mode: sim.CaptureTheFlag}, {Mode: sim.Survival, LevelName: arenas[0].Name}}
	f := newStateFixture(t, 3, Setup{Mode: sim.Deathmatch, Playlist: playlist})
	assertRound := func(mode sim.Mode, arenaIndex, tankCount int) {
		t.Helper()
		counts := f.countTanksByTeam()
		f.assertEqual("round", []any{f.state.world.Mode, f.state.Title, counts[0] + counts[1]}, []any{mode, arenas[arenaIndex].Title, tankCount})
	}
	f.startRound()
	f.applyCommand(2, command{Kind: commandVote, Vote: 2}) // ignored during a round
	assertRound(sim.Hill, 0, 3)
	f.endRound()
	f.applyCommand(3, command{Kind: commandVote, Vote: 3})
	f.applyCommand(1, command{Kind: commandVote, Vote: CandidateCount + 1})
	f.applyCommand(1, command{Kind: commandReturnToLobby})
	f.assertEqual("mode in the lobby", f.state.Setup.Mode, sim.CaptureTheFlag)
	f.startRound()
	assertRound(sim.CaptureTheFlag, 3, 4)
	f.assertEqual("team sizes", f.countTanksByTeam(), [2]int{2, 2})
	f.applyCommand(1, command{Kind: commandRestartRound})
	assertRound(sim.CaptureTheFlag, 3, 4)
	f.endRound()
	f.assertEqual("candidate count before a fixed level", len(f.buildView().Candidates), 1)
	f.startRound()
	assertRound(sim.Survival, 0, 3)
	f.endRound()
	f.startRound()
	assertRound(sim.Hill, 4, 3)
}

func TestLowestScorersGiveTheirSeatsToTheQueue(t *testing.T) {
	f := newStateFixture(t, 10, Setup{Mode: sim.Deathmatch})
	f.startRound()
	f.endRound(0, 9, 1, 5, 5, 5, 5, 5)
	f.assertEqual("OutgoingNames", f.buildView().OutgoingNames, []string{"p1", "p3"})
	f.startRound()
	view := f.buildView()
	f.assertEqual("seats", f.state.getSeatNames(), [...]string{"p9", "p2", "p10", "p4", "p5", "p6", "p7", "p8"})
	f.assertEqual("queue and leader", []any{view.Queue, view.LeaderName, len(view.LocalSeats)}, []any{[]string{"p1", "p3"}, "p1", 0})
}

func TestWinnerStaysHoweverLongTheQueue(t *testing.T) {
	f := newStateFixture(t, MaxPeers, Setup{Mode: sim.Deathmatch})
	f.startRound()
	f.endRound(0, 0, 1)
	f.startRound()
	f.assertEqual("seats", f.state.getSeatNames(), [...]string{"p9", "p10", "p3", "p11", "p12", "p13", "p14", "p15"})
}

func TestQueueTakesAVacatedSeatOnlyAfterTheRound(t *testing.T) {
	f := newStateFixture(t, 9, Setup{Mode: sim.Deathmatch})
	f.startRound()
	f.applyCommand(2, command{Kind: commandSetWatching, Enabled: true})
	f.admitPeer(10, Options{})
	f.assertEqual("queue", f.buildView().Queue, []string{"p9", "p10"})
	f.assertEqual("Present after sitting out", f.state.world.Players[1].Present, false)
	f.endRound(9, 0, 0, 1, 1, 1, 1, 1)
	f.startRound()
	f.assertEqual("seats", f.state.getSeatNames(), [...]string{"p1", "p9", "p10", "p4", "p5", "p6", "p7", "p8"})
	f.assertEqual("queue", f.buildView().Queue, []string{"p3"})
}

func TestWatcherTakesTheSeatOfABot(t *testing.T) {
	f := newStateFixture(t, 3, Setup{Mode: sim.TeamBattle})
	f.admitPeer(4, Options{Spectator: true})
	f.startRound()
	f.applyCommand(4, command{Kind: commandSetWatching})
	f.assertEqual("seats", f.state.getSeatNames(), [sim.MaxSeats]string{"p1", "p2", "p3", "p4"})
	f.assertEqual("team sizes", f.countTanksByTeam(), [2]int{2, 2})
	f.admitPeer(5, Options{})
	f.assertEqual("team sizes", f.countTanksByTeam(), [2]int{3, 3})
}

func TestBotDrivesForAnAbsentPlayerAcrossATakeover(t *testing.T) {
	l := newSimCluster(t, 1, lan)
	p := l.joinPlayers(4, Setup{Mode: sim.CaptureTheFlag, TimeLimit: 1 << 20})
	l.runCommand(p[0], command{Kind: commandStartRound})
	l.killPeer(p[0])
	l.waitUntil("a substitute", 10*time.Second, func() bool { return p[1].state.Seats[0].HasSubstitute })
	l.RunFor(time.Second)
	if !p[1].state.world.Players[0].Present || p[1].node.PredictInputs(p[1].frame - 1)[0] == 0 {
		t.Errorf("seat 0 is not driven: %+v", p[1].state.world.Players[0])
	}
	restarted := l.startGuest(p[1], p[0].getRestartOptions())
	l.waitUntil("the seat", 2*time.Second, restarted.isSeated)
	if seat := restarted.state.Seats[0]; seat.HasSubstitute || restarted.getSeat() != 0 {
		t.Errorf("seat 0 after the restart = %+v", seat)
	}
}

func TestShuffleChangesTeammatesAndKeepsTeamsEven(t *testing.T) {
	f := newStateFixture(t, 5, Setup{Mode: sim.TeamBattle})
	listTeammates := func() (seats []int) {
		for index, seat := range f.state.Seats[:5] {
			if seat.Team == f.state.Seats[0].Team {
				seats = append(seats, index)
			}
		}
		return seats
	}
	for range 10 {
		previous := listTeammates()
		f.applyCommand(1, command{Kind: commandShuffleTeams})
		f.startRound()
		if slices.Equal(previous, listTeammates()) {
			t.Errorf("the teammates are still %v", previous)
		}
		f.assertEqual("team sizes", f.countTanksByTeam(), [2]int{3, 3})
		for index, seat := range f.state.Seats[:6] {
			f.assertEqual("team in the world", f.state.world.Players[index].Team, seat.Team)
		}
		f.endRound()
	}
}

func TestCampaignEndingWaitsForThePlayers(t *testing.T) {
	f := newStateFixture(t, 2, Setup{Stage: sim.CampaignStageCount})
	f.startRound()
	f.state.world.Phase, f.state.world.PhaseAge = sim.Cleared, 60*sim.FramesPerSecond
	f.applyCommand(1, command{Kind: commandChat})
	f.assertEqual("IsCampaignWon", f.state.world.IsCampaignWon(), true)
	f.applyCommand(2, command{Kind: commandSetReady, Enabled: true})
	f.assertEqual("stage", int(f.state.world.Stage), sim.CampaignStageCount+1)
}

// TestSeriesUnderFaults plays short rounds of a playlist with a queue, while members issue random
// commands and the network fails.
func TestSeriesUnderFaults(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+max(*seedCount/10, 1); seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			l := newSimCluster(t, seed, lan)
			playlist := []PlaylistEntry{{Mode: sim.TeamBattle}, {Mode: sim.Survival}, {Mode: sim.CaptureTheFlag}, {Mode: sim.Hill}}
			host := l.joinPlayers(3, Setup{Mode: sim.Hill, Playlist: playlist, TimeLimit: 20, WinTarget: 2, Seed: seed})[0]
			l.addClients(host, 5)
			waiting := l.startGuest(host, Options{Names: []string{"waiting"}, Spectator: true, Queued: true})
			l.waitUntil("the queue", 5*time.Second, func() bool { return len(waiting.state.listQueue()) == 1 })
			l.runCommand(host, command{Kind: commandStartRound})
			baseline := l.Route
			kinds := []commandKind{commandSetWatching, commandVote, commandShuffleTeams, commandStartRound}
			for range 5 {
				l.injectRandomFault(baseline)
				for range 6 {
					for _, p := range l.peers {
						p.submitCommand(command{Kind: kinds[l.random.IntN(len(kinds))], Enabled: l.random.IntN(3) == 0, Vote: Vote(l.random.IntN(CandidateCount + 1))})
					}
					l.RunFor(400 * ms)
				}
			}
			l.Route = baseline
			l.RunFor(10 * time.Second) // every suspension ends
			l.waitUntil("all to converge", 20*time.Second, l.isConverged)
			s := l.peers[0].state
			if _, err := decodeState(s.encode()); err != nil || getWorstStats(l.peers...).Desyncs > 0 {
				t.Errorf("snapshot error %v, stats %+v", err, getWorstStats(l.peers...))
			}
			for i := range s.Members {
				if m := &s.Members[i]; !m.Disconnected && len(s.getMemberSeats(m)) != len(m.getPlayerNames()) {
					t.Errorf("%v has the seats %v and the seating %+v", m.Names, s.getMemberSeats(m), m.Seating)
				}
			}
			if len(s.Series.Standings) == 0 {
				t.Error("no round was finished")
			}
		})
	}
}

func TestStandingsFollowIdentityNotName(t *testing.T) {
	for _, isKicked := range []bool{false, true} {
		f := newStateFixture(t, 2, Setup{Mode: sim.Deathmatch})
		f.state.Series.Standings = []Standing{{Name: "p2", WinCount: 1}}
		if isKicked {
			f.applyCommand(1, command{Kind: commandKick, Peer: 2})
		} else {
			f.applyCommand(2, command{Kind: commandQuit})
		}
		for range absenceTimeout {
			f.state.expireAbsentPlayers()
		}
		admitAsP2 := func(id lockstep.PeerID, secret Secret) (name string) {
			options := Options{Names: []string{"p2"}, Secret: secret}
			f.applyCommand(1, command{Kind: commandAdmit, Join: new(options.signJoinRequest(toFingerprint(id), 0, f.state.getJoinChallenge()))})
			return f.state.findMember(id).getDisplayName()
		}
		if name := admitAsP2(3, Secret{3}); f.state.Series.FindStanding(name, false).WinCount != 0 {
			t.Errorf("kicked=%v: another account, named %q, has the wins of p2", isKicked, name)
		}
		if !isKicked {
			if name := admitAsP2(4, Secret{2}); name != "p2" {
				t.Errorf("the returning player is named %q, expected p2", name)
			}
		}
	}
}
