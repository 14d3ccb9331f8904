package advice

import (
	"cmp"
	"errors"
	"fmt"

	"tanks/transport/match"
	"tanks/transport/portmap"
	"tanks/transport/relay"
	"tanks/transport/room"
)

// PasswordVariable names the environment variable that holds a relay server's password.
const PasswordVariable = "TANKS_SERVER_PASSWORD"

// internetRules are part of table. The specific causes of relay.ErrNoResponse precede it.
var internetRules = []rule{
	matchSentinel(relay.ErrPortClosed, "the machine is up, but no server runs on that port: check the port, and that tanks serve is running", nil),
	matchSentinel(relay.ErrUDPBlocked, "the machine answers, but UDP is blocked: try another network, or open the port in the server's firewall", nil),
	matchSentinel(relay.ErrUnreachable, "the server is unreachable: check its name, your connection and its firewall", nil),
	matchSentinel(relay.ErrNoResponse, "the server does not answer", nil),
	matchSentinel(relay.ErrUnknownRoom, "there is no such room: check the number against the host's screen", nil),
	matchSentinel(relay.ErrEmptyRoom, "nobody in that room answers: the game has probably ended", nil),
	matchSentinel(relay.ErrWrongPassword, "the server needs its password to open a room: set "+PasswordVariable+" to the right one",
		variants{Menu: "the server needs its password to open a room"}),
	matchSentinel(relay.ErrInvalidToken, "the server no longer accepts this room: host a new game", nil),
	matchSentinel(relay.ErrVersionMismatch, "the server runs another version: install the same version of tanks on both", nil),
	matchSentinel(relay.ErrSourceLimit, "your network has too many games on this server: close one, and try again in 30 s", nil),
	matchSentinel(relay.ErrFull, "the server or the room is full: try again later", nil),
	matchSentinel(relay.ErrBusy, "too many players are joining at once: try again", nil),

	matchSentinel(portmap.ErrNoGateway, "there is no router to ask", nil),
	matchSentinel(portmap.ErrUnsupported, "the router offers no UPnP, NAT-PMP or PCP", nil),
	matchSentinel(portmap.ErrRefused, "the router refused to open the port", nil),
	matchSentinel(portmap.ErrDoubleNAT, "the router is itself behind another router, or your provider's NAT", nil),
}

// DescribeLink returns the name, the kind of path and the ping of peer.
func DescribeLink(peer match.PeerView) string {
	return fmt.Sprintf("%s: %s, %d ms", cmp.Or(peer.Name, "the host"), peer.Link.Path, peer.Link.Ping.Milliseconds())
}

// DescribeInternet returns what a player should know of status, or "" if all is well.
func DescribeInternet(status room.InternetStatus) string {
	switch {
	case !status.IsEnabled:
		return ""
	case status.Room != 0 && status.ServerErr != nil:
		return fmt.Sprintf("Nobody can join through the server now: %s. Trying again.", Explain(status.ServerErr, Menu))
	case status.Room != 0:
		return ""
	}
	var serverText string
	if status.ServerErr != nil {
		serverText = fmt.Sprintf("Not using the server: %s. ", Explain(status.ServerErr, Menu))
	}
	switch err := status.PublicAddrErr; {
	case status.IsPending():
		return serverText + "Asking the router for a public address..."
	case err == nil:
		return serverText
	case errors.Is(err, portmap.ErrUnsupported) || errors.Is(err, portmap.ErrRefused):
		return fmt.Sprintf("%sNo public address: %s. Turn on UPnP or forward UDP port %d there, or use a server (tanks serve).", serverText, Explain(err, Menu), status.Port)
	default:
		return fmt.Sprintf("%sNo public address: %s. Let a friend host, or use a server (tanks serve).", serverText, Explain(err, Menu))
	}
}
