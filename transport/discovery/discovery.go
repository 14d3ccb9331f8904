// Package discovery finds games on the local network with mDNS and DNS-SD.
//
// A host calls [Advertise]; a guest calls [Find] once, or [Browse] for a live list.
// Advertisements are neither secret nor authenticated. They reveal only whether a join code is
// required, and only a join authenticates the host.
package discovery

import (
	"cmp"
	"net/netip"
	"strconv"
	"strings"

	"tanks/sim"
	"tanks/sim/sanitize"
)

const serviceType = "_tanks._udp"

// MatchID identifies a match, and is unchanged by a takeover.
type MatchID uint64

// Info is the content of an advertisement.
type Info struct {
	MatchID     MatchID
	Name        string // of the host
	Mode        sim.Mode
	PlayerCount int
	SeatCount   int
	Open        bool // no join code is required
	Playing     bool // a round is in progress
}

// Game is a discovered match. Its Name is sanitized by [sanitize.CleanLine].
type Game struct {
	Info
	// Addrs holds at least one address. A multihomed host or a takeover in progress adds more.
	Addrs []netip.AddrPort
}

// maxNameLength keeps a name within a TXT entry's 255 bytes.
const maxNameLength = 32

// encodeText returns the TXT record of RFC 6763, section 6.
func (i Info) encodeText() []string {
	mode, _ := i.Mode.MarshalText() // an unknown mode is empty, which decodeText rejects
	entries := []string{
		"txtvers=1",
		"match=" + strconv.FormatUint(uint64(i.MatchID), 16),
		"name=" + sanitize.CleanLine(i.Name, maxNameLength),
		"mode=" + string(mode),
		"players=" + strconv.Itoa(i.PlayerCount),
		"seats=" + strconv.Itoa(i.SeatCount),
	}
	if i.Open {
		entries = append(entries, "open")
	}
	if i.Playing {
		entries = append(entries, "playing")
	}
	return entries
}

// decodeText reports false for a record that describes no game.
func decodeText(entries []string) (Info, bool) {
	values := make(map[string]string)
	for _, entry := range entries {
		key, value, _ := strings.Cut(entry, "=")
		values[key] = value
	}
	match, matchErr := strconv.ParseUint(values["match"], 16, 64)
	info := Info{MatchID: MatchID(match), Name: sanitize.CleanLine(values["name"], maxNameLength)}
	_, info.Open = values["open"]
	_, info.Playing = values["playing"]
	var playersErr, seatsErr error
	info.PlayerCount, playersErr = strconv.Atoi(values["players"])
	info.SeatCount, seatsErr = strconv.Atoi(values["seats"])
	modeErr := info.Mode.UnmarshalText([]byte(values["mode"]))
	return info, values["txtvers"] == "1" && cmp.Or(matchErr, playersErr, seatsErr, modeErr) == nil &&
		0 <= info.PlayerCount && info.PlayerCount <= info.SeatCount && info.SeatCount <= sim.MaxSeats
}
