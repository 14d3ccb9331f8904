package terminal

import (
	"image"
	"image/color"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"github.com/gdamore/tcell/v2"
	"pgregory.net/rapid"

	"tanks/tui/internal/termtest"
	"tanks/tui/text"
)

// getExpectedCell returns what an emulator must display at (x, y), without the properties that
// are invisible in that cell.
func getExpectedCell(s *Screen, x, y, colorCount int) termtest.EmulatorCell {
	glyph, style, _ := s.Get(x, y)
	sgr := resolveStyle(text.PackStyle(style), colorCount)
	if sgr.attrs&attrReverse != 0 {
		sgr = sgr.swapColors()
	}
	return removeInvisibleProperties(termtest.EmulatorCell{
		Glyph: glyph, Foreground: ansi.IndexedColor(sgr.fg), Background: ansi.IndexedColor(sgr.bg),
		IsBold: sgr.attrs&attrBold != 0, IsUnderlined: sgr.attrs&attrMask(tcell.AttrUnderline) != 0,
	})
}

func removeInvisibleProperties(c termtest.EmulatorCell) termtest.EmulatorCell {
	for _, field := range []*color.Color{&c.Foreground, &c.Background} {
		if basic, ok := (*field).(ansi.BasicColor); ok {
			*field = ansi.IndexedColor(basic)
		}
	}
	if c.Glyph == " " && !c.IsUnderlined {
		c.Foreground, c.IsBold = nil, false
	}
	return c
}

// moveSprite moves four columns of two rows from (x, y) by one column, and leaves blanks behind.
func moveSprite(s *Screen, x, y int, isRightward bool) {
	for _, cells := range [...][]cell{s.ReadCells(x, y, 5), s.ReadCells(x, y+1, 5)} {
		blank := []cell{{Rune: ' ', Style: text.MakePaletteStyle(231, 16, 0)}}
		if cells != nil && isRightward {
			text.DrawCells(s, x, y, slices.Concat(blank, cells[:4]))
		} else if cells != nil {
			text.DrawCells(s, x, y, slices.Concat(cells[1:], blank))
		}
		y++
	}
}

func TestEmulatorMatchesBackBuffer(t *testing.T) {
	const width, height = 24, 3
	texts := rapid.SampledFrom([]string{
		"a", " ", "▀", "▄ ▄", "a b  c", "戦", "x戦車", "🙂", "┴┬┴┬", strings.Repeat(" ", 15), strings.Repeat("▀", 7), "aaaaaaa", "戦戦戦",
	})
	colors := rapid.Map(rapid.SampledFrom([]int{16, 21, 196, 231}), tcell.PaletteColor)
	attributes := rapid.SampledFrom([]tcell.AttrMask{0, 0, 0, 0, tcell.AttrBold, tcell.AttrReverse, tcell.AttrUnderline, tcell.AttrBold | tcell.AttrReverse})
	rapid.Check(t, func(t *rapid.T) {
		s := &Screen{size: point{width, height}}
		s.Clear()
		p := profile{
			ColorCount: rapid.SampledFrom([]int{256, 256, 16, 8}).Draw(t, "colorCount"), isUTF8: true, isLegacy: rapid.Bool().Draw(t, "isLegacy"),
			hasBackgroundErase: rapid.Bool().Draw(t, "hasBackgroundErase"),
			hasKittyKeyboard:   rapid.Bool().Draw(t, "hasKittyKeyboard"), isMultiplexer: rapid.Bool().Draw(t, "isMultiplexer"),
		}
		emulator := termtest.NewEmulator(width, height, io.Discard)
		defer emulator.Close()
		io.WriteString(emulator, enterAltScreen)
		var history [][]cell
		for range rapid.IntRange(1, 20).Draw(t, "frameCount") {
			if history = append(history, slices.Clone(s.backBuffer.cells)); rapid.IntRange(0, 3).Draw(t, "undo") == 3 {
				s.makeBackBufferWritable()
				copy(s.backBuffer.cells, history[max(len(history)-rapid.IntRange(2, 4).Draw(t, "undoCount"), 0)])
			}
			for range rapid.SampledFrom([]int{0, 0, 1, 3, 40}).Draw(t, "putCount") {
				style := text.MakeStyle(colors.Draw(t, "fg"), colors.Draw(t, "bg"), attributes.Draw(t, "attributes"))
				s.PutStrStyled(rapid.IntRange(-1, width).Draw(t, "x"), rapid.IntRange(0, height-1).Draw(t, "y"), texts.Draw(t, "text"), style.UnpackStyle())
			}
			for range rapid.IntRange(0, 6).Draw(t, "moveCount") {
				moveSprite(s, rapid.IntRange(0, width-5).Draw(t, "x"), rapid.IntRange(0, height-2).Draw(t, "y"), rapid.Bool().Draw(t, "isRightward"))
			}
			s.hasNewKeyEvent = rapid.Bool().Draw(t, "isKeyResponse")
			if s.Show(); rapid.Bool().Draw(t, "isCongested") { // a congested link leaves a backlog
				emulator.Write(s.output.appendFrame(nil, p, rapid.SampledFrom([]int{0, 0, 20, 100}).Draw(t, "budget")))
				continue
			}
			for s.output.isDirty {
				emulator.Write(s.output.appendFrame(nil, p, rapid.IntRange(50, 2000).Draw(t, "budget")))
			}
			for y := range height {
				for x := 0; x < width; x += getCellWidth(s.backBuffer.getRow(y)[x]) {
					if actual, expected := removeInvisibleProperties(emulator.GetCell(x, y)), getExpectedCell(s, x, y, p.ColorCount); actual != expected {
						t.Fatalf("(%d, %d) is %+v, expected %+v", x, y, actual, expected)
					}
				}
			}
		}
	})
}

func TestSGRAtEachColorCount(t *testing.T) {
	makeStyle := func(fg, bg tcell.Color) text.Style { return text.MakeStyle(fg, bg, 0) }
	for _, c := range []struct {
		name       string
		colorCount int
		style      text.Style
		expected   string
	}{
		{"default colors are explicit", 256, makeStyle(tcell.ColorDefault, tcell.ColorReset), "0;38;5;252;48;5;16"},
		{"indexes 0 to 15 are avoided", 256, makeStyle(tcell.ColorWhite, tcell.ColorBlack), "0;38;5;231;48;5;16"},
		{"RGB", 256, makeStyle(tcell.NewRGBColor(255, 0, 0), tcell.Color20), "0;38;5;196;48;5;20"},
		{"bright", 16, makeStyle(tcell.Color196, tcell.Color231), "0;91;107"},
		{"bold replaces bright", 8, makeStyle(tcell.Color196, tcell.Color231), "0;1;31;47"},
		{"similar colors remain distinct", 16, makeStyle(tcell.Color233, tcell.Color16), "0;90;40"},
		{"light on dark", 0, makeStyle(tcell.Color196, tcell.Color16), "0"},
		{"dark on light", 0, makeStyle(tcell.Color52, tcell.Color130), "0;7"},
	} {
		encoder := &frameEncoder{ColorCount: c.colorCount}
		if encoder.applySGR(resolveStyle(c.style, c.colorCount)); string(encoder.out) != csi+c.expected+"m" {
			t.Errorf("%s: got %q, expected %s", c.name, encoder.out, c.expected)
		}
	}
}

func TestDetectCapabilities(t *testing.T) {
	t.Setenv("COLORTERM", "truecolor") // the process environment must be ignored
	for env, expected := range map[string]Capabilities{
		"":                                     {256, false},
		"TERM=xterm-kitty":                     {256, false},
		"TERM=screen.xterm-256color":           {256, false},
		"TERM=$(reboot)":                       {256, false},
		"TERM=xterm":                           {16, false},
		"TERM=screen":                          {16, false},
		"TERM=xterm COLORTERM=truecolor":       {256, false},
		"TERM=xterm-mono":                      {0, false},
		"TERM=tmux-256color NO_COLOR=1":        {0, false},
		"TERM=foot NO_COLOR=":                  {256, false},
		"TERM=linux LANG=en_GB.UTF-8":          {8, true},
		"TERM=vt100 COLORTERM=truecolor":       {0, true},
		"TERM=vt520":                           {0, true},
		"LANG=en_US.utf8@euro":                 {256, false},
		"LANG=en_US.UTF-8 LC_ALL=POSIX":        {256, true},
		"LANG=C LC_CTYPE=UTF-8":                {256, false},
		"LANG=en_US.UTF-8 LC_CTYPE=ja_JP.SJIS": {256, true},
	} {
		if actual := detectProfile(strings.Fields(env)).Capabilities; actual != expected {
			t.Errorf("%q: got %+v, expected %+v", env, actual, expected)
		}
	}
}

// encodeLastFrame returns the output for the last of frames, which are the texts of the first row.
func encodeLastFrame(env string, frames ...string) (output string) {
	s := &Screen{size: point{30, 2}}
	for _, frame := range frames {
		s.Clear()
		s.PutStr(0, 0, frame)
		s.Show()
		output = string(s.output.appendFrame(nil, detectProfile(strings.Fields(env)), math.MaxInt))
	}
	return strings.NewReplacer(csi, "^", "\b", "<").Replace(output)
}

func TestErasingHalfBlockRepaintsOverlappedNeighbors(t *testing.T) {
	for _, c := range []struct {
		name, env string
		frames    []string
		expected  string
	}{
		{"written in one run", "TERM=xterm", []string{"   ▀", ""}, "<<   "},
		{"written alone", "TERM=xterm", []string{"", "   ▀", ""}, "< "},
		{"written with its left neighbor", "TERM=xterm", []string{"  x", "   ▀", ""}, "<<  "},
		{"written alone, in a multiplexer", "TERM=tmux", []string{"", "   ▀", ""}, "<<   "},
	} {
		if actual := encodeLastFrame(c.env, c.frames...); actual != c.expected {
			t.Errorf("%s: output = %q, expected %q", c.name, actual, c.expected)
		}
	}
}

func TestMovedGlyphsAreShifted(t *testing.T) {
	for _, c := range []struct {
		name, env string
		frames    []string
		expected  string
	}{
		{"to the right", "TERM=xterm", []string{"", "   abc", "    abc"}, "^P<<<^@ "},
		{"to the left", "TERM=xterm", []string{"", "   abc", "  abc"}, "^4D^P^3C^@ "},
		{"with an overlapped blank", "TERM=xterm", []string{"   ▀b▀", "    ▀b▀"}, "^P^4D^@ "},
		{"not before a wide glyph", "TERM=xterm", []string{"         戦", "   abc   戦", "    abc  戦"}, "<<< abc"},
		{"not on a legacy terminal", "TERM=linux", []string{"", "   abc", "    abc"}, "<<< abc"},
	} {
		if actual := encodeLastFrame(c.env, c.frames...); actual != c.expected {
			t.Errorf("%s: output = %q, expected %q", c.name, actual, c.expected)
		}
	}
}

func TestCursorIsRestoredOnlyOnSavedBackground(t *testing.T) {
	s, random := &Screen{size: point{40, 10}}, rand.New(rand.NewPCG(1, 1))
	var output []byte
	for range 200 {
		s.Clear()
		for range 5 {
			colors := [...]uint8{savedSGR.fg, savedSGR.bg, 196, 21}
			text.DrawCells(s, random.IntN(40), random.IntN(10), []cell{{Rune: 'x', Style: text.MakePaletteStyle(colors[random.IntN(4)], colors[random.IntN(4)], 0)}})
		}
		s.Show()
		output = s.output.appendFrame(output, detectProfile(nil), math.MaxInt)
	}
	parts, background := strings.Split(string(output), restoreCursor), ""
	for _, part := range parts[:len(parts)-1] {
		if _, parameters, hasBackground := strings.CutLast(part, "48;5;"); hasBackground {
			background, _, _ = strings.Cut(parameters, "m")
		}
		if background != "16" {
			t.Fatalf("DECRC follows background %q, expected 16", background)
		}
	}
	if len(parts) < 50 {
		t.Errorf("DECRC occurs %d times in 200 frames, expected at least 50", len(parts)-1)
	}
}

func TestKeyResponseOmitsBacklogOfItsRow(t *testing.T) {
	s, p := &Screen{size: point{30, 1}}, detectProfile(nil)
	s.Clear()
	s.Show()
	s.output.appendFrame(nil, p, math.MaxInt)
	s.PutStr(2, 0, "old")
	s.Show()
	s.PutStr(20, 0, "key")
	s.hasNewKeyEvent = true
	s.Show()
	response, rest := string(s.output.appendFrame(nil, p, 0)), string(s.output.appendFrame(nil, p, minFrameBudget))
	if !strings.HasSuffix(response, "key") || strings.Contains(response, "old") || !strings.HasSuffix(rest, "old") {
		t.Errorf("outputs = %q and %q, expected only key and then old", response, rest)
	}
}

// putOnlyScreen hides the text.CellBuffer implementation of a Screen.
type putOnlyScreen struct{ tcell.Screen }

func TestEditCellsEqualsPut(t *testing.T) {
	style := tcell.StyleDefault.Background(tcell.Color52)
	rapid.Check(t, func(t *rapid.T) {
		x, y, count := rapid.IntRange(-3, 9).Draw(t, "x"), rapid.IntRange(-1, 1).Draw(t, "y"), rapid.IntRange(0, 12).Draw(t, "count")
		draw := rapid.SampledFrom([]func(tcell.Screen){
			func(s tcell.Screen) { text.FillRect(s, image.Rect(x, y, x+count, y+2), text.PackStyle(style)) },
			func(s tcell.Screen) { text.DrawString(s, x, y, count, "é♥♥", style) },
			func(s tcell.Screen) {
				text.DrawCells(s, x, y, slices.Repeat([]cell{{Rune: '▀', Style: text.PackStyle(style)}}, count))
			},
		}).Draw(t, "draw")
		actual, expected := &Screen{size: point{8, 2}}, &Screen{size: point{8, 2}}
		for _, s := range []*Screen{actual, expected} {
			s.Clear()
			s.PutStr(0, 0, "戦車a戦")
		}
		draw(actual)
		draw(putOnlyScreen{expected})
		if !slices.Equal(actual.backBuffer.cells, expected.backBuffer.cells) {
			t.Fatalf("got %v, expected %v", actual.backBuffer.cells, expected.backBuffer.cells)
		}
	})
}

func TestClusterTableIsBounded(t *testing.T) {
	runScreenTest(t, termtest.Link{}, xtermEnv, func(t *testing.T, s *Screen, tty *termtest.Tty) {
		tty.ResizeWindow(4, 2)
		for glyph := '一'; glyph < '一'+50; glyph++ {
			s.Clear()
			s.PutStr(0, 0, string(glyph))
			s.Show()
			if actual := tty.GetText(); !strings.HasPrefix(actual, string(glyph)) || len(s.clusterIDs) > 2*4*2 {
				t.Fatalf("text = %q with %d clusters, expected %q", actual, len(s.clusterIDs), glyph)
			}
		}
	})
}
