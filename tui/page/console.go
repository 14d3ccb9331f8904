// Package page holds what the pages in its subdirectories share: the user's
// console and stored progress.
package page

import (
	"cmp"
	"os/user"
	"slices"
	"strings"

	"tanks/transport/match"
	"tanks/tui/arena"
	"tanks/tui/controls"
	"tanks/tui/settings"
	"tanks/tui/terminal"
)

// Console is one terminal, with the settings of the people who use it. It gives
// no access to files or to the network.
type Console struct {
	Screen   *terminal.Screen
	Renderer *arena.Renderer
	Settings settings.Settings
	// NameOverride, if not empty, replaces Settings.Name.
	NameOverride string
	IsSSHGuest   bool
	// Storage is nil if nothing is persisted.
	Storage Storage
	// Records is the result of the last LoadRecords.
	Records settings.Records
}

// ApplySettings passes the display settings to the screen.
func (c *Console) ApplySettings() {
	c.Screen.SetDisplayOverrides(c.Settings.Colors, c.Settings.Look)
}

func (c *Console) GetRenderMode() arena.RenderMode {
	capabilities := c.Screen.GetCapabilities()
	return arena.RenderMode{ColorCount: capabilities.ColorCount, ASCIIOnly: capabilities.ASCIIOnly, ColorBlind: c.Settings.ColorBlind}
}

func (c *Console) RingBell() {
	if c.Settings.Bell {
		c.Screen.Beep()
	}
}

func (c *Console) NewControls(playerCount int) *controls.Controls {
	return controls.New(c.Settings.Controls, playerCount, c.Screen)
}

// NewMatchOptions returns the options for playerCount people at this keyboard, and
// the controls that supply their input. A playerCount of 0 is one spectator.
func (c *Console) NewMatchOptions(playerCount int) (match.Options, *controls.Controls) {
	input := c.NewControls(playerCount)
	names := c.GetPlayerNames(max(playerCount, 1))
	return match.Options{Names: names, Spectator: playerCount == 0, InputSource: input.ConsumeIntent}, input
}

// CanToggleHeldKeys reports whether Help offers the held scheme. Other players select it in Settings.
func (c *Console) CanToggleHeldKeys() bool {
	return c.IsSSHGuest && c.Screen.SupportsEnhancedKeyboard()
}

// GetPlayerNames returns playerCount copies of the user's name. The match adds suffixes to duplicates.
func (c *Console) GetPlayerNames(playerCount int) []string {
	name := cmp.Or(c.NameOverride, c.Settings.Name)
	if name == "" {
		name = c.GetDefaultName()
	}
	return slices.Repeat([]string{name}, playerCount)
}

// GetDefaultName returns the login name, except to an SSH guest, who must not learn the host's.
func (c *Console) GetDefaultName() string {
	if c.IsSSHGuest {
		return "guest"
	}
	account, err := user.Current()
	if err != nil {
		return "player"
	}
	return account.Username[strings.LastIndex(account.Username, `\`)+1:] // Windows prefixes the domain
}
