package play

import (
	"fmt"
	"math"
	"strings"

	"tanks/sim"
	"tanks/transport/match"
	"tanks/tui/arena"
	"tanks/tui/page"
	"tanks/tui/text"
	"tanks/tui/ui"
)

// A card holds a 19x15 level at one or two pixels per tile, and its title.
const minCardWidth, minCardHeight, largeCardWidth, largeCardHeight = 20, 9, 41, 16

// ballot shows the candidates for the next round, and holds the local vote.
type ballot struct {
	previews [match.CandidateCount]page.Preview
	vote     match.Vote // shown before it is replicated
}

func (b *battle) hasVote() bool { return len(b.view.Candidates) > 1 }

func (b *battle) updateBallot() {
	for index, candidate := range b.view.Candidates {
		b.ballot.previews[index].Update(b.view.Setup.PlanRound(candidate.Rotation))
	}
}

// getSelectedCandidate returns the index of the local vote, or else of the winning candidate.
func (b *battle) getSelectedCandidate() int {
	if b.ballot.vote != 0 && b.hasVote() {
		return int(b.ballot.vote) - 1
	}
	return match.FindWinningCandidate(b.view.Candidates)
}

func (b *battle) moveVote(step int) {
	b.ballot.vote = match.Vote(1 + ui.WrapIndex(b.getSelectedCandidate()+step, len(b.view.Candidates)))
	b.room.CastVote(b.ballot.vote)
}

// formatNextRound names the next round and its start time. Without cards, it also shows the local vote.
func (b *battle) formatNextRound(hasCards bool) (line ui.Line) {
	label := "Next"
	if b.view.NextRoundIn > 0 {
		label += fmt.Sprintf(" in %.0f s", math.Ceil(b.view.NextRoundIn.Seconds()))
	}
	if len(b.view.Candidates) == 0 {
		if b.view.NextRoundIn == 0 {
			return nil
		}
		return ui.Line{ui.NewSpan(label, ui.Dim)}
	}
	index := match.FindWinningCandidate(b.view.Candidates)
	mode := b.view.Setup.PlanRound(b.view.Candidates[index].Rotation).Mode
	line = ui.Line{ui.NewSpan(label+": ", ui.Dim), ui.NewSpan(arena.GetModeName(mode), ui.Strong)}
	if hasCards || !b.hasVote() {
		return append(line, ui.NewSpan(" on ", ui.Dim), ui.NewSpan(b.ballot.previews[index].GetTitle(), ui.Strong))
	}
	index = b.getSelectedCandidate()
	return append(line, ui.NewSpan(" ◄ ", ui.Accent), ui.NewSpan(b.ballot.previews[index].GetTitle(), ui.Strong), b.formatVoteCount(index), ui.NewSpan(" ►", ui.Accent))
}

func (b *battle) formatVoteCount(index int) ui.Span {
	const maxDotCount = 3
	switch count := b.view.Candidates[index].VoteCount; {
	case count == 0:
		return ui.Span{}
	case count <= maxDotCount:
		return ui.NewSpan(" "+strings.Repeat("●", count), ui.Success)
	default:
		return ui.NewSpan(fmt.Sprint(" ●", count), ui.Success)
	}
}

// drawCards draws the candidates side by side, each with its title and its votes.
func (b *battle) drawCards(r ui.Region) {
	cardWidth := r.GetWidth() / len(b.view.Candidates)
	for index := range b.view.Candidates {
		card := r.GetSubregion(index*cardWidth+1, 0, cardWidth-1, r.GetHeight())
		preview, votes := &b.ballot.previews[index], b.formatVoteCount(index)
		title := ui.NewSpan(text.Truncate(preview.GetTitle(), card.GetWidth()-text.MeasureWidth(votes.Text)-2), ui.Plain)
		if b.hasVote() && index == b.getSelectedCandidate() {
			title = ui.NewSpan("◄"+title.Text+"►", ui.Selected)
		}
		picture, label := card.SplitRows(1)
		preview.DrawLevel(picture, b.console, sim.MaxSeats)
		label.DrawCentered(0, title, votes)
	}
}
