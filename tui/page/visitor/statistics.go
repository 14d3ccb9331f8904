package visitor

import (
	"fmt"
	"time"

	"github.com/gdamore/tcell/v2"

	"tanks/sim"
	"tanks/sim/sanitize"
	"tanks/transport/server"
	"tanks/transport/server/store"
	"tanks/tui/arena"
	"tanks/tui/text"
	"tanks/tui/ui"
)

// scroller shows the lines that fit, from a first line that the keys move.
type scroller struct {
	lines      []ui.Line
	firstIndex int
}

// handleKey reports whether key scrolls. height is that of the region passed to draw.
func (s *scroller) handleKey(key tcell.Key, height int) bool {
	step, isScrollKey := map[tcell.Key]int{tcell.KeyUp: -1, tcell.KeyDown: 1, tcell.KeyPgUp: -height, tcell.KeyPgDn: height}[key]
	s.firstIndex = max(min(s.firstIndex+step, len(s.lines)-height), 0)
	return isScrollKey
}

func (s *scroller) draw(r ui.Region) {
	r.DrawLines(s.lines[s.firstIndex:])
	if s.firstIndex+r.GetHeight() < len(s.lines) {
		r.DrawRightAligned(r.GetHeight()-1, ui.NewSpan("▼", ui.Accent))
	}
}

// openTextPage shows lines that scroll between heading and footer, either of which may be empty.
func (p *welcomePage) openTextPage(title string, heading, lines, footer []ui.Line) {
	content := scroller{lines: lines}
	layOut := func(body ui.Region) (middle, bottom ui.Region) {
		return body.SkipRows(len(heading)).SplitRows(len(footer))
	}
	var textPage *ui.Page
	textPage = p.Stack.NewPage(func(r ui.Region) {
		body := r.DrawPageFrame(title, ui.NewHint("↑↓", "scroll"), ui.BackHint)
		body.DrawLines(heading)
		middle, bottom := layOut(body)
		content.draw(middle)
		bottom.DrawLines(footer)
	}, func(event *tcell.EventKey) {
		if ui.IsBackKey(event) || event.Key() == tcell.KeyEnter {
			textPage.Close()
			return
		}
		middle, _ := layOut(textPage.GetRegion().GetPageBody())
		content.handleKey(ui.GetNavigationKey(event), middle.GetHeight())
	})
	textPage.Open()
}

func formatLine(style tcell.Style, format string, args ...any) ui.Line {
	return ui.Line{ui.NewSpan(fmt.Sprintf(format, args...), style)}
}

const leaderFormat = "%6v  %s %6v %7v %6v %7v %7v"

func formatLeader(t store.Totals, style tcell.Style) ui.Line {
	return formatLine(style, leaderFormat, t.Rank, text.PadRight(t.Name, sanitize.MaxNameLength), t.Rating, t.RoundCount, t.WinCount, t.KillCount, t.DeathCount)
}

func (p *welcomePage) openLeaderboard() {
	p.callServer("Cannot read the leaderboard", server.Request{Kind: server.RequestLeaderboard}, func(response server.Response) {
		own := response.Statistics.Totals
		heading := []ui.Line{formatLine(ui.Dim, leaderFormat, "Rank", text.PadRight("Name", sanitize.MaxNameLength), "Rating", "Rounds", "Wins", "Kills", "Deaths")}
		var lines, footer []ui.Line
		for _, leader := range response.Leaders {
			style := ui.Plain
			if leader.Name == own.Name {
				style = ui.Accent
			}
			lines = append(lines, formatLeader(leader, style))
		}
		if len(lines) == 0 {
			heading, lines = nil, []ui.Line{formatLine(ui.Plain, "Nobody has finished a public round yet.")}
		}
		if own.Rank > 0 {
			footer = []ui.Line{nil, formatLeader(own, ui.Accent)}
		}
		p.openTextPage("Leaderboard", heading, lines, footer)
	})
}

func (p *welcomePage) openStatistics() {
	if p.profile.Guest != 0 {
		p.Stack.ShowChoiceDialog("Statistics", guestExplanations[p.profile.Guest], ui.MenuItem{Label: "OK"})
		return
	}
	p.callServer("Cannot read your statistics", server.Request{Kind: server.RequestStatistics}, func(response server.Response) {
		p.openTextPage("Statistics of "+p.profile.Name, nil, formatStatistics(response.Statistics, p.profile.Key), nil)
	})
}

func formatStatistics(statistics server.Statistics, key store.Key) (lines []ui.Line) {
	addField := func(label, format string, args ...any) {
		lines = append(lines, append(formatLine(ui.Dim, "%-10s", label), formatLine(ui.Plain, format, args...)...))
	}
	t := statistics.Totals
	if t.Rank > 0 {
		addField("Rating", "%d, rank %d", t.Rating, t.Rank)
	} else {
		addField("Rating", "none until you finish a public round")
	}
	played := time.Duration(t.PlayedSeconds) * time.Second
	addField("Rounds", "%d, of which %d won, in %d h %02d min", t.RoundCount, t.WinCount, int(played.Hours()), int(played.Minutes())%60)
	addField("Kills", "%d, against %d deaths", t.KillCount, t.DeathCount)
	for _, campaign := range statistics.Campaigns {
		addField("Campaign", "%s: stage %d cleared, best score %d", campaign.Difficulty, campaign.ClearedStage, campaign.BestScore)
	}
	addField("Key", "%s", key)
	const roundFormat = "%s %5v %6v  %-6v %6v"
	if len(statistics.PastRounds) > 0 {
		lines = append(lines, nil, formatLine(ui.Dim, roundFormat, text.PadRight("Last rounds", 36), "Kills", "Deaths", "", "Rating"))
	}
	for _, round := range statistics.PastRounds {
		var mode sim.Mode
		mode.UnmarshalText([]byte(round.Mode)) // a client and its server have the same modes
		style, outcome := ui.Plain, ""
		if round.HasWon {
			style, outcome = ui.Success, "won"
		}
		title := text.PadRight(arena.GetModeName(mode)+" on "+round.Level, 36)
		lines = append(lines, formatLine(style, roundFormat, title, round.KillCount, round.DeathCount, outcome, fmt.Sprintf("%+d", round.RatingChange)))
	}
	return lines
}
