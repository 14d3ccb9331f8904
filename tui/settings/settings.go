// Package settings persists a player's settings, high scores and campaign progress.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tanks/sim/sanitize"
	"tanks/transport/netaddr"
	"tanks/tui/controls"
	"tanks/tui/terminal"
	"tanks/tui/userdata"
)

type Settings struct {
	Name       string // if empty, the login name is used
	Colors     terminal.ColorMode
	ColorBlind bool
	Look       terminal.GlyphMode
	Bell       bool
	Server     string // HOST[:PORT] of the relay server for internet games; may be empty
	Controls   controls.Config
}

func NewDefault() Settings {
	return Settings{Colors: terminal.ColorModeAuto, Look: terminal.GlyphModeAuto, Bell: true, Controls: controls.DefaultConfig()}
}

// Load reads the settings file. On error it returns the defaults.
func Load(path string) (Settings, error) {
	data, err := userdata.ReadFile(path)
	if err != nil {
		return NewDefault(), err
	}
	s, err := Parse(data)
	if err != nil {
		return NewDefault(), fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

// Option describes one setting other than a key binding. The file format and the settings page
// are both derived from the list of options.
type Option struct {
	Name        string
	Description string
	Choices     []string // nil for free text
	Get         func(*Settings) string
	Set         func(*Settings, string) error
}

var (
	boolChoices    = []string{"true", "false"}
	booleanAliases = map[string]string{"yes": "true", "on": "true", "no": "false", "off": "false"}
)

// IsBool reports whether the option is boolean.
func (o Option) IsBool() bool { return slices.Equal(o.Choices, boolChoices) }

func ListOptions() []Option {
	return []Option{
		{
			Name: "name", Description: "What others see. Leave it empty for your login name.",
			Get: func(s *Settings) string { return s.Name }, Set: setName,
		},
		newEnumOption("colours", "How many colours to use.",
			func(s *Settings) *terminal.ColorMode { return &s.Colors },
			terminal.ColorModeAuto, terminal.ColorMode256, terminal.ColorMode16, terminal.ColorModeNone),
		newBoolOption("colour_blind", "Use player colours that do not rely on red and green.",
			func(s *Settings) *bool { return &s.ColorBlind }),
		newEnumOption("look", "Choose ascii if lines and blocks look wrong.",
			func(s *Settings) *terminal.GlyphMode { return &s.Look },
			terminal.GlyphModeAuto, terminal.GlyphModeUnicode, terminal.GlyphModeASCII),
		newBoolOption("bell", "Let the game ring the terminal's bell.",
			func(s *Settings) *bool { return &s.Bell }),
		newEnumOption("scheme", "With auto you drive while a key is held, if the terminal can tell.",
			func(s *Settings) *controls.Scheme { return &s.Controls.Scheme },
			controls.SchemeAuto, controls.SchemeLatched),
		newBoolOption("autofire", "Make the fire key switch continuous fire on and off.",
			func(s *Settings) *bool { return &s.Controls.Autofire }),
		{
			Name: "server", Description: "A machine that runs tanks serve, for hosting over the internet.",
			Get: func(s *Settings) string { return s.Server }, Set: (*Settings).SetServer,
		},
	}
}

// SetServer validates server, which may be empty.
func (s *Settings) SetServer(server string) error {
	const maxLength = 253 + len(":65535")
	server = strings.TrimSpace(server)
	host, _, err := netaddr.SplitHostPort(server, 0)
	if server != "" && (err != nil || host == "" || strings.ContainsAny(host, " @/") || server != sanitize.CleanLine(server, maxLength)) {
		return errors.New("a server is written like play.example.org or 203.0.113.7:8266")
	}
	s.Server = server
	return nil
}

func setName(s *Settings, name string) error {
	name = sanitize.CleanLine(name, len(name))
	if name != sanitize.CleanLine(name, sanitize.MaxNameLength) {
		return fmt.Errorf("a name has at most %d characters", sanitize.MaxNameLength)
	}
	s.Name = name
	return nil
}

func newEnumOption[T ~string](name, description string, field func(*Settings) *T, choices ...T) Option {
	o := Option{Name: name, Description: description, Get: func(s *Settings) string { return string(*field(s)) }}
	for _, c := range choices {
		o.Choices = append(o.Choices, string(c))
	}
	o.Set = func(s *Settings, value string) error {
		i, err := findChoiceIndex(o.Choices, value)
		if err == nil {
			*field(s) = choices[i]
		}
		return err
	}
	return o
}

func newBoolOption(name, description string, field func(*Settings) *bool) Option {
	return Option{
		Name: name, Description: description, Choices: boolChoices,
		Get: func(s *Settings) string { return strconv.FormatBool(*field(s)) },
		Set: func(s *Settings, value string) error {
			i, err := findChoiceIndex(boolChoices, cmp.Or(booleanAliases[strings.ToLower(strings.TrimSpace(value))], value))
			if err == nil {
				*field(s) = i == 0
			}
			return err
		},
	}
}

func findChoiceIndex(choices []string, value string) (int, error) {
	i := slices.Index(choices, strings.ToLower(strings.TrimSpace(value)))
	if i < 0 {
		return 0, fmt.Errorf("%.40q is not one of %s", value, strings.Join(choices, ", "))
	}
	return i, nil
}
