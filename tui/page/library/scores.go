package library

import (
	"fmt"
	"time"

	"github.com/gdamore/tcell/v2"

	"tanks/sim/sanitize"
	"tanks/tui/page"
	"tanks/tui/text"
	"tanks/tui/ui"
)

type highScoresPage struct {
	*ui.Page
	console *page.Console
}

func OpenHighScores(stack *ui.Stack, console *page.Console) {
	p := &highScoresPage{console: console}
	p.Page = stack.NewPage(p.draw, p.handleKey)
	p.Open()
	stack.ShowError("Cannot read the scores", console.LoadRecords())
}

func (p *highScoresPage) handleKey(event *tcell.EventKey) {
	if ui.IsBackKey(event) || event.Key() == tcell.KeyEnter {
		p.Close()
	}
}

func (p *highScoresPage) draw(r ui.Region) {
	const rowFormat = "%2v  %s %8v  %5v  %-10v  %7v  %-10v"
	heading := fmt.Sprintf(rowFormat, "", text.PadRight("Name", sanitize.MaxNameLength), "Points", "Stage", "Difficulty", "Players", "Date")
	body := r.DrawPageFrame("High scores", ui.BackHint)
	body = body.GetCenter(len(heading), body.GetHeight())
	scores := p.console.Records.Scores
	if len(scores) == 0 {
		body.DrawCentered(body.GetHeight()/3, ui.NewSpan("None yet. Play the campaign to set the first.", ui.Plain))
		return
	}
	body.DrawSpans(0, 0, ui.NewSpan(heading, ui.Dim))
	for i, s := range scores {
		style := ui.Plain
		if i == 0 {
			style = ui.Accent
		}
		difficulty, date := ui.Capitalize(s.Difficulty.String()), s.AchievedAt.Local().Format(time.DateOnly)
		row := fmt.Sprintf(rowFormat, i+1, text.PadRight(s.Name, sanitize.MaxNameLength), s.Points, s.Stage, difficulty, s.PlayerCount, date)
		body.DrawSpans(0, 1+i, ui.NewSpan(row, style))
	}
}
