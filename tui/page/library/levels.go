// Package library holds the pages that list what the user has stored: levels, replays and high scores.
package library

import (
	"errors"
	"path/filepath"
	"strings"

	"tanks/levels"
	"tanks/sim"
	"tanks/transport/match"
	"tanks/tui/page"
	"tanks/tui/ui"
)

// firstLevelIndex is the menu index of the first level.
const firstLevelIndex = 2

// EditFunc opens the editor on path, and calls onClose when the user leaves it.
type EditFunc func(path string, onClose func()) error

type levelsPage struct {
	*ui.Page
	console    *page.Console
	directory  string
	openEditor EditFunc
	entries    []levels.Entry
	isLoaded   []bool // by index in entries
	menu       ui.Menu

	preview     page.Preview
	previewPath string // of the level in preview, or ""
}

// OpenLevels lists the levels in directory.
func OpenLevels(stack *ui.Stack, console *page.Console, directory string, openEditor EditFunc) {
	p := &levelsPage{console: console, directory: directory, openEditor: openEditor}
	p.Page = stack.NewMenuPage(p.draw, &p.menu, p.buildItems)
	p.OnUpdate = p.update
	p.Open()
	p.reloadEntries()
}

func (p *levelsPage) reloadEntries() {
	var err error
	p.entries, err = levels.ListNames(p.directory)
	p.isLoaded, p.previewPath = make([]bool, len(p.entries)), ""
	if err != nil {
		p.Stack.PostNotice(p.Stack.FormatError(err))
	}
}

func (p *levelsPage) buildItems() []ui.MenuItem {
	items := []ui.MenuItem{{Label: "New level", OnSelect: p.promptForName, Description: "Your levels are kept in " + p.directory}, ui.Separator}
	for _, entry := range p.entries {
		item := ui.MenuItem{Label: entry.Name, Description: entry.Description, OnSelect: func() { p.editLevel(entry.Path) }}
		if entry.Err != nil {
			item.Badge, item.Description = "faulty", p.Stack.FormatError(entry.Err)
		}
		items = append(items, item)
	}
	return items
}

func (p *levelsPage) promptForName() {
	p.Stack.ShowPrompt("New level", "What is it called?", "", levels.MaxTitleLength, func(name string) {
		switch name = strings.TrimSpace(name); {
		case name == "":
		case strings.ContainsAny(name, `/\:`) || strings.HasPrefix(name, "."):
			p.Stack.ShowError("Cannot use that", errors.New(`a name cannot hold /, \ or :, or begin with a dot`))
		default:
			p.editLevel(filepath.Join(p.directory, name+levels.Extension))
		}
	})
}

func (p *levelsPage) editLevel(path string) {
	p.Stack.ShowError("Cannot edit that", p.openEditor(path, p.reloadEntries))
}

// update reads only the levels that can be visible, because validating one takes about 0.2 ms.
func (p *levelsPage) update() {
	selectedIndex, rowCount := p.menu.GetSelectedIndex(p.buildItems())-firstLevelIndex, p.GetRegion().GetHeight()
	for i := max(selectedIndex-rowCount, 0); i < min(selectedIndex+rowCount, len(p.entries)); i++ {
		if !p.isLoaded[i] {
			p.entries[i].LoadDetails()
			p.isLoaded[i] = true
		}
	}
	p.updatePreview(selectedIndex)
}

func (p *levelsPage) updatePreview(index int) {
	if index < 0 || p.entries[index].Err != nil {
		p.preview, p.previewPath = page.Preview{}, ""
		return
	}
	entry := p.entries[index]
	if entry.Path == p.previewPath {
		return
	}
	setup := match.Setup{Mode: sim.Deathmatch}
	if len(entry.Modes) > 0 {
		setup.Mode = entry.Modes[0]
	}
	setup.Level, _ = levels.ResolveSelection(entry.Path, setup.Mode, "") // LoadDetails has validated the file
	p.preview.Update(setup)
	p.previewPath = entry.Path
}

func (p *levelsPage) draw(r ui.Region) {
	list, picture := r.DrawPageFrame("Level editor", ui.SelectHint, ui.NewHint("Enter", "edit"), ui.BackHint).SplitColumns(page.FormWidth)
	p.menu.DrawWithDescription(list, p.buildItems())
	p.preview.Draw(picture, p.console, 2)
}
