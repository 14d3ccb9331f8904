package ui

import "github.com/gdamore/tcell/v2"

// ChoiceDialog shows a message and a menu. It closes before the selected item's OnSelect runs.
type ChoiceDialog struct {
	*Page
	Message string

	title     string
	items     []MenuItem
	onConfirm func() // bound to y; nil except in a confirmation
	menu      Menu
}

// ShowChoiceDialog opens a dialog. An item with no OnSelect only closes it.
func (s *Stack) ShowChoiceDialog(title, message string, items ...MenuItem) *ChoiceDialog {
	d := &ChoiceDialog{title: title, Message: message}
	d.Page = s.NewOverlay(d.draw, d.handleKey)
	for _, item := range items {
		d.AddChoice(item.Label, item.OnSelect)
	}
	d.Open()
	return d
}

func (d *ChoiceDialog) AddChoice(label string, onSelect func()) {
	d.items = append(d.items, MenuItem{Label: label, OnSelect: func() { d.closeAndRun(onSelect) }})
}

// ShowConfirmation asks before an irreversible action. The default is cancelLabel, because Enter is also a fire key.
func (s *Stack) ShowConfirmation(title, message, confirmLabel, cancelLabel string, onConfirm func()) *ChoiceDialog {
	d := s.ShowChoiceDialog(title, message, MenuItem{Label: confirmLabel, OnSelect: onConfirm}, MenuItem{Label: cancelLabel})
	d.onConfirm = onConfirm
	d.menu.SelectLabel(cancelLabel)
	return d
}

// ShowError opens a dialog unless err is nil.
func (s *Stack) ShowError(title string, err error) {
	if err != nil {
		s.ShowChoiceDialog(title, s.FormatError(err), MenuItem{Label: "OK"})
	}
}

// ReportFailure is ShowError, except that with no page open Shutdown returns err.
func (s *Stack) ReportFailure(title string, err error) {
	if len(s.pages) == 0 {
		s.err = err
	} else {
		s.ShowError(title, err)
	}
}

// FormatError returns err as a sentence.
func (s *Stack) FormatError(err error) string { return Capitalize(s.ExplainError(err)) + "." }

func (d *ChoiceDialog) closeAndRun(action func()) {
	d.Close()
	if action != nil {
		action()
	}
}

func (d *ChoiceDialog) draw(r Region) {
	width := r.getDialogWidth()
	lines := WrapText(d.Message, width, Plain)
	if len(lines) > 0 {
		lines = append(lines, nil)
	}
	hints := []Hint{{"Enter", "choose"}, BackHint}
	if d.onConfirm != nil {
		hints = []Hint{{"y", "yes"}, {"n", "no"}}
	}
	body := r.DrawDialogFrame(d.title, width, len(lines)+len(d.items), hints...)
	body.DrawLines(lines)
	d.menu.Draw(body.SkipRows(len(lines)), d.items)
}

func (d *ChoiceDialog) handleKey(event *tcell.EventKey) {
	switch {
	case GetLetter(event) == 'y' && d.onConfirm != nil:
		d.closeAndRun(d.onConfirm)
	case GetLetter(event) == 'n', IsBackKey(event):
		d.Close()
	default:
		d.menu.HandleKey(event, d.items)
	}
}
