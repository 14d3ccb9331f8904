package terminal

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gdamore/tcell/v2"

	"tanks/tui/text"
)

// Key identifies a key independently of letter case.
type Key struct {
	Code tcell.Key
	Rune rune // in lower case, when Code is tcell.KeyRune
}

// GetEventKey returns the Key of event.
func GetEventKey(event *tcell.EventKey) Key {
	if event.Key() == tcell.KeyRune {
		return Key{tcell.KeyRune, unicode.ToLower(event.Rune())}
	}
	return Key{Code: event.Key()}
}

// String returns a name that ParseKey accepts: "w", "Space", "Up", "F5", "Ctrl-A".
func (k Key) String() string {
	switch {
	case k.Rune == ' ':
		return "Space"
	case k.Code == tcell.KeyRune:
		return string(k.Rune)
	}
	return tcell.KeyNames[k.Code]
}

var keyAliases = map[string]string{
	"space": " ", "return": "enter", "escape": "esc", "pageup": "pgup", "pagedown": "pgdn", "del": "delete",
}

// ParseKey parses a key name, ignoring case.
func ParseKey(name string) (Key, error) {
	normalized := strings.ToLower(name)
	if trimmed := strings.TrimSpace(normalized); trimmed != "" {
		normalized = trimmed
	}
	if alias, ok := keyAliases[normalized]; ok {
		normalized = alias
	}
	if r, size := utf8.DecodeRuneInString(normalized); size == len(normalized) && r != utf8.RuneError && text.MeasureWidth(normalized) > 0 {
		return Key{tcell.KeyRune, r}, nil
	}
	for code, tcellName := range tcell.KeyNames {
		if strings.EqualFold(tcellName, strings.Replace(normalized, "+", "-", 1)) {
			return GetEventKey(tcell.NewEventKey(code, 0, tcell.ModNone)), nil
		}
	}
	return Key{}, fmt.Errorf("%.40q is not a key: give one character, or a name such as Space, Enter, Up or F5", name)
}
