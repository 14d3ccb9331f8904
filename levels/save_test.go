package levels

import (
	"os"
	"path/filepath"
	"testing"

	"tanks/sim"
)

func TestSaveCopyUsesAFreeNameInTheDirectory(t *testing.T) {
	dir := t.TempDir()
	existingPath := filepath.Join(dir, "Moat.txt")
	if err := os.WriteFile(existingPath, []byte("notes"), 0o666); err != nil {
		t.Fatal(err)
	}
	for seed, test := range []struct{ title, expectedName string }{
		{"Moat", "moat-2"}, {"moat", "moat-3"}, {`../..\Up: there`, "up-there"}, {"Crossroads", "crossroads-2"}, {"Random", "random-2"}, {"...", "untitled"},
	} {
		design := Generate(sim.Deathmatch, 1, uint64(seed))
		design.Title = test.title
		selection := NewCustomSelection(design)
		hadCopy := selection.HasCopy(dir)
		name, err := selection.SaveCopy(dir)
		resolved, _ := ResolveSelection(name, sim.Deathmatch, dir)
		if err != nil || name != test.expectedName || !resolved.Equal(selection) || hadCopy || !selection.HasCopy(dir) {
			t.Errorf("title %q: SaveCopy returned %q and %v, expected %q; HasCopy was %v", test.title, name, err, test.expectedName, hadCopy)
		}
	}
	if text, _ := os.ReadFile(existingPath); string(text) != "notes" {
		t.Errorf("the existing file now holds %q", text)
	}
}
