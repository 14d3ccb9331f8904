package editor

import (
	"fmt"
	"image"
	"testing"

	"github.com/gdamore/tcell/v2"
	"github.com/rivo/tview"
	"pgregory.net/rapid"

	"tanks/levels"
	"tanks/sim"
	"tanks/tui/arena"
	"tanks/tui/internal/termtest"
)

func TestPaintingWithKeys(t *testing.T) {
	for _, test := range []struct{ name, keys, expected string }{
		{"terrains", " →s →w →f →i ", "#@~%-.. ....... ....... ....... ......."},
		{"with Caps Lock", "S →W ", "@~..... ....... ....... ....... ......."},
		{"pen", "d→→↓d→", "###.... ..#.... ....... ....... ......."},
		{"box", "w→r→→↓r", ".~~~... .~~~... ....... ....... ......."},
		{"cancelled box", "r→→⎋ ", "..#.... ....... ....... ....... ......."},
		{"fill", "→→r↓↓↓↓r→1 →fo", "..#%%%% ..#%%%% ..#%%%% ..#%%%% ..#1%%%"},
		{"erase", "d→→d1 ⌦←x ", "#...... ....... ....... ....... ......."},
		{"half tiles", "z ↓ ", "<...... ....... ....... ....... ......."},
		{"mirror", "mz ↓ ", "<.....> ....... ....... ....... ......."},
		{"half turn", "mmm→ ↓a ", ".#..... .A..... ....... .....B. .....#."},
		{"four ways", "mmmm1 →↓5 →e ", "1.....4 .5E.E8. ....... .7E.E6. 3.....2"},
		{"on the axis", "m→→→a ", "...A... ....... ....... ....... ......."},
		{"a piece moves", "2 → ", ".2..... ....... ....... ....... ......."},
		{"second team", "aa →gg →g ", "BGF.... ....... ....... ....... ......."},
		{"terrain skips pieces", "e sd→", "E@..... ....... ....... ....... ......."},
		{"eight enemies", "e → → → → → → ↓ ← ", "EEEEEEE ......E ....... ....... ......."},
		{"undo and redo", " → → uuy", "##..... ....... ....... ....... ......."},
		{"no redo after a change", " u→ y", ".#..... ....... ....... ....... ......."},
		{"a no-op adds no undo step", "   u", emptyMap},
		{"resize", " ↓↓↓↓a t\t\t\tⓊ5 by 6\n", "#.... ..... ..... ..... ..... A...."},
	} {
		t.Run(test.name, func(t *testing.T) {
			openEditor(t, formatTiles(emptyMap)).pressKeys("⇤⤒" + test.keys).assertMap(test.expected)
		})
	}
}

func TestPaintingWithMouse(t *testing.T) {
	h := openEditor(t, formatTiles(emptyMap))
	h.ClickText("water")
	h.SendMouse(tview.MouseLeftDown, h.getTilePosition(1, 1), tcell.ButtonPrimary)
	h.SendMouse(tview.MouseMove, h.getTilePosition(5, 1), tcell.ButtonPrimary)
	h.SendMouse(tview.MouseLeftUp, h.getTilePosition(5, 1), 0)
	h.SendMouse(tview.MouseMove, h.getTilePosition(5, 3), 0)
	h.SendMouse(tview.MouseRightDown, h.getTilePosition(3, 1), tcell.ButtonSecondary)
	h.assertMap("....... .~~.~~. ....... ....... .......")
	h.pressKeys("uu").assertMap(emptyMap)
}

func TestClickPositionMatchesDrawnTile(t *testing.T) {
	for _, size := range []image.Point{{5, 5}, {13, 13}, {18, 14}, {19, 15}, {25, 21}, {40, 40}} {
		for _, window := range []image.Point{{80, 24}, {81, 25}, {160, 54}} {
			h := openEditor(t, string(levels.Format(new(levels.NewEmptyDesign(size.X, size.Y)))))
			h.renderMode = arena.RenderMode{ASCIIOnly: true}
			h.Resize(window.X, window.Y)
			for x := range int8(2) {
				position := h.getTilePosition(h.cursor.X/2+x, h.cursor.Y/2+x)
				h.pressKeys("w").SendMouse(tview.MouseLeftDown, position, tcell.ButtonPrimary)
				area := h.getSquareBounds(h.cursor, cellsPerTile)
				h.SendMouse(tview.MouseMove, h.getTilePosition(h.cursor.X/2-2, h.cursor.Y/2), 0)
				left, _, _ := h.Screen.Get(area.Min.X, area.Min.Y)
				right, _, _ := h.Screen.Get(area.Max.X-1, area.Max.Y-1)
				if !position.In(area) || left+right != "~~" {
					t.Errorf("map %v in window %v: a click at %v painted %v, which shows %q", size, window, position, area, left+right)
				}
				h.pressKeys("u→→")
			}
		}
	}
}

func TestDiagnosticsBlockTheTestMatch(t *testing.T) {
	h := openEditor(t, "")
	h.RequireText("No faults")
	h.pressKeys("⇤⤒s→ ↓ ← ").RequireText("enemy spawn is cut")
	h.pressKeys("p").RequireText("Fix this first")
	if h.cursor != (sim.Cell{}) || len(h.testedLevels) > 0 {
		t.Errorf("cursor is at %v with %d test matches, expected (0,0) and 0", h.cursor, len(h.testedLevels))
	}
	h.pressKeys("up")
	if level, err := h.testedLevels[0].BuildLevel(sim.Coop, 1, 0); err != nil || level.Field.Cells[0][2] != sim.Steel {
		t.Errorf("the unsaved level was not played: %v", err)
	}
}

func TestDetailsForm(t *testing.T) {
	h := openEditor(t, formatTiles(emptyMap)).pressKeys("t[red]Mine\t\t3 fast, 2 boats\n")
	h.RequireText(`no enemy is called "boats"`)
	if h.hasUnsavedChanges() {
		t.Error("a rejected form changed the design")
	}
	h.pressKeys("Ⓤ3 fast, armour\nⓈ").RequireText("[red]Mine")
	if expected := "version: 1\ntitle: [red]Mine\nwave: 3 fast, 1 armour\n\n" + formatTiles(emptyMap); readFile(h.path) != expected {
		t.Errorf("saved\n%s", readFile(h.path))
	}
}

func TestDesignRoundTripsAfterAnyInput(t *testing.T) {
	keys := []rune("←→↑↓←→↑↓⇤⤒   ⌦\n\t⎋bswfix128eagrodzmuytn?Ⓤ")
	t.Chdir(t.TempDir()) // a click may reach "save as"
	h := openEditor(t, "")
	rapid.Check(t, func(t *rapid.T) {
		h.reopenEditor()
		for range 15 {
			switch rapid.IntRange(0, 9).Draw(t, "event") {
			case 0:
				h.Resize(rapid.IntRange(0, 90).Draw(t, "width"), rapid.IntRange(0, 30).Draw(t, "height"))
			case 1:
				h.pressKeys(fmt.Sprintf("⎋t\t\t\tⓊ%dx%d\n", rapid.IntRange(4, 41).Draw(t, "w"), rapid.IntRange(4, 41).Draw(t, "h")))
			case 2, 3:
				position := image.Pt(rapid.IntRange(-1, 56).Draw(t, "x"), rapid.IntRange(-1, 25).Draw(t, "y"))
				h.SendMouse(tview.MouseAction(rapid.IntRange(0, int(tview.MouseScrollRight)).Draw(t, "action")), position, tcell.ButtonPrimary)
			default:
				h.pressKeys(string(rapid.SampledFrom(keys).Draw(t, "key")))
			}
		}
		if parsed, err := levels.Parse(levels.Format(&h.design)); err != nil || !parsed.Equal(&h.design) {
			t.Fatalf("%v in\n%s", err, levels.Format(&h.design))
		}
	})
}

func TestDrawChangesNoState(t *testing.T) {
	h := openEditor(t, string(levels.Format(new(levels.NewEmptyDesign(40, 40))))).pressKeys("zm r←")
	expected := fmt.Sprintf("%+v", *h.Editor)
	h.SetRect(0, 0, 100, 40)
	h.Draw(termtest.NewScreen(100, 40))
	if fmt.Sprintf("%+v", *h.Editor) != expected {
		t.Error("Draw changed a field of the Editor")
	}
}

// BenchmarkStroke measures a key that paints, including validation, the draft and the draw.
func BenchmarkStroke(b *testing.B) {
	for _, test := range []struct{ level, window image.Point }{
		{image.Pt(19, 15), image.Pt(80, 24)}, {image.Pt(40, 40), image.Pt(300, 80)},
	} {
		b.Run(fmt.Sprintf("%dx%d", test.window.X, test.window.Y), func(b *testing.B) {
			h := openEditor(b, string(levels.Format(new(levels.NewEmptyDesign(test.level.X, test.level.Y)))))
			h.Resize(test.window.X, test.window.Y)
			for i := 0; b.Loop(); i++ {
				h.pressKeys([]string{" ", "⌦"}[i%2])
			}
		})
	}
}
