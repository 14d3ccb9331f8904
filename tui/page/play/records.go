package play

import (
	"time"

	"tanks/sim"
	"tanks/transport/match"
	"tanks/tui/arena"
	"tanks/tui/page"
	"tanks/tui/settings"
	"tanks/tui/ui"
)

// recordSaver saves the high scores and the campaign progress of the local players.
type recordSaver struct {
	stack     *ui.Stack
	console   *page.Console
	isEnabled bool
	// unsavedScores holds the latest scores of the co-op game in unsavedRound, until they are saved.
	unsavedScores  []settings.Score
	unsavedRound   int
	lastSavedRound int
	bestRank       int // of this round's scores in the high score table, or 0
}

func (k *recordSaver) observeView(view *match.View) {
	if !view.Playing || view.Confirmed.Mode != sim.Coop {
		k.saveScores()
		k.bestRank = 0
		return
	}
	world := view.Confirmed
	if view.Round == k.lastSavedRound && world.Phase == sim.Over {
		return
	}
	stage, difficulty := int(world.Stage), view.Setup.Difficulty
	if len(k.unsavedScores) > 0 && k.unsavedRound != view.Round && k.unsavedScores[0].Stage == stage {
		k.saveScores() // a restart resets them
	}
	k.unsavedScores, k.unsavedRound, k.bestRank = k.unsavedScores[:0], view.Round, 0
	for _, seat := range view.LocalSeats {
		k.unsavedScores = append(k.unsavedScores, settings.Score{
			Name: view.Seats[seat].Name, Points: int(world.Players[seat].Score), Stage: stage, Difficulty: difficulty, PlayerCount: arena.CountSeatedPlayers(world),
		})
	}
	switch {
	case world.Phase == sim.Over:
		k.lastSavedRound = view.Round
		k.saveScores()
	case world.Phase == sim.Cleared && view.Round != k.lastSavedRound && page.IsCampaign(&view.Setup) && len(view.LocalSeats) > 0:
		k.lastSavedRound = view.Round
		k.saveInBackground(func(storage page.Storage) (int, error) {
			return 0, storage.RecordClearedStage(difficulty, stage)
		})
	}
}

// saveScores saves the scores of a game that was lost or left.
func (k *recordSaver) saveScores() {
	for _, score := range k.unsavedScores {
		if score.AchievedAt = time.Now(); score.Points > 0 {
			k.saveInBackground(func(storage page.Storage) (int, error) { return storage.AddScore(score) })
		}
	}
	k.unsavedScores = k.unsavedScores[:0]
}

// saveInBackground does not block, because another process may hold the file's lock.
func (k *recordSaver) saveInBackground(write func(page.Storage) (rank int, err error)) {
	if !k.isEnabled {
		return
	}
	k.stack.RunInBackground(func() {
		rank, err := write(k.console.Storage)
		if err != nil {
			k.stack.PostNotice("Your score was not saved: " + err.Error())
		}
		k.stack.Post(func() {
			k.console.LoadRecords()
			if rank > 0 && (k.bestRank == 0 || rank < k.bestRank) {
				k.bestRank = rank
			}
		})
	})
}
