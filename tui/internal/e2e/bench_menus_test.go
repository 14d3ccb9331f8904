//go:build linux

package e2e

import (
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"tanks/sim"
	"tanks/tui/internal/termtest"
	"tanks/tui/userdata"
)

const titleText = "a tank battle for the terminal"

// reportStartLatencies measures from the start of each new process to expectedText on its screen.
func reportStartLatencies(b *testing.B, expectedText string, newCommand func() *exec.Cmd) {
	var latencies []time.Duration
	for b.Loop() {
		cmd := newCommand()
		startedAt := time.Now()
		term := smallWindow.startTerminal(b, cmd)
		latencies = append(latencies, term.WaitForText(expectedText).Sub(startedAt))
		term.KillProcessGroup()
	}
	reportLatencies(b, latencies)
}

func BenchmarkStartup(b *testing.B) {
	runForEachBinary(b, "menu", func(b *testing.B, bin binary) {
		reportStartLatencies(b, titleText, func() *exec.Cmd { return bin.newCommand(b, "--listen", loopbackAddress) })
	})
	runForEachBinary(b, "campaign", func(b *testing.B, bin binary) {
		reportStartLatencies(b, "ENEMY", func() *exec.Cmd { return bin.newCommand(b, "play") })
	})
}

// BenchmarkJoinRoute measures the routes that BenchmarkJoin does not, with a new host for each join.
func BenchmarkJoinRoute(b *testing.B) {
	b.Run("relay", func(b *testing.B) {
		reportStartLatencies(b, hostName, func() *exec.Cmd {
			relay := tanks.startProcess(b, "serve", "--headless", "--listen", loopbackAddress).expectEvent("listening")
			_, listening := tanks.startHost(b, "--name", hostName, "--players", "8", "--server", relay.Address)
			time.Sleep(200 * time.Millisecond) // no person joins in the first frames of a room
			return tanks.newCommand(b, "join", listening.Room, "--code", joinCode)
		})
	})
	b.Run("public-server", func(b *testing.B) {
		reportStartLatencies(b, "Welcome,", func() *exec.Cmd {
			return tanks.newCommand(b, "join", "@"+startPublicServer(b, b.TempDir()).expectEvent("listening").Address)
		})
	})
	b.Run("ssh", func(b *testing.B) {
		reportStartLatencies(b, "Welcome,", func() *exec.Cmd {
			address := startPublicServer(b, b.TempDir()).expectEvent("listening").SSH
			return newSSHCommand(b, address, []string{"-o", "PubkeyAuthentication=no", "-l", "ada"})
		})
	})
}

func startPublicServer(b *testing.B, dataDirectory string) *process {
	return tanks.startProcess(b, "serve", "--headless", "--listen", loopbackAddress, "--ssh", loopbackAddress, "--data", dataDirectory)
}

// menuEntry is a page that opens from the item at index, and the text that shows it is complete.
type menuEntry struct {
	name         string
	index        int
	expectedText string
}

// benchmarkMenuEntries measures from Enter to each entry's page. menuText identifies the menu,
// whose first item is selected.
func benchmarkMenuEntries(b *testing.B, menuText string, startMenu func(*testing.B) *Terminal, entries ...menuEntry) {
	for _, entry := range entries {
		b.Run(entry.name, func(b *testing.B) {
			term := startMenu(b)
			term.WaitForText(menuText)
			term.SendKeys(strings.Repeat(termtest.KeyDown, entry.index))
			var latencies []time.Duration
			for b.Loop() {
				time.Sleep(100 * time.Millisecond) // longer than a frame, and than the Escape timeout
				sentAt := time.Now()
				term.SendKeys(termtest.KeyEnter)
				openedAt := term.WaitUntil(entry.expectedText, func() bool {
					text := term.GetText()
					return strings.Contains(text, entry.expectedText) && !strings.Contains(text, menuText)
				})
				latencies = append(latencies, openedAt.Sub(sentAt))
				term.SendKeys("\x1b")
				term.WaitForText(menuText)
			}
			reportLatencies(b, latencies)
		})
	}
}

// writeCopies writes fileCount copies of content into directory.
func writeCopies(b *testing.B, directory, extension string, content []byte, fileCount int) {
	err := os.MkdirAll(directory, 0o700)
	for index := 0; index < fileCount && err == nil; index++ {
		err = os.WriteFile(filepath.Join(directory, fmt.Sprint("copy-", index, extension)), content, 0o600)
	}
	if err != nil {
		b.Fatal(err)
	}
}

// BenchmarkMenu opens each page of the title menu but Join, which would query the network. The
// user has fileCount levels, and as many replays of ten minutes with eight players.
func BenchmarkMenu(b *testing.B) {
	replayPath := filepath.Join(b.TempDir(), "match.replay")
	runCommand(b, tanks.newCommand(b, "play", "--headless", "--mode", "deathmatch", "--bots", "7", "--seed", "1",
		"--record", replayPath, "--frames", fmt.Sprint(10*60*sim.FramesPerSecond)))
	recording, err := os.ReadFile(replayPath)
	if err != nil {
		b.Fatal(err)
	}
	level, err := tanks.newCommand(b, "levels", "generate").Output()
	if err != nil {
		b.Fatal(err)
	}
	for _, fileCount := range []int{100, 1000} {
		b.Run(fmt.Sprint("files=", fileCount), func(b *testing.B) {
			home := b.TempDir()
			paths, env := userdata.NewPathsUnder(home), NewEnv(b, "XDG_DATA_HOME="+home)
			writeCopies(b, paths.LevelsDirectory, ".level", level, fileCount)
			writeCopies(b, paths.ReplaysDirectory, ".replay", recording, fileCount)
			startMenu := func(b *testing.B) *Terminal {
				return smallWindow.startTerminal(b, tanks.newCommandWithEnv(b, env, "--listen", loopbackAddress))
			}
			benchmarkMenuEntries(b, titleText, startMenu,
				menuEntry{"campaign", 0, "Campaign"}, menuEntry{"battle", 1, "Battle"}, menuEntry{"host", 2, "Host a game"},
				menuEntry{"replays", 4, "Deathmatch"}, menuEntry{"levels", 5, "copy-0"}, menuEntry{"scores", 6, "High scores"},
				menuEntry{"settings", 7, "Settings"}, menuEntry{"help", 8, "Help"})
		})
	}
}

// createServerData returns a data directory whose database has playerCount rated players.
func createServerData(b *testing.B, playerCount int) (dataDirectory string) {
	dataDirectory = b.TempDir()
	server := startPublicServer(b, dataDirectory)
	server.expectEvent("listening")
	server.cmd.Process.Signal(syscall.SIGTERM)
	server.cmd.Wait()
	db, err := sql.Open("sqlite", filepath.Join(dataDirectory, "server.db"))
	if err == nil {
		defer db.Close()
		_, err = db.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
			INSERT INTO players (key, name, folded_name, rating, round_count) SELECT i, 'rated-' || i, i, 500 + i % 1000, 1 FROM n;
			INSERT INTO rating_counts SELECT rating, count(*) FROM players GROUP BY rating`, playerCount)
	}
	if err != nil {
		b.Fatal(err)
	}
	return dataDirectory
}

// BenchmarkServerMenu opens a public server's pages from `tanks join @SERVER`, beside 16 players.
func BenchmarkServerMenu(b *testing.B) {
	for _, playerCount := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint("accounts=", playerCount), func(b *testing.B) {
			listening := startPublicServer(b, createServerData(b, playerCount)).expectEvent("listening")
			startGroup(b, listening.SSH, 16, true)
			newClient := func(b *testing.B) *exec.Cmd { return tanks.newCommand(b, "join", "@"+listening.Address) }
			benchmarkMenuEntries(b, "Welcome,", func(b *testing.B) *Terminal { return smallWindow.startTerminal(b, newClient(b)) },
				menuEntry{"rooms", 1, "Free for all"}, menuEntry{"leaderboard", 4, "rated-"}, menuEntry{"statistics", 5, "Statistics of"})
		})
	}
}
