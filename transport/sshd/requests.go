package sshd

import (
	"regexp"
	"strconv"

	"golang.org/x/crypto/ssh"
)

// WatchCommand is the remote command that joins the game as a spectator.
const WatchCommand = "watch"

const (
	maxVariables      = 32
	maxVariableLength = 128
)

// safeVariablePattern matches the variables that are accepted. It excludes control
// characters, and slashes by which a TERM could name a file.
var safeVariablePattern = regexp.MustCompile(`^\w{1,32}=[\w .,;@+-]*$`)

// sessionRequests accumulates the requests of a session channel (RFC 4254, section 6).
type sessionRequests struct {
	terminal    *Terminal
	env         []string
	hasPty      bool
	isStarted   bool
	isSpectator bool
	command     string // a remote command other than WatchCommand
	rejection   error  // why a started session gets no Config.Handler
}

// applyRequest reports whether a request is granted.
func (s *sessionRequests) applyRequest(kind string, payload []byte) bool {
	if kind == "window-change" {
		var window struct{ Columns, Rows, Width, Height uint32 }
		if ssh.Unmarshal(payload, &window) != nil {
			return false
		}
		s.terminal.setSize(window.Columns, window.Rows)
		return true
	}
	if s.isStarted {
		return false
	}
	switch kind {
	case "pty-req":
		var pty struct {
			Term                         string
			Columns, Rows, Width, Height uint32
			Modes                        string
		}
		if s.hasPty || ssh.Unmarshal(payload, &pty) != nil {
			return false
		}
		s.hasPty = true
		s.addVariable("TERM=" + pty.Term)
		s.terminal.setSize(pty.Columns, pty.Rows)
	case "env":
		var variable struct{ Name, Value string }
		return len(s.env) < maxVariables && ssh.Unmarshal(payload, &variable) == nil &&
			s.addVariable(variable.Name+"="+variable.Value)
	case "shell", "exec", "subsystem": // granted even if rejected, so that the client prints the reason
		var exec struct{ Command string }
		s.isStarted = true
		s.isSpectator = kind == "exec" && ssh.Unmarshal(payload, &exec) == nil && exec.Command == WatchCommand
		if kind != "shell" && !s.isSpectator {
			s.rejection, s.command = ErrUnsupportedCommand, exec.Command
		} else if !s.hasPty {
			s.rejection = ErrNoPty
		}
	default:
		return false
	}
	return true
}

var openSSHVersionPattern = regexp.MustCompile(`^SSH-2\.0-OpenSSH_(?:for_Windows_)?(\d+)\.(\d+)`)

// delaysKeys reports whether the client with this version string has ObscureKeystrokeTiming.
func delaysKeys(clientVersion string) bool {
	parts := openSSHVersionPattern.FindStringSubmatch(clientVersion)
	if parts == nil {
		return false
	}
	major, _ := strconv.Atoi(parts[1])
	minor, _ := strconv.Atoi(parts[2])
	return major > 9 || major == 9 && minor >= 5
}

func (s *sessionRequests) addVariable(variable string) bool {
	if len(variable) > maxVariableLength || !safeVariablePattern.MatchString(variable) {
		return false
	}
	s.env = append(s.env, variable)
	return true
}
