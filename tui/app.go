// Package tui runs the game's pages on a terminal, and assembles the title menu.
//
// An [App] shares only drawing caches with any other, so each SSH guest runs one inside
// the host's process. The pages are in tui/page, and their widgets in tui/ui.
package tui

import (
	"image"

	"github.com/gdamore/tcell/v2"

	"tanks/transport/room"
	"tanks/tui/advice"
	"tanks/tui/arena"
	"tanks/tui/page"
	"tanks/tui/page/connect"
	"tanks/tui/settings"
	"tanks/tui/terminal"
	"tanks/tui/ui"
	"tanks/tui/userdata"
)

// Config holds the user's settings and an App's capabilities. The App offers only
// what these allow: with the zero values it uses no file and no network.
type Config struct {
	Settings settings.Settings
	// NameOverride, if not empty, replaces Settings.Name.
	NameOverride string
	IsSSHGuest   bool

	// Storage persists settings and records.
	Storage page.Storage
	// Paths locates the user's levels and replays.
	Paths *userdata.Paths
	// Network allows hosting and joining.
	Network *connect.Network
	// DialServer allows joining a public server.
	DialServer ServerDialer
	// LocalRoom holds the resources of local matches, such as the recorder.
	LocalRoom room.Config
}

// GetPlayerNames returns the names under which playerCount people at this keyboard play.
func (c *Config) GetPlayerNames(playerCount int) []string {
	return c.newConsole(nil).GetPlayerNames(playerCount)
}

func (c *Config) newConsole(screen *terminal.Screen) *page.Console {
	return &page.Console{Screen: screen, Settings: c.Settings, NameOverride: c.NameOverride, IsSSHGuest: c.IsSSHGuest, Storage: c.Storage}
}

// App runs a page stack on a screen. Open the first page, as with
// [App.OpenTitleMenu], and then call [App.Run]. Closing the last page ends it.
type App struct {
	Stack     *ui.Stack
	Connector *connect.Connector

	config             Config
	console            *page.Console
	loop               *terminal.App
	isMouseEnabled     bool
	hasExplainedLayout bool
}

func NewApp(screen *terminal.Screen, config Config) *App {
	a := &App{config: config, console: config.newConsole(screen), loop: terminal.NewApp(screen)}
	a.console.Renderer = arena.NewRenderer(arena.RenderMode{})
	a.console.ApplySettings()

	audience := advice.Menu
	if config.IsSSHGuest {
		audience = advice.SSH
	}
	a.Stack = ui.NewStack(a.loop)
	a.Stack.MinSize = image.Pt(arena.MinWidth, arena.MinHeight)
	a.Stack.ExplainError = func(err error) string { return advice.Explain(err, audience) }
	a.Stack.FilterKey, a.Stack.HidesStackTraces = a.translateKey, config.IsSSHGuest
	a.Connector = &connect.Connector{Stack: a.Stack, Console: a.console, Network: config.Network, OpenMatch: a.openOnlineMatch}
	if config.DialServer != nil {
		a.Connector.JoinServer = a.joinServer
	}

	// Bracketed paste keeps pasted letters from running commands.
	a.loop.SetRoot(a.Stack, true).EnablePaste(true).SetBeforeDrawFunc(a.prepareDraw)
	a.loop.SetInputCapture(func(event *tcell.EventKey) *tcell.EventKey {
		if a.Stack.CapturesCtrlC() {
			return tcell.NewEventKey(event.Key(), event.Rune(), event.Modifiers()) // tview stops only on the original event
		}
		return event
	})
	return a
}

func (a *App) prepareDraw(screen tcell.Screen) (skipsDraw bool) {
	a.console.Renderer.SetMode(a.console.GetRenderMode())
	a.Stack.Update(screen.Size())
	if usesMouse := a.Stack.UsesMouse(); usesMouse != a.isMouseEnabled {
		// tview's EnableMouse takes the lock that is held during a draw.
		if a.isMouseEnabled = usesMouse; usesMouse {
			screen.EnableMouse()
		} else {
			screen.DisableMouse()
		}
	}
	return false
}

// Run returns with the terminal restored, every match left and every file written.
// Afterwards, print the notices that remain in a.Stack.
func (a *App) Run() (err error) {
	defer func() {
		if pageErr := a.Stack.Shutdown(); err == nil {
			err = pageErr
		}
	}()
	return a.loop.Run()
}
