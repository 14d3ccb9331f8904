package levels

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"tanks/sim"
)

func createLevelDirectory(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestSelectByNameOrPath(t *testing.T) {
	dir := createLevelDirectory(t, map[string]string{
		"moat.level": smallLevel, "My Map.level.txt": strings.Replace(smallLevel, "title: Moat\n", "", 1),
		"7": readFixture(t, "pond.grid"), "orchard.level": smallLevel,
	})
	for arg, expected := range map[string]string{
		"": "All in turn", "RANDOM": "Random", "Two Bridges": "Two Bridges", "lagoon": "Lagoon",
		"moat": "Moat", "MOAT.level": "Moat", "my-map": "My Map", "7": "Level 7", "testdata/pond.json": "Pond",
		"orchard": "Orchard", "orchard.level": "Moat",
	} {
		selection, err := ResolveSelection(arg, sim.Coop, dir)
		if err != nil || selection.String() != expected {
			t.Errorf("%q: got %v, %v; expected %s", arg, selection, err, expected)
		}
	}
	if _, err := ResolveSelection("nowhere", sim.Coop, dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("unexpected error value: %v", err)
	}
}

func TestCustomLevelIsSelfContained(t *testing.T) {
	selection, err := ResolveSelection("testdata/pond.lvl", sim.Coop, "")
	if err != nil {
		t.Fatal(err)
	}
	d := mustParse(t, readFixture(t, "pond.lvl"))
	d.Title = "pond"
	for _, mode := range Modes {
		expected, _ := d.BuildLevel(mode, 3)
		if actual, err := (Selection{Custom: selection.Custom}).BuildLevel(mode, 3, 0); err != nil || !reflect.DeepEqual(actual, expected) {
			t.Errorf("%v differs: %v", mode, err)
		}
	}
}

func TestLargestLevelFitsMaxCustomBytes(t *testing.T) {
	d := newLargestDesign()
	d.Comments = []string{strings.Repeat("long ", MaxCustomBytes)}
	if _, err := NewCustomSelection(d).BuildLevel(sim.Coop, 1, 0); err != nil {
		t.Error(err)
	}
	padded := Selection{Custom: []byte(smallLevel + strings.Repeat("\n", MaxCustomBytes))}
	if _, err := padded.BuildLevel(sim.Coop, 1, 0); err == nil {
		t.Error("a custom level over MaxCustomBytes was accepted")
	}
}

func TestEveryStageNumberHasALevel(t *testing.T) {
	title := func(mode sim.Mode, stage int, seed uint64) string {
		level, err := Selection{}.BuildLevel(mode, stage, seed)
		if err != nil {
			t.Fatal(err)
		}
		return level.Title
	}
	if title(sim.Coop, -1, 0) != "First Light" || title(sim.Coop, sim.CampaignStageCount, 0) != "Last Stand" {
		t.Error("the first or last campaign stage has an unexpected title")
	}
	for _, stage := range []int{sim.CampaignStageCount + 1, math.MaxInt32} {
		if title(sim.Coop, stage, 5) != Generate(sim.Coop, stage, 5).Title {
			t.Errorf("stage %d is not generated", stage)
		}
	}
	if first := title(sim.Deathmatch, 1, 0); first == title(sim.Deathmatch, 2, 0) || first != title(sim.Deathmatch, 1+len(getArenas()), 0) {
		t.Error("the arenas do not rotate with the stage number")
	}
}

func TestListedNamesResolveToTheirFiles(t *testing.T) {
	dir := createLevelDirectory(t, map[string]string{"a.json": "", "a.level": "", "orchard.level": "", "lagoon": "", "My Map.txt": ""})
	entries, _ := ListDirectory(dir)
	for _, entry := range entries {
		if source, err := FindSource(entry.Name, dir); err != nil || source.Name != entry.Path {
			t.Errorf("%q resolves to %q, expected %q: %v", entry.Name, source.Name, entry.Path, err)
		}
	}
	if len(entries) != 5 || entries[0].Name != "My Map" {
		t.Errorf("got %+v", entries)
	}
}

func TestListDirectory(t *testing.T) {
	dir := createLevelDirectory(t, map[string]string{"a.level": smallLevel, "a.level~": smallLevel, ".a.swp": "", "b.level": "tiles:\n"})
	os.Mkdir(filepath.Join(dir, "old"), 0o777)
	entries, err := ListDirectory(dir)
	if err != nil || len(entries) != 2 || entries[0].Title != "Moat" || entries[0].Err != nil || entries[1].Err == nil {
		t.Errorf("got %+v, %v", entries, err)
	}
	if entries, err := ListDirectory(filepath.Join(dir, "none")); err != nil || len(entries) > 0 {
		t.Errorf("got %+v, %v", entries, err)
	}
}

func BenchmarkBuildLevel(b *testing.B) {
	for name, selection := range map[string]Selection{"campaign": {}, "largest without pieces": NewCustomSelection(newLargestDesign())} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				selection.BuildLevel(sim.Coop, sim.CampaignStageCount, 0)
			}
		})
	}
}
