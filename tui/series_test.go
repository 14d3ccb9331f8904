package tui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gdamore/tcell/v2"

	"tanks/levels"
	"tanks/sim"
	"tanks/sim/bot"
	"tanks/transport/match"
)

func (h *appHarness) assertNoText(text string) {
	h.Helper()
	if screen := h.getScreenText(); strings.Contains(screen, text) {
		h.Errorf("unexpected %q in\n%s", text, screen)
	}
}

func TestGoldenSeries(t *testing.T) {
	runGoldenTest(t, func(h *appHarness) {
		h.startMatch(match.Setup{Mode: sim.CaptureTheFlag, BotCount: 7, Skill: bot.Hard, Seed: 1, ScoreLimit: 1, WinTarget: 2})
		time.Sleep(2 * time.Second)
		h.pressKeys("p")
		h.waitForText("Restart")
		h.assertGolden("pause-menu")
		h.pressKeys("Enter")
		h.waitForText("FINAL SCORE", "Next round")
		h.pressKeys("Left")
		h.waitForText("●")
		h.assertGolden("results-vote")
		h.resizeWindow(56, 16)
		h.assertGolden("results-vote-56x16")
		h.resizeWindow(80, 24)
		h.pressKeys("Tab")
		h.assertGolden("standings")
		h.pressKeys("Tab", "Enter")
		h.waitForText(strings.ToUpper(levels.ListBuiltin(sim.Deathmatch)[match.CandidateCount].Title))
		for h.waitForText("TANKS"); !strings.Contains(h.getScreenText(), "Champion"); h.waitForText("TANKS") {
			h.pressKeys("Enter")
			time.Sleep(time.Second)
		}
		h.assertGolden("champion")
		h.assertDrawIsPure(tcell.KeyDown, "the series!")
		h.pressKeys("Enter")
		h.waitForText("New series")
	})
}

func TestGoldenPlaylistAndRules(t *testing.T) {
	runOnlineTest(t, func(host, guest *appHarness) {
		joinLobby(host, guest, match.Setup{Mode: sim.Hill, BotCount: 6, Seed: 1})
		host.selectItem("Mode")
		host.pressKeys("Right")
		host.openItem("Playlist")
		host.pressKeys("x", "Enter", "Down", "Down", "Down", "Enter")
		guest.waitForText("4 in turn")
		guest.openItem("Playlist")
		guest.waitForText("Capture the flag on Courtyard")
		guest.pressKeys("x", "Right", "Esc")
		host.assertGolden("playlist")
		host.pressKeys("Esc")
		host.openItem("Rules")
		host.selectItem("Series")
		host.pressKeys("Left")
		guest.waitForText("2 wins")
		host.assertGolden("rules")
		host.pressKeys("Esc")
		host.assertGolden("lobby-playlist")
		host.openItem("Start")
		guest.waitForText("COURTYARD")
	})
}

func TestGoldenCampaignEnding(t *testing.T) {
	runGoldenTest(t, func(h *appHarness) {
		h.startMatch(match.Setup{Stage: sim.CampaignStageCount, Difficulty: sim.Easy, BotCount: 7, Skill: bot.Hard, Seed: 1})
		h.waitForText("Stage 24 cleared", "Boss", "The campaign is won!")
		time.Sleep(20 * time.Second)
		h.assertGolden("campaign-ending")
		h.pressKeys("Enter")
		h.openItem("Play on")
		h.waitForText("STAGE 25")
	})
}

func TestPauseMenuRestartsAndAppliesNewKeys(t *testing.T) {
	runAppTest(t, makeMatchOpener(match.Setup{}), func(h *appHarness) {
		h.waitForText("0:03")
		h.pressKeys("p")
		h.waitForText("Resume")
		h.openItem("Settings")
		h.openItem("Player 1 fire")
		h.pressKeys("f", "Esc")
		h.openItem("Restart")
		h.pressKeys("y")
		h.waitForText("0:00", "f fire", "0:01")
	})
}

func TestGuestSitsOutAndReturns(t *testing.T) {
	runOnlineTest(t, func(host, guest *appHarness) {
		joinLobby(host, guest, match.Setup{Mode: sim.TeamBattle, Seed: 1})
		guest.openItem("Sit out")
		host.waitForText("theo sits out", "bot-2")
		host.pressKeys("Enter")
		guest.waitForText("Enter take a seat", "←→ follow")
		guest.assertNoText("fire")
		guest.assertNoText("pause")
		guest.pressKeys("Enter")
		guest.waitForText("Space fire", "p pause")
		host.assertNoText("bot-2")
	})
}

func TestChatIsVisibleInTheSmallestResults(t *testing.T) {
	runOnlineTest(t, func(host, guest *appHarness) {
		joinLobby(host, guest, match.Setup{Mode: sim.Deathmatch, BotCount: 6, TimeLimit: 1})
		host.resizeWindow(56, 16)
		host.pressKeys("Enter")
		guest.waitForText("Next round")
		guest.typeText("tagain")
		guest.pressKeys("Enter")
		host.waitForText("theo: again", "bot-8", "Next round")
	})
}

func TestGuestKeepsTheCustomLevel(t *testing.T) {
	runOnlineTest(t, func(host, guest *appHarness) {
		design := levels.Generate(sim.Deathmatch, 1, 1)
		design.Title = "Moat"
		existingPath := filepath.Join(guest.paths.LevelsDirectory, "moat.level")
		writeUserFile(t, existingPath, yardLevel)
		joinLobby(host, guest, match.Setup{Mode: sim.Deathmatch, Level: levels.NewCustomSelection(design), TimeLimit: 1})
		host.pressKeys("Enter")
		guest.waitForText("Next round")
		guest.openItem("Keep the level")
		guest.waitForText("--level moat-2")
		guest.assertNoText("Keep the level")
		saved, err := levels.ResolveSelection("moat-2", sim.Deathmatch, guest.paths.LevelsDirectory)
		if existing, _ := os.ReadFile(existingPath); err != nil || !saved.Equal(levels.NewCustomSelection(design)) || string(existing) != yardLevel {
			t.Errorf("the saved level is %q (error %v), and the existing file holds %q", saved.Custom, err, existing)
		}
	})
}

func TestEqualStandingsShareARank(t *testing.T) {
	runGoldenTest(t, func(h *appHarness) {
		h.startMatch(match.Setup{Mode: sim.Deathmatch, BotCount: 1, Seed: 1, TimeLimit: 1})
		h.waitForText("Next round")
		h.pressKeys("Tab")
		if h.waitForText("Standings"); strings.Count(h.getScreenText(), "1st") != 2 {
			t.Errorf("expected two players in 1st:\n%s", h.getScreenText())
		}
	})
}
