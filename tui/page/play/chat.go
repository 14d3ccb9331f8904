package play

import (
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"

	"tanks/sim"
	"tanks/sim/sanitize"
	"tanks/transport/match"
	"tanks/tui/ui"
)

// chatInput edits a message on the bottom row, over the match.
type chatInput struct {
	*ui.Page
	match      *MatchPage
	isTeamOnly bool
	field      ui.TextField
}

func (p *MatchPage) openChatInput(isTeamOnly bool) {
	c := &chatInput{match: p, isTeamOnly: isTeamOnly, field: ui.NewTextField("", sanitize.MaxChatLength)}
	c.Page = p.Stack.NewOverlay(c.draw, c.handleKey)
	c.OnPaste, c.KeyMode = c.field.HandlePaste, ui.KeyModeLiteral
	c.Open()
	p.chatInput = c.Page
}

func (c *chatInput) draw(r ui.Region) {
	_, r = r.SplitRows(1)
	r.Fill(ui.Plain)
	label, secondHint := " Say ", ui.NewHint("Esc", "cancel")
	if c.match.view.Setup.Mode.HasTeams() {
		label, secondHint = " To all ", ui.NewHint("Tab", "team")
		if c.isTeamOnly {
			label, secondHint = " To team ", ui.NewHint("Tab", "all")
		}
	}
	left := r.DrawSpans(0, 0, ui.NewSpan(label, ui.Selected)) + 1
	right := r.DrawRightAligned(0, ui.FormatHints(ui.NewHint("Enter", "send"), secondHint)...) - 1
	c.field.Draw(r.GetSubregion(left, 0, right-left, 1))
}

func (c *chatInput) handleKey(event *tcell.EventKey) {
	switch event.Key() {
	case tcell.KeyEnter:
		if message := strings.TrimSpace(c.field.GetText()); message != "" {
			c.match.room.SendChat(message, c.isTeamOnly)
		}
		c.Close()
	case tcell.KeyEscape:
		c.Close()
	case tcell.KeyTab:
		c.isTeamOnly = !c.isTeamOnly && c.match.view.Setup.Mode.HasTeams()
	default:
		c.field.HandleKey(event)
	}
}

func getLastSequence(log []match.LogEntry) int {
	if len(log) == 0 {
		return 0
	}
	return log[len(log)-1].Sequence
}

// processNewLogEntries passes new entries to the battle, and rings the bell for lobby notices and others' chat.
func (p *MatchPage) processNewLogEntries() {
	if getLastSequence(p.view.Log) == p.lastLogSequence {
		return
	}
	shouldRing := false
	for _, entry := range p.view.Log {
		if entry.Sequence > p.lastLogSequence {
			p.battle.addChatLine(entry)
			shouldRing = shouldRing || !p.view.Playing && entry.From == "" || entry.From != "" && entry.From != p.getLocalPeer().Name
		}
	}
	p.lastLogSequence = getLastSequence(p.view.Log) // it decreases if a merge replaces the log
	if shouldRing {
		p.console.RingBell()
	}
}

func (p *MatchPage) getSpeakerStyle(name string) tcell.Style {
	if seat := slices.IndexFunc(p.view.Seats[:], func(s match.SeatView) bool { return s.Name == name }); seat >= 0 {
		return p.getSeatStyle(sim.Seat(seat))
	}
	return ui.Strong // a spectator or a former member
}

// drawLog fills r with the end of the log.
func (p *MatchPage) drawLog(r ui.Region) {
	var lines []ui.Line
	log := p.view.Log
	for _, entry := range log[max(len(log)-r.GetHeight(), 0):] {
		speaker, style := "", ui.Dim
		if entry.TeamOnly {
			speaker, style = entry.From+" (team):", ui.Plain
		} else if entry.From != "" {
			speaker, style = entry.From+":", ui.Plain
		}
		wrapped := ui.WrapText(strings.TrimSpace(speaker+" "+entry.Text), r.GetWidth(), style)
		if len(wrapped) > 0 {
			if rest, ok := strings.CutPrefix(wrapped[0][0].Text, speaker); ok {
				wrapped[0] = ui.Line{ui.NewSpan(speaker, p.getSpeakerStyle(entry.From)), ui.NewSpan(rest, style)}
			}
		}
		lines = append(lines, wrapped...)
	}
	r.DrawLines(lines[max(len(lines)-r.GetHeight(), 0):])
}
