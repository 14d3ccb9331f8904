//go:build unix

package e2e

import (
	"strings"
	"testing"

	"tanks/tui/internal/termtest"
)

func TestNamesAndChatStayText(t *testing.T) {
	t.Parallel()
	const name, message = "[red]名é", `[::b]x["r"][:::u]y`
	mira, args := tanks.startHostInTerminal(t, "--mode", "deathmatch", "--time-limit", "1s")
	guest := tanks.startInTerminal(t, append(args, "--name", name+"\x1b[2J\a\u202e")...)
	guest.WaitForText("when you are ready")
	formatPaste := func(text string) string { return "\x1b[200~" + text + "\x1b[201~" }
	guest.SendKeys(formatPaste("qy") + "t" + message + formatPaste("two\rlines") + termtest.KeyEnter) // typed, qy would leave
	mira.WaitForText(name + "[2J: " + message + "two lines")
	mira.SendKeys(termtest.KeyEnter)
	for _, screen := range []string{"DEATHMATCH", "Next round"} {
		mira.WaitForText(screen)
		mira.WaitForText(name)
	}
	mira.WaitForText(message)
	if output := string(mira.GetOutput()); strings.Contains(output, name+"\x1b[2J") || strings.Contains(output, "\u202e") {
		t.Error("a name's control characters reached another player's terminal")
	}
}

func TestLeaderChangesSetupAndKicks(t *testing.T) {
	t.Parallel()
	mira, args := tanks.startHostInTerminal(t)
	jo := tanks.startInTerminal(t, append(args, "--name", "jo")...)
	mira.WaitForText("jo joined")
	mira.SendKeys(termtest.KeyDown + termtest.KeyRight + termtest.KeyRight) // sent before the first change is confirmed
	jo.WaitForText("Teams")
	jo.SendKeys(termtest.KeyUp + termtest.KeyRight)
	mira.WaitUntil("both on one team", func() bool { return strings.Count(mira.GetText(), "Blue") == 2 })
	mira.SendKeys(termtest.KeyUp + termtest.KeyUp + termtest.KeyEnter)
	mira.WaitForText("Remove jo")
	mira.SendKeys("y")
	if status := jo.WaitForExit(); status == 0 {
		t.Error("a kicked player's program reported success")
	}
	jo.WaitForText("you were removed")
}

func TestNewHostShowsItsOwnJoinCommand(t *testing.T) {
	t.Parallel()
	host, listening := tanks.startHost(t, "--players", "3", "--mode", "deathmatch")
	jo := tanks.startInTerminal(t, "join", listening.Address, "--code", joinCode, "--name", "jo")
	jo.WaitForText("Lobby")
	tanks.joinHost(t, listening.Address).expectEvent("start")
	host.cmd.Process.Kill()
	jo.WaitForText("jo now hosts")
	jo.SendKeys("?" + termtest.KeyLeft)
	jo.WaitForText("Friends type")
	args := readJoinArgs(jo)
	if args[1] == listening.Address {
		t.Fatalf("the command is still the dead host's: %v", args)
	}
	tanks.joinHost(t, args[1], "--name", "late").expectEvent("start")
}

func TestLobbyShowsCodeApartFromCommand(t *testing.T) {
	t.Parallel()
	term, _ := tanks.startHostInTerminal(t, "--ssh", loopbackAddress)
	term.WaitForText(`instead of "yes"`)
	for line := range strings.Lines(term.GetText()) {
		if strings.Contains(line, joinCode) && strings.Contains(line, "127.0.0.1") {
			t.Errorf("line %q contains both a command and the code", line)
		}
	}
}
