//go:build unix

package e2e

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"tanks/transport"
	"tanks/tui/internal/termtest"
)

// assertSameEnd waits for the processes to exit successfully, at frame and with equal hashes.
func assertSameEnd(t *testing.T, frame int, processes ...*process) {
	t.Helper()
	var hash string
	for i, p := range processes {
		end := p.expectEvent("end")
		if i == 0 {
			hash = end.Hash
		}
		if err := p.cmd.Wait(); err != nil || p.stderr.Len() > 0 || end.Frame != frame || end.Desyncs != 0 || end.Hash != hash || hash == "" {
			t.Errorf("peer %d ended with %+v (%v, %q), expected frame %d and hash %s", i, end, err, &p.stderr, frame, hash)
		}
	}
}

func TestHostAndThreeGuestsEndWithEqualHashes(t *testing.T) {
	t.Parallel()
	replayPath := filepath.Join(t.TempDir(), "match.replay")
	host, listening := tanks.startHost(t, "--mode", "deathmatch", "--players", "4", "--bots", "2", "--frames", "150", "--record", replayPath)
	peers := []*process{host, tanks.joinHost(t, listening.Address), tanks.joinHost(t, listening.Address), tanks.joinHost(t, listening.Address)}
	for expectedSeat, p := range peers {
		if start := p.expectEvent("start"); start.Seat == nil || *start.Seat != expectedSeat {
			t.Errorf("peer %d started with %+v", expectedSeat, start)
		}
	}
	spectator := tanks.joinHost(t, listening.Address, "--watch")
	if start := spectator.expectEvent("start"); start.Seat != nil || start.Frame == 0 {
		t.Errorf("a late spectator started with %+v", start)
	}
	assertSameEnd(t, 150, append(peers, spectator)...)
	verify := tanks.startProcess(t, "replay", "--verify", replayPath)
	if verify.expectEvent("end"); verify.lines.Text() != host.lines.Text() {
		t.Errorf("the recording ends with %s, and the match with %s", verify.lines.Text(), host.lines.Text())
	}
}

func TestInvalidJoinsPrintOneLineAndDoNotAffectMatch(t *testing.T) {
	t.Parallel()
	host, listening := tanks.startHost(t, "--players", "8", "--frames", "150")
	address, peers := listening.Address, []*process{host}
	for range 7 {
		peers = append(peers, tanks.joinHost(t, address))
	}
	for _, p := range peers {
		p.expectEvent("start")
	}
	unresponsiveConn, err := net.ListenPacket("udp", loopbackAddress)
	if err != nil {
		t.Fatal(err)
	}
	defer unresponsiveConn.Close()
	incompatibleHost, err := transport.Config{Version: "protocol 0"}.Listen(loopbackAddress)
	if err != nil {
		t.Fatal(err)
	}
	defer incompatibleHost.Close()
	incompatibleHost.AcceptWithCode(joinCode)

	target, _ := net.ResolveUDPAddr("udp", address)
	for _, malformed := range []string{"", "hello", "\x16\xfe\xfd\x00\x00", strings.Repeat("\xff", 2000)} {
		unresponsiveConn.WriteTo([]byte(malformed), target)
	}
	processesByError := map[string]*process{
		"wrong join code":   tanks.startProcess(t, "join", address, "--headless", "--code", "blue-elm-fox"),
		"needs a join code": tanks.startProcess(t, "join", address, "--headless"),
		"game is full":      tanks.startProcess(t, "join", address, "--headless", "--code", joinCode, "--name", "ninth"),
		"no game answers":   tanks.startProcess(t, "join", unresponsiveConn.LocalAddr().String(), "--headless", "--code", joinCode),
		"version":           tanks.startProcess(t, "join", incompatibleHost.GetLocalAddr().String(), "--headless", "--code", joinCode),
		"already in use":    tanks.startProcess(t, "host", "--headless", "--listen", address),
		"no terminal":       tanks.startProcess(t, "join", address, "--code", joinCode),
	}
	for expectedError, p := range processesByError {
		hasPrinted := p.readLine()
		err := p.cmd.Wait()
		if message := p.stderr.String(); err == nil || hasPrinted || strings.Count(message, "\n") != 1 || !strings.Contains(message, expectedError) {
			t.Errorf("%v: got %q (%v), expected one line with %q", p.cmd.Args[1:], message, err, expectedError)
		}
	}
	assertSameEnd(t, 150, peers...)
}

// duelLevel is one corridor, in a level of the classic size.
var duelLevel = "tiles:\n" + strings.Repeat("@@@@@@@@@@@@@\n", 6) + "1...........2\n" + strings.Repeat("@@@@@@@@@@@@@\n", 6)

// findTankColumn returns where the field shows another player's digit, or -1.
func findTankColumn(term *Terminal, digit string) int {
	const fieldWidth = 44
	for y := range 24 {
		for x := range fieldWidth {
			if term.GetCell(x, y).Glyph == digit {
				return x
			}
		}
	}
	return -1
}

func TestTwoPlayersPlayUntilResults(t *testing.T) {
	t.Parallel()
	level := filepath.Join(t.TempDir(), "duel.level")
	if err := os.WriteFile(level, []byte(duelLevel), 0o600); err != nil {
		t.Fatal(err)
	}
	mira, args := tanks.startHostInTerminal(t, "--mode", "deathmatch", "--level", level, "--score-limit", "1", "--seed", "1")
	jo := tanks.startInTerminal(t, args[0], args[1], "--name", "jo")
	jo.WaitForText("Type the code")
	jo.SendKeys("wrong" + termtest.KeyEnter)
	jo.WaitForText("That code is wrong")
	jo.SendKeys("\x15Red Oak OWL" + termtest.KeyEnter) // Ctrl-U clears the line
	jo.WaitForText("when you are ready")
	jo.SendKeys(termtest.KeyEnter)
	mira.WaitForText("1 of 1 ready")
	mira.SendKeys(termtest.KeyEnter)

	var joX, miraX int
	mira.WaitForText("4:58") // of the clock, which starts after the countdown
	mira.WaitUntil("jo's tank", func() bool { joX = findTankColumn(mira, "2"); return joX >= 0 })
	jo.WaitUntil("mira's tank", func() bool { miraX = findTankColumn(jo, "1"); return miraX >= 0 })
	toMira, toJo := termtest.KeyLeft, termtest.KeyRight
	if joX < miraX {
		toMira, toJo = toJo, toMira
	}
	jo.SendKeys(toMira)
	mira.WaitUntil("jo's tank alongside", func() bool { x := findTankColumn(mira, "2"); return x >= 0 && max(x-miraX, miraX-x) <= 3 })
	mira.SendKeys(toJo)
	mira.WaitUntil("a hit", func() bool { // each shot causes output, which triggers the next
		mira.SendKeys(" ")
		return strings.Contains(mira.GetText(), "MIRA WINS") // a shot just before Enter would make it part of the burst
	})
	mira.WaitForText("Victory")
	jo.WaitForText("mira wins")

	for _, term := range []*Terminal{mira, jo} {
		term.WaitForText("Next round")
		term.SendKeys(termtest.KeyEnter)
	}
	jo.WaitForText("DEATHMATCH")
	jo.SendKeys("qy")
	if status := jo.WaitForExit(); status != 0 || !jo.IsRestored() {
		t.Errorf("leaving gave status %d, and restored the terminal: %v", status, jo.IsRestored())
	}
	mira.WaitForText("jo left")
	mira.Cmd.Process.Signal(syscall.SIGTERM)
	if status := mira.WaitForExit(); status != 128+int(syscall.SIGTERM) || !mira.IsRestored() {
		t.Errorf("a signal gave status %d, and restored the terminal: %v", status, mira.IsRestored())
	}
}

func TestRestartedPlayerReclaimsSeat(t *testing.T) {
	t.Parallel()
	_, listening := tanks.startHost(t, "--players", "2", "--mode", "deathmatch", "--bots", "1")
	first := tanks.joinHost(t, listening.Address, "--name", "jo")
	before := first.expectEvent("start")
	first.cmd.Process.Kill()
	first.cmd.Wait()
	restarted := startProcess(t, tanks.newCommandWithEnv(t, first.cmd.Env, first.cmd.Args[1:]...))
	restarted.expectEvent("joined")
	if after := restarted.expectEvent("start"); after.Seat == nil || *after.Seat != *before.Seat {
		t.Errorf("seat %d was reclaimed with %+v", *before.Seat, after)
	}
}
