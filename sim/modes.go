package sim

// Mode selects the objective of a round.
type Mode uint8

const (
	Coop Mode = iota
	Deathmatch
	TeamBattle
	CaptureTheFlag
	Survival // one life in a shrinking Zone
	Hill     // points for holding a moving Zone

	LastMode = Hill
)

// HasTeams reports whether two teams play against each other in m.
func (m Mode) HasTeams() bool { return m == TeamBattle || m == CaptureTheFlag }

// IsFreeForAll reports whether every player opposes every other in m. All such modes use a level
// built for Deathmatch.
func (m Mode) IsFreeForAll() bool { return m == Deathmatch || m == Survival || m == Hill }

// HasLives reports whether a player needs a life to spawn in m.
func (m Mode) HasLives() bool { return m == Coop || m == Survival }

// HasScoreLimit reports whether Round.ScoreLimit applies to m.
func (m Mode) HasScoreLimit() bool { return !m.HasLives() }

// IsEliminated reports whether seat s has a player who cannot spawn again in this round.
func (w *World) IsEliminated(s Seat) bool {
	return s < MaxSeats && w.isStarted() && w.Mode.HasLives() && w.Players[s].Seated && w.Players[s].Lives == 0
}
