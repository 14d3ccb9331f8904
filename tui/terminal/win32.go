package terminal

import (
	"fmt"
	"unicode/utf8"

	"github.com/gdamore/tcell/v2"
)

// tcell's Windows tty forwards the character of every console key record, up or
// down, which doubles keys on older consoles. In win32-input-mode the console
// encodes each record as a sequence that says which it is.
const (
	enableWin32InputMode  = csi + "?9001h"
	disableWin32InputMode = csi + "?9001l"
)

// usLayoutByScanCode maps scan codes of set 1 to the US layout's characters.
const usLayoutByScanCode = "\x00\x001234567890-=\x00\x00qwertyuiop[]\x00\x00asdfghjkl;'`\x00\\zxcvbnm,./"

func (d *decoder) enableWin32Input() { d.win32Text = newDecoder() }

// decodeWin32Key decodes "CSI Vk ; Sc ; Uc ; Kd ; Cs ; Rc _": virtual key, scan
// code, UTF-16 code unit, key down, control key state and repeat count.
//
// Key-up records are dropped. Under a terminal without this mode the console
// synthesises one right after each key-down, so they do not show what is held.
func (d *decoder) decodeWin32Key(parameters string) {
	virtualKey, scanCode, codeUnit := parseParameter(parameters, 0, 0), parseParameter(parameters, 1, 0), parseParameter(parameters, 2, 0)
	if parseParameter(parameters, 3, 0) == 0 {
		return
	}
	if virtualKey == 0 && scanCode == 0 && codeUnit < utf8.RuneSelf {
		// Some consoles encode query replies and mouse reports as one record per byte.
		d.inputs = append(d.inputs, d.win32Text.decodeBytes([]byte{byte(codeUnit)})...)
		return
	}
	// The repeat count is omitted: tcell would block on more events than d.events holds.
	event := d.decodeWithTcell(fmt.Appendf(nil, "%s%d;%d;%d;1;%d_", csi, virtualKey, scanCode, codeUnit, parseParameter(parameters, 4, 0)))
	var baseRune rune
	if scanCode < len(usLayoutByScanCode) {
		baseRune = rune(usLayoutByScanCode[scanCode])
	}
	if key, ok := event.(*tcell.EventKey); ok {
		d.addKeyPress(scanCode, baseRune, key)
	}
}
