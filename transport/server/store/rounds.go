package store

import (
	"context"
	"database/sql"
	"time"
)

// Round is a finished versus round of a public room.
type Round struct {
	EndedAt     time.Time
	Mode, Level string
	Results     []Result // at most one for each player
}

// Result is one player's part in a Round.
type Result struct {
	Player PlayerID
	// Side is equal for teammates, and differs between opponents.
	Side int
	// Performance ranks opponents. The higher one has won their game.
	Performance float64
	// Share is the fraction of the round that the player was present for.
	Share                                float64
	HasWon                               bool
	KillCount, DeathCount, PlayedSeconds int
}

// RatingUpdate is the effect of a round on one player.
type RatingUpdate struct{ Rating, Change int }

// AddRound stores r and updates its players. The updates are in the order of r.Results.
func (s *Store) AddRound(ctx context.Context, r Round) (updates []RatingUpdate, err error) {
	err = s.runTransaction(ctx, func(tx *sql.Tx) error {
		var roundID int64
		err := tx.QueryRow(`INSERT INTO rounds (ended_at, mode, level) VALUES (?, ?, ?) RETURNING id`, r.EndedAt.Unix(), r.Mode, r.Level).Scan(&roundID)
		if err != nil {
			return err
		}
		ratings := make([]int, len(r.Results))
		for i, result := range r.Results {
			if err := tx.QueryRow(`SELECT rating FROM players WHERE id = ?`, result.Player).Scan(&ratings[i]); err != nil {
				return err
			}
		}
		for i, change := range computeRatingChanges(r.Results, ratings) {
			if err := insertResult(tx, roundID, r.Results[i], change); err != nil {
				return err
			}
			updates = append(updates, RatingUpdate{ratings[i] + change, change})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return updates, nil
}

func insertResult(tx *sql.Tx, roundID int64, r Result, ratingChange int) error {
	if _, err := tx.Exec(`INSERT INTO results VALUES (?, ?, ?, ?, ?, ?)`, r.Player, roundID, r.KillCount, r.DeathCount, r.HasWon, ratingChange); err != nil {
		return err
	}
	_, err := tx.Exec(`UPDATE players SET rating = rating + ?, round_count = round_count + 1, win_count = win_count + ?,
		kill_count = kill_count + ?, death_count = death_count + ?, played_seconds = played_seconds + ? WHERE id = ?`,
		ratingChange, r.HasWon, r.KillCount, r.DeathCount, r.PlayedSeconds, r.Player)
	return err
}

// PastRound is a stored Result.
type PastRound struct {
	Mode         string `cbor:"1,keyasint"`
	Level        string `cbor:"2,keyasint"`
	KillCount    int    `cbor:"3,keyasint"`
	DeathCount   int    `cbor:"4,keyasint"`
	HasWon       bool   `cbor:"5,keyasint"`
	RatingChange int    `cbor:"6,keyasint"`
}

// ListPastRounds returns the last maxCount rounds of the player id, newest first.
func (s *Store) ListPastRounds(ctx context.Context, id PlayerID, maxCount int) ([]PastRound, error) {
	listColumns := func(r *PastRound) []any {
		return []any{&r.Mode, &r.Level, &r.KillCount, &r.DeathCount, &r.HasWon, &r.RatingChange}
	}
	return queryRows(ctx, s.db, listColumns, `SELECT mode, level, kill_count, death_count, has_won, rating_change
		FROM results JOIN rounds ON rounds.id = round_id WHERE player_id = ? ORDER BY round_id DESC LIMIT ?`, id, maxCount)
}

// Campaign is a player's co-op progress at one difficulty.
type Campaign struct {
	Difficulty   string `cbor:"1,keyasint"`
	ClearedStage int    `cbor:"2,keyasint"`
	BestScore    int    `cbor:"3,keyasint"`
}

// AdvanceCampaigns raises each player's stored progress to the given one. It never lowers a value.
func (s *Store) AdvanceCampaigns(ctx context.Context, progress map[PlayerID]Campaign) error {
	return s.runTransaction(ctx, func(tx *sql.Tx) error {
		for id, c := range progress {
			if _, err := tx.Exec(`INSERT INTO campaigns VALUES (?1, ?2, ?3, ?4)
				ON CONFLICT DO UPDATE SET cleared_stage = max(cleared_stage, ?3), best_score = max(best_score, ?4)`,
				id, c.Difficulty, c.ClearedStage, c.BestScore); err != nil {
				return err
			}
		}
		return nil
	})
}

// ListCampaigns returns the progress of the player id at each difficulty that it has played.
func (s *Store) ListCampaigns(ctx context.Context, id PlayerID) ([]Campaign, error) {
	listColumns := func(c *Campaign) []any { return []any{&c.Difficulty, &c.ClearedStage, &c.BestScore} }
	return queryRows(ctx, s.db, listColumns, `SELECT difficulty, cleared_stage, best_score FROM campaigns WHERE player_id = ?`, id)
}
