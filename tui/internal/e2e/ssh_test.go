//go:build unix

package e2e

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"tanks/sim"
	"tanks/tui/internal/termtest"
)

func TestSSHGuestPlaysOnDedicatedHost(t *testing.T) {
	t.Parallel()
	host, listening := tanks.startHost(t, "--dedicated", "--ssh", loopbackAddress)
	connectGuest := func(name, screen string) *Terminal {
		term := connectBySSH(t, listening.SSH, name)
		term.WaitForText(screen)
		return term
	}
	ada, frozen := connectGuest("ada", "Lobby"), connectGuest("frozen", "Lobby")
	frozen.Cmd.Process.Signal(syscall.SIGSTOP)
	ada.WaitForText("frozen joined")
	ada.SendKeys("o" + termtest.KeyDown + termtest.KeyEnter) // a guest's settings last for the session
	ada.WaitUntil("the colour-blind palette", func() bool { return strings.Contains(ada.GetText(), "◄ On ►") })
	ada.SendKeys("q" + termtest.KeyEnter)
	if start := host.expectEvent("start"); start.Seat != nil {
		t.Errorf("a dedicated host started with %+v", start)
	}
	ada.WaitForText("0:01")
	connectGuest("frozen", "ENEMY")
	ada.WaitForText("frozen left")
	connectGuest("ada", "ENEMY")
	if ada.WaitForText("ada-2"); strings.Contains(ada.GetText(), "frozen-2") {
		t.Errorf("a guest who connected again did not get the seat back:\n%s", ada.GetText())
	}
	host.cmd.Process.Signal(os.Interrupt)
	ada.WaitForText("the host has closed the game")
	host.expectEvent("end")
}

func TestSSHGuestsWatchByChoiceAndWhenFull(t *testing.T) {
	t.Parallel()
	_, listening := tanks.startHost(t, "--dedicated", "--ssh", loopbackAddress, "--players", "8")
	spectator := connectBySSH(t, listening.SSH, "spectator", "watch")
	spectator.WaitForText("You are watching")
	spectator.SendKeys("qy")
	for seat := range sim.MaxSeats {
		tanks.joinHost(t, listening.Address, "--name", string(rune('a'+seat)))
	}
	ninth := connectBySSH(t, listening.SSH, "ninth")
	ninth.WaitForText("► Join the queue")
	ninth.SendKeys(termtest.KeyEnter)
	ninth.WaitForText("follow")
}
