// Package options holds the settings and help pages.
package options

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"

	"tanks/levels"
	"tanks/sim"
	"tanks/sim/sanitize"
	"tanks/transport/match"
	"tanks/tui/controls"
	"tanks/tui/page"
	"tanks/tui/settings"
	"tanks/tui/terminal"
	"tanks/tui/ui"
)

// sampleLevel has every terrain and seat, and is small enough for full sprites in a preview.
const sampleLevel = `title: Sample
tiles:
E....E....E
.##.....@@.
.##.1.2.@@.
....---....
~~3.---.4%%
~~..---..%%
~~.5...6.%%
...........
.7...A...8.
`

// joinOptionNames are read only when a match is entered.
var joinOptionNames = []string{"name", "server"}

// settingsPage applies each change immediately, and saves when it closes.
type settingsPage struct {
	*ui.Page
	console    *page.Console
	onClose    func() // nil outside a match
	swapNotice string // describes the last rebinding, if it took a key from another action
	isModified bool
	base       settings.Settings // the values when the page was opened
	menu       ui.Menu
	preview    page.Preview
}

func OpenSettings(stack *ui.Stack, console *page.Console) { OpenMatchSettings(stack, console, nil) }

// OpenMatchSettings omits joinOptionNames, and calls onClose so that the match can apply the rest.
func OpenMatchSettings(stack *ui.Stack, console *page.Console, onClose func()) {
	p := &settingsPage{console: console, onClose: onClose, base: console.Settings}
	p.preview.Update(match.Setup{Level: levels.Selection{Custom: []byte(sampleLevel)}})
	p.Page = stack.NewMenuPage(p.draw, &p.menu, p.buildItems)
	p.OnClose = p.saveChanges
	p.Open()
}

func (p *settingsPage) saveChanges() {
	if p.onClose != nil {
		p.onClose()
	}
	if !p.isModified || p.console.Storage == nil {
		return
	}
	if err := p.console.Storage.SaveSettings(p.base, p.console.Settings); err != nil {
		p.Stack.PostNotice("The settings were not saved: " + err.Error())
	}
}

func (p *settingsPage) buildItems() (items []ui.MenuItem) {
	for _, option := range settings.ListOptions() {
		if p.onClose == nil || !slices.Contains(joinOptionNames, option.Name) {
			items = append(items, p.buildOptionItem(option))
		}
	}
	items = append(items, ui.Separator)
	keyMap := p.console.Settings.Controls.Keys
	for _, binding := range controls.ListBindings() {
		items = append(items, ui.MenuItem{
			Label: ui.Capitalize(binding.String()), Value: cmp.Or(controls.FormatKeyNames(keyMap[binding]), "none"),
			Description: "Enter changes the key. Someone who plays alone has both players' keys.",
			OnSelect:    func() { p.promptForKey(binding) },
		})
	}
	return append(items, ui.Separator, ui.MenuItem{Label: "Restore the usual keys", OnSelect: func() { p.setKeyMap(controls.DefaultKeyMap()) }})
}

func (p *settingsPage) buildOptionItem(option settings.Option) ui.MenuItem {
	value := option.Get(&p.console.Settings)
	item := ui.MenuItem{Label: ui.Capitalize(strings.ReplaceAll(option.Name, "_", "-")), Value: value, Description: option.Description}
	setValue := func(value string) {
		p.Stack.ShowError("Cannot use that", option.Set(&p.console.Settings, value))
		p.console.ApplySettings()
		p.isModified = true
	}
	if option.Choices == nil {
		placeholder, maxLength := "none", ui.MaxInputLength
		if option.Name == "name" {
			placeholder, maxLength = p.console.GetDefaultName(), sanitize.MaxNameLength
		}
		item.Value = cmp.Or(value, placeholder)
		item.OnSelect = func() { p.Stack.ShowPrompt(item.Label, option.Description, value, maxLength, setValue) }
		return item
	}
	if option.IsBool() {
		item.Value = ui.FormatOnOff(value == "true")
	}
	item.OnChange = func(step int) { setValue(ui.CycleValue(option.Choices, value, step)) }
	return item
}

func (p *settingsPage) setKeyMap(keyMap controls.KeyMap) {
	p.console.Settings.Controls.Keys, p.isModified, p.swapNotice = keyMap, true, ""
}

func (p *settingsPage) draw(r ui.Region) {
	body := r.DrawPageFrame("Settings", ui.SelectHint, ui.ChangeHint, ui.NewHint("Enter", "edit"), ui.BackHint)
	if p.swapNotice != "" {
		lines := ui.WrapText(p.swapNotice, body.GetWidth(), ui.Accent)
		var footer ui.Region
		body, footer = body.SplitRows(len(lines))
		footer.DrawLines(lines)
	}
	list, picture := body.SplitColumns(page.FormWidth + 2)
	p.menu.DrawWithDescription(list, p.buildItems())
	p.preview.Draw(picture, p.console, sim.MaxSeats)
}

func (p *settingsPage) promptForKey(binding controls.Binding) {
	dialog := p.Stack.NewOverlay(func(r ui.Region) {
		body := r.DrawDialogFrame("Change a key", ui.DialogWidth, 1, ui.NewHint("Esc", "keep it"))
		body.DrawCentered(0, ui.NewSpan("Press the key for ", ui.Plain), ui.NewSpan(binding.String(), ui.Strong))
	}, func(event *tcell.EventKey) {
		p.CloseAbove()
		if event.Key() != tcell.KeyEscape {
			p.bindKey(binding, terminal.GetEventKey(event))
		}
	})
	dialog.KeyMode = ui.KeyModeLiteral
	dialog.Open()
}

func (p *settingsPage) bindKey(binding controls.Binding, key terminal.Key) {
	previous := p.console.Settings.Controls.Keys
	keyMap, err := previous.WithBinding(binding, key)
	if err != nil {
		p.Stack.ShowError("Cannot use that", err)
		return
	}
	other := previous.FindBinding(key)
	if other.Action == controls.None || other == binding {
		p.setKeyMap(keyMap)
		return
	}
	// If key was the other action's only key, swap the two, so that no action is left unbound.
	format := "%s was a key for %s, which keeps %s."
	if len(keyMap[other]) == 0 {
		keyMap, _ = keyMap.WithBinding(other, previous[binding]...) // these keys were already validated
		format = "Swapped: %s was the key for %s, which is now %s."
	}
	p.setKeyMap(keyMap)
	p.swapNotice = fmt.Sprintf(format, controls.FormatKeyNames([]terminal.Key{key}), other, cmp.Or(controls.FormatKeyNames(keyMap[other]), "unbound"))
}
