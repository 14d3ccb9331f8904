//go:build unix

package terminal_test

import (
	"fmt"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"syscall"
	"testing"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"
	"golang.org/x/term"

	"tanks/tui/internal/e2e"
	"tanks/tui/internal/termtest"
	"tanks/tui/terminal"
)

// TestMain runs a minimal application instead of the tests if RUN_TEST_APP is set.
func TestMain(m *testing.M) {
	if os.Getenv("RUN_TEST_APP") == "" {
		os.Exit(m.Run())
	}
	previous, _ := term.GetState(0)
	defer func() {
		after, _ := term.GetState(0)
		fmt.Println("modes restored:", reflect.DeepEqual(previous, after))
	}()
	screen, err := terminal.Open()
	if err != nil {
		fmt.Println(err)
		return
	}
	view := tview.NewTextView().SetText(fmt.Sprintf("pid %d playing", os.Getpid()))
	app := terminal.NewApp(screen).SetInputCapture(func(key *tcell.EventKey) *tcell.EventKey {
		if key.Rune() == '!' {
			panic("injected fault")
		}
		view.SetText("pressed " + key.Name())
		return key
	})
	app.SetRoot(view, true)
	fmt.Println("ended:", app.Run())
}

func newTestAppCommand(t *testing.T, name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Env = e2e.NewEnv(t, "RUN_TEST_APP=1", "PS1=ready>", "GORACE=atexit_sleep_ms=0")
	return cmd
}

func TestTheTerminalIsRestored(t *testing.T) {
	signal := func(s os.Signal) func(*e2e.Terminal) {
		return func(term *e2e.Terminal) { term.Cmd.Process.Signal(s) }
	}
	for expected, end := range map[string]func(*e2e.Terminal){
		"ended: <nil>":          func(term *e2e.Terminal) { term.SendKeys(termtest.KeyCtrlC) },
		"panic: injected fault": func(term *e2e.Terminal) { term.SendKeys("!") },
		"signal: terminated":    signal(syscall.SIGTERM),
		"signal: interrupt":     signal(syscall.SIGINT),
		"signal: hangup":        signal(syscall.SIGHUP),
	} {
		term := e2e.StartTerminal(t, newTestAppCommand(t, os.Args[0]), 200, 60)
		term.WaitForText("playing")
		end(term)
		term.WaitForExit()
		if text := term.GetText(); !term.IsRestored() || !strings.Contains(text, expected) || !strings.Contains(text, "modes restored: true") {
			t.Errorf("expected %q on a restored screen:\n%s", expected, text)
		}
	}
}

func TestSuspendAndResume(t *testing.T) {
	term := e2e.StartTerminal(t, newTestAppCommand(t, "sh", "-i"), 200, 24)
	term.WaitForText("ready>")
	term.SendKeys(os.Args[0] + "\n")
	term.WaitForText("playing")
	_, afterLabel, _ := strings.Cut(term.GetText(), "pid ")
	var pid int
	if _, err := fmt.Sscan(afterLabel, &pid); err != nil {
		t.Fatalf("no process ID in %q: %v", term.GetText(), err)
	}
	typeCtrlZ := func() { term.SendKeys(termtest.KeyCtrlZ) }
	sendSIGTSTP := func() { syscall.Kill(pid, syscall.SIGTSTP) }
	for index, suspend := range []func(){typeCtrlZ, sendSIGTSTP, typeCtrlZ} {
		key := fmt.Sprint(index)
		term.WaitUntil("the program", func() bool { return !term.IsRestored() })
		term.SendKeys(key)
		term.WaitForText("pressed Rune[" + key + "]")
		stops := strings.Count(string(term.GetOutput()), "Stopped")
		suspend()
		term.WaitUntil("the shell", func() bool { return strings.Count(string(term.GetOutput()), "Stopped") > stops })
		if !term.IsRestored() {
			t.Error("terminal not restored while the process is stopped")
		}
		term.SendKeys("fg\n")
		term.WaitForText("pressed Rune[" + key + "]")
	}
	term.SendKeys(termtest.KeyCtrlC)
	term.WaitForText("modes restored: true")
}

func TestCtrlZWithNoShellCarriesOn(t *testing.T) {
	term := e2e.StartTerminal(t, newTestAppCommand(t, os.Args[0]), 80, 24)
	term.WaitForText("playing")
	term.SendKeys(termtest.KeyCtrlZ)
	term.WaitUntil("a second full redraw", func() bool { return strings.Count(string(term.GetOutput()), "playing") > 1 })
}

func TestNoTerminal(t *testing.T) {
	if out, _ := newTestAppCommand(t, os.Args[0]).Output(); !strings.HasPrefix(string(out), terminal.ErrNoTerminal.Error()) {
		t.Errorf("got %q", out)
	}
}
