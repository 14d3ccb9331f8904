package match

import (
	"net/netip"
	"time"

	"tanks/sim"
	"tanks/sim/replay"
	"tanks/transport/joincode"
	"tanks/transport/lockstep"
	"tanks/transport/pathmux"
)

// View is an immutable copy of everything that a UI displays.
type View struct {
	MatchID    lockstep.PeerID // the PeerID of the first host; unchanged by a takeover
	Code       joincode.Code   // the current join code; empty in an open game
	Kind       Kind
	Setup      Setup
	Internet   Internet
	Playing    bool   // false in the lobby
	Round      int    // rounds started in this session
	Title      string // of the level in play
	Seats      [sim.MaxSeats]SeatView
	Peers      []PeerView // in order of first admission, including spectators
	LocalSeats []sim.Seat // the seat of each of Options.Names; empty for a spectator
	Log        []LogEntry // the chat and notices that were addressed to this peer, oldest first

	Rotation Rotation // of the current round, or in the lobby of the next; see Setup.PlanRound
	Series   Series
	Queue    []string // the names of the members who wait for a seat, first in line first
	// These are set between rounds.
	Candidates    []Candidate   // the possible next rounds; there is a vote if there are several
	Highlight     *Highlight    // the last kill or score of the round, or nil
	OutgoingNames []string      // the players who give their seats to the queue
	NextRoundIn   time.Duration // 0 unless a dedicated host starts the next round by itself

	IsLeader    bool // this peer may call Configure, StartRound, Kick and ReturnToLobby
	LeaderName  string
	IsSequencer bool // this peer commits the turns, and so advertises the match
	// BlockingPeers names the peers that have delayed the next turn noticeably.
	BlockingPeers []string
	// PauseRemaining is the time until a pause ends by itself, or 0 if it has no cap.
	PauseRemaining time.Duration

	// Confirmed has executed only committed turns, so scores and deaths come from it.
	// Predicted continues to the frame issued at PredictedAt. Both are nil in the lobby.
	Confirmed, Predicted *sim.World
	PredictedAt          time.Time
	issuedFrame          lockstep.Frame
	predictedInputs      sim.Inputs // of the frame after issuedFrame
	// These hold Confirmed and Predicted.
	confirmedWorld, predictedWorld *pooledWorld

	NetworkStats lockstep.NetworkStats
	Stats        Stats
}

// PredictNextFrame writes the frame after Predicted to next, assuming intents for the local
// players. A renderer interpolates between the two.
func (v *View) PredictNextFrame(next *sim.World, intents ...sim.Intent) {
	*next = *v.Predicted
	next.Step(v.applyIntents(intents))
}

// GetNextFrame is PredictNextFrame, except that it may return an immutable world in place of
// scratch, which the screens of this process compute only once.
func (v *View) GetNextFrame(scratch *sim.World, intents ...sim.Intent) *sim.World {
	if v.applyIntents(intents) == v.predictedInputs {
		return v.predictedWorld.getNextFrame(v.predictedInputs)
	}
	v.PredictNextFrame(scratch, intents...)
	return scratch
}

// applyIntents returns the inputs of the frame after Predicted, with intents for the local players.
func (v *View) applyIntents(intents []sim.Intent) sim.Inputs {
	in := v.predictedInputs
	for i, seat := range v.LocalSeats[:min(len(v.LocalSeats), len(intents))] {
		in[seat] = new(sim.Trigger).Input(intents[i], v.Predicted.Players[seat].Shot)
	}
	return in
}

// Color indexes the UI's palette of sim.MaxSeats colors. It is unique among the seats.
type Color uint8

type SeatView struct {
	Name          string // empty if the seat is free
	Color         Color
	Team          sim.Team
	Bot           bool
	Ready         bool
	HasSubstitute bool            // a bot drives for the absent player
	Peer          lockstep.PeerID // for Kick
	Link          Link
}

type PeerView struct {
	ID            lockstep.PeerID
	Name          string // empty for a dedicated host
	Spectator     bool   // has no seat now
	QueuePosition int    // from 1; 0 unless it waits for a seat
	Vote          Vote
	IsLocal       bool
	IsSequencer   bool
	Link          Link
	Addr          netip.AddrPort // of its direct path; zero if it has none
}

// Link describes this peer's connection to another.
type Link struct {
	State LinkState
	Ping  time.Duration
	Path  pathmux.PathKind // NoPath for a local or disconnected player
}

type LinkState uint8

const (
	LinkGood      LinkState = iota
	LinkLate                // reachable, but its inputs miss their turns
	LinkForwarded           // its inputs arrive only through other peers
	LinkUnresponsive
	LinkDisconnected // timed out or left; the seat stays reserved
)

// LogEntry is one chat message or notice.
type LogEntry struct {
	Sequence int    `cbor:"1,keyasint"` // increases with each entry, so a UI can detect new ones
	From     string `cbor:"2,keyasint"` // empty for a notice
	TeamOnly bool   `cbor:"3,keyasint"`
	Text     string `cbor:"4,keyasint"`
}

// Stats holds the stall, pause and late-input statistics of this peer.
type Stats struct {
	Started    bool      // this peer has run a frame after a countdown
	FirstFrame sim.Frame // 0, or the frame at which it joined a running match
	replay.Stats
}
