package server

import (
	"cmp"
	"time"

	"tanks/levels"
	"tanks/sim"
	"tanks/transport/joincode"
	"tanks/transport/match"
	"tanks/transport/server/store"
)

// Config is what the operator's file sets. Obtain one from [ParseConfig] or [LoadConfig].
type Config struct {
	Name, Welcome string
	// Hostname is how visitors reach the server, for invitations. It may be empty.
	Hostname string
	// AccessCode, unless empty, is required of every visitor.
	AccessCode joincode.Code
	AdminKeys  []store.Key

	MaxVisitors, MaxVisitorsPerAddress, MaxUnlistedRooms int
	// IdleSeatTimeout is how long a tank in a public room may go unsteered.
	IdleSeatTimeout time.Duration
	MaxReplayBytes  int64

	// UsesKernelTimer is the value for match.Options. The file does not set it.
	UsesKernelTimer bool

	// RoomTypes is not empty. Its first entry is opened for a visitor who asks for any battle.
	RoomTypes []RoomType
}

// RoomType describes the public rooms that the server opens on demand.
type RoomType struct {
	Name string
	// Modes and Levels each advance by one entry per round. Neither is empty.
	Modes     []sim.Mode
	Levels    []levels.Selection
	SeatCount int
	// MaxRooms is 0 for no limit.
	MaxRooms int
	// Setup has the fields that are equal in all rounds.
	Setup match.Setup
}

func (t *RoomType) isCoop() bool { return t.Modes[0] == sim.Coop }

// buildSetup returns the setup of a room's round roundIndex, counted from 0. Different seeds
// start the built-in arenas at different entries.
func (t *RoomType) buildSetup(roundIndex int, seed uint64) match.Setup {
	const stageCount = 5040 // below the highest stage, and divisible by most rotation lengths
	setup := t.Setup
	setup.Mode, setup.Level, setup.Seed = t.Modes[roundIndex%len(t.Modes)], t.Levels[roundIndex%len(t.Levels)], seed
	if !t.isCoop() {
		setup.Stage = 1 + (int(seed%arenaOffsetCount)+roundIndex)%stageCount
	}
	return setup
}

const arenaOffsetCount = 24

// configFile is the TOML form of a Config.
type configFile struct {
	Name       string   `toml:"name"`
	Welcome    string   `toml:"welcome"`
	Hostname   string   `toml:"hostname"`
	AccessCode *string  `toml:"access_code"`
	Admins     []string `toml:"admins"`
	Limits     struct {
		Visitors        int `toml:"visitors"`
		PerAddress      int `toml:"per_address"`
		UnlistedRooms   int `toml:"unlisted_rooms"`
		IdleSeconds     int `toml:"idle_seconds"`
		ReplayMegabytes int `toml:"replay_megabytes"`
	} `toml:"limits"`
	Rooms []roomTypeFile `toml:"rooms"`
}

type roomTypeFile struct {
	Name         string   `toml:"name"`
	Modes        []string `toml:"modes"`
	Levels       []string `toml:"levels"`
	Seats        *int     `toml:"seats"`
	FillTo       *int     `toml:"fill_to"`
	Skill        string   `toml:"skill"`
	Difficulty   string   `toml:"difficulty"`
	Drops        string   `toml:"drops"`
	ScoreLimit   int      `toml:"score_limit"`
	RoundSeconds *int     `toml:"round_seconds"`
	MaxRooms     int      `toml:"max_rooms"`
}

const (
	defaultFillCount    = 4
	defaultRoundSeconds = 180
)

func newDefaultConfigFile() (f configFile) {
	f.Name = "tanks"
	f.Limits.Visitors, f.Limits.PerAddress, f.Limits.UnlistedRooms = 400, 32, 100
	f.Limits.IdleSeconds, f.Limits.ReplayMegabytes = 60, 100
	return f
}

var defaultRoomTypes = []roomTypeFile{
	{Name: "Free for all", Modes: []string{"deathmatch", "hill"}},
	{Name: "Teams", Modes: []string{"teams", "ctf"}, FillTo: new(6)},
	{Name: "Survival", Modes: []string{"survival"}, FillTo: new(6)},
	{Name: "Co-op", Modes: []string{"coop"}, Seats: new(4), FillTo: new(2)},
}

func getOrDefault(value *int, defaultValue int) int { return *cmp.Or(value, &defaultValue) }
