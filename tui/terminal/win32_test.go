package terminal

import (
	"fmt"
	"strings"
	"testing"
)

// encodeAsWin32Text encodes text as a console does for input that no key produced.
func encodeAsWin32Text(text string) string {
	var encoded strings.Builder
	for _, r := range text {
		fmt.Fprintf(&encoded, "\x1b[0;0;%d;1;0;1_\x1b[0;0;%[1]d;0;0;1_", r)
	}
	return encoded.String()
}

func TestWin32InputDecoding(t *testing.T) {
	for sent, expected := range map[string]string{
		"\x1b[87;17;119;1;0;1_\x1b[87;17;119;0;0;1_":                      "w",
		"\x1b[16;42;0;1;16;1_\x1b[65;30;65;1;16;1_\x1b[16;42;0;0;0;1_":    "A",
		"\x1b[17;29;0;1;8;1_\x1b[67;46;3;1;8;1_":                          "Ctrl+C",
		"\x1b[38;72;0;1;256;1_\x1b[37;75;0;1;272;1_\x1b[13;28;13;1_":      "Up Shift+Left Enter",
		"\x1b[9;15;9;1;16;1_\x1b[27;1;27;1;0;1_":                          "Backtab Esc",
		"\x1b[81;16;64;1;9;1_":                                            "@", // AltGr
		"\x1b[0;0;55357;1;0;1_\x1b[0;0;55357;0;0;1_\x1b[0;0;56832;1;0;1_": "😀",
		"\x1b[65;30;97;1;0;65535_":                                        "a",
		"\x1b[0n\x1b[200~":                                                "status *tcell.EventPaste",
		encodeAsWin32Text("\x1b[0n\x1b[2;4Ré\x1b"):                        "status column4 é Esc",
	} {
		for _, chunks := range [][]string{{sent}, splitIntoBytes(sent)} {
			d := newDecoder()
			d.enableWin32Input()
			if actual := describeInputs(d, chunks...); actual != expected {
				t.Errorf("%q: got %q, expected %q", chunks, actual, expected)
			}
		}
	}
}

func TestWin32ScanCodeGivesTheBaseKey(t *testing.T) {
	d := newDecoder()
	d.enableWin32Input()
	if inputs := d.decodeBytes([]byte("\x1b[87;17;1094;1;0;1_")); len(inputs) != 1 || inputs[0].baseRune != 'w' {
		t.Errorf("got %+v, expected one key with baseRune 'w'", inputs)
	}
}

func TestWin32InputModeIsSetAndReset(t *testing.T) {
	s := &Screen{detectedProfile: profile{isWindowsConsole: true}}
	if setup, teardown := s.buildSetupAndTeardown(); !strings.Contains(setup, "\x1b[?9001h") || !strings.Contains(teardown, "\x1b[?9001l") {
		t.Errorf("mode 9001 is missing from %q or %q", setup, teardown)
	}
}
