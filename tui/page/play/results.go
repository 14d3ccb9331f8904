package play

import (
	"fmt"
	"image"
	"slices"

	"github.com/gdamore/tcell/v2"

	"tanks/sim"
	"tanks/transport/match"
	"tanks/tui/arena"
	"tanks/tui/controls"
	"tanks/tui/ui"
)

const (
	// outcomeDelay keeps the last explosion visible.
	outcomeDelay = sim.FramesPerSecond * 2 / 3
	// resultsDelay leaves time to read the outcome, if there is no highlight.
	resultsDelay = 2 * sim.FramesPerSecond

	// resultsMenuWidth applies beside the cards, and wideMenuWidth elsewhere.
	wideMenuWidth    = ui.MenuIndent + len("Play on: endless stages") + 1
	resultsMenuWidth = ui.MenuIndent + len("Leave the queue") + 1
)

// roundScreen is what the page shows of a round. They follow each other in this order.
type roundScreen uint8

const (
	fieldScreen roundScreen = iota
	highlightScreen
	ceremonyScreen
	resultsScreen
)

func (b *battle) getRoundScreen() roundScreen {
	view, world := b.view, b.view.Confirmed
	hasCeremony := world.IsCampaignWon() || b.hasSeries() && view.Series.IsDecided() && (view.NextRoundIn == 0 || world.PhaseAge < ceremonyEnd)
	switch {
	case world.IsCampaignWon() && (world.PhaseAge < endingDelay || world.Paused),
		!world.IsCampaignWon() && (world.Phase != sim.Over || world.PhaseAge < highlightDelay),
		view.Highlight == nil && world.PhaseAge < resultsDelay:
		return fieldScreen
	case view.Highlight != nil && world.PhaseAge < highlightEnd && b.skippedScreen < highlightScreen:
		return highlightScreen
	case hasCeremony && b.skippedScreen < ceremonyScreen:
		return ceremonyScreen
	}
	return resultsScreen
}

func (b *battle) isShowingResults() bool { return b.getRoundScreen() >= ceremonyScreen }

// handleResultsKey handles the keys of every screen after fieldScreen.
func (b *battle) handleResultsKey(event *tcell.EventKey, action controls.Action) {
	screen, key := b.getRoundScreen(), ui.GetNavigationKey(event)
	switch {
	case action == controls.Scores && screen == resultsScreen && b.hasStandings():
		b.isStandingsVisible = !b.isStandingsVisible
	case action.IsCommand() && !ui.IsMenuKey(event):
		b.runCommand(action)
	case screen < resultsScreen || b.isStandingsVisible:
		if key == tcell.KeyEnter {
			b.skippedScreen, b.isStandingsVisible = screen, false
		}
	case key == tcell.KeyLeft && b.hasVote():
		b.moveVote(-1)
	case key == tcell.KeyRight && b.hasVote():
		b.moveVote(1)
	default:
		b.resultsMenu.HandleKey(event, b.buildResultItems())
	}
}

// drawStageTally animates each player's kill counts for a cleared stage, one enemy kind after another.
func (b *battle) drawStageTally(r, field ui.Region) {
	const framesPerKill = 2
	world := b.view.Confirmed
	shownCount, lastKind := int(world.PhaseAge-outcomeDelay)/framesPerKill, sim.Armor
	if world.Wave.BossArmor > 0 {
		lastKind = sim.Boss
	}
	var columns []scoreColumn
	for kind := sim.Basic; kind <= lastKind; kind++ {
		columns = append(columns, scoreColumn{ui.Capitalize(kind.String()), func(p *sim.Player) int {
			remainingCount := shownCount
			for earlierKind := sim.Basic; earlierKind < kind; earlierKind++ {
				remainingCount -= int(p.KillsByKind[earlierKind])
			}
			return min(int(p.KillsByKind[kind]), max(remainingCount, 0))
		}})
	}
	headline := ui.Line{ui.NewSpan(b.view.Title, ui.Strong), ui.NewSpan(" is safe.", ui.Plain)}
	table := b.formatScoreTable(append(columns, pointsColumn), r.GetWidth())
	drawTable(layOutScoreboard(r, field, table), fmt.Sprintf("Stage %d cleared", world.Stage), headline, table)
}

// drawResults draws the scores and awards, then the menu beside the next levels, then the log.
// As the window shrinks, it drops the gaps, all but one row of the log, the previews and the awards.
func (b *battle) drawResults(r ui.Region) {
	const minMenuHeight, logHeight = 2, 4
	body := r.DrawPageFrame(arena.GetModeName(b.view.Confirmed.Mode)+" on "+b.view.Title, b.buildResultHints()...)
	items, width := b.buildResultItems(), body.GetWidth()
	table := b.formatResultsTable(width)
	table, awardLines := b.layOutAwards(table, width)
	var footnotes []ui.Line
	if rank := b.records.bestRank; rank > 0 {
		footnotes = append(footnotes, ui.Line{ui.NewSpan(fmt.Sprintf("★ A high score: number %d on this machine", rank), ui.Accent)})
	}
	if queue := b.formatQueue(); queue != nil {
		footnotes = append(footnotes, queue)
	}

	spareRows := body.GetHeight() - len(table) - 2 - minMenuHeight // 2 for the headline and the next round
	takeRows := func(count int) int {
		if count > spareRows {
			return 0
		}
		spareRows -= count
		return count
	}
	footnotes = footnotes[:takeRows(len(footnotes))]
	awardLines = awardLines[:takeRows(len(awardLines))]
	hasCards := len(b.view.Candidates) > 0 && width >= resultsMenuWidth+match.CandidateCount*minCardWidth && takeRows(minCardHeight-minMenuHeight) > 0
	if !hasCards {
		takeRows(max(min(len(items)-minMenuHeight, spareRows), 0))
	}
	logRows := 0
	if b.room.IsOnline() {
		logRows = takeRows(1)
	}
	lowerGap, upperGap := takeRows(1), takeRows(1)
	hasLargeCards := hasCards && width >= match.CandidateCount*largeCardWidth && takeRows(largeCardHeight+1+len(items)-minCardHeight) > 0
	if logRows > 0 {
		logRows += takeRows(min(spareRows, logHeight-1))
	}

	noticeRow := ui.NewRegion(r.Screen, body.Bounds.Sub(image.Pt(0, 1))).GetSubregion(0, 0, width, 1)
	body, log := body.SplitRows(logRows)
	if notice := b.getCurrentNotice(); notice != "" {
		noticeRow.DrawCentered(0, ui.NewSpan(notice, ui.Accent))
	} else if logRows == 0 && b.room.IsOnline() {
		log = noticeRow
	}
	b.drawLog(log)
	body = body.SkipRows(max(spareRows, 0) / 2)
	body.DrawCentered(0, b.formatRoundResult(width)...)
	body = drawCenteredLines(body.SkipRows(1+upperGap), table)
	for _, line := range slices.Concat(awardLines, footnotes) {
		body = drawCenteredLines(body, []ui.Line{line})
	}
	body = body.SkipRows(lowerGap)
	body.DrawCentered(0, b.formatNextRound(hasCards)...)
	body = body.SkipRows(1)
	switch cardCount := len(b.view.Candidates); {
	case hasLargeCards:
		b.drawCards(body.GetSubregion(0, 0, width, largeCardHeight).GetCenter(cardCount*largeCardWidth, largeCardHeight))
		body = body.SkipRows(largeCardHeight + 1)
	case hasCards:
		cardWidth := min((width-resultsMenuWidth)/match.CandidateCount, minCardWidth+4)
		band := body.GetSubregion(0, 0, width, minCardHeight).GetCenter(resultsMenuWidth+cardCount*cardWidth, minCardHeight)
		b.resultsMenu.Draw(band.GetSubregion(0, 0, resultsMenuWidth-1, minCardHeight), items)
		b.drawCards(band.GetSubregion(resultsMenuWidth, 0, width, minCardHeight))
		return
	}
	b.resultsMenu.Draw(body.GetCenter(wideMenuWidth, body.GetHeight()), items)
}

// layOutAwards returns table with the awards beside it if they fit in width, and otherwise one line for each.
func (b *battle) layOutAwards(table []ui.Line, width int) (widened, below []ui.Line) {
	const gutter, minAwardWidth = 2, len("Accuracy 100%")
	var beside []ui.Line
	world, tableWidth := b.view.Confirmed, measureLines(table)+gutter
	for _, a := range listAwards(world, arena.AppendRankedSeats(nil, world)) {
		title := ui.Line{ui.NewSpan(a.title+" ", ui.Accent), ui.NewSpan(a.value, ui.Plain)}
		names := []ui.Line{{ui.NewSpan(" "+b.getSeatName(a.seat), b.getSeatStyle(a.seat))}}
		if a.hasVictim {
			names = append(names, ui.Line{ui.NewSpan(" ► ", ui.Dim), ui.NewSpan(b.getSeatName(a.victim), b.getSeatStyle(a.victim))})
		}
		joinedNames := slices.Concat(names...)
		if tableWidth+joinedNames.MeasureWidth() <= width {
			names = []ui.Line{joinedNames}
		}
		beside, below = append(append(beside, title), names...), append(below, slices.Concat(title, ui.Line{ui.NewSpan(":", ui.Plain)}, joinedNames))
	}
	if tableWidth+minAwardWidth > width {
		return table, below
	}
	for y, line := range beside {
		if y == len(table) {
			table = append(table, nil)
		}
		table[y] = slices.Concat(padLine(table[y], tableWidth), line)
	}
	return table, nil
}

func (b *battle) buildResultHints() []ui.Hint {
	hints := []ui.Hint{ui.NewHint("Enter", "go"), ui.SelectHint}
	if b.hasVote() {
		hints = append(hints, ui.NewHint("←→", "vote"))
	}
	if b.hasStandings() {
		hints = append(hints, b.makeHint(controls.Scores, "standings"))
	}
	if b.room.IsOnline() {
		hints = append(hints, b.makeHint(controls.Chat, "chat"))
	}
	return append(hints, b.makeQuitHint())
}

func (b *battle) getSeatName(seat sim.Seat) string { return b.view.Seats[seat].Name }

// formatRoundResult returns the outcome, and the state of the series if that fits in width.
func (b *battle) formatRoundResult(width int) ui.Line {
	world := b.view.Confirmed
	winners := world.GetWinners()
	subject, predicate := arena.DescribeOutcome(world, b.getSeatName)
	title, headline := "Results", ui.Line{ui.NewSpan(subject, ui.Strong), ui.NewSpan(predicate+".", ui.Plain)}
	switch {
	case world.IsCampaignWon():
		title = "Victory"
	case world.Mode == sim.Coop:
		title, headline = "Game over", ui.Line{ui.NewSpan(fmt.Sprintf("%s on stage %d.", predicate, world.Stage), ui.Danger)}
	case len(winners) == 0:
		title = "A draw"
	case slices.ContainsFunc(winners, b.isLocalSeat):
		title = "Victory"
	case len(b.view.LocalSeats) > 0:
		title = "Defeat"
	}
	if world.Mode.HasTeams() {
		headline = b.formatTeamScores()
	} else if len(winners) == 1 {
		headline[0].Style = b.getSeatStyle(winners[0]).Bold(true)
	}
	headline = slices.Concat(ui.Line{ui.NewSpan(" "+title+" ", ui.Selected), ui.NewSpan(" ", ui.Plain)}, headline)
	if series := b.describeSeries(); series != "" {
		if extended := append(headline, ui.NewSpan("  "+series+".", ui.Accent)); extended.MeasureWidth() <= width {
			return extended
		}
	}
	return headline
}

func (b *battle) getNextRoundLabel() string {
	switch {
	case b.view.Confirmed.IsCampaignWon():
		return "Play on: endless stages"
	case b.view.Confirmed.Mode == sim.Coop:
		return "Try this stage again"
	case b.view.Series.IsDecided():
		return "New series"
	}
	return "Next round"
}

// buildResultItems puts first the item that moves the match on, so that Enter alone does that.
func (b *battle) buildResultItems() (items []ui.MenuItem) {
	if !b.room.IsOnline() {
		return []ui.MenuItem{{Label: b.getNextRoundLabel(), OnSelect: b.room.StartRound}, {Label: "Leave", OnSelect: b.Close}}
	}
	switch {
	case b.isReady():
		items = append(items, ui.MenuItem{Label: "Ready, waiting", OnSelect: b.toggleReady})
	case len(b.view.LocalSeats) > 0:
		items = append(items, ui.MenuItem{Label: b.getNextRoundLabel(), OnSelect: b.toggleReady})
	default:
		items = append(items, ui.MenuItem{Label: "Keep watching", OnSelect: func() {}})
	}
	if b.view.IsLeader {
		items = append(items, ui.MenuItem{Label: "Start now", OnSelect: b.room.StartRound}, ui.MenuItem{Label: "To the lobby", OnSelect: b.room.ReturnToLobby})
	}
	items = slices.Concat(items, b.buildShuffleItems(), b.buildSeatingItems(), b.buildKeepLevelItems())
	return append(items, ui.MenuItem{Label: "Leave", OnSelect: func() { b.confirmLeave() }})
}
