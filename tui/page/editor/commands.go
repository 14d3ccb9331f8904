package editor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"

	"tanks/levels"
	"tanks/sim"
	"tanks/tui/ui"
)

// command is one editor action. One list defines the key bindings, the panel's buttons and the help.
type command struct {
	keyName     string // as shown in the panel
	letters     string
	keyCodes    []tcell.Key
	label       string
	description string // for the help, which omits a command that has none
	isActive    bool   // the selected brush, or an enabled toggle
	onSelect    func()
}

func makeCommand(letter, label, description string, isActive bool, onSelect func()) command {
	return command{keyName: letter, letters: letter, label: label, description: description, isActive: isActive, onSelect: onSelect}
}

// withKeyCodes returns c with additional bindings.
func (c command) withKeyCodes(keyCodes ...tcell.Key) command {
	c.keyCodes = keyCodes
	return c
}

func (e *Editor) makeBrushCommand(letter, label, description string, b brush) command {
	return makeCommand(letter, label, description, e.brush == b, func() { e.selectBrush(b) })
}

// makeTerrainCommand also binds symbol, which represents terrain in a level file.
func (e *Editor) makeTerrainCommand(letter, symbol string, terrain sim.Terrain) command {
	c := e.makeBrushCommand(letter, terrainNames[terrain], "", makeTerrainBrush(terrain))
	c.letters += symbol
	return c
}

// makeTeamPieceCommand selects firstPiece, or the second team's if firstPiece is selected.
func (e *Editor) makeTeamPieceCommand(letter string, firstPiece levels.Piece, description string) command {
	first, second := makePieceBrush(firstPiece), makePieceBrush(firstPiece+1)
	c := e.makeBrushCommand(letter, first.String(), description, first)
	switch e.brush {
	case first:
		c.onSelect = func() { e.selectBrush(second) }
	case second:
		c.label, c.isActive = second.String(), true
	}
	return c
}

// makeSpawnCommand cycles through the spawns. handleKey binds the digits.
func (e *Editor) makeSpawnCommand() command {
	c, nextPiece := command{keyName: "1-8", label: "spawn", description: "in team modes, odd against even"}, levels.Piece(0)
	if e.brush.isPiece && e.brush.piece.IsSpawn() {
		c.label, c.isActive, nextPiece = e.brush.String(), true, (e.brush.piece+1)%sim.MaxSeats
	}
	c.onSelect = func() { e.selectBrush(makePieceBrush(nextPiece)) }
	return c
}

// buildCommandRows returns the commands for the current state, by row of the panel.
func (e *Editor) buildCommandRows() [][]command {
	erase := e.makeTerrainCommand("x", ".", sim.Empty)
	erase.label, erase.description = "erase", "terrain and pieces; so do Delete and the right button"
	return [][]command{
		{e.makeTerrainCommand("b", "#", sim.Brick), e.makeTerrainCommand("s", "@", sim.Steel)},
		{e.makeTerrainCommand("w", "~", sim.Water), e.makeTerrainCommand("f", "%", sim.Forest)},
		{e.makeTerrainCommand("i", "-", sim.Ice), erase},
		{e.makeSpawnCommand(), e.makeBrushCommand("e", "enemy", "where co-op's enemies come in", makePieceBrush(levels.EnemySpawn))},
		{e.makeTeamPieceCommand("a", levels.FirstBase, "press again for the second team's"), e.makeTeamPieceCommand("g", levels.FirstFlag, "likewise")},
		nil,
		{
			makeCommand("r", "box", "mark one corner, move, and press again", e.boxAnchor != nil, e.markBoxCorner),
			makeCommand("o", "fill", "the patch under the cursor", false, e.floodFill),
		},
		{
			makeCommand("d", "pen", "paint as the cursor moves; so does Shift with an arrow", e.isPenDown, func() { e.isPenDown = !e.isPenDown }),
			makeCommand("z", "halves", "work in half tiles, close up", e.isHalfTileMode, e.toggleHalfTileMode),
		},
		{makeCommand("m", "mirror "+mirrorModes[e.mirrorIndex].name, "repeat strokes and pieces across the map", e.mirrorIndex != 0, e.selectNextMirrorMode)},
		{makeCommand("u", "undo", "", false, e.undoEdit), makeCommand("y", "redo", "", false, e.redoEdit)},
		{makeCommand("t", "title, wave, size", "", false, e.openDetailsForm)},
		nil,
		{{keyName: "Tab", keyCodes: []tcell.Key{tcell.KeyTab}, label: fmt.Sprint("mode ", e.mode), description: "the mode to check and play", onSelect: e.selectNextMode}},
		{
			makeCommand("p", "play", "try the level as it is, saved or not", false, e.startTestMatch),
			makeCommand("n", "fault", "go to the next one", false, e.moveToNextDiagnostic),
		},
		{
			{keyName: "^S", keyCodes: []tcell.Key{tcell.KeyCtrlS, tcell.KeyF2}, label: "save", description: "F2 too", onSelect: func() { e.saveToFile(e.file, func() {}) }},
			makeCommand("v", "save as", "", false, func() { e.promptForPath(func() {}) }),
		},
		{
			makeCommand("?", "help", "", false, e.openHelp).withKeyCodes(tcell.KeyF1),
			makeCommand("q", "leave", "", false, e.confirmExit).withKeyCodes(tcell.KeyEscape, tcell.KeyCtrlC),
		},
	}
}

var arrowDirections = map[tcell.Key]sim.Cell{
	tcell.KeyUp: {Y: -1}, tcell.KeyDown: {Y: 1}, tcell.KeyLeft: {X: -1}, tcell.KeyRight: {X: 1},
}

func (e *Editor) handleKey(event *tcell.EventKey) {
	e.clearStatus()
	e.drag = nil
	letter, keyCode := ui.GetUnmodifiedLetter(event), event.Key()
	switch direction, isArrow := arrowDirections[keyCode]; {
	case isArrow:
		e.stepCursor(direction, e.isPenDown || event.Modifiers()&tcell.ModShift != 0)
	case keyCode == tcell.KeyHome:
		e.moveCursor(sim.Cell{Y: e.cursor.Y})
	case keyCode == tcell.KeyEnd:
		e.moveCursor(sim.Cell{X: sim.MaxCells, Y: e.cursor.Y})
	case keyCode == tcell.KeyPgUp:
		e.moveCursor(sim.Cell{X: e.cursor.X})
	case keyCode == tcell.KeyPgDn:
		e.moveCursor(sim.Cell{X: e.cursor.X, Y: sim.MaxCells})
	case letter == ' ', keyCode == tcell.KeyEnter:
		e.applyBrush(e.brush)
	case keyCode == tcell.KeyDelete, keyCode == tcell.KeyBackspace, keyCode == tcell.KeyBackspace2:
		e.applyBrush(eraser)
	case letter >= '1' && letter < '1'+sim.MaxSeats:
		e.selectBrush(makePieceBrush(levels.Piece(letter - '1')))
	case keyCode == tcell.KeyEscape && (e.boxAnchor != nil || e.isPenDown):
		e.boxAnchor, e.isPenDown = nil, false
	default:
		for _, c := range slices.Concat(e.buildCommandRows()...) {
			if strings.ContainsRune(c.letters, letter) || slices.Contains(c.keyCodes, keyCode) {
				c.onSelect()
			}
		}
	}
}

// openHelp lists the keys in a dialog that any key or click closes.
func (e *Editor) openHelp() {
	const labelColumn, descriptionColumn, footerHeight = 10, 18, 3
	rows := []command{
		{keyName: "Arrows", label: "move", description: "Home, End, PgUp and PgDn go to the edges"},
		{keyName: "Space", label: "paint", description: "so do Enter and the left button; the wheel scrolls"},
		{keyName: "b s w f i", label: "terrain", description: "brick, steel, water, forest, ice"},
	}
	rows = slices.DeleteFunc(append(rows, slices.Concat(e.buildCommandRows()...)...), func(c command) bool { return c.description == "" })
	drawHelp := func(r ui.Region) {
		body := r.DrawWideDialogFrame("Keys", len(rows)+footerHeight)
		for y, c := range rows {
			firstWord, _, _ := strings.Cut(c.label, " ")
			body.DrawSpans(0, y, ui.NewSpan(c.keyName, ui.Accent))
			body.DrawSpans(labelColumn, y, ui.NewSpan(firstWord, ui.Plain))
			body.DrawSpans(descriptionColumn, y, ui.NewSpan(c.description, ui.Dim))
		}
		body.SkipRows(len(rows)+1).DrawParagraph("Place only what you care about: each mode supplies the pieces that it lacks, and builds a brick wall round each base.", ui.Plain)
	}
	var dialog *ui.Page
	dialog = e.Stack.NewWideDialog(drawHelp, func(*tcell.EventKey) { dialog.Close() }, func(r ui.Region) ui.Buttons {
		return ui.Buttons{{Bounds: r.Bounds, OnClick: dialog.Close}}
	})
	dialog.Open()
}
