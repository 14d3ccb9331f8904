package connect

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"net/netip"
	"strings"

	"tanks/transport/joincode"
	"tanks/transport/lockstep"
	"tanks/transport/match"
	"tanks/transport/netaddr"
	"tanks/transport/relay"
	"tanks/transport/room"
	"tanks/transport/sshd"
	"tanks/tui/ui"
)

var syncDescriptions = [...]string{
	lockstep.Auto:       "A slow link holds up only its own player.",
	lockstep.Strict:     "Everyone waits for the slowest player, and no input is ever late.",
	lockstep.Optimistic: "Nobody is ever waited for.",
}

// Host opens a lobby. If that involves a server, it runs in the background and returns nil.
func (c *Connector) Host(hostOptions room.HostOptions, setup match.Setup) error {
	matchOptions, input := c.Console.NewMatchOptions(1)
	if hostOptions.Internet.Server == "" {
		hosted, err := room.Host(c.Network.Room, hostOptions, matchOptions, setup)
		if err == nil {
			c.OpenMatch(hosted, input)
		}
		return err
	}
	c.Stack.RunTask("Opening a room on the server…", func(ctx context.Context) (onDone, onCanceled func()) {
		hosted, err := room.HostContext(ctx, c.Network.Room, hostOptions, matchOptions, setup)
		switch {
		case err == nil:
			return func() { c.OpenMatch(hosted, input) }, hosted.Close
		case errors.Is(err, relay.ErrWrongPassword):
			return func() { c.promptForPassword(hostOptions, setup) }, nil
		}
		return func() { c.Stack.ReportFailure("Cannot host", err) }, nil
	})
	return nil
}

func (c *Connector) promptForPassword(hostOptions room.HostOptions, setup match.Setup) {
	prompt := c.Stack.ShowPrompt("Server password", "This server needs its password to open a room. Friends do not need it.", "", ui.MaxInputLength, func(typed string) {
		hostOptions.Internet.Password = strings.TrimSpace(typed)
		c.Stack.ShowError("Cannot host", c.Host(hostOptions, setup))
	})
	if prompt.MaskInput(); hostOptions.Internet.Password != "" {
		prompt.ErrorText = "That password is wrong."
	}
}

// hostingPage selects who may join a new lobby.
type hostingPage struct {
	*ui.Page
	connector          *Connector
	code               joincode.Code
	isOpen, acceptsSSH bool
	usesInternet       bool
	syncPolicy         lockstep.SyncPolicy
	menu               ui.Menu
}

func (c *Connector) OpenHosting() {
	p := &hostingPage{connector: c, code: joincode.Generate()}
	p.Page = c.Stack.NewMenuPage(p.draw, &p.menu, p.buildItems)
	p.Open()
}

func (p *hostingPage) buildItems() []ui.MenuItem {
	accessItem := ui.MenuItem{
		Label: "Who can join", Value: "Those with the code", OnChange: func(int) { p.isOpen = !p.isOpen },
		Description: "Tell friends the code. The lobby shows it, and the command to type.",
	}
	codeItem := ui.MenuItem{Label: "Join code", Value: string(p.code), OnSelect: p.promptForCode, Description: "Enter changes it to words of your own."}
	if p.isOpen {
		accessItem.Value, accessItem.Description = "Anyone", "Anyone who can reach this machine can join, with no code. The game is still encrypted."
		codeItem = ui.MenuItem{Label: codeItem.Label, Value: "none"}
	}
	serverItem := ui.MenuItem{Label: "Server", Value: "not used"}
	if p.usesInternet {
		serverItem.Value, serverItem.OnSelect = cmp.Or(p.connector.Console.Settings.Server, "none"), p.promptForServer
		serverItem.Description = "A machine that runs tanks serve lets friends join behind any router. With none, yours must open a port."
	}
	return []ui.MenuItem{
		{Label: "Open the lobby", OnSelect: p.openLobby, Description: "You choose the mode and the level there, while friends arrive."},
		ui.Separator, accessItem, codeItem,
		{
			Label: "Internet", Value: ui.FormatOnOff(p.usesInternet), OnChange: func(int) { p.usesInternet = !p.usesInternet },
			Description: "Lets friends in other homes join. The game asks your router to open its port, and closes it afterwards.",
		},
		serverItem,
		{
			Label: "Guests by ssh", Value: ui.FormatOnOff(p.acceptsSSH), OnChange: func(int) { p.acceptsSSH = !p.acceptsSSH },
			Description: "Friends with nothing installed play through ssh. They get the game and nothing else.",
		},
		{
			Label: "Sync", Value: p.syncPolicy.String(), Description: syncDescriptions[p.syncPolicy],
			OnChange: func(step int) {
				p.syncPolicy = lockstep.SyncPolicy(ui.WrapIndex(int(p.syncPolicy)+step, len(syncDescriptions)))
			},
		},
	}
}

func (p *hostingPage) promptForCode() {
	p.Stack.ShowPrompt("Join code", "Type any words.", string(p.code), ui.MaxInputLength, func(typed string) {
		if code := joincode.Parse(typed); code != "" {
			p.code = code
		}
	})
}

// promptForServer stores the server in the settings, so that it is typed once.
func (p *hostingPage) promptForServer() {
	console := p.connector.Console
	p.Stack.ShowPrompt("Server", "Type its name, such as play.example.org, or nothing for no server.", console.Settings.Server, ui.MaxInputLength, func(typed string) {
		base := console.Settings
		if err := console.Settings.SetServer(typed); err != nil {
			p.Stack.ShowError("Cannot use that", err)
		} else if console.Storage != nil {
			p.Stack.ShowError("The server was not saved", console.Storage.SaveSettings(base, console.Settings))
		}
	})
}

func (p *hostingPage) openLobby() {
	var hostOptions room.HostOptions
	if p.usesInternet {
		hostOptions.Internet = room.InternetOptions{IsEnabled: true, Server: p.connector.Console.Settings.Server, Password: p.connector.Network.ServerPassword}
	}
	if !p.isOpen {
		hostOptions.Code = p.code
	}
	if p.acceptsSSH {
		// SSH binds the same IP address as the match. Host reports an invalid one.
		listenAddr, _ := netaddr.ParseListenAddr(p.connector.Network.Room.ListenAddress, 0)
		hostOptions.SSHAddress = netip.AddrPortFrom(listenAddr.Addr(), sshd.DefaultPort).String()
	}
	p.Stack.ShowError("Cannot host", p.connector.Host(hostOptions, match.Setup{Sync: p.syncPolicy, Seed: rand.Uint64()}))
}

func (p *hostingPage) draw(r ui.Region) {
	p.menu.DrawWithDescription(r.DrawPageFrame("Host a game", ui.SelectHint, ui.ChangeHint, ui.BackHint).GetNarrowColumn(), p.buildItems())
}
