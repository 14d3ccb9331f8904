package match

import (
	"cmp"
	"fmt"
	"slices"

	"tanks/sim"
	"tanks/transport"
	"tanks/transport/lockstep"
)

// Kind says who controls a match.
type Kind uint8

const (
	// PrivateRoom is a full mesh of peers that trust each other. Any of them can be the sequencer.
	PrivateRoom Kind = iota
	// UnlistedRoom is a lobby on a server. Its members trust only the server, which is the
	// sequencer, admits every member and is the only peer that the others have a link to.
	UnlistedRoom
	// PublicRoom is like UnlistedRoom, but has no lobby, leader or pause, and waits for no input.
	// Setup.BotCount is the number of tanks, players included, up to which bots fill it.
	PublicRoom
)

const (
	// On a server, a member may send chatBurst messages at once, and then one per chatInterval.
	chatBurst    = 4
	chatInterval = 2 * sim.FramesPerSecond
	maxChatDebt  = chatBurst * chatInterval
	// maxBuildDebt is how many levels a leader may have a server build at once. Then it is one per frame.
	maxBuildDebt = 120
	// publicSpawnDuration lets a new player drive within half a second.
	publicSpawnDuration = sim.FramesPerSecond / 3
)

// JoinAuthorizer decides whether the peer id may join a server's room with names, and whether
// it starts muted. It runs on the session's goroutine, and must not block.
type JoinAuthorizer func(id lockstep.PeerID, names []string, isSpectator bool) (isMuted, isAllowed bool)

// HostOnServer opens a room of kind, in which the server has no seat. The caller must keep the
// names of the members unique, and closes network after the session.
func HostOnServer(network Network, kind Kind, authorize JoinAuthorizer, o Options, setup Setup) (*Session, error) {
	if err := setup.Validate(); err != nil {
		return nil, err
	}
	return startSession(newServerHost(network.GetFingerprint(), kind, authorize, o, setup), network), nil
}

func newServerHost(fingerprint transport.Fingerprint, kind Kind, authorize JoinAuthorizer, o Options, setup Setup) *peer {
	o.Names = nil
	p := newPeer(fingerprint, o)
	p.authorizeJoin, p.state.Kind = authorize, kind
	p.bootstrapMatch(setup)
	if kind == PublicRoom {
		p.state.startRound()
		p.state.world.Rules.Countdown = 0 // a player is already waiting
		p.predicted = p.state.world
	}
	return p
}

// GetPeerID returns the ID of the member whose fingerprint this is.
func GetPeerID(fingerprint transport.Fingerprint) lockstep.PeerID { return toPeerID(fingerprint) }

// RemoveMember ends the membership of the peer id. It takes effect only for a server.
func (s *Session) RemoveMember(id lockstep.PeerID) {
	s.enqueueCommand(command{Kind: commandRemove, Peer: id})
}

// SetMuted discards or accepts the chat of the member called name. It takes effect only for a server.
func (s *Session) SetMuted(name string, isMuted bool) {
	s.enqueueCommand(command{Kind: commandSetMuted, Text: name, Enabled: isMuted})
}

// SetNextSetup replaces the Setup when the next round starts. It takes effect only for a server.
func (s *Session) SetNextSetup(setup Setup) {
	s.enqueueCommand(command{Kind: commandSetNextSetup, Setup: &setup})
}

func (s *replicatedState) isOnServer() bool { return s.Kind != PrivateRoom }

func (s *replicatedState) isServer(id lockstep.PeerID) bool { return s.isOnServer() && id == s.MatchID }

// isAllowedOnServer reports whether a member other than the server may issue a command of kind.
func (s *replicatedState) isAllowedOnServer(kind commandKind) bool {
	switch kind {
	case commandQuit, commandChat, commandSetReady:
		return true
	case commandAdmit, commandReportTakeover, commandReportDesync, commandSetWatching: // the server counts the seats
		return false
	}
	return s.Kind == UnlistedRoom && kind < commandRemove
}

func (s *replicatedState) applyServerCommand(c command) {
	switch c.Kind {
	case commandAdmit:
		if c.Join == nil || s.findMember(toPeerID(c.Join.Address.Fingerprint)) != nil {
			return
		}
		if previous := s.findMemberByName(c.Join.getDisplayName()); previous != nil {
			s.removeMember(previous.getID()) // the same player, whose removal is still queued
		}
		s.admitMember(*c.Join)
		if m := s.findMember(toPeerID(c.Join.Address.Fingerprint)); m != nil {
			m.Muted, m.ChatDebt = c.Enabled, min(s.DepartedChatDebt, maxChatDebt)
		}
	case commandRemove:
		if m := s.findMember(c.Peer); m != nil && !s.isServer(c.Peer) {
			s.applyMemberCommand(m, command{Kind: commandQuit})
		}
	case commandSetMuted:
		if m := s.findMemberByName(c.Text); m != nil {
			m.Muted = c.Enabled
		}
	case commandSetNextSetup:
		if c.Setup != nil && c.Setup.Validate() == nil {
			s.NextSetup = c.Setup
		}
	case commandQuit:
		s.applyMemberCommand(s.findMember(s.MatchID), c)
	}
}

func (s *replicatedState) findMemberByName(name string) *member {
	if index := slices.IndexFunc(s.Members, func(m member) bool { return slices.Contains(m.Names, name) }); index >= 0 {
		return &s.Members[index]
	}
	return nil
}

// allowChat reports whether m may send a message now. If not, it tells m why, at most once per
// chatInterval, so that refused messages cannot displace the log either.
func (s *replicatedState) allowChat(m *member) bool {
	if !s.isOnServer() {
		return true
	}
	if m.ChatDebt > maxChatDebt {
		return false
	}
	m.ChatDebt += chatInterval
	refusal := "You are sending messages too quickly"
	if m.Muted {
		refusal = "An admin has muted you"
	} else if m.ChatDebt <= maxChatDebt {
		return true
	}
	s.appendLog(logRecord{Text: refusal, Audience: []lockstep.PeerID{m.getID()}})
	return false
}

// chargeDeparture counts the departure of m as a message. A visitor who rejoins is a new member,
// possibly with a new name and key, so only a bucket of the whole room can limit it.
func (s *replicatedState) chargeDeparture(m *member) {
	if s.isOnServer() {
		s.DepartedChatDebt = min(max(s.DepartedChatDebt, m.ChatDebt)+chatInterval, maxChatDebt+chatInterval)
	}
}

// logPresence logs an arrival or a departure of m, unless those are flooding a server's room.
func (s *replicatedState) logPresence(format string, m *member) {
	if s.DepartedChatDebt <= maxChatDebt {
		s.logNotice(format, m.getDisplayName())
	}
}

// allowLeaderCommand charges c for the levels that it may build, each of which takes a server
// far longer than a frame does.
func (s *replicatedState) allowLeaderCommand(c command) bool {
	if !s.isOnServer() {
		return true
	}
	if s.BuildDebt >= maxBuildDebt {
		return false
	}
	buildCount := 1
	if c.Setup != nil {
		buildCount = min(max(len(c.Setup.Playlist), 1), MaxPlaylistLength)
	}
	s.BuildDebt += sim.Frame(buildCount)
	return true
}

// drainDebts advances each leaky bucket by one frame.
func (s *replicatedState) drainDebts() {
	s.BuildDebt -= min(s.BuildDebt, 1)
	s.DepartedChatDebt -= min(s.DepartedChatDebt, 1)
	for i := range s.Members {
		s.Members[i].ChatDebt -= min(s.Members[i].ChatDebt, 1)
	}
}

// getRequiredBotCount returns the number of seats that bots should have.
func (s *replicatedState) getRequiredBotCount() int {
	switch {
	case s.Kind != PublicRoom:
		return s.Setup.BotCount
	case s.isShowingPublicResults():
		return 0
	}
	count := s.Setup.BotCount
	for i, t := range s.Seats {
		if t.Name != "" && !t.Bot && (s.isOccupied(t) || s.isEliminated(i)) {
			count--
		}
	}
	return max(count, 0)
}

// isShowingPublicResults reports whether the seats and scores are a result, which the next
// arrival or departure would otherwise overwrite. preparePublicRound unseats every player.
func (s *replicatedState) isShowingPublicResults() bool {
	return s.Kind == PublicRoom && s.world.Phase == sim.Over && slices.ContainsFunc(s.world.Players[:], func(p sim.Player) bool { return p.Seated })
}

// isEliminated reports whether the seat at index is out of a running Survival round.
func (s *replicatedState) isEliminated(index int) bool {
	w := &s.world
	return w.Mode == sim.Survival && w.Phase == sim.Playing && w.Players[index].Lives == 0 && w.Tanks[index].State == sim.Gone
}

// findBotToDisplace prefers a bot that is not eliminated. It returns -1 if there is no bot.
func (s *replicatedState) findBotToDisplace() int {
	for i, t := range s.Seats {
		if t.Bot && !s.isEliminated(i) {
			return i
		}
	}
	return slices.IndexFunc(s.Seats[:], func(t seat) bool { return t.Bot })
}

// reconcilePublicSeats gives a new player the seat of a surplus bot, and a required bot the seat
// of an absent player, so that the number of tanks stays constant. An eliminated player keeps the
// seat, and so cannot rejoin into a bot's tank.
func (s *replicatedState) reconcilePublicSeats() {
	isBot := func(t seat) bool { return t.Bot }
	for i := range s.Members {
		m := &s.Members[i]
		if !m.isConnectedPlayer() || slices.ContainsFunc(s.Seats[:], func(t seat) bool { return !t.Bot && t.Name == m.Names[0] }) {
			continue
		}
		if index := s.findBotToDisplace(); index >= 0 && !s.isShowingPublicResults() && s.countSeats(isBot) >= s.getRequiredBotCount() {
			s.occupySeat(index, seat{Name: m.Names[0], Peer: m.getID(), Color: m.Color})
		}
	}
	s.assignPlayerSeats()
	for i, t := range s.Seats {
		if t.Name != "" && !s.isOccupied(t) && !s.isEliminated(i) && s.countSeats(isBot) < s.getRequiredBotCount() {
			s.seatBot(i)
		}
	}
}

// preparePublicRound frees the seats of absent players and surplus bots, and divides the
// players, and then the bots, evenly between the teams. Like releaseDepartedSeats, it edits the world.
func (s *replicatedState) preparePublicRound() {
	if s.world.Phase == sim.Cleared && s.Setup.Mode == sim.Coop {
		return // the players keep their scores and lives
	}
	for i, t := range s.Seats {
		if t.Bot || !s.isOccupied(t) {
			s.Seats[i] = seat{}
		}
		s.world.Players[i].Seated, s.world.Players[i].Present = false, false
	}
	playerCount := 0
	for i := range s.Seats {
		if t := &s.Seats[i]; t.Name != "" {
			t.Team = sim.Team((playerCount + s.Round) % sim.Teams)
			playerCount++
		}
	}
	s.reconcileSeats()
}

// applyNextSetup makes NextSetup current, and reports whether there was one.
func (s *replicatedState) applyNextSetup() bool {
	next := s.NextSetup
	s.Setup, s.NextSetup = *cmp.Or(next, &s.Setup), nil
	return next != nil
}

func (s *replicatedState) validateServerRoom() error {
	switch {
	case s.Kind > PublicRoom:
		return fmt.Errorf("kind %d is outside the range [0, %d]", s.Kind, PublicRoom)
	case s.NextSetup != nil:
		return wrapFieldError("NextSetup", s.NextSetup.Validate())
	}
	return nil
}
