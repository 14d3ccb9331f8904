package arena

import (
	"slices"
	"strings"

	"tanks/sim"
	"tanks/tui/text"
)

// chatLayout caches the wrapped chat, because wrapping allocates.
type chatLayout struct {
	messages       []ChatLine
	width, maxRows int
	rows           []ChatLine // Text is one row, including the sender's name
}

// update sets l.rows to the newest of messages that fit entirely in width by maxRows cells,
// or to the start of the newest if none fits.
func (l *chatLayout) update(messages []ChatLine, width, maxRows int) {
	if width == l.width && maxRows == l.maxRows && slices.Equal(messages, l.messages) {
		return
	}
	*l = chatLayout{messages: slices.Clone(messages), width: width, maxRows: maxRows}
	for _, message := range slices.Backward(messages) {
		content := message.Text
		if message.From != "" {
			content = message.From + ": " + content
		}
		if message.TeamOnly {
			content = "(team) " + content
		}
		parts := text.WrapLines(content, width)
		if len(l.rows)+len(parts) > maxRows {
			if len(l.rows) > 0 || maxRows <= 0 {
				break
			}
			parts = append(parts[:maxRows-1], strings.Join(parts[maxRows-1:], " ")) // truncated when drawn
		}
		for _, part := range slices.Backward(parts) {
			l.rows = append(l.rows, ChatLine{From: message.From, Text: part})
		}
	}
	slices.Reverse(l.rows)
}

func (h hudRenderer) drawChat(s *Scene, chat *chatLayout, rows rowAllocator) {
	for _, row := range chat.rows {
		h.drawLeft(rows.takeRow(), h.makeSpan(h.getSenderColor(s, row.From), row.Text))
	}
}

func (h hudRenderer) getSenderColor(s *Scene, name string) paletteIndex {
	if name == "" {
		return h.palette.accent
	}
	seat := slices.IndexFunc(s.Seats[:], func(info SeatInfo) bool { return info.Name == name })
	if seat < 0 {
		return h.palette.text // a spectator, or a player who has left
	}
	colors, _ := h.mode.getBadge(s, sim.Seat(seat))
	return colors.hull
}
