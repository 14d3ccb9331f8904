package termtest

import (
	"image"
	"testing"

	"github.com/gdamore/tcell/v2"

	"tanks/tui/text"
)

func TestScreenRecordsTextAndOutOfBoundsWrites(t *testing.T) {
	screen := NewScreenWithBounds(image.Rect(1, 1, 7, 2))
	text.DrawString(screen, 0, 1, 20, "ab戦cdef", tcell.StyleDefault)
	if actual, expected := GetText(screen), "\n b戦cde\n"; actual != expected || screen.OutOfBoundsCount != 2 {
		t.Errorf("text = %q with %d cells out of bounds, expected %q with 2", actual, screen.OutOfBoundsCount, expected)
	}
	if position, isFound := FindText(screen, "de"); !isFound || position != image.Pt(5, 1) {
		t.Errorf("FindText = %v, %v; expected (5,1)", position, isFound)
	}
}
