package store

import (
	"context"
	"database/sql"
	"errors"
)

// ReplayFile is a file that the server wrote, and so may delete.
type ReplayFile struct {
	Name string
	Size int64
}

func (s *Store) AddReplayFile(ctx context.Context, file ReplayFile) error {
	_, err := s.db.ExecContext(ctx, `INSERT INTO replay_files (name, size, end_offset)
		VALUES (?1, ?2, ?2 + coalesce((SELECT max(end_offset) FROM replay_files), 0))`, file.Name, file.Size)
	return err
}

// DeleteReplayFile must be given the oldest or the newest file, so that the offsets have no gap.
func (s *Store) DeleteReplayFile(ctx context.Context, file ReplayFile) error {
	_, err := s.db.ExecContext(ctx, `DELETE FROM replay_files WHERE name = ?`, file.Name)
	return err
}

// FindOldestReplayFile also returns the size of all files, which is 0 if there are none.
func (s *Store) FindOldestReplayFile(ctx context.Context) (file ReplayFile, totalSize int64, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT name, size, (SELECT max(end_offset) FROM replay_files) - end_offset + size
		FROM replay_files ORDER BY end_offset LIMIT 1`).Scan(&file.Name, &file.Size, &totalSize)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return file, totalSize, err
}
