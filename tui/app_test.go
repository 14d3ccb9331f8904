package tui

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gdamore/tcell/v2"

	"tanks/levels"
	"tanks/sim"
	"tanks/sim/bot"
	"tanks/transport/match"
	"tanks/tui/controls"
	"tanks/tui/settings"
	"tanks/tui/ui"
)

func makeMatchOpener(setup match.Setup) func(*App) {
	return func(a *App) {
		if err := a.StartLocalMatch(setup, 1); err != nil {
			panic(err)
		}
	}
}

func TestEveryEntryOfTheMenuOpensAndGoesBack(t *testing.T) {
	runAppTest(t, (*App).OpenTitleMenu, func(h *appHarness) {
		for entry, heading := range map[string]string{
			"Campaign": "0 of 24 stages", "Battle": "Score limit", "Host a game": "Who can join", "Join a game": "Type an address",
			"Replays": "None yet", "Level editor": "New level", "High scores": "None yet", "Settings": "Autofire", "Help": "Latched controls",
		} {
			h.openItem(entry)
			h.waitForText(heading)
			h.pressKeys("Esc")
			h.waitForText("a tank battle")
		}
		h.openItem("Quit")
		<-h.done
	})
}

func TestIdleMenuDrawsAndWritesNothing(t *testing.T) {
	var drawCount atomic.Int32
	openMenuAndCounter := func(a *App) {
		a.OpenTitleMenu()
		a.Stack.NewOverlay(func(ui.Region) { drawCount.Add(1) }, func(*tcell.EventKey) {}).Open()
	}
	runAppTest(t, openMenuAndCounter, func(h *appHarness) {
		time.Sleep(10 * time.Second)
		draws, written := drawCount.Load(), h.tty.GetWriteCount()
		time.Sleep(time.Hour)
		if draws == 0 || drawCount.Load() != draws || h.tty.GetWriteCount() != written {
			h.Errorf("draws went from %d to %d, and writes from %d to %d", draws, drawCount.Load(), written, h.tty.GetWriteCount())
		}
	})
}

func TestKeyIsDrawnBeforeTheNextTick(t *testing.T) {
	runAppTest(t, makeMatchOpener(match.Setup{}), func(h *appHarness) {
		h.waitForText("0:01")
		for key, arrow := range map[string]string{"Left": "◄", "Right": "►", "Down": "▼"} {
			time.Sleep(time.Second)
			if h.pressKeys(key); !strings.Contains(h.getScreenText(), arrow) {
				h.Errorf("%s has not turned the tank:\n%s", key, h.getScreenText())
			}
		}
	})
}

func TestDialogsPauseALocalGame(t *testing.T) {
	runAppTest(t, makeMatchOpener(match.Setup{}), func(h *appHarness) {
		for second, keys := range [][2]string{{"?", "Esc"}, {"q", "Enter"}, {"p", "p"}} {
			clock := fmt.Sprintf("0:%02d", second+1)
			h.waitForText(clock)
			h.pressKeys(keys[0])
			time.Sleep(5 * time.Second)
			if h.pressKeys(keys[1]); !strings.Contains(h.getScreenText(), clock) {
				h.Errorf("the game ran on behind %s:\n%s", keys[0], h.getScreenText())
			}
		}
	})
}

// yardLevel is a co-op level with one enemy, which appears in the player's line of fire.
const yardLevel = `title: Yard
wave: 1 basic
tiles:
@E@@@
@.@@@
@.@@@
@.@@@
@1.A@
`

func TestALostGameLeavesOneHighScoreAndARecording(t *testing.T) {
	runAppTest(t, func(a *App) {
		a.OpenTitleMenu()
		makeMatchOpener(match.Setup{Level: levels.Selection{Custom: []byte(yardLevel)}})(a)
	}, func(h *appHarness) {
		fireUntil := func(text string) {
			for range 200 {
				if strings.Contains(h.getScreenText(), text) {
					break
				}
				h.pressKeys("Enter")
				time.Sleep(time.Second / 4)
			}
			h.waitForText(text)
		}
		fireUntil("Stage 1 cleared")
		h.waitForText("STAGE 2", "0:01")
		h.pressKeys("Right")
		fireUntil("Try this stage again")
		h.pressKeys("Enter") // still part of the burst
		time.Sleep(time.Second)
		h.waitForText("The base fell on stage 2", "A high score: number 1")
		h.openItem("Leave")
		h.openItem("High scores")
		h.waitForText("mira")
		records, err := settings.LoadRecords(h.paths.RecordsFile)
		if err != nil || len(records.Scores) != 1 || records.Scores[0].Stage != 2 || records.GetClearedStage(sim.Normal) != 0 {
			h.Errorf("records = %+v (error %v), expected one score, and no progress from a level outside the campaign", records, err)
		}
		h.pressKeys("Esc")
		time.Sleep(time.Second)
		h.openItem("Replays")
		h.waitForText("Yard")
		h.pressKeys("Enter")
		h.waitForText("STAGE 1")
	})
}

func TestClearingAStageOpensTheNext(t *testing.T) {
	runAppTest(t, (*App).OpenTitleMenu, func(h *appHarness) {
		h.openItem("Campaign")
		h.waitForText("►  1 First Light")
		h.app.loop.Post(func() { makeMatchOpener(match.Setup{BotCount: 7, Skill: bot.Hard, Seed: 1})(h.app) })
		h.waitForText("Stage 1 cleared")
		h.pressKeys("p")
		h.waitForText("PAUSED")
		h.pressKeys("q", "y")
		h.waitForText("1 of 24 stages cleared")
		h.openItem(" 2 ")
		h.waitForText("STAGE 2")
	})
}

func TestEachModeIsSetUpAndPlayedToTheNextRound(t *testing.T) {
	runAppTest(t, (*App).OpenTitleMenu, func(h *appHarness) {
		h.openItem("Battle")
		h.selectItem("Time limit")
		for !strings.Contains(h.getScreenText(), " 1:00") {
			h.pressKeys("Left")
		}
		for _, mode := range []string{"Deathmatch", "Teams", "Capture the flag", "Survival", "Hill"} {
			h.openItem("Start")
			h.waitForText(mode+" on ", "bot-4")
			h.openItem("Next round")
			h.waitForText("0:59")
			h.pressKeys("q", "y")
			h.selectItem("Mode")
			h.pressKeys("Right")
		}
		h.waitForText("Playlist")
		h.pressKeys("Right")
		if h.waitForText("Co-op"); strings.Contains(h.getScreenText(), "Bot skill") {
			h.Errorf("the bots of a battle stayed for co-op:\n%s", h.getScreenText())
		}
	})
}

func TestSettingsAreSavedAndNoActionLosesItsKey(t *testing.T) {
	runAppTest(t, (*App).OpenTitleMenu, func(h *appHarness) {
		h.openItem("Settings")
		h.openItem("Name")
		h.typeText("[red]jo")
		h.pressKeys("Enter")
		h.openItem("Autofire")
		h.openItem("Player 1 fire")
		h.pressKeys("x")
		h.waitForText("Swapped: x was the key for player 1 stop, which is now Space.")
		h.pressKeys("Esc")
		saved, err := settings.Load(h.paths.SettingsFile)
		keys := func(action controls.Action) string {
			return controls.FormatKeyNames(saved.Controls.Keys[controls.Binding{Action: action}])
		}
		if err != nil || saved.Name != "[red]jo" || !saved.Controls.Autofire || keys(controls.Fire) != "x" || keys(controls.Stop) != "Space" {
			h.Errorf("saved %+v (%v)", saved, err)
		}
	})
}

func TestSettingsThatCannotBeSavedAreReported(t *testing.T) {
	runAppTest(t, (*App).OpenTitleMenu, func(h *appHarness) {
		if err := os.MkdirAll(filepath.Join(h.paths.SettingsFile, "in the way"), 0o700); err != nil {
			h.Fatal(err)
		}
		h.openItem("Settings")
		h.openItem("Bell")
		h.pressKeys("Esc")
		h.waitForText("The settings were not saved")
	})
}

func TestUnsavedLevelIsKeptOnExit(t *testing.T) {
	runAppTest(t, (*App).OpenTitleMenu, func(h *appHarness) {
		h.openItem("Level editor")
		h.openItem("New level")
		h.typeText("../out")
		h.pressKeys("Enter")
		h.waitForText("cannot hold")
		h.pressKeys("Enter", "Enter")
		h.typeText("moat")
		h.pressKeys("Enter", "Space", "p")
		h.waitForText("STAGE 1")
		h.pressKeys("q", "y")
		h.quitApp()
		notices := h.app.Stack.DrainNotices()
		if len(notices) != 1 || !strings.Contains(notices[0], "unsaved work is in "+h.paths.LevelsDirectory) {
			h.Errorf("ending with unsaved work gave the notices %q", notices)
		}
		if _, err := os.Stat(h.paths.ReplaysDirectory); err == nil {
			h.Error("a test-play was recorded")
		}
	})
}

func TestTooSmallAWindowShowsANoticeAndRecovers(t *testing.T) {
	runAppTest(t, (*App).OpenTitleMenu, func(h *appHarness) {
		h.resizeWindow(50, 10)
		h.waitForText("This window is 50x10")
		h.resizeWindow(56, 16)
		h.waitForText("Campaign")
		h.selectItem("Quit")
	})
}

func TestALocalGameWaitsWhileTheWindowIsTooSmall(t *testing.T) {
	runAppTest(t, makeMatchOpener(match.Setup{}), func(h *appHarness) {
		h.waitForText("0:01")
		h.resizeWindow(50, 10)
		time.Sleep(5 * time.Second)
		h.resizeWindow(80, 24)
		h.waitForText("PAUSED", "0:01")
		h.pressKeys("p")
		h.waitForText("0:02")
	})
}

func TestTheLegendScrollsInASmallWindow(t *testing.T) {
	runAppTest(t, (*App).OpenTitleMenu, func(h *appHarness) {
		h.resizeWindow(56, 16)
		h.pressKeys("?", "Right")
		h.pressKeys(slices.Repeat([]string{"Down"}, 30)...)
		h.waitForText("tanks slide", "destroys enemies")
	})
}

func TestResultsOfEightFitTheMinimumWindow(t *testing.T) {
	runAppTest(t, makeMatchOpener(match.Setup{Mode: sim.Deathmatch, BotCount: 7, TimeLimit: 1}), func(h *appHarness) {
		h.resizeWindow(56, 16)
		h.waitForText("Next round", "A draw", "mira", "bot-8", "Leave")
	})
}

func TestTheHintsForTwoFitBesideTheWidestLevel(t *testing.T) {
	runAppTest(t, func(a *App) { a.StartLocalMatch(match.Setup{Mode: sim.Deathmatch}, 2) }, func(h *appHarness) {
		h.waitForText("wasd Space x P1", "arrows Enter / P2")
	})
}

func TestRandomKeysAndSizesDoNotPanic(t *testing.T) {
	keys := slices.Concat(slices.Repeat([]string{"Enter", "Down"}, 3), strings.Fields("Up Left Right Esc Esc Tab End PgUp Space q y n p t ? é"))
	for seed := range uint64(3) {
		random := rand.New(rand.NewPCG(seed, 0))
		// The bottom page opens another whenever it receives a key. It omits the pages that use the network.
		openBottomPage := func(a *App) {
			items := slices.DeleteFunc(a.buildTitleItems(), func(item ui.MenuItem) bool { return strings.HasSuffix(item.Label, " a game") })
			items = append(items, ui.MenuItem{OnSelect: func() { makeMatchOpener(match.Setup{Mode: sim.CaptureTheFlag, BotCount: 7, TimeLimit: 1})(a) }})
			a.Stack.NewPage(func(ui.Region) {}, func(*tcell.EventKey) { items[random.IntN(len(items))].OnSelect() }).Open()
		}
		runAppTest(t, openBottomPage, func(h *appHarness) {
			for range 30 {
				h.resizeWindow(40+random.IntN(90), 12+random.IntN(30))
				for range 15 {
					h.pressKeys(keys[random.IntN(len(keys))])
				}
			}
			h.resizeWindow(80, 24)
			h.app.loop.Post(func() { h.app.Stack.CloseAll(); h.app.OpenTitleMenu() })
			h.waitForText("┴┬┴┬") // the logo
		})
	}
}

func TestPauseBannerSaysHowToResume(t *testing.T) {
	runAppTest(t, func(a *App) { a.StartLocalMatch(match.Setup{}, 1) }, func(h *appHarness) {
		h.pressKeys("p")
		h.waitForText("PAUSED", "by mira", "p resumes")
	})
}

func TestSSHGuestMenuExcludesFilesAndNetwork(t *testing.T) {
	runInKitty(t, true, func(h *appHarness, _ *kittyTty) {
		var labels []string
		for _, item := range h.app.buildTitleItems() {
			labels = append(labels, item.Label)
		}
		if expected := []string{"Campaign", "Battle", "Settings", "Help"}; !slices.Equal(labels, expected) {
			h.Errorf("menu items = %q, expected %q", labels, expected)
		}
		h.openItem("Settings")
		h.waitForText("guest") // the default name, which must not be the host's login name
	})
}
