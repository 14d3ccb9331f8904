// Package visitor holds the pages of a public server. They are the same for an SSH visitor and
// for an installed player, because they use only a [server.Lobby].
package visitor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/gdamore/tcell/v2"

	"tanks/sim"
	"tanks/transport/joincode"
	"tanks/transport/room"
	"tanks/transport/server"
	"tanks/tui/controls"
	"tanks/tui/page"
	"tanks/tui/page/options"
	"tanks/tui/ui"
)

const statusInterval = time.Second

// Config is what the pages use besides their console.
type Config struct {
	// Lobby is closed with the welcome page.
	Lobby server.Lobby
	// OpenMatch shows a match that has been entered with input as its input source.
	OpenMatch func(entered *room.Room, input *controls.Controls)
	// Hint is a line of advice for this visit. It may be empty.
	Hint string
	// Spectator starts by watching any battle.
	Spectator bool
}

// welcomePage is the first page of a visit, and stays below the others.
type welcomePage struct {
	*ui.Page
	Config
	console *page.Console
	profile server.Profile
	status  server.Status
	menu    ui.Menu
	// statusDemand is signaled by each update of a page that shows status.
	statusDemand chan struct{}
	// settingsName is the name in the settings when they were last compared.
	settingsName string
}

func OpenWelcome(stack *ui.Stack, console *page.Console, config Config) {
	p := &welcomePage{Config: config, console: console, profile: config.Lobby.GetProfile(), statusDemand: make(chan struct{}, 1), settingsName: console.Settings.Name}
	p.Page = stack.NewMenuPage(p.draw, &p.menu, p.buildItems)
	p.OnUpdate = func() {
		p.demandStatus()
		p.applyNameSetting()
	}
	p.OnKey = func(event *tcell.EventKey) {
		if ui.GetLetter(event) == 'q' { // not Escape, which is pressed repeatedly to leave a match
			p.Close()
		} else if ui.GetLetter(event) == '?' {
			p.openHelp()
		} else {
			p.menu.HandleKey(event, p.buildItems())
		}
	}
	p.OnClose = func() { stack.RunInBackground(p.Lobby.Close) }
	p.Open()
	stack.RunInBackground(p.watchLobby)
	if config.Spectator {
		p.enterRoom(server.RoomRequest{Spectator: true})
	}
}

func (p *welcomePage) demandStatus() {
	select {
	case p.statusDemand <- struct{}{}:
	default:
	}
}

// watchLobby delivers events, and polls the status while it is visible, until the visit ends.
func (p *welcomePage) watchLobby() {
	ctx, demand := p.Lobby.GetContext(), p.statusDemand
	var cooldown <-chan time.Time
	for {
		select {
		case event := <-p.Lobby.GetEventChannel():
			p.Stack.Post(func() { p.handleEvent(event) })
		case <-demand:
			if response, err := p.Lobby.Call(ctx, server.Request{Kind: server.RequestStatus}); err == nil {
				p.Stack.Post(func() { p.status = response.Status })
			}
			demand, cooldown = nil, time.After(statusInterval)
		case <-cooldown:
			demand = p.statusDemand
		case <-ctx.Done():
			p.Stack.Post(func() {
				if p.Close(); !errors.Is(context.Cause(ctx), context.Canceled) {
					p.Stack.ReportFailure("Disconnected", context.Cause(ctx))
				}
			})
			return
		}
	}
}

func (p *welcomePage) handleEvent(event server.Event) {
	switch {
	case p.Lobby.GetContext().Err() != nil:
	case event.SeatOffer != 0:
		p.acceptSeat(event.SeatOffer)
	case event.IsEviction:
		p.CloseAbove()
		p.Stack.ShowChoiceDialog("Idle", event.Notice, ui.MenuItem{Label: "OK"})
	default:
		p.Stack.PostNotice(event.Notice)
	}
}

func (p *welcomePage) enterRoom(request server.RoomRequest) {
	p.Stack.RunTask("Joining…", p.makeEnterTask(request))
}

// makeEnterTask reads the settings now, on the event loop.
func (p *welcomePage) makeEnterTask(request server.RoomRequest) func(context.Context) (onDone, onCanceled func()) {
	matchOptions, playerInput := p.console.NewMatchOptions(1)
	return func(ctx context.Context) (onDone, onCanceled func()) {
		entered, err := p.Lobby.EnterRoom(ctx, request, matchOptions)
		if err != nil {
			return func() { p.Stack.ShowError("Cannot join", err) }, nil
		}
		return func() {
			if entered.IsSpectator() { // a player who finds the room full is one too
				playerInput = p.console.NewControls(0)
			}
			p.CloseAbove()
			p.OpenMatch(entered, playerInput)
		}, entered.Close
	}
}

// acceptSeat shows no progress dialog, because entering closes the spectator's page and all above it.
func (p *welcomePage) acceptSeat(id server.RoomID) {
	task, ctx := p.makeEnterTask(server.RoomRequest{ID: id}), p.Lobby.GetContext()
	p.Stack.RunInBackground(func() {
		onDone, _ := task(ctx)
		p.Stack.Post(func() {
			if ctx.Err() == nil { // otherwise the end of the visit has ended the match
				onDone()
				p.console.RingBell()
			}
		})
	})
}

// callServer runs request behind a progress dialog, and shows its error under title.
func (p *welcomePage) callServer(title string, request server.Request, onResponse func(server.Response)) {
	p.Stack.RunTask("Asking the server…", func(ctx context.Context) (onDone, onCanceled func()) {
		response, err := p.Lobby.Call(ctx, request)
		if err != nil {
			return func() { p.Stack.ShowError(title, err) }, nil
		}
		return func() { onResponse(response) }, nil
	})
}

// applyNameSetting asks the server for a name that was entered in Settings.
func (p *welcomePage) applyNameSetting() {
	name := p.console.Settings.Name
	if name == p.settingsName {
		return
	}
	if p.settingsName = name; p.console.IsSSHGuest { // whose settings must show the name that the server has
		p.console.Settings.Name, p.settingsName = p.profile.Name, p.profile.Name
	}
	if name == "" {
		return
	}
	p.Stack.Post(func() {
		p.callServer("Cannot use that name", server.Request{Kind: server.RequestRename, Text: name}, func(response server.Response) {
			p.profile.Name, p.console.Settings.Name, p.settingsName = response.Text, response.Text, response.Text
		})
	})
}

func (p *welcomePage) openHelp() { options.OpenHelp(p.Stack, p.console, p.console.NewControls(1)) }

func (p *welcomePage) buildItems() []ui.MenuItem {
	items := []ui.MenuItem{
		{Label: "Play", Description: "Join a battle now. Bots fill the empty seats.", OnSelect: func() { p.enterRoom(server.RoomRequest{}) }},
		{Label: "Rooms", Description: "Choose a room to join, queue for or watch.", OnSelect: p.openRooms},
		{Label: "Campaign", Description: "Defend the base, alone or with friends.", OnSelect: p.openCampaign},
		{Label: "With friends", Description: "Open an unlisted room, or enter one with its code.", OnSelect: p.openFriendsDialog},
		{Label: "Leaderboard", Description: "The highest ratings on this server.", OnSelect: p.openLeaderboard},
		{Label: "Statistics", Description: "Your rating, your last rounds and your campaign.", OnSelect: p.openStatistics},
		{Label: "Settings", Description: "Your name, the look and the keys.", OnSelect: func() { options.OpenSettings(p.Stack, p.console) }},
		{Label: "Help", Description: "The keys, the rules and what is what on the field.", OnSelect: p.openHelp},
	}
	if p.profile.IsAdmin {
		items = append(items, ui.MenuItem{Label: "Admin", Description: "List, kick, mute, ban and announce.", OnSelect: p.openAdminConsole})
	}
	return append(items, ui.MenuItem{Label: "Quit", OnSelect: p.Close})
}

func (p *welcomePage) openFriendsDialog() {
	enterByCode := func(isSpectator bool) func() {
		return func() {
			p.Stack.ShowPrompt("Room code", "Type the code that your friend's lobby shows.", "", ui.MaxInputLength, func(typed string) {
				if code := joincode.Parse(typed); code != "" {
					p.enterRoom(server.RoomRequest{Code: code, Spectator: isSpectator})
				}
			})
		}
	}
	p.Stack.ShowChoiceDialog("With friends", "Only those who have its code can enter an unlisted room. Its rounds are not rated.",
		ui.MenuItem{Label: "Open a room", OnSelect: func() { p.enterRoom(server.RoomRequest{NewRoom: &server.UnlistedSetup{Mode: sim.Deathmatch}}) }},
		ui.MenuItem{Label: "Join with a code", OnSelect: enterByCode(false)},
		ui.MenuItem{Label: "Watch with a code", OnSelect: enterByCode(true)},
	)
}

var guestExplanations = map[server.GuestReason]string{
	server.GuestWithoutKey:     "You are unrated, and nothing is saved. To keep your name, make an SSH key with ssh-keygen.",
	server.GuestKeyInUse:       "Your key is playing in another window, so this one is unrated.",
	server.GuestDatabaseFailed: "The server cannot save anything at the moment, so you are unrated.",
}

func (p *welcomePage) draw(r ui.Region) {
	const menuWidth, minWelcomeHeight = 18, 1
	items := p.buildItems()
	body := r.DrawPageFrame(p.profile.ServerName, ui.SelectHint, ui.NewHint("Enter", "open"), ui.NewHint("q", "quit"))
	notes := append(ui.WrapText(guestExplanations[p.profile.Guest], body.GetWidth(), ui.Dim), ui.WrapText(p.Hint, body.GetWidth(), ui.Accent)...)
	greeting := []ui.Line{{ui.NewSpan("Welcome, ", ui.Plain), ui.NewSpan(p.profile.Name, ui.Strong), ui.NewSpan(".", ui.Plain)}}
	for paragraph := range strings.Lines(p.profile.Welcome) {
		greeting = append(greeting, ui.WrapText(strings.TrimSpace(paragraph), body.GetWidth(), ui.Plain)...)
	}
	// In a small window, the menu takes precedence over the welcome text, and both over the notes.
	spareHeight := body.GetHeight() - len(items) - 3
	greeting = greeting[:min(len(greeting), max(spareHeight-len(notes), minWelcomeHeight))]
	body.DrawLines(greeting)
	body, footer := body.SkipRows(len(greeting) + 1).SplitRows(max(min(len(notes), spareHeight-len(greeting)), 0) + 1)
	list, players := body.SplitColumns(menuWidth)
	footer.DrawSpans(0, 0, ui.NewSpan(p.menu.Draw(list, items).Description, ui.Plain))
	footer.SkipRows(1).DrawLines(notes)
	players, _ = players.SplitRows(1)
	p.drawPlayers(players)
}

func (p *welcomePage) drawPlayers(r ui.Region) {
	if p.status.PlayerCount == 0 {
		r.DrawParagraph("Nobody is playing yet. Press Enter, and bots will fight you until someone comes.", ui.Dim)
		return
	}
	r.DrawSpans(0, 0, ui.NewSpan(fmt.Sprintf("%d playing, %d connected", p.status.PlayerCount, p.status.VisitorCount), ui.Success))
	y := 1
	for _, info := range p.status.Rooms {
		if len(info.Players) > 0 && y+1 < r.GetHeight() {
			r.DrawSpans(0, y, ui.NewSpan(describeRound(info), ui.Dim))
			r.DrawSpans(2, y+1, ui.NewSpan(strings.Join(info.Players, ", "), ui.Plain))
			y += 2
		}
	}
}
