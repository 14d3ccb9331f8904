package match

import (
	"strconv"

	"tanks/sim/sanitize"
)

func isSanitized(text string, maxRunes int) bool { return text == sanitize.CleanLine(text, maxRunes) }

// makeUniqueName returns name, with a numeric suffix if isTaken reports a conflict.
func makeUniqueName(name string, isTaken func(string) bool) string {
	unique := name
	for n := 2; isTaken(unique); n++ {
		suffix := "-" + strconv.Itoa(n)
		unique = sanitize.CleanLine(name, sanitize.MaxNameLength-len(suffix)) + suffix
	}
	return unique
}
