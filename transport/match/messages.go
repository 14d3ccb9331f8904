package match

import (
	"tanks/sim"
	"tanks/transport"
	"tanks/transport/joincode"
	"tanks/transport/lockstep"
)

// directMessage carries the join protocol, the join code and team chat, outside lockstep's turns.
type directMessage struct {
	Request *joinRequest `cbor:"1,keyasint,omitempty"`
	Full    bool         `cbor:"2,keyasint,omitempty"`
	Kicked  bool         `cbor:"3,keyasint,omitempty"`
	// Challenge is the reply to a Request that is not signed for this match.
	Challenge *joinChallenge   `cbor:"4,keyasint,omitempty"`
	Code      *codeMessage     `cbor:"5,keyasint,omitempty"`
	TeamText  *teamTextMessage `cbor:"60,keyasint,omitempty"`
}

// joinRequest asks for admission. The member that receives it submits it in a commandAdmit.
type joinRequest struct {
	joinParams                 // flattened; keys 1 to 11 are reserved for it
	Address    transport.Peer  `cbor:"12,keyasint"`
	Replaces   lockstep.PeerID `cbor:"13,keyasint"` // the same player's PeerID before a restart
	Proof      identityProof   `cbor:"14,keyasint"`
}

// joinParams holds the properties that a peer declares in its join request.
type joinParams struct {
	Names     []string `cbor:"1,keyasint"`
	Spectator bool     `cbor:"2,keyasint"`
	Color     Color    `cbor:"3,keyasint"`
	Headless  bool     `cbor:"4,keyasint"`           // a bot controls its seats, so it is always ready
	Queued    bool     `cbor:"5,keyasint,omitempty"` // a Spectator who waits for a seat

	// Proxy is the peer that acts for this member if it is a client, and otherwise 0. See client.go.
	Proxy lockstep.PeerID `cbor:"11,keyasint,omitempty"`
}

// joinChallenge is what a peer must know of a match to sign a join request.
type joinChallenge struct {
	MatchID     lockstep.PeerID     `cbor:"1,keyasint"`
	JoinedCount lockstep.PeerNumber `cbor:"2,keyasint"`
	MemberIDs   []lockstep.PeerID   `cbor:"3,keyasint"`
}

// identityProof binds an identity to one DTLS fingerprint and one joinParams.
type identityProof struct {
	Identity identity `cbor:"1,keyasint"`
	// JoinedCount is replicatedState.JoinedCount at signing. A replayed proof cannot replace a
	// member admitted later.
	JoinedCount lockstep.PeerNumber `cbor:"2,keyasint"`
	// RunningIDs lists the members that are other live processes of the same account, and must not be replaced.
	RunningIDs []lockstep.PeerID `cbor:"3,keyasint,omitempty"`
	Signature  []byte            `cbor:"4,keyasint,omitempty"`
}

// codeMessage requests the code of Version if Code is empty, and otherwise supplies it.
type codeMessage struct {
	Version codeVersion   `cbor:"1,keyasint"`
	Code    joincode.Code `cbor:"2,keyasint,omitempty"`
}

// command is a request to change the replicated state. If its sender is authorized, it takes
// effect in the same turn on every peer.
type command struct {
	Kind commandKind `cbor:"1,keyasint"`
	// Enabled is the flag of a Kind that has one. The constants below give its meaning.
	Enabled bool            `cbor:"2,keyasint,omitempty"`
	Text    string          `cbor:"3,keyasint,omitempty"`
	Seat    sim.Seat        `cbor:"4,keyasint,omitempty"`
	Team    sim.Team        `cbor:"5,keyasint,omitempty"`
	Color   Color           `cbor:"6,keyasint,omitempty"`
	Peer    lockstep.PeerID `cbor:"7,keyasint,omitempty"`
	Setup   *Setup          `cbor:"8,keyasint,omitempty"`
	Join    *joinRequest    `cbor:"9,keyasint,omitempty"`
	// Client, if set, is the sender's client on whose behalf the command is submitted.
	Client lockstep.PeerID `cbor:"10,keyasint,omitempty"`
	// TextID replaces the Text of a team message. See team_chat.go.
	TextID textID `cbor:"60,keyasint,omitempty"`
	Vote   Vote   `cbor:"70,keyasint,omitempty"`
}

type commandKind uint8

const (
	commandAdmit commandKind = iota
	commandQuit
	commandChat // Enabled: only to the sender's team
	commandSetReady
	commandSetTeam
	commandSetColor
	commandSetPaused
	commandReportTakeover
	commandReportDesync // Enabled: also log a notice
	commandSetWatching
	commandVote

	// The remaining commands require the leader.
	commandConfigure
	commandStartRound
	commandReturnToLobby
	commandRestartRound
	commandShuffleTeams
	commandKick // Enabled: also replace the join code, which is all that it does if Peer is 0
)

// These commands require a server. In its commandAdmit, Enabled mutes the new member.
const (
	commandRemove commandKind = 64 + iota
	commandSetMuted
	commandSetNextSetup
)

// snapshot is the wire form of a replicatedState.
type snapshot struct {
	State *replicatedState `cbor:"1,keyasint"`
	World []byte           `cbor:"2,keyasint"` // none in the lobby
}

// historyEntry is the encoded world just before Frame.
type historyEntry struct {
	Frame lockstep.Frame `cbor:"1,keyasint"`
	World []byte         `cbor:"2,keyasint"`
}
