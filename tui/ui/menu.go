package ui

import (
	"slices"

	"github.com/gdamore/tcell/v2"

	"tanks/tui/text"
)

// MenuIndent is the width of the selection marker.
const MenuIndent = 2

// MenuItem is one row of a menu. Menus are immediate-mode: a page builds its items
// for each key and each draw, so they never show stale state.
type MenuItem struct {
	Label       string
	Value       string
	Badge       string         // right-aligned
	Description string         // shown while the item is selected
	OnChange    func(step int) // Left and Right, and Enter if OnSelect is nil
	OnSelect    func()         // Enter
	// Spans is drawn in place of Label and Value. Label then only identifies the item.
	Spans Line
}

// isEnabled reports whether the item has a handler. The selection skips the others.
func (item MenuItem) isEnabled() bool { return item.OnChange != nil || item.OnSelect != nil }

// Separator is an empty row.
var Separator MenuItem

// Menu holds the selection. It follows the item's label, because indexes shift when items are inserted.
type Menu struct {
	label string
	index int
	// scrollOffsets holds the first visible index for each height, so that Draw stores nothing.
	scrollOffsets [maxPageHeight + 1]int
}

// SelectLabel selects the enabled item with this label.
func (m *Menu) SelectLabel(label string) { m.label = label }

// GetSelectedIndex returns -1 if no item is enabled.
func (m *Menu) GetSelectedIndex(items []MenuItem) int {
	if m.index >= len(items) || items[m.index].Label != m.label {
		if i := slices.IndexFunc(items, func(item MenuItem) bool { return item.isEnabled() && item.Label == m.label }); i >= 0 {
			return i
		}
	}
	return findEnabledIndex(items, m.index, 1)
}

// GetSelectedItem returns Separator if no item is enabled.
func (m *Menu) GetSelectedItem(items []MenuItem) MenuItem {
	if index := m.GetSelectedIndex(items); index >= 0 {
		return items[index]
	}
	return Separator
}

// findEnabledIndex searches cyclically from start, in the direction of step. It returns -1 if no item is enabled.
func findEnabledIndex(items []MenuItem, start, step int) int {
	for distance := range items {
		if index := WrapIndex(start+distance*step, len(items)); items[index].isEnabled() {
			return index
		}
	}
	return -1
}

// moveSelection selects the item that findEnabledIndex returns, which must exist.
func (m *Menu) moveSelection(items []MenuItem, start, step int) {
	m.index = findEnabledIndex(items, start, step)
	m.label = items[m.index].Label
	for height := range m.scrollOffsets {
		m.scrollOffsets[height] = m.getScrollOffset(m.index, len(items), height)
	}
}

// getScrollOffset keeps index and its two neighbors visible, with the least movement.
func (m *Menu) getScrollOffset(index, itemCount, height int) int {
	previous := m.scrollOffsets[min(height, maxPageHeight)]
	return max(min(previous, index-1, itemCount-height), min(index+2, itemCount)-height, 0)
}

func (m *Menu) HandleKey(event *tcell.EventKey, items []MenuItem) {
	const pageLength = 10
	index := m.GetSelectedIndex(items)
	if index < 0 {
		return
	}
	m.moveSelection(items, index, 1)
	switch key, item := GetNavigationKey(event), items[index]; {
	case key == tcell.KeyUp:
		m.moveSelection(items, index-1, -1)
	case key == tcell.KeyDown:
		m.moveSelection(items, index+1, 1)
	case key == tcell.KeyHome:
		m.moveSelection(items, 0, 1)
	case key == tcell.KeyEnd:
		m.moveSelection(items, len(items)-1, -1)
	case key == tcell.KeyPgUp:
		m.moveSelection(items, max(index-pageLength, 0), 1)
	case key == tcell.KeyPgDn:
		m.moveSelection(items, min(index+pageLength, len(items)-1), -1)
	case key == tcell.KeyEnter && item.OnSelect != nil:
		item.OnSelect()
	case item.OnChange == nil:
	case key == tcell.KeyLeft:
		item.OnChange(-1)
	case key == tcell.KeyRight, key == tcell.KeyEnter:
		item.OnChange(1)
	}
}

// Draw draws the visible items, and returns the selected one.
func (m *Menu) Draw(r Region, items []MenuItem) MenuItem {
	selectedIndex := m.GetSelectedIndex(items)
	offset := m.getScrollOffset(selectedIndex, len(items), r.GetHeight())
	labelWidth := 0
	for _, item := range items {
		if item.Value != "" {
			labelWidth = max(labelWidth, text.MeasureWidth(item.Label))
		}
	}
	for y := range min(r.GetHeight(), len(items)-offset) {
		items[offset+y].draw(r.GetSubregion(0, y, r.GetWidth(), 1), labelWidth, offset+y == selectedIndex)
	}
	if offset > 0 {
		r.DrawRightAligned(0, Span{"▲", Accent})
	}
	if offset+r.GetHeight() < len(items) {
		r.DrawRightAligned(r.GetHeight()-1, Span{"▼", Accent})
	}
	return m.GetSelectedItem(items)
}

// DrawWithDescription draws the menu, and the selected item's description below it.
func (m *Menu) DrawWithDescription(r Region, items []MenuItem) {
	const descriptionHeight = 4
	list := r.GetSubregion(0, 0, r.GetWidth(), min(len(items), r.GetHeight()-descriptionHeight-1))
	description := m.Draw(list, items).Description
	r.GetSubregion(MenuIndent, list.GetHeight()+1, r.GetWidth(), descriptionHeight).DrawParagraph(description, Dim)
}

func (item MenuItem) draw(r Region, labelWidth int, isSelected bool) {
	labelStyle, valueStyle, badgeStyle, arrows := Plain, Strong, Accent, [2]string{"  ", "  "}
	if isSelected {
		r.DrawSpans(0, 0, Span{"►", Accent})
	}
	switch {
	case item.Spans != nil:
		r.DrawSpans(MenuIndent, 0, item.Spans...)
		return
	case isSelected:
		labelStyle, valueStyle, badgeStyle = Selected, Selected, Selected
		r.GetSubregion(1, 0, r.GetWidth(), 1).Fill(Selected)
		if item.OnChange != nil {
			arrows = [2]string{"◄ ", " ►"}
		}
	case !item.isEnabled():
		labelStyle, valueStyle = Dim, Plain
	}
	r.DrawSpans(MenuIndent, 0, Span{item.Label, labelStyle})
	r.GetSubregion(0, 0, r.GetWidth()-2, 1).DrawRightAligned(0, Span{item.Badge, badgeStyle})
	if item.Value != "" {
		x := MenuIndent + labelWidth + 1
		r.DrawSpans(x, 0, Span{arrows[0], labelStyle}, Span{text.Truncate(item.Value, r.GetWidth()-x-4), valueStyle}, Span{arrows[1], labelStyle})
	}
}

// WrapIndex returns index modulo length, in the range [0, length).
func WrapIndex(index, length int) int { return (index%length + length) % length }

// CycleValue returns the element of choices that is step positions after current, cyclically.
func CycleValue[T comparable](choices []T, current T, step int) T {
	return choices[WrapIndex(max(slices.Index(choices, current), 0)+step, len(choices))]
}

func FormatOnOff(isOn bool) string {
	if isOn {
		return "On"
	}
	return "Off"
}
