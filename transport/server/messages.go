package server

import (
	"context"
	"time"

	"tanks/sim"
	"tanks/transport/joincode"
	"tanks/transport/match"
	"tanks/transport/room"
	"tanks/transport/server/store"
)

// Lobby is one visitor's access to a server. A [Visitor] implements it inside the server's
// process, and a [Client] over DTLS. Its methods are safe for concurrent use.
type Lobby interface {
	// GetProfile returns the profile as of the login.
	GetProfile() Profile
	// Call runs one request.
	Call(context.Context, Request) (Response, error)
	// EnterRoom leaves the current room, if any, and enters another. The server sets
	// options.Names and options.Spectator. Closing the result leaves the room.
	EnterRoom(ctx context.Context, request RoomRequest, options match.Options) (*room.Room, error)
	// GetEventChannel returns the events, for one reader.
	GetEventChannel() <-chan Event
	// GetContext returns a context that ends with the visit. Its cause says why.
	GetContext() context.Context
	Close()
}

// Profile describes a visitor and the server to that visitor.
type Profile struct {
	ServerName string `cbor:"1,keyasint"`
	Welcome    string `cbor:"2,keyasint"`
	Name       string `cbor:"3,keyasint"`
	// Key is empty if the visitor presented none.
	Key store.Key `cbor:"4,keyasint"`
	// Guest says why the visitor has no account. It is zero if there is one.
	Guest   GuestReason `cbor:"5,keyasint"`
	IsAdmin bool        `cbor:"6,keyasint"`
	// Settings is the text of the last RequestSaveSettings.
	Settings string `cbor:"7,keyasint"`
}

// GuestReason is why a visitor is unrated, and nothing is stored for them.
type GuestReason uint8

const (
	GuestWithoutKey GuestReason = iota + 1
	GuestKeyInUse
	GuestDatabaseFailed
)

// Request is a query or a change that does not involve a room.
type Request struct {
	Kind RequestKind `cbor:"1,keyasint"`
	Text string      `cbor:"2,keyasint,omitempty"`
}

type RequestKind uint8

const (
	RequestStatus       RequestKind = iota // returns Status
	RequestLeaderboard                     // returns Leaders and Statistics
	RequestStatistics                      // returns Statistics
	RequestRename                          // Text is the name; returns it as sanitized
	RequestSaveSettings                    // Text is the settings
	RequestAdminCommand                    // Text is a command line; returns its output
)

// Response has the fields that the RequestKind names.
type Response struct {
	Text       string         `cbor:"1,keyasint,omitempty"`
	Status     Status         `cbor:"2,keyasint,omitzero"`
	Leaders    []store.Totals `cbor:"3,keyasint,omitempty"`
	Statistics Statistics     `cbor:"4,keyasint,omitzero"`
}

// Status is shared between visitors, and must not be modified.
type Status struct {
	VisitorCount int      `cbor:"1,keyasint"`
	PlayerCount  int      `cbor:"2,keyasint"`
	RoomTypes    []string `cbor:"3,keyasint"`
	// Rooms holds the oldest maxListedRooms public rooms.
	Rooms []RoomInfo `cbor:"4,keyasint"`
}

// RoomID numbers a server's rooms from 1.
type RoomID uint32

// RoomInfo is one entry of the room list.
type RoomInfo struct {
	ID             RoomID        `cbor:"1,keyasint"`
	Type           string        `cbor:"2,keyasint"`
	Mode           sim.Mode      `cbor:"3,keyasint"`
	Level          string        `cbor:"4,keyasint"`
	Players        []string      `cbor:"5,keyasint"`
	SeatCount      int           `cbor:"6,keyasint"`
	SpectatorCount int           `cbor:"7,keyasint"` // including the queue
	QueueLength    int           `cbor:"8,keyasint"`
	RemainingTime  time.Duration `cbor:"9,keyasint"` // 0 in co-op
}

// Statistics is empty for a guest.
type Statistics struct {
	Totals     store.Totals      `cbor:"1,keyasint"`
	PastRounds []store.PastRound `cbor:"2,keyasint"`
	Campaigns  []store.Campaign  `cbor:"3,keyasint"`
}

// RoomRequest selects a room by the first of NewRoom, Code, ID and Type that is set. The zero
// value asks for any battle. A player who finds no free seat joins the room's queue as a spectator.
type RoomRequest struct {
	// NewRoom opens an unlisted room.
	NewRoom   *UnlistedSetup `cbor:"1,keyasint,omitempty"`
	Code      joincode.Code  `cbor:"2,keyasint,omitempty"`
	ID        RoomID         `cbor:"3,keyasint,omitempty"`
	Type      string         `cbor:"4,keyasint,omitempty"`
	Spectator bool           `cbor:"5,keyasint,omitempty"`
}

// UnlistedSetup is the initial setup of an unlisted room, whose leader can change it in the lobby.
type UnlistedSetup struct {
	Mode       sim.Mode       `cbor:"1,keyasint"`
	Difficulty sim.Difficulty `cbor:"2,keyasint"`
	Stage      int            `cbor:"3,keyasint"`
	SkipsLobby bool           `cbor:"4,keyasint"`
}

// Event is a message that the server sends unasked.
type Event struct {
	// Notice is text to show.
	Notice string `cbor:"1,keyasint,omitempty"`
	// SeatOffer asks a queued visitor to enter this room again, which has reserved a seat.
	SeatOffer RoomID `cbor:"2,keyasint,omitempty"`
	// IsEviction means that the visitor has been removed from its room, and Notice says why.
	IsEviction bool `cbor:"3,keyasint,omitempty"`
}
