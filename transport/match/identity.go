package match

import (
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"tanks/sim"
	"tanks/transport"
	"tanks/transport/lockstep"
)

// Secret is a user's long-term key material. It never leaves the process.
type Secret [32]byte

// GenerateSecret returns a random Secret.
func GenerateSecret() (secret Secret) {
	rand.Read(secret[:])
	return secret
}

// Derive returns a Secret for label. Without s, results for different labels cannot be linked.
func (s Secret) Derive(label []byte) Secret {
	mac := hmac.New(sha256.New, s[:])
	mac.Write(label)
	return Secret(mac.Sum(nil))
}

// identity is the public key of one user account in one match. Every member can
// read it in the replicated state, so only a signature proves ownership.
type identity [ed25519.PublicKeySize]byte

func (s *replicatedState) getJoinChallenge() joinChallenge {
	challenge := joinChallenge{MatchID: s.MatchID, JoinedCount: s.JoinedCount}
	for i := range s.Members {
		challenge.MemberIDs = append(challenge.MemberIDs, s.Members[i].getID())
	}
	return challenge
}

// signJoinRequest returns the request with which the peer at fingerprint enters the match of challenge.
// proxy is 0 unless the request is for a client.
func (o *Options) signJoinRequest(fingerprint transport.Fingerprint, proxy lockstep.PeerID, challenge joinChallenge) joinRequest {
	seed := o.Secret.Derive(binary.BigEndian.AppendUint64([]byte("tanks match identity"), uint64(challenge.MatchID)))
	privateKey := ed25519.NewKeyFromSeed(seed[:])
	request := joinRequest{joinParams: o.getJoinParams(), Address: transport.Peer{Fingerprint: fingerprint}}
	request.Proxy = proxy
	request.Proof = identityProof{Identity: identity(privateKey.Public().(ed25519.PublicKey)), JoinedCount: challenge.JoinedCount}
	for _, running := range o.RunningPeers {
		if id := toPeerID(running); slices.Contains(challenge.MemberIDs, id) {
			request.Proof.RunningIDs = append(request.Proof.RunningIDs, id)
		}
	}
	request.Proof.Signature = ed25519.Sign(privateKey, request.encodeSignedFields(challenge.MatchID))
	return request
}

// encodeSignedFields omits the fields that the admitting member fills in: the network address and Replaces.
func (j *joinRequest) encodeSignedFields(matchID lockstep.PeerID) []byte {
	signed := joinRequest{joinParams: j.joinParams, Address: transport.Peer{Fingerprint: j.Address.Fingerprint}, Proof: j.Proof}
	signed.Proof.Signature = nil
	return slices.Concat([]byte("tanks join request"), lockstep.Marshal(matchID), lockstep.Marshal(signed))
}

// isAuthentic reports whether request is well formed and signed for this match. Only the first
// host may have no name.
func (s *replicatedState) isAuthentic(request *joinRequest) bool {
	id := toPeerID(request.Address.Fingerprint)
	return id != 0 && request.validate() == nil && (len(request.Names) > 0 || id == s.MatchID) &&
		ed25519.Verify(request.Proof.Identity[:], request.encodeSignedFields(s.MatchID), request.Proof.Signature)
}

// getOwnMember returns nil unless this peer is a member with the players that it requested.
// Any member can sign an admission for this fingerprint with a key of its own, or serve a false snapshot.
func (sm *stateMachine) getOwnMember() *member {
	m := sm.state.findMember(sm.self)
	if m == nil || m.isClient() || !sm.options.matchesMember(m, sm.identity) {
		return nil
	}
	return m
}

// matchesMember reports whether m has the identity account and the players that o requested.
func (o *Options) matchesMember(m *member, account identity) bool {
	return m.Identity == account && m.Spectator == o.Spectator && len(m.Names) == min(len(o.Names), sim.MaxSeats)
}
