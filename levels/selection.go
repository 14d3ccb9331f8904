package levels

import (
	"bytes"
	"fmt"

	"tanks/sim"
)

const (
	// RandomName is the level name that selects a newly generated level for each round.
	RandomName = "random"
	// MaxCustomBytes limits the serialized size of a custom level. It exceeds that of the largest valid level.
	MaxCustomBytes = 10 << 10
)

// Selection identifies the levels of a match, and is sent to every peer. The zero value selects
// the campaign in co-op, and the arena rotation in other modes.
type Selection struct {
	Name   string `cbor:"1,keyasint"` // a built-in level's name, or "random"
	Custom []byte `cbor:"2,keyasint"` // a level in the native format; takes precedence over Name
}

func (s Selection) Equal(other Selection) bool {
	return s.Name == other.Name && bytes.Equal(s.Custom, other.Custom)
}

// IsSequence reports whether s selects a different level for each round.
func (s Selection) IsSequence() bool {
	return len(s.Custom) == 0 && (s.Name == "" || s.Name == RandomName)
}

// ResolveSelection resolves arg, the value of --level: empty, the random name, a built-in level's name,
// a path, or a name in userDir. It returns an error if the level is unplayable in mode.
func ResolveSelection(arg string, mode sim.Mode, userDir string) (Selection, error) {
	if name := toSlug(arg); name == "" || name == RandomName {
		return Selection{Name: name}, nil
	}
	source, err := FindSource(arg, userDir)
	if err != nil {
		return Selection{}, err
	}
	d, err := source.ParseDesign()
	if err == nil {
		_, err = d.BuildLevel(mode, 1)
	}
	if err != nil {
		return Selection{}, fmt.Errorf("level %s: %w", source.GetLabel(), err)
	}
	if !source.IsFile {
		return Selection{Name: source.Name}, nil
	}
	return NewCustomSelection(d), nil
}

// NewCustomSelection returns a selection that embeds d, without its comments.
func NewCustomSelection(d Design) Selection {
	d.Comments = nil
	return Selection{Custom: Format(&d)}
}

// BuildLevel returns the level of one round, deterministically. stage is 1-based and unbounded;
// seed affects only generated levels.
func (c Selection) BuildLevel(mode sim.Mode, stage int, seed uint64) (sim.Level, error) {
	stage = max(stage, 1)
	d, err := c.LoadDesign(mode, stage, seed)
	if err != nil {
		return sim.Level{}, err
	}
	return d.BuildLevel(mode, stage)
}

// LoadDesign returns the design for stage, before it is adapted to mode.
func (c Selection) LoadDesign(mode sim.Mode, stage int, seed uint64) (Design, error) {
	stage = max(stage, 1)
	switch {
	case len(c.Custom) > MaxCustomBytes:
		return Design{}, fmt.Errorf("custom level size %d exceeds MaxCustomBytes (%d)", len(c.Custom), MaxCustomBytes)
	case len(c.Custom) > 0:
		return Parse(c.Custom)
	case c.Name == RandomName, c.Name == "" && mode == sim.Coop && stage > len(getCampaign()):
		return Generate(mode, stage, seed), nil
	case c.Name == "" && mode == sim.Coop:
		return getCampaign()[stage-1].mustParse(), nil
	case c.Name == "":
		return getArenas()[(stage-1)%len(getArenas())].mustParse(), nil
	}
	b, ok := findBuiltin(c.Name)
	if !ok {
		return Design{}, fmt.Errorf("unknown built-in level %s", quoteExcerpt(c.Name))
	}
	return b.mustParse(), nil
}

// String returns the display name for menus and the lobby.
func (c Selection) String() string {
	switch {
	case len(c.Custom) == 0 && c.Name == "":
		return "All in turn"
	case len(c.Custom) == 0 && c.Name == RandomName:
		return "Random"
	}
	d, err := c.LoadDesign(sim.Coop, 1, 0)
	if err != nil || d.Title == "" {
		return "Untitled"
	}
	return d.Title
}
