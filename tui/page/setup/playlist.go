package setup

import (
	"fmt"
	"slices"

	"github.com/gdamore/tcell/v2"

	"tanks/levels"
	"tanks/sim"
	"tanks/transport/match"
	"tanks/tui/arena"
	"tanks/tui/ui"
)

var versusModes = slices.DeleteFunc(slices.Clone(levels.Modes), func(mode sim.Mode) bool { return mode == sim.Coop })

// playlistDialog edits the playlist of a form.
type playlistDialog struct {
	*ui.Page
	form *Form
	menu ui.Menu
}

func (f *Form) openPlaylist() {
	d := &playlistDialog{form: f}
	d.Page = f.stack.NewOverlay(d.draw, d.handleKey)
	d.Open()
}

// editPlaylist passes edit a copy, because views share the playlist.
func (d *playlistDialog) editPlaylist(edit func([]match.PlaylistEntry) []match.PlaylistEntry) {
	s := &d.form.Setup
	if playlist := edit(slices.Clone(s.Playlist)); len(playlist) > 0 && !d.form.IsReadOnly {
		s.Playlist, s.Mode = playlist, playlist[0].Mode
		d.form.notifyChanged()
	}
}

// editEntry ignores an index that another leader's edit has removed.
func (d *playlistDialog) editEntry(index int, edit func(*match.PlaylistEntry)) {
	d.editPlaylist(func(playlist []match.PlaylistEntry) []match.PlaylistEntry {
		if index < len(playlist) {
			edit(&playlist[index])
		}
		return playlist
	})
}

func (d *playlistDialog) buildItems() (items []ui.MenuItem) {
	playlist := d.form.Setup.Playlist
	for index, entry := range playlist {
		item := ui.MenuItem{Label: fmt.Sprintf("%2d", index+1), Value: arena.GetModeName(entry.Mode), OnSelect: func() {}}
		if entry.LevelName != "" {
			item.Value += " on " + levels.Selection{Name: entry.LevelName}.String()
		}
		if !d.form.IsReadOnly {
			item.OnSelect = func() { d.promptForLevel(index) }
			item.OnChange = func(step int) {
				d.editEntry(index, func(e *match.PlaylistEntry) { e.Mode = ui.CycleValue(versusModes, e.Mode, step) })
			}
		}
		items = append(items, item)
	}
	if len(playlist) > 0 && len(playlist) < match.MaxPlaylistLength && !d.form.IsReadOnly {
		items = append(items, ui.MenuItem{Label: "Add a round", OnSelect: func() {
			d.editPlaylist(func(p []match.PlaylistEntry) []match.PlaylistEntry { return append(p, p[len(p)-1]) })
			d.menu.SelectLabel(fmt.Sprintf("%2d", len(playlist)+1))
		}})
	}
	return items
}

func (d *playlistDialog) promptForLevel(index int) {
	dialog := d.Stack.ShowChoiceDialog(fmt.Sprint("Level of round ", index+1), "")
	addLevel := func(label, name string) {
		dialog.AddChoice(label, func() { d.editEntry(index, func(e *match.PlaylistEntry) { e.LevelName = name }) })
	}
	addLevel("The match's level: "+d.form.Setup.Level.String(), "")
	addLevel("Random", levels.RandomName)
	for _, entry := range levels.ListBuiltin(sim.Deathmatch) {
		addLevel(entry.Title, entry.Name)
	}
}

func (d *playlistDialog) handleKey(event *tcell.EventKey) {
	items := d.buildItems()
	switch index := d.menu.GetSelectedIndex(items); {
	case ui.IsBackKey(event):
		d.Close()
	case ui.GetLetter(event) != 'x' && event.Key() != tcell.KeyDelete:
		d.menu.HandleKey(event, items)
	case index >= 0 && index < len(d.form.Setup.Playlist):
		d.editPlaylist(func(p []match.PlaylistEntry) []match.PlaylistEntry { return slices.Delete(p, index, index+1) })
	}
}

func (d *playlistDialog) draw(r ui.Region) {
	items, hints := d.buildItems(), []ui.Hint{ui.NewHint("←→", "mode"), ui.NewHint("Enter", "level"), ui.NewHint("x", "remove"), ui.BackHint}
	if d.form.IsReadOnly {
		hints = []ui.Hint{ui.BackHint}
	}
	d.menu.Draw(r.DrawDialogFrame("Playlist", ui.DialogWidth, len(items), hints...), items)
}
