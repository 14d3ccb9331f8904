package controls

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"

	"tanks/tui/terminal"
)

// HelpLine is one row of the help screen.
type HelpLine struct{ Keys, Description string }

// DescribeScheme returns a one-sentence description of the effective scheme.
func (c *Controls) DescribeScheme() string {
	switch {
	case len(c.inputStates) == 0:
		return "You are watching. On a level that scrolls, Left and Right choose whom to follow."
	case c.GetScheme() == SchemeHeld:
		return "Held controls: this terminal reports key releases, so the tank drives while you hold a direction."
	}
	return "Latched controls: tap a direction, and the tank drives until you turn it, stop it or it meets a wall."
}

// GetHelpLines describes every binding under the effective scheme.
func (c *Controls) GetHelpLines() []HelpLine {
	drive, fire := "drive, and keep going", "fire"
	if c.GetScheme() == SchemeHeld {
		drive = "drive while held"
	}
	if c.config.Autofire {
		fire = "start or stop firing"
	}
	var lines []HelpLine
	for player := range c.inputStates {
		keySets, playerPrefix := []int{0, 1}, ""
		if len(c.inputStates) > 1 {
			keySets, playerPrefix = []int{player}, fmt.Sprintf("player %d: ", player+1)
		}
		lines = append(lines, HelpLine{strings.Join(c.formatDirectionKeys(keySets...), ", "), playerPrefix + drive}, HelpLine{c.formatActionKeys(Fire, keySets...), playerPrefix + fire})
		if c.GetScheme() == SchemeLatched {
			lines = append(lines, HelpLine{c.formatActionKeys(Stop, keySets...), playerPrefix + "stop"})
		}
	}
	if len(c.inputStates) > 0 && slices.Contains(c.formatDirectionKeys(0, 1), arrowsLabel) {
		lines = append(lines, HelpLine{"Shift-arrow", "turn on the spot"})
	}
	for action := Chat; action <= Quit; action++ {
		lines = append(lines, HelpLine{c.formatActionKeys(action, 0), action.String()})
	}
	return slices.DeleteFunc(lines, func(l HelpLine) bool { return l.Keys == "" })
}

// GetHints returns abbreviated tank bindings for the side panel.
func (c *Controls) GetHints() []HelpLine {
	var lines []HelpLine
	if len(c.inputStates) == 1 {
		lines = []HelpLine{{cmp.Or(c.formatDirectionKeys(1, 0)...), "drive"}, {c.GetKeyName(Fire), "fire"}}
		if c.GetScheme() == SchemeLatched {
			lines = append(lines, HelpLine{c.GetKeyName(Stop), "stop"})
		}
	} else {
		for player := range c.inputStates {
			getPrimaryKeyName := func(action Action) string {
				name, _, _ := strings.Cut(c.formatActionKeys(action, player), ", ")
				return name
			}
			keys := []string{cmp.Or(c.formatDirectionKeys(player)...), getPrimaryKeyName(Fire)}
			if c.GetScheme() == SchemeLatched {
				keys = append(keys, getPrimaryKeyName(Stop))
			}
			lines = append(lines, HelpLine{strings.Join(keys, " "), fmt.Sprint("P", player+1)})
		}
	}
	return slices.DeleteFunc(lines, func(l HelpLine) bool { return l.Keys == "" })
}

// GetKeyName returns the name of the first key that triggers action in the current layout, or
// "".
func (c *Controls) GetKeyName(action Action) string {
	for keySet := range MaxLocalPlayers {
		for _, key := range c.config.Keys[Binding{keySet, action}] {
			if c.resolveBinding(key).Action == action {
				return key.String()
			}
		}
	}
	return ""
}

func (c *Controls) formatActionKeys(action Action, keySets ...int) string {
	var keys []terminal.Key
	for _, keySet := range keySets {
		keys = append(keys, c.config.Keys[Binding{keySet, action}]...)
	}
	return FormatKeyNames(keys)
}

// FormatKeyNames returns the names of keys, separated by commas.
func FormatKeyNames(keys []terminal.Key) string {
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = key.String()
	}
	return strings.Join(names, ", ")
}

const arrowsLabel = "arrows"

// formatDirectionKeys returns one label per group of four direction keys: "wasd", "arrows",
// "hjkl".
func (c *Controls) formatDirectionKeys(keySets ...int) []string {
	var groups []string
	for _, keySet := range keySets {
		for keyIndex := 0; ; keyIndex++ {
			var names []string
			separator := ""
			for _, action := range []Action{Up, Left, Down, Right} {
				if keys := c.config.Keys[Binding{keySet, action}]; keyIndex < len(keys) {
					names = append(names, keys[keyIndex].String())
					if keys[keyIndex].Code != tcell.KeyRune {
						separator = "/"
					}
				}
			}
			if len(names) == 0 {
				break
			}
			group := strings.Join(names, separator)
			groups = append(groups, groupLabelReplacer.Replace(group))
		}
	}
	return groups
}

var groupLabelReplacer = strings.NewReplacer("Up/Left/Down/Right", arrowsLabel, "khjl", "hjkl")
