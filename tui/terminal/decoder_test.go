package terminal

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gdamore/tcell/v2"
)

// describeInputs decodes chunks in order and returns the names of the resulting inputs.
func describeInputs(d *decoder, chunks ...string) string {
	var names []string
	appendNames := func(inputs []decodedInput) {
		for _, in := range inputs {
			switch event := in.event.(type) {
			case *tcell.EventKey:
				names = append(names, strings.Replace(event.Name(), "Rune["+string(event.Rune())+"]", string(event.Rune()), 1))
			case *tcell.EventMouse:
				x, y := event.Position()
				names = append(names, fmt.Sprintf("mouse@%d,%d", x, y))
			case nil:
				names = append(names, map[inputKind]string{
					keyReleased: "release", statusReply: "status", keyboardFlagsReply: "kitty",
					cursorPositionReply: fmt.Sprint("column", in.code),
				}[in.kind])
			default:
				names = append(names, fmt.Sprintf("%T", event))
			}
		}
	}
	for _, chunk := range chunks {
		appendNames(d.decodeBytes([]byte(chunk)))
	}
	appendNames(d.flushAmbiguousInput())
	return strings.Join(names, " ")
}

func splitIntoBytes(s string) (chunks []string) {
	for i := range len(s) {
		chunks = append(chunks, s[i:i+1])
	}
	return chunks
}

var decodingCases = map[string]string{
	"wé戦\r\t\x7f\x03":                    "w é 戦 Enter Tab Backspace Ctrl+C",
	"\xe9":                               "é",
	"\x1b[A\x1bOB\x1b[1;2C\x1b[d":        "Up Down Shift+Right Shift+Left",
	"\x1b[3~\x1b[5;5~\x1b[Z\x1b[[A":      "Delete Ctrl+PgUp Backtab F1",
	"\x1b":                               "Esc",
	"\x1b\x1bq":                          "Esc Esc q",
	"\x1b]q":                             "Esc ] q",
	"\x1b[1;\x1b[Aw":                     "Up w",
	"\x1b[[;13h":                         "1 3 h",
	"\x1b[3$w":                           "w",
	"\x1b[<0;120;40M":                    "mouse@119,39",
	"\x1b[200~a\x1b[201~":                "*tcell.EventPaste a *tcell.EventPaste",
	"\x1b[I":                             "*tcell.EventFocus",
	"\x1b[0n\x1b[2;3R\x1b[?31u":          "status column3 kitty",
	"\x1b[?62;22c":                       "",
	"\x1b[65;1;97;1;0;999999999_":        "",
	"\x1b[119;;119u\x1b[119;1:3u":        "w release",
	"\x1b[119;1:2;119u":                  "w",
	"\x1b[57441;2u\x1b[47:63;2;63u":      "?",
	"\x1b[47:63;2u":                      "?",
	"\x1b[57358;65u\x1b[119;65;87u":      "W",
	"\x1b[0;;25126:36554u":               "戦 車",
	"\x1b[99;5u\x1b[99;133u":             "Ctrl+C Ctrl+C",
	"\x1b[1089::99;5u":                   "Ctrl+C",
	"\x1b[99::105;5u\x1b[122::119;5u":    "Ctrl+C Ctrl+Z", // Dvorak, AZERTY
	"\x1b[13u\x1b[27u\x1b[9;2u\x1b[127u": "Enter Esc Backtab Backspace",
	"\x1b[1;1:2A\x1b[1;130:1D\x1b[P":     "Up Shift+Left F1",
	"\x1b[3;1:3~\x1b[1;1:3A":             "release release",
	"\x1b[57414u\x1b[57400;129;49u":      "Enter 1",
}

func TestDecoding(t *testing.T) {
	for sent, expected := range decodingCases {
		for _, chunks := range [][]string{{sent}, splitIntoBytes(sent)} {
			if actual := describeInputs(newDecoder(), chunks...); actual != expected {
				t.Errorf("%q: got %q, expected %q", chunks, actual, expected)
			}
		}
	}
}

func FuzzDecoder(f *testing.F) {
	for sent := range decodingCases {
		f.Add(sent)
	}
	f.Add("\x1b[" + strings.Repeat("1", 300))
	f.Fuzz(func(t *testing.T, sent string) {
		d := newDecoder()
		unsplit := describeInputs(d, sent)
		if split := describeInputs(newDecoder(), splitIntoBytes(sent)...); split != unsplit {
			t.Errorf("decoded %q from one chunk but %q from single bytes", unsplit, split)
		}
		if len(d.pendingBytes) > maxSequenceBytes {
			t.Errorf("pendingBytes has length %d, above maxSequenceBytes", len(d.pendingBytes))
		}
		if actual := describeInputs(d, "\x03"); !strings.HasSuffix(actual, "Ctrl+C") {
			t.Errorf("a subsequent Ctrl-C decodes as %q", actual)
		}
	})
}

func TestKeyNames(t *testing.T) {
	for name, sent := range map[string]string{
		"W": "w", "É": "é", "space": " ", " ": " ", "UP": "\x1b[A", "Return": "\r", "ctrl+a": "\x01",
		"F5": "\x1b[15~", "escape": "\x1b[27u", "backspace": "\x7f", "Backspace2": "\b", "tab": "\t",
	} {
		expected := GetEventKey(newDecoder().decodeBytes([]byte(sent))[0].event.(*tcell.EventKey))
		for _, name := range []string{name, expected.String()} {
			if actual, err := ParseKey(name); actual != expected || err != nil {
				t.Errorf("%q: got %+v, %v, expected %+v", name, actual, err, expected)
			}
		}
	}
	if i := slices.IndexFunc([]string{"", "ab", "\x1b", "\xff"}, func(name string) bool {
		_, err := ParseKey(name)
		return err == nil
	}); i >= 0 {
		t.Errorf("ParseKey accepted the invalid name at index %d", i)
	}
}
