package connect

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/gdamore/tcell/v2"

	"tanks/sim/sanitize"
	"tanks/transport/discovery"
	"tanks/transport/joincode"
	"tanks/transport/netaddr"
	"tanks/tui/arena"
	"tanks/tui/text"
	"tanks/tui/ui"
)

// browserPage is the live list of matches on the LAN.
type browserPage struct {
	*ui.Page
	connector   *Connector
	options     JoinOptions
	games       []discovery.Game
	err         error
	lastAddress string
	menu        ui.Menu
}

func (c *Connector) OpenBrowser(options JoinOptions) {
	ctx, cancel := context.WithCancel(context.Background())
	p := &browserPage{connector: c, options: options}
	p.Page = c.Stack.NewMenuPage(p.draw, &p.menu, p.buildItems)
	hasReceivedKey, handleMenuKey := false, p.OnKey
	p.OnKey = func(event *tcell.EventKey) {
		hasReceivedKey = true
		handleMenuKey(event)
	}
	p.OnClose, c.browser = cancel, p.Page
	p.Open()
	updates, err := c.Network.Finder.Browse(ctx)
	if p.err = err; err != nil {
		return
	}
	go func() {
		for games := range updates {
			c.Stack.Post(func() {
				if p.games = games; !hasReceivedKey {
					p.menu = ui.Menu{} // selects the first game
				}
			})
		}
	}()
}

// GameTableHeading names the columns of [FormatGameRow].
var GameTableHeading = formatGameColumns("Host", "Mode", "Seats", "State", "Entry", "Address")

func FormatGameRow(game discovery.Game) string {
	state, entry := "lobby", "code"
	if game.Playing {
		state = "playing"
	}
	if game.Open {
		entry = "open"
	}
	seats := fmt.Sprintf("%d/%d", game.PlayerCount, game.SeatCount)
	return formatGameColumns(game.Name, arena.GetModeName(game.Mode), seats, state, entry, netaddr.FormatAddr(game.Addrs[0]))
}

func formatGameColumns(name, mode, seats, state, entry, address string) string {
	return fmt.Sprintf("%s %-17s %-5s %-7s %-5s %s", text.PadRight(name, sanitize.MaxNameLength), mode, seats, state, entry, address)
}

func (p *browserPage) buildItems() (items []ui.MenuItem) {
	for _, game := range p.games {
		items = append(items, ui.MenuItem{Label: FormatGameRow(game), OnSelect: func() { p.connector.joinDiscovered(game, p.options) }})
	}
	if len(items) == 0 && p.err == nil {
		items = append(items, ui.MenuItem{Label: "Looking… none yet."})
	}
	role := "Player"
	if p.options.Spectator {
		role = "Watcher"
	}
	description := "A game that is not listed can still be joined by its address. Some networks block the multicast that finds games."
	if p.err != nil {
		description = p.Stack.FormatError(p.err)
	}
	return append(items, ui.Separator,
		ui.MenuItem{Label: "Type an address", OnSelect: p.promptForAddress, Description: description},
		ui.MenuItem{Label: "Join as", Value: role, OnChange: func(int) { p.options.Spectator = !p.options.Spectator }, Description: "A watcher takes no seat."},
	)
}

func (p *browserPage) promptForAddress() {
	const message = "Type the address from the host's lobby, such as 192.168.1.20 or 4821@play.example.org, or paste the whole invite."
	p.Stack.ShowPrompt("Address", message, p.lastAddress, ui.MaxInputLength, func(typed string) {
		p.lastAddress = typed
		if address, code := parseInvite(typed); address != "" {
			options := p.options
			options.Code = cmp.Or(code, options.Code)
			p.connector.JoinAddress(address, options)
		}
	})
}

var (
	// invitedAddress matches the argument of a join command, or a room, anywhere in a text.
	invitedAddress = regexp.MustCompile(`(?i)tanks\S*\s+join\s+(\S+)|(\d+@\S+)`)
	// invitedCode matches a labeled code, up to a flag or the lobby's next label.
	invitedCode = regexp.MustCompile(`(?i)(?:\p{Pd}code[\s=]|\bjoin code:?\s|\bcode:\s)(.*?)(?:\s--\pL|\s(?:host key|links)\s|$)`)
)

// parseInvite accepts an address, alone or in a join command, a copy of the lobby or a message.
func parseInvite(typed string) (address string, code joincode.Code) {
	if match := invitedCode.FindStringSubmatchIndex(typed); match != nil {
		typed, code = typed[:match[0]]+" "+typed[match[1]:], joincode.Parse(typed[match[2]:match[3]])
	}
	if groups := invitedAddress.FindStringSubmatch(typed); groups != nil {
		typed = groups[1] + groups[2]
	}
	return strings.TrimRight(strings.TrimLeft(typed, " '\"`‘“"), " '\"`’”.,;!)*-"), code
}

func (p *browserPage) draw(r ui.Region) {
	body := r.DrawPageFrame("Games on this network", ui.SelectHint, ui.NewHint("Enter", "join"), ui.BackHint)
	body.DrawSpans(ui.MenuIndent, 0, ui.NewSpan(GameTableHeading, ui.Dim))
	p.menu.DrawWithDescription(body.SkipRows(1), p.buildItems())
}
