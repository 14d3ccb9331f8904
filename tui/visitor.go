package tui

import (
	"context"
	"errors"

	"tanks/transport"
	"tanks/transport/joincode"
	"tanks/transport/server"
	"tanks/transport/sshd"
	"tanks/tui/page/visitor"
	"tanks/tui/terminal"
	"tanks/tui/ui"
)

// ServeVisitor runs the screens of an SSH session on a public server, until either ends.
// hint is shown on the welcome page.
func ServeVisitor(ctx context.Context, session sshd.Session, lobby server.Lobby, hint string) error {
	err := runSSHApp(ctx, sshTty{session.Terminal}, session.Env, func(screen *terminal.Screen) *App {
		return newVisitorApp(screen, lobby, hint, session.Spectator)
	})
	if err == nil {
		if ended := server.ConvertError(context.Cause(lobby.GetContext())); ended != nil {
			return ended // ctx ended before the page could report it
		}
	}
	return err
}

// newVisitorApp returns an App whose only capability is lobby.
func newVisitorApp(screen *terminal.Screen, lobby server.Lobby, hint string, isSpectator bool) *App {
	config := Config{IsSSHGuest: true}
	config.Settings, config.Storage = visitor.LoadSettings(lobby, newGuestSettings())
	a := NewApp(screen, config)
	visitor.OpenWelcome(a.Stack, a.console, visitor.Config{Lobby: lobby, OpenMatch: a.openOnlineMatch, Hint: hint, Spectator: isSpectator})
	return a
}

// ServerDialer logs in to the public server at address, which has no leading "@".
type ServerDialer func(ctx context.Context, address, name string, accessCode joincode.Code) (server.Lobby, error)

// joinServer opens the pages of a public server. It prompts for an access code if one is required.
func (a *App) joinServer(address string, accessCode joincode.Code, isSpectator bool) {
	name := a.console.GetPlayerNames(1)[0]
	a.Stack.RunTask("Connecting to "+address+"…", func(ctx context.Context) (onDone, onCanceled func()) {
		lobby, err := a.config.DialServer(ctx, address, name, accessCode)
		switch {
		case err == nil:
			return func() {
				visitor.OpenWelcome(a.Stack, a.console, visitor.Config{Lobby: lobby, OpenMatch: a.openOnlineMatch, Spectator: isSpectator})
			}, lobby.Close
		case errors.Is(err, transport.ErrCodeRequired), errors.Is(err, transport.ErrWrongCode):
			return func() {
				prompt := a.Stack.ShowPrompt("Access code", "This server needs a code. Its operator has it.", string(accessCode), ui.MaxInputLength, func(typed string) {
					a.joinServer(address, joincode.Parse(typed), isSpectator)
				})
				if accessCode != "" {
					prompt.ErrorText = "That code is wrong."
				}
			}, nil
		}
		return func() { a.Stack.ReportFailure("Cannot join", err) }, nil
	})
}
