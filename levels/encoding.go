package levels

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// rawText is a title, description or comment that is not valid UTF-8. The file
// does not declare its encoding, so the bytes are preserved instead of converted.
type rawText struct {
	decoded string // as stored in the Design, with U+FFFD for each invalid byte
	raw     string
}

// decodeText returns CleanText(raw), and records raw if it is not valid UTF-8.
func (ps *parser) decodeText(raw string) string {
	decoded := CleanText(raw)
	if !utf8.ValidString(raw) {
		// Control characters are dropped here too, since the text may be written to a terminal.
		raw = strings.Join(strings.FieldsFunc(raw, isControlOrBlank), " ")
		ps.rawTexts = append(ps.rawTexts, rawText{decoded, raw})
	}
	return decoded
}

// Reformat is [Format] for a design that was parsed from original. Text that is
// not valid UTF-8 in original, and is unchanged in d, keeps its original bytes.
func Reformat(d *Design, original []byte) []byte {
	if utf8.Valid(original) {
		return Format(d)
	}
	rawTexts := runParser(original).rawTexts
	restoreBytes := func(text *string) {
		if i := slices.IndexFunc(rawTexts, func(t rawText) bool { return t.decoded == *text }); i >= 0 {
			*text = rawTexts[i].raw
			rawTexts = slices.Delete(rawTexts, i, i+1)
		}
	}
	restored := d.Clone()
	for i := range restored.Comments {
		restoreBytes(&restored.Comments[i])
	}
	restoreBytes(&restored.Title)
	restoreBytes(&restored.Description)
	return Format(&restored)
}

// checkEncoding adds a warning at the first invalid UTF-8 byte of text, and names
// the encoding in each error on a line that has such a byte.
func (ps *parser) checkEncoding(text string) {
	if utf8.ValidString(text) {
		return
	}
	const advice = "is not UTF-8; save the file as UTF-8, not as ANSI or Windows-1252"
	for offset, char := range text {
		if char == utf8.RuneError && !strings.HasPrefix(text[offset:], string(utf8.RuneError)) {
			ps.warnings = slices.Insert(ps.warnings, 0, newDiagnostic(getPosition(text, offset), "byte 0x%X %s", text[offset], advice))
			break
		}
	}
	lines := strings.Split(text, "\n")
	for i, diagnostic := range ps.errors {
		if !utf8.ValidString(lines[diagnostic.Line-1]) {
			ps.errors[i].Message += " (this line " + advice + ")"
		}
	}
}
