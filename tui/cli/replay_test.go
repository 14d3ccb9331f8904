package cli

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tanks/sim"
	"tanks/sim/replay"
)

// writeTestReplay writes two seconds of a match into directory. If isCorrupt is set, the world diverges from its inputs.
func writeTestReplay(t *testing.T, directory, name string, isCorrupt bool) (path string, finalWorld *sim.World) {
	var file bytes.Buffer
	writer, w := replay.NewWriter(&file), new(sim.World)
	w.Start(sim.Round{Mode: sim.Deathmatch})
	writer.WriteSnapshot(w, "Yard")
	writer.WriteNames(replay.Names{"ada", "mira"})
	for range 2 * sim.FramesPerSecond {
		if w.Step(sim.Inputs{}); isCorrupt {
			w.Kills++
		}
		writer.WriteFrame(sim.Inputs{}, nil, w)
	}
	writer.WriteEnd(replay.Stats{LateInputs: 3})
	path = filepath.Join(directory, name)
	if err := os.WriteFile(path, file.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return path, w
}

func TestVerifyPrintsEndEventOrFails(t *testing.T) {
	directory := t.TempDir()
	_, world := writeTestReplay(t, directory, "good.replay", false)
	var actual, expected strings.Builder
	line := newEndEvent(world, replay.Stats{LateInputs: 3})
	path, err := findReplay("good", directory)
	if err := errors.Join(err, verifyReplay(&actual, path), printEvent(&expected, line)); err != nil || actual.String() != expected.String() {
		t.Errorf("printed %s, expected %s: %v", &actual, &expected, err)
	}
	actual.Reset()
	corruptPath, _ := writeTestReplay(t, directory, "bad.replay", true)
	if err := verifyReplay(&actual, corruptPath); !errors.Is(err, replay.ErrMismatch) || actual.Len() > 0 {
		t.Errorf("printed %q: %v", &actual, err)
	}
}

func TestMissingReplayErrorNamesListCommand(t *testing.T) {
	if _, err := findReplay("nowhere", t.TempDir()); err == nil || !strings.Contains(err.Error(), "`tanks replay` lists") {
		t.Errorf("findReplay error = %v", err)
	}
}

func TestListReplays(t *testing.T) {
	directory := t.TempDir()
	writeTestReplay(t, directory, "good.replay", false)
	if err := os.WriteFile(filepath.Join(directory, "junk.replay"), []byte("junk"), 0o600); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	err := listReplays(&out, directory)
	for _, expected := range []string{"good.replay  0:02  Yard: ada, mira\n", "junk.replay  -     this is not a tanks replay"} {
		if err != nil || !strings.Contains(out.String(), expected) {
			t.Errorf("%s\nlacks %q: %v", &out, expected, err)
		}
	}
}
