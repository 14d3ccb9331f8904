package editor

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/adrg/xdg"

	"tanks/tui/ui"
)

func (e *Editor) hasUnsavedChanges() bool { return !e.design.Equal(&e.file.savedDesign) }

func (e *Editor) showSaveDialog(message string, choices ...ui.Shortcut) {
	e.Stack.ShowShortcutDialog("Save", message, "keep editing", choices...).OnClose = e.clearStatus
}

// saveToFile writes target, makes it the edited file, and calls onSaved. It asks
// before it overwrites content that this editor has neither read nor written.
func (e *Editor) saveToFile(target levelFile, onSaved func()) {
	saveAsChoice := ui.Shortcut{Key: "a", Label: "save as", OnSelect: func() { e.promptForPath(onSaved) }}
	writeTarget := func() {
		if err := target.writeDesign(&e.design); err != nil {
			e.showSaveDialog(fmt.Sprintf("The level was not saved: %v.", err), saveAsChoice)
			return
		}
		e.file = target
		e.syncDraft()
		e.setStatus("Saved %s.", target.path)
		onSaved()
	}
	if target.isModifiedExternally() {
		e.showSaveDialog(fmt.Sprintf("%s holds something that this editor did not put there.", target.getBaseName()),
			ui.Shortcut{Key: "r", Label: "replace it", OnSelect: writeTarget}, saveAsChoice)
		return
	}
	writeTarget()
}

// promptForPath asks for a path, and saves to it.
func (e *Editor) promptForPath(onSaved func()) {
	target := e.file
	parsePath := func(path string) error {
		if path == "" {
			return errors.New("type the name of a file")
		}
		if relativePath, isInHome := strings.CutPrefix(path, "~/"); isInHome {
			path = filepath.Join(xdg.Home, relativePath)
		}
		if path != target.path {
			target = levelFile{path: path, originalContent: target.originalContent}
		}
		return nil
	}
	e.Stack.ShowForm("Save as", []ui.FormField{{Label: "File", InitialText: target.path, Parse: parsePath}}, func() { e.saveToFile(target, onSaved) })
}

// confirmExit closes the editor, after a prompt if it has unsaved changes.
func (e *Editor) confirmExit() {
	closeEditor := func() {
		e.Close()
		if e.config.OnExit != nil {
			e.config.OnExit()
		}
	}
	if !e.hasUnsavedChanges() {
		closeEditor()
		return
	}
	discardChanges := func() {
		e.file.savedDesign = e.design.Clone()
		closeEditor()
	}
	e.showSaveDialog(fmt.Sprintf("%s has changes that are not saved.", e.file.getBaseName()),
		ui.Shortcut{Key: "s", Label: "save", OnSelect: func() { e.saveToFile(e.file, closeEditor) }},
		ui.Shortcut{Key: "d", Label: "discard", OnSelect: discardChanges})
}
