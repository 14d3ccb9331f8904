package editor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSavePreservesTextThatIsNotUTF8(t *testing.T) {
	const header = "# caf\xe9\n# caf\xe8\nversion: 1\ntitle: Gr\xfcn\nidea: \x93quoted\x94\n\n"
	h := openEditor(t, header+formatTiles(emptyMap))
	h.RequireText("UTF-8")
	if h.pressKeys(" Ⓢ"); readFile(h.path) != header+formatTiles(paintedMap) {
		t.Errorf("saved %q", readFile(h.path))
	}
	if h.pressKeys("uv.copy\n"); readFile(h.path+".copy") != header+formatTiles(emptyMap) {
		t.Errorf("saved the copy as %q", readFile(h.path+".copy"))
	}
}

// Reopening without closing the page is equivalent to a restart after SIGKILL.
func TestUnsavedEditsSurviveAKill(t *testing.T) {
	for _, content := range []string{formatTiles(emptyMap), ""} {
		h := openEditor(t, content)
		expected := h.pressKeys(" → u").design.Clone()
		h.reopenEditor()
		h.RequireText("unsaved work")
		if h.pressKeys("r"); !h.design.Equal(&expected) || !h.hasUnsavedChanges() || readFile(h.path) != content {
			t.Errorf("the draft was not restored as an unsaved edit; the file holds %q", readFile(h.path))
		}
		h.pressKeys("Ⓢ")
		if files, _ := os.ReadDir(filepath.Dir(h.path)); len(files) != 1 {
			t.Errorf("files after saving: %v", files)
		}
	}
}

func TestDraftIsRemovedWithNothingUnsaved(t *testing.T) {
	for _, keys := range []string{" u", " Ⓢ", " qd", " qs"} {
		h := openEditor(t, formatTiles(emptyMap)).pressKeys(keys)
		if files, _ := os.ReadDir(filepath.Dir(h.path)); len(files) != 1 {
			t.Errorf("files after %q: %v", keys, files)
		}
	}
}

func TestDeclinedDraftIsNotOverwritten(t *testing.T) {
	h := openEditor(t, formatTiles(emptyMap)).pressKeys(" ")
	h.reopenEditor()
	h.pressKeys("⎋→ Ⓢ")
	if draft := readFile(strings.TrimSuffix(h.path, ".level") + "-unsaved-1.level"); !strings.HasSuffix(draft, formatTiles(paintedMap)) {
		t.Errorf("the earlier draft holds %q", draft)
	}
	h.reopenEditor()
	h.pressKeys("d")
	if files, _ := os.ReadDir(filepath.Dir(h.path)); len(files) != 1 {
		t.Errorf("files after deleting the draft: %v", files)
	}
}
