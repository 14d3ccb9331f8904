package play

import (
	"slices"
	"strconv"

	"github.com/gdamore/tcell/v2"

	"tanks/sim"
	"tanks/sim/sanitize"
	"tanks/transport/match"
	"tanks/tui/arena"
	"tanks/tui/ui"
)

const badgeWidth, nameWidth = 3, sanitize.MaxNameLength

// getLocalPeer returns the zero value until this peer is admitted.
func (p *MatchPage) getLocalPeer() match.PeerView {
	if i := slices.IndexFunc(p.view.Peers, func(peer match.PeerView) bool { return peer.IsLocal }); i >= 0 {
		return p.view.Peers[i]
	}
	return match.PeerView{}
}

func (p *MatchPage) isLocalSeat(seat sim.Seat) bool { return slices.Contains(p.view.LocalSeats, seat) }

func (p *MatchPage) isReady() bool {
	return len(p.view.LocalSeats) > 0 && p.view.Seats[p.view.LocalSeats[0]].Ready
}

func (p *MatchPage) toggleReady() { p.room.SetReady(!p.isReady()) }

// getSeatStyle returns the style of a player's name, which has the color of their tank.
func (p *MatchPage) getSeatStyle(seat sim.Seat) tcell.Style {
	s := p.view.Seats[seat]
	if p.view.Playing && p.view.Confirmed.Players[seat].Seated {
		s.Team = p.view.Confirmed.Players[seat].Team // a shuffle applies from the next round
	}
	if p.view.Setup.Mode.HasTeams() {
		return p.getTeamStyle(s.Team)
	}
	return ui.Plain.Foreground(p.console.GetRenderMode().GetSeatColor(arena.ColorIndex(s.Color)))
}

func (p *MatchPage) getTeamStyle(team sim.Team) tcell.Style {
	return ui.Plain.Foreground(p.console.GetRenderMode().GetTeamColor(team))
}

// formatBadge returns the number and the color of a seat's tank.
func (p *MatchPage) formatBadge(seat sim.Seat) ui.Span {
	return ui.NewSpan(strconv.Itoa(int(seat)+1)+"■ ", p.getSeatStyle(seat))
}
