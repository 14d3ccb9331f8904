package sanitize

import "testing"

func TestText(t *testing.T) {
	for input, expected := range map[string]string{
		"  red\t\n oak ":        "red oak",
		"\x1b[2J\u009bx":        "[2Jx",
		"a\u202eb\ufeff":        "ab",
		"é戦👩\u200d🚀":            "é戦👩\u200d🚀",
		"Zoe\u0308 Rene\u0301e": "Zoë René",
		"[red]x":                "[red]x",
		" a\r\nb\x00\x7f ":      "a b",
		"ééééééééé":             "éééééééé",
		"bad\xffbyte":           "bad\ufffdbyte",
		"1234567 cut at here":   "1234567",
	} {
		actual := CleanLine(input, 8)
		if actual != expected || CleanLine(actual, 8) != actual {
			t.Errorf("CleanLine(%q) = %q, expected %q", input, actual, expected)
		}
	}
}
