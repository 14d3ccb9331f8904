package tui

import (
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"tanks/sim"
	"tanks/sim/sanitize"
	"tanks/transport/match"
	"tanks/transport/memnet"
	"tanks/transport/room"
	"tanks/tui/page/connect"
	"tanks/tui/ui"
	"tanks/tui/userdata"
)

const (
	hostAddress = "127.0.0.1:8265"
	joinCode    = "red-oak-owl"
)

// runOnlineTest runs test with two Apps on their title menus, connected by memnet.
func runOnlineTest(t *testing.T, test func(host, guest *appHarness)) {
	hostPaths, guestPaths := userdata.NewPathsUnder(t.TempDir()), userdata.NewPathsUnder(t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		network := memnet.New(1, memnet.Link{})
		listen := func(address string) (net.PacketConn, error) { return network.Listen(address), nil }
		host := startApp(t, "mira", hostPaths, room.Config{ListenAddress: hostAddress, ListenPacket: listen}, (*App).OpenTitleMenu)
		defer host.quitApp()
		guest := startApp(t, "theo", guestPaths, room.Config{ListenAddress: "127.0.0.1:9000", ListenPacket: listen}, (*App).OpenTitleMenu)
		defer guest.quitApp()
		test(host, guest)
	})
}

// joinLobby has host open a lobby for setup, and guest join it.
func joinLobby(host, guest *appHarness, setup match.Setup) {
	host.app.loop.Post(func() {
		if err := host.app.Connector.Host(room.HostOptions{Code: joinCode}, setup); err != nil {
			host.Error(err)
		}
	})
	host.waitForText("Lobby")
	guest.app.loop.Post(func() { guest.app.Connector.JoinAddress(hostAddress, connect.JoinOptions{Code: joinCode}) })
	guest.waitForText("Press Enter when you are ready")
	host.waitForText("0 of 1 ready")
}

func TestHostAndJoinThroughTheMenus(t *testing.T) {
	runOnlineTest(t, func(host, guest *appHarness) {
		host.openItem("Host a game")
		host.openItem("Join code")
		host.pressKeys("Ctrl-U")
		host.typeText(joinCode)
		host.pressKeys("Enter")
		host.openItem("Open the lobby")
		host.waitForText("tanks join 127.0.0.1", joinCode, "nobody else is here yet")

		guest.openItem("Join a game")
		guest.openItem("Type an address")
		guest.typeText(hostAddress)
		guest.pressKeys("Enter")
		guest.waitForText("Type the code")
		guest.typeText("wrong")
		guest.pressKeys("Enter")
		guest.waitForText("That code is wrong.")
		guest.pressKeys("Ctrl-U")
		guest.typeText(joinCode)
		guest.pressKeys("Enter")
		guest.waitForText("Press Enter when you are ready")

		host.selectItem("Mode")
		host.pressKeys("Right", "Right") // the second change builds on the first before that is replicated
		guest.waitForText("Teams")
		guest.pressKeys("q", "y")
		guest.waitForText("a tank battle") // not the browser, which closed on joining
		host.waitForText("theo left")
	})
}

func TestGoldenLobbyAndChat(t *testing.T) {
	runOnlineTest(t, func(host, guest *appHarness) {
		joinLobby(host, guest, match.Setup{Mode: sim.TeamBattle, BotCount: 2, Seed: 1})
		guest.pressKeys("t")
		guest.typeText("[red]hello")
		time.Sleep(3 * time.Second)
		guest.assertGolden("lobby-guest-chat")
		guest.pressKeys("Enter")
		host.waitForText("theo: [red]hello")
		host.assertGolden("lobby-leader")
		host.pressKeys("?", "Left")
		host.assertGolden("help-invite")
		host.pressKeys("Esc", "o")
		host.assertGolden("match-settings")
	})
}

func TestLobbyDoesNotTruncateMemberRows(t *testing.T) {
	runOnlineTest(t, func(host, guest *appHarness) {
		name := strings.Repeat("n", sanitize.MaxNameLength)
		guest.app.loop.Post(func() { guest.app.console.NameOverride = name })
		host.app.loop.Post(func() { host.app.console.Settings.ColorBlind = true }) // has the longest color names
		joinLobby(host, guest, match.Setup{Mode: sim.Deathmatch, BotCount: 6, Seed: 1})
		host.waitForText(name, "0ms")
		for row := range strings.Lines(host.getScreenText()) {
			if strings.Contains(row, "■") && strings.Contains(row, "…") {
				t.Errorf("truncated row: %s", row)
			}
		}
	})
}

func TestChatInBattleExpires(t *testing.T) {
	runOnlineTest(t, func(host, guest *appHarness) {
		joinLobby(host, guest, match.Setup{Mode: sim.Deathmatch, Seed: 1})
		guest.pressKeys("t")
		guest.typeText("good")
		host.openItem("Start")
		guest.waitForText("fire") // the chat line stays open when the battle starts
		guest.typeText("luck")
		guest.pressKeys("Enter")
		host.waitForText("goodluck")
		time.Sleep(ui.NoticeDuration + time.Second)
		if screen := host.getScreenText(); strings.Contains(screen, "goodluck") {
			t.Errorf("chat is still shown after %v:\n%s", ui.NoticeDuration, screen)
		}
	})
}

func TestLeaderKicksFromTheLobby(t *testing.T) {
	runOnlineTest(t, func(host, guest *appHarness) {
		joinLobby(host, guest, match.Setup{Mode: sim.Deathmatch, Seed: 1})
		host.pressKeys("End", "Enter")
		host.waitForText("Remove theo from the game?")
		host.pressKeys("y")
		guest.waitForText("The game has ended")
		host.waitForText("nobody else is here yet")
	})
}

func TestTakeoverIsAnnounced(t *testing.T) {
	runOnlineTest(t, func(host, guest *appHarness) {
		joinLobby(host, guest, match.Setup{Mode: sim.Deathmatch, Seed: 1})
		host.pressKeys("q")
		host.waitForText("The others play on without you.")
		host.pressKeys("y")
		guest.waitForText("theo now hosts", "nobody else is here yet")
	})
}
