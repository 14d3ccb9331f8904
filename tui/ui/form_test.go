package ui_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/gdamore/tcell/v2"

	"tanks/tui/internal/pagetest"
	"tanks/tui/ui"
)

func TestFormSubmitsOnlyWhenEveryFieldParses(t *testing.T) {
	h := pagetest.NewHarness(t)
	var first, second string
	submitCount := 0
	form := h.Stack.ShowForm("Title", []ui.FormField{
		{Label: "First", InitialText: "a", Parse: func(input string) error { first = input; return nil }},
		{Label: "Second", Parse: func(input string) error {
			if second = input; input == "" {
				return errors.New("second is empty")
			}
			return nil
		}},
	}, func() { submitCount++ })

	h.PressKeys("b \n")
	h.RequireText("second is empty")
	longText := strings.Repeat("x", ui.MaxInputLength+1)
	h.Paste(longText + "\x1b\n") // the rejected field has the focus
	h.ClickText("First")
	h.PressKeys("c")
	h.ClickText("accept")
	if submitCount != 1 || form.IsOnTop() || first != "ab c" || second != longText {
		t.Errorf("submitted %d times with %q and %q; the form is open: %v", submitCount, first, second, form.IsOnTop())
	}
}

func TestShortcutDialog(t *testing.T) {
	for name, test := range map[string]struct {
		sendInput            func(*pagetest.Harness)
		isSelected, isClosed bool
	}{
		"letter":        {func(h *pagetest.Harness) { h.PressKeys("d") }, true, true},
		"upper case":    {func(h *pagetest.Harness) { h.PressKeys("D") }, true, true},
		"click":         {func(h *pagetest.Harness) { h.ClickText("discard") }, true, true},
		"Escape":        {func(h *pagetest.Harness) { h.PressKeys("⎋") }, false, true},
		"Ctrl-C":        {func(h *pagetest.Harness) { h.PressKeys("Ⓒ") }, false, true},
		"cancel button": {func(h *pagetest.Harness) { h.ClickText("keep") }, false, true},
		"Enter":         {func(h *pagetest.Harness) { h.PressKeys("\n") }, false, false},
		"paste":         {func(h *pagetest.Harness) { h.Paste("d") }, false, false},
		"Alt":           {func(h *pagetest.Harness) { h.SendKey(tcell.NewEventKey(tcell.KeyRune, 'd', tcell.ModAlt)) }, false, false},
	} {
		h, isSelected := pagetest.NewHarness(t), false
		dialog := h.Stack.ShowShortcutDialog("Title", "Message", "keep", ui.Shortcut{Key: "d", Label: "discard", OnSelect: func() { isSelected = true }})
		h.Render()
		test.sendInput(h)
		if isClosed := !dialog.IsOnTop(); isSelected != test.isSelected || isClosed != test.isClosed {
			t.Errorf("%s: selected %v and closed %v, expected %v and %v", name, isSelected, isClosed, test.isSelected, test.isClosed)
		}
	}
}
