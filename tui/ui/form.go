package ui

import (
	"strings"

	"github.com/gdamore/tcell/v2"

	"tanks/sim/sanitize"
)

const (
	formLabelWidth = 7
	// formFooterHeight covers a blank row, three rows of description and the buttons.
	formFooterHeight = 5
	// maxFormInputLength is in code points. It allows for a file path.
	maxFormInputLength = 4096
)

// FormField is one line of a Form.
type FormField struct {
	Label       string
	InitialText string
	Description string // shown while the field has the focus
	// Parse receives the trimmed input. A later field may still be rejected, so it should store to a copy.
	Parse func(input string) error
}

// Form is a dialog of text fields. It submits only if every field parses.
type Form struct {
	*Page
	title        string
	fields       []FormField
	inputs       []TextField
	focusedIndex int
	errorText    string
	onSubmit     func()
}

// ShowForm opens a form, which closes before onSubmit runs.
func (s *Stack) ShowForm(title string, fields []FormField, onSubmit func()) *Form {
	f := &Form{title: title, fields: fields, onSubmit: onSubmit}
	for _, field := range fields {
		f.inputs = append(f.inputs, NewTextField(field.InitialText, maxFormInputLength))
	}
	f.Page = s.NewWideDialog(f.draw, f.handleKey, f.layOutButtons)
	f.OnPaste, f.KeyMode = f.handlePaste, KeyModeLiteral
	f.focusField(0)
	f.Open()
	return f
}

func (f *Form) focusField(index int) {
	for _, field := range f.inputs {
		field.input.Blur()
	}
	f.focusedIndex = WrapIndex(index, len(f.inputs))
	f.inputs[f.focusedIndex].input.Focus(ignoreFocus)
}

func (f *Form) layOutButtons(r Region) Buttons {
	_, body := r.getWideDialog(len(f.fields) + formFooterHeight)
	buttons := body.layOutShortcuts(body.GetHeight()-1, Shortcut{"Enter", "accept", f.submitFields}, Shortcut{"Esc", "cancel", f.Close})
	for i, field := range f.fields {
		style := Plain
		if i == f.focusedIndex {
			style = Accent
		}
		row := body.GetSubregion(0, i, body.GetWidth(), 1)
		buttons = append(buttons, Button{row.Bounds, Line{{field.Label, style}}, func() { f.focusField(i) }})
	}
	return buttons
}

func (f *Form) draw(r Region) {
	body := r.DrawWideDialogFrame(f.title, len(f.fields)+formFooterHeight)
	for i, input := range f.inputs {
		input.Draw(body.GetSubregion(formLabelWidth, i, body.GetWidth(), 1))
	}
	footer, _ := body.SkipRows(len(f.fields) + 1).SplitRows(1)
	if f.errorText != "" {
		footer.DrawParagraph(f.errorText, Danger)
	} else {
		footer.DrawParagraph(f.fields[f.focusedIndex].Description, Dim)
	}
	f.layOutButtons(r).Draw(r.Screen)
}

func (f *Form) handleKey(event *tcell.EventKey) {
	f.errorText = ""
	switch event.Key() {
	case tcell.KeyEnter:
		f.submitFields()
	case tcell.KeyTab, tcell.KeyDown:
		f.focusField(f.focusedIndex + 1)
	case tcell.KeyBacktab, tcell.KeyUp:
		f.focusField(f.focusedIndex - 1)
	default:
		f.inputs[f.focusedIndex].HandleKey(event)
	}
}

func (f *Form) handlePaste(text string) {
	f.inputs[f.focusedIndex].input.PasteHandler()(sanitize.CleanLine(text, maxFormInputLength), ignoreFocus)
}

func (f *Form) submitFields() {
	for i, field := range f.fields {
		if err := field.Parse(strings.TrimSpace(f.inputs[i].GetText())); err != nil {
			f.focusField(i)
			f.errorText = err.Error()
			return
		}
	}
	f.Close()
	f.onSubmit()
}
