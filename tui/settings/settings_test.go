package settings

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"

	"tanks/sim"
	"tanks/tui/controls"
	"tanks/tui/terminal"
	"tanks/tui/userdata"
)

const sampleSettings = `name = "Zoë \"Z\""
colours = "16"
colour_blind = true
bell = false
scheme = "latched"

[player1]
fire = ["q", "F5", "\\"]
stop = []
`

func mustParse(t *testing.T, text string) Settings {
	t.Helper()
	s, err := Parse([]byte(text))
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return s
}

func TestParseOverridesOnlyListedSettings(t *testing.T) {
	s := mustParse(t, sampleSettings)
	keys := func(action controls.Action) string {
		return controls.FormatKeyNames(s.Controls.Keys[controls.Binding{Action: action}])
	}
	if s.Name != `Zoë "Z"` || s.Colors != terminal.ColorMode16 || !s.ColorBlind || s.Bell ||
		s.Look != terminal.GlyphModeAuto || s.Controls.Scheme != controls.SchemeLatched ||
		keys(controls.Fire) != `q, F5, \` || keys(controls.Stop) != "" || keys(controls.Quit) != "Esc" || keys(controls.Up) != "w" {
		t.Errorf("got\n%s", Format(s))
	}
}

func TestParseIgnoresEncodingAndWhitespaceVariants(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sampleSettings)
	expected := Format(mustParse(t, sampleSettings))
	for _, text := range []string{
		strings.ReplaceAll(sampleSettings, "\n", "\r\n"),
		strings.ReplaceAll(sampleSettings, "\n", " \t\n\n  "),
		strings.NewReplacer("\n", "\r", " =", "\u00a0=").Replace(sampleSettings),
		strings.TrimSpace(sampleSettings),
		"\ufeff" + sampleSettings,
		utf16,
		strings.Replace(strings.ToUpper(sampleSettings), "ZOË", "Zoë", 1),
		strings.NewReplacer(`"16"`, "16", "colour_", "color-", `"latched"`, `' latched '`, `"F5"`, `" f5 "`).Replace(sampleSettings),
		sampleSettings[:strings.Index(sampleSettings, "[")] + `player1 = {fire = ["q", "F5", '\'], stop = []}`,
	} {
		if actual := Format(mustParse(t, text)); !bytes.Equal(actual, expected) {
			t.Errorf("%q parses as\n%s", text, actual)
		}
	}
}

func TestParseErrorReportsLine(t *testing.T) {
	for text, expected := range map[string]string{
		"\n\nlook ascii":                       "line 3: ",
		"a = " + strings.Repeat("[", 1<<20):    "line 1: ",
		"\nname = \"Ann":                       "line 2: ",
		"# hello\nlook = \"fancy\"":            `line 2: look: "fancy" is not one of auto, unicode, ascii`,
		"bell = true\r\nBell = false":          "line 2: bell: already set on line 1",
		"\nbel = true":                         "line 2: bel: no such setting",
		"bell = [true, false]":                 "line 1: bell: give one value",
		"name = \"a very very long name\"":     "line 1: name: a name has at most 16",
		"version = 2":                          "line 1: version: this tanks reads version 1",
		"[player1]\nbell = false":              "line 2: player1.bell: move bell above",
		"[player1]\nup = \"Upp\"":              `line 2: player1.up: "Upp" is not a key`,
		"[player2]\nup = \"Ctrl-C\"":           "line 2: player2.up: Ctrl-C belongs to the terminal",
		"[player1]\nup = \"i\"\nfire = \"I\"":  "line 3: player1.fire: the key i already has a use on line 2",
		strings.Repeat("bell = true\n", 50000): "line 2: ",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.HasPrefix(err.Error(), expected) {
			t.Errorf("%.40q: got %v, expected %s", text, err, expected)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sampleSettings))
	f.Add(Format(NewDefault()))
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := Parse(data)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "line ") {
				t.Errorf("error has no line number: %v", err)
			}
			return
		}
		saved := Format(s)
		if err := toml.Unmarshal(saved, &map[string]any{}); err != nil {
			t.Errorf("%v in\n%s", err, saved)
		}
		if reformatted := Format(mustParse(t, string(saved))); !bytes.Equal(reformatted, saved) {
			t.Errorf("saved\n%s\nand parsed\n%s", saved, reformatted)
		}
	})
}

func mustWriteFile(t *testing.T, path, text string) {
	t.Helper()
	if err := userdata.WriteFile(path, []byte(text)); err != nil {
		t.Fatal(err)
	}
}

func TestSavePreservesManualEditsAndSymlink(t *testing.T) {
	d := userdata.NewPathsUnder(t.TempDir())
	const original = "# my notes\nbell = maybe"
	target := filepath.Join(filepath.Dir(d.SettingsFile), "dotfile")
	mustWriteFile(t, target, original)
	if err := os.Symlink(target, d.SettingsFile); err != nil {
		t.Skip(err)
	}
	s, err := Load(d.SettingsFile)
	if err == nil || !strings.Contains(err.Error(), "settings.toml: line 2") {
		t.Errorf("unexpected error value: %v", err)
	}
	for _, s.Name = range []string{"Ann", "Bea"} {
		if err := SaveChanges(d.SettingsFile, NewDefault(), s); err != nil {
			t.Fatal(err)
		}
	}
	saved, _ := os.ReadFile(target)
	if backup, _ := os.ReadFile(d.SettingsFile + ".bak"); string(backup) != original || mustParse(t, string(saved)).Name != "Bea" {
		t.Errorf("the backup is %q and the file\n%s", backup, saved)
	}
}

func TestOversizedFileIsRejected(t *testing.T) {
	d := userdata.NewPathsUnder(t.TempDir())
	mustWriteFile(t, d.SettingsFile, strings.Repeat("\n", userdata.MaxFileBytes+1))
	if _, err := Load(d.SettingsFile); err == nil || !strings.Contains(err.Error(), "1 MiB") {
		t.Errorf("unexpected error value: %v", err)
	}
}

// Each call opens its own lock file descriptor, so goroutines contend as separate processes do.
func TestConcurrentRecordUpdatesAreMerged(t *testing.T) {
	d := userdata.NewPathsUnder(t.TempDir())
	var workers sync.WaitGroup
	for n := 1; n <= MaxScores; n++ {
		workers.Go(func() {
			if _, err := AddScore(d.RecordsFile, Score{Points: 100 * n}); err != nil {
				t.Error(err)
			}
			if err := RecordClearedStage(d.RecordsFile, sim.Difficulty(n%2), n); err != nil {
				t.Error(err)
			}
		})
	}
	workers.Wait()
	r, err := LoadRecords(d.RecordsFile)
	if err != nil || len(r.Scores) != MaxScores || r.GetClearedStage(0) != 10 || r.GetClearedStage(1) != 9 || r.GetClearedStage(2) != 0 {
		t.Fatalf("got %+v, %v", r, err)
	}
	for _, c := range []struct{ points, rank int }{{100, 0}, {900, 3}, {5000, 1}} {
		if rank, _ := AddScore(d.RecordsFile, Score{Points: c.points}); rank != c.rank {
			t.Errorf("%d points rank %d, expected %d", c.points, rank, c.rank)
		}
	}
	if r, _ := LoadRecords(d.RecordsFile); len(r.Scores) != MaxScores || r.Scores[MaxScores-1].Points != 300 {
		t.Errorf("got %+v", r.Scores)
	}
}

func TestInvalidRecordsFileIsNotOverwritten(t *testing.T) {
	for text, expected := range map[string]string{
		`{"version": 1, "scores": [`: "is damaged",
		fmt.Sprintf(`{"cleared": {"epic": 1}, "version": %d, "scores": 7}`, recordsVersion+1): "newer version",
	} {
		d := userdata.NewPathsUnder(t.TempDir())
		mustWriteFile(t, d.RecordsFile, text)
		_, err := AddScore(d.RecordsFile, Score{Points: 1})
		if content, _ := os.ReadFile(d.RecordsFile); err == nil || !strings.Contains(err.Error(), expected) || string(content) != text {
			t.Errorf("got %v, and the file contains %s", err, content)
		}
	}
}

func TestRecordsWithByteOrderMarkAreParsed(t *testing.T) {
	dirs := userdata.NewPathsUnder(t.TempDir())
	if err := userdata.WriteFile(dirs.RecordsFile, []byte("\ufeff{\"cleared\": {\"hard\": 3}}\r\n")); err != nil {
		t.Fatal(err)
	}
	if r, err := LoadRecords(dirs.RecordsFile); err != nil || r.GetClearedStage(sim.Hard) != 3 {
		t.Errorf("got %+v, %v", r, err)
	}
}
