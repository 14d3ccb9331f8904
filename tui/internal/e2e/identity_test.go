//go:build unix

package e2e

import (
	"net"
	"regexp"
	"syscall"
	"testing"

	"golang.org/x/crypto/ssh"

	"tanks/tui/internal/termtest"
)

// startWithEnv runs the program in a terminal.
func startWithEnv(t *testing.T, env []string, args ...string) *Terminal {
	return StartTerminal(t, tanks.newCommandWithEnv(t, env, args...), 100, 30)
}

func TestSeatsAndKicksFollowIdentity(t *testing.T) {
	t.Parallel()
	sharedEnv, otherUserEnv := NewEnv(t), NewEnv(t)
	leader := startWithEnv(t, sharedEnv, "host", "--name", "pi", "--listen", loopbackAddress, "--code", joinCode,
		"--mode", "deathmatch", "--players", "2", "--ssh", loopbackAddress)
	leader.WaitForText("Host key")
	address := leader.WaitForSubmatch(regexp.MustCompile(`tanks join (\S+)`))
	sshPort := leader.WaitForSubmatch(regexp.MustCompile(`ssh -p (\d+)`))
	joinHeadless := func(env []string, name, code, expectedOutput string) *Terminal {
		t.Helper()
		term := startWithEnv(t, env, "join", address, "--headless", "--name", name, "--code", code)
		term.WaitForText(expectedOutput)
		return term
	}

	sibling := joinHeadless(sharedEnv, "pi", joinCode, `"seat":1`)
	sibling.Cmd.Process.Signal(syscall.SIGSTOP)
	otherUser := joinHeadless(otherUserEnv, "pi", joinCode, `"seat":2`)
	joinHeadless(sharedEnv, "pi", joinCode, `"seat":3`) // the stopped process still holds its lock
	sibling.Cmd.Process.Kill()
	sibling.WaitForExit()
	joinHeadless(sharedEnv, "pi", joinCode, `"seat":1`)

	leader.SendKeys("q")
	leader.WaitForText("remove someone")
	leader.SendKeys(termtest.KeyDown + termtest.KeyDown + termtest.KeyEnter)
	leader.WaitForText("Remove whom")
	leader.SendKeys(termtest.KeyDown + termtest.KeyEnter)
	leader.WaitForText("Remove pi-3 from")
	leader.SendKeys(termtest.KeyDown + termtest.KeyEnter)
	otherUser.WaitForText("you were removed")
	codePattern := regexp.MustCompile(`join code is now (\w+-\w+-\w+)`)
	newCode := leader.WaitForSubmatch(codePattern)

	joinHeadless(NewEnv(t), "other", joinCode, "wrong")
	joinHeadless(otherUserEnv, "alias", newCode, "you were removed")
	config := &ssh.ClientConfig{User: "ada", HostKeyCallback: ssh.InsecureIgnoreHostKey()}
	for _, password := range []string{joinCode, newCode} {
		config.Auth = []ssh.AuthMethod{ssh.Password(password)}
		client, err := ssh.Dial("tcp", net.JoinHostPort("127.0.0.1", sshPort), config)
		if isAccepted := err == nil; isAccepted != (password == newCode) {
			t.Errorf("SSH login with %q returned %v", password, err)
		} else if isAccepted {
			client.Close()
		}
	}
}
