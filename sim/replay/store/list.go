package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tanks/sim"
	"tanks/sim/replay"
)

// Entry describes one file in the replay directory.
type Entry struct {
	Path       string
	ModifiedAt time.Time // modification time
	// Err is non-nil if the file is unplayable. The fields below are set only if it is nil.
	Err         error
	Mode        sim.Mode
	Title       string
	PlayerNames []string
	FrameCount  sim.Frame
	IsTruncated bool
}

// ListDirectory returns the recordings in dir, newest first. A missing directory is treated as empty.
func ListDirectory(dir string) ([]Entry, error) {
	entries, err := ListFiles(dir)
	ReadSummaries(entries)
	return entries, err
}

// ListFiles is [ListDirectory] without reading the files: it sets only Path and ModifiedAt.
func ListFiles(dir string) ([]Entry, error) {
	files, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var entries []Entry
	for _, file := range slices.Backward(files) {
		path := filepath.Join(dir, file.Name())
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() || !strings.EqualFold(filepath.Ext(path), Extension) {
			continue
		}
		entries = append(entries, Entry{Path: path, ModifiedAt: info.ModTime()})
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return b.ModifiedAt.Compare(a.ModifiedAt) })
	return entries, nil
}

// ReadSummaries reads the file of each entry from [ListFiles], and sets its other fields.
func ReadSummaries(entries []Entry) {
	for i := range entries {
		entry := &entries[i]
		var r *replay.Replay
		if r, entry.Err = readReplayFile(entry.Path); entry.Err == nil {
			entry.Mode, entry.Title, entry.FrameCount, entry.IsTruncated = r.Mode, r.Title, r.Length, !r.Ended
			entry.PlayerNames = slices.DeleteFunc(slices.Clone(r.Names[:]), func(name string) bool { return name == "" })
		}
	}
}

// LoadReplay reads the recording at path. Every error includes path.
func LoadReplay(path string) (*replay.Replay, error) {
	r, err := readReplayFile(path)
	if _, hasPath := errors.AsType[*fs.PathError](err); err != nil && !hasPath {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return r, err
}

func readReplayFile(path string) (*replay.Replay, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return replay.Read(file)
}
