package ui

import "github.com/gdamore/tcell/v2"

// Every style sets both colors, so that the terminal's theme has no effect. The
// screen maps them to the terminal's palette.
var (
	Plain      = NewStyle(252, 234)
	Dim        = NewStyle(246, 234)
	Strong     = NewStyle(231, 234).Bold(true)
	Accent     = NewStyle(220, 234)
	Success    = NewStyle(114, 234)
	Danger     = NewStyle(203, 234)
	Selected   = NewStyle(16, 220)
	InputField = NewStyle(231, 238)
)

// NewStyle returns a style of two indexes into the 256-color palette.
func NewStyle(foreground, background int) tcell.Style {
	return tcell.StyleDefault.Foreground(tcell.PaletteColor(foreground)).Background(tcell.PaletteColor(background))
}
