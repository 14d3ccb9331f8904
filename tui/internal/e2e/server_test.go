//go:build unix

package e2e

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"tanks/tui/internal/loadgen"
	"tanks/tui/internal/termtest"
)

func writeServerConfig(t testing.TB, text string) (path string) {
	path = filepath.Join(t.TempDir(), "server.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func fetchURL(t testing.TB, url string) string {
	response, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("GET %s: %s, %v", url, response.Status, err)
	}
	return string(body)
}

// generateSSHKey returns the ssh options that use a new key, and its public half.
func generateSSHKey(t *testing.T, name string) (options []string, publicKey string) {
	path := filepath.Join(t.TempDir(), "key")
	if output, err := exec.Command(findProgram(t, "ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", path).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	data, err := os.ReadFile(path + ".pub")
	if err != nil {
		t.Fatal(err)
	}
	return []string{"-i", path, "-o", "IdentitiesOnly=yes", "-o", "LogLevel=ERROR", "-l", name}, strings.TrimSpace(string(data))
}

func TestPublicServerFromLoginToSIGTERM(t *testing.T) {
	t.Parallel()
	adminOptions, adminKey := generateSSHKey(t, "ada")
	config := writeServerConfig(t, fmt.Sprintf("name = 'The Club'\nadmins = [%q]\nlimits.visitors = 3\n", adminKey))
	server := tanks.startProcess(t, "serve", "--headless", "--listen", loopbackAddress, "--ssh", loopbackAddress, "--metrics", loopbackAddress, "--config", config)
	listening := server.expectEvent("listening")

	visitor := smallWindow.startTerminal(t, newSSHCommand(t, listening.SSH, adminOptions))
	visitor.WaitForText("The Club")
	visitor.SendKeys(termtest.KeyEnter)
	visitor.WaitForText("DEATHMATCH")
	installed := tanks.startInTerminal(t, "join", "@"+listening.Address, "--name", "theo")
	installed.WaitForText("1 playing")
	installed.SendKeys(termtest.KeyEnter)
	visitor.WaitForText("theo")
	generated, err := loadgen.Dial(listening.SSH, "load")
	if err != nil {
		t.Fatal(err)
	}
	defer generated.Kill()
	if err := errors.Join(generated.PressPlay(), generated.WaitForControl()); err != nil {
		t.Fatal(err)
	}

	refused := smallWindow.startTerminal(t, newSSHCommand(t, listening.SSH, []string{"-o", "PubkeyAuthentication=no", "-l", "late"}))
	refused.WaitForText("the server is full, with 3 visitors")
	if output, err := newSSHCommand(t, listening.SSH, adminOptions, "announce", "Hello", "all").Output(); err != nil || string(output) != "announced; visitors: 3\n" {
		t.Errorf("announce printed %q and returned %v", output, err)
	}
	installed.WaitForText("Announcement: Hello all")
	if metrics := fetchURL(t, "http://"+listening.Metrics+"/metrics"); !strings.Contains(metrics, "\ntanks_players 3\n") {
		t.Errorf("the metrics lack 3 players:\n%s", metrics)
	}

	server.cmd.Process.Signal(syscall.SIGTERM)
	for _, term := range []*Terminal{visitor, installed} {
		term.WaitForText("the server is shutting down")
		if output := string(term.GetOutput()); strings.LastIndex(output, "\x1b[?1049l") < strings.LastIndex(output, "\x1b[?1049h") {
			t.Errorf("%v is still on the alternate screen", term.Cmd.Args)
		}
	}
	if err := server.cmd.Wait(); err != nil {
		t.Errorf("the server exited with %v: %s", err, &server.stderr)
	}
}

func TestServerKeyIsPinnedOnFirstUse(t *testing.T) {
	t.Parallel()
	env, dataDirectory, address := NewEnv(t), t.TempDir(), loopbackAddress
	for index, directory := range []string{dataDirectory, dataDirectory, t.TempDir()} {
		server := tanks.startProcess(t, "serve", "--headless", "--listen", address, "--data", directory)
		address = server.expectEvent("listening").Address
		client := tanks.newCommandWithEnv(t, env, "join", "@"+address, "--headless")
		if isSameKey := index < 2; isSameKey {
			startProcess(t, client).expectEvent("joined")
		} else if output, err := client.CombinedOutput(); err == nil || !strings.Contains(string(output), "the server's key has changed") {
			t.Errorf("join printed %q and returned %v, expected a refusal", output, err)
		}
		server.cmd.Process.Signal(syscall.SIGTERM)
		server.cmd.Wait()
	}
}

func TestConfigMistakeIsReportedBeforeAnyPortOpens(t *testing.T) {
	t.Parallel()
	config := writeServerConfig(t, "nmae = 'x'\n[limits]\nvisitors = 0\n")
	// The invalid addresses would be reported instead, if a port were opened first.
	output, err := tanks.newCommand(t, "serve", "--listen", "127.0.0.1:99999", "--ssh", "127.0.0.1:99999", "--config", config).CombinedOutput()
	expected := fmt.Sprintf("tanks: %s:1: unknown key \"nmae\"\ntanks: %[1]s:3: limits.visitors: 0 is outside the range [1, 100000]\n", config)
	if err == nil || string(output) != expected {
		t.Errorf("serve printed %q and returned %v, expected %q", output, err, expected)
	}
}

// A terminal that closes sends SIGHUP twice, and timeout(1) sends its signal twice.
func TestRepeatedSIGHUPRestoresTheGuestsTerminals(t *testing.T) {
	t.Parallel()
	if signal.Ignored(syscall.SIGHUP) {
		t.Skip("the child would inherit the ignored SIGHUP")
	}
	for _, args := range [][]string{{"serve"}, {"host", "--dedicated", "--open"}} {
		server := tanks.startProcess(t, append(args, "--headless", "--listen", loopbackAddress, "--ssh", loopbackAddress)...)
		guest := smallWindow.startTerminal(t, newSSHCommand(t, server.expectEvent("listening").SSH, []string{"-o", "PubkeyAuthentication=no", "-l", "ada"}))
		guest.WaitForText("TANKS")
		for range 2 {
			server.cmd.Process.Signal(syscall.SIGHUP)
			time.Sleep(time.Millisecond)
		}
		if err := server.cmd.Wait(); err != nil {
			t.Fatalf("%s exited with %v", args[0], err)
		}
		guest.WaitForText("tanks: the ")
	}
}
