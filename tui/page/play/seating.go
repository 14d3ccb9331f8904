package play

import (
	"slices"
	"strings"

	"tanks/transport/match"
	"tanks/tui/page/setup"
	"tanks/tui/ui"
)

// canChangeSeating is false on a server, which assigns the seats itself.
func (p *MatchPage) canChangeSeating() bool {
	return p.room.IsOnline() && p.view.Kind == match.PrivateRoom
}

// canRequestSeat reports whether the local member watches, and is not yet in the queue.
func (p *MatchPage) canRequestSeat() bool {
	peer := p.getLocalPeer()
	return p.canChangeSeating() && peer.Spectator && peer.QueuePosition == 0
}

func (p *MatchPage) getSeatRequestLabel() string {
	isAvailable := func(s match.SeatView) bool { return s.Name == "" || s.Bot || s.Name == p.getLocalPeer().Name }
	if len(p.view.Queue) == 0 && slices.ContainsFunc(p.view.Seats[:], isAvailable) {
		return "Take a seat"
	}
	return "Join the queue"
}

// buildSeatingItems returns the item that switches between playing and watching, if that is possible.
func (p *MatchPage) buildSeatingItems() []ui.MenuItem {
	item := ui.MenuItem{Label: "Sit out", OnSelect: func() { p.room.SetWatching(true) }, Description: "Watch, and keep your standing. Nobody waits for you."}
	switch {
	case !p.canChangeSeating():
		return nil
	case p.canRequestSeat():
		item = ui.MenuItem{Label: p.getSeatRequestLabel(), OnSelect: func() { p.room.SetWatching(false) }}
	case p.getLocalPeer().QueuePosition > 0:
		item.Label, item.Description = "Leave the queue", "After each round, the lowest scorers give their seats to the queue."
	}
	return []ui.MenuItem{item}
}

func (p *MatchPage) buildShuffleItems() []ui.MenuItem {
	playerCount := 0
	for _, s := range p.view.Seats {
		if s.Name != "" && !s.Bot {
			playerCount++
		}
	}
	if !p.view.IsLeader || !p.room.IsOnline() || playerCount < 2 || !setup.HasTeamRound(&p.view.Setup) {
		return nil
	}
	return []ui.MenuItem{{Label: "Shuffle teams", OnSelect: p.room.ShuffleTeams, Description: "Divides the players evenly, at random."}}
}

// formatQueue returns nil if nobody waits for a seat.
func (p *MatchPage) formatQueue() ui.Line {
	if len(p.view.Queue) == 0 {
		return nil
	}
	return ui.Line{ui.NewSpan("Winner stays. Waiting: ", ui.Dim), ui.NewSpan(strings.Join(p.view.Queue, ", "), ui.Plain)}
}

// announceSeating tells a member who was moved by the queue.
func (p *MatchPage) announceSeating(previous *match.View) {
	wasQueued, isQueued := slices.Contains(previous.Queue, p.getLocalPeer().Name), p.getLocalPeer().QueuePosition > 0
	switch {
	case wasQueued && len(p.view.LocalSeats) > 0:
		p.console.RingBell()
	case isQueued && len(previous.LocalSeats) > 0:
		p.showNotice("Your seat went to the queue")
	}
}
