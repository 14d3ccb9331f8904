package ui

import (
	"slices"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"
)

// Wide dialogs are for pages that use the mouse and hold unsaved work: they have
// buttons, and Ctrl-C only closes them.
const wideDialogWidth, wideDialogMargin = 76, 2

// getWideDialog returns the frame and the body of a wide dialog with rowCount rows.
func (r Region) getWideDialog(rowCount int) (frame, body Region) {
	frame = r.GetCenter(wideDialogWidth, rowCount+2)
	return frame, frame.GetSubregion(wideDialogMargin, 1, frame.GetWidth()-2*wideDialogMargin, frame.GetHeight()-2)
}

// DrawWideDialogFrame draws a centered border around rowCount rows, and returns them.
func (r Region) DrawWideDialogFrame(title string, rowCount int) (body Region) {
	frame, body := r.getWideDialog(rowCount)
	frame.DrawBorder(title, nil)
	return body
}

// NewWideDialog returns an overlay that Escape and Ctrl-C close. Other keys go to onKey.
func (s *Stack) NewWideDialog(onDraw func(Region), onKey func(*tcell.EventKey), layOutButtons func(Region) Buttons) *Page {
	p := s.NewOverlay(onDraw, nil)
	p.CapturesCtrlC = true
	p.OnKey = func(event *tcell.EventKey) {
		if event.Key() == tcell.KeyEscape || event.Key() == tcell.KeyCtrlC {
			p.Close()
		} else {
			onKey(event)
		}
	}
	p.OnMouse = func(action tview.MouseAction, event *tcell.EventMouse) bool {
		return layOutButtons(p.GetRegion()).HandleMouse(action, event)
	}
	return p
}

// Shortcut is an action with a key and a button.
type Shortcut struct {
	Key, Label string
	OnSelect   func()
}

// layOutShortcuts places shortcuts side by side in row y.
func (r Region) layOutShortcuts(y int, shortcuts ...Shortcut) (buttons Buttons) {
	const gapWidth = 3
	x := 0
	for _, s := range shortcuts {
		button := r.LayOutButton(x, y, s.OnSelect, FormatShortcut(s.Key, s.Label, Plain)...)
		buttons, x = append(buttons, button), x+button.Spans.MeasureWidth()+gapWidth
	}
	return buttons
}

// GetUnmodifiedLetter is GetLetter, except that it returns 0 if a modifier other than Shift is held.
func GetUnmodifiedLetter(event *tcell.EventKey) rune {
	if event.Modifiers()&^tcell.ModShift != 0 {
		return 0
	}
	return GetLetter(event)
}

// ShortcutDialog asks a question whose answers are letters. It has no default
// answer, and it closes before the selected one runs.
type ShortcutDialog struct {
	*Page
	title, message string
	shortcuts      []Shortcut
}

// ShowShortcutDialog opens a dialog. The Key of each choice is one lower-case letter.
func (s *Stack) ShowShortcutDialog(title, message, cancelLabel string, choices ...Shortcut) *ShortcutDialog {
	d := &ShortcutDialog{title: title, message: message}
	d.Page = s.NewWideDialog(d.draw, d.handleKey, d.layOutButtons)
	for _, choice := range choices {
		d.shortcuts = append(d.shortcuts, Shortcut{choice.Key, choice.Label, func() {
			d.Close()
			choice.OnSelect()
		}})
	}
	d.shortcuts = append(d.shortcuts, Shortcut{"Esc", cancelLabel, d.Close})
	d.Open()
	return d
}

func (d *ShortcutDialog) wrapMessage(r Region) []Line {
	_, body := r.getWideDialog(1)
	return WrapText(d.message, body.GetWidth(), Plain)
}

func (d *ShortcutDialog) layOutButtons(r Region) Buttons {
	lineCount := len(d.wrapMessage(r))
	_, body := r.getWideDialog(lineCount + 2)
	return body.layOutShortcuts(lineCount+1, d.shortcuts...)
}

func (d *ShortcutDialog) draw(r Region) {
	lines := d.wrapMessage(r)
	r.DrawWideDialogFrame(d.title, len(lines)+2).DrawLines(lines)
	d.layOutButtons(r).Draw(r.Screen)
}

func (d *ShortcutDialog) handleKey(event *tcell.EventKey) {
	key := string(GetUnmodifiedLetter(event))
	if i := slices.IndexFunc(d.shortcuts, func(s Shortcut) bool { return s.Key == key }); i >= 0 {
		d.shortcuts[i].OnSelect()
	}
}
