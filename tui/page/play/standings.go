package play

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gdamore/tcell/v2"

	"tanks/sim"
	"tanks/transport/match"
	"tanks/tui/arena"
	"tanks/tui/text"
	"tanks/tui/ui"
)

// maxStarCount is the longest series whose wins are drawn as stars.
const maxStarCount = 5

func (p *MatchPage) hasStandings() bool {
	return len(p.view.Series.Standings) > 0 && p.view.Setup.Mode != sim.Coop
}

func (p *MatchPage) hasSeries() bool { return p.hasStandings() && p.view.Setup.GetWinTarget() > 1 }

func formatOrdinal(number int) string {
	suffix := "th"
	if digit := number % 10; digit >= 1 && digit <= 3 && number%100/10 != 1 {
		suffix = [...]string{"st", "nd", "rd"}[digit-1]
	}
	return strconv.Itoa(number) + suffix
}

// formatSeriesWins returns a table cell with one star for each win, and a dot for each missing one.
func (p *MatchPage) formatSeriesWins(standing match.Standing) ui.Span {
	winCount, winTarget := int(standing.SeriesWinCount), p.view.Setup.GetWinTarget()
	cell, style := fmt.Sprint(winCount, "/", winTarget), ui.Accent
	if winTarget <= maxStarCount {
		winCount = min(winCount, winTarget)
		cell = strings.Repeat("★", winCount) + strings.Repeat("·", winTarget-winCount)
	}
	if winCount == 0 {
		style = ui.Dim
	}
	return ui.NewSpan(text.PadLeft(cell, numberWidth), style)
}

// getStandingStyle returns the color of the player's tank, if they have a seat.
func (p *MatchPage) getStandingStyle(standing match.Standing) tcell.Style {
	index := slices.IndexFunc(p.view.Seats[:], func(s match.SeatView) bool { return s.Name == standing.Name && s.Bot == standing.Bot })
	if index < 0 {
		return ui.Plain
	}
	return p.getSeatStyle(sim.Seat(index)).Bold(p.isLocalSeat(sim.Seat(index)))
}

// formatStandings returns a table of at most rowCount rows and width columns. If it is cut, its
// last row is the local player's. With isBySeries, only the series wins rank the players.
func (p *MatchPage) formatStandings(isBySeries bool, width, rowCount int) []ui.Line {
	standings := p.view.Series.RankStandings()
	if isBySeries {
		standings = p.rankBySeriesWins()
	}
	headings := []string{"Titles", "Wins", "Kills", "Deaths"}
	if p.hasSeries() {
		headings = slices.Insert(headings, 0, "Series")
	}
	columnWidth := minNameWidth
	for _, standing := range standings {
		columnWidth = max(columnWidth, text.MeasureWidth(standing.Name))
	}
	columnWidth = min(columnWidth, max(width-rankWidth-len(headings)*numberWidth, 1))
	lines := []ui.Line{formatHeadings(rankWidth+columnWidth, headings)}
	for _, standing := range standings {
		index := slices.IndexFunc(standings, func(s match.Standing) bool {
			return isBySeries && s.SeriesWinCount == standing.SeriesWinCount || !isBySeries && match.CompareStandings(s, standing) == 0
		})
		line := ui.Line{
			ui.NewSpan(text.PadRight(formatOrdinal(index+1), rankWidth), ui.Dim),
			ui.NewSpan(text.PadRight(standing.Name, columnWidth), p.getStandingStyle(standing)),
		}
		if p.hasSeries() {
			line = append(line, p.formatSeriesWins(standing))
		}
		for _, count := range []uint32{standing.TitleCount, standing.WinCount, standing.KillCount, standing.DeathCount} {
			line = append(line, ui.NewSpan(text.PadLeft(fmt.Sprint(count), numberWidth), ui.Plain))
		}
		if len(lines) < rowCount {
			lines = append(lines, line)
		} else if standing.Name == p.getLocalPeer().Name && !standing.Bot {
			lines[len(lines)-1] = line
		}
	}
	return lines
}

// rankBySeriesWins returns the standings in the order of the current series.
func (p *MatchPage) rankBySeriesWins() []match.Standing {
	standings := p.view.Series.RankStandings()
	slices.SortStableFunc(standings, func(a, b match.Standing) int { return cmp.Compare(b.SeriesWinCount, a.SeriesWinCount) })
	return standings
}

// describeSeries returns the state of the series in a few words, or "" if there is none.
func (p *MatchPage) describeSeries() string {
	if !p.hasSeries() || p.view.Series.RoundCount == 0 {
		return ""
	}
	standings, winTarget := p.rankBySeriesWins(), p.view.Setup.GetWinTarget()
	topCount := standings[0].SeriesWinCount
	leaders := slices.DeleteFunc(standings, func(s match.Standing) bool { return s.SeriesWinCount < topCount })
	if p.view.Series.IsDecided() {
		leaders = slices.DeleteFunc(p.rankBySeriesWins(), func(s match.Standing) bool { return !s.IsChampion })
	}
	subject, verbSuffix := p.formatGroupName(leaders)
	switch {
	case p.view.Series.IsDecided():
		return subject + " win" + verbSuffix + " the series"
	case topCount == 0:
		return fmt.Sprintf("First to %d wins", winTarget)
	case int(topCount) >= winTarget-1:
		return subject + " need" + verbSuffix + " one more win"
	}
	return fmt.Sprintf("%s lead%s with %d of %d wins", subject, verbSuffix, topCount, winTarget)
}

// formatGroupName names players as the subject of a sentence, and returns the suffix of its verb.
func (p *MatchPage) formatGroupName(players []match.Standing) (subject, verbSuffix string) {
	const maxNamesWidth = 30
	var names []string
	for _, player := range players {
		names = append(names, player.Name)
	}
	lastIndex := len(names) - 1
	if lastIndex == 0 {
		return names[0], "s"
	}
	for team := range sim.Team(sim.Teams) {
		isMismatch := func(s match.SeatView) bool { return s.Name != "" && (s.Team == team) != slices.Contains(names, s.Name) }
		if p.view.Setup.Mode.HasTeams() && !slices.ContainsFunc(p.view.Seats[:], isMismatch) {
			return arena.GetTeamName(team), "s"
		}
	}
	if subject = strings.Join(names[:lastIndex], ", ") + " and " + names[lastIndex]; text.MeasureWidth(subject) > maxNamesWidth {
		subject = fmt.Sprint(len(names), " players")
	}
	return subject, ""
}

func (b *battle) drawStandings(r ui.Region) {
	body := r.DrawPageFrame("Standings", ui.NewHint("Enter", "back"), b.makeQuitHint())
	table := b.formatStandings(false, body.GetWidth(), body.GetHeight()-2)
	body = body.GetCenter(body.GetWidth(), len(table)+2)
	body.DrawCentered(0, ui.NewSpan(cmp.Or(b.describeSeries(), "All rounds so far"), ui.Strong))
	drawCenteredLines(body.SkipRows(2), table)
}
