package editor

import (
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tanks/levels"
	"tanks/sim"
	"tanks/tui/arena"
	"tanks/tui/internal/pagetest"
)

// Maps are written as rows separated by spaces.
const (
	emptyMap   = "....... ....... ....... ....... ......."
	paintedMap = "....... ....... ...#... ....... ......."
)

func formatTiles(rows string) string { return "tiles:\n" + strings.ReplaceAll(rows, " ", "\n") + "\n" }

type editorHarness struct {
	*Editor
	*pagetest.Harness
	t            testing.TB
	path         string
	renderMode   arena.RenderMode
	testedLevels []levels.Selection
	hasExited    bool
}

// openEditor edits a file with content, or a new file if content is empty.
func openEditor(t testing.TB, content string) *editorHarness {
	h := &editorHarness{t: t, path: filepath.Join(t.TempDir(), "mine.level"), renderMode: arena.RenderMode{ColorCount: 256}}
	if content != "" {
		writeFile(t, h.path, content)
	}
	h.reopenEditor()
	return h
}

// reopenEditor opens h.path on a new stack, without closing the previous editor.
func (h *editorHarness) reopenEditor() {
	h.Harness = pagetest.NewHarness(h.t)
	h.Stack.MinSize = image.Pt(arena.MinWidth, arena.MinHeight)
	var err error
	h.Editor, err = Open(h.Stack, h.path, Config{
		GetRenderMode: func() arena.RenderMode { return h.renderMode },
		StartTestMatch: func(level levels.Selection, _ sim.Mode) error {
			h.testedLevels = append(h.testedLevels, level)
			return nil
		},
		OnExit: func() { h.hasExited = true },
	})
	if err != nil {
		h.t.Fatal(err)
	}
	h.Render()
}

// shutDownStack simulates the program's exit, and returns the draft path in the resulting notice, or "".
func (h *editorHarness) shutDownStack() string {
	h.Stack.Shutdown()
	return strings.TrimPrefix(strings.Join(h.Stack.DrainNotices(), "\n"), "Your unsaved work is in ")
}

func (h *editorHarness) pressKeys(keys string) *editorHarness {
	h.PressKeys(keys)
	return h
}

func (h *editorHarness) getTilePosition(x, y int8) image.Point {
	return h.viewport.GetCellArea(sim.Cell{X: cellsPerTile * x, Y: cellsPerTile * y}).Min
}

func (h *editorHarness) assertMap(expected string) {
	h.t.Helper()
	content := string(levels.Format(&h.design))
	if actual := strings.Join(strings.Fields(content[strings.LastIndex(content, ":")+1:]), " "); actual != expected {
		h.t.Errorf("map is   %s\nexpected %s", actual, expected)
	}
}

func writeFile(t testing.TB, path, content string) {
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

// readFile returns "" if path cannot be read.
func readFile(path string) string {
	content, _ := os.ReadFile(path)
	return string(content)
}
