package advice

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"tanks/transport"
	"tanks/transport/discovery"
	"tanks/transport/match"
	"tanks/transport/netaddr"
	"tanks/transport/room"
	"tanks/transport/sshd"
)

// table holds the advice for each cause. The first rule that applies is used.
var table = slices.Concat(serverRules, internetRules, []rule{
	// Addresses.
	matchType(explainAddressError),
	matchType(explainListenError),
	matchType(func(e *netaddr.LookupError, _ Audience) string {
		return fmt.Sprintf("cannot find a machine named %q: check the spelling, or give its IP address", e.Host)
	}),

	// Discovery.
	matchSentinel(discovery.ErrNoGames, "no game found on this network, or it blocks multicast: give the host's address, as in: tanks join 192.168.1.20",
		variants{Menu: "no game found on this network, or it blocks multicast: type the host's address"}),
	matchSentinel(discovery.ErrMulticastUnavailable, "multicast is blocked or there is no network, so games cannot be found: give the host's address, as in: tanks join 192.168.1.20",
		variants{Menu: "multicast is blocked or there is no network, so games cannot be found: type the host's address"}),
	matchSentinel(discovery.ErrLoopbackOnly, "--listen keeps to this machine, where games are not advertised: give the host's address, as in: tanks join 127.0.0.1", nil),

	// Connecting.
	matchSentinel(transport.ErrNoResponse, "no game answers there: check the address and port, and that the host's firewall lets UDP in. For a public server, put @ before its name", nil),
	matchSentinel(transport.ErrWrongCode, "wrong join code: check it against the host's screen", nil),
	matchSentinel(transport.ErrCodeRequired, "this game needs a join code: ask the host for it, and pass it with --code",
		variants{Menu: "this game needs a join code: ask the host for it"}),
	matchSentinel(transport.ErrOpenGame, "this game is open, so it cannot prove that it knows your code: join without --code if it is the one you want",
		variants{Menu: "this game is open, so it cannot prove that it knows your code: join without a code if it is the one you want"}),
	matchSentinel(transport.ErrHandshakeTimeout, "the game answers, but too few datagrams get through to connect: try again", nil),
	matchSentinel(transport.ErrSelfConnection, "that address is this program's own: give the host's address", nil),
	matchType(func(e *transport.VersionError, _ Audience) string {
		// Remote is untrusted: %+.40q truncates and escapes it.
		return fmt.Sprintf("that game runs version %+.40q and this is %q: install the same version of tanks on both", e.Remote, e.Local)
	}),

	// The match.
	matchType(explainRangeError),
	matchSentinel(match.ErrFull, "the game is full: try again later, or watch with --watch",
		variants{Menu: "the game is full: try again later, or watch it", SSH: "the game is full: connect again to watch it"}),
	matchSentinel(match.ErrSpectatorLimit, "the game has reached its limit of watchers: try again later", nil),
	matchSentinel(match.ErrKicked, "you were removed from the game", nil),
	matchSentinel(match.ErrForgedAdmission, "another player interfered with your seat: join again", nil),
	matchSentinel(match.ErrSnapshotTimeout, fmt.Sprintf("the host accepted the code, but the game did not arrive within %v: try again. For a public server, put @ before its name", match.SnapshotTimeout), nil),
	matchSentinel(match.ErrProxyClosed, "the host has closed the game", nil),

	// The SSH server.
	matchSentinel(sshd.ErrNoPty, "the game needs a terminal: connect again with ssh -t", nil),
	matchSentinel(sshd.ErrUnsupportedCommand, "there is only a game here: connect again without a command to play, or with ssh -t and the command "+sshd.WatchCommand+" to watch", nil),
	matchSentinel(sshd.ErrCodeChanged, "the join code has changed: ask the host for the new code and connect again", nil),
	matchSentinel(sshd.ErrSessionLimit, "this game has all the SSH guests that it can take: try again later, or install tanks and use tanks join", nil),
	matchType(func(e *sshd.PanicError, _ Audience) string {
		return "your game failed, so please connect again: " + e.Value
	}),
	matchType(func(e *sshd.InvalidHostKeyError, _ Audience) string {
		return fmt.Sprintf("the SSH host key %s is damaged: restore it, or delete it to get a new one", e.Path)
	}),
})

func explainAddressError(e *netaddr.AddressError, _ Audience) string {
	switch e.Err {
	case room.ErrRoomSyntax:
		return fmt.Sprintf("%q is not a room: write it like 4821@play.example.org", e.Input)
	case netaddr.ErrInvalidPort:
		return fmt.Sprintf("%q has no valid port: give a number from 1 to 65535 after the colon", e.Input)
	case netaddr.ErrZeroPort:
		return fmt.Sprintf("%q has port 0: give the port that the host's screen shows", e.Input)
	case netaddr.ErrInvalidIPv4:
		return fmt.Sprintf("%q is not an IPv4 address: it takes four numbers up to 255, like 192.168.1.20", e.Input)
	}
	return fmt.Sprintf("%q is not an address: write it like 192.168.1.20, tank.local:%d or [fd00::20]:%[2]d", e.Input, netaddr.DefaultPort)
}

func explainListenError(e *netaddr.ListenError, audience Audience) string {
	flag := "--listen"
	if e.Network == "tcp" {
		flag = "--ssh"
	}
	if audience == Menu {
		flag = "tanks host " + flag // the menu has no setting for it
	}
	switch {
	case netaddr.IsAddrInUse(e):
		return fmt.Sprintf("port %d is already in use: close the program that has it, or give %s another port", e.Addr.Port(), flag)
	case errors.Is(e, os.ErrPermission):
		return fmt.Sprintf("not allowed to listen on port %d: give %s a port above 1023", e.Addr.Port(), flag)
	}
	cause := e.Err
	if syscallErr, ok := errors.AsType[*os.SyscallError](cause); ok {
		cause = syscallErr.Err
	}
	return fmt.Sprintf("cannot listen on %s (%v): give %s an address of this machine, or only a port", e.Addr, cause, flag)
}

func explainRangeError(e *match.RangeError, _ Audience) string {
	switch e.Field {
	case match.FieldBotCount:
		return fmt.Sprintf("%d bots do not fit: there are %d seats", e.Value, e.Max)
	case match.FieldPlayerCount:
		return fmt.Sprintf("%d players do not fit: there are %d seats", e.Value, e.Max)
	case match.FieldStage:
		return fmt.Sprintf("there is no stage %d: try 1 to %d", e.Value, e.Max)
	case match.FieldWinTarget:
		return fmt.Sprintf("a series to %d wins is out of range: try 1 to %d", e.Value, e.Max)
	case match.FieldScoreLimit:
		return fmt.Sprintf("a score limit of %d is out of range: try 1 to %d", e.Value, e.Max)
	}
	return ""
}
