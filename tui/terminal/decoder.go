package terminal

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gdamore/tcell/v2"
)

const (
	esc = 0x1b
	// maxSequenceBytes exceeds the length of any key or reply sequence.
	maxSequenceBytes = 128
)

// decodedInput is one event, key release or query reply.
type decodedInput struct {
	kind  inputKind
	event tcell.Event
	// code is a key identifier, equal for press and release, or the column of a
	// cursorPositionReply.
	code int
	// baseRune is the US-layout character at a pressed key's position, or 0 if not reported.
	baseRune rune
}

type inputKind uint8

const (
	plainEvent inputKind = iota
	keyPressed
	keyReleased
	statusReply
	cursorPositionReply
	keyboardFlagsReply
)

// decoder splits input bytes into complete sequences. It decodes key reports and query
// replies, which tcell misreads, and delegates other sequences to tcell.
type decoder struct {
	pendingBytes   []byte
	tcellProcessor tcell.InputProcessor
	tcellEvents    chan tcell.Event
	inputs         []decodedInput
	// win32Text decodes bytes that arrive as win32-input-mode records. It is nil outside that mode.
	win32Text *decoder
}

func newDecoder() *decoder {
	d := &decoder{tcellEvents: make(chan tcell.Event, maxSequenceBytes)} // tcell blocks if it is full
	d.tcellProcessor = tcell.NewInputProcessor(d.tcellEvents)
	d.tcellProcessor.SetSize(math.MaxInt16, math.MaxInt16) // otherwise mouse positions are clipped to one cell
	<-d.tcellEvents
	return d
}

// decodeBytes returns the inputs that data completes. The result is valid until the next call.
func (d *decoder) decodeBytes(data []byte) []decodedInput {
	d.inputs = d.inputs[:0]
	d.pendingBytes = append(d.pendingBytes, data...)
	rest := d.pendingBytes
	for len(rest) > 0 {
		n := getSequenceLength(rest)
		if n == 0 {
			break
		}
		d.decodeSequence(rest[:n])
		rest = rest[n:]
	}
	d.pendingBytes = append(d.pendingBytes[:0], rest...)
	return d.inputs
}

// hasAmbiguousInput reports whether pendingBytes is a key if no more bytes follow: Esc, or a
// character of an 8-bit encoding.
func (d *decoder) hasAmbiguousInput() bool {
	if len(d.pendingBytes) == 0 && d.win32Text != nil {
		return d.win32Text.hasAmbiguousInput()
	}
	return len(d.pendingBytes) == 1 || len(d.pendingBytes) > 1 && d.pendingBytes[0] != esc
}

// flushAmbiguousInput decodes each ambiguous pending byte as a key.
func (d *decoder) flushAmbiguousInput() []decodedInput {
	d.inputs = d.inputs[:0]
	if len(d.pendingBytes) == 0 && d.win32Text != nil {
		return d.win32Text.flushAmbiguousInput()
	}
	if d.hasAmbiguousInput() {
		for i := range d.pendingBytes {
			d.decodeSequence(d.pendingBytes[i : i+1])
		}
		d.pendingBytes = d.pendingBytes[:0]
	}
	return d.inputs
}

// getSequenceLength returns the length of the first character or sequence in b, or 0 if it is
// incomplete.
func getSequenceLength(b []byte) int {
	if b[0] != esc {
		if !utf8.FullRune(b) {
			return 0
		}
		_, size := utf8.DecodeRune(b)
		return size
	}
	if len(b) < 2 {
		return 0
	}
	if b[1] != '[' && b[1] != 'O' {
		return 1 // Esc followed by a key is two keys; Alt is unused
	}
	for i := 2; i < len(b); i++ {
		switch c := b[i]; {
		case c < ' ' || c > '~' || i == maxSequenceBytes:
			return i
		case c == '[' && i == 2: // Linux console function keys have one extra byte
		case b[2] == '[', c >= '@', c == '$': // rxvt terminates some keys with $
			return i + 1
		}
	}
	return 0
}

func (d *decoder) decodeSequence(sequence []byte) {
	final := sequence[len(sequence)-1]
	switch {
	case sequence[0] != esc:
		d.addEvent(d.decodeWithTcell(sequence))
	case len(sequence) == 1:
		d.addEvent(tcell.NewEventKey(tcell.KeyEsc, 0, tcell.ModNone))
	case len(sequence) == 2 || final < '@' || final == '[':
		// Truncated sequence. tcell would consume the next key as its final byte.
	case sequence[1] == 'O':
		if len(sequence) == 3 {
			d.addEvent(d.decodeWithTcell(sequence))
		}
	case final == 'n':
		d.inputs = append(d.inputs, decodedInput{kind: statusReply})
	default:
		d.decodeCSI(sequence, string(sequence[2:len(sequence)-1]), final)
	}
}

func (d *decoder) decodeCSI(sequence []byte, parameters string, final byte) {
	switch {
	case final == 'R' && parseParameter(parameters, 0, 0) == probeRow:
		d.inputs = append(d.inputs, decodedInput{kind: cursorPositionReply, code: parseParameter(parameters, 1, 0)})
	case final == 'u' && strings.HasPrefix(parameters, "?"):
		d.inputs = append(d.inputs, decodedInput{kind: keyboardFlagsReply})
	case final == '_' && d.win32Text != nil:
		d.decodeWin32Key(parameters)
	case final == '_' || strings.ContainsAny(parameters, "?>="):
		// Unrequested reports, some of which tcell would decode as keys.
	case final == 'u' || strings.IndexByte("ABCDFHPQS~", final) >= 0 && parameters != "[":
		d.decodeKey(parameters, final)
	default:
		d.addEvent(d.decodeWithTcell(sequence))
	}
}

// Constants of the kitty keyboard protocol.
const (
	kittyRelease       = 3
	kittyShift         = 1
	kittyLockModifiers = 64 | 128
)

// decodeKey decodes parameters of the form "code:shifted:base ; modifiers:event ; text", where
// every field is optional. Legacy cursor and function keys have the same syntax.
func (d *decoder) decodeKey(parameters string, final byte) {
	code := parseParameter(parameters, 0, 0)
	modifiers := max(parseParameter(parameters, 1, 0)-1, 0) &^ kittyLockModifiers
	id := code
	if final != 'u' && final != '~' {
		id, code = -int(final), min(modifiers, 1) // tcell expects "A" or "1;2A"
	} else if final == '~' {
		id = -code << 8
	}
	if parseParameter(parameters, 1, 1) == kittyRelease {
		d.inputs = append(d.inputs, decodedInput{kind: keyReleased, code: id})
		return
	}
	base := parseParameter(parameters, 0, 2)
	if final == 'u' && modifiers&^kittyShift == 0 && parseParameter(parameters, 2, 0) != 0 {
		for i := 0; parseParameter(parameters, 2, i) != 0; i++ {
			d.addKeyPress(id, rune(base), tcell.NewEventKey(tcell.KeyRune, rune(parseParameter(parameters, 2, i)), tcell.ModNone))
		}
		return
	}
	if shifted := parseParameter(parameters, 0, 1); shifted != 0 && modifiers == kittyShift {
		code = shifted
	} else if base != 0 && modifiers > kittyShift && code >= utf8.RuneSelf {
		code = base // Ctrl-C follows the position in a Cyrillic layout, but the letter in Dvorak
	}
	simplified := csi + strconv.Itoa(code) + ";" + strconv.Itoa(modifiers+1) + string(final)
	event := d.decodeWithTcell([]byte(simplified))
	if key, ok := event.(*tcell.EventKey); ok {
		d.addKeyPress(id, rune(base), key)
	} else {
		d.addEvent(event) // paste markers have the same syntax
	}
}

// parseParameter returns subfield part of field index in "1:2;3:4", or 0 if it is absent or
// invalid.
func parseParameter(parameters string, index, part int) int {
	n, err := strconv.ParseUint(getField(getField(parameters, ";", index), ":", part), 10, 21)
	if err != nil {
		return 0
	}
	return int(n)
}

func getField(s, separator string, index int) string {
	for range index {
		_, s, _ = strings.Cut(s, separator)
	}
	s, _, _ = strings.Cut(s, separator)
	return s
}

// decodeWithTcell returns the event for one complete sequence, or nil.
func (d *decoder) decodeWithTcell(sequence []byte) (event tcell.Event) {
	d.tcellProcessor.ScanUTF8(sequence)
	for len(d.tcellEvents) > 0 {
		event = <-d.tcellEvents
	}
	return event
}

func (d *decoder) addKeyPress(code int, baseRune rune, key *tcell.EventKey) {
	if !isIgnoredKey(key) {
		d.inputs = append(d.inputs, decodedInput{keyPressed, key, code, baseRune})
	}
}

func (d *decoder) addEvent(event tcell.Event) {
	if key, ok := event.(*tcell.EventKey); ok && isIgnoredKey(key) {
		return
	}
	if event != nil {
		d.inputs = append(d.inputs, decodedInput{kind: plainEvent, event: event})
	}
}

// isIgnoredKey reports whether key is a lock, modifier or control key that no page handles.
// kitty reports modifier keys as private-use code points.
func isIgnoredKey(key *tcell.EventKey) bool {
	switch key.Key() {
	case tcell.KeyCapsLock, tcell.KeyNumLock, tcell.KeyScrollLock, tcell.KeyNUL:
		return true
	case tcell.KeyRune:
		return !utf8.ValidRune(key.Rune()) || unicode.In(key.Rune(), unicode.Co, unicode.Cc)
	}
	return false
}
