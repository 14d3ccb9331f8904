package settings

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"tanks/sim"
	"tanks/tui/userdata"
)

const (
	recordsVersion = 1
	// MaxScores is the length of the high-score table.
	MaxScores = 10
)

// Score is the result of one co-op game.
type Score struct {
	Name        string         `json:"name"`
	Points      int            `json:"points"`
	Stage       int            `json:"stage"`
	Difficulty  sim.Difficulty `json:"difficulty"`
	PlayerCount int            `json:"players"`
	AchievedAt  time.Time      `json:"when"`
}

// Records holds the high scores in descending order, and the campaign progress.
type Records struct {
	Version       int                    `json:"version"`
	Scores        []Score                `json:"scores"`
	ClearedStages map[sim.Difficulty]int `json:"cleared"`
}

// GetClearedStage returns the highest stage cleared at difficulty, or 0.
func (r Records) GetClearedStage(difficulty sim.Difficulty) int { return r.ClearedStages[difficulty] }

func LoadRecords(path string) (Records, error) {
	var r Records
	data, err := userdata.ReadFile(path)
	if len(data) == 0 {
		return r, err
	}
	data = decodeBOM(data)
	var header struct{ Version int } // decoded first, since a newer schema may fail to decode
	if err = json.Unmarshal(data, &header); err == nil {
		err = json.Unmarshal(data, &r)
	}
	for difficulty, stage := range r.ClearedStages {
		if stage < 0 {
			err = fmt.Errorf("cleared stage %d for difficulty %v is negative", stage, difficulty)
		}
	}
	switch {
	case header.Version > recordsVersion:
		return Records{}, fmt.Errorf("%s is from a newer version of tanks: upgrade to see and save scores", path)
	case err != nil:
		return Records{}, fmt.Errorf("%s is damaged (%w): mend it, or move it away to start afresh", path, err)
	}
	return r, nil
}

// AddScore inserts score and returns its 1-based rank, or 0 if it is not in the top MaxScores.
func AddScore(path string, score Score) (rank int, err error) {
	err = updateRecords(path, func(r *Records) {
		// On a tie, the older score ranks higher.
		index, _ := slices.BinarySearchFunc(r.Scores, score, func(old, _ Score) int {
			return cmp.Or(cmp.Compare(score.Points, old.Points), -1)
		})
		if index < MaxScores && score.Points > 0 {
			r.Scores = slices.Insert(r.Scores, index, score)
			r.Scores, rank = r.Scores[:min(len(r.Scores), MaxScores)], index+1
		}
	})
	if err != nil {
		return 0, err
	}
	return rank, nil
}

// RecordClearedStage records that stage was cleared at difficulty. The stored stage never decreases.
func RecordClearedStage(path string, difficulty sim.Difficulty, stage int) error {
	return updateRecords(path, func(r *Records) {
		if r.ClearedStages == nil {
			r.ClearedStages = map[sim.Difficulty]int{}
		}
		r.ClearedStages[difficulty] = max(r.ClearedStages[difficulty], stage)
	})
}

// updateRecords performs a read-modify-write under the file's lock, so that concurrent
// processes lose no updates.
func updateRecords(path string, change func(*Records)) error {
	return userdata.RunWithLock(path, func() error {
		r, err := LoadRecords(path)
		if err != nil {
			return err
		}
		change(&r)
		r.Version = recordsVersion
		data, err := json.MarshalIndent(r, "", "  ")
		if err != nil {
			return err
		}
		return userdata.WriteFile(path, data)
	})
}
