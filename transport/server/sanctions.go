package server

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"tanks/transport/server/store"
)

type sanctionKey struct {
	kind    store.SanctionKind
	subject string
}

// loadSanctions reads all sanctions into memory, where they hold even while the database fails.
func (s *Server) loadSanctions() error {
	sanctions, err := s.store.ListSanctions(context.Background(), time.Now())
	s.sanctions = map[sanctionKey]store.Sanction{}
	for _, n := range sanctions {
		s.sanctions[sanctionKey{n.Kind, n.Subject}] = n
	}
	return err
}

// findSanctionLocked returns the sanction of kind that applies to v. That of an address applies
// only to guests and new keys: dropping a key does not evade it, and players with an older
// account behind the same NAT are unaffected.
func (s *Server) findSanctionLocked(kind store.SanctionKind, v *Visitor) (store.Sanction, bool) {
	if v.profile.IsAdmin {
		return store.Sanction{}, false
	}
	if n, ok := s.sanctions[sanctionKey{kind, string(v.profile.Key)}]; ok && !n.IsExpired(time.Now()) {
		return n, true
	}
	n, ok := s.sanctions[sanctionKey{kind, v.source.String()}]
	return n, ok && !n.IsExpired(time.Now()) && (v.registeredAt == 0 || v.registeredAt >= n.CreatedAt)
}

// enforceSanctions applies the current sanctions to the connected visitors.
func (s *Server) enforceSanctions() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	maps.DeleteFunc(s.sanctions, func(_ sanctionKey, n store.Sanction) bool { return n.IsExpired(time.Now()) })
	for _, v := range s.visitorsByName {
		if ban, isBanned := s.findSanctionLocked(store.Ban, v); isBanned {
			v.endVisitLocked(&Error{ErrBanned, describeSanction(ban)})
		} else if v.reservation != nil {
			v.reservation.updateMuteLocked()
		}
	}
}

// updateMuteLocked passes a change of the visitor's mute to the room, now and when the mute expires.
func (res *reservation) updateMuteLocked() {
	s := res.room.server
	mute, isMuted := s.findSanctionLocked(store.Mute, res.visitor)
	if isMuted != res.isMuted {
		res.isMuted = isMuted
		res.room.SetMuted(res.name, isMuted)
	}
	if res.muteTimer != nil {
		res.muteTimer.Stop()
	}
	if isMuted && mute.ExpiresAt != 0 {
		res.muteTimer = time.AfterFunc(time.Until(time.Unix(mute.ExpiresAt, 0)), s.enforceSanctions)
	}
}

// addSanctions takes effect even if it returns ErrDatabase.
func (s *Server) addSanctions(ctx context.Context, sanctions []store.Sanction) error {
	s.mutex.Lock()
	for _, n := range sanctions {
		s.sanctions[sanctionKey{n.Kind, n.Subject}] = n
	}
	s.mutex.Unlock()
	s.enforceSanctions()
	return s.reportWrite("save sanctions", s.store.SaveSanctions(ctx, sanctions))
}

// removeSanctions takes effect even if it returns ErrDatabase.
func (s *Server) removeSanctions(ctx context.Context, sanctions []store.Sanction) error {
	s.mutex.Lock()
	for _, n := range sanctions {
		delete(s.sanctions, sanctionKey{n.Kind, n.Subject})
	}
	s.mutex.Unlock()
	s.enforceSanctions()
	return s.reportWrite("delete sanctions", s.store.DeleteSanctions(ctx, sanctions))
}

// listSanctions returns the sanctions in force, oldest first.
func (s *Server) listSanctions() []store.Sanction {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	sanctions := slices.DeleteFunc(slices.Collect(maps.Values(s.sanctions)), func(n store.Sanction) bool { return n.IsExpired(time.Now()) })
	slices.SortFunc(sanctions, func(a, b store.Sanction) int {
		return cmp.Or(cmp.Compare(a.CreatedAt, b.CreatedAt), strings.Compare(a.Subject, b.Subject))
	})
	return sanctions
}

// describeSanction returns its end and its reason, either of which may be absent.
func describeSanction(n store.Sanction) string {
	if n.ExpiresAt == 0 {
		return n.Reason
	}
	return strings.TrimSpace(n.Reason + " (until " + time.Unix(n.ExpiresAt, 0).UTC().Format("2006-01-02 15:04 MST") + ")")
}
