package levels

import (
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"tanks/sim/sanitize"
)

// Maximum lengths of a level's text fields, in runes.
const (
	MaxTitleLength       = 40
	MaxDescriptionLength = 120
)

// CleanText returns text as one trimmed line without control characters.
func CleanText(text string) string {
	return strings.TrimFunc(sanitize.CleanLine(text, math.MaxInt), isBlank)
}

// formatTitle converts name to a title. A numeric name, common in other games, gets the prefix "Level".
func formatTitle(name string) string {
	if name != "" && strings.Trim(name, "0123456789") == "" {
		name = "Level " + name
	}
	return CleanText(sanitize.CleanLine(name, MaxTitleLength))
}

// quoteExcerpt truncates and quotes text for an error message.
func quoteExcerpt(text string) string { return fmt.Sprintf("%.24q", text) }

// isBlank reports whether r is white space or an invisible format character.
func isBlank(r rune) bool {
	return unicode.IsSpace(r) || r >= utf8.RuneSelf && unicode.Is(unicode.Cf, r)
}

func isControlOrBlank(r rune) bool { return unicode.IsControl(r) || isBlank(r) }

// measureIndent returns the length in bytes of the blank prefix of text.
func measureIndent(text string) int { return len(text) - len(strings.TrimLeftFunc(text, isBlank)) }

// position is a 1-based line and rune column in a file.
type position struct{ line, column int }

// getPosition converts a byte offset in text to a position.
func getPosition(text string, offset int) position {
	before := text[:min(offset, len(text))]
	lineStart := strings.LastIndexByte(before, '\n') + 1
	return position{1 + strings.Count(before, "\n"), 1 + utf8.RuneCountInString(before[lineStart:])}
}

// span is a substring of one line, with no leading or trailing blanks, and its position.
type span struct {
	text string
	position
}

// sliceFrom returns s without its first offset bytes and any blanks that follow them.
func (s span) sliceFrom(offset int) span {
	offset += measureIndent(s.text[offset:])
	return span{s.text[offset:], position{s.line, s.column + utf8.RuneCountInString(s.text[:offset])}}
}

// getEnd returns the position just after s.
func (s span) getEnd() position { return s.sliceFrom(len(s.text)).position }

// cutKeyValue splits "key: value", and converts the key to lower case.
func (s span) cutKeyValue() (key string, value span, found bool) {
	key, _, found = strings.Cut(s.text, ":")
	if !found {
		return "", s, false
	}
	return strings.ToLower(CleanText(key)), s.sliceFrom(len(key) + 1), true
}

// splitCharacters returns up to limit non-blank runes of s.
func (s span) splitCharacters(limit int) []span {
	found := make([]span, 0, min(limit, len(s.text)))
	for s.text != "" && len(found) < limit {
		_, size := utf8.DecodeRuneInString(s.text)
		found = append(found, span{s.text[:size], s.position})
		s = s.sliceFrom(size)
	}
	return found
}

// splitWords returns up to limit blank-separated words of s.
func (s span) splitWords(limit int) []span {
	var found []span
	for s.text != "" && len(found) < limit {
		size := strings.IndexFunc(s.text, isBlank)
		if size < 0 {
			size = len(s.text)
		}
		found = append(found, span{s.text[:size], s.position})
		s = s.sliceFrom(size)
	}
	return found
}

// splitNonBlankLines returns up to limit non-blank lines of text.
func splitNonBlankLines(text string, limit int) []span {
	var lines []span
	number := 0
	for line := range strings.Lines(text) {
		if number++; len(lines) == limit {
			break
		}
		if line = strings.TrimRightFunc(line, isBlank); line != "" {
			lines = append(lines, span{line, position{number, 1}}.sliceFrom(0))
		}
	}
	return lines
}
