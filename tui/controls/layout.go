package controls

import (
	"fmt"
	"unicode"

	"github.com/gdamore/tcell/v2"

	"tanks/tui/terminal"
)

// resolveBinding returns the binding of key's character or, if that has none, the
// binding of key's position in the US layout, where the terminal reports it.
func (c *Controls) resolveBinding(key terminal.Key) Binding {
	byCharacter := c.config.Keys.FindBinding(key)
	baseKey, ok := c.keyboard.GetBaseKey(key)
	if !ok {
		return byCharacter
	}
	byPosition := c.config.Keys.FindBinding(baseKey)
	switch {
	case byCharacter.Action == Quit && byPosition.Action == Left && len(c.inputStates) > 0 && len(c.config.Keys[byCharacter]) > 1:
		return byPosition // AZERTY has q at the position of a; another key still quits
	case byCharacter.Action != None:
		return byCharacter
	case byPosition.Action.IsCommand() && unicode.Is(unicode.Latin, key.Rune):
		return Binding{} // a Latin layout has the command's own letter elsewhere
	}
	return byPosition
}

// ExplainQuitKey returns a hint if event may be an AZERTY player's attempt to drive
// left: it is q, and no key has yet driven left. Otherwise it returns "".
func (c *Controls) ExplainQuitKey(event *tcell.EventKey) string {
	if terminal.GetEventKey(event).Rune != 'q' || c.hasPressedLeft || len(c.inputStates) == 0 {
		return ""
	}
	return fmt.Sprintf("q leaves the game, on AZERTY too. Drive with: %s.", c.GetHelpLines()[0].Keys)
}
