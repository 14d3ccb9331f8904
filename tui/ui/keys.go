package ui

import (
	"slices"
	"unicode"

	"github.com/gdamore/tcell/v2"
)

// IsMenuKey reports whether menus reserve the key, regardless of the player's bindings.
func IsMenuKey(event *tcell.EventKey) bool {
	return slices.Contains([]tcell.Key{tcell.KeyUp, tcell.KeyDown, tcell.KeyLeft, tcell.KeyRight, tcell.KeyEnter, tcell.KeyTab}, event.Key())
}

// GetNavigationKey maps WASD, hjkl and Tab to the arrow keys, and q to Escape.
func GetNavigationKey(event *tcell.EventKey) tcell.Key {
	switch GetLetter(event) {
	case 'w', 'k':
		return tcell.KeyUp
	case 's', 'j':
		return tcell.KeyDown
	case 'a', 'h':
		return tcell.KeyLeft
	case 'd', 'l':
		return tcell.KeyRight
	case 'q':
		return tcell.KeyEscape
	}
	switch event.Key() {
	case tcell.KeyTab:
		return tcell.KeyDown
	case tcell.KeyBacktab:
		return tcell.KeyUp
	}
	return event.Key()
}

// GetLetter returns the typed character in lower case, so that Caps Lock has no effect, or 0 for another key.
func GetLetter(event *tcell.EventKey) rune {
	if event.Key() != tcell.KeyRune {
		return 0
	}
	return unicode.ToLower(event.Rune())
}

func IsBackKey(event *tcell.EventKey) bool { return GetNavigationKey(event) == tcell.KeyEscape }
