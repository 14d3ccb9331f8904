package play

import (
	"slices"

	"tanks/transport/lockstep"
	"tanks/transport/match"
	"tanks/tui/ui"
)

func (p *MatchPage) listKickablePeers() []match.PeerView {
	return slices.DeleteFunc(slices.Clone(p.view.Peers), func(peer match.PeerView) bool {
		return !p.view.IsLeader || peer.IsLocal || peer.Name == ""
	})
}

// openKickList lets the leader select a peer to remove during a battle.
func (p *MatchPage) openKickList() {
	var items []ui.MenuItem
	for _, peer := range p.listKickablePeers() {
		label := peer.Name
		if peer.Spectator {
			label += " (watching)"
		}
		items = append(items, ui.MenuItem{Label: label, OnSelect: p.makeKickHandler(peer.ID, peer.Name)})
	}
	if len(items) > 0 {
		p.Stack.ShowChoiceDialog("Kick", "Remove whom from the game?", items...)
	}
}

// makeKickHandler returns nil if the local peer may not remove peer.
func (p *MatchPage) makeKickHandler(peer lockstep.PeerID, name string) func() {
	if !p.view.IsLeader || peer == p.getLocalPeer().ID {
		return nil
	}
	return func() {
		dialog := p.Stack.ShowConfirmation("Kick", "Remove "+name+" from the game?", "Remove", "Keep", func() { p.room.Kick(peer, false) })
		if p.view.Code != "" {
			dialog.AddChoice("Remove, and change the join code", func() { p.room.Kick(peer, true) })
		}
	}
}
