package play

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gdamore/tcell/v2"

	"tanks/sim"
	"tanks/transport/lockstep"
	"tanks/transport/match"
	"tanks/tui/arena"
	"tanks/tui/controls"
	"tanks/tui/page"
	"tanks/tui/page/setup"
	"tanks/tui/terminal"
	"tanks/tui/text"
	"tanks/tui/ui"
)

// The columns of a member's row.
const (
	sideWidth, statusWidth, linkWidth = len(" yellow/blue "), len("leader "), len("999ms")
	lobbyListWidth                    = ui.MenuIndent + badgeWidth + nameWidth + sideWidth + statusWidth + linkWidth
	// sideSpanIndex locates the name of the team, or else of the color, in a seat's row.
	sideSpanIndex = 2
)

// lobby lists the members, and lets the leader edit the setup.
type lobby struct {
	*MatchPage
	levelsDirectory string
	form            *setup.Form // nil until the first update
	// editedAt is when the leader last changed form. A change takes several turns
	// to appear in a view, and the next change must build on it.
	editedAt    time.Time
	menu        ui.Menu
	preview     page.Preview
	inviteLines []ui.Line
}

func (l *lobby) syncForm() {
	const maxReplicationDelay = time.Second
	if l.form == nil {
		l.form = setup.NewForm(l.Stack, l.console, l.levelsDirectory, l.view.Setup)
		l.form.OnChanged = l.submitSetup
	}
	l.form.IsReadOnly = !l.view.IsLeader
	if !l.view.IsLeader || time.Since(l.editedAt) > maxReplicationDelay {
		l.form.Setup = l.view.Setup
	}
}

func (l *lobby) update() {
	l.syncForm()
	if l.view.IsLeader {
		l.form.ReportUnreadableProgress(l.Stack)
	}
	l.preview.Update(l.form.Setup.PlanRound(l.view.Rotation))
	l.inviteLines = l.formatInvite(l.GetRegion().GetPageBody().GetWidth())
}

func (l *lobby) buildItems() []ui.MenuItem {
	items := slices.Concat([]ui.MenuItem{l.buildStartItem()}, l.form.BuildSummaryItems(), l.buildShuffleItems())
	if !l.canRequestSeat() || l.view.IsLeader { // otherwise it is the first item
		items = append(items, l.buildSeatingItems()...)
	}
	return slices.Concat(items, []ui.MenuItem{ui.Separator}, l.buildMemberItems())
}

func (l *lobby) submitSetup() {
	l.editedAt = time.Now()
	l.Stack.ShowError("Cannot play that", l.room.Configure(l.form.Setup))
}

// buildStartItem returns the first item, so that Enter alone starts the match or votes to.
func (l *lobby) buildStartItem() ui.MenuItem {
	remoteCount, readyCount := 0, 0
	for _, s := range l.view.Seats {
		if s.Name != "" && !s.Bot && s.Peer != l.getLocalPeer().ID {
			remoteCount++
			if s.Ready {
				readyCount++
			}
		}
	}
	switch missingCount := l.view.Setup.AutoStartPlayerCount - remoteCount - len(l.view.LocalSeats); {
	case l.view.IsLeader && remoteCount == 0 && missingCount > 0 && l.view.Round == 0:
		return ui.MenuItem{Label: fmt.Sprintf("Start now (or wait for %d more)", missingCount), OnSelect: l.room.StartRound}
	case l.view.IsLeader && remoteCount == 0:
		return ui.MenuItem{Label: "Start (nobody else is here yet)", OnSelect: l.room.StartRound}
	case l.view.IsLeader:
		return ui.MenuItem{Label: fmt.Sprintf("Start (%d of %d ready)", readyCount, remoteCount), OnSelect: l.room.StartRound}
	case l.canRequestSeat():
		return ui.MenuItem{Label: "You are watching. " + l.getSeatRequestLabel(), OnSelect: func() { l.room.SetWatching(false) }}
	case l.getLocalPeer().QueuePosition > 0:
		return ui.MenuItem{Label: "You are " + formatOrdinal(l.getLocalPeer().QueuePosition) + " in the queue", OnSelect: func() {}}
	case len(l.view.LocalSeats) == 0:
		return ui.MenuItem{Label: "You are watching"}
	case l.isReady():
		return ui.MenuItem{Label: "Ready. Waiting for " + l.view.LeaderName, OnSelect: l.toggleReady}
	}
	return ui.MenuItem{Label: "Press Enter when you are ready", OnSelect: l.toggleReady}
}

func (l *lobby) buildMemberItems() (items []ui.MenuItem) {
	for seat, s := range l.view.Seats {
		if s.Name != "" {
			items = append(items, l.buildSeatItem(sim.Seat(seat)))
		}
	}
	if l.view.Setup.Mode.HasTeams() {
		slices.SortStableFunc(items, func(a, b ui.MenuItem) int {
			return strings.Compare(a.Spans[sideSpanIndex].Text, b.Spans[sideSpanIndex].Text)
		})
	}
	for _, peer := range l.view.Peers {
		if peer.Spectator {
			role := " watching"
			if peer.QueuePosition > 0 {
				role = " " + formatOrdinal(peer.QueuePosition) + " in the queue"
			}
			items = append(items, ui.MenuItem{Label: fmt.Sprint("spectator ", peer.ID), OnSelect: l.makeKickHandler(peer.ID, peer.Name), Spans: ui.Line{
				ui.NewSpan(text.PadRight("", badgeWidth)+text.PadRight(peer.Name, nameWidth), ui.Plain),
				ui.NewSpan(text.PadRight(role, sideWidth+statusWidth), ui.Dim),
				l.formatLink(peer.ID, peer.Link),
			}})
		}
	}
	return items
}

func (l *lobby) buildSeatItem(seat sim.Seat) ui.MenuItem {
	s, style := l.view.Seats[seat], l.getSeatStyle(seat)
	side := l.console.GetRenderMode().GetColorName(arena.ColorIndex(s.Color))
	if l.view.Setup.Mode.HasTeams() {
		side = arena.GetTeamName(s.Team)
	}
	status := ui.NewSpan("", ui.Dim)
	switch {
	case s.Bot:
		status.Text = "bot"
	case s.Name == l.view.LeaderName:
		status = ui.NewSpan("leader", ui.Accent)
	case s.Ready:
		status = ui.NewSpan("ready", ui.Success)
	}
	status.Text = text.PadRight(status.Text, statusWidth)
	item := ui.MenuItem{Label: fmt.Sprint("seat ", seat), Spans: ui.Line{
		l.formatBadge(seat), ui.NewSpan(text.PadRight(s.Name, nameWidth), style.Bold(l.isLocalSeat(seat))),
		ui.NewSpan(text.PadRight(" "+side, sideWidth), style), status,
	}}
	if !s.Bot {
		item.Spans = append(item.Spans, l.formatLink(s.Peer, s.Link))
		item.OnSelect = l.makeKickHandler(s.Peer, s.Name)
	}
	isTeamAutomatic := s.Bot && l.view.Setup.Mode.HasTeams() && !l.view.Setup.AllowsUnevenTeams
	if l.isLocalSeat(seat) || l.view.IsLeader && !isTeamAutomatic {
		item.OnChange = func(step int) { l.changeSide(seat, step) }
	}
	return item
}

func (l *lobby) formatLink(peer lockstep.PeerID, link match.Link) ui.Span {
	switch {
	case peer == l.getLocalPeer().ID:
		return ui.NewSpan("you", ui.Strong)
	case link.State >= match.LinkUnresponsive:
		return ui.NewSpan(arena.LinkState(link.State).GetLabel(true), ui.Danger)
	case link.State == match.LinkForwarded:
		return ui.NewSpan(arena.LinkForwarded.GetLabel(true), ui.Dim)
	}
	return ui.NewSpan(fmt.Sprintf("%dms", min(link.Ping.Milliseconds(), 999)), ui.Dim)
}

// changeSide moves seat to the other team, or else to the next color that no human player has.
func (l *lobby) changeSide(seat sim.Seat, step int) {
	s := l.view.Seats[seat]
	if l.view.Setup.Mode.HasTeams() {
		l.room.SetTeam(seat, s.Team.GetOpponent())
		return
	}
	for distance := 1; distance < sim.MaxSeats; distance++ {
		color := match.Color(ui.WrapIndex(int(s.Color)+distance*step, sim.MaxSeats))
		if !slices.ContainsFunc(l.view.Seats[:], func(other match.SeatView) bool { return other.Name != "" && !other.Bot && other.Color == color }) {
			l.room.SetColor(seat, color)
			return
		}
	}
}

func (l *lobby) handleKey(event *tcell.EventKey) {
	action := l.console.Settings.Controls.Keys.FindBinding(terminal.GetEventKey(event)).Action
	switch {
	case action.IsCommand() && !ui.IsMenuKey(event):
		l.runCommand(action)
	case ui.GetLetter(event) == 'o':
		l.openSettings()
	default:
		l.syncForm()
		l.menu.HandleKey(event, l.buildItems())
	}
}

func (l *lobby) draw(r ui.Region) {
	items := l.buildItems()
	title := "Lobby"
	if series := l.describeSeries(); series != "" {
		title += ": " + series
	}
	body := r.DrawPageFrame(title, l.buildHints(l.menu.GetSelectedItem(items), l.menu.GetSelectedIndex(items) == 0)...)
	body.DrawLines(l.inviteLines)
	body = body.SkipRows(len(l.inviteLines)).DrawParagraph(l.getCurrentNotice(), ui.Danger).SkipRows(1)
	logHeight := max(body.GetHeight()/5, 3)
	top, log := body.SplitRows(logHeight)
	list, picture := top.SplitColumns(lobbyListWidth)
	if len(items) >= list.GetHeight() && picture.GetWidth() >= page.MinPreviewWidth { // a long list moves the log under the preview
		list, picture = body.SplitColumns(lobbyListWidth)
		picture, log = picture.SplitRows(logHeight + 2)
	}
	description := l.menu.Draw(list, items).Description
	if rest := list.GetSubregion(ui.MenuIndent, len(items)+1, list.GetWidth(), list.GetHeight()); rest.GetHeight() > 2 {
		rest.DrawParagraph(description, ui.Dim)
	}
	tankCount := 0
	for _, s := range l.view.Seats {
		if s.Name != "" {
			tankCount++
		}
	}
	l.preview.Draw(picture, l.console, tankCount)
	l.drawLog(log)
}

func (l *lobby) buildHints(selected ui.MenuItem, isStartItem bool) []ui.Hint {
	hints, isMember := []ui.Hint{ui.SelectHint}, selected.Spans != nil
	switch {
	case selected.OnChange == nil:
	case !isMember:
		hints = append(hints, ui.ChangeHint)
	case l.view.Setup.Mode.HasTeams():
		hints = append(hints, ui.NewHint("←→", "team"))
	default:
		hints = append(hints, ui.NewHint("←→", "colour"))
	}
	switch {
	case selected.OnSelect == nil:
	case isMember:
		hints = append(hints, ui.NewHint("Enter", "kick"))
	case !isStartItem || l.canRequestSeat():
		hints = append(hints, ui.NewHint("Enter", "go"))
	case l.view.IsLeader:
		hints = append(hints, ui.NewHint("Enter", "start"))
	case l.isReady():
		hints = append(hints, ui.NewHint("Enter", "not ready"))
	case len(l.view.LocalSeats) > 0:
		hints = append(hints, ui.NewHint("Enter", "ready"))
	}
	return append(hints, l.makeHint(controls.Chat, "chat"), l.makeQuitHint(), l.makeHint(controls.Help, "help"), ui.NewHint("o", "options"))
}
