package settings

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"tanks/tui/userdata"
)

func TestUnquotedValuesAreAccepted(t *testing.T) {
	for text, equivalent := range map[string]string{
		"bell = no":                   "bell = false",
		"bell = Off # quiet":          "bell = false",
		"autofire=yes":                "autofire = true",
		`autofire = "on"`:             "autofire = true",
		"look = ascii":                `look = "ascii"`,
		"name = nan Zoë  ":            `name = "nan Zoë"`,
		"[player1]\nfire = f\nup = i": "[player1]\nfire = 'f'\nup = 'i'",
	} {
		s, err := Parse([]byte(text))
		if err != nil || !bytes.Equal(Format(s), Format(mustParse(t, equivalent))) {
			t.Errorf("%q does not parse as %q: %v", text, equivalent, err)
		}
	}
}

func TestSyntaxErrorsNameNoTOMLKeyword(t *testing.T) {
	for _, text := range []string{"[player1]\nfire = [n, f]", "[player1]\nfire = [t]", "\nname = nick#1", "\nname = it's me"} {
		if _, err := Parse([]byte(text)); err == nil || !strings.HasPrefix(err.Error(), "line 2: put the value in quotes") {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestSaveNeverOverwritesABackup(t *testing.T) {
	d := userdata.NewPathsUnder(t.TempDir())
	for _, text := range []string{"# first", "# second", "# first", "# third"} {
		mustWriteFile(t, d.SettingsFile, text)
		if err := SaveChanges(d.SettingsFile, NewDefault(), NewDefault()); err != nil {
			t.Fatal(err)
		}
	}
	paths, _ := filepath.Glob(d.SettingsFile + ".bak*")
	var backups []byte
	for _, path := range paths {
		data, _ := os.ReadFile(path)
		backups = append(backups, data...)
	}
	if expected := "# first# second# third"; string(backups) != expected {
		t.Errorf("%v contain %q, expected %q", paths, backups, expected)
	}
}

func TestConcurrentSavesAreMerged(t *testing.T) {
	d := userdata.NewPathsUnder(t.TempDir())
	lines := []string{"name = 'Ada'", "bell = false", "look = 'ascii'", "player1.fire = 'f'", "player2 = {fire = '/', stop = 'Enter'}"}
	var saves sync.WaitGroup
	for _, line := range lines {
		edited := mustParse(t, line)
		saves.Go(func() {
			if err := SaveChanges(d.SettingsFile, NewDefault(), edited); err != nil {
				t.Error(err)
			}
		})
	}
	saves.Wait()
	if actual, _ := os.ReadFile(d.SettingsFile); !bytes.Equal(actual, Format(mustParse(t, strings.Join(lines, "\n")))) {
		t.Errorf("saved\n%s", actual)
	}
}

func TestNegativeProgressIsReportedAsDamage(t *testing.T) {
	d := userdata.NewPathsUnder(t.TempDir())
	mustWriteFile(t, d.RecordsFile, `{"cleared": {"normal": -1}}`)
	if _, err := LoadRecords(d.RecordsFile); err == nil || !strings.Contains(err.Error(), "is damaged") {
		t.Errorf("unexpected error value: %v", err)
	}
}

func TestWindows1252ErrorNamesTheEncoding(t *testing.T) {
	if _, err := Parse([]byte("\nname = \"Zo\xeb\"")); err == nil || !strings.HasPrefix(err.Error(), "line 2: this is not UTF-8; save") {
		t.Errorf("unexpected error value: %v", err)
	}
}
