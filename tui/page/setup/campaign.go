package setup

import (
	"fmt"
	"math/rand/v2"

	"tanks/levels"
	"tanks/sim"
	"tanks/transport/match"
	"tanks/tui/page"
	"tanks/tui/ui"
)

// firstStageIndex is the menu index of stage 1.
const firstStageIndex = 3

// campaignPage lists the stages and the player's progress.
type campaignPage struct {
	localMatchPage
	stages []levels.Entry
}

func OpenCampaign(stack *ui.Stack, console *page.Console, startMatch StartFunc) {
	p := &campaignPage{
		form: &Form{Setup: match.Setup{Seed: rand.Uint64()}, console: console}, startMatch: startMatch, playerCount: 1,
		stages: levels.ListBuiltin(sim.Coop),
	}
	p.Page = stack.NewMenuPage(p.draw, &p.menu, p.buildItems)
	p.OnUpdate = p.updatePreview
	p.Open()
	stack.ShowError("Cannot read your progress", console.LoadRecords())
	p.menu.SelectLabel(p.formatStageLabel(p.form.countUnlockedStages()))
}

func (p *campaignPage) formatStageLabel(stage int) string {
	if stage > len(p.stages) {
		return "   Endless"
	}
	return fmt.Sprintf("%2d %s", stage, p.stages[stage-1].Title)
}

func (p *campaignPage) buildItems() []ui.MenuItem {
	items := []ui.MenuItem{p.buildPlayersItem(), p.form.buildDifficultyItem(), ui.Separator}
	unlockedCount := p.form.countUnlockedStages()
	for stage := 1; stage <= len(p.stages)+1; stage++ {
		item := ui.MenuItem{Label: p.formatStageLabel(stage), Description: "Levels made anew, each harder than the last."}
		if stage <= len(p.stages) {
			item.Description = p.stages[stage-1].Description
		}
		if stage <= unlockedCount {
			item.OnSelect = func() {
				p.form.Setup.Stage = stage
				p.submitSetup()
			}
		}
		if stage < unlockedCount && stage <= len(p.stages) {
			item.Badge = "★"
		}
		items = append(items, item)
	}
	return items
}

func (p *campaignPage) updatePreview() {
	if index := p.menu.GetSelectedIndex(p.buildItems()); index >= firstStageIndex {
		p.form.Setup.Stage = index - firstStageIndex + 1
	}
	p.preview.Update(p.form.Setup)
}

func (p *campaignPage) draw(r ui.Region) {
	clearedCount := min(p.form.countUnlockedStages()-1, len(p.stages))
	title := fmt.Sprintf("Campaign: %d of %d stages cleared on %s", clearedCount, len(p.stages), p.form.Setup.Difficulty)
	p.drawBody(r.DrawPageFrame(title, ui.SelectHint, ui.ChangeHint, ui.NewHint("Enter", "start"), ui.BackHint), p.buildItems())
}
