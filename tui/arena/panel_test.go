package arena

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"
	"time"

	"tanks/sim"
	"tanks/tui/internal/termtest"
)

func TestPanelFitsEightPlayersBesideWidestLevel(t *testing.T) {
	for mode, words := range map[sim.Mode][]string{
		sim.Coop:           {"STAGE 1", "ENEMY", "BASE  safe", "♥3", " 12k"},
		sim.Deathmatch:     {"DEATHMATCH", ":00", " to ", "KILLS PING"},
		sim.TeamBattle:     {"TEAMS", "Blue", "Gold", "■■■", "PTS PING"},
		sim.CaptureTheFlag: {"FLAGS", "Blue", "flag home"},
		sim.Survival:       {"SURVIVAL", "ALIVE 8", "ZONE  shrinks in ", "ARMOUR PING", "♥♥♥"},
		sim.Hill:           {"HILL  empty", "moves in ", "SECONDS PING"},
	} {
		s, _ := makeBotScene(t, mode, 1, sim.MaxSeats)
		w := s.Confirmed
		w.Field.Width, w.Field.Height = 38, 30
		w.Feed[0] = sim.FeedEntry{Kind: sim.DropTaken, Actor: 2, Drop: sim.Star}
		if mode == sim.Coop {
			w.Players[1].Score = 12_300
		}
		s.Seats[1].Ping, s.Seats[2].Bot = 143*time.Millisecond, true
		s.Seats[3].LinkState, s.Seats[4].LinkState, s.Seats[5].LinkState, s.Seats[6].LinkState = LinkLate, LinkForwarded, LinkUnresponsive, LinkDisconnected
		words = append(words, "GUN", "143", " bot\n", "lag", "via", "???", "off", "bot-3 got star", "left side", "? help")
		for seat := range sim.Seat(sim.MaxSeats) {
			words = append(words, " "+s.getPlayerName(seat)+" ")
		}
		s.Predicted = cloneWorld(w)
		p := drawScene(defaultMode, s)
		panel := p.getText(image.Rect(p.field.Max.X, 0, 80, 24))
		for _, word := range words {
			if !strings.Contains(panel, word) {
				t.Errorf("%v does not contain %q:\n%s", mode, word, panel)
			}
		}
	}
}

func TestTruncatedChatMessageKeepsItsSender(t *testing.T) {
	s, _ := makeBotScene(t, sim.TeamBattle, 1, sim.MaxSeats)
	s.Chat = append(s.Chat, ChatLine{From: "lee", Text: strings.Repeat("go left ", 25)})
	if p := drawScene(defaultMode, s); !p.containsText("lee: go left") || !p.containsText("…") || p.containsText("left side") {
		t.Error(p.getText(defaultArea))
	}
}

func TestConsecutiveBaseHitsShareOneFeedRow(t *testing.T) {
	s := makeDuelScene(13, 13)
	hit := sim.FeedEntry{Kind: sim.BaseHit, Actor: 1}
	copy(s.Confirmed.Feed[:], []sim.FeedEntry{hit, hit, hit, {Kind: sim.TankDestroyed, Actor: 1}})
	if actual := drawScene(defaultMode, s).getText(defaultArea); strings.Count(actual, "hit the base") != 1 || !strings.Contains(actual, "mira shot you") {
		t.Error(actual)
	}
}

func TestRemotePlayerShowsZeroPing(t *testing.T) {
	s := makeDuelScene(19, 15)
	if drawScene(defaultMode, s).containsText(" ms") {
		t.Error("a replay shows a ping")
	}
	s.Predicted = cloneWorld(s.Confirmed)
	if actual := drawScene(defaultMode, s).getText(defaultArea); strings.Count(actual, " 0 ms") != 1 {
		t.Error(actual)
	}
}

func TestPlayerTextIsNotInterpreted(t *testing.T) {
	s := makeDuelScene(13, 13)
	s.Seats[1].Name, s.Chat = "[red]\x1b[2J", []ChatLine{{From: "mira", Text: "[::b]hi\a"}}
	s.BlockingPeers = []string{s.Seats[1].Name}
	p := drawScene(defaultMode, s)
	if !p.containsText("Waiting for [red][2J") || !p.containsText("mira: [::b]hi") || strings.ContainsAny(p.getText(defaultArea), "\x1b\a") {
		t.Error(p.getText(defaultArea))
	}
}

func TestAppendRankedSeats(t *testing.T) {
	w := sim.World{TeamScores: [...]int32{0, 1}}
	copy(w.Players[:], []sim.Player{
		{Seated: true, Score: 5, Deaths: 2}, {Seated: true, Team: 1}, {Score: 9}, {Seated: true, Score: 5}, {Seated: true, Team: 1, Score: 1},
	})
	for mode, expected := range map[sim.Mode][]sim.Seat{sim.Hill: {3, 0, 4, 1}, sim.TeamBattle: {4, 1, 3, 0}} {
		w.Mode = mode
		if actual := AppendRankedSeats(nil, &w); !slices.Equal(actual, expected) {
			t.Errorf("%v: got %v, expected %v", mode, actual, expected)
		}
	}
}

func TestFormatDuration(t *testing.T) {
	for frames, expected := range map[sim.Frame]string{29: "0:00", 61 * framesPerSecond: "1:01", 3725 * framesPerSecond: "1:02:05"} {
		if actual := FormatDuration(frames); actual != expected {
			t.Errorf("FormatDuration(%d) = %q, expected %q", frames, actual, expected)
		}
	}
}

func TestDrawDoesNotAllocate(t *testing.T) {
	for _, mode := range gameModes {
		s, step := makeBotScene(t, mode, sim.BossInterval, sim.MaxSeats)
		s.Seats[1].Name, s.Seats[2].Name, s.Title = "a name too long to fit", "", "a title that is too long to fit"
		s.Notice, s.BlockingPeers, s.Overlay = "The host has left", []string{"mira", "lee"}, []string{"turn 9"}
		s.Predicted = new(sim.World)
		r, screen := NewRenderer(defaultMode), termtest.NewScreenWithBounds(defaultArea)
		for sample := range 60 {
			*s.Predicted = *s.Confirmed
			s.Predicted.Paused, s.Confirmed.Paused = sample == 30, sample == 30
			if sample == 59 {
				s.Confirmed.Phase = sim.Over
			}
			if count := testing.AllocsPerRun(3, func() { r.Draw(screen, defaultArea, s) }); count != 0 {
				t.Fatalf("%v: %v allocations in frame %d", mode, count, s.Confirmed.Frame)
			}
			s.Confirmed.Paused = false
			for range 11 {
				step()
			}
		}
	}
}

// BenchmarkDraw draws an eight-player match on a screen that discards its input.
func BenchmarkDraw(b *testing.B) {
	s, step := makeBotScene(b, sim.Coop, sim.CampaignStageCount, sim.MaxSeats)
	for range 300 {
		step()
	}
	for _, size := range []image.Point{{80, 24}, {160, 54}, {300, 80}} {
		b.Run(fmt.Sprintf("%dx%d", size.X, size.Y), func(b *testing.B) {
			r, screen := NewRenderer(defaultMode), newCellScreen(image.Rectangle{Max: size})
			b.ReportAllocs()
			for b.Loop() {
				r.Draw(screen, image.Rectangle{Max: size}, s)
			}
		})
	}
}

func TestBannersShowTheOutcome(t *testing.T) {
	for expected, change := range map[string]func(*sim.World){
		"NOBODY WINS":            func(w *sim.World) { w.Phase = sim.Over },
		"MIRA WINS":              func(w *sim.World) { w.Phase, w.Players[1].Score = sim.Over, 1 },
		"THE LAST TANK WAS LOST": func(w *sim.World) { w.Phase, w.Mode = sim.Over, sim.Coop },
		"STAGE CLEARED":          func(w *sim.World) { w.Phase, w.Mode = sim.Cleared, sim.Coop },
		"Out of lives":           func(w *sim.World) { w.Mode, w.Players[0].Lives, w.Players[1].Lives = sim.Coop, 0, 1 },
		"4 s to come back": func(w *sim.World) {
			w.Players[0].Lives = 0
			w.Mode, w.Players[1] = sim.Coop, sim.Player{Seated: true, Lives: 1, ReconnectGraceTimer: 3*framesPerSecond + 1}
		},
		"GOLD WINS": func(w *sim.World) {
			w.Phase, w.Mode, w.Players[1].Team, w.TeamScores[1] = sim.Over, sim.CaptureTheFlag, 1, 3
		},
		"CAMPAIGN IS WON":     func(w *sim.World) { w.Phase, w.Mode, w.Stage = sim.Cleared, sim.Coop, sim.CampaignStageCount },
		"The last tank wins":  func(w *sim.World) { w.Phase, w.Mode = sim.Countdown, sim.Survival },
		"hill alone for 15 s": func(w *sim.World) { w.Phase, w.Mode = sim.Countdown, sim.Hill },
		"THE BASE FELL":       func(w *sim.World) { w.Phase, w.Mode, w.Bases[0].Exists = sim.Over, sim.Coop, true },
		"ADA AND MIRA SHARE THE WIN": func(w *sim.World) {
			w.Phase, w.Players[0].Score, w.Players[1].Score, w.Players[2].Seated = sim.Over, 1, 1, true
		},
		"BLUE SCORES": func(w *sim.World) { w.Mode, w.RestartTimer, w.Bases[0].Armor = sim.TeamBattle, 9, 5 },
	} {
		s := makeDuelScene(13, 13)
		if change(s.Confirmed); !drawScene(asciiMonochromeMode, s).containsText(expected) {
			t.Errorf("no banner contains %q", expected)
		}
	}
}
