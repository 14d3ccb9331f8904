// Package joincode generates and parses the shared secret that admits a peer to a game.
package joincode

import (
	"cmp"
	"crypto/rand"
	_ "embed"
	"math/big"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Code is a shared secret in the canonical form that [Parse] returns. The empty Code denotes
// an open game.
type Code string

//go:embed words.txt
var wordList string

// Generate returns three random words, such as "red-oak-owl": at least 30 bits of entropy.
func Generate() Code {
	words := strings.Fields(wordList)
	var selected [3]string
	for i := range selected {
		n, _ := rand.Int(rand.Reader, big.NewInt(int64(len(words)))) // the system's reader cannot fail
		selected[i] = words[n.Int64()]
	}
	return Code(strings.Join(selected[:], "-"))
}

// codeInContext matches a code after its label or in a join command. Group 1 is
// the code. Chat programs may have replaced "--" with a dash.
var codeInContext = regexp.MustCompile(`(?s)^(?:.*tanks\S*\s+join\s.*?|(?:\W*\s)?\p{Pd}?)(?:\p{Pd}code[\s=]|code:\s|join\s+code:?\s)(.*?)(?:\s--\pL.*)?$`)

// Parse returns the canonical form of a typed or pasted code. Hosts and guests
// both apply it, and it is idempotent, so every code matches itself.
//
// It ignores letter case, Unicode composition, whether spaces or dashes separate
// the words, invisible characters, quotation marks, enclosing punctuation, and a
// preceding label or join command. Only blank text gives the empty Code.
func Parse(input string) Code {
	if strings.TrimSpace(input) == "" {
		return ""
	}
	text := strings.Map(dropIgnoredRune, cases.Fold().String(norm.NFKC.String(input)))
	if groups := codeInContext.FindStringSubmatch(text); groups != nil && strings.TrimFunc(groups[1], isSeparator) != "" {
		text = groups[1]
	}
	text = cmp.Or(strings.TrimFunc(text, isEnclosing), text) // a code may consist of punctuation
	code := strings.Join(strings.FieldsFunc(norm.NFKC.String(text), isSeparator), "-")
	return Code(cmp.Or(code, "-")) // text that is not blank must not open the game
}

// dropIgnoredRune is a [strings.Map] function. It drops invisible characters, and
// quoting wherever it occurs, since a shell writes an apostrophe with a backslash.
func dropIgnoredRune(r rune) rune {
	isInvisible := unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
	if isInvisible && !unicode.IsSpace(r) || unicode.Is(unicode.Quotation_Mark, r) || r == '`' || r == '\\' {
		return -1
	}
	return r
}

func isSeparator(r rune) bool { return unicode.In(r, unicode.White_Space, unicode.Dash) }

// isEnclosing reports whether a sentence or markup may put r before or after a code.
func isEnclosing(r rune) bool {
	return isSeparator(r) || unicode.In(r, unicode.Terminal_Punctuation, unicode.Ps, unicode.Pe) || strings.ContainsRune("<>*", r)
}
