package server

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"tanks/sim"
	replaystore "tanks/sim/replay/store"
	"tanks/transport/server/store"
)

var errWriteQueueFull = errors.New("the write queue is full")

// replayArchive keeps the newest replays within maxBytes. It deletes only the files that the
// database lists, and lists each file before writing it, so that a crash leaves none unlisted.
type replayArchive struct {
	store     *store.Store
	directory string
	maxBytes  int64
}

func (a *replayArchive) saveReplay(ctx context.Context, mode sim.Mode, data []byte) error {
	name := time.Now().Format("2006-01-02-150405-") + mode.String() + "-" + strings.ToLower(rand.Text()[:8]) + replaystore.Extension
	file := store.ReplayFile{Name: name, Size: int64(len(data))}
	if file.Size > a.maxBytes {
		return nil
	}
	if err := errors.Join(a.makeSpace(ctx, file.Size), os.MkdirAll(a.directory, 0o700)); err != nil {
		return err
	}
	if err := a.store.AddReplayFile(ctx, file); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(a.directory, name), data, 0o600); err != nil {
		return errors.Join(err, a.deleteReplay(ctx, file))
	}
	return nil
}

// makeSpace deletes the oldest replays until size more bytes fit.
func (a *replayArchive) makeSpace(ctx context.Context, size int64) error {
	for {
		oldest, totalSize, err := a.store.FindOldestReplayFile(ctx)
		if err != nil || totalSize == 0 || totalSize+size <= a.maxBytes {
			return err
		}
		if err := a.deleteReplay(ctx, oldest); err != nil {
			return err
		}
	}
}

func (a *replayArchive) deleteReplay(ctx context.Context, file store.ReplayFile) error {
	if err := os.Remove(filepath.Join(a.directory, filepath.Base(file.Name))); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return a.store.DeleteReplayFile(ctx, file)
}
