//go:build unix

package sshd

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/crypto/ssh"
)

func TestHostKeyPersistsAndIsPrivate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "key")
	var fingerprints []string
	for range 2 {
		key, err := LoadHostKey(path)
		if err != nil {
			t.Fatal(err)
		}
		fingerprints = append(fingerprints, ssh.FingerprintSHA256(key.PublicKey()))
		if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 {
			t.Errorf("the key has mode %v", info.Mode())
		}
		os.Chmod(path, 0o644)
	}
	if fingerprints[0] != fingerprints[1] {
		t.Error("the key changed")
	}

	os.WriteFile(path, []byte("damaged"), 0o600)
	_, err := LoadHostKey(path)
	if content, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), path) || string(content) != "damaged" {
		t.Errorf("LoadHostKey of an invalid file = %v, and its content is now %q", err, content)
	}
}

// startOpenSSH runs the real client in a pty of its own, and accepts the host key by entering its fingerprint.
func (f testServer) startOpenSSH(flags ...string) (*exec.Cmd, *os.File, func(string) string) {
	t := f.t
	if _, err := exec.LookPath("ssh"); err != nil {
		t.Skip("OpenSSH's client is not installed")
	}
	home := t.TempDir()
	command := exec.CommandContext(t.Context(), "ssh", slices.Concat(flags, []string{
		"-F", "none", "-o", "UserKnownHostsFile=" + filepath.Join(home, "known"), "-o", "PubkeyAuthentication=no", "-o", "SendEnv=LANG",
	}, strings.Fields(strings.Replace(f.FormatClientCommand(), "NAME", "ada", 1))[1:])...)
	command.Env = []string{"HOME=" + home, "TERM=screen-256color", "LANG=C.UTF-8"}
	terminal, err := pty.StartWithSize(command, &pty.Winsize{Cols: 100, Rows: 34})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { terminal.Close(); command.Wait() })
	output := bufio.NewReader(terminal)
	expect := func(expected string) string {
		t.Helper()
		found := make(chan string, 1)
		go func() {
			var received []byte
			for b, err := output.ReadByte(); err == nil; b, err = output.ReadByte() {
				if received = append(received, b); strings.HasSuffix(string(received), expected) {
					break
				}
			}
			found <- string(received)
		}()
		received := receiveWithTimeout(t, found)
		if !strings.HasSuffix(received, expected) {
			t.Fatalf("ssh printed %q, expected %q", received, expected)
		}
		return received
	}
	expect(f.GetHostKeyFingerprint())
	expect("? ")
	fmt.Fprintln(terminal, f.GetHostKeyFingerprint())
	return command, terminal, expect
}

func TestOpenSSH(t *testing.T) {
	f := startTestServer(t, testCode)
	command, terminal, expect := f.startOpenSSH("-o", "PasswordAuthentication=no")
	expect("Join code: ")
	fmt.Fprintln(terminal, "Red Oak Owl")
	call := receiveWithTimeout(t, f.sessions)
	columnCount, rowCount := call.Terminal.GetSize()
	if actual, expected := fmt.Sprint(call.Name, slices.Sorted(slices.Values(call.Env)), columnCount, rowCount), "ada[LANG=C.UTF-8 TERM=screen-256color] 100 34"; actual != expected {
		t.Errorf("the session is %q, expected %q", actual, expected)
	}
	io.WriteString(call.Terminal, "ready")
	expect("ready")

	io.WriteString(terminal, "\x03")
	key := make([]byte, 1)
	if call.Terminal.Read(key); key[0] != 3 {
		t.Errorf("Ctrl-C arrived as %q", key)
	}

	resized := make(chan struct{}, 1)
	call.Terminal.NotifyResize(func() { resized <- struct{}{} })
	pty.Setsize(terminal, &pty.Winsize{Cols: 160, Rows: 54})
	receiveWithTimeout(t, resized)
	if columnCount, rowCount := call.Terminal.GetSize(); columnCount != 160 || rowCount != 54 {
		t.Errorf("after a resize the window is %v", [2]int{columnCount, rowCount})
	}

	call.result <- func() error { return nil }
	expect("closed.")
	if err := command.Wait(); err != nil {
		t.Errorf("ssh ended with %v", err)
	}
}

func TestOpenSSHNeverPromptsForPassword(t *testing.T) {
	command, terminal, expect := startTestServer(t, testCode).startOpenSSH()
	var output string
	for range maxCodeAttempts {
		output += expect("Join code: ")
		fmt.Fprintln(terminal, "wrong")
	}
	output += expect("Connection closed")
	if command.Wait(); strings.Contains(output, "password") || strings.Count(output, "Wrong join code") != maxCodeAttempts {
		t.Errorf("ssh printed %q, expected %d rejections and no password prompt", output, maxCodeAttempts)
	}
}

func TestOpenSSHWithoutAPty(t *testing.T) {
	command, _, expect := startTestServer(t, "").startOpenSSH("-T")
	expect(ErrNoPty.Error())
	if command.Wait(); command.ProcessState.ExitCode() != 1 {
		t.Errorf("ssh ended with %v", command.ProcessState)
	}
}
