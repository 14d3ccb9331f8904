package text

import (
	"testing"

	"github.com/gdamore/tcell/v2"
	"pgregory.net/rapid"
)

func TestStyleSurvivesPacking(t *testing.T) {
	colors := rapid.OneOf(rapid.Just(tcell.ColorDefault), rapid.Map(rapid.IntRange(0, 255), tcell.PaletteColor))
	rapid.Check(t, func(t *rapid.T) {
		style := tcell.StyleDefault.Foreground(colors.Draw(t, "foreground")).Background(colors.Draw(t, "background")).
			Bold(rapid.Bool().Draw(t, "bold")).Underline(rapid.Bool().Draw(t, "underline")).StrikeThrough(rapid.Bool().Draw(t, "strikethrough"))
		if actual := PackStyle(style).UnpackStyle(); actual != style {
			t.Fatalf("style = %+v, expected %+v", actual, style)
		}
	})
}

func TestRGBColorsOfCubePackToTheirIndexes(t *testing.T) {
	for expected := 16; expected < 232; expected++ {
		style := MakeStyle(tcell.PaletteColor(expected).TrueColor(), tcell.ColorReset, 0)
		index, _ := style.GetForeground()
		if _, hasBackground := style.GetBackground(); int(index) != expected || hasBackground {
			t.Errorf("foreground = %d and hasBackground = %v, expected %d and false", index, hasBackground, expected)
		}
	}
}
