package transport

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"hash/maphash"
	"net/netip"

	"github.com/pion/dtls/v2/pkg/protocol"
	"github.com/pion/dtls/v2/pkg/protocol/alert"
	"github.com/pion/dtls/v2/pkg/protocol/handshake"
	"golang.org/x/time/rate"

	"tanks/transport/internal/dtlsfilter"
	"tanks/transport/internal/ratelimit"
)

// The token bucket for new handshakes, per second and in a burst. The burst exceeds the peer
// count of a full match.
const (
	handshakeRate  = 30
	handshakeBurst = 64
)

// handshakeLimiter rate-limits inbound handshakes. pion allocates goroutines and a key pair
// for a ClientHello before it validates the source address, so a flood would exhaust the CPU,
// and a single limit would also reject legitimate clients.
//
// When the global bucket is empty, the limiter replies with a stateless cookie. A client that
// echoes it receives an alert, retries, and is then charged to the bucket of its own source.
// Endpoint.mu guards the limiter.
type handshakeLimiter struct {
	cookieSecret   [32]byte
	global         *rate.Limiter
	perSource      *ratelimit.PerSource[*rate.Limiter]
	validatedAddrs [256]netip.AddrPort // indexed by hash; a collision costs another cookie exchange
	seed           maphash.Seed
}

func newHandshakeLimiter() *handshakeLimiter {
	newLimiter := func() *rate.Limiter { return rate.NewLimiter(handshakeRate, handshakeBurst) }
	l := &handshakeLimiter{global: newLimiter(), perSource: ratelimit.NewPerSource(newLimiter), seed: maphash.MakeSeed()}
	rand.Read(l.cookieSecret[:])
	return l
}

// allowHandshake reports whether a ClientHello that matches no connection may create one.
// Otherwise it may return a reply, which is shorter than the ClientHello to prevent
// amplification.
func (l *handshakeLimiter) allowHandshake(kind dtlsfilter.DatagramKind, hello dtlsfilter.ClientHello, from netip.AddrPort) (ok bool, reply []byte) {
	validatedAddr := &l.validatedAddrs[maphash.Comparable(l.seed, from)%uint64(len(l.validatedAddrs))]
	switch {
	case kind == dtlsfilter.KindCookieHello:
		if hmac.Equal(hello.Cookie, l.computeCookie(from)) {
			*validatedAddr = from
		}
		// Any other cookie belongs to an evicted handshake.
		return false, hello.EncodeReply(&alert.Alert{Level: alert.Fatal, Description: alert.HandshakeFailure})
	case *validatedAddr == from:
		return l.perSource.GetEntry(from.Addr()).Allow(), nil
	case l.global.Allow():
		return true, nil
	}
	return false, hello.EncodeReply(&handshake.Handshake{
		Message: &handshake.MessageHelloVerifyRequest{Version: protocol.Version1_2, Cookie: l.computeCookie(from)},
	})
}

func (l *handshakeLimiter) computeCookie(from netip.AddrPort) []byte {
	mac := hmac.New(sha256.New, l.cookieSecret[:])
	mac.Write(from.AppendTo(nil))
	return mac.Sum(nil)[:16]
}
