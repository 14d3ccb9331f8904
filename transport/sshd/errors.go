package sshd

import (
	"errors"
	"fmt"
)

// The errors that end a session without a result from Config.Handler. They are passed to Config.FormatError.
var (
	ErrNoPty              = errors.New("the client requested no pty")
	ErrUnsupportedCommand = errors.New("unsupported command or subsystem")
	ErrCodeChanged        = errors.New("the join code has changed since authentication")
	ErrSessionLimit       = errors.New("session count has reached Config.MaxSessions")
)

// PanicError is a panic in Config.Handler.
type PanicError struct{ Value string }

func (e *PanicError) Error() string { return "handler panicked: " + e.Value }

// InvalidHostKeyError is a host key file that cannot be parsed.
type InvalidHostKeyError struct {
	Path string
	Err  error
}

func (e *InvalidHostKeyError) Error() string {
	return fmt.Sprintf("parse SSH host key %s: %v", e.Path, e.Err)
}
func (e *InvalidHostKeyError) Unwrap() error { return e.Err }
