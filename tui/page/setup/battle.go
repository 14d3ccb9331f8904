package setup

import (
	"math/rand/v2"
	"strconv"

	"tanks/sim"
	"tanks/transport/match"
	"tanks/tui/controls"
	"tanks/tui/page"
	"tanks/tui/ui"
)

// StartFunc starts a local match for playerCount people at this keyboard.
type StartFunc func(setup match.Setup, playerCount int) error

// localMatchPage is the state that the battle and campaign pages share.
type localMatchPage struct {
	*ui.Page
	form        *Form
	startMatch  StartFunc
	playerCount int
	menu        ui.Menu
	preview     page.Preview
}

func (p *localMatchPage) buildPlayersItem() ui.MenuItem {
	return ui.MenuItem{
		Label: "Players", Value: strconv.Itoa(p.playerCount), Description: "Two can share this keyboard: WASD and Space, and the arrows and Enter.",
		OnChange: func(step int) { p.playerCount = 1 + ui.WrapIndex(p.playerCount-1+step, controls.MaxLocalPlayers) },
	}
}

func (p *localMatchPage) submitSetup() {
	p.Stack.ShowError("Cannot start", p.startMatch(p.form.Setup, p.playerCount))
	p.form.Setup.Seed = rand.Uint64()
}

func (p *localMatchPage) drawBody(body ui.Region, items []ui.MenuItem) {
	list, picture := body.SplitColumns(page.FormWidth)
	p.menu.DrawWithDescription(list, items)
	p.preview.Draw(picture, p.form.console, p.playerCount+p.form.Setup.BotCount)
}

// battlePage sets up a local match in any mode.
type battlePage struct{ localMatchPage }

func OpenBattle(stack *ui.Stack, console *page.Console, levelsDirectory string, startMatch StartFunc) {
	setup := match.Setup{Mode: sim.Deathmatch, BotCount: page.GetDefaultBotCount(sim.Deathmatch, 1), Seed: rand.Uint64()}
	p := &battlePage{form: NewForm(stack, console, levelsDirectory, setup), startMatch: startMatch, playerCount: 1}
	p.Page = stack.NewMenuPage(p.draw, &p.menu, p.buildItems)
	p.form.OnChanged = func() { // a default bot count follows the mode
		if s := &p.form.Setup; s.Mode != setup.Mode && s.BotCount == page.GetDefaultBotCount(setup.Mode, 1) {
			s.BotCount = page.GetDefaultBotCount(s.Mode, 1)
		}
		setup = p.form.Setup
	}
	p.OnUpdate = func() {
		p.form.ReportUnreadableProgress(stack)
		p.preview.Update(p.form.Setup)
	}
	p.Open()
}

func (p *battlePage) buildItems() []ui.MenuItem {
	start := ui.MenuItem{Label: "Start", OnSelect: p.submitSetup, Description: page.ModeGoals[p.form.Setup.Mode]}
	return append([]ui.MenuItem{start, ui.Separator, p.buildPlayersItem()}, p.form.BuildItems()...)
}

func (p *battlePage) draw(r ui.Region) {
	p.drawBody(r.DrawPageFrame("Battle", ui.SelectHint, ui.ChangeHint, ui.BackHint), p.buildItems())
}
