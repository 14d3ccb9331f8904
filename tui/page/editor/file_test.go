package editor

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestExitPromptsForUnsavedChanges(t *testing.T) {
	for _, test := range []struct {
		keys               string
		hasExited, isSaved bool
	}{
		{"q", true, false}, {" uq", true, false}, {" q", false, false}, {" Ⓒ", false, false}, {" ⎋⎋", false, false},
		{" qd", true, false}, {" qs", true, true}, {" Ⓢq", true, true},
	} {
		h := openEditor(t, "# keep me\n"+formatTiles(emptyMap)).pressKeys(test.keys)
		isSaved := readFile(h.path) == "# keep me\nversion: 1\n\n"+formatTiles(paintedMap)
		if h.hasExited != test.hasExited || isSaved != test.isSaved {
			t.Errorf("%q: exited %v and saved %v, expected %v and %v", test.keys, h.hasExited, isSaved, test.hasExited, test.isSaved)
		}
	}
}

func TestExternalChangeIsOverwrittenOnlyAfterConfirmation(t *testing.T) {
	h := openEditor(t, formatTiles(emptyMap))
	writeFile(t, h.path, "external")
	if h.pressKeys(" Ⓢ"); readFile(h.path) != "external" {
		t.Fatal("the file was overwritten without confirmation")
	}
	if h.pressKeys("r"); !strings.HasSuffix(readFile(h.path), formatTiles(paintedMap)) {
		t.Error("the file was not overwritten after confirmation")
	}
}

func TestFailedSaveKeepsTheEditorOpen(t *testing.T) {
	h := openEditor(t, "")
	os.Mkdir(h.path, 0o777)
	h.pressKeys(" qs").RequireText("The level was not saved")
	if h.hasExited {
		t.Fatal("the editor closed without saving")
	}
	otherPath := filepath.Join(t.TempDir(), "new", "other.level")
	if h.pressKeys("aⓊ" + otherPath + "\n"); !h.hasExited || !strings.Contains(readFile(otherPath), "#") {
		t.Errorf("exited %v, saved %q", h.hasExited, readFile(otherPath))
	}
}

func TestSaveAsChangesThePathOnlyOnSuccess(t *testing.T) {
	h := openEditor(t, formatTiles(emptyMap))
	existingPath, unusedPath := h.path+".taken", h.path+".free"
	writeFile(t, existingPath, "external")
	if h.pressKeys(" v.taken\n⎋Ⓢ"); readFile(existingPath) != "external" || !strings.HasSuffix(readFile(h.path), formatTiles(paintedMap)) {
		t.Errorf("after cancelling, Ctrl-S left %q and %q", readFile(existingPath), readFile(h.path))
	}
	if h.pressKeys("v.free\n→ Ⓢ"); !strings.Contains(readFile(unusedPath), "##") || strings.Contains(readFile(h.path), "##") {
		t.Errorf("the copy is %q, and the first file %q", readFile(unusedPath), readFile(h.path))
	}
}

// A hard link to the old file shows whether it was written in place.
func TestSaveIsAtomicAndPreservesSymlinkAndMode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs links and modes")
	}
	h := openEditor(t, formatTiles(emptyMap))
	targetPath, hardLinkPath := h.path+".real", h.path+".old"
	os.Rename(h.path, targetPath)
	os.Symlink(targetPath, h.path)
	os.Link(targetPath, hardLinkPath)
	os.Chmod(targetPath, 0o640)
	h.pressKeys(" Ⓢ")
	info, _ := os.Stat(targetPath)
	files, _ := os.ReadDir(filepath.Dir(targetPath))
	if readFile(hardLinkPath) != formatTiles(emptyMap) || !strings.HasSuffix(readFile(targetPath), formatTiles(paintedMap)) || info.Mode() != 0o640 || len(files) != 3 {
		t.Errorf("old %q, new %q, mode %v, %d files", readFile(hardLinkPath), readFile(targetPath), info.Mode(), len(files))
	}
}

func TestImportedFileIsNotOverwritten(t *testing.T) {
	grid := strings.Repeat(strings.Repeat(".", 26)+"\n", 26)
	h := openEditor(t, "")
	h.path = filepath.Join(filepath.Dir(h.path), "7")
	writeFile(t, h.path, grid)
	h.reopenEditor()
	if h.pressKeys(" Ⓢ"); readFile(h.path) != grid || !strings.Contains(readFile(h.path+".level"), "#") {
		t.Errorf("the original is now\n%s", readFile(h.path))
	}
}

func TestInvalidFileIsNotOpened(t *testing.T) {
	path := filepath.Join(t.TempDir(), "bad.level")
	writeFile(t, path, formatTiles("..?.... "+emptyMap))
	if _, err := Open(nil, path, Config{}); err == nil || !strings.Contains(err.Error(), "line 2, column 3") {
		t.Errorf("error is %v, expected one at line 2, column 3", err)
	}
}

func TestShutdownKeepsUnsavedChangesInADraft(t *testing.T) {
	h := openEditor(t, formatTiles(emptyMap))
	if path := h.shutDownStack(); path != "" {
		t.Errorf("draft path is %q with no unsaved changes, expected none", path)
	}
	h.reopenEditor()
	firstPath := h.pressKeys(" ").shutDownStack()
	h.reopenEditor()
	secondPath := h.pressKeys("⎋ → ").shutDownStack()
	if readFile(h.path) != formatTiles(emptyMap) || !strings.HasSuffix(readFile(firstPath), formatTiles(paintedMap)) || !strings.Contains(readFile(secondPath), "##") {
		t.Errorf("level is %q, and drafts are %q and %q", readFile(h.path), readFile(firstPath), readFile(secondPath))
	}
}

func TestDraftFallsBackToATemporaryDirectory(t *testing.T) {
	h := openEditor(t, formatTiles(emptyMap))
	t.Setenv("TMPDIR", t.TempDir())
	os.RemoveAll(filepath.Dir(h.path))
	writeFile(t, filepath.Dir(h.path), "not a directory")
	if path := h.pressKeys(" ").shutDownStack(); !strings.HasSuffix(readFile(path), formatTiles(paintedMap)) {
		t.Errorf("draft %q holds %q, expected the painted map", path, readFile(path))
	}
}

func TestExitWithoutCallback(t *testing.T) {
	h := openEditor(t, formatTiles(emptyMap))
	h.config.OnExit = nil
	if h.pressKeys("q"); h.IsOnTop() {
		t.Error("q did not close the editor")
	}
}
