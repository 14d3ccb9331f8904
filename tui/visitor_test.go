package tui

import (
	"cmp"
	"crypto/ed25519"
	"crypto/sha256"
	"fmt"
	"net/netip"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gdamore/tcell/v2"
	"golang.org/x/crypto/ssh"

	"tanks/transport/server"
	"tanks/tui/advice"
	"tanks/tui/arena"
	"tanks/tui/internal/termtest"
	"tanks/tui/terminal"
)

func makePublicKey(label string) ssh.PublicKey {
	seed := sha256.Sum256([]byte(label))
	key, _ := ssh.NewPublicKey(ed25519.NewKeyFromSeed(seed[:]).Public())
	return key
}

// runVisitorTest runs test on a server whose admin is "ada". visit logs in with a key that
// depends on name, or with none for "guest".
func runVisitorTest(t *testing.T, configText string, test func(visit func(name string) *appHarness)) {
	directory := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		config, err := server.ParseConfig("test.toml", fmt.Appendf(nil, "admins = [%q]\n%s", ssh.FingerprintSHA256(makePublicKey("ada")), configText))
		if err != nil {
			t.Fatal(err)
		}
		s, err := server.Open(config, directory, nil)
		if err != nil {
			t.Fatal(err)
		}
		var started []*appHarness
		defer func() {
			s.Close()
			for _, h := range started {
				<-h.done
			}
			time.Sleep(time.Minute) // lets pending timers expire
		}()
		test(func(name string) *appHarness {
			identity := server.Identity{Name: name, Addr: netip.AddrFrom4([4]byte{192, 0, 2, byte(len(started))})}
			if name != "guest" {
				identity.PublicKey = makePublicKey(name).Marshal()
			}
			h := &appHarness{T: t, tty: termtest.NewTty(t, termtest.Link{DropsOutput: true}), done: make(chan error, 1)}
			lobby, connectErr := s.Connect(t.Context(), identity)
			screen, screenErr := terminal.New(h.tty, []string{"TERM=xterm-256color"})
			if err := cmp.Or(connectErr, screenErr); err != nil {
				t.Fatal(err)
			}
			h.app, started = newVisitorApp(screen, lobby, advice.KeyDelayHint, false), append(started, h)
			go func() {
				h.done <- h.app.Run()
				close(h.done)
			}()
			h.waitForText("Welcome, ")
			return h
		})
	})
}

const duelRoomConfig = "[[rooms]]\nname = 'Duel'\nmodes = ['deathmatch']\nseats = 1\nfill_to = 2\nmax_rooms = 1\nround_seconds = 5\n"

func TestVisitorQueuesPlaysAndIsRanked(t *testing.T) {
	runVisitorTest(t, duelRoomConfig, func(visit func(string) *appHarness) {
		guest, theo := visit("guest"), visit("theo")
		guest.waitForText("You are unrated", "ObscureKeystrokeTiming=no")
		guest.pressKeys("Enter")
		guest.waitForText("DEATHMATCH", "fire")
		theo.waitForText("1 playing", "guest")
		theo.openItem("Rooms")
		theo.openItem("  1 Duel")
		theo.openItem("Queue for a seat")
		theo.waitForText("number 1 in the queue", "follow")
		guest.quitApp() // it also waits for a minute, in which theo is seated, finishes rounds and idles
		theo.waitForText("your seat was freed")
		theo.pressKeys("Enter")
		theo.openItem("Leaderboard")
		theo.waitForText("1  theo               1000")
		theo.pressKeys("Esc")
		theo.openItem("Statistics")
		theo.waitForText("1000, rank 1", "Deathmatch on")
	})
}

func TestVisitorKeepsNameAndKeys(t *testing.T) {
	runVisitorTest(t, "", func(visit func(string) *appHarness) {
		visit("ada")
		theo := visit("theo")
		renameTo := func(name string) {
			theo.openItem("Settings")
			theo.openItem("Name")
			theo.pressKeys("Ctrl-U")
			theo.typeText(name)
			theo.pressKeys("Enter")
			theo.openItem("Chat")
			theo.pressKeys("F5", "Esc")
		}
		renameTo("ada")
		theo.waitForText(`"ada" is taken`)
		theo.pressKeys("Enter")
		renameTo("[red]t")
		theo.waitForText("Welcome, [red]t.")
		theo.quitApp()
		theo = visit("theo")
		theo.waitForText("Welcome, [red]t.")
		theo.pressKeys("Enter")
		theo.waitForText("F5 chat")
	})
}

func TestFriendsMeetInAnUnlistedCampaign(t *testing.T) {
	runVisitorTest(t, "", func(visit func(string) *appHarness) {
		mira, theo := visit("mira"), visit("theo")
		mira.openItem("Campaign")
		mira.waitForText("1 of 1")
		mira.openItem("Play with friends")
		mira.waitForText("Join code")
		_, rest, _ := strings.Cut(mira.getScreenText(), "Join code")
		theo.openItem("With friends")
		theo.openItem("Join with a code")
		theo.typeText(strings.Fields(rest)[0])
		theo.pressKeys("Enter")
		mira.waitForText("theo")
		mira.openItem("Start")
		theo.waitForText("ENEMY")
	})
}

func TestAdminConsoleBansAVisitor(t *testing.T) {
	runVisitorTest(t, "", func(visit func(string) *appHarness) {
		ada, troll := visit("ada"), visit("troll")
		if strings.Contains(troll.getScreenText(), "Admin") {
			t.Error("a player is offered the admin console")
		}
		troll.pressKeys("Enter")
		ada.openItem("Admin")
		ada.waitForText("announce TEXT               show TEXT to everyone")
		ada.typeText("list")
		ada.pressKeys("Enter")
		ada.waitForText("NUMBER")
		if keys := regexp.MustCompile(`SHA256:\S{43}`).FindAllString(ada.getScreenText(), -1); len(keys) != 2 {
			t.Errorf("expected two whole keys in:\n%s", ada.getScreenText())
		}
		ada.typeText("ban")
		ada.pressKeys("Space")
		ada.typeText("troll")
		ada.pressKeys("Enter")
		ada.waitForText("added ban troll")
		if text := advice.Explain(<-troll.done, advice.SSH); text != "you are banned from this server" {
			t.Errorf("the visit ended with %q, expected the ban", text)
		}
	})
}

func TestVisitorPagesDrawPurelyAtAnySize(t *testing.T) {
	runVisitorTest(t, "welcome = '''"+strings.Repeat("A long welcome.\n", 20)+"'''\n", func(visit func(string) *appHarness) {
		ada := visit("ada")
		for _, size := range [][2]int{{80, 24}, {arena.MinWidth, arena.MinHeight}} {
			ada.resizeWindow(size[0], size[1])
			ada.assertDrawIsPure(tcell.KeyDown, "Quit")
			for item, text := range map[string]string{"Rooms": "Play Teams", "Campaign": "Play alone", "Leaderboard": "Nobody", "Statistics": "Rating", "Admin": "kick WHO"} {
				ada.openItem(item)
				ada.assertDrawIsPure(tcell.KeyDown, text)
				ada.pressKeys("Esc")
			}
		}
	})
}
