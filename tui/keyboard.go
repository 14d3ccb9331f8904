package tui

import (
	"fmt"
	"unicode"

	"github.com/gdamore/tcell/v2"

	"tanks/tui/controls"
	"tanks/tui/terminal"
	"tanks/tui/ui"
)

// translateKey replaces a non-Latin letter with the US-layout key at its position,
// for pages that read letters as commands. If the terminal has not reported that
// position, it posts a notice, once.
func (a *App) translateKey(event *tcell.EventKey, mode ui.KeyMode) *tcell.EventKey {
	key, screen := terminal.GetEventKey(event), a.console.Screen
	isNonLatinLetter := unicode.In(key.Rune, unicode.Letter, unicode.Mark) && !unicode.Is(unicode.Latin, key.Rune)
	isTextInput := mode == ui.KeyModeLiteral || screen.IsCursorVisible()
	if !isNonLatinLetter || isTextInput || a.console.Settings.Controls.Keys.FindBinding(key).Action != controls.None {
		return event
	}
	baseKey, ok := screen.GetBaseKey(key)
	if !ok && !a.hasExplainedLayout {
		a.hasExplainedLayout = true
		a.Stack.PostNotice(fmt.Sprintf("%c does nothing: here, letter keys need a Latin layout. The arrows, Enter and Esc always work.", key.Rune))
	}
	if !ok || mode == ui.KeyModePositional {
		return event
	}
	return tcell.NewEventKey(tcell.KeyRune, baseKey.Rune, event.Modifiers())
}
