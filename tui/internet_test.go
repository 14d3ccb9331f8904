package tui

import (
	"context"
	"log/slog"
	"net"
	"net/netip"
	"regexp"
	"testing"
	"testing/synctest"
	"time"

	"tanks/transport/memnet"
	"tanks/transport/portmap"
	"tanks/transport/relay"
	"tanks/transport/room"
	"tanks/tui/userdata"
)

const serverPassword = "correct horse"

// runInternetTest runs test with two Apps behind symmetric NATs, whose routers answer with
// mapping, and a server at 203.0.113.1 that has serverKey.
func runInternetTest(t *testing.T, serverKey relay.PasswordKey, mapping portmap.Status, test func(host, guest *appHarness)) {
	hostPaths, guestPaths := userdata.NewPathsUnder(t.TempDir()), userdata.NewPathsUnder(t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		network := memnet.New(1, memnet.Link{RoundTrip: 60 * time.Millisecond})
		server := relay.NewService(network.Listen("203.0.113.1:8266"), relay.ServerConfig{PasswordKey: serverKey})
		go server.Serve()
		defer server.Close()
		newConfig := func(publicIP, address string) room.Config {
			router := network.AddRouter(publicIP, memnet.Symmetric)
			return room.Config{
				ListenAddress: address,
				ListenPacket:  func(address string) (net.PacketConn, error) { return router.Listen(address), nil },
				MapPort: func(_ context.Context, _ netip.AddrPort, report func(portmap.Status), _ *slog.Logger) {
					report(mapping)
				},
			}
		}
		host := startApp(t, "mira", hostPaths, newConfig("203.0.113.2", "192.168.2.2:8265"), (*App).OpenTitleMenu)
		defer host.quitApp()
		guest := startApp(t, "theo", guestPaths, newConfig("203.0.113.3", "192.168.3.2:8265"), (*App).OpenTitleMenu)
		defer guest.quitApp()
		host.openItem("Host a game")
		host.selectItem("Internet")
		host.pressKeys("Right")
		test(host, guest)
	})
}

func (h *appHarness) submitPrompt(text string) {
	h.pressKeys("Ctrl-U")
	h.typeText(text)
	h.pressKeys("Enter")
}

func TestHostAndJoinThroughAServer(t *testing.T) {
	runInternetTest(t, relay.DerivePasswordKey(serverPassword), portmap.Status{Err: portmap.ErrUnsupported}, func(host, guest *appHarness) {
		host.openItem("Server")
		host.submitPrompt("203.0.113.9")
		host.openItem("Open the lobby")
		host.waitForText("the server does not answer")
		host.pressKeys("Enter")
		host.openItem("Server")
		host.submitPrompt("203.0.113.1")
		host.openItem("Open the lobby")
		host.waitForText("Server password")
		host.submitPrompt(serverPassword)
		host.waitForText("@203.0.113.1", "nobody else is here yet")
		invite := regexp.MustCompile(`Friends type .*\n.*Join code +\S+`).FindString(host.getScreenText())

		guest.openItem("Join a game")
		guest.openItem("Type an address")
		guest.submitPrompt("1@203.0.113.1")
		guest.waitForText("there is no such room")
		guest.pressKeys("Enter")
		guest.openItem("Type an address")
		guest.submitPrompt(regexp.MustCompile(`\s+`).ReplaceAllString(invite, " ")) // as a paste arrives
		guest.waitForText("Press Enter when you are ready", "relayed: mira")
		host.waitForText("relayed: theo")
		host.openItem("Start")
		host.waitForText("Space fire") // "fire" alone can be a word of the join code
		host.pressKeys("n")
		host.waitForText("theo: relayed, 1")
		host.pressKeys("q", "y")
		guest.waitForText("theo now hosts. The invite")
	})
}

func TestLobbyShowsThePublicAddressOrWhyThereIsNone(t *testing.T) {
	for expected, mapping := range map[string]portmap.Status{
		"tanks join 203.0.113.2:9000":                  {ExternalAddr: netip.MustParseAddrPort("203.0.113.2:9000")},
		"No public address: the router offers no UPnP": {Err: portmap.ErrUnsupported},
		"the router is itself behind":                  {ExternalAddr: netip.MustParseAddrPort("100.64.0.2:9000"), Err: portmap.ErrDoubleNAT},
	} {
		runInternetTest(t, relay.PasswordKey{}, mapping, func(host, _ *appHarness) {
			host.openItem("Open the lobby")
			host.waitForText(expected, "tanks join 192.168.2.2")
		})
	}
}
