package match

import (
	"tanks/sim/sanitize"
	"tanks/transport/joincode"
	"tanks/transport/lockstep"
)

// codeVersion names a join code. The zero value is the code that the match began with.
//
// The code itself is never replicated, since a kicked peer still receives the
// turn that removes it. Its Owner generates it, and members request it from each other.
type codeVersion struct {
	Owner  lockstep.PeerID `cbor:"1,keyasint,omitempty"`
	Serial uint32          `cbor:"2,keyasint,omitempty"`
}

// codeStore is one peer's knowledge of the join code.
type codeStore struct {
	initial, current joincode.Code // both empty in an open game
	version          codeVersion   // of current
	checkedAt        lockstep.Time // when current was last up to date, or a replacement was requested
	nextRequestAt    lockstep.Time
}

func (p *peer) setInitialCode(code joincode.Code) *peer {
	p.code = codeStore{initial: code, current: code}
	return p
}

func (p *peer) hasCurrentCode() bool {
	return p.code.initial == "" || p.code.version == p.state.CodeVersion
}

// updateCode obtains the code that the state names.
func (p *peer) updateCode() {
	store := &p.code
	switch {
	case p.hasCurrentCode():
		store.checkedAt = p.now
	case p.state.CodeVersion.Owner == p.self:
		store.current, store.version = joincode.Generate(), p.state.CodeVersion
	case p.state.CodeVersion == codeVersion{} && p.state.MatchID == p.self:
		store.current, store.version = store.initial, p.state.CodeVersion
	case p.now-store.checkedAt > lockstep.DropTimeout && p.state.findLeader() != nil && p.state.findLeader().getPeerID() == p.self:
		// The owner failed before any reachable member had the code.
		store.checkedAt = p.now
		p.submitCommand(command{Kind: commandKick, Enabled: true, Client: p.state.findLeader().getID()})
	case p.now >= store.nextRequestAt:
		store.nextRequestAt = p.now + joinRetryInterval
		for _, id := range p.state.selectMemberIDs(func(m *member) bool { return m.getID() != p.self && !m.Disconnected && !m.isClient() }) {
			p.sendDirectMessage(id, directMessage{Code: &codeMessage{Version: p.state.CodeVersion}})
		}
	}
}

func (p *peer) handleCodeMessage(from lockstep.PeerID, message codeMessage) {
	switch {
	case p.state.findMember(from) == nil || message.Version != p.state.CodeVersion || p.code.initial == "":
	case message.Code == "" && p.hasCurrentCode():
		p.sendDirectMessage(from, directMessage{Code: &codeMessage{p.state.CodeVersion, p.code.current}})
	case message.Code != "" && !p.hasCurrentCode() && isSanitized(string(message.Code), sanitize.MaxChatLength):
		p.code.current, p.code.version = message.Code, message.Version
	}
}
