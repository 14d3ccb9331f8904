package discovery

import (
	"cmp"
	"net/netip"
	"slices"

	"tanks/transport/internal/mdns"
)

// maxAddrs limits the addresses of a game, because each join attempt lets its server test one code.
const maxAddrs = 4

// buildGameList returns one Game for each match, sorted by name. A match has an
// instance on each interface, and two around a takeover, where the newer prevails.
func buildGameList(instances []mdns.Instance) []Game {
	games := []Game{}
	slices.SortFunc(instances, func(a, b mdns.Instance) int { return b.FirstSeen.Compare(a.FirstSeen) })
	for _, instance := range instances {
		info, isGame := decodeText(instance.Text)
		if !isGame {
			continue
		}
		index := slices.IndexFunc(games, func(g Game) bool { return g.MatchID == info.MatchID })
		if index < 0 {
			index, games = len(games), append(games, Game{Info: info})
		}
		for _, addr := range slices.SortedFunc(slices.Values(instance.Addrs), netip.AddrPort.Compare) {
			if !slices.Contains(games[index].Addrs, addr) {
				games[index].Addrs = append(games[index].Addrs, addr)
			}
		}
	}
	for i, game := range games {
		slices.SortStableFunc(game.Addrs, func(a, b netip.AddrPort) int { return a.Addr().BitLen() - b.Addr().BitLen() })
		games[i].Addrs = game.Addrs[:min(len(game.Addrs), maxAddrs)]
	}
	slices.SortFunc(games, func(a, b Game) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), a.Addrs[0].Compare(b.Addrs[0]), cmp.Compare(a.MatchID, b.MatchID))
	})
	return games
}
