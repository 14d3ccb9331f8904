package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"net/netip"

	"tanks/sim"
	"tanks/sim/replay"
	"tanks/transport/joincode"
)

// The JSON lines that --headless prints.
type (
	listeningEvent struct {
		Event       string         `json:"event"`
		Address     string         `json:"address"`
		Code        joincode.Code  `json:"code"`
		SSH         string         `json:"ssh,omitempty"`
		Fingerprint string         `json:"fingerprint,omitempty"`
		Room        string         `json:"room,omitempty"`
		Public      netip.AddrPort `json:"public,omitzero"`
		IPv6        netip.AddrPort `json:"ipv6,omitzero"`
	}
	serverListeningEvent struct {
		Event       string         `json:"event"`
		Address     string         `json:"address"`
		SSH         netip.AddrPort `json:"ssh,omitzero"`
		Fingerprint string         `json:"fingerprint,omitempty"`
		Metrics     string         `json:"metrics,omitempty"`
	}
	gameEvent struct {
		Event       string   `json:"event"`
		Name        string   `json:"name"`
		Address     string   `json:"address"`
		Mode        sim.Mode `json:"mode"`
		PlayerCount int      `json:"players"`
		SeatCount   int      `json:"seats"`
		Open        bool     `json:"open"`
		Playing     bool     `json:"playing"`
	}
	joinedEvent struct {
		Event string `json:"event"`
	}
	startEvent struct {
		Event string    `json:"event"`
		Seat  *sim.Seat `json:"seat"` // null for a spectator or a dedicated host
		Frame sim.Frame `json:"frame"`
	}
	endEvent struct {
		Event          string    `json:"event"`
		Frame          sim.Frame `json:"frame"`
		Hash           string    `json:"hash"`
		Kills          uint32    `json:"kills"`
		Desyncs        int       `json:"desyncs"`
		StalledFrames  int       `json:"stalled_frames"`
		LongestStallMS int64     `json:"longest_stall_ms"`
		LongestPauseMS int64     `json:"longest_pause_ms"`
		LateInputs     int       `json:"late_inputs"`
	}
	linkEvent struct {
		Event string `json:"event"`
		Name  string `json:"name"`
		Path  string `json:"path"`
	}
)

func newEndEvent(w *sim.World, stats replay.Stats) endEvent {
	return endEvent{
		Event: "end", Frame: w.Frame, Hash: fmt.Sprintf("%016x", w.Hash()), Kills: w.Kills,
		Desyncs: stats.Desyncs, StalledFrames: stats.StalledFrames, LateInputs: stats.LateInputs,
		LongestStallMS: stats.LongestStall.Milliseconds(), LongestPauseMS: stats.LongestPause.Milliseconds(),
	}
}

func printEvent[E listeningEvent | serverListeningEvent | gameEvent | joinedEvent | startEvent | endEvent | linkEvent](out io.Writer, event E) error {
	return json.NewEncoder(out).Encode(event)
}
