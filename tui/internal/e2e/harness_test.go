//go:build unix

package e2e

import (
	"bufio"
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	_ "tanks/tui/cli" // a change to the program must invalidate cached test results
	"tanks/tui/internal/termtest"
)

const (
	joinCode = "red-oak-owl"
	// loopbackAddress selects any free port.
	loopbackAddress = "127.0.0.1:0"
)

var sshPath = flag.String("ssh", "ssh", "the OpenSSH client")

// binary is the path of a build of the game.
type binary string

// tanks is built from this source tree by TestMain.
var tanks binary

func TestMain(m *testing.M) {
	flag.Parse()
	directory, err := os.MkdirTemp("", "tanks")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(directory)
	tanks = binary(filepath.Join(directory, "tanks"))
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", string(tanks), "tanks")
	if flag.Lookup("test.bench").Value.String() != "" {
		build.Env = append(os.Environ(), "CGO_ENABLED=0") // as in a release; tests share the build cache instead
	}
	if output, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, output))
	}
	m.Run()
}

// newCommand returns a command for a new account, which is killed when the test ends.
func (bin binary) newCommand(t testing.TB, args ...string) *exec.Cmd {
	return bin.newCommandWithEnv(t, NewEnv(t), args...)
}

func (bin binary) newCommandWithEnv(t testing.TB, env []string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), string(bin), args...)
	cmd.Env = env
	return cmd
}

// startInTerminal runs the game in an 80x24 terminal.
func (bin binary) startInTerminal(t testing.TB, args ...string) *Terminal {
	return smallWindow.startTerminal(t, bin.newCommand(t, args...))
}

type windowSize struct{ width, height int }

var smallWindow = windowSize{80, 24}

func (w windowSize) String() string { return fmt.Sprintf("%dx%d", w.width, w.height) }

func (w windowSize) startTerminal(t testing.TB, cmd *exec.Cmd) *Terminal {
	return StartTerminal(t, cmd, w.width, w.height)
}

// event holds the fields of a headless process's JSON lines that tests and benchmarks read.
type event struct {
	Event, Address, Metrics, SSH, Room, Hash string
	Seat                                     *int
	Frame, Desyncs                           int
	StalledFrames                            float64 `json:"stalled_frames"`
	LateInputs                               float64 `json:"late_inputs"`
	LongestPauseMS                           float64 `json:"longest_pause_ms"`
}

// process is the game running with no terminal.
type process struct {
	t      testing.TB
	cmd    *exec.Cmd
	lines  *bufio.Scanner
	stderr bytes.Buffer
}

func startProcess(t testing.TB, cmd *exec.Cmd) *process {
	p := &process{t: t, cmd: cmd}
	cmd.Stderr = &p.stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	p.lines = bufio.NewScanner(stdout)
	t.Cleanup(func() { cmd.Wait() })
	return p
}

func (bin binary) startProcess(t testing.TB, args ...string) *process {
	return startProcess(t, bin.newCommand(t, args...))
}

// startHost starts a headless host on loopback, and returns its listening event.
func (bin binary) startHost(t testing.TB, args ...string) (*process, event) {
	p := bin.startProcess(t, append([]string{"host", "--headless", "--listen", loopbackAddress, "--code", joinCode}, args...)...)
	return p, p.expectEvent("listening")
}

// joinHost starts a headless peer, and waits until it has joined address.
func (bin binary) joinHost(t testing.TB, address string, args ...string) *process {
	p := bin.startProcess(t, append([]string{"join", address, "--headless", "--code", joinCode}, args...)...)
	p.expectEvent("joined")
	return p
}

// readLine reports whether the process printed another line. It kills a silent process.
func (p *process) readLine() bool {
	defer time.AfterFunc(2*DefaultTimeout, func() { p.cmd.Process.Kill() }).Stop()
	return p.lines.Scan()
}

// expectEvent fails the test unless the next line is an event of this kind.
func (p *process) expectEvent(kind string) (e event) {
	p.t.Helper()
	if !p.readLine() {
		p.t.Fatalf("%v exited before its %s event (%v): %s", p.cmd.Args[1:], kind, p.cmd.Wait(), &p.stderr)
	}
	if err := json.Unmarshal(p.lines.Bytes(), &e); err != nil || e.Event != kind {
		p.t.Fatalf("%v printed %s, expected a %s event (%v)", p.cmd.Args[1:], p.lines.Text(), kind, err)
	}
	return e
}

var joinCommandPattern = regexp.MustCompile(`tanks (join 127\.0\.0\.1:\d+)\s`)

// readJoinArgs returns the arguments of the join command that term shows, with the code.
func readJoinArgs(term *Terminal) []string {
	term.WaitForText("Join code     " + joinCode)
	return append(strings.Fields(term.WaitForSubmatch(joinCommandPattern)), "--code", joinCode)
}

func (bin binary) startHostInTerminal(t testing.TB, args ...string) (term *Terminal, joinArgs []string) {
	term = bin.startInTerminal(t, append([]string{"host", "--listen", loopbackAddress, "--code", joinCode, "--name", "mira"}, args...)...)
	return term, readJoinArgs(term)
}

// findProgram returns the path of an installed program, or skips the test.
func findProgram(t testing.TB, name string) string {
	path, err := exec.LookPath(name)
	if err != nil {
		t.Skip(err)
	}
	return path
}

// newSSHCommand returns an OpenSSH command for address that reads no configuration file.
func newSSHCommand(t testing.TB, address string, options []string, remoteCommand ...string) *exec.Cmd {
	host, port, _ := net.SplitHostPort(address)
	args := []string{"-F", "none", "-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile=" + os.DevNull, "-t", "-p", port}
	return exec.Command(findProgram(t, *sshPath), slices.Concat(args, options, []string{host}, remoteCommand)...)
}

// connectBySSH logs in to the game's SSH server at address, with the join code.
func connectBySSH(t testing.TB, address, name string, remoteCommand ...string) *Terminal {
	cmd := newSSHCommand(t, address, []string{"-o", "PubkeyAuthentication=no", "-l", name}, remoteCommand...)
	return enterJoinCode(smallWindow.startTerminal(t, cmd))
}

func enterJoinCode(term *Terminal) *Terminal {
	// The server may ask by either method: a baseline can be any release.
	term.WaitUntil("a prompt", func() bool { return regexp.MustCompile(`Join code:|password:`).MatchString(term.GetText()) })
	term.SendKeys(joinCode + termtest.KeyEnter)
	return term
}

// closeOnCleanup fails the test if err is set, and otherwise closes resource when it ends.
func closeOnCleanup[T io.Closer](t testing.TB, resource T, err error) T {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { resource.Close() })
	return resource
}
