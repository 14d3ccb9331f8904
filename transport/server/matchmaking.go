package server

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"tanks/sim"
	"tanks/transport/joincode"
	"tanks/transport/lockstep"
	"tanks/transport/match"
)

const (
	maxListedRooms = 64
	// statusLifetime lets all visitors share one Status, so that its cost does not grow with their square.
	statusLifetime = time.Second / 2
)

// selectRoomLocked returns the room that request names, and opens it if necessary.
func (s *Server) selectRoomLocked(v *Visitor, request RoomRequest) (*hostedRoom, error) {
	switch {
	case request.NewRoom != nil:
		return s.openUnlistedRoomLocked(*request.NewRoom)
	case request.Code != "":
		// Only failures are charged, but an exhausted limit also hides a correct guess.
		limiter := s.codeLimiters.GetEntry(v.source.Addr())
		if limiter.Tokens() < 1 {
			return nil, ErrRateLimit
		}
		code := joincode.Parse(string(request.Code))
		r, err := s.findRoomLocked(func(r *hostedRoom) bool { return r.code != "" && r.code == code })
		if err != nil {
			limiter.Allow()
		}
		return r, err
	case request.ID != 0:
		return s.findRoomLocked(func(r *hostedRoom) bool {
			return r.id == request.ID && (r.isPublic() || v.reservation != nil && v.reservation.room == r)
		})
	}
	index := slices.IndexFunc(s.config.RoomTypes, func(t RoomType) bool { return request.Type == "" || t.Name == request.Type })
	if index < 0 {
		return nil, ErrUnknownRoom
	}
	return s.matchRoomLocked(&s.config.RoomTypes[index], request)
}

func (s *Server) findRoomLocked(isMatch func(*hostedRoom) bool) (*hostedRoom, error) {
	if index := slices.IndexFunc(s.rooms, isMatch); index >= 0 {
		return s.rooms[index], nil
	}
	return nil, ErrUnknownRoom
}

// matchRoomLocked prefers the fullest room with space, which keeps players together and lets
// the other rooms drain. Failing that it opens a room of roomType, and at that type's limit it
// returns the shortest queue.
func (s *Server) matchRoomLocked(roomType *RoomType, request RoomRequest) (*hostedRoom, error) {
	var candidates, roomsOfType []*hostedRoom
	for _, r := range s.rooms {
		if r.roomType == roomType {
			roomsOfType = append(roomsOfType, r)
		}
		// Any battle is one of the first type, or a versus round of another type that can be entered now.
		isEligible := r.roomType == roomType || request.Type == "" && r.isPublic() && !r.roomType.isCoop() && r.canSpawnNow()
		if isEligible && (request.Spectator && r.canAddSpectatorLocked() || !request.Spectator && r.hasFreeSeatLocked()) {
			candidates = append(candidates, r)
		}
	}
	switch {
	case len(candidates) > 0:
		getPriority := func(r *hostedRoom) int {
			if r.canSpawnNow() {
				return sim.MaxSeats + r.countSeatedLocked()
			}
			return r.countSeatedLocked()
		}
		return slices.MaxFunc(candidates, func(a, b *hostedRoom) int { return getPriority(a) - getPriority(b) }), nil
	case roomType.MaxRooms == 0 || len(roomsOfType) < roomType.MaxRooms:
		return s.openRoomLocked(roomType, "", roomType.buildSetup(0, rand.Uint64()))
	}
	return slices.MinFunc(roomsOfType, func(a, b *hostedRoom) int { return cmp.Compare(len(a.reservations), len(b.reservations)) }), nil
}

func (s *Server) openUnlistedRoomLocked(request UnlistedSetup) (*hostedRoom, error) {
	if countFunc(s.rooms, func(r *hostedRoom) bool { return !r.isPublic() }) >= s.config.MaxUnlistedRooms {
		return nil, ErrRoomLimit
	}
	setup := match.Setup{Mode: request.Mode, Difficulty: request.Difficulty, Stage: request.Stage, Seed: rand.Uint64()}
	if request.SkipsLobby {
		setup.AutoStartPlayerCount = 1
	}
	code := joincode.Generate()
	for slices.ContainsFunc(s.rooms, func(r *hostedRoom) bool { return r.code == code }) {
		code = joincode.Generate()
	}
	return s.openRoomLocked(nil, code, setup)
}

func (s *Server) getStatus() Status {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if time.Since(s.statusBuiltAt) < statusLifetime {
		return s.status
	}
	s.status, s.statusBuiltAt = Status{VisitorCount: len(s.visitorsByName)}, time.Now()
	for _, t := range s.config.RoomTypes {
		s.status.RoomTypes = append(s.status.RoomTypes, t.Name)
	}
	for _, r := range s.rooms {
		s.status.PlayerCount += r.countSeatedLocked()
		if r.isPublic() && len(s.status.Rooms) < maxListedRooms {
			s.status.Rooms = append(s.status.Rooms, r.buildInfoLocked())
		}
	}
	return s.status
}

func (r *hostedRoom) buildInfoLocked() RoomInfo {
	view := r.GetView()
	info := RoomInfo{ID: r.id, Type: r.roomType.Name, Mode: view.Setup.Mode, Level: view.Title, SeatCount: r.getSeatCount()}
	if view.Playing {
		info.RemainingTime = time.Duration(view.Confirmed.GetRemainingTime()) * lockstep.FrameTime
	}
	for _, res := range r.reservations {
		if res.hasSeat {
			info.Players = append(info.Players, res.name)
		} else if info.SpectatorCount++; res.isQueued {
			info.QueueLength++
		}
	}
	return info
}

func countFunc[T any](items []T, isCounted func(T) bool) (count int) {
	for _, item := range items {
		if isCounted(item) {
			count++
		}
	}
	return count
}
