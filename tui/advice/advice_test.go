package advice

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"syscall"
	"testing"

	"tanks/transport"
	"tanks/transport/match"
	"tanks/transport/netaddr"
)

func TestExplainFitsTheAudience(t *testing.T) {
	addr := netip.MustParseAddrPort("10.0.0.1:2222")
	inUse := &netaddr.ListenError{Network: "tcp", Addr: addr, Err: os.NewSyscallError("bind", syscall.EADDRINUSE)}
	_, _, portErr := netaddr.SplitHostPort("a:b", 1)
	for _, test := range []struct {
		err      error
		audience Audience
		expected string
	}{
		{match.ErrFull, CommandLine, "the game is full: try again later, or watch with --watch"},
		{match.ErrSpectatorLimit, CommandLine, "the game has reached its limit of watchers: try again later"},
		{match.ErrFull, Menu, "the game is full: try again later, or watch it"},
		{fmt.Errorf("wrapped: %w", match.ErrFull), SSH, "the game is full: connect again to watch it"},
		{match.ErrKicked, SSH, "you were removed from the game"},
		{&transport.JoinError{Addr: addr, Err: transport.ErrWrongCode}, Menu, "cannot join 10.0.0.1:2222: wrong join code: check it against the host's screen"},
		{&transport.VersionError{Local: "1", Remote: "\x1b"}, Menu, `that game runs version "\x1b" and this is "1": install the same version of tanks on both`},
		{inUse, CommandLine, "port 2222 is already in use: close the program that has it, or give --ssh another port"},
		{inUse, Menu, "port 2222 is already in use: close the program that has it, or give tanks host --ssh another port"},
		{portErr, CommandLine, `"a:b" has no valid port: give a number from 1 to 65535 after the colon`},
		{match.Setup{BotCount: 9}.Validate(), CommandLine, "9 bots do not fit: there are 8 seats"},
		{errors.New("unknown cause"), Menu, "unknown cause"},
	} {
		if actual := Explain(test.err, test.audience); actual != test.expected {
			t.Errorf("Explain(%q, %d) = %q, expected %q", test.err, test.audience, actual, test.expected)
		}
	}
}
