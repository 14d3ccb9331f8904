package match

import (
	"maps"
	"slices"
	"time"

	"tanks/sim/sanitize"
	"tanks/transport/lockstep"
)

// Every peer receives every command, so the command of a team message holds only an ID. Its
// turn fixes the line's position and audience, and each peer of that audience then requests the
// text from the speaker's peer. On a server, which is the only peer that the others have a link
// to, the server requests the text and the audience requests it from the server.

// textID numbers the team messages of one peer, from 1.
type textID uint32

// teamTextMessage requests the text of ID if Text is empty, and otherwise supplies it.
type teamTextMessage struct {
	ID   textID `cbor:"1,keyasint"`
	Text string `cbor:"2,keyasint,omitempty"`
	// Source is the speaker's peer, which assigned ID.
	Source lockstep.PeerID `cbor:"3,keyasint"`
}

// missingTextTimeout is how long a missing text holds back later lines, to keep them in order.
const missingTextTimeout = time.Second

// teamChat is one peer's part of that exchange.
type teamChat struct {
	lastID        textID
	sent          []teamTextMessage
	missingSince  map[int]lockstep.Time // by LogEntry.Sequence
	nextRequestAt lockstep.Time
}

// detachTeamText replaces the text of a team message with an ID.
func (p *peer) detachTeamText(c *command) {
	if c.Kind != commandChat || !c.Enabled || c.Text == "" {
		return
	}
	chat := &p.teamChat
	chat.lastID++
	chat.sent = appendRecent(chat.sent, teamTextMessage{chat.lastID, sanitize.CleanLine(c.Text, sanitize.MaxChatLength), p.self}, 2*maxLogLength)
	c.Text, c.TextID = "", chat.lastID
}

func (chat *teamChat) findSentText(id textID) string {
	if index := slices.IndexFunc(chat.sent, func(m teamTextMessage) bool { return m.ID == id }); index >= 0 {
		return chat.sent[index].Text
	}
	return ""
}

// canHoldText reports whether the peer id may read l, has a client that may, or is the server.
func (s *replicatedState) canHoldText(l *logRecord, id lockstep.PeerID) bool {
	return s.isServer(id) || slices.ContainsFunc(s.Members, func(m member) bool { return m.getPeerID() == id && slices.Contains(l.Audience, m.getID()) })
}

// getTextProvider returns the peer from which recipient requests the text of l.
func (s *replicatedState) getTextProvider(l *logRecord, recipient lockstep.PeerID) lockstep.PeerID {
	if s.isOnServer() && !s.isServer(recipient) {
		return s.MatchID
	}
	return l.TextSource
}

// updateTeamChat obtains the missing texts that this peer may read.
func (p *peer) updateTeamChat() {
	chat := &p.teamChat
	isRequestDue := p.now >= chat.nextRequestAt
	for i := range p.state.Log {
		l := &p.state.Log[i]
		if l.Text != "" || !p.state.canHoldText(l, p.self) {
			continue
		}
		if _, isKnown := chat.missingSince[l.Sequence]; !isKnown {
			maps.DeleteFunc(chat.missingSince, func(sequence int, _ lockstep.Time) bool {
				return sequence < p.state.Log[0].Sequence || sequence > p.state.LogCount
			})
			chat.missingSince[l.Sequence] = p.now
		}
		if l.TextSource == p.self {
			l.Text = chat.findSentText(l.TextID)
		} else if isRequestDue && p.now-chat.missingSince[l.Sequence] < lockstep.DropTimeout {
			chat.nextRequestAt = p.now + joinRetryInterval
			p.sendDirectMessage(p.state.getTextProvider(l, p.self), directMessage{TeamText: &teamTextMessage{ID: l.TextID, Source: l.TextSource}})
		}
	}
}

func (p *peer) handleTeamText(from lockstep.PeerID, message teamTextMessage) {
	for i := range p.state.Log {
		switch l := &p.state.Log[i]; {
		case l.TextID != message.ID || l.TextSource != message.Source:
		case message.Text != "" && p.state.getTextProvider(l, p.self) == from && l.Text == "":
			l.Text = sanitize.CleanLine(message.Text, sanitize.MaxChatLength)
		case message.Text == "" && p.state.getTextProvider(l, from) == p.self && l.Text != "" && p.state.canHoldText(l, from):
			p.sendDirectMessage(from, directMessage{TeamText: &teamTextMessage{l.TextID, l.Text, l.TextSource}})
		}
	}
}

// appendReadableEntries appends the lines to display to viewer.
func (p *peer) appendReadableEntries(entries []LogEntry, viewer lockstep.PeerID) []LogEntry {
	for i := range p.state.Log {
		l := &p.state.Log[i]
		if !slices.Contains(l.Audience, viewer) {
			continue
		}
		if l.Text != "" {
			entries = append(entries, l.LogEntry)
		} else if since, isKnown := p.teamChat.missingSince[l.Sequence]; !isKnown || p.now-since < missingTextTimeout {
			break
		}
	}
	return entries
}
