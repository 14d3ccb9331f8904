// Package sanitize makes names, titles and chat safe to show, wherever they came from.
package sanitize

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// The maximum lengths of a player name and of a chat message, in code points.
const (
	MaxNameLength = 16
	MaxChatLength = 200
)

// CleanLine returns one line of at most maxRunes runes, with single spaces and no
// character that could command a terminal or reorder what is round it. Accents are
// composed, so a name counts and compares the same however it was typed.
func CleanLine(text string, maxRunes int) string {
	const zeroWidthJoiner = '\u200d' // part of many emoji
	visible := strings.Map(func(r rune) rune {
		if r != zeroWidthJoiner && !unicode.IsSpace(r) && unicode.In(r, unicode.Cc, unicode.Cf) {
			return -1
		}
		return r
	}, text)
	runes := []rune(strings.Join(strings.Fields(norm.NFC.String(visible)), " "))
	return strings.TrimSpace(string(runes[:min(len(runes), maxRunes)]))
}
