package tui

import (
	"github.com/gdamore/tcell/v2"

	"tanks/tui/page"
	"tanks/tui/page/connect"
	"tanks/tui/page/library"
	"tanks/tui/page/options"
	"tanks/tui/page/setup"
	"tanks/tui/ui"
)

// OpenTitleMenu opens a menu of everything that the App's capabilities allow.
func (a *App) OpenTitleMenu() {
	p := &titlePage{console: a.console, openHelp: a.openHelp}
	p.Page = a.Stack.NewPage(p.draw, p.handleKey)
	p.items = append(a.buildTitleItems(), ui.MenuItem{Label: "Quit", OnSelect: p.Close})
	p.Open()
}

func (a *App) openHelp() { options.OpenHelp(a.Stack, a.console, a.console.NewControls(1)) }

func (a *App) buildTitleItems() (items []ui.MenuItem) {
	addItem := func(label, description string, open func()) {
		items = append(items, ui.MenuItem{Label: label, Description: description, OnSelect: open})
	}
	addItem("Campaign", "Defend the base, stage after stage.", func() { setup.OpenCampaign(a.Stack, a.console, a.StartLocalMatch) })
	addItem("Battle", "Any mode and level, with bots or a friend at this keyboard.", func() {
		setup.OpenBattle(a.Stack, a.console, a.getLevelsDirectory(), a.StartLocalMatch)
	})
	if a.config.Network != nil {
		addItem("Host a game", "Open a lobby for up to 8 players, on the network or by ssh.", a.Connector.OpenHosting)
		addItem("Join a game", "Find a game on this network, or type its address.", func() { a.Connector.OpenBrowser(connect.JoinOptions{}) })
	}
	if paths := a.config.Paths; paths != nil {
		addItem("Replays", "Watch a recorded match again.", func() { library.OpenReplays(a.Stack, paths.ReplaysDirectory, a.OpenViewer) })
		addItem("Level editor", "Paint a level of your own, and play it.", func() { library.OpenLevels(a.Stack, a.console, paths.LevelsDirectory, a.OpenEditor) })
	}
	if a.config.Storage != nil {
		addItem("High scores", "The best co-op games on this machine.", func() { library.OpenHighScores(a.Stack, a.console) })
	}
	addItem("Settings", "Your name, the look and the keys.", func() { options.OpenSettings(a.Stack, a.console) })
	addItem("Help", "The keys, the rules and what is what on the field.", a.openHelp)
	return items
}

type titlePage struct {
	*ui.Page
	console  *page.Console
	openHelp func()
	items    []ui.MenuItem
	menu     ui.Menu
}

func (p *titlePage) handleKey(event *tcell.EventKey) {
	switch ui.GetLetter(event) {
	case 'q':
		p.Close()
	case '?':
		p.openHelp()
	default:
		p.menu.HandleKey(event, p.items)
	}
}

func (p *titlePage) draw(r ui.Region) {
	const menuWidth, marginHeight = 18, 8
	r.Fill(ui.Plain)
	scale := min((r.GetHeight()-len(p.items)-marginHeight)/len(logoRows), r.GetWidth()/(2*len(logoRows[0])), 2)
	logoHeight := max(scale*len(logoRows), 1)
	r = r.GetCenter(r.GetWidth(), logoHeight+len(p.items)+marginHeight-1)
	drawLogo(r.GetSubregion(0, 0, r.GetWidth(), logoHeight), scale)
	r = r.SkipRows(logoHeight + 1)
	r.DrawCentered(0, ui.NewSpan("a tank battle for the terminal", ui.Dim))
	list, footer := r.SkipRows(2).SplitRows(4)
	if mode := p.console.GetRenderMode(); mode.ColorCount == 256 && !mode.ASCIIOnly {
		sideWidth, height := (min(list.GetWidth(), 80*scale)-menuWidth)/2, list.GetHeight()+2
		menuX := (r.GetWidth() - menuWidth) / 2
		drawTank(r.GetSubregion(menuX-sideWidth, 1, sideWidth, height), scale, goldTankColors, false)
		drawTank(r.GetSubregion(menuX+menuWidth, 1, sideWidth, height), scale, blueTankColors, true)
	}
	selected := p.menu.Draw(list.GetCenter(menuWidth, len(p.items)), p.items)
	footer.DrawCentered(1, ui.NewSpan(selected.Description, ui.Plain))
	footer.DrawCentered(3, ui.FormatHints(ui.SelectHint, ui.NewHint("Enter", "open"), ui.NewHint("q", "quit"))...)
}
