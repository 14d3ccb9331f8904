package visitor

import (
	"fmt"
	"strings"
	"time"

	"tanks/transport/server"
	"tanks/tui/arena"
	"tanks/tui/text"
	"tanks/tui/ui"
)

func describeRound(info server.RoomInfo) string {
	return arena.GetModeName(info.Mode) + " on " + info.Level
}

func (p *welcomePage) openRooms() {
	var menu ui.Menu
	rooms := p.Stack.NewMenuPage(func(r ui.Region) {
		menu.DrawWithDescription(r.DrawPageFrame("Rooms", ui.SelectHint, ui.NewHint("Enter", "open"), ui.BackHint), p.buildRoomItems())
	}, &menu, p.buildRoomItems)
	rooms.OnUpdate = p.demandStatus
	rooms.Open()
}

func (p *welcomePage) buildRoomItems() (items []ui.MenuItem) {
	for _, name := range p.status.RoomTypes {
		items = append(items, ui.MenuItem{
			Label: "Play " + name, Description: "Join a room of this type, or open one if none has a seat.",
			OnSelect: func() { p.enterRoom(server.RoomRequest{Type: name}) },
		})
	}
	items = append(items, ui.Separator)
	for _, info := range p.status.Rooms {
		// The label must not change while the room exists, since the selection follows it.
		item := ui.MenuItem{
			Label: fmt.Sprintf("%3d %s", info.ID, info.Type), Description: describeOccupants(info), OnSelect: func() { p.openRoomDialog(info) },
			Value: text.PadRight(fmt.Sprintf("%d/%d", len(info.Players), info.SeatCount), 5) + describeRound(info),
		}
		if seconds := int(info.RemainingTime / time.Second); seconds > 0 {
			item.Badge = fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
		}
		items = append(items, item)
	}
	return items
}

func describeOccupants(info server.RoomInfo) string {
	description := strings.Join(info.Players, ", ")
	if description == "" {
		description = "Only bots"
	}
	if info.SpectatorCount > info.QueueLength {
		description += fmt.Sprintf("; %d watching", info.SpectatorCount-info.QueueLength)
	}
	if info.QueueLength > 0 {
		description += fmt.Sprintf("; %d in the queue", info.QueueLength)
	}
	return description + "."
}

func (p *welcomePage) openRoomDialog(info server.RoomInfo) {
	joinLabel := "Join"
	if len(info.Players) >= info.SeatCount {
		joinLabel = "Queue for a seat, and watch meanwhile"
	}
	p.Stack.ShowChoiceDialog(describeRound(info), describeOccupants(info),
		ui.MenuItem{Label: joinLabel, OnSelect: func() { p.enterRoom(server.RoomRequest{ID: info.ID}) }},
		ui.MenuItem{Label: "Watch", OnSelect: func() { p.enterRoom(server.RoomRequest{ID: info.ID, Spectator: true}) }},
	)
}
