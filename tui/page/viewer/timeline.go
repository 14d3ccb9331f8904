package viewer

import (
	"fmt"
	"image"
	"slices"
	"strconv"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"

	"tanks/sim"
	"tanks/tui/arena"
	"tanks/tui/text"
	"tanks/tui/ui"
)

// timelineGlyphs are the glyphs of the seek bar.
type timelineGlyphs struct {
	played, remaining, roundStart, position string
	kills                                   [2]string // by density
}

var (
	unicodeGlyphs = timelineGlyphs{"═", "─", "┼", "█", [2]string{"·", "•"}}
	asciiGlyphs   = timelineGlyphs{"=", "-", "|", "#", [2]string{".", "x"}}
)

// timelineLayout is the page's last row: a seek bar between two labels.
type timelineLayout struct {
	row, bar              ui.Region
	speedLabel, timeLabel string
}

func (v *Viewer) layOutTimeline(r ui.Region) (layout timelineLayout) {
	position := v.player.GetPosition()
	speed, elapsed := strconv.FormatFloat(speeds[v.speedIndex], 'f', -1, 64)+"x", arena.FormatDuration(position)
	if v.isPaused { // the frame number makes a single step visible
		speed, elapsed = "pause", fmt.Sprintf("%s+%02d", elapsed, position%framesPerSecond)
	}
	duration := arena.FormatDuration(v.replay.Length)
	layout.speedLabel = " " + text.PadLeft(speed, len("0.25x")) + " "
	layout.timeLabel = text.PadLeft(elapsed, len(duration)+len(" +00")) + " / " + duration + " "
	_, layout.row = r.SplitRows(1)
	layout.bar = layout.row.GetSubregion(len(layout.speedLabel), 0, r.GetWidth()-len(layout.speedLabel)-len(layout.timeLabel), 1)
	return layout
}

func (v *Viewer) drawTimeline(r ui.Region) {
	mode, layout := v.getRenderMode(), v.layOutTimeline(r)
	styles, glyphs, width := mode.GetStyles(), &unicodeGlyphs, layout.bar.GetWidth()
	if mode.ASCIIOnly {
		glyphs = &asciiGlyphs
	}
	if layout.row.Fill(styles.Text); width == 0 {
		return
	}
	layout.row.DrawSpans(0, 0, ui.NewSpan(layout.speedLabel, styles.Accent))
	layout.row.DrawRightAligned(0, ui.NewSpan(layout.timeLabel, styles.Text))

	getColumn := func(frame sim.Frame) int { return int(int64(frame) * int64(width-1) / int64(max(v.replay.Length, 1))) }
	drawGlyph := func(column int, glyph string, style tcell.Style) {
		layout.bar.DrawSpans(column, 0, ui.NewSpan(glyph, style))
	}
	// In a long match every column has kills, so the markers show their density.
	killCounts := make([]int, width)
	for _, frame := range v.replay.Kills {
		killCounts[getColumn(frame)]++
	}
	positionColumn, maxKillCount := getColumn(v.player.GetPosition()), slices.Max(killCounts)
	for column, killCount := range killCounts {
		switch {
		case killCount > 0:
			drawGlyph(column, glyphs.kills[killCount*len(glyphs.kills)/(maxKillCount+1)], styles.Error)
		case column < positionColumn:
			drawGlyph(column, glyphs.played, styles.Accent)
		default:
			drawGlyph(column, glyphs.remaining, styles.Dim)
		}
	}
	if roundStarts := v.replay.Rounds[1:]; len(roundStarts) <= width/4 { // more would hide the kills
		for _, frame := range roundStarts {
			drawGlyph(getColumn(frame), glyphs.roundStart, styles.Text)
		}
	}
	drawGlyph(positionColumn, glyphs.position, styles.Accent)
}

// handleMouse seeks on a click or a drag in the seek bar.
func (v *Viewer) handleMouse(_ tview.MouseAction, event *tcell.EventMouse) (needsRedraw bool) {
	position, bar := image.Pt(event.Position()), v.layOutTimeline(v.GetRegion()).bar.Bounds
	if event.Buttons()&tcell.ButtonPrimary == 0 || !position.In(bar) {
		return false
	}
	// Rounding up selects a frame that is drawn in the clicked column.
	lastColumn := int64(max(bar.Dx()-1, 1))
	v.seekToFrame(int((int64(position.X-bar.Min.X)*int64(v.replay.Length) + lastColumn - 1) / lastColumn))
	return true
}
