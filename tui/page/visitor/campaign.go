package visitor

import (
	"fmt"

	"tanks/sim"
	"tanks/transport/match"
	"tanks/transport/server"
	"tanks/tui/page"
	"tanks/tui/settings"
	"tanks/tui/ui"
)

// maxClearedStage keeps the next stage valid in a match.Setup.
const maxClearedStage = 9998

var difficulties = []sim.Difficulty{sim.Easy, sim.Normal, sim.Hard}

// campaignPage starts co-op in an unlisted room, from a stage that the account has unlocked.
type campaignPage struct {
	*ui.Page
	welcome *welcomePage
	records settings.Records
	setup   match.Setup
	menu    ui.Menu
	preview page.Preview
}

func (p *welcomePage) openCampaign() {
	p.callServer("Cannot read your progress", server.Request{Kind: server.RequestStatistics}, func(response server.Response) {
		c := &campaignPage{welcome: p, records: convertToRecords(response.Statistics)}
		c.selectDifficulty(sim.Normal)
		c.Page = p.Stack.NewMenuPage(c.draw, &c.menu, c.buildItems)
		c.OnUpdate = func() { c.preview.Update(c.setup) }
		c.Open()
	})
}

func convertToRecords(statistics server.Statistics) settings.Records {
	records := settings.Records{ClearedStages: map[sim.Difficulty]int{}}
	for _, campaign := range statistics.Campaigns {
		var difficulty sim.Difficulty
		if difficulty.UnmarshalText([]byte(campaign.Difficulty)) == nil {
			records.ClearedStages[difficulty] = min(max(campaign.ClearedStage, 0), maxClearedStage)
		}
	}
	return records
}

func (c *campaignPage) selectDifficulty(difficulty sim.Difficulty) {
	c.setup.Difficulty, c.setup.Stage = difficulty, c.records.GetClearedStage(difficulty)+1
}

func (c *campaignPage) buildItems() []ui.MenuItem {
	unlockedCount, stageDescription := c.records.GetClearedStage(c.setup.Difficulty)+1, "Clearing a stage unlocks the next."
	if c.welcome.profile.Guest != 0 {
		unlockedCount, stageDescription = sim.CampaignStageCount, "Your progress is not saved, so every stage is open."
	}
	makeStartHandler := func(skipsLobby bool) func() {
		return func() {
			c.welcome.enterRoom(server.RoomRequest{NewRoom: &server.UnlistedSetup{Difficulty: c.setup.Difficulty, Stage: c.setup.Stage, SkipsLobby: skipsLobby}})
		}
	}
	return []ui.MenuItem{
		{Label: "Play alone", Description: "Start now. Help shows a code with which a friend can still come.", OnSelect: makeStartHandler(true)},
		{Label: "Play with friends", Description: "Open a lobby, which they enter with its code.", OnSelect: makeStartHandler(false)},
		ui.Separator,
		{
			Label: "Stage", Value: fmt.Sprintf("%d of %d", c.setup.Stage, unlockedCount), Description: stageDescription,
			OnChange: func(step int) { c.setup.Stage = ui.WrapIndex(c.setup.Stage-1+step, unlockedCount) + 1 },
		},
		{
			Label: "Difficulty", Value: ui.Capitalize(c.setup.Difficulty.String()), Description: "Each difficulty has its own progress.",
			OnChange: func(step int) { c.selectDifficulty(ui.CycleValue(difficulties, c.setup.Difficulty, step)) },
		},
	}
}

func (c *campaignPage) draw(r ui.Region) {
	list, picture := r.DrawPageFrame("Campaign", ui.SelectHint, ui.ChangeHint, ui.NewHint("Enter", "start"), ui.BackHint).SplitColumns(page.FormWidth)
	c.menu.DrawWithDescription(list, c.buildItems())
	c.preview.Draw(picture, c.welcome.console, 1)
}
