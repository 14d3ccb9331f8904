package ui

import (
	"unicode"
	"unicode/utf8"

	"github.com/gdamore/tcell/v2"

	"tanks/tui/text"
)

// Span is a run of text in one style. It is never parsed for tview's tags.
type Span struct {
	Text  string
	Style tcell.Style
}

func NewSpan(text string, style tcell.Style) Span { return Span{text, style} }

// Line is one row of spans.
type Line []Span

func (l Line) MeasureWidth() (columnCount int) {
	for _, s := range l {
		columnCount += text.MeasureWidth(s.Text)
	}
	return columnCount
}

// WrapText breaks paragraph into lines of at most width columns. An empty paragraph has no lines.
func WrapText(paragraph string, width int, style tcell.Style) (lines []Line) {
	if paragraph == "" {
		return nil
	}
	for _, row := range text.WrapLines(paragraph, max(width, 1)) {
		lines = append(lines, Line{{row, style}})
	}
	return lines
}

// Capitalize converts the first letter of s to upper case.
func Capitalize(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	return string(unicode.ToUpper(first)) + s[size:]
}

// Hint describes a key.
type Hint struct{ Key, Description string }

func NewHint(key, description string) Hint { return Hint{key, description} }

var (
	SelectHint = Hint{"↑↓", "choose"}
	ChangeHint = Hint{"←→", "change"}
	BackHint   = Hint{"Esc", "back"}
)

func FormatHints(hints ...Hint) (line Line) {
	for i, h := range hints {
		if i > 0 {
			line = append(line, Span{"   ", Plain})
		}
		line = append(line, Span{h.Key, Accent}, Span{" " + h.Description, Dim})
	}
	return line
}
