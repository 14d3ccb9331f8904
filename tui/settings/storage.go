package settings

import "tanks/sim"

// FileStorage keeps the settings and the records in two files.
type FileStorage struct{ SettingsFile, RecordsFile string }

func (f FileStorage) SaveSettings(base, edited Settings) error {
	return SaveChanges(f.SettingsFile, base, edited)
}

func (f FileStorage) LoadRecords() (Records, error)     { return LoadRecords(f.RecordsFile) }
func (f FileStorage) AddScore(score Score) (int, error) { return AddScore(f.RecordsFile, score) }

func (f FileStorage) RecordClearedStage(difficulty sim.Difficulty, stage int) error {
	return RecordClearedStage(f.RecordsFile, difficulty, stage)
}
