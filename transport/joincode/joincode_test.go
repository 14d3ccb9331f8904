package joincode

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const testCode Code = "red-oak-owl"

func TestParse(t *testing.T) {
	for input, expected := range map[string]Code{
		"red-oak-owl":              "red-oak-owl",
		"  Red OAK\towl\r\n":       "red-oak-owl",
		"red - oak \u2013 owl":     "red-oak-owl",
		"red\u00a0oak\u00a0owl":    "red-oak-owl",
		"Cafe\u0301 42 no_2 words": "caf\u00e9-42-no_2-words",
		" ":                        "",
		"---":                      "-",
	} {
		if actual := Parse(input); actual != expected || Parse(string(actual)) != actual {
			t.Errorf("Parse(%q) = %q, expected the fixed point %q", input, actual, expected)
		}
	}
}

func TestParseAcceptsPastedText(t *testing.T) {
	for _, pasted := range []string{
		`"red-oak-owl"`, `'red oak owl'`, "`red-oak-owl`", "“red-oak-owl”.", "« red-oak-owl »", "(red-oak-owl)", "**red-oak-owl**",
		"red-oak-owl.", "red-oak-owl!", "red-oak-owl。", "red-oak-owl…",
		"\ufeffred-\u200boak-o\u00adwl\u200e", "\u2066red-oak-owl\u2069\ufe0f", "red-oak-owl\x00",
		"tanks join 192.168.1.20 --code red-oak-owl",
		"$ ./tanks join '[fd00::20]:9000' --code='red oak owl' --watch",
		"Run `tanks.exe join --code red-oak-owl`.",
		"tanks join mira.local \u2014code red-oak-owl",
		"--code red-oak-owl", "Join code: red-oak-owl", "  Join code  red-oak-owl", "tanks join 10.0.0.1\nCode: red-oak-owl\n",
	} {
		if actual := Parse(pasted); actual != testCode {
			t.Errorf("Parse(%q) = %q, expected %q", pasted, actual, testCode)
		}
	}
}

func TestParseKeepsChosenWords(t *testing.T) {
	for customCode, expected := range map[string]Code{
		"v1.2, final":         "v1.2,-final",
		"dress-code black":    "dress-code-black",
		"secret code: x":      "secret-code:-x",
		"code red":            "code-red",
		"+-code=x":            "+-code=x",
		"?!":                  "?!",
		"\u200b":              "-",
		`--code 'it'\''s me'`: Parse("It’s me"),
	} {
		if actual := Parse(customCode); actual != expected {
			t.Errorf("Parse(%q) = %q, expected %q", customCode, actual, expected)
		}
	}
}

// A guest types either the text that the host chose or the code that the lobby shows.
func TestChosenCodeMatchesItself(t *testing.T) {
	fragment := rapid.SampledFrom([]string{
		"tanks join ", "join ", "code", "--code", "code:", " ", "-", "=", ".", "!", "'", `"`, "(", "*", "\u200b", "\u0301", "´", "e", "ß", "İ", "Ａ", "戦", "\xff",
	})
	rapid.Check(t, func(t *rapid.T) {
		customCode := strings.Join(rapid.SliceOf(fragment).Draw(t, "fragments"), "")
		code := Parse(customCode)
		if reparsed := Parse(string(code)); reparsed != code || code == "" && strings.TrimSpace(customCode) != "" {
			t.Fatalf("Parse(%q) = %q, which parses as %q", customCode, code, reparsed)
		}
	})
}

func TestGeneratedCodeHasThirtyBits(t *testing.T) {
	words := strings.Fields(wordList)
	if !slices.IsSorted(words) || len(slices.Compact(slices.Clone(words))) != len(words) || len(words) < 1<<10 {
		t.Errorf("%d words, expected at least 1024, unique and sorted", len(words))
	}
	short := regexp.MustCompile(`^[a-z]{3,5}$`)
	for _, word := range words {
		if !short.MatchString(word) {
			t.Errorf("%q is not a short word", word)
		}
	}
	if code := Generate(); strings.Count(string(code), "-") != 2 || Parse(string(code)) != code || code == Generate() {
		t.Errorf("Generate() = %q", code)
	}
}
