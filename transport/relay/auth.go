package relay

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"net/netip"
	"time"

	"golang.org/x/crypto/argon2"
)

// PasswordKey is derived from a server's password. The zero key means no password.
type PasswordKey [32]byte

// DerivePasswordKey is slow by design: an eavesdropper can test guesses against
// a proof or a [Token] offline. The salt is constant because the server stores nothing.
func DerivePasswordKey(password string) PasswordKey {
	if password == "" {
		return PasswordKey{}
	}
	const passCount, memoryKiB, threadCount = 2, 19 << 10, 1
	return PasswordKey(argon2.IDKey([]byte(password), []byte("tanks relay password"), passCount, memoryKiB, threadCount, uint32(len(PasswordKey{}))))
}

func computeMAC(key [32]byte, label string, number uint64, data []byte) mac {
	hash := hmac.New(sha256.New, key[:])
	hash.Write(binary.BigEndian.AppendUint64([]byte(label), number))
	hash.Write(data)
	return mac(hash.Sum(nil))
}

func (m mac) isEqual(other mac) bool { return hmac.Equal(m[:], other[:]) }

// computeProof binds the password to a cookie, so a replay fails from any other address.
func (k PasswordKey) computeProof(session sessionID, cookie mac) mac {
	return computeMAC(k, "proof", uint64(session), cookie[:])
}

func (k PasswordKey) signTicket(room RoomNumber, nonce [16]byte) Ticket {
	tag := computeMAC(k, "token", uint64(room), nonce[:])
	return Ticket{room, Token(append(nonce[:], tag[:]...))}
}

func (k PasswordKey) verifyTicket(t Ticket) bool {
	return t.Room != 0 && k.signTicket(t.Room, [16]byte(t.Token[:])).isEqual(t)
}

func (t Ticket) isEqual(other Ticket) bool {
	return t.Room == other.Room && hmac.Equal(t.Token[:], other.Token[:])
}

// cookiePeriod is the minimum lifetime of a cookie, and half of the maximum.
const cookiePeriod = time.Minute

// cookieSecret issues stateless proofs that a client receives at its source address.
type cookieSecret [32]byte

func (s cookieSecret) computeCookie(now time.Time, addr netip.AddrPort) mac {
	return computeMAC(s, "cookie", uint64(now.Truncate(cookiePeriod).Unix()), addr.AppendTo(nil))
}

func (s cookieSecret) verifyCookie(now time.Time, addr netip.AddrPort, cookie mac) bool {
	return cookie.isEqual(s.computeCookie(now, addr)) || cookie.isEqual(s.computeCookie(now.Add(-cookiePeriod), addr))
}
