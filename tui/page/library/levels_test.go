package library

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tanks/tui/arena"
	"tanks/tui/internal/pagetest"
	"tanks/tui/internal/termtest"
	"tanks/tui/page"
)

func TestEveryVisibleLevelIsValidated(t *testing.T) {
	directory, h := t.TempDir(), pagetest.NewHarness(t)
	for index := range 100 {
		if err := os.WriteFile(filepath.Join(directory, fmt.Sprintf("bad-%02d.level", index)), []byte("?"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	OpenLevels(h.Stack, &page.Console{Renderer: arena.NewRenderer(arena.RenderMode{})}, directory, nil)
	for _, keys := range []string{"", strings.Repeat("↓", 40), "⇥"} {
		h.Render()
		h.PressKeys(keys)
		screen, rowCount := termtest.GetTextInArea(h.Screen, arena.MakeRect(h.Stack.GetRect())), 0
		for line := range strings.Lines(screen) {
			if strings.Contains(line, " bad-") && !strings.Contains(line, ".level") {
				if rowCount++; !strings.Contains(line, "faulty") {
					t.Errorf("after %q, the row %q has no badge", keys, line)
				}
			}
		}
		if rowCount < 5 {
			t.Errorf("after %q, %d levels are listed, expected at least 5:\n%s", keys, rowCount, screen)
		}
	}
}
