package match

import (
	"errors"
	"fmt"
)

// The reasons for which a session cannot start, or ends early.
var (
	ErrFull            = errors.New("the match has no capacity for this player")
	ErrSpectatorLimit  = errors.New("the match has no capacity for this spectator")
	ErrKicked          = errors.New("the leader has kicked this member")
	ErrForgedAdmission = errors.New("this member was admitted with an identity or names that it did not request")
	ErrSnapshotTimeout = fmt.Errorf("authenticated, but no snapshot received within %v", SnapshotTimeout)
	// ErrProxyClosed ends a client's session when the session to which it is attached ends early.
	ErrProxyClosed = errors.New("the proxy's session has ended")
)

// SetupField names a numeric field of [Setup].
type SetupField string

const (
	FieldBotCount    SetupField = "BotCount"
	FieldPlayerCount SetupField = "AutoStartPlayerCount"
	FieldStage       SetupField = "Stage"
	FieldScoreLimit  SetupField = "ScoreLimit"
	FieldWinTarget   SetupField = "WinTarget"
)

// RangeError is a field of a [Setup] that is negative or exceeds Max.
type RangeError struct {
	Field      SetupField
	Value, Max int
}

func (e *RangeError) Error() string {
	return fmt.Sprintf("%s %d is outside the range [0, %d]", e.Field, e.Value, e.Max)
}

func getCapacityError(isSpectator bool) error {
	if isSpectator {
		return ErrSpectatorLimit
	}
	return ErrFull
}
