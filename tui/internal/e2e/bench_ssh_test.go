//go:build linux

package e2e

import (
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// sshClient is a configuration of the OpenSSH client.
type sshClient struct {
	name    string
	options []string
}

// From version 9.5, OpenSSH by default sends keys on a 20 ms timer and fills the gaps with
// chaff packets. For older clients the two configurations are equal.
var sshClients = []sshClient{
	{"ssh=defaults", nil},
	{"ssh=ObscureKeystrokeTiming-no", []string{"-o", "IgnoreUnknown=ObscureKeystrokeTiming", "-o", "ObscureKeystrokeTiming=no"}},
}

// joinBySSH takes the last seat of a new campaign through the game's SSH server, with l between
// the terminal and the server.
func (s scenario) joinBySSH(b *testing.B, bin binary, l link, client sshClient) *Terminal {
	address := l.startTCPProxy(b, s.startCampaign(b, bin, "--ssh", loopbackAddress).SSH)
	cmd := newSSHCommand(b, address, append([]string{"-o", "PubkeyAuthentication=no", "-l", "guest"}, client.options...))
	return waitForBattle(enterJoinCode(s.window.startTerminal(b, cmd)))
}

// joinBySSHD is joinBySSH through OpenSSH's server, which runs as this user on one loopback
// connection and starts "tanks join".
func (s scenario) joinBySSHD(b *testing.B, bin binary, l link, client sshClient) *Terminal {
	keyPath := filepath.Join(b.TempDir(), "key")
	runCommand(b, exec.Command(findProgram(b, "ssh-keygen"), "-t", "ed25519", "-N", "", "-f", keyPath))
	if output, err := exec.Command(findSSHD(b), "-t", "-f", "/dev/null", "-h", keyPath).CombinedOutput(); err != nil {
		b.Skipf("sshd cannot run as this user: %v: %s", err, output)
	}
	game := bin.newCommand(b, "join", s.startCampaign(b, bin).Address, "--code", joinCode)
	sshd := exec.CommandContext(b.Context(), findSSHD(b), "-i", "-f", "/dev/null", "-h", keyPath,
		"-o", "AuthorizedKeysFile="+keyPath+".pub", "-o", "AuthenticationMethods=publickey", "-o", "StrictModes=no",
		"-o", "ForceCommand=env "+strings.Join(append(game.Env, game.Args...), " "))

	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	address := l.startTCPProxy(b, closeOnCleanup(b, listener, err).Addr().String())
	conn, err := listener.AcceptTCP()
	socket, err := closeOnCleanup(b, conn, err).File()
	sshd.Stdin, sshd.Stdout = closeOnCleanup(b, socket, err), socket
	if err := sshd.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { sshd.Wait() })
	return waitForBattle(s.window.startTerminal(b, newSSHCommand(b, address, append([]string{"-i", keyPath}, client.options...))))
}

// findSSHD prefers the server that is installed beside the client.
func findSSHD(b *testing.B) string {
	if path, err := exec.LookPath(filepath.Join(filepath.Dir(findProgram(b, *sshPath)), "sshd")); err == nil {
		return path
	}
	return findProgram(b, "/usr/sbin/sshd")
}
