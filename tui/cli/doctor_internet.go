package cli

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"tanks/transport/joincode"
	"tanks/transport/match"
	"tanks/transport/netaddr"
	"tanks/transport/pathmux"
	"tanks/transport/room"
	"tanks/tui/advice"
)

// checkInternet reports what `tanks host --internet` would find. serverAddress may be empty.
func checkInternet(ctx context.Context, config room.Config, serverAddress string) []checkResult {
	var results []checkResult
	if serverAddress != "" {
		observedAddr, err := room.QueryServer(ctx, config, serverAddress)
		results = append(results, evaluateServer(serverAddress, observedAddr, err))
	}
	// A lobby that nobody can enter maps the port, and removes the mapping when it closes.
	hostOptions := room.HostOptions{Code: joincode.Generate(), Internet: room.InternetOptions{IsEnabled: true}}
	r, err := room.HostContext(ctx, config, hostOptions, match.Options{}, match.Setup{})
	if err != nil {
		return append(results, checkResult{"public", "not known", advice.Explain(err, advice.CommandLine)})
	}
	defer r.Close()
	waitForPublicAddr(ctx, r)
	status := r.GetInvite().Internet
	public := checkResult{topic: "public", state: "tanks join " + netaddr.FormatAddr(status.PublicAddr)}
	if !status.PublicAddr.IsValid() {
		public.state = "no address; with a server, some links may be relayed"
		if len(results) == 0 || results[0].remedy != "" {
			public.state, public.remedy = "no address", advice.DescribeInternet(status)
		}
	}
	ipv6 := checkResult{topic: "IPv6", state: "none"}
	if status.IPv6Addr.IsValid() {
		ipv6.state = status.IPv6Addr.Addr().String()
	}
	return append(results, public, ipv6)
}

func evaluateServer(address string, observedAddr netip.AddrPort, err error) checkResult {
	if err != nil {
		return checkResult{"server", "not usable", advice.Explain(err, advice.CommandLine)}
	}
	return checkResult{topic: "server", state: fmt.Sprintf("%s answers, and sees you at %s", address, observedAddr.Addr())}
}

// checkLinks watches the game at address until every link is direct, or for linkSettleTime.
func checkLinks(ctx context.Context, config room.Config, address string, code joincode.Code) []checkResult {
	const linkSettleTime = 3 * time.Second
	options := match.Options{Names: []string{"doctor"}, Spectator: true}
	target, err := room.ResolveTarget(ctx, config, address)
	var r *room.Room
	if err == nil {
		r, err = joinWithCodePrompt(ctx, config, target, code, options)
	}
	if err != nil {
		return []checkResult{{"game", "cannot be joined", advice.Explain(err, advice.CommandLine)}}
	}
	defer r.Close()
	ctx, cancel := context.WithTimeout(ctx, linkSettleTime)
	defer cancel()
	for view := range r.Subscribe(ctx) {
		if !slices.ContainsFunc(view.Peers, func(p match.PeerView) bool { return !p.IsLocal && (p.Link.Path != pathmux.Direct || p.Link.Ping == 0) }) {
			break
		}
	}
	var results []checkResult
	for _, peer := range r.GetView().Peers {
		result := checkResult{topic: "link", state: advice.DescribeLink(peer)}
		if peer.Link.Path == pathmux.NoPath {
			result.remedy = "No path to that player works, or they have lost their connection."
		}
		if !peer.IsLocal {
			results = append(results, result)
		}
	}
	return results
}
