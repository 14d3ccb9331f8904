package tui

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"tanks/sim"
	"tanks/transport/match"
	"tanks/tui/controls"
	"tanks/tui/settings"
)

func writeUserFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestSettingsPageKeepsChangesOfAnotherProcess(t *testing.T) {
	runAppTest(t, (*App).OpenTitleMenu, func(h *appHarness) {
		h.openItem("Settings")
		writeUserFile(h.T, h.paths.SettingsFile, "name = 'Ada'\n[player1]\nfire = 'f'")
		h.selectItem("Autofire")
		h.pressKeys("Right", "Esc")
		s, err := settings.Load(h.paths.SettingsFile)
		fireKeys := controls.FormatKeyNames(s.Controls.Keys[controls.Binding{Action: controls.Fire}])
		if err != nil || s.Name != "Ada" || fireKeys != "f" || !s.Controls.Autofire {
			h.Errorf("name %q, fire %q, autofire %v, error %v", s.Name, fireKeys, s.Controls.Autofire, err)
		}
	})
}

func TestCampaignReportsDamagedRecords(t *testing.T) {
	runAppTest(t, (*App).OpenTitleMenu, func(h *appHarness) {
		writeUserFile(h.T, h.paths.RecordsFile, `{"cleared": {"normal": 9`)
		h.openItem("Campaign")
		h.waitForText("Cannot read your progress", "damaged")
	})
}

func TestCoopSetupReportsDamagedRecords(t *testing.T) {
	runAppTest(t, (*App).OpenTitleMenu, func(h *appHarness) {
		writeUserFile(h.T, h.paths.RecordsFile, `{"cleared": {"normal": 9`)
		h.openItem("Battle")
		h.selectItem("Mode") // no notice covers the menu in a mode that has no progress
		h.pressKeys("Left")
		h.waitForText("Cannot read your progress", "damaged")
	})
}

func TestLobbyReportsDamagedRecordsToItsLeader(t *testing.T) {
	runOnlineTest(t, func(host, guest *appHarness) {
		writeUserFile(t, host.paths.RecordsFile, `{"cleared": {"normal": 9`)
		joinLobby(host, guest, match.Setup{Mode: sim.Coop})
		host.waitForText("Cannot read your progress")
	})
}

func TestBattleFormCyclesThroughEqualFilesAndSkipsInvalidOnes(t *testing.T) {
	runAppTest(t, (*App).OpenTitleMenu, func(h *appHarness) {
		const tiles = "tiles:\n1....\n.....\n..#..\n.....\n....2\n"
		for name, content := range map[string]string{"a": "title: First\n" + tiles, "b": "title: Twin\n" + tiles, "c": "invalid", "d": "title: Twin\n" + tiles} {
			writeUserFile(h.T, filepath.Join(h.paths.LevelsDirectory, name+".level"), content)
		}
		h.openItem("Battle")
		h.selectItem("Level")
		for _, step := range [][2]string{{"Left", "Twin"}, {"Left", "Twin"}, {"Left", "First"}, {"Right", "Twin"}, {"Right", "Twin"}} {
			h.pressKeys(step[0])
			h.waitForText(step[1])
		}
		h.pressKeys("Right", "Right")
		h.waitForText("◄ Random")
	})
}

func TestReplayListReachesTheOldestOfManyFiles(t *testing.T) {
	runAppTest(t, (*App).OpenTitleMenu, func(h *appHarness) {
		for index := range 120 {
			path, modifiedAt := filepath.Join(h.paths.ReplaysDirectory, fmt.Sprint(index, ".replay")), time.Date(1980+index, 6, 15, 12, 0, 0, 0, time.Local)
			writeUserFile(h.T, path, "invalid")
			if err := os.Chtimes(path, modifiedAt, modifiedAt); err != nil {
				h.Fatal(err)
			}
		}
		h.openItem("Replays")
		h.waitForText("2099-06-15")
		h.pressKeys("Up")
		h.waitForText("1980-06-15")
	})
}
