package options

import (
	"github.com/gdamore/tcell/v2"

	"tanks/levels"
	"tanks/tui/arena"
	"tanks/tui/controls"
	"tanks/tui/page"
	"tanks/tui/text"
	"tanks/tui/ui"
)

// HelpPage explains the keys, the field and the rules, in one tab each.
type HelpPage struct {
	*ui.Page
	console      *page.Console
	controls     *controls.Controls
	tabs         []helpTab
	tabIndex     int
	scrollOffset int
}

type helpTab struct {
	name          string
	measureHeight func(width int) int
	draw          func(r ui.Region, scrollOffset int)
}

func OpenHelp(stack *ui.Stack, console *page.Console, input *controls.Controls) *HelpPage {
	p := &HelpPage{console: console, controls: input}
	p.Page = stack.NewPage(p.draw, p.handleKey)
	p.OnUpdate = p.clampScrollOffset
	p.AddTextTab("Keys", p.formatKeys)
	p.tabs = append(p.tabs, helpTab{"The field", arena.MeasureLegendHeight, func(r ui.Region, scrollOffset int) {
		console.Renderer.DrawLegend(r.Screen, r.Bounds, scrollOffset)
	}})
	p.AddTextTab("Rules", formatRules)
	p.Open()
	return p
}

func (p *HelpPage) AddTextTab(name string, formatLines func(width int) []ui.Line) {
	p.tabs = append(p.tabs, helpTab{
		name:          name,
		measureHeight: func(width int) int { return len(formatLines(width)) },
		draw: func(r ui.Region, scrollOffset int) {
			lines := formatLines(r.GetWidth())
			r.DrawLines(lines[min(scrollOffset, len(lines)):])
		},
	})
}

func (p *HelpPage) handleKey(event *tcell.EventKey) {
	switchTab := func(step int) { p.tabIndex, p.scrollOffset = ui.WrapIndex(p.tabIndex+step, len(p.tabs)), 0 }
	switch key := ui.GetNavigationKey(event); {
	case key == tcell.KeyEscape, ui.GetLetter(event) == '?':
		p.Close()
	case ui.GetLetter(event) == 'c' && p.console.CanToggleHeldKeys():
		p.toggleHeldKeys()
	case key == tcell.KeyRight, key == tcell.KeyEnter, event.Key() == tcell.KeyTab:
		switchTab(1)
	case key == tcell.KeyLeft:
		switchTab(-1)
	case key == tcell.KeyDown:
		p.scrollOffset++
	case key == tcell.KeyUp:
		p.scrollOffset--
	}
}

func layOutHelp(r ui.Region) (tabBar, content ui.Region) {
	body := r.GetPageBody()
	body = body.GetCenter(arena.LegendWidth, body.GetHeight())
	return body, body.SkipRows(2)
}

func (p *HelpPage) getMaxScrollOffset(content ui.Region) int {
	return max(p.tabs[p.tabIndex].measureHeight(content.GetWidth())-content.GetHeight(), 0)
}

func (p *HelpPage) clampScrollOffset() {
	_, content := layOutHelp(p.GetRegion())
	p.scrollOffset = max(min(p.scrollOffset, p.getMaxScrollOffset(content)), 0)
}

func (p *HelpPage) draw(r ui.Region) {
	r.DrawPageFrame("Help", ui.NewHint("←→", "page"), ui.BackHint)
	tabBar, content := layOutHelp(r)
	x := 0
	for i, tab := range p.tabs {
		style := ui.Dim
		if i == p.tabIndex {
			style = ui.Selected
		}
		x = tabBar.DrawSpans(x, 0, ui.NewSpan(" "+tab.name+" ", style)) + 1
	}
	p.tabs[p.tabIndex].draw(content, p.scrollOffset)
	if p.scrollOffset < p.getMaxScrollOffset(content) {
		content.DrawRightAligned(content.GetHeight()-1, ui.NewSpan(" ▼", ui.Accent))
	}
}

func (p *HelpPage) formatKeys(width int) []ui.Line {
	lines := append(ui.WrapText(p.controls.DescribeScheme(), width, ui.Plain), nil)
	if p.console.CanToggleHeldKeys() {
		lines = append(append(lines, ui.WrapText(p.describeHeldKeysToggle(), width, ui.Accent)...), nil)
	}
	addKey := func(keys, description string) {
		lines = append(lines, ui.Line{ui.NewSpan(text.PadLeft(keys, 24), ui.Accent), ui.NewSpan("  "+description, ui.Plain)})
	}
	for _, line := range p.controls.GetHelpLines() {
		addKey(line.Keys, line.Description)
	}
	addKey("Ctrl-C", "exit at once")
	return lines
}

// toggleHeldKeys switches the scheme. The match page applies it to the terminal with its next view.
func (p *HelpPage) toggleHeldKeys() {
	scheme := &p.console.Settings.Controls.Scheme
	*scheme = ui.CycleValue([]controls.Scheme{controls.SchemeLatched, controls.SchemeAuto}, *scheme, 1)
	p.controls.SetScheme(*scheme)
}

func (p *HelpPage) describeHeldKeysToggle() string {
	if p.console.Settings.Controls.Scheme == controls.SchemeLatched {
		return "Press c to drive while you hold a key. If the host then freezes in a battle, ssh's ~. will not work: close the window."
	}
	return "Held keys are on in battles. Press c to switch them off."
}

func formatRules(width int) (lines []ui.Line) {
	const labelWidth = 18
	addRule := func(label, rule string) {
		for _, line := range ui.WrapText(rule, width-labelWidth, ui.Plain) {
			lines = append(lines, append(ui.Line{ui.NewSpan(text.PadRight(label, labelWidth), ui.Accent)}, line...))
			label = ""
		}
	}
	for _, mode := range levels.Modes {
		addRule(arena.GetModeName(mode), page.ModeGoals[mode])
	}
	lines = append(lines, nil)
	addRule("Series", "By default, the first to win three versus rounds is the champion.")
	addRule("Shots", "You have one in flight at a time. Two that meet cancel.")
	addRule("Stars", "One makes your shots fast, two give you a second shot, and three break steel. You lose them with your tank.")
	addRule("Drops", "In co-op, flashing enemies leave them. Elsewhere they appear by themselves. Drive over one to take it.")
	addRule("Friendly fire", "It stuns a teammate for a few seconds.")
	addRule("Lives", "Co-op and survival count them. A player who runs out watches until the next round.")
	return lines
}
