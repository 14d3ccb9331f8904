package match

import (
	"cmp"

	"tanks/sim"
	"tanks/transport"
	"tanks/transport/lockstep"
)

const (
	// MaxPeers limits players, spectators and a dedicated host together.
	MaxPeers = 24
)

// replicatedState is equal on all peers, except for Log. It changes only in committed turns,
// so the lobby and the chat survive a sequencer failure just as the world does.
type replicatedState struct {
	MatchID     lockstep.PeerID     `cbor:"1,keyasint"`
	Setup       Setup               `cbor:"2,keyasint"`
	Dedicated   bool                `cbor:"3,keyasint"`
	Members     []member            `cbor:"4,keyasint"`
	JoinedCount lockstep.PeerNumber `cbor:"5,keyasint"` // the number of admissions so far
	Kicked      []kickRecord        `cbor:"6,keyasint"`
	Seats       [sim.MaxSeats]seat  `cbor:"7,keyasint"`
	Log         []logRecord         `cbor:"8,keyasint"`
	DesyncCount int                 `cbor:"9,keyasint"`

	Departed    []member    `cbor:"40,keyasint,omitempty"` // players who may return to their names, seats and rank
	CodeVersion codeVersion `cbor:"41,keyasint"`
	LogCount    int         `cbor:"42,keyasint"` // the Sequence of the newest record

	Playing    bool   `cbor:"10,keyasint"`
	MatchCount int    `cbor:"11,keyasint"` // how many times the group has left the lobby
	Round      int    `cbor:"12,keyasint"`
	Title      string `cbor:"13,keyasint"`
	world      sim.World

	Internet Internet `cbor:"60,keyasint,omitzero"`

	PausedFrames   sim.Frame      `cbor:"30,keyasint,omitempty"`
	DedicatedState dedicatedState `cbor:"31,keyasint,omitzero"`

	Kind      Kind   `cbor:"50,keyasint,omitempty"`
	NextSetup *Setup `cbor:"51,keyasint,omitempty"` // replaces Setup when the next round starts
	// DepartedChatDebt is the chat debt of those who left, which a new member inherits. See chargeDeparture.
	DepartedChatDebt sim.Frame `cbor:"52,keyasint,omitempty"`
	BuildDebt        sim.Frame `cbor:"53,keyasint,omitempty"` // see allowLeaderCommand

	Rotation    Rotation `cbor:"70,keyasint,omitzero"` // of the current round, or in the lobby of the next
	Series      Series   `cbor:"71,keyasint,omitzero"`
	TicketCount uint32   `cbor:"72,keyasint,omitempty"` // the highest seating.Ticket issued
}

type member struct {
	joinParams                             // flattened; keys 1 to 11 are reserved for it
	Address            transport.Peer      `cbor:"12,keyasint"`
	Number             lockstep.PeerNumber `cbor:"13,keyasint"`
	Disconnected       bool                `cbor:"14,keyasint"`
	DisconnectedFrames sim.Frame           `cbor:"15,keyasint"`
	Ready              bool                `cbor:"16,keyasint"`

	// These three persist when the player restarts.
	Identity      identity            `cbor:"40,keyasint"`
	RequestedName string              `cbor:"41,keyasint"` // before any suffix was added
	Rank          lockstep.PeerNumber `cbor:"42,keyasint"` // the Number of its first admission; Members is sorted by it
	Activity      activity            `cbor:"30,keyasint,omitzero"`

	// These two are used only on a server. See allowChat.
	Muted    bool      `cbor:"50,keyasint,omitempty"`
	ChatDebt sim.Frame `cbor:"51,keyasint,omitempty"`

	Seating seating `cbor:"70,keyasint,omitzero"`
	Vote    Vote    `cbor:"71,keyasint,omitempty"`
}

func (m *member) getID() lockstep.PeerID { return toPeerID(m.Address.Fingerprint) }

func (m *member) isClient() bool { return m.Proxy != 0 }

// getPeerID returns the peer that sends m's inputs and commands: its proxy, or else m itself.
func (m *member) getPeerID() lockstep.PeerID { return cmp.Or(m.Proxy, m.getID()) }

// getPlayerNames returns the names that need a seat on admission: none for a spectator.
func (params *joinParams) getPlayerNames() []string {
	if params.Spectator {
		return nil
	}
	return params.Names
}

func (params *joinParams) getDisplayName() string {
	if len(params.Names) == 0 {
		return "the server"
	}
	return params.Names[0]
}

// findMember returns nil if id is not a member.
func (s *replicatedState) findMember(id lockstep.PeerID) *member {
	for i := range s.Members {
		if s.Members[i].getID() == id {
			return &s.Members[i]
		}
	}
	return nil
}

// findLeader returns the player who replaced an idle leader, or else the earliest connected
// participant. It returns nil if there is none, and in a PublicRoom. On a dedicated host the
// leader must have a seat, because only a seated member can be detected as idle.
func (s *replicatedState) findLeader() *member {
	if s.Kind == PublicRoom {
		return nil
	}
	if m := s.findMember(s.DedicatedState.LeaderID); m != nil && m.isConnectedPlayer() {
		return m
	}
	for i := range s.Members {
		if m := &s.Members[i]; m.isConnectedPlayer() || !s.Dedicated && !m.Disconnected && m.isParticipant() {
			return m
		}
	}
	return nil
}

// findIssuer returns the member that c, sent by sender, acts for. It returns nil if that is
// not a member, or is neither sender nor one of its clients.
func (s *replicatedState) findIssuer(sender lockstep.PeerID, c command) *member {
	if m := s.findMember(cmp.Or(c.Client, sender)); m != nil && m.getPeerID() == sender {
		return m
	}
	return nil
}

func (s *replicatedState) listClientIDs(proxy lockstep.PeerID) []lockstep.PeerID {
	return s.selectMemberIDs(func(m *member) bool { return m.isClient() && m.Proxy == proxy })
}

// countPeers returns the number of members that are not clients.
func (s *replicatedState) countPeers() (count int) {
	for i := range s.Members {
		if !s.Members[i].isClient() {
			count++
		}
	}
	return count
}

// buildRoster lists only peers. A client's seats belong to its proxy.
func (s *replicatedState) buildRoster() lockstep.Roster {
	r := lockstep.Roster{SyncPolicy: s.Setup.Sync, SteeringMask: steeringMask, Members: make([]lockstep.Member, 0, len(s.Members))}
	if s.isOnServer() {
		r.Hub = s.MatchID
	}
	if s.Kind == PublicRoom {
		r.SyncPolicy = lockstep.Optimistic
	}
	r.SequencerSeats = s.selectSeats(seat.isDrivenByBot)
	for i := range s.Members {
		if m := &s.Members[i]; !m.isClient() {
			id := m.getID()
			ownSeats := s.selectSeats(func(t seat) bool { return t.Peer == id && !t.HasSubstitute })
			clientSeats := s.selectSeats(func(t seat) bool {
				owner := s.findMember(t.Peer)
				return owner != nil && owner.Proxy == id && !t.HasSubstitute
			})
			r.Members = append(r.Members, lockstep.Member{ID: id, Number: m.Number, Disconnected: m.Disconnected, Seats: ownSeats | clientSeats, RemoteSeats: clientSeats})
		}
	}
	return r
}

func (s *replicatedState) selectSeats(isSelected func(seat) bool) (set lockstep.SeatSet) {
	for i, t := range s.Seats {
		if isSelected(t) {
			set |= 1 << i
		}
	}
	return set
}

// appendRecent appends item, and drops the oldest items beyond maxCount.
func appendRecent[T any](items []T, item T, maxCount int) []T {
	return append(items[max(0, len(items)+1-maxCount):], item)
}
