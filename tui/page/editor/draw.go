package editor

import (
	"fmt"

	"tanks/sim"
	"tanks/tui/text"
	"tanks/tui/ui"
)

const panelWidth, panelHeaderHeight, panelColumnWidth = 22, 2, 12

var (
	pieceSymbolStyle = ui.NewStyle(231, 16).Bold(true)
	diagnosticStyle  = ui.NewStyle(231, 160).Bold(true)
)

// layout divides the page.
type layout struct{ levelMap, panel, statusBar ui.Region }

func layOutPage(r ui.Region) layout {
	body, statusBar := r.SplitRows(1)
	panelColumn := r.GetWidth() - panelWidth
	return layout{
		levelMap:  body.GetSubregion(0, 0, panelColumn-1, body.GetHeight()),
		panel:     body.GetSubregion(panelColumn, 0, panelWidth, body.GetHeight()),
		statusBar: statusBar,
	}
}

func (e *Editor) draw(r ui.Region) {
	regions := layOutPage(r)
	r.Fill(ui.Plain)
	e.drawMap(regions.levelMap)
	e.drawMapOverlays(r.Screen)
	e.drawPanel(regions.panel)
	e.drawStatusBar(regions.statusBar)
}

func layOutCommandButtons(panel ui.Region, rows [][]command) (buttons ui.Buttons) {
	for y, row := range rows {
		for i, c := range row {
			style := ui.Plain
			if c.isActive {
				style = ui.Selected
			}
			buttons = append(buttons, panel.LayOutButton(i*panelColumnWidth, panelHeaderHeight+y, c.onSelect, ui.FormatShortcut(c.keyName, c.label, style)...))
		}
	}
	return buttons
}

func (e *Editor) drawPanel(r ui.Region) {
	r.DrawSpans(0, 0, ui.NewSpan(text.PadRight(" "+e.getTitle(), panelWidth), ui.Selected))
	if e.hasUnsavedChanges() {
		r.DrawSpans(0, 1, ui.NewSpan(e.formatSize()+", not saved", ui.Accent))
	} else {
		r.DrawSpans(0, 1, ui.NewSpan(e.formatSize()+" tiles", ui.Dim))
	}
	rows := e.buildCommandRows()
	layOutCommandButtons(r, rows).Draw(r.Screen)
	r = r.SkipRows(panelHeaderHeight + len(rows) + 1)
	if len(e.diagnostics) == 0 {
		r.DrawParagraph("No faults", ui.Success)
	}
	for _, diagnostic := range e.diagnostics {
		r = r.DrawParagraph(diagnostic.Message, ui.Danger)
	}
}

// layOutStatusButtons returns the count of diagnostics, if any, because a short window has no rows for their list.
func (e *Editor) layOutStatusButtons(statusBar ui.Region) ui.Buttons {
	if len(e.diagnostics) == 0 || e.status.text != "" {
		return nil
	}
	label := fmt.Sprintf(" %d faults ", len(e.diagnostics))
	if len(e.diagnostics) == 1 {
		label = " 1 fault "
	}
	return ui.Buttons{statusBar.LayOutButton(statusBar.GetWidth()-len(label), 0, e.moveToNextDiagnostic, ui.NewSpan(label, diagnosticStyle))}
}

func (e *Editor) drawStatusBar(r ui.Region) {
	buttons := e.layOutStatusButtons(r)
	if buttons.Draw(r.Screen); len(buttons) > 0 {
		r.Bounds.Max.X = buttons[0].Bounds.Min.X - 1
	}
	switch {
	case e.status.isError:
		r.DrawSpans(0, 0, ui.NewSpan(e.status.text, ui.Danger))
	case e.status.text != "":
		r.DrawSpans(0, 0, ui.NewSpan(e.status.text, ui.Accent))
	default:
		summary := fmt.Sprintf("column %s, row %s: %s   Space %s",
			formatTileCoordinate(e.cursor.X), formatTileCoordinate(e.cursor.Y), e.describeCell(e.cursor), e.describeBrushAction())
		r.DrawSpans(0, 0, ui.NewSpan(summary, ui.Dim))
	}
}

// formatTileCoordinate converts from cells. It is 1-based, like the columns and rows of a file.
func formatTileCoordinate(coordinate int8) string {
	return fmt.Sprint(1 + float64(coordinate)/cellsPerTile)
}

func (e *Editor) describeCell(cell sim.Cell) string {
	if marker, isFound := e.design.FindMarkerAt(cell); isFound {
		return marker.Piece.String()
	}
	terrain := e.design.Field.Cells[cell.Y][cell.X]
	if e.design.BuildWalledField().Cells[cell.Y][cell.X] != terrain {
		return "the base's wall"
	}
	return terrainNames[terrain]
}

func (e *Editor) describeBrushAction() string {
	switch {
	case e.boxAnchor != nil:
		return "fills the box with " + e.brush.String() + "; Esc gives up"
	case e.brush.isPiece:
		return "places " + e.brush.String()
	case e.brush == eraser:
		return "erases"
	}
	return "paints " + e.brush.String()
}
