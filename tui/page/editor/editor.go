// Package editor holds the level editor: a page that edits a [levels.Design] with
// the keyboard and the mouse, and saves it to a file.
package editor

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"tanks/levels"
	"tanks/sim"
	"tanks/tui/arena"
	"tanks/tui/ui"
)

// Config holds the editor's callbacks.
type Config struct {
	// GetRenderMode is called for each frame.
	GetRenderMode func() arena.RenderMode
	// StartTestMatch opens a local match above the editor.
	StartTestMatch func(levels.Selection, sim.Mode) error
	// OnExit, unless it is nil, runs after the user has closed the editor, but not when the program ends.
	OnExit func()
}

// Editor is the page that edits one level file.
type Editor struct {
	*ui.Page
	config  Config
	file    levelFile
	history undoHistory
	// draftPath is the file that holds a copy of the unsaved design, or "".
	draftPath string

	design      levels.Design
	mode        sim.Mode // of validation and of the test match
	diagnostics []levels.Diagnostic

	cursor         sim.Cell
	brush          brush
	mirrorIndex    int       // into mirrorModes
	isHalfTileMode bool      // the cursor moves by one cell
	isPenDown      bool      // cursor movement paints
	boxAnchor      *sim.Cell // the first corner of an unfinished box, or nil
	drag           *mouseDrag

	renderer     *arena.Renderer
	viewport     viewport // nil while the page is not drawn
	scrollTarget sim.Cell // kept visible in a map that scrolls
	status       statusMessage
}

// statusMessage is the result of the last command. The next input clears it.
type statusMessage struct {
	text    string
	isError bool
}

// Open edits the level at path, or a new level if there is no such file.
func Open(stack *ui.Stack, path string, config Config) (*Editor, error) {
	file, design, err := openLevelFile(path)
	if err != nil {
		return nil, err
	}
	e := &Editor{
		config: config, file: file, design: design, mode: design.GetIntendedModes()[0],
		brush: makeTerrainBrush(sim.Brick), renderer: arena.NewRenderer(config.GetRenderMode()),
	}
	// There is no OnPaste, because each pasted letter would run a command.
	e.Page = stack.NewPage(e.draw, e.handleKey)
	e.OnUpdate, e.OnMouse, e.OnClose, e.CapturesCtrlC = e.updateViewport, e.handleMouse, e.reportUnsavedChanges, true
	e.OnHidden = func() { e.viewport = nil }
	e.moveCursor(sim.Cell{X: design.Field.Width / 2, Y: design.Field.Height / 2})
	e.validateDesign()
	if file.path != path {
		e.setStatus("This is another game's format. It will be saved as %s.", file.getBaseName())
	} else if _, _, warnings := levels.Check(file.originalContent); len(warnings) > 0 {
		e.setErrorStatus(warnings[0])
	} else {
		e.setStatus("Arrows and Space paint, and so does the mouse. ? lists the keys.")
	}
	e.Page.Open()
	e.promptToRestoreDraft()
	return e, nil
}

func (e *Editor) setStatus(format string, args ...any) {
	e.status = statusMessage{text: fmt.Sprintf(format, args...)}
}

func (e *Editor) setErrorStatus(err error) {
	e.status = statusMessage{text: err.Error(), isError: true}
}

func (e *Editor) clearStatus() { e.status = statusMessage{} }

// validateDesign recomputes e.diagnostics, and keeps the cursor inside the design.
func (e *Editor) validateDesign() {
	if e.diagnostics = e.design.Validate(); len(e.diagnostics) == 0 {
		if _, err := e.design.BuildLevel(e.mode, 1); err != nil {
			e.diagnostics = []levels.Diagnostic{{Cell: e.cursor, Message: err.Error()}}
		}
	}
	e.cursor = e.snapToGrid(e.cursor)
}

// applyEdit runs edit as one undo step, unless it leaves the design unchanged. The edits of one drag share a step.
func (e *Editor) applyEdit(edit func()) {
	previous := e.design.Clone()
	if edit(); e.design.Equal(&previous) {
		return
	}
	if e.drag == nil || !e.drag.hasUndoStep {
		e.history.pushStep(previous)
	}
	if e.drag != nil {
		e.drag.hasUndoStep = true
	}
	e.validateDesign()
	e.syncDraft()
}

const maxUndoStepCount = 1000

// undoHistory stores whole designs, of a few kilobytes each.
type undoHistory struct{ undoStack, redoStack []*levels.Design }

func (h *undoHistory) pushStep(design levels.Design) {
	if len(h.undoStack) == maxUndoStepCount {
		h.undoStack = slices.Delete(h.undoStack, 0, 1)
	}
	h.undoStack, h.redoStack = append(h.undoStack, &design), nil
}

func (e *Editor) undoEdit() { e.stepHistory(&e.history.undoStack, &e.history.redoStack, "undo") }
func (e *Editor) redoEdit() { e.stepHistory(&e.history.redoStack, &e.history.undoStack, "redo") }

// stepHistory pushes the design on destination, and replaces it with the top of source.
func (e *Editor) stepHistory(source, destination *[]*levels.Design, commandName string) {
	topIndex := len(*source) - 1
	if topIndex < 0 {
		e.setStatus("There is nothing to %s.", commandName)
		return
	}
	*destination = append(*destination, new(e.design))
	e.design, *source = *(*source)[topIndex], (*source)[:topIndex]
	e.boxAnchor = nil
	e.validateDesign()
	e.syncDraft()
}

func (e *Editor) selectNextMode() {
	e.mode = ui.CycleValue(levels.Modes, e.mode, 1)
	e.validateDesign()
}

// moveToNextDiagnostic moves the cursor to the diagnostic after the one under it, or else to the first.
func (e *Editor) moveToNextDiagnostic() {
	if len(e.diagnostics) == 0 {
		e.setStatus("There are no faults.")
		return
	}
	index := slices.IndexFunc(e.diagnostics, func(d levels.Diagnostic) bool { return e.snapToGrid(d.Cell) == e.cursor })
	diagnostic := e.diagnostics[(index+1)%len(e.diagnostics)]
	e.moveCursor(diagnostic.Cell)
	e.setErrorStatus(diagnostic)
}

func (e *Editor) startTestMatch() {
	if len(e.diagnostics) > 0 {
		e.moveToNextDiagnostic()
		e.setErrorStatus(errors.New("Fix this first: " + e.status.text))
		return
	}
	design := e.design
	design.Title = e.getTitle()
	if err := e.config.StartTestMatch(levels.NewCustomSelection(design), e.mode); err != nil {
		e.setErrorStatus(errors.New(e.Stack.ExplainError(err)))
	}
}

func (e *Editor) getTitle() string { return cmp.Or(e.design.Title, levels.DeriveTitle(e.file.path)) }

func (e *Editor) formatSize() string {
	return fmt.Sprintf("%dx%d", e.design.Field.Width/cellsPerTile, e.design.Field.Height/cellsPerTile)
}
