package levels

import (
	"embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"tanks/sim"
)

// Extension is the file extension of levels that the editor creates.
const Extension = ".level"

// Entry describes a level in a list.
type Entry struct {
	Name               string // the argument for --level
	Title, Description string
	Width, Height      int        // in tiles
	Modes              []sim.Mode // the modes that its pieces were placed for
	Stage              int        // 1-based index in the campaign, or 0
	Path               string     // empty for a built-in level
	Err                error      // non-nil if the level is unplayable
}

func newEntry(name string, d *Design) Entry {
	return Entry{
		Name: name, Title: d.Title, Description: d.Description, Modes: d.GetIntendedModes(),
		Width: int(d.Field.Width) / 2, Height: int(d.Field.Height) / 2,
	}
}

// The files are named NN-NAME.level, and are played in ascending order of NN.
//
//go:embed campaign arenas
var builtinFiles embed.FS

type builtinLevel struct {
	name string
	text []byte
}

func (b builtinLevel) mustParse() Design {
	d, err := Parse(b.text)
	if err != nil {
		panic(fmt.Sprintf("built-in level %s: %v", b.name, err))
	}
	return d
}

var (
	getCampaign = sync.OnceValue(func() []builtinLevel { return readBuiltinDirectory("campaign") })
	getArenas   = sync.OnceValue(func() []builtinLevel { return readBuiltinDirectory("arenas") })
)

func readBuiltinDirectory(dir string) (found []builtinLevel) {
	files, _ := builtinFiles.ReadDir(dir) // go:embed guarantees that dir exists
	for _, file := range files {
		text, _ := builtinFiles.ReadFile(dir + "/" + file.Name())
		_, name, _ := strings.Cut(getStem(file.Name()), "-")
		found = append(found, builtinLevel{name, text})
	}
	return found
}

func findBuiltin(name string) (builtinLevel, bool) {
	name = toSlug(name)
	for _, b := range slices.Concat(getCampaign(), getArenas()) {
		if b.name == name {
			return b, true
		}
	}
	return builtinLevel{}, false
}

// ListBuiltin lists the campaign stages if mode is co-op, and the arenas otherwise.
func ListBuiltin(mode sim.Mode) []Entry {
	set := getArenas()
	if mode == sim.Coop {
		set = getCampaign()
	}
	entries := make([]Entry, len(set))
	for i, b := range set {
		d := b.mustParse()
		entries[i] = newEntry(b.name, &d)
		if mode == sim.Coop {
			entries[i].Stage = i + 1
		}
	}
	return entries
}
