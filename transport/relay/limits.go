package relay

import (
	"net/netip"
	"time"

	"golang.org/x/time/rate"
)

const (
	// DefaultMaxRooms applies if ServerConfig.MaxRooms is zero.
	DefaultMaxRooms = 1000

	maxMembersPerRoom   = 32
	maxNewcomersPerRoom = 8
	// A source is an IPv4 address or an IPv6 /64.
	maxRoomsPerSource    = 4
	maxSessionsPerSource = 32
	maxSources           = 1 << 16

	memberPacketsPerSecond   = 1000
	memberBytesPerSecond     = 256_000
	newcomerPacketsPerSecond = 50
	newcomerBytesPerSecond   = 32_000

	// A failure is an unknown room, a wrong password or an invalid token.
	failuresPerSecond = 1
	failureBurst      = 5

	sessionTimeout   = 30 * time.Second
	newcomerLifetime = 15 * time.Second
	emptyRoomTimeout = 2 * time.Minute
	// reclaimPeriod is how long after its start a server answers statusBusy for
	// an unknown room, whose members may not have noticed the restart yet.
	reclaimPeriod = refreshInterval + time.Second
)

// TrafficLimiter bounds a sender's packets and bytes, with a burst of one second.
type TrafficLimiter struct{ packets, bytes *rate.Limiter }

func newTrafficLimiter(packetsPerSecond, bytesPerSecond int) TrafficLimiter {
	return TrafficLimiter{
		rate.NewLimiter(rate.Limit(packetsPerSecond), packetsPerSecond),
		rate.NewLimiter(rate.Limit(bytesPerSecond), bytesPerSecond),
	}
}

// NewMemberLimiter returns the limiter for the traffic of one member.
func NewMemberLimiter() TrafficLimiter {
	return newTrafficLimiter(memberPacketsPerSecond, memberBytesPerSecond)
}

// AllowPacket reports whether a packet of size bytes is within the limits, and counts it.
func (l TrafficLimiter) AllowPacket(now time.Time, size int) bool {
	return l.packets.AllowN(now, 1) && l.bytes.AllowN(now, size)
}

// source is the usage of one IPv4 address or IPv6 /64 that has passed a challenge.
type source struct {
	sessionCount int
	rooms        []*room // oldest first
	failures     *rate.Limiter
}

func (s *source) isIdle(now time.Time) bool {
	return s.sessionCount == 0 && len(s.rooms) == 0 && s.failures.TokensAt(now) >= failureBurst
}

// getSource returns nil if addr is a new source and maxSources is reached.
func (s *Server) getSource(addr netip.Addr) *source {
	prefix, _ := addr.Prefix(min(addr.BitLen(), 64)) // the length is always in range
	if s.sources[prefix] == nil && len(s.sources) < maxSources {
		s.sources[prefix] = &source{failures: rate.NewLimiter(failuresPerSecond, failureBurst)}
	}
	return s.sources[prefix]
}
