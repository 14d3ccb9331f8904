package terminal

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/gdamore/tcell/v2/terminfo"
)

// Capabilities describes what a terminal can display.
type Capabilities struct {
	ColorCount int  // 0, 8, 16 or 256
	ASCIIOnly  bool // box-drawing and block glyphs are unavailable or double-width
}

// GlyphMode overrides the detected character set. Its values are stored in settings.
type GlyphMode string

const (
	GlyphModeAuto    GlyphMode = "auto"
	GlyphModeUnicode GlyphMode = "unicode"
	GlyphModeASCII   GlyphMode = "ascii"
)

// ColorMode overrides the detected color count. Its values are stored in settings.
type ColorMode string

const (
	ColorModeAuto ColorMode = "auto"
	ColorMode256  ColorMode = "256"
	ColorMode16   ColorMode = "16"
	ColorModeNone ColorMode = "none"
)

// profile holds a terminal's detected properties. Environment variables come from a list, not
// from the process, because each SSH guest has its own.
type profile struct {
	Capabilities
	term               string
	isKnownTerm        bool // term is in tcell's database
	hasNoColorEnv      bool
	isUTF8             bool
	isLegacy           bool // may print xterm and kitty extension sequences as text
	hasBackgroundErase bool // erase fills with the current background color (bce)
	isMultiplexer      bool // tmux or screen
	isRemote           bool // connected through SSH
	isWindowsConsole   bool // the tty is a Windows console

	// hasKittyKeyboard is set by the reply to queryKeyboardFlags. Those terminals also draw block
	// glyphs within their cells, without the font.
	hasKittyKeyboard bool
}

// terminfoMutex guards tcell's terminfo entries, which LookupTerminfo may modify.
var terminfoMutex sync.Mutex

func detectProfile(env []string) profile {
	getVariable := func(name string) string {
		for _, entry := range slices.Backward(env) {
			if value, ok := strings.CutPrefix(entry, name+"="); ok {
				return value
			}
		}
		return ""
	}
	p := profile{term: getVariable("TERM"), isRemote: getVariable("SSH_CONNECTION") != ""}
	hasTermPrefix := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(f string) bool { return strings.HasPrefix(p.term, f) })
	}
	p.ColorCount, p.isKnownTerm = getColorCount(p.term)
	p.isLegacy = hasTermPrefix("vt1", "vt2", "vt3", "vt4", "vt5", "linux", "ansi", "pcansi", "sun", "cons25")
	p.isMultiplexer = hasTermPrefix("tmux", "screen")
	p.hasBackgroundErase = hasTermPrefix("xterm", "tmux", "linux", "foot", "alacritty")
	switch {
	case getVariable("NO_COLOR") != "":
		p.ColorCount, p.hasNoColorEnv = 0, true
	case hasTermPrefix("vt") && p.isLegacy:
		p.ColorCount = 0
	case p.isLegacy:
		p.ColorCount = min(p.ColorCount, 8)
	case !p.isLegacy && (getVariable("COLORTERM") == "truecolor" || getVariable("COLORTERM") == "24bit"):
		p.ColorCount = 256
	case !p.isLegacy && p.ColorCount == 8:
		p.ColorCount = 16 // emulators support the 8 bright colors regardless of terminfo
	}
	p.isUTF8 = isUTF8Locale(cmp.Or(getVariable("LC_ALL"), getVariable("LC_CTYPE"), getVariable("LANG"))) && (!p.isLegacy || hasTermPrefix("linux"))
	// Most fonts of the Linux console have no half blocks.
	p.ASCIIOnly = !p.isUTF8 || p.isLegacy || getVariable("RUNEWIDTH_EASTASIAN") == "1"
	return p
}

// getColorCount returns the color count of term, or 256 if term is unknown. It uses only the
// built-in database: tcell.LookupTerminfo would run infocmp on an untrusted TERM.
func getColorCount(term string) (colorCount int, isKnownTerm bool) {
	switch term[strings.LastIndexByte(term, '-')+1:] {
	case "256color", "truecolor", "direct":
		return 256, true
	case "16color":
		return 16, true
	case "mono", "m":
		return 0, true
	}
	terminfoMutex.Lock()
	defer terminfoMutex.Unlock()
	entry, err := terminfo.LookupTerminfo(term)
	switch {
	case err != nil:
		return 256, false
	case entry.Colors >= 256:
		return 256, true
	case entry.Colors >= 8:
		return 8, true
	}
	return 0, true
}

// isUTF8Locale reports whether locale uses UTF-8. That is assumed if it names no character
// set, except for C and POSIX.
func isUTF8Locale(locale string) bool {
	if locale == "C" || locale == "POSIX" {
		return false
	}
	locale, _, _ = strings.Cut(strings.ToLower(locale), "@")
	_, charset, hasCharset := strings.Cut(locale, ".")
	return !hasCharset || charset == "utf-8" || charset == "utf8"
}

// applyGlyphProbe updates p from the cursor column reported after glyphProbe.
func (p *profile) applyGlyphProbe(column int) {
	p.ASCIIOnly = p.ASCIIOnly || column > narrowProbeColumn
	if column > wideProbeColumn {
		// An 8-bit terminal reads byte 0x96 of a half block as SPA, which protects later cells from
		// erasure.
		p.isUTF8, p.hasBackgroundErase = false, false
	}
}

// applyOverrides returns a copy of p with colorMode and glyphMode applied.
func (p profile) applyOverrides(colorMode ColorMode, glyphMode GlyphMode) profile {
	if colorCount, isOverridden := map[ColorMode]int{ColorMode256: 256, ColorMode16: 16, ColorModeNone: 0}[colorMode]; isOverridden {
		p.ColorCount = colorCount
	}
	switch glyphMode {
	case GlyphModeUnicode:
		p.ASCIIOnly, p.isUTF8 = false, true
	case GlyphModeASCII:
		p.ASCIIOnly = true
	}
	return p
}
