package store

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"tanks/sim"
	"tanks/sim/replay"
)

// recordMatches records one match for each frame count in matches, and returns the notices.
func recordMatches(o Options, matches ...int) string {
	notices := make(chan string, 10)
	o.OnNotice = func(text string) { notices <- text }
	r := NewRecorder(o)
	for _, frames := range matches {
		recordIdleFrames(r, frames)
		r.End(replay.Stats{Desyncs: 1})
	}
	r.Close()
	close(notices)
	joined := ""
	for text := range notices {
		joined += text + "\n"
	}
	return joined
}

func recordIdleFrames(r *Recorder, frames int) {
	var w sim.World
	w.Start(sim.Round{Mode: sim.Deathmatch})
	r.Snapshot(&w, "Yard")
	r.Names(replay.Names{0: "ada", 3: "mira"})
	for range frames {
		w.Step(sim.Inputs{})
		r.Frame(sim.Inputs{}, nil, &w)
	}
}

func mustLoad(t *testing.T, path string) *replay.Replay {
	t.Helper()
	r, err := LoadReplay(path)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func mustWrite(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestEachMatchIsRecordedAndListed(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "not", "yet")
	if entries, err := ListDirectory(dir); len(entries) != 0 || err != nil {
		t.Errorf("List of a missing directory returned %v, %v", entries, err)
	}
	if notices := recordMatches(Options{Directory: dir}, 40, 50); notices != "" {
		t.Error(notices)
	}
	invalidPath := filepath.Join(dir, "invalid"+Extension)
	mustWrite(t, invalidPath, "invalid")
	mustWrite(t, filepath.Join(dir, "notes.txt"), "unrelated")
	if err := os.Chtimes(invalidPath, time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	entries, err := ListDirectory(dir)
	if err != nil || len(entries) != 3 || entries[0].FrameCount+entries[1].FrameCount != 90 || !errors.Is(entries[2].Err, replay.ErrNotReplay) {
		t.Fatalf("%+v: %v", entries, err)
	}
	if e := entries[0]; e.Title != "Yard" || e.Mode != sim.Deathmatch || e.IsTruncated || !slices.Equal(e.PlayerNames, []string{"ada", "mira"}) {
		t.Errorf("%+v", e)
	}
}

func TestExistingFileIsNotOverwritten(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "best.replay")
	mustWrite(t, path, "existing")
	notices := recordMatches(Options{Path: path}, 40)
	if content, _ := os.ReadFile(path); string(content) != "existing" || !strings.Contains(notices, "best-2.replay") {
		t.Errorf("the file contains %q; %s", content, notices)
	}
	if r := mustLoad(t, filepath.Join(dir, "best-2.replay")); r.Length != 40 || r.Stats.Desyncs != 1 {
		t.Errorf("%d frames, %+v", r.Length, r.Stats)
	}
}

func TestConcurrentRecordersUseDistinctFiles(t *testing.T) {
	dir := t.TempDir()
	r := NewRecorder(Options{Path: filepath.Join(dir, "final")})
	mustWrite(t, filepath.Join(dir, "final"), "") // created by another process, which has not written yet
	recordIdleFrames(r, 10)
	r.End(replay.Stats{})
	r.Close()
	mustLoad(t, filepath.Join(dir, "final-2"))
}

func TestConsecutiveMatchesAreNumberedInOrder(t *testing.T) {
	dir := t.TempDir()
	mustWrite(t, filepath.Join(dir, "tmp"), "") // as created by mktemp
	recordMatches(Options{Path: filepath.Join(dir, "tmp")}, 10, 20, 30)
	for name, expected := range map[string]sim.Frame{"tmp": 10, "tmp-2": 20, "tmp-3": 30} {
		if actual := mustLoad(t, filepath.Join(dir, name)).Length; actual != expected {
			t.Errorf("%s has %d frames, expected %d", name, actual, expected)
		}
	}
}

func TestFramesAreFlushedDuringMatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "match")
		r := NewRecorder(Options{Path: path})
		recordIdleFrames(r, 100)
		synctest.Wait()
		if actual := mustLoad(t, path); actual.Ended || actual.Length != 90 {
			t.Errorf("%d frames, ended %v", actual.Length, actual.Ended)
		}
		r.End(replay.Stats{})
		r.Close()
	})
}

func TestWriteFailureSendsOneNotice(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	mustWrite(t, file, "not a directory")
	cases := map[string]Options{
		"not a directory": {Directory: filepath.Join(file, "replays")},
		"is a directory":  {Path: t.TempDir()},
	}
	if _, err := os.Stat("/dev/full"); err == nil {
		cases["no space left"] = Options{Path: "/dev/full"}
	}
	for expected, o := range cases {
		if notices := recordMatches(o, 1000); strings.Count(notices, "\n") != 1 || !strings.Contains(notices, expected) {
			t.Errorf("%+v gave %q, expected %q", o, notices, expected)
		}
	}
}

func TestFullQueueFailsWithoutBlocking(t *testing.T) {
	q, chunk := newWriteQueue(), make([]byte, maxBacklogBytes/4)
	for i := range 6 {
		if _, err := q.Write(chunk); (err != nil) != (i >= 4) {
			t.Fatalf("write %d: %v", i, err)
		}
	}
	if err := q.copyTo(io.Discard); err != errBacklogFull {
		t.Error(err)
	}
}
