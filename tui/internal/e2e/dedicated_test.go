//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tanks/tui/internal/termtest"
)

func TestDedicatedHostKeepsCodeAcrossRestart(t *testing.T) {
	t.Parallel()
	env, dataDirectory := NewEnv(t), t.TempDir()
	startHost := func() (stop func(), code string) {
		cmd := tanks.newCommandWithEnv(t, append(env, "XDG_DATA_HOME="+dataDirectory), "host", "--dedicated", "--listen", loopbackAddress)
		term := StartTerminal(t, cmd, 200, 24)
		term.WaitForText("this machine only")
		_, rest, found := strings.Cut(term.GetText(), "Join code:")
		if !found || strings.Contains(term.GetText(), "--code") {
			t.Fatalf("expected the code apart from the command in\n%s", term.GetText())
		}
		return func() { cmd.Process.Kill(); term.WaitForExit() }, strings.Fields(rest)[0]
	}
	stopFirst, firstCode := startHost()
	if _, secondCode := startHost(); secondCode == firstCode {
		t.Errorf("two running hosts share the code %q", firstCode)
	}
	stopFirst()
	if _, restartedCode := startHost(); restartedCode != firstCode {
		t.Errorf("code after restart = %q, expected %q", restartedCode, firstCode)
	}
	paths, _ := filepath.Glob(filepath.Join(dataDirectory, "tanks", "join-codes", "*.txt"))
	if len(paths) != 2 {
		t.Errorf("code files = %q, expected 2", paths)
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("Stat(%s) = %v, %v; expected mode 0600", path, info, err)
		}
	}
}

// A restart ends the visit during which the code was changed, so it must restore the operator's code.
func TestKickDoesNotReplaceTheStoredCode(t *testing.T) {
	t.Parallel()
	dataDirectory := t.TempDir()
	server := startWithEnv(t, NewEnv(t, "XDG_DATA_HOME="+dataDirectory), "host", "--dedicated", "--listen", loopbackAddress, "--players", "2")
	server.WaitForText("this machine only")
	readStoredCode := func() string {
		content, err := os.ReadFile(filepath.Join(dataDirectory, "tanks", "join-codes", "default.txt"))
		if err != nil {
			t.Fatal(err)
		}
		return strings.TrimSpace(string(content))
	}
	initialCode, address := readStoredCode(), strings.Fields(server.WaitForSubmatch(joinCommandPattern))[1]
	leader := tanks.startInTerminal(t, "join", address, "--code", initialCode)
	leader.WaitForText("Lobby")
	tanks.startProcess(t, "join", address, "--headless", "--code", initialCode, "--name", "target")
	leader.WaitForText("ENEMY")
	leader.SendKeys("q")
	leader.WaitForText("remove someone")
	leader.SendKeys(termtest.KeyDown + termtest.KeyDown + termtest.KeyEnter)
	leader.WaitForText("Remove whom")
	leader.SendKeys(termtest.KeyEnter)
	leader.WaitForText("change the join code")
	leader.SendKeys(termtest.KeyDown + termtest.KeyEnter)
	server.WaitUntil("the new code", func() bool { return strings.Count(server.GetText(), "Join code:") == 2 })
	newCode := strings.Fields(strings.Split(server.GetText(), "Join code:")[2])[0]
	leader.WaitForText(newCode)
	if storedCode := readStoredCode(); storedCode != initialCode || newCode == initialCode {
		t.Errorf("stored code = %q and new code = %q, expected only the new code to differ from %q", storedCode, newCode, initialCode)
	}
}
