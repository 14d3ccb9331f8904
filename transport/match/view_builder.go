package match

import (
	"slices"
	"time"

	"tanks/sim"
	"tanks/transport/lockstep"
)

// pingCache holds the displayed round-trip times. They change at most once a second, so that
// they are legible and an unchanged screen causes no output.
type pingCache struct {
	expiresAt         lockstep.Time
	current, previous map[lockstep.PeerID]time.Duration
}

// applyPingHysteresis returns displayed unless measured differs from it by more than 5 ms plus 20%.
func applyPingHysteresis(displayed, measured time.Duration) time.Duration {
	if displayed == 0 || (measured-displayed).Abs() > 5*time.Millisecond+displayed/5 {
		return measured
	}
	return displayed
}

// fillSharedView sets v to the part of a View that is equal for this peer and its clients, and
// reuses v.Peers. The caller sets PredictedAt and the peers' paths, and calls v.releaseWorlds.
func (p *peer) fillSharedView(v *View) {
	s := p.state
	*v = View{MatchID: s.MatchID, Code: p.code.current, Kind: s.Kind, Setup: s.Setup, Internet: s.Internet, Playing: s.Playing, Round: s.Round, Title: s.Title, Stats: p.getStats(), Peers: v.Peers[:0]}
	if leader := s.findLeader(); leader != nil {
		v.LeaderName = leader.getDisplayName()
	}
	stats := p.node.GetStats()
	p.fillPeerViews(v, stats.Epoch.Sequencer)
	p.fillSeatViews(v)
	if s.fillSeriesView(v); s.isBetweenRounds() {
		v.Highlight = p.highlights.latest
	}
	if s.Playing {
		v.confirmedWorld = newPooledWorld(&s.world)
		v.Confirmed, v.PauseRemaining, v.issuedFrame, v.NetworkStats = &v.confirmedWorld.world, s.getPauseRemaining(), p.issuedFrame, stats
		p.setPrediction(v, newPooledWorld(&p.predicted))
	}
}

func (p *peer) setPrediction(v *View, predicted *pooledWorld) {
	v.predictedWorld, v.Predicted, v.predictedInputs = predicted, &predicted.world, toSimInputs(p.node.PredictNextInputs())
}

// buildMemberView returns the View of viewer, which is this peer or one of its clients. It
// refers to the worlds of shared, and does not copy them.
func (p *peer) buildMemberView(shared *View, viewer lockstep.PeerID) *ViewLease {
	v := newViewLease(shared)
	v.IsSequencer = viewer == p.self && p.node.IsSequencer()
	if leader := p.state.findLeader(); leader != nil {
		v.IsLeader = leader.getID() == viewer
	}
	scratch, last := &p.scratchLists, &p.lastLists
	if c := p.findClient(viewer); c != nil {
		last = &c.lastLists
	}
	if m := p.state.findMember(viewer); m != nil && (viewer != p.self || m == p.getOwnMember()) {
		scratch.seats = p.state.appendMemberSeats(scratch.seats[:0], m)
		v.LocalSeats = cloneIfChanged(&last.seats, scratch.seats)
	}
	scratch.peers, scratch.log = append(scratch.peers[:0], v.Peers...), p.appendReadableEntries(scratch.log[:0], viewer)
	for i := range scratch.peers {
		scratch.peers[i].IsLocal = scratch.peers[i].ID == viewer
	}
	v.Peers, v.Log = cloneIfChanged(&last.peers, scratch.peers), cloneIfChanged(&last.log, scratch.log)
	return v
}

// viewLists holds the lists that differ between the views of one frame, but rarely between frames.
type viewLists struct {
	seats []sim.Seat
	peers []PeerView
	log   []LogEntry
}

// cloneIfChanged returns an immutable copy of current, which is *last if that is equal.
func cloneIfChanged[T comparable](last *[]T, current []T) []T {
	if !slices.Equal(*last, current) {
		*last = append([]T(nil), current...)
	}
	return *last
}

func (p *peer) fillPeerViews(v *View, sequencerID lockstep.PeerID) {
	if p.now >= p.pings.expiresAt {
		p.pings = pingCache{expiresAt: p.now + time.Second, current: map[lockstep.PeerID]time.Duration{}, previous: p.pings.current}
	}
	for i := range p.state.Members {
		m := &p.state.Members[i]
		id := m.getID()
		peerStats := p.node.GetPeerStats(m.getPeerID())
		if _, displayed := p.pings.current[id]; !displayed && peerStats.IsReachable {
			p.pings.current[id] = applyPingHysteresis(p.pings.previous[id], peerStats.RoundTrip.Truncate(time.Millisecond))
		}
		pv := PeerView{ID: id, Spectator: m.Seating.IsWatching, Vote: m.Vote, IsSequencer: id == sequencerID, Link: Link{State: p.getLinkState(m, peerStats), Ping: p.pings.current[id]}}
		if len(m.Names) > 0 {
			pv.Name = m.getDisplayName()
		}
		v.Peers = append(v.Peers, pv)
		if peerStats.IsBlocking {
			v.BlockingPeers = append(v.BlockingPeers, m.getDisplayName())
		}
	}
}

func (p *peer) getLinkState(m *member, peerStats lockstep.PeerStats) LinkState {
	switch {
	case m.getPeerID() == p.self:
		return LinkGood
	case m.Disconnected:
		return LinkDisconnected
	case p.state.isOnServer() && !p.state.isServer(p.self) && !p.state.isServer(m.getPeerID()):
		return LinkGood // this peer has no link to m
	case peerStats.IsReachable && peerStats.IsLate:
		return LinkLate
	case peerStats.IsReachable:
		return LinkGood
	case peerStats.IsBlocking || p.hasNoConfirmedInput(m.getID()):
		return LinkUnresponsive
	}
	return LinkForwarded
}

// fillSeriesView adds the rotation, the standings and the queue. It must follow fillPeerViews.
func (s *replicatedState) fillSeriesView(v *View) {
	v.Rotation, v.Series = s.Rotation, s.Series
	for _, m := range s.listQueue() {
		v.Queue = append(v.Queue, m.getDisplayName())
		v.Peers[slices.IndexFunc(v.Peers, func(pv PeerView) bool { return pv.ID == m.getID() })].QueuePosition = len(v.Queue)
	}
	if !s.isBetweenRounds() {
		return
	}
	v.Candidates = s.listCandidates()
	for _, m := range s.listOutgoingMembers() {
		v.OutgoingNames = append(v.OutgoingNames, m.Names...)
	}
	if frames := s.getIntermissionFrames(); s.Dedicated && s.Setup.FrameLimit == 0 {
		v.NextRoundIn = time.Duration(frames-min(s.world.PhaseAge, frames)) * lockstep.FrameTime
	}
}

func (p *peer) fillSeatViews(v *View) {
	for i, t := range p.state.Seats {
		sv := SeatView{Name: t.Name, Color: t.Color, Team: t.Team, Bot: t.Bot, Ready: t.Bot, HasSubstitute: t.HasSubstitute, Peer: t.Peer}
		if index := slices.IndexFunc(v.Peers, func(pv PeerView) bool { return pv.ID == t.Peer }); index >= 0 {
			sv.Link, sv.Ready = v.Peers[index].Link, p.state.Members[index].Ready || p.state.Members[index].Headless
		} else if t.Name != "" && !t.Bot {
			sv.Link.State = LinkDisconnected
		}
		v.Seats[i] = sv
	}
}
