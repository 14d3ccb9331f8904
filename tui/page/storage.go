package page

import (
	"tanks/sim"
	"tanks/tui/settings"
)

// Storage persists one user's settings, high scores and campaign progress.
type Storage interface {
	// SaveSettings stores the differences between base and edited.
	SaveSettings(base, edited settings.Settings) error
	LoadRecords() (settings.Records, error)
	// AddScore returns the score's rank from 1, or 0 if it is not a high score.
	AddScore(settings.Score) (rank int, err error)
	RecordClearedStage(difficulty sim.Difficulty, stage int) error
}

// LoadRecords refreshes c.Records.
func (c *Console) LoadRecords() (err error) {
	if c.Storage != nil {
		c.Records, err = c.Storage.LoadRecords()
	}
	return err
}

// CountUnlockedStages returns the last campaign stage that can be started. With no Storage all are unlocked.
func (c *Console) CountUnlockedStages(difficulty sim.Difficulty) int {
	if c.Storage == nil {
		return sim.CampaignStageCount
	}
	return c.Records.GetClearedStage(difficulty) + 1
}
