package match

import (
	"cmp"
	"errors"
	"log/slog"
	"time"

	"golang.org/x/time/rate"

	"tanks/levels"
	"tanks/sim"
	"tanks/sim/bot"
	"tanks/sim/replay"
	"tanks/sim/sanitize"
	"tanks/transport"
	"tanks/transport/lockstep"
)

// Setup holds the match settings. It is part of the replicated state.
type Setup struct {
	Mode       sim.Mode            `cbor:"1,keyasint"`
	Level      levels.Selection    `cbor:"2,keyasint"`
	Stage      int                 `cbor:"3,keyasint"` // the first stage; 0 means 1
	Difficulty sim.Difficulty      `cbor:"4,keyasint"`
	ScoreLimit int                 `cbor:"5,keyasint"` // 0 is the mode's default
	TimeLimit  sim.Frame           `cbor:"6,keyasint"` // 0 is the mode's default
	BotCount   int                 `cbor:"7,keyasint"` // the maximum number of free seats that bots fill
	Skill      bot.Skill           `cbor:"8,keyasint"`
	Seed       uint64              `cbor:"9,keyasint"`
	Sync       lockstep.SyncPolicy `cbor:"10,keyasint"`
	Drops      sim.DropSet         `cbor:"13,keyasint,omitempty"`

	// Playlist, if not empty, is played in a cycle, and the match sets Mode from it.
	Playlist []PlaylistEntry `cbor:"70,keyasint,omitempty"`
	// WinTarget is the number of round wins that decide a series. See GetWinTarget.
	WinTarget int `cbor:"71,keyasint,omitempty"`
	// AllowsUnevenTeams stops bots from filling the smaller team and driving for absent players.
	AllowsUnevenTeams bool `cbor:"72,keyasint,omitempty"`

	// AutoStartPlayerCount starts the match when that many human players are seated, ready or
	// not. With 0, the leader or a unanimous ready vote starts it.
	AutoStartPlayerCount int `cbor:"11,keyasint"`
	// FrameLimit ends the session at this frame. 0 means no limit.
	FrameLimit sim.Frame `cbor:"12,keyasint"`
}

// Options holds one peer's local settings.
type Options struct {
	// Names holds one name per local player. A dedicated host has none.
	Names []string
	// Secret is the source of this peer's identity, which seats, leadership and kicks
	// follow. The zero value is replaced by a random one.
	Secret Secret
	// RunningPeers lists the fingerprints of this account's other live processes.
	// This peer never replaces one of them, even if it is unresponsive.
	RunningPeers []transport.Fingerprint
	// Spectator joins without a seat.
	Spectator bool
	// Queued makes a Spectator wait for a seat.
	Queued bool
	// Muted discards the chat of a server's client.
	Muted bool
	// Color is the preferred color of the first local player.
	Color Color
	// Internet is replicated from the host. It is ignored for a guest.
	Internet Internet
	// InputSource supplies the intents of the local players. If it is nil, bots control their
	// seats and are always ready.
	InputSource InputSource
	// RedrawLimiter bounds the views that hints cause. The sessions of a server share one. If it
	// is nil, the session calls NewRedrawLimiter.
	RedrawLimiter *rate.Limiter
	// Recorder, if not nil, receives every frame of the confirmed world.
	Recorder Recorder
	// Unthrottled runs a StartLocal session as fast as possible. With no Setup.FrameLimit, it
	// ends after the first round.
	Unthrottled bool
	// ReportDesync, if not nil, receives a report for each of the first maxDesyncReports
	// desyncs. It must not block.
	ReportDesync func(text string)
	// Notify, if not nil, receives notices for this peer alone. It must not block.
	Notify func(text string)
	// TickOrigin, unless zero, is a past time from which a host's ticks are whole frames apart.
	TickOrigin time.Time
	// UsesKernelTimer times the ticks with [rawio.NewKernelTimer], which ignores a test's virtual time.
	UsesKernelTimer bool
	// OnViewChange, if not nil, is called after each new View. It must not block.
	OnViewChange func()
	// Logger receives protocol events, rate-limited, and never a name, chat or a join code. If it is nil, they are discarded.
	Logger *slog.Logger
}

// InputSource returns the intent of Options.Names[player] in the predicted world w. It is
// called once per frame, on the session's goroutine.
type InputSource func(player int, w *sim.World, seat sim.Seat) sim.Intent

// Recorder observes the confirmed world. Its methods run on the session's goroutine, and must
// not block or retain their arguments.
type Recorder interface {
	// Snapshot is called when a round starts and when the world is restored.
	Snapshot(w *sim.World, title string)
	Names(names [sim.MaxSeats]string)
	Frame(in sim.Inputs, events []sim.Event, after *sim.World)
	// End is called when the match ends. A later Snapshot starts another.
	End(stats replay.Stats)
}

const (
	maxStage      = 9999
	maxScoreLimit = 9999
)

// Validate returns an error if a field of s is out of range or its first level cannot be built.
func (s Setup) Validate() error {
	switch {
	case s.Mode > sim.LastMode || s.Drops > sim.NoDrops || s.Difficulty > sim.Hard || s.Skill > bot.Hard || s.Sync > lockstep.Optimistic:
		return errors.New("unknown mode, drop set, difficulty, skill or sync policy")
	case s.BotCount < 0 || s.BotCount > sim.MaxSeats:
		return &RangeError{FieldBotCount, s.BotCount, sim.MaxSeats}
	case s.AutoStartPlayerCount < 0 || s.AutoStartPlayerCount > sim.MaxSeats:
		return &RangeError{FieldPlayerCount, s.AutoStartPlayerCount, sim.MaxSeats}
	case s.Stage < 0 || s.Stage > maxStage:
		return &RangeError{FieldStage, s.Stage, maxStage}
	case s.ScoreLimit < 0 || s.ScoreLimit > maxScoreLimit:
		return &RangeError{FieldScoreLimit, s.ScoreLimit, maxScoreLimit}
	case s.WinTarget < 0 || s.WinTarget > MaxWinTarget:
		return &RangeError{FieldWinTarget, s.WinTarget, MaxWinTarget}
	case len(s.Playlist) > 0:
		return s.validatePlaylist()
	}
	_, err := s.BuildFirstLevel()
	return err
}

// BuildFirstLevel returns the level that a match with this setup begins on.
func (s Setup) BuildFirstLevel() (sim.Level, error) {
	first := s.PlanRound(Rotation{})
	return first.Level.BuildLevel(first.Mode, first.Stage, first.Seed)
}

func (o *Options) getJoinParams() joinParams {
	params := joinParams{Spectator: o.Spectator, Queued: o.Queued, Color: o.Color % sim.MaxSeats, Headless: o.InputSource == nil}
	for _, name := range o.Names[:min(len(o.Names), sim.MaxSeats)] {
		params.Names = append(params.Names, cmp.Or(sanitize.CleanLine(name, sanitize.MaxNameLength), "player"))
	}
	return params
}

func (o *Options) postNotice(text string) {
	if o.Notify != nil {
		o.Notify(text)
	}
}
