package match

import (
	"cmp"
	"fmt"
	"slices"

	"tanks/sim"
	"tanks/sim/sanitize"
	"tanks/transport/lockstep"
)

const maxLogLength = 50

// logRecord is a LogEntry with the peers that may read it, which are fixed when it is logged.
//
// A snapshot holds only its recipient's records, so logs differ between peers and are not hashed.
type logRecord struct {
	LogEntry                   // flattened; keys 1 to 11 are reserved for it
	Audience []lockstep.PeerID `cbor:"12,keyasint"`
	// These identify a Text that is sent separately. See team_chat.go.
	TextSource lockstep.PeerID `cbor:"13,keyasint,omitempty"`
	TextID     textID          `cbor:"14,keyasint,omitempty"`
}

func (s *replicatedState) logNotice(format string, args ...any) {
	s.appendLog(logRecord{Text: fmt.Sprintf(format, args...)})
}

// appendLog appends l for the current members, unless it has an Audience.
func (s *replicatedState) appendLog(l logRecord) {
	if l.Audience == nil {
		l.Audience = s.selectMemberIDs(func(*member) bool { return true })
	}
	s.LogCount++
	l.Sequence = s.LogCount
	s.Log = appendRecent(s.Log, l, maxLogLength)
}

func (s *replicatedState) logChat(speaker *member, c command) {
	l := logRecord{From: speaker.getDisplayName(), Text: sanitize.CleanLine(c.Text, sanitize.MaxChatLength), TeamOnly: c.Enabled}
	if c.TextID != 0 {
		l.TextSource, l.TextID = speaker.getPeerID(), c.TextID
	}
	if l.TeamOnly {
		team := s.getChatTeam(speaker)
		l.Audience = s.selectMemberIDs(func(m *member) bool { return s.getChatTeam(m) == team })
	}
	if l.Text != "" || l.TextID != 0 {
		s.appendLog(l)
	}
}

// getChatTeam returns the team of m's first seat. Members without a seat form a team of their own.
func (s *replicatedState) getChatTeam(m *member) sim.Team {
	if seats := s.getMemberSeats(m); len(seats) > 0 {
		return s.getEffectiveTeam(s.Seats[seats[0]])
	}
	return sim.Teams
}

func (s *replicatedState) selectMemberIDs(isSelected func(*member) bool) (ids []lockstep.PeerID) {
	for i := range s.Members {
		if m := &s.Members[i]; isSelected(m) {
			ids = append(ids, m.getID())
		}
	}
	return ids
}

// filterLog returns the lines that any of readers may read.
func (s *replicatedState) filterLog(readers ...lockstep.PeerID) (lines []logRecord) {
	for _, l := range s.Log {
		if slices.ContainsFunc(readers, func(id lockstep.PeerID) bool { return slices.Contains(l.Audience, id) }) {
			lines = append(lines, l)
		}
	}
	return lines
}

// filterLogForPeer returns the lines that the peer id needs for itself and its clients.
func (s *replicatedState) filterLogForPeer(id lockstep.PeerID) []logRecord {
	return s.filterLog(append(s.listClientIDs(id), id)...)
}

// encodeWithLog encodes the state with log substituted for its own.
func (s *replicatedState) encodeWithLog(log []logRecord) []byte {
	original := s.Log
	defer func() { s.Log = original }()
	s.Log = log
	return s.encode()
}

// mergeLog adds the lines of previous that a restored state lacks, because the snapshot's sender did not hold them.
func (s *replicatedState) mergeLog(previous []logRecord) {
	previous = slices.DeleteFunc(previous, func(l logRecord) bool { return l.Sequence > s.LogCount })
	for i := range s.Log {
		l := &s.Log[i]
		if index := slices.IndexFunc(previous, func(old logRecord) bool { return old.TextSource == l.TextSource && old.TextID == l.TextID }); l.Text == "" && index >= 0 {
			l.Text = previous[index].Text
		}
	}
	merged := slices.Concat(s.Log, previous)
	slices.SortStableFunc(merged, func(a, b logRecord) int { return cmp.Compare(a.Sequence, b.Sequence) })
	merged = slices.CompactFunc(merged, func(a, b logRecord) bool { return a.Sequence == b.Sequence })
	s.Log = merged[max(0, len(merged)-maxLogLength):]
}
