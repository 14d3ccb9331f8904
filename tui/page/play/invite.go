package play

import (
	"cmp"
	"slices"
	"strings"

	"tanks/transport/match"
	"tanks/transport/pathmux"
	"tanks/tui/advice"
	"tanks/tui/text"
	"tanks/tui/ui"
)

// formatInvite describes how to join. A value that does not fit beside its label wraps below it, and is never truncated.
func (p *MatchPage) formatInvite(width int) (lines []ui.Line) {
	const labelWidth = 14
	addField := func(label string, value ui.Span) {
		line := ui.Line{ui.NewSpan(text.PadRight(label, labelWidth), ui.Dim), value}
		if line.MeasureWidth() <= width {
			lines = append(lines, line)
			return
		}
		if label != "" {
			lines = append(lines, line[:1])
		}
		lines = append(lines, ui.WrapText(strings.TrimSpace(value.Text), width, value.Style)...)
	}
	invite, emphasis := p.room.GetInvite(), ui.Success.Bold(true)
	addField("Friends type", ui.NewSpan(invite.Command, emphasis))
	if invite.LANCommand != "" {
		addField("On the LAN", ui.NewSpan(invite.LANCommand, emphasis))
	}
	if invite.IPv6Command != "" {
		addField("With IPv6", ui.NewSpan(invite.IPv6Command, emphasis))
	}
	if invite.SSHCommand != "" {
		addField("or", ui.NewSpan(invite.SSHCommand, emphasis))
	}
	if invite.Code != "" {
		addField("Join code", ui.NewSpan(string(invite.Code), emphasis))
	}
	if invite.SSHCommand != "" {
		addField("Host key", ui.NewSpan(invite.HostKeyFingerprint, ui.Dim))
		addField("", ui.NewSpan(advice.HostKeyHint, ui.Dim))
	}
	if paths := formatPaths(p.view); paths != "" {
		addField("Links", ui.NewSpan(paths, ui.Plain))
	}
	return slices.Concat(lines, ui.WrapText(advice.DescribeAccess(invite), width, ui.Accent), ui.WrapText(advice.DescribeInternet(invite.Internet), width, ui.Accent))
}

// formatPaths groups the peers by the kind of their path. It returns "" for a LAN match whose links are all direct.
func formatPaths(view *match.View) string {
	var groups []string
	isNotable := view.Internet.IsEnabled
	for _, kind := range []pathmux.PathKind{pathmux.Direct, pathmux.Relayed, pathmux.Forwarded} {
		var names []string
		for _, peer := range view.Peers {
			if peer.Link.Path == kind {
				names = append(names, cmp.Or(peer.Name, "the host"))
			}
		}
		if len(names) > 0 {
			groups, isNotable = append(groups, kind.String()+": "+strings.Join(names, ", ")), isNotable || kind != pathmux.Direct
		}
	}
	if !isNotable {
		return ""
	}
	return strings.Join(groups, "; ")
}
