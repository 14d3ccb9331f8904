package text_test

import (
	"image"
	"strings"
	"testing"
	"unicode"

	"github.com/gdamore/tcell/v2"
	"pgregory.net/rapid"

	"tanks/tui/internal/termtest"
	"tanks/tui/text"
)

func TestDrawnTextStaysInBounds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, width := rapid.StringN(0, 30, -1).Draw(t, "text"), rapid.IntRange(2, 20).Draw(t, "width")
		for _, line := range text.WrapLines(s, width) {
			if text.MeasureWidth(line) > width {
				t.Errorf("line %q exceeds width", line)
			}
		}
		screen := termtest.NewScreenWithBounds(image.Rect(1, 0, 1+width, 1))
		text.DrawRightAligned(screen, 1, 0, width, s, tcell.StyleDefault)
		if drawn := strings.TrimSuffix(termtest.GetText(screen), "\n"); screen.OutOfBoundsCount > 0 || strings.ContainsFunc(drawn, unicode.IsControl) {
			t.Errorf("drew %q, and %d cells out of bounds", drawn, screen.OutOfBoundsCount)
		}
	})
}
