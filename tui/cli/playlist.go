package cli

import (
	"fmt"
	"strings"

	"tanks/levels"
	"tanks/transport/match"
)

// parsePlaylist parses the value of --playlist: "all", or entries of the form MODE[:LEVEL].
func parsePlaylist(items []string) (playlist []match.PlaylistEntry, err error) {
	if len(items) == 1 && items[0] == "all" {
		return match.NewFullPlaylist(), nil
	}
	for _, item := range items {
		var entry match.PlaylistEntry
		modeName, levelName, _ := strings.Cut(strings.TrimSpace(item), ":")
		if err := entry.Mode.UnmarshalText([]byte(modeName)); err != nil {
			return nil, fmt.Errorf("--playlist: %w", err)
		}
		selection, err := levels.ResolveSelection(levelName, entry.Mode, "")
		if err != nil || len(selection.Custom) > 0 {
			return nil, fmt.Errorf("--playlist: %q is not a built-in level or random; give your own level with --level", levelName)
		}
		entry.LevelName = selection.Name
		playlist = append(playlist, entry)
	}
	return playlist, nil
}
