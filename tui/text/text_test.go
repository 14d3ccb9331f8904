package text

import (
	"slices"
	"testing"

	"github.com/rivo/uniseg"
)

func TestWidth(t *testing.T) {
	for s, expected := range map[string]int{
		"": 0, "tank": 4, "Zoë": 3, "Zoe\u0308": 3, "戦車": 4, "👩‍🚀": 2, "🇳🇴": 2, "[red]": 5, "a\x1b\n\u202eb": 2, "\xff": 1,
	} {
		if actual := MeasureWidth(s); actual != expected {
			t.Errorf("MeasureWidth(%q) = %d, expected %d", s, actual, expected)
		}
	}
}

func TestEmojiSequenceIsReducedToFirstElement(t *testing.T) {
	for s, expected := range map[string]string{"👨‍👩‍👧": "👨", "👍🏽": "👍", "❤️‍🔥": "❤️", "🇳🇴": "🇳🇴", "क्\u200d": "क्\u200d"} {
		if glyph, rest, _ := SplitFirstGlyph(s + "!"); glyph != expected || rest != "!" {
			t.Errorf("SplitFirstGlyph(%q) = %q, %q, expected %q", s, glyph, rest, expected)
		}
	}
}

func TestIsNarrowMatchesUnicodeWidth(t *testing.T) {
	for r := range rune(0x3000) {
		if expected := uniseg.StringWidth(string(r)); IsNarrow(r) && expected != 1 {
			t.Errorf("IsNarrow(%q) is true, but its width is %d", r, expected)
		}
	}
}

func TestCutToWidthDoesNotAllocate(t *testing.T) {
	var head, suffix string
	if count := testing.AllocsPerRun(1, func() { head, suffix = CutToWidth("戦車戦車", 6) }); count != 0 || head != "戦車" || suffix != "…" {
		t.Errorf("got %q and %q with %v allocations", head, suffix, count)
	}
}

func TestTruncatePadAndWrap(t *testing.T) {
	for actual, expected := range map[string]string{
		Truncate("tank", 4): "tank", Truncate("tanks", 4): "tan…", Truncate("tank", 0): "",
		PadRight("戦車戦車", 6): "戦車… ", PadLeft("é", 3): "  é",
	} {
		if actual != expected {
			t.Errorf("got %q, expected %q", actual, expected)
		}
	}
	actual := WrapLines("hold the base\n\nwith 戦車戦車戦車", 8)
	if expected := []string{"hold the", "base", "", "with", "戦車戦車", "戦車"}; !slices.Equal(actual, expected) {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}

func TestASCII(t *testing.T) {
	var actual []byte
	for _, r := range "a┌─╢║▶é…█Ａ戦\x1b" {
		actual = append(actual, ToASCII(r))
	}
	if expected := "a+-+|>e~#A??"; string(actual) != expected {
		t.Errorf("got %s, expected %s", actual, expected)
	}
}
