//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tanks/tui/advice"
)

func TestJoinThroughAServer(t *testing.T) {
	t.Parallel()
	envWithPassword := func() []string { return append(NewEnv(t), advice.PasswordVariable+"=correct horse") }
	passwordPath := filepath.Join(t.TempDir(), "password")
	if err := os.WriteFile(passwordPath, []byte("\ufeffcorrect horse\r\n"), 0o600); err != nil { // as Notepad saves it
		t.Fatal(err)
	}
	server := startProcess(t, tanks.newCommand(t, "serve", "--headless", "--listen", loopbackAddress, "--password-file", passwordPath))
	hostArgs := []string{"host", "--headless", "--listen", loopbackAddress, "--code", joinCode, "--name", "mira", "--server", server.expectEvent("listening").Address}
	if output, err := tanks.newCommand(t, hostArgs...).CombinedOutput(); err == nil || !strings.Contains(string(output), advice.PasswordVariable) {
		t.Errorf("hosting without the password: %v, %s", err, output)
	}
	room := startProcess(t, tanks.newCommandWithEnv(t, envWithPassword(), hostArgs...)).expectEvent("listening").Room
	// Loopback addresses are never candidates, so the link stays relayed.
	if output, err := tanks.newCommand(t, "doctor", room, "--code", joinCode).CombinedOutput(); err != nil || !strings.Contains(string(output), "mira: relayed") {
		t.Errorf("doctor %s: %v, %s", room, err, output)
	}
}
