//go:build linux

package e2e

import (
	"image"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"tanks/tui/internal/termtest"
)

// remoteSettleTime exceeds the time in which a turn reaches another screen.
const remoteSettleTime = 200 * time.Millisecond

type cellMap map[image.Point]termtest.EmulatorCell

// findTurnCells returns the cells of observer's screen that show player's tank facing left. They
// differ in each of several turns, which excludes the clock.
func findTurnCells(b *testing.B, player, observer *Terminal) cellMap {
	cells := cellMap{}
	player.SendKeys(keyTurnLeft)
	time.Sleep(remoteSettleTime)
	for y := range smallWindow.height {
		for x := range smallWindow.width {
			cells[image.Pt(x, y)] = observer.GetCell(x, y)
		}
	}
	for _, key := range []string{keyTurnRight, keyTurnLeft, keyTurnRight, keyTurnLeft} {
		player.SendKeys(key)
		time.Sleep(remoteSettleTime)
		maps.DeleteFunc(cells, func(p image.Point, cell termtest.EmulatorCell) bool {
			return (observer.GetCell(p.X, p.Y) == cell) != (key == keyTurnLeft)
		})
	}
	if len(cells) == 0 {
		b.Fatalf("no cell shows the other tank's turn:\n%s", observer.GetText())
	}
	return cells
}

func (cells cellMap) isShownOn(term *Terminal) bool {
	for p, cell := range cells {
		if term.GetCell(p.X, p.Y) != cell {
			return false
		}
	}
	return true
}

// reportRemoteTurnLatencies measures the time from player's key to the output that shows the
// turn to observer, minus oneWayDelay.
func reportRemoteTurnLatencies(b *testing.B, player, observer *Terminal, oneWayDelay time.Duration) {
	time.Sleep(8 * time.Second) // the join, the countdown and the spawn shield
	cells := findTurnCells(b, player, observer)
	var latencies []time.Duration
	for b.Loop() {
		for range 100 {
			player.SendKeys(keyTurnRight)
			observer.WaitUntil("the right turn", func() bool { return !cells.isShownOn(observer) })
			time.Sleep(remoteSettleTime/2 + rand.N(time.Second/30))
			sentAt := time.Now()
			player.SendKeys(keyTurnLeft)
			shownAt := observer.WaitUntil("the left turn", func() bool { return cells.isShownOn(observer) })
			latencies = append(latencies, shownAt.Sub(sentAt)-oneWayDelay)
			time.Sleep(remoteSettleTime/2 + rand.N(time.Second/30))
		}
	}
	reportLatencies(b, latencies)
}

// BenchmarkKeyToOtherScreen measures a duel. The latencies exclude the network's one-way delay.
func BenchmarkKeyToOtherScreen(b *testing.B) {
	duelArgs := []string{"--mode", "deathmatch", "--players", "2", "--seed", "1", "--time-limit", "1h"}
	for _, l := range []link{lanLink, distantLink} {
		startDuel := func(b *testing.B, bin binary) (host, guest *Terminal) {
			host = bin.startInTerminal(b, append([]string{"host", "--listen", loopbackAddress, "--code", joinCode, "--name", hostName}, duelArgs...)...)
			host.WaitUntil("the join command", func() bool { return joinCommandPattern.MatchString(host.GetText()) })
			address := strings.Fields(joinCommandPattern.FindStringSubmatch(host.GetText())[1])[1]
			return host, bin.startInTerminal(b, "join", l.startUDPProxy(b, address), "--code", joinCode)
		}
		runForEachBinary(b, "guest-to-host/rtt="+l.roundTripTime.String(), func(b *testing.B, bin binary) {
			host, guest := startDuel(b, bin)
			reportRemoteTurnLatencies(b, guest, host, l.roundTripTime/2)
		})
		runForEachBinary(b, "host-to-guest/rtt="+l.roundTripTime.String(), func(b *testing.B, bin binary) {
			host, guest := startDuel(b, bin)
			reportRemoteTurnLatencies(b, host, guest, l.roundTripTime/2)
		})
	}
	runForEachBinary(b, "ssh-to-ssh/rtt=0s", func(b *testing.B, bin binary) {
		server := bin.startProcess(b, append([]string{"host", "--dedicated", "--headless", "--listen", loopbackAddress, "--ssh", loopbackAddress, "--code", joinCode}, duelArgs...)...)
		address := server.expectEvent("listening").SSH
		connect := func(name string) *Terminal {
			options := append([]string{"-o", "PubkeyAuthentication=no", "-l", name}, sshClients[1].options...)
			return enterJoinCode(smallWindow.startTerminal(b, newSSHCommand(b, address, options)))
		}
		reportRemoteTurnLatencies(b, connect("player"), connect("observer"), 0)
	})
}
