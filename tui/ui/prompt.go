package ui

import (
	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"tanks/sim/sanitize"
)

// MaxInputLength bounds a typed address or code, and a paste, in code points.
const MaxInputLength = 255

// TextField edits one line of text.
type TextField struct{ input *tview.InputField }

func NewTextField(initial string, maxLength int) TextField {
	input := tview.NewInputField().SetText(initial).SetFieldStyle(InputField).SetAcceptanceFunc(tview.InputFieldMaxLength(maxLength))
	input.Focus(ignoreFocus)
	return TextField{input}
}

// ignoreFocus replaces tview's focus callback, because the Stack routes all input.
func ignoreFocus(tview.Primitive) {}

func (f TextField) GetText() string                 { return f.input.GetText() }
func (f TextField) HandleKey(event *tcell.EventKey) { f.input.InputHandler()(event, ignoreFocus) }

// HandlePaste inserts as much of text as fits, as one line.
func (f TextField) HandlePaste(text string) {
	for _, r := range sanitize.CleanLine(text, MaxInputLength) {
		f.HandleKey(tcell.NewEventKey(tcell.KeyRune, r, tcell.ModNone))
	}
}

// Draw also shows the cursor.
func (f TextField) Draw(r Region) {
	f.input.SetRect(r.Bounds.Min.X, r.Bounds.Min.Y, r.GetWidth(), r.GetHeight())
	f.input.Draw(r.Screen)
}

// Prompt is a dialog that asks for one line of text.
type Prompt struct {
	*Page
	// ErrorText says why the previous input was rejected.
	ErrorText string

	title, message string
	field          TextField
	onSubmit       func(string)
}

func (s *Stack) ShowPrompt(title, message, initial string, maxLength int, onSubmit func(string)) *Prompt {
	p := &Prompt{title: title, message: message, field: NewTextField(initial, maxLength), onSubmit: onSubmit}
	p.Page = s.NewOverlay(p.draw, p.handleKey)
	p.OnPaste, p.KeyMode = p.field.HandlePaste, KeyModeLiteral
	p.Open()
	return p
}

// MaskInput hides the typed text.
func (p *Prompt) MaskInput() { p.field.input.SetMaskCharacter('*') }

func (p *Prompt) draw(r Region) {
	width := r.getDialogWidth()
	lines := append(WrapText(p.ErrorText, width, Danger), WrapText(p.message, width, Plain)...)
	body := r.DrawDialogFrame(p.title, width, len(lines)+2, Hint{"Enter", "OK"}, BackHint)
	body.DrawLines(lines)
	p.field.Draw(body.SkipRows(len(lines) + 1))
}

func (p *Prompt) handleKey(event *tcell.EventKey) {
	switch event.Key() {
	case tcell.KeyEnter:
		p.Close()
		p.onSubmit(p.field.GetText())
	case tcell.KeyEscape:
		p.Close()
	default:
		p.field.HandleKey(event)
	}
}
