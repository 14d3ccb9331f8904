// Package advice turns the causes that the libraries return into short text for players.
package advice

import (
	"cmp"
	"errors"
	"fmt"

	"tanks/transport"
	"tanks/transport/room"
)

// Audience is where a message is read, which determines the remedies that it can name.
type Audience uint8

const (
	CommandLine Audience = iota // can run the command again with other flags
	Menu                        // sees a dialog over the game's menus
	SSH                         // is a guest who has only an ssh client
)

// Explain returns one line that tells audience what err means and what to do. For an
// error that is not in the table, it returns err.Error().
func Explain(err error, audience Audience) string {
	if joinErr, ok := errors.AsType[*transport.JoinError](err); ok {
		return fmt.Sprintf("cannot join %s: %s", joinErr.Addr, Explain(joinErr.Err, audience))
	}
	if serverErr, ok := errors.AsType[*room.ServerError](err); ok {
		return fmt.Sprintf("%s: %s", serverErr.Address, Explain(serverErr.Err, audience))
	}
	for _, explain := range table {
		if text := explain(err, audience); text != "" {
			return text
		}
	}
	return err.Error()
}

// rule returns "" if it does not apply to err.
type rule func(err error, audience Audience) string

// variants holds the text for the audiences that differ from the default.
type variants map[Audience]string

// matchSentinel returns a rule for the errors that wrap target.
func matchSentinel(target error, defaultText string, texts variants) rule {
	return func(err error, audience Audience) string {
		if !errors.Is(err, target) {
			return ""
		}
		return cmp.Or(texts[audience], defaultText)
	}
}

// matchType returns a rule for the errors that wrap an E.
func matchType[E error](explain func(E, Audience) string) rule {
	return func(err error, audience Audience) string {
		if typed, ok := errors.AsType[E](err); ok {
			return explain(typed, audience)
		}
		return ""
	}
}
