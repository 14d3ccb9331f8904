package tui

import (
	"bytes"
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"tanks/transport/match"
	"tanks/transport/room"
	"tanks/transport/sshd"
	"tanks/tui/terminal"
	"tanks/tui/ui"
)

const injectedFault = "injected fault"

// panickingTty panics when it reads readTrigger or is asked to write writeTrigger.
type panickingTty struct {
	sshTty
	readTrigger, writeTrigger string
}

func (t panickingTty) Read(buffer []byte) (int, error) {
	n, err := t.sshTty.Read(buffer)
	if t.readTrigger != "" && bytes.Contains(buffer[:n], []byte(t.readTrigger)) {
		panic(injectedFault)
	}
	return n, err
}

func (t panickingTty) Write(data []byte) (int, error) {
	if t.writeTrigger != "" && bytes.Contains(data, []byte(t.writeTrigger)) {
		panic(injectedFault)
	}
	return t.sshTty.Write(data)
}

// serveFaultyGuest panics in the goroutine that the session's user name selects.
func serveFaultyGuest(ctx context.Context, session sshd.Session) error {
	tty := panickingTty{sshTty: sshTty{session.Terminal}}
	switch session.Name {
	case "task":
		return ServeGuest(ctx, session, "", func(context.Context, match.Options) (*room.Room, error) { panic(injectedFault) })
	case "reader":
		tty.readTrigger = "!"
	case "writer":
		tty.writeTrigger = "Settings"
	}
	return runSSHApp(ctx, tty, session.Env, func(screen *terminal.Screen) *App {
		app := newGuestApp(screen, session.Name)
		app.OpenTitleMenu()
		if session.Name == "draw" {
			app.Stack.NewOverlay(func(ui.Region) { panic(injectedFault) }, nil).Open()
		}
		return app
	})
}

// sshGuest is the client side of a session.
type sshGuest struct {
	*ssh.Session
	stdin          io.Writer
	stdout, stderr strings.Builder // read them only after Wait
}

func connectSSHGuest(t *testing.T, server *sshd.Server, name string) *sshGuest {
	t.Helper()
	client, err := ssh.Dial("tcp", server.GetLocalAddr().String(), &ssh.ClientConfig{
		User: name, Auth: []ssh.AuthMethod{ssh.Password("")}, HostKeyCallback: ssh.InsecureIgnoreHostKey(),
	})
	if err != nil {
		t.Fatal(err)
	}
	timeout := time.AfterFunc(20*time.Second, func() { client.Close() })
	t.Cleanup(func() { timeout.Stop(); client.Close() })
	guest := &sshGuest{}
	if guest.Session, err = client.NewSession(); err != nil {
		t.Fatal(err)
	}
	guest.Stdout, guest.Stderr = &guest.stdout, &guest.stderr
	guest.stdin, err = guest.StdinPipe()
	if err = errors.Join(err, guest.RequestPty("xterm-256color", 24, 80, nil), guest.Shell()); err != nil {
		t.Fatal(err)
	}
	return guest
}

func TestPanicOfAGuestEndsOnlyItsSSHSession(t *testing.T) {
	server, err := sshd.Listen("127.0.0.1:0", sshd.Config{HostKeyFile: filepath.Join(t.TempDir(), "key"), Handler: serveFaultyGuest})
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	healthy := connectSSHGuest(t, server, "healthy")
	for _, name := range []string{"reader", "writer", "draw", "task"} {
		guest := connectSSHGuest(t, server, name)
		io.WriteString(guest.stdin, "!")
		if exit, ok := errors.AsType[*ssh.ExitError](guest.Wait()); !ok || exit.ExitStatus() != 1 {
			t.Errorf("%s: exit = %v, expected status 1", name, exit)
		}
		if message := guest.stderr.String(); !strings.Contains(message, injectedFault) || strings.Contains(message, "goroutine") {
			t.Errorf("%s: standard error = %q, expected the fault without a stack trace", name, message)
		}
		if output := guest.stdout.String(); !strings.Contains(output, "\x1b[?1049l") {
			t.Errorf("%s: the alternate screen was not left in %q", name, output)
		}
	}
	io.WriteString(healthy.stdin, "q")
	if err := healthy.Wait(); err != nil {
		t.Errorf("the other session ended with %v: %s", err, healthy.stderr.String())
	}
}
