// Package connect holds the pages that host, find and join online matches.
package connect

import (
	"context"
	"errors"
	"strings"

	"tanks/transport"
	"tanks/transport/discovery"
	"tanks/transport/joincode"
	"tanks/transport/match"
	"tanks/transport/room"
	"tanks/tui/controls"
	"tanks/tui/page"
	"tanks/tui/ui"
)

// Network is the capability to use this machine's network.
type Network struct {
	Room   room.Config
	Finder GameFinder
	// ServerPassword is tried before the player is asked for one.
	ServerPassword string
}

// GameFinder is the interface of [discovery.Find] and [discovery.Browse].
type GameFinder interface {
	Find(context.Context) ([]discovery.Game, error)
	Browse(context.Context) (<-chan []discovery.Game, error)
}

// Connector opens this package's pages. Only Connect works without Network.
type Connector struct {
	Stack   *ui.Stack
	Console *page.Console
	Network *Network
	// OpenMatch shows a match that has been entered with input as its input source.
	OpenMatch func(entered *room.Room, input *controls.Controls)
	// JoinServer, if not nil, opens the pages of the public server at address.
	JoinServer func(address string, accessCode joincode.Code, isSpectator bool)

	browser *ui.Page // the last one opened, or nil
}

type JoinOptions struct {
	// Code is prompted for if it is empty and the match requires one.
	Code      joincode.Code
	Spectator bool
	isQueued  bool // a Spectator who waits for a seat

	isCodeFromPrompt bool // so a wrong code repeats the prompt
}

// DialFunc enters a match.
type DialFunc func(context.Context, joincode.Code, match.Options) (*room.Room, error)

// JoinAddress joins the match at an address as the user typed it.
func (c *Connector) JoinAddress(address string, options JoinOptions) {
	if server, isPublic := strings.CutPrefix(address, "@"); isPublic && c.JoinServer != nil {
		if c.browser.IsOnTop() {
			c.browser.Close() // stops its mDNS queries
		}
		c.JoinServer(server, options.Code, options.Spectator)
		return
	}
	c.Connect(address, options, func(ctx context.Context, code joincode.Code, matchOptions match.Options) (*room.Room, error) {
		target, err := room.ResolveTarget(ctx, c.Network.Room, address)
		if err != nil {
			return nil, err
		}
		return room.JoinTarget(ctx, c.Network.Room, target, code, matchOptions)
	})
}

// JoinNearby joins the only match on the LAN, or else opens the browser.
func (c *Connector) JoinNearby(options JoinOptions) {
	c.Stack.RunTask("Looking for games on this network…", func(ctx context.Context) (onDone, onCanceled func()) {
		games, _ := c.Network.Finder.Find(ctx) // the browser reports the error
		if len(games) == 1 {
			return func() { c.joinDiscovered(games[0], options) }, nil
		}
		return func() { c.OpenBrowser(options) }, nil
	})
}

func (c *Connector) joinDiscovered(game discovery.Game, options JoinOptions) {
	c.Connect(game.Name, options, func(ctx context.Context, code joincode.Code, matchOptions match.Options) (*room.Room, error) {
		return room.Join(ctx, c.Network.Room, game.Addrs, code, matchOptions)
	})
}

// Connect runs dial in the background. It prompts for the code if one is required, and offers to watch a full match.
func (c *Connector) Connect(name string, options JoinOptions, dial DialFunc) {
	playerCount := 1
	if options.Spectator {
		playerCount = 0
	}
	matchOptions, input := c.Console.NewMatchOptions(playerCount)
	c.Stack.RunTask("Joining "+name+"…", func(ctx context.Context) (onDone, onCanceled func()) {
		matchOptions.Queued = options.isQueued
		entered, err := dial(ctx, options.Code, matchOptions)
		switch {
		case err == nil:
			return func() {
				if c.browser.IsOnTop() {
					c.browser.Close() // stops its mDNS queries
				}
				c.OpenMatch(entered, input)
			}, func() { entered.Close() }
		case errors.Is(err, transport.ErrCodeRequired), errors.Is(err, transport.ErrWrongCode) && options.isCodeFromPrompt:
			return func() { c.promptForCode(name, options, dial) }, nil
		case errors.Is(err, match.ErrFull):
			return func() { c.offerToWatch(name, options, dial) }, nil
		}
		return func() { c.Stack.ReportFailure("Cannot join", err) }, nil
	})
}

func (c *Connector) offerToWatch(name string, options JoinOptions, dial DialFunc) {
	options.Spectator = true
	c.Stack.ShowChoiceDialog("The game is full", "Every seat is taken. You can watch while you wait for one: after each round, the lowest scorers give theirs up.",
		ui.MenuItem{Label: "Join the queue", OnSelect: func() {
			options.isQueued = true
			c.Connect(name, options, dial)
		}},
		ui.MenuItem{Label: "Only watch", OnSelect: func() { c.Connect(name, options, dial) }}, ui.MenuItem{Label: "Leave"})
}

func (c *Connector) promptForCode(name string, options JoinOptions, dial DialFunc) {
	prompt := c.Stack.ShowPrompt("Join code", "Type the code that the host's lobby shows.", string(options.Code), ui.MaxInputLength, func(typed string) {
		options.Code, options.isCodeFromPrompt = joincode.Parse(typed), true
		c.Connect(name, options, dial)
	})
	if options.Code != "" {
		prompt.ErrorText = "That code is wrong."
	}
}
