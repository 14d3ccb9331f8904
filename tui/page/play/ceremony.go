package play

import (
	"fmt"
	"math/rand/v2"

	"github.com/gdamore/tcell/v2"

	"tanks/sim"
	"tanks/tui/arena"
	"tanks/tui/ui"
)

const (
	// ceremonyEnd is the PhaseAge at which the confetti stops, and a dedicated host's guests see the vote.
	ceremonyEnd = 9 * sim.FramesPerSecond
	// endingDelay leaves time to read the last stage's tally.
	endingDelay = 4 * sim.FramesPerSecond
)

var trophyRows = []string{
	`▄▄█████████▄▄`,
	`█ █████████ █`,
	` ▀▄███████▄▀ `,
	`    ▀███▀    `,
	`     ███     `,
	`   ███████   `,
}

// drawCeremony draws the champion of a series or the ending of the campaign.
func (b *battle) drawCeremony(r ui.Region) {
	const captionHeight = 4
	world, title := b.view.Confirmed, "Champion"
	if world.IsCampaignWon() {
		title = "The end"
	}
	body := r.DrawPageFrame(title, ui.NewHint("Enter", "continue"), b.makeQuitHint())
	var (
		headline, caption string
		table             []ui.Line
	)
	if world.IsCampaignWon() {
		headline = "The campaign is won!"
		caption = fmt.Sprintf("The base stands. %s on %s, in %s.",
			formatStageRange(world), world.Difficulty, arena.FormatDuration(world.Progress.Played+world.Played))
		table = b.formatScoreTable(getScoreColumns(sim.Coop), body.GetWidth())
	} else {
		headline = b.describeSeries() + "!"
		caption = fmt.Sprintf("First to %d, decided in round %d", b.view.Setup.GetWinTarget(), b.view.Series.RoundCount)
		table = b.formatStandings(true, body.GetWidth(), min(sim.MaxSeats+1, body.GetHeight()-captionHeight))
	}
	trophy := trophyRows
	if len(trophy)+captionHeight+len(table) > body.GetHeight() {
		trophy = nil
	}
	b.drawConfetti(body)
	body = body.GetCenter(body.GetWidth(), len(trophy)+captionHeight+len(table))
	body.GetCenter(max(table[0].MeasureWidth(), len(caption))+2, body.GetHeight()).Fill(ui.Plain)
	for y, row := range trophy {
		body.DrawCentered(y, ui.NewSpan(row, ui.Accent))
	}
	body = body.SkipRows(len(trophy))
	body.DrawCentered(1, ui.NewSpan(" ★ "+headline+" ★ ", ui.Selected))
	body.DrawCentered(2, ui.NewSpan(caption, ui.Plain))
	drawCenteredLines(body.SkipRows(captionHeight), table)
}

// formatStageRange names the stages that were cleared in a row, up to the current one.
func formatStageRange(w *sim.World) string {
	if w.Progress.StageCount == 0 {
		return fmt.Sprint("Stage ", w.Stage)
	}
	return fmt.Sprintf("Stages %d to %d", w.Stage-min(w.Progress.StageCount, w.Stage), w.Stage)
}

// drawConfetti moves a few times a second and then stops, so that an idle screen sends nothing.
func (b *battle) drawConfetti(r ui.Region) {
	const cellsPerPiece, framesPerRow = 28, 6
	width, height := r.GetWidth(), r.GetHeight()
	random := rand.New(rand.NewPCG(uint64(b.view.Round), 0))
	glyphs, styles := []string{"*", "+", "·", "•"}, []tcell.Style{ui.Accent, ui.Success, ui.Danger, ui.Strong}
	fallenRows := int(min(b.view.Confirmed.PhaseAge, ceremonyEnd) / framesPerRow)
	for range width * height / cellsPerPiece {
		r.DrawSpans(random.IntN(width), (random.IntN(height)+fallenRows)%height, ui.NewSpan(glyphs[random.IntN(len(glyphs))], styles[random.IntN(len(styles))]))
	}
}
