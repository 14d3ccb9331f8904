package match

import (
	"math/rand/v2"
	"slices"

	"tanks/sim"
)

// keepsTeamsEven reports whether bots fill the smaller team, and substitute for absent players.
// A PublicRoom has its own rule: see reconcilePublicSeats.
func (s *replicatedState) keepsTeamsEven() bool {
	return s.Setup.Mode.HasTeams() && !s.Setup.AllowsUnevenTeams && s.Kind != PublicRoom
}

// isDrivenByBot reports whether the sequencer's bot supplies the inputs of t.
func (t seat) isDrivenByBot() bool { return t.Bot || t.HasSubstitute }

// countTeamSeats includes the absent players for whom a bot substitutes.
func (s *replicatedState) countTeamSeats(team sim.Team) int {
	return s.countSeats(func(t seat) bool {
		return t.Team == team && (s.isOccupied(t) || t.Name != "" && s.keepsTeamsEven())
	})
}

func (s *replicatedState) needsBalancingBot() bool {
	return s.keepsTeamsEven() && s.countTeamSeats(0) != s.countTeamSeats(1)
}

// updateSubstitutes lets a bot drive for each absent player, who keeps the seat and the score.
func (s *replicatedState) updateSubstitutes() {
	for i := range s.Seats {
		t := &s.Seats[i]
		needsSubstitute := s.Playing && s.keepsTeamsEven() && t.Name != "" && !s.isOccupied(*t)
		if needsSubstitute && !t.HasSubstitute && s.world.Phase <= sim.Playing {
			s.logNotice("A bot drives for %s", t.Name)
		}
		t.HasSubstitute = needsSubstitute
	}
}

// shuffleTeams divides the players evenly at random, and differently from before if possible.
// After a round, it takes effect with the next one.
func (s *replicatedState) shuffleTeams(leader *member) {
	const maxAttempts = 16
	var players []*seat
	for i := range s.Seats {
		if t := &s.Seats[i]; !t.Bot && s.isOccupied(*t) {
			players = append(players, t)
		}
	}
	// LogCount increases with each shuffle, so consecutive shuffles have different seeds.
	random := rand.New(rand.NewPCG(s.Setup.Seed, uint64(s.LogCount)))
	var order []int
	for range maxAttempts {
		order = random.Perm(len(players))
		movedCount := 0
		for i, t := range players {
			if t.Team != sim.Team(order[i]%sim.Teams) {
				movedCount++
			}
		}
		if movedCount > 0 && (movedCount < len(players) || len(players) <= sim.Teams) {
			break // moving every player would only swap the colors
		}
	}
	for i, t := range players {
		t.Team = sim.Team(order[i] % sim.Teams)
	}
	s.logNotice("%s shuffled the teams", leader.getDisplayName())
	if !s.Playing {
		s.reconcileSeats()
	}
}

// prepareSeats frees the seats of absent players, seats the queue and redistributes the bots.
// It edits the world, so it must run only at the start of a round, where a recording takes a snapshot.
func (s *replicatedState) prepareSeats() {
	isVersus := s.Setup.Mode != sim.Coop
	if !isVersus && len(s.listQueue()) == 0 {
		s.releaseDepartedSeats() // the other absent players keep their co-op scores
		return
	}
	previous := s.Seats
	for i, t := range s.Seats {
		if !s.isOccupied(t) || t.Bot && isVersus && !s.Setup.AllowsUnevenTeams {
			s.Seats[i] = seat{}
		}
	}
	s.reconcileSeats()
	for i, t := range s.Seats {
		if player := &s.world.Players[i]; t.Name != previous[i].Name || t.JoinPending || player.Team != s.getEffectiveTeam(t) {
			player.Seated, player.Present = false, false
		}
	}
}

// findSeatToTake returns the index of the seat for a new player, or -1. A bot is displaced before
// an absent player, who would lose a score, and nobody passes the queue for that player's seat.
func (s *replicatedState) findSeatToTake() int {
	if s.isShowingPublicResults() { // without a free seat, the player gets one in the next round
		return slices.IndexFunc(s.Seats[:], func(t seat) bool { return t.Name == "" })
	}
	hasBalancingBot := s.keepsTeamsEven() && s.countSeats(func(t seat) bool { return t.Bot }) > s.getRequiredBotCount()
	for _, isAvailable := range []func(seat) bool{
		func(t seat) bool {
			return t.Bot && hasBalancingBot && s.countTeamBots(t.Team) >= s.countTeamBots(t.Team.GetOpponent())
		},
		func(t seat) bool { return t.Name == "" },
		func(t seat) bool { return t.Bot },
		func(t seat) bool { return !s.isOccupied(t) && len(s.listQueue()) == 0 },
	} {
		if index := slices.IndexFunc(s.Seats[:], isAvailable); index >= 0 {
			return index
		}
	}
	return -1
}

func (s *replicatedState) countTeamBots(team sim.Team) int {
	return s.countSeats(func(t seat) bool { return t.Bot && t.Team == team })
}

// ShuffleTeams takes effect only for the leader, in the lobby or after a round.
func (s *Session) ShuffleTeams() { s.enqueueCommand(command{Kind: commandShuffleTeams}) }
