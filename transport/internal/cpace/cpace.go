// Package cpace implements the password-authenticated key exchange CPACE-RISTR255-SHA512
// of draft-irtf-cfrg-cpace, in its initiator-responder form. A party without the
// password can test one guess per exchange, and learns nothing else.
package cpace

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha512"
	"encoding/binary"
	"slices"

	"github.com/gtank/ristretto255"
)

const domain = "CPaceRistretto255"

// Exchange is one party's state in one key exchange.
type Exchange struct {
	sessionID []byte
	secret    *ristretto255.Scalar
	Share     []byte // the public value for the other party
}

// Party is one party's contribution to the transcript.
type Party struct{ Share, AssociatedData []byte }

// NewExchange starts an exchange. channel and session are the draft's CI and sid.
func NewExchange(password, channel, session []byte) Exchange {
	return newExchangeWithSecret(password, channel, session, generateScalar())
}

func newExchangeWithSecret(password, channel, session []byte, secret *ristretto255.Scalar) Exchange {
	// The padding fills the first hash block, which holds the password.
	padding := make([]byte, max(0, sha512.BlockSize-1-len(concatLengthPrefixed([]byte(domain), password))))
	seed := sha512.Sum512(concatLengthPrefixed([]byte(domain), password, padding, channel, session))
	generator := ristretto255.NewElement().FromUniformBytes(seed[:])
	return Exchange{session, secret, ristretto255.NewElement().ScalarMult(secret, generator).Encode(nil)}
}

func generateScalar() *ristretto255.Scalar {
	var uniform [64]byte
	rand.Read(uniform[:])
	return ristretto255.NewScalar().FromUniformBytes(uniform[:])
}

// DeriveSessionKey returns a key that is equal for both parties if their passwords are equal.
// It returns false if remoteShare is invalid.
func (c Exchange) DeriveSessionKey(remoteShare []byte, initiator, responder Party) ([]byte, bool) {
	point := ristretto255.NewElement()
	if point.Decode(remoteShare) != nil {
		return nil, false
	}
	shared := ristretto255.NewElement().ScalarMult(c.secret, point)
	if shared.Equal(ristretto255.NewElement().Zero()) == 1 {
		return nil, false
	}
	key := sha512.Sum512(concatLengthPrefixed([]byte(domain+"_ISK"), c.sessionID, shared.Encode(nil),
		initiator.Share, initiator.AssociatedData, responder.Share, responder.AssociatedData))
	return key[:], true
}

// ComputeProof returns the MAC with which party confirms that it holds sessionKey.
func (c Exchange) ComputeProof(sessionKey []byte, party Party) []byte {
	macKey := sha512.Sum512(slices.Concat([]byte("CPaceMac"), c.sessionID, sessionKey))
	mac := hmac.New(sha512.New, macKey[:])
	mac.Write(concatLengthPrefixed(party.Share, party.AssociatedData))
	return mac.Sum(nil)
}

// concatLengthPrefixed is the draft's lv_cat.
func concatLengthPrefixed(fields ...[]byte) []byte {
	var out []byte
	for _, field := range fields {
		out = append(binary.AppendUvarint(out, uint64(len(field))), field...)
	}
	return out
}
