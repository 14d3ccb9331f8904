package play

import (
	"fmt"
	"slices"
	"strconv"

	"tanks/sim"
	"tanks/tui/arena"
	"tanks/tui/controls"
	"tanks/tui/text"
	"tanks/tui/ui"
)

const (
	numberWidth, remarkWidth, rankWidth, minNameWidth = 7, 6, 5, 8
	// tableFrameHeight is the number of rows in a table's border and headline.
	tableFrameHeight = 6
)

type scoreColumn struct {
	heading  string
	getValue func(*sim.Player) int
}

var (
	pointsColumn = scoreColumn{"Score", func(p *sim.Player) int { return int(p.Score) }}
	killsColumn  = scoreColumn{"Kills", func(p *sim.Player) int { return int(p.Kills) }}
	deathsColumn = scoreColumn{"Deaths", func(p *sim.Player) int { return int(p.Deaths) }}
)

func getScoreColumns(mode sim.Mode) []scoreColumn {
	capturesColumn := scoreColumn{"Bases", func(p *sim.Player) int { return int(p.Captures) }}
	if mode == sim.CaptureTheFlag {
		capturesColumn.heading = "Flags"
	}
	if mode.HasTeams() {
		return []scoreColumn{capturesColumn, killsColumn, deathsColumn, pointsColumn}
	}
	return []scoreColumn{killsColumn, deathsColumn, pointsColumn}
}

func formatHeadings(indent int, headings []string) ui.Line {
	line := ui.Line{ui.NewSpan(text.PadRight("", indent), ui.Dim)}
	for _, heading := range headings {
		line = append(line, ui.NewSpan(text.PadLeft(heading, numberWidth), ui.Dim))
	}
	return line
}

// formatRank returns the team of seat, or its rank in a free-for-all. Equal scores share a rank.
func formatRank(w *sim.World, seat sim.Seat) string {
	if w.Mode.HasTeams() {
		return arena.GetTeamName(w.Players[seat].Team)
	}
	rank := 1
	for _, other := range &w.Players {
		if other.Seated && other.Score > w.Players[seat].Score {
			rank++
		}
	}
	return formatOrdinal(rank)
}

// formatScoreTable returns a heading and one row for each player. It shortens the names to fit width.
func (b *battle) formatScoreTable(columns []scoreColumn, width int) []ui.Line {
	world := b.view.Confirmed
	seats, columnWidth, rankColumnWidth := arena.AppendRankedSeats(nil, world), minNameWidth, rankWidth
	if world.Mode == sim.Coop {
		rankColumnWidth = 0
	}
	for _, seat := range seats {
		columnWidth = max(columnWidth, text.MeasureWidth(b.getSeatName(seat)))
	}
	columnWidth = max(min(columnWidth, width-rankColumnWidth-len(columns)*numberWidth), minNameWidth)
	var headings []string
	for _, column := range columns {
		headings = append(headings, column.heading)
	}
	lines := []ui.Line{formatHeadings(rankColumnWidth+columnWidth, headings)}
	for _, seat := range seats {
		isLocal := b.isLocalSeat(seat)
		line := ui.Line{ui.NewSpan(text.PadRight(b.getSeatName(seat), columnWidth), b.getSeatStyle(seat).Bold(isLocal))}
		if rankColumnWidth > 0 {
			line = slices.Insert(line, 0, ui.NewSpan(text.PadRight(formatRank(world, seat), rankWidth), ui.Dim))
		}
		for _, column := range columns {
			line = append(line, ui.NewSpan(text.PadLeft(strconv.Itoa(column.getValue(&world.Players[seat])), numberWidth), ui.Plain.Bold(isLocal)))
		}
		lines = append(lines, line)
	}
	return lines
}

// formatResultsTable adds each player's series wins and status to the round's scores.
func (b *battle) formatResultsTable(width int) []ui.Line {
	world := b.view.Confirmed
	if b.hasSeries() {
		width -= numberWidth
	}
	if b.room.IsOnline() {
		width -= remarkWidth
	}
	table := b.formatScoreTable(getScoreColumns(world.Mode), width)
	if b.hasSeries() {
		table[0] = append(table[0], formatHeadings(0, []string{"Series"})...)
	}
	for index, seat := range arena.AppendRankedSeats(nil, world) {
		row, s := &table[1+index], b.view.Seats[seat]
		if b.hasSeries() {
			*row = append(*row, b.formatSeriesWins(b.view.Series.FindStanding(s.Name, s.Bot)))
		}
		if b.room.IsOnline() {
			*row = append(*row, b.formatRemark(seat))
		}
	}
	return table
}

// formatRemark returns the status of a player, padded so that a change does not move the table.
func (b *battle) formatRemark(seat sim.Seat) ui.Span {
	remark := ui.NewSpan("", ui.Dim)
	switch s := b.view.Seats[seat]; {
	case s.HasSubstitute || !b.view.Confirmed.Players[seat].Present:
		remark.Text = " away"
	case s.Bot || b.view.Confirmed.Phase <= sim.Playing:
	case slices.Contains(b.view.OutgoingNames, s.Name):
		remark = ui.NewSpan(" out", ui.Danger)
	case s.Ready:
		remark = ui.NewSpan(" ready", ui.Success)
	}
	remark.Text = text.PadRight(remark.Text, remarkWidth)
	return remark
}

func measureLines(lines []ui.Line) (width int) {
	for _, line := range lines {
		width = max(width, line.MeasureWidth())
	}
	return width
}

func padLine(line ui.Line, width int) ui.Line {
	return append(line, ui.NewSpan(text.PadRight("", width-line.MeasureWidth()), ui.Plain))
}

// drawCenteredLines centers lines as one block, and returns the rows below them.
func drawCenteredLines(r ui.Region, lines []ui.Line) ui.Region {
	r.GetCenter(measureLines(lines), r.GetHeight()).DrawLines(lines)
	return r.SkipRows(len(lines))
}

// drawTable draws headline and table in a dialog frame.
// If r is too short, it omits the frame, and then the table's last rows.
func drawTable(r ui.Region, title string, headline ui.Line, table []ui.Line, hints ...ui.Hint) {
	width, height := max(measureLines(table), headline.MeasureWidth()), len(table)
	var body ui.Region
	if height+tableFrameHeight <= r.GetHeight() && width+2*ui.DialogMargin <= r.GetWidth() {
		body = r.DrawDialogFrame(title, width, height+2, hints...)
		body.DrawCentered(0, headline...)
		body = body.SkipRows(2)
	} else {
		body = r.GetCenter(r.GetWidth(), height+1)
		body.Fill(ui.Plain)
		body.DrawCentered(0, append(ui.Line{ui.NewSpan(" "+title+" ", ui.Selected), ui.NewSpan(" ", ui.Plain)}, headline...)...)
		body = body.SkipRows(1).GetCenter(width, height)
	}
	body.DrawLines(table)
}

// layOutScoreboard returns the columns of field if table fits in them. Otherwise it returns
// r, and clears the side panel, whose scores would look like one of the table's columns.
func layOutScoreboard(r, field ui.Region, table []ui.Line) ui.Region {
	bounds := field.Bounds.Sub(r.Bounds.Min)
	if bounds.Dx() >= measureLines(table)+2*ui.DialogMargin {
		return r.GetSubregion(bounds.Min.X, 0, bounds.Dx(), r.GetHeight())
	}
	r.GetSubregion(bounds.Max.X, 0, r.GetWidth(), r.GetHeight()).GetCenter(r.GetWidth(), len(table)+tableFrameHeight).Fill(ui.Plain)
	return r
}

func (b *battle) drawScoreboard(r, field ui.Region) {
	mode := b.view.Confirmed.Mode
	headline := ui.Line{ui.NewSpan(b.view.Title, ui.Strong)}
	if mode.HasTeams() {
		headline = b.formatTeamScores()
	}
	table := b.formatResultsTable(r.GetWidth())
	drawTable(layOutScoreboard(r, field, table), "Scores", headline, table, b.makeHint(controls.Scores, "close"))
}

func (b *battle) formatTeamScores() ui.Line {
	scores := b.view.Confirmed.TeamScores
	return ui.Line{
		ui.NewSpan(arena.GetTeamName(0), b.getTeamStyle(0)),
		ui.NewSpan(fmt.Sprintf(" %d : %d ", scores[0], scores[1]), ui.Strong),
		ui.NewSpan(arena.GetTeamName(1), b.getTeamStyle(1)),
	}
}
