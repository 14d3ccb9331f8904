package levels

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tanks/sim"
)

var enemyKinds = []sim.Kind{sim.Basic, sim.Fast, sim.Power, sim.Armor}

// waveGroupPattern matches "4 fast", "4*fast", "4 x fast" and "fast".
var waveGroupPattern = regexp.MustCompile(`^(?:(\d+) ?[*x×]? ?)?([a-z]+)$`)

// ParseWave parses enemies in spawn order, such as "8 basic, 2 fast, armour".
func ParseWave(text string) ([]sim.Kind, error) {
	wave, _, err := appendWave(nil, text)
	return wave, err
}

// appendWave parses text and appends it to wave. On error it also returns the byte offset of
// the invalid group.
func appendWave(wave []sim.Kind, text string) ([]sim.Kind, int, error) {
	offset := 0
	for group := range strings.SplitSeq(text, ",") {
		start := offset + measureIndent(group)
		offset += len(group) + len(",")
		if group = strings.ToLower(CleanText(group)); group == "" {
			continue
		}
		count, kind, err := parseGroup(group)
		if err != nil {
			return wave, start, err
		}
		if count > sim.MaxWave-len(wave) {
			return wave, start, fmt.Errorf("a wave holds at most %d enemies", sim.MaxWave)
		}
		wave = append(wave, slices.Repeat([]sim.Kind{kind}, count)...)
	}
	return wave, 0, nil
}

func parseGroup(group string) (count int, kind sim.Kind, err error) {
	match := waveGroupPattern.FindStringSubmatch(group)
	if match == nil {
		return 0, 0, fmt.Errorf(`%s is not a count and a kind; write a wave like "8 basic, 2 fast"`, quoteExcerpt(group))
	}
	name := strings.Replace(match[2], "armor", "armour", 1)
	index := slices.IndexFunc(enemyKinds, func(k sim.Kind) bool { return k.String() == name })
	if index < 0 {
		return 0, 0, fmt.Errorf("no enemy is called %s; the kinds are basic, fast, power and armour", quoteExcerpt(match[2]))
	}
	count = 1
	if match[1] != "" {
		count, _ = strconv.Atoi(match[1]) // on overflow count is the maximum int, which the caller rejects
	}
	return count, enemyKinds[index], nil
}

// FormatWave is the inverse of ParseWave.
func FormatWave(wave []sim.Kind) string {
	var groups []string
	for len(wave) > 0 {
		run := 1
		for run < len(wave) && wave[run] == wave[0] {
			run++
		}
		groups = append(groups, fmt.Sprintf("%d %s", run, wave[0]))
		wave = wave[run:]
	}
	return strings.Join(groups, ", ")
}

const defaultWaveSize = 20

// buildDefaultWave returns size enemies for a level that specifies none. The proportion of
// basic tanks decreases with stage, and the kinds are interleaved evenly.
func buildDefaultWave(stage, size int) []sim.Kind {
	stage = min(stage, 40)
	weights := [...]int{
		sim.Basic: max(34-stage*3/2, 0),
		sim.Fast:  min(4+stage/2, 12),
		sim.Power: min(1+stage/2, 12),
		sim.Armor: (stage + 2) * stage / 24,
	}
	total := 0
	for _, s := range weights {
		total += s
	}
	// Smooth weighted round-robin: the kind with the most credits is next.
	var credits [len(weights)]int
	wave := make([]sim.Kind, size)
	for i := range wave {
		next := sim.Basic
		for _, kind := range enemyKinds {
			credits[kind] += weights[kind]
			if credits[kind] > credits[next] {
				next = kind
			}
		}
		credits[next] -= total
		wave[i] = next
	}
	return wave
}
