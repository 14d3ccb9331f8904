package server

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"tanks/transport"
	"tanks/transport/match"
)

// seatOfferTimeout is how long a seat stays reserved for the head of the queue.
const seatOfferTimeout = 10 * time.Second

// absenceTimeout is how long a reservation outlives its peer's membership. It exceeds the time to join.
const absenceTimeout = 2 * match.SnapshotTimeout

// reservation is one visitor's claim to a seat, or to watch, in one room. The reservations, not the match, decide who has a seat,
// so that a seat is taken from the moment of matchmaking.
type reservation struct {
	visitor     *Visitor
	room        *hostedRoom
	name        string
	isSpectator bool
	// alias stands for the visitor's DTLS fingerprint in the match. It is random, so that other
	// members learn nothing from it and a returning visitor is a new peer.
	alias transport.Fingerprint
	send  func(data []byte) // nil unless the visitor is a peer
	ended chan struct{}
	// released is closed once the match is certain to remove the member before it admits another.
	released chan struct{}

	// presentAt is when the match last had the peer as a connected member. Only its link's goroutine uses it.
	presentAt time.Time

	// Guarded by server.mutex:
	hasSeat   bool // also set on a spectator who has been offered one
	isQueued  bool
	isMuted   bool
	muteTimer *time.Timer // nil unless a mute has an end
}

// beginReservation ends v's current reservation, and begins one in the room that request selects.
func (v *Visitor) beginReservation(ctx context.Context, request RoomRequest, send func([]byte)) (*reservation, error) {
	if err := v.limiter.Wait(ctx); err != nil {
		return nil, err
	}
	v.isActive.Store(true)
	next, previous, err := v.replaceReservation(request, send)
	if err == nil && previous != nil {
		<-previous.released
	}
	return next, err
}

func (v *Visitor) replaceReservation(request RoomRequest, send func([]byte)) (next, previous *reservation, err error) {
	s := v.server
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err := context.Cause(v.ctx); err != nil {
		return nil, nil, err
	}
	r, err := s.selectRoomLocked(v, request)
	if err != nil {
		return nil, nil, err
	}
	previous = v.reservation
	next = &reservation{visitor: v, room: r, name: v.account.Name, send: send, presentAt: time.Now(), ended: make(chan struct{}), released: make(chan struct{})}
	isSameRoom := previous != nil && previous.room == r
	next.hasSeat = !request.Spectator && (r.hasFreeSeatLocked() || isSameRoom && previous.hasSeat)
	next.isSpectator, next.isQueued = !next.hasSeat, !next.hasSeat && !request.Spectator
	if next.isSpectator && !r.canAddSpectatorLocked() {
		return nil, nil, ErrRoomFull
	}
	rand.Read(next.alias[:])
	r.reservations = append(r.reservations, next) // first, so that ending previous neither closes r nor offers the seat
	if previous != nil {
		previous.endReservationLocked()
	}
	v.reservation, s.statusBuiltAt = next, time.Time{}
	next.updateMuteLocked()
	if next.isQueued {
		v.postNotice("The room is full. You are number %d in the queue.", countFunc(r.reservations, func(other *reservation) bool { return other.isQueued }))
	}
	return next, previous, nil
}

func (res *reservation) hasEnded() bool {
	select {
	case <-res.ended:
		return true
	default:
		return false
	}
}

// endIfAbsent ends the reservation of a peer that keeps its link alive but takes no part in the match.
// It has no tank, so the idle timeout would never free its seat.
func (res *reservation) endIfAbsent() {
	id := match.GetPeerID(res.alias)
	if slices.ContainsFunc(res.room.GetView().Peers, func(p match.PeerView) bool { return p.ID == id && p.Link.State != match.LinkDisconnected }) {
		res.presentAt = time.Now()
	} else if time.Since(res.presentAt) >= absenceTimeout {
		res.endReservation()
	}
}

func (res *reservation) checkMuted() bool {
	res.room.server.mutex.Lock()
	defer res.room.server.mutex.Unlock()
	return res.isMuted
}

func (res *reservation) endReservation() {
	res.room.server.mutex.Lock()
	defer res.room.server.mutex.Unlock()
	res.endReservationLocked()
}

// endReservationLocked is idempotent. It passes a seat to the queue, and closes the room if it is empty.
func (res *reservation) endReservationLocked() {
	if res.visitor.reservation != res {
		return
	}
	r := res.room
	res.visitor.reservation, r.server.statusBuiltAt = nil, time.Time{}
	r.reservations = slices.DeleteFunc(r.reservations, func(other *reservation) bool { return other == res })
	close(res.ended)
	if res.muteTimer != nil {
		res.muteTimer.Stop()
	}
	if res.send != nil {
		r.RemoveMember(match.GetPeerID(res.alias))
		close(res.released)
	}
	queue := slices.DeleteFunc(slices.Clone(r.reservations), func(other *reservation) bool { return !other.isQueued })
	switch {
	case len(r.reservations) == 0:
		r.closeRoomLocked()
	case len(queue) > 0 && r.hasFreeSeatLocked():
		queue[0].offerSeatLocked()
		for index, waiting := range queue[1:] {
			waiting.visitor.postNotice("You are now number %d in the queue.", index+1)
		}
	}
}

func (res *reservation) offerSeatLocked() {
	res.isQueued, res.hasSeat = false, true
	res.visitor.postEvent(Event{SeatOffer: res.room.id})
	time.AfterFunc(seatOfferTimeout, res.endReservation) // accepting the offer ends this reservation first
}
