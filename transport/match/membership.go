package match

import (
	"slices"

	"tanks/sim"
	"tanks/transport/lockstep"
)

const (
	// absenceTimeout is how long a disconnected peer stays a member, and then how
	// long a departed player without a seat or a standing keeps its name and rank.
	absenceTimeout = 10 * 60 * sim.FramesPerSecond
	maxDeparted    = MaxPeers
	maxKicked      = 128
)

// kickRecord bans one process, and every new player of its account.
type kickRecord struct {
	Peer     lockstep.PeerID `cbor:"1,keyasint"`
	Identity identity        `cbor:"2,keyasint"`
}

func (s *replicatedState) isKicked(id lockstep.PeerID) bool {
	return slices.ContainsFunc(s.Kicked, func(k kickRecord) bool { return k.Peer == id })
}

func (s *replicatedState) isBanned(account identity) bool {
	return slices.ContainsFunc(s.Kicked, func(k kickRecord) bool { return k.Identity == account })
}

// isRestartOf reports whether j may come from the player who ran m. Players of
// one account share an identity, so the name and RunningIDs tell them apart.
func (j *joinRequest) isRestartOf(m *member) bool {
	return j.Proof.Identity == m.Identity && m.Number <= j.Proof.JoinedCount && !slices.Contains(j.Proof.RunningIDs, m.getID()) &&
		(j.Spectator == m.Spectator || (!j.Spectator || j.Queued) && m.isParticipant()) && len(j.Names) == len(m.Names) && (j.getDisplayName() == m.RequestedName || j.getDisplayName() == m.getDisplayName())
}

// findPredecessor returns the member or departed player whose names and rank request inherits, or nil.
func (s *replicatedState) findPredecessor(request *joinRequest) *member {
	if m := s.findMember(request.Replaces); m != nil && request.isRestartOf(m) {
		return m
	}
	var latest *member
	for i := range s.Departed {
		m := &s.Departed[i]
		if m.Address.Fingerprint == request.Address.Fingerprint && m.Identity == request.Proof.Identity && len(m.Names) == len(request.Names) {
			return m
		}
		if request.isRestartOf(m) {
			latest = m
		}
	}
	return latest
}

// isRefused reports whether a kick bans request. The other players of a kicked player's
// account may still restart.
func (s *replicatedState) isRefused(request *joinRequest) bool {
	return s.isKicked(toPeerID(request.Address.Fingerprint)) || s.isBanned(request.Proof.Identity) && s.findPredecessor(request) == nil
}

// canAdmitClient reports whether sender may admit request as its client.
func canAdmitClient(sender *member, request *joinRequest) bool {
	return request.Proxy == sender.getID() && !sender.isClient() && !sender.Disconnected
}

func (s *replicatedState) admitMember(request joinRequest) {
	if s.findMember(toPeerID(request.Address.Fingerprint)) != nil || !s.isAuthentic(&request) || s.isRefused(&request) {
		return
	}
	predecessor := s.findPredecessor(&request)
	isReplaceable := request.Replaces == 0 || predecessor != nil && predecessor.getID() == request.Replaces
	if !isReplaceable || !s.hasCapacity(&request.joinParams, request.Replaces) {
		return
	}
	s.JoinedCount++
	m := member{joinParams: request.joinParams, Address: request.Address, Number: s.JoinedCount, Identity: request.Proof.Identity}
	if m.Seating.IsWatching = m.Spectator; m.Spectator && m.Queued && !s.isOnServer() {
		s.enqueueMember(&m)
	}
	if predecessor != nil {
		if m.Seating.Ticket != 0 && predecessor.Seating.Ticket != 0 {
			m.Seating = predecessor.Seating
		}
		m.Names, m.RequestedName, m.Rank = predecessor.Names, predecessor.RequestedName, predecessor.Rank
		if s.DedicatedState.LeaderID == predecessor.getID() {
			s.DedicatedState.LeaderID = m.getID()
		}
		s.deletePlayer(predecessor.getID())
	} else {
		m.Names, m.RequestedName, m.Rank = s.assignNames(request.Names), request.getDisplayName(), m.Number
	}
	if len(s.Members) == MaxPeers {
		s.removeMember(s.Members[slices.IndexFunc(s.Members, func(m member) bool { return m.Disconnected })].getID())
	}
	if m.isClient() && s.findMember(m.Proxy) == nil { // it has replaced its own proxy
		s.reconcileSeats()
		return
	}
	index := len(s.Members)
	for index > 0 && s.Members[index-1].Rank > m.Rank {
		index--
	}
	s.Members = slices.Insert(s.Members, index, m)
	if m.Seating.Ticket != 0 {
		s.logNotice("%s is waiting for a seat", m.getDisplayName())
	} else if m.Spectator {
		s.logPresence("%s is watching", &m)
	} else if m.Number > 1 {
		s.logPresence("%s joined", &m)
	}
	s.reconcileSeats()
}

// assignNames returns names that no member, departed player, seat or standing has. Seats
// and standings are looked up by name, so this is what reserves them for an identity.
func (s *replicatedState) assignNames(requested []string) (assigned []string) {
	if s.isOnServer() {
		return requested // the server assigns them
	}
	isTaken := func(name string) bool {
		hasName := func(m member) bool { return slices.Contains(m.Names, name) }
		return slices.Contains(assigned, name) || slices.ContainsFunc(s.Members, hasName) || slices.ContainsFunc(s.Departed, hasName) ||
			slices.ContainsFunc(s.Seats[:], func(t seat) bool { return t.Name == name && !t.Bot }) || s.Series.hasPlayer(name)
	}
	for _, name := range requested {
		assigned = append(assigned, makeUniqueName(name, isTaken))
	}
	return assigned
}

// removeMember ends a membership. A player is recorded in Departed, so that it can return.
func (s *replicatedState) removeMember(id lockstep.PeerID) {
	m := s.findMember(id)
	if m == nil {
		return
	}
	departed := *m
	s.chargeDeparture(m)
	s.deletePlayer(id)
	if !departed.isParticipant() || s.isOnServer() {
		return
	}
	if len(s.Departed) == maxDeparted {
		index := max(0, slices.IndexFunc(s.Departed, func(m member) bool { return !s.hasReservedSeat(&m) }))
		s.Departed = slices.Delete(s.Departed, index, index+1)
	}
	departed.DisconnectedFrames = 0
	s.Departed = append(s.Departed, departed)
}

// deletePlayer deletes every record of id, and removes its clients. Its seats keep their names.
func (s *replicatedState) deletePlayer(id lockstep.PeerID) {
	for _, clientID := range s.listClientIDs(id) {
		s.removeMember(clientID)
	}
	hasID := func(m member) bool { return m.getID() == id }
	s.Members, s.Departed = slices.DeleteFunc(s.Members, hasID), slices.DeleteFunc(s.Departed, hasID)
	for i := range s.Seats {
		if s.Seats[i].Peer == id {
			s.Seats[i].Peer = 0
		}
	}
}

func (s *replicatedState) hasReservedSeat(m *member) bool {
	return slices.ContainsFunc(s.Seats[:], func(t seat) bool { return !t.Bot && slices.Contains(m.Names, t.Name) })
}

// kickPlayer removes id, even if it has just quit. Its seats keep their names for the score table.
func (s *replicatedState) kickPlayer(leader *member, id lockstep.PeerID) {
	known := slices.Concat(s.Members, s.Departed)
	index := slices.IndexFunc(known, func(m member) bool { return m.getID() == id })
	if index < 0 || id == leader.getID() || len(known[index].Names) == 0 {
		return
	}
	target := known[index]
	s.logNotice("%s removed %s", leader.getDisplayName(), target.getDisplayName())
	s.Kicked = appendRecent(s.Kicked, kickRecord{id, target.Identity}, maxKicked)
	for _, m := range known {
		// The account's earlier runs go too, or the player could return under one of their names.
		if m.getID() == id || m.Identity == target.Identity && s.findMember(m.getID()) == nil {
			s.deletePlayer(m.getID())
		}
	}
	s.reconcileSeats()
}

// expireAbsentPlayers counts one frame of absenceTimeout.
//
// A member is removed only while one of lower Rank is connected. So of any two
// sides of a partition, one keeps dialling the other for as long as it lasts.
func (s *replicatedState) expireAbsentPlayers() {
	firstConnected := slices.IndexFunc(s.Members, func(m member) bool { return !m.Disconnected })
	var expiredIDs []lockstep.PeerID
	for i := len(s.Members) - 1; i > firstConnected; i-- {
		if m := &s.Members[i]; m.Disconnected && !m.isClient() { // a client is removed with its proxy
			if m.DisconnectedFrames++; m.DisconnectedFrames >= absenceTimeout {
				expiredIDs = append(expiredIDs, m.getID())
			}
		}
	}
	for _, id := range expiredIDs {
		s.removeMember(id)
	}
	for i := range s.Departed {
		s.Departed[i].DisconnectedFrames = min(s.Departed[i].DisconnectedFrames+1, absenceTimeout)
	}
	s.Departed = slices.DeleteFunc(s.Departed, func(m member) bool {
		return m.DisconnectedFrames == absenceTimeout && !s.hasReservedSeat(&m) && !slices.ContainsFunc(m.Names, s.Series.hasPlayer) && !s.isBanned(m.Identity)
	})
	// On a dedicated host, one group's kicks, code, ranks and standings do not apply to the next.
	if !s.Playing && !slices.ContainsFunc(s.Members, func(m member) bool { return len(m.Names) > 0 }) {
		s.Departed, s.Kicked, s.CodeVersion, s.Series = nil, nil, codeVersion{}, Series{}
	}
}
