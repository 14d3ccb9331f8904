package tui

import (
	"context"
	"errors"

	"github.com/gdamore/tcell/v2"

	"tanks/transport/joincode"
	"tanks/transport/match"
	"tanks/transport/room"
	"tanks/transport/sshd"
	"tanks/tui/controls"
	"tanks/tui/page/connect"
	"tanks/tui/settings"
	"tanks/tui/terminal"
)

// ServeGuest runs the screens of an SSH session, with the default settings and no
// files. join enters the host's match, over which hint is shown unless it is empty. The SSH
// server confines a panic to this session.
func ServeGuest(ctx context.Context, session sshd.Session, hint string, join func(context.Context, match.Options) (*room.Room, error)) error {
	err := runSSHApp(ctx, sshTty{session.Terminal}, session.Env, func(screen *terminal.Screen) *App {
		app := newGuestApp(screen, session.Name)
		app.Connector.OpenMatch = func(entered *room.Room, input *controls.Controls) {
			if app.openOnlineMatch(entered, input); hint != "" {
				app.Stack.PostNotice(hint)
			}
		}
		app.Connector.Connect("the game", connect.JoinOptions{Spectator: session.Spectator}, func(ctx context.Context, _ joincode.Code, options match.Options) (*room.Room, error) {
			return join(ctx, options)
		})
		return app
	})
	if err == nil && ctx.Err() != nil {
		return errors.New("the host has closed the game")
	}
	return err
}

// runSSHApp runs the result of newApp on tty, until it quits or ctx ends.
func runSSHApp(ctx context.Context, tty tcell.Tty, env []string, newApp func(*terminal.Screen) *App) error {
	screen, err := terminal.New(tty, env)
	if err != nil {
		return err
	}
	defer screen.Fini()
	app := newApp(screen)
	defer context.AfterFunc(ctx, app.loop.Quit)()
	return app.Run()
}

// sshTty adapts an sshd.Terminal to tcell.Tty.
type sshTty struct{ *sshd.Terminal }

func (t sshTty) WindowSize() (tcell.WindowSize, error) {
	columnCount, rowCount := t.GetSize()
	return tcell.WindowSize{Width: columnCount, Height: rowCount}, nil
}

// newGuestApp returns an App with none of the host's capabilities.
func newGuestApp(screen *terminal.Screen, name string) *App {
	return NewApp(screen, Config{Settings: newGuestSettings(), NameOverride: name, IsSSHGuest: true})
}

func newGuestSettings() settings.Settings {
	s := settings.NewDefault()
	s.Controls.Scheme = controls.SchemeLatched // the held scheme can block ssh's "~."
	return s
}
