package text

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// asciiFallbacks lists the glyphs that each ASCII character replaces.
var asciiFallbacks = []struct {
	ascii  byte
	glyphs string
}{
	{'-', "─━╌┄╴╶–—−"},
	{'=', "═≡"},
	{'|', "│┃║╎┆╵╷▏▕"},
	{'^', "↑▲△▴"},
	{'v', "↓▼▽▾"},
	{'<', "←◀◄◁◂‹«"},
	{'>', "→▶►▷▸›»"},
	{'*', "•●★☆✦✶◆♦♥✱"},
	{'o', "○◯◇◦°ø"},
	{'O', "Ø"},
	{'.', "·∙░"},
	{':', "▒"},
	{'~', "…≈"},
	{'x', "×✗✘✕"},
	{'+', "✓✔±"},
	{'&', "♣♠"},
	{'#', "■□▪"},
	{'\'', "‘’′"},
	{'"', "“”″▀"},
	{'_', "▁▂▄"},
	{'u', "µ"},
	{'s', "ß"},
	{'l', "ł"},
	{'L', "Ł"},
}

// ToASCII returns the printable ASCII character that best approximates r, or '?'.
func ToASCII(r rune) byte {
	if ' ' <= r && r <= '~' {
		return byte(r)
	}
	for _, fallback := range asciiFallbacks {
		if strings.ContainsRune(fallback.glyphs, r) {
			return fallback.ascii
		}
	}
	switch base, _ := utf8.DecodeRuneInString(norm.NFKD.String(string(r))); {
	case ' ' <= base && base <= '~':
		return byte(base)
	case '─' <= r && r <= '╿': // corners and junctions
		return '+'
	case '▀' <= r && r <= '▟':
		return '#'
	}
	return '?'
}
