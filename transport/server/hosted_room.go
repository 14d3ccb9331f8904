package server

import (
	"crypto/rand"
	"math/bits"
	"slices"
	"time"

	"tanks/sim"
	"tanks/transport"
	"tanks/transport/joincode"
	"tanks/transport/lockstep"
	"tanks/transport/match"
	"tanks/transport/room"
)

const (
	// maxSpectators leaves a member each for the server and the players.
	maxSpectators = match.MaxPeers - 1 - sim.MaxSeats
	// inboxLength holds several ticks of packets from a full room.
	inboxLength = 128
)

// hostedRoom is a room that the server hosts. It is open exactly while it has a reservation.
type hostedRoom struct {
	*room.Room
	server   *Server
	id       RoomID
	roomType *RoomType     // nil for an unlisted room
	code     joincode.Code // empty for a public room
	invite   room.Invite
	network  virtualNetwork
	tickSlot int

	reservations []*reservation // oldest first; guarded by server.mutex
}

func (s *Server) openRoomLocked(roomType *RoomType, code joincode.Code, setup match.Setup) (*hostedRoom, error) {
	r := &hostedRoom{server: s, id: s.lastRoomID + 1, roomType: roomType, code: code, invite: s.invite}
	r.network = virtualNetwork{inbox: make(chan transport.Packet, inboxLength), send: r.sendPacket}
	r.tickSlot = s.findFreeTickSlotLocked()
	rand.Read(r.network.fingerprint[:])
	r.invite.Code, r.invite.Kind = code, getRoomKind(code)
	config := room.Config{Logger: s.roomLogger.With("room", r.id), NewRecorder: func(func(string)) room.Recorder { return &roundTracker{room: r} }}
	config.UsesKernelTimer = s.config.UsesKernelTimer
	options := match.Options{RedrawLimiter: s.redrawLimiter, TickOrigin: s.openedAt.Add(-getTickOffset(r.tickSlot))}
	var err error
	if r.Room, err = room.HostOnServer(config, r.network, r.invite, r.invite.Kind, r.authorizeJoin, options, setup); err != nil {
		return nil, newArgumentError("%v", err)
	}
	s.lastRoomID, s.rooms = r.id, append(s.rooms, r)
	s.logger.Info("room opened", "room", r.id, "public", r.isPublic())
	s.tasks.Go(r.waitUntilClosed)
	return r, nil
}

func (s *Server) findFreeTickSlotLocked() int {
	isUsed := make([]bool, len(s.rooms)+1)
	for _, r := range s.rooms {
		if r.tickSlot < len(isUsed) {
			isUsed[r.tickSlot] = true
		}
	}
	return slices.Index(isUsed, false)
}

// getTickOffset spreads the slots over a frame as 0, 1/2, 1/4, 3/4 and so on. With random
// offsets, the ticks of several rooms would coincide in every frame, and delay keys by their sum.
func getTickOffset(slot int) time.Duration {
	return lockstep.FrameTime * time.Duration(bits.Reverse16(uint16(slot))) >> 16
}

func getRoomKind(code joincode.Code) match.Kind {
	if code == "" {
		return match.PublicRoom
	}
	return match.UnlistedRoom
}

// waitUntilClosed releases the room when its match ends. A failure of one match ends only its reservations.
func (r *hostedRoom) waitUntilClosed() {
	<-r.Done()
	s := r.server
	s.mutex.Lock()
	for len(r.reservations) > 0 {
		r.reservations[0].endReservationLocked()
	}
	s.mutex.Unlock()
	if err := r.Err(); err != nil {
		s.logger.Error("room failed", "room", r.id, "error", err)
	}
	s.logger.Info("room closed", "room", r.id)
}

func (r *hostedRoom) closeRoomLocked() {
	r.server.rooms = slices.DeleteFunc(r.server.rooms, func(other *hostedRoom) bool { return other == r })
	r.server.tasks.Go(r.Close)
}

func (r *hostedRoom) isPublic() bool { return r.roomType != nil }

func (r *hostedRoom) getSeatCount() int {
	if r.isPublic() {
		return r.roomType.SeatCount
	}
	return sim.MaxSeats
}

func (r *hostedRoom) countSeatedLocked() int {
	return countFunc(r.reservations, func(res *reservation) bool { return res.hasSeat })
}

func (r *hostedRoom) hasFreeSeatLocked() bool { return r.countSeatedLocked() < r.getSeatCount() }

func (r *hostedRoom) canAddSpectatorLocked() bool {
	return countFunc(r.reservations, func(res *reservation) bool { return res.isSpectator }) < maxSpectators
}

// canSpawnNow reports whether a new player would get a tank in the current round.
func (r *hostedRoom) canSpawnNow() bool {
	view := r.GetView()
	return view.Playing && (view.Confirmed.Phase == sim.Countdown || view.Confirmed.Phase == sim.Playing && view.Confirmed.Mode != sim.Survival)
}

// findReservation returns nil if no reservation matches.
func (r *hostedRoom) findReservation(isMatch func(*reservation) bool) *reservation {
	r.server.mutex.Lock()
	defer r.server.mutex.Unlock()
	if index := slices.IndexFunc(r.reservations, isMatch); index >= 0 {
		return r.reservations[index]
	}
	return nil
}

// authorizeJoin admits a peer only with the name and the role of its reservation.
func (r *hostedRoom) authorizeJoin(id lockstep.PeerID, names []string, isSpectator bool) (isMuted, isAllowed bool) {
	res := r.findReservation(func(res *reservation) bool { return match.GetPeerID(res.alias) == id })
	if res == nil {
		return false, false
	}
	return res.checkMuted(), slices.Equal(names, []string{res.name}) && isSpectator == res.isSpectator
}

func (r *hostedRoom) sendPacket(to transport.Fingerprint, data []byte) {
	if res := r.findReservation(func(res *reservation) bool { return res.alias == to }); res != nil && res.send != nil {
		res.send(data)
	}
}

// virtualNetwork is one match's share of an endpoint. It carries no addresses, and leaves
// connections and their authentication to the endpoint's owner.
type virtualNetwork struct {
	fingerprint transport.Fingerprint
	inbox       chan transport.Packet
	send        func(to transport.Fingerprint, data []byte)
}

func (n virtualNetwork) GetFingerprint() transport.Fingerprint      { return n.fingerprint }
func (n virtualNetwork) Send(to transport.Fingerprint, data []byte) { n.send(to, data) }
func (n virtualNetwork) GetReceiveChannel() <-chan transport.Packet { return n.inbox }
func (virtualNetwork) SetPeers([]transport.Peer)                    {}
func (virtualNetwork) AcceptWithCode(joincode.Code)                 {}

// deliverPacket drops the packet if the inbox is full.
func (n virtualNetwork) deliverPacket(from transport.Fingerprint, data []byte) {
	select {
	case n.inbox <- transport.Packet{From: from, Data: data}:
	default:
	}
}
