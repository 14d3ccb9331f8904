package sim

// Direction is one of the four orientations of a tank or shot.
type Direction uint8

const (
	Up Direction = iota
	Right
	Down
	Left
)

// Move is a tank's movement command for one frame.
type Move uint8

const (
	// Stay neither turns nor moves the tank.
	Stay       Move = 0
	firstDrive Move = 1
	firstFace  Move = 5
	moveCount  Move = 9
)

// Drive turns the tank toward d and moves it.
func Drive(d Direction) Move { return firstDrive + Move(d) }

// Face turns the tank toward d without moving it.
func Face(d Direction) Move { return firstFace + Move(d) }

// Direction returns the direction toward which m turns the tank, if any.
func (m Move) Direction() (d Direction, turns bool) {
	return Direction((m - firstDrive) % 4), m >= firstDrive && m < moveCount
}

// IsDriving reports whether m moves the tank.
func (m Move) IsDriving() bool { return m >= firstDrive && m < firstFace }

// Intent is a player's or bot's command for one frame.
type Intent struct {
	Move Move
	Fire bool
}

// ShotNumber is a sequence number of a seat's trigger pulls, wrapping in [1, 15]. Every input
// repeats the latest number and the world stores the last one applied, so a pull whose input was
// lost is applied later, exactly once. Zero means no information.
type ShotNumber uint8

const (
	// FirstShotNumber is a seat's number before its first pull.
	FirstShotNumber ShotNumber = 1

	shotNumberCount = 15
	// maxShotLead is the window that distinguishes newer numbers from older ones.
	maxShotLead = shotNumberCount / 2
)

// Next returns the number after n.
func (n ShotNumber) Next() ShotNumber { return n%shotNumberCount + 1 }

// MeasureLead returns how many pulls n is ahead of last, or 0 if it is equal or older.
func (n ShotNumber) MeasureLead(last ShotNumber) int {
	lead := (int(n) - int(last) + shotNumberCount) % shotNumberCount
	if n == 0 || lead > maxShotLead {
		return 0
	}
	return lead
}

// Input encodes one seat's Move and ShotNumber for one frame. Every byte is a valid Input; zero is
// the empty input, used when none was received.
type Input uint8

// Inputs holds every seat's input for one frame.
type Inputs [MaxSeats]Input

func (in Input) Move() Move       { return Move(in & 15) }
func (in Input) Shot() ShotNumber { return ShotNumber(in >> 4) }

// Trigger numbers one seat's shots. The zero value is ready to use.
type Trigger struct {
	latest       ShotNumber
	pendingPulls int // pulls queued while maxShotLead numbers are unconfirmed
}

// Input encodes intent. confirmed is the seat's Player.Shot in the confirmed world.
func (t *Trigger) Input(intent Intent, confirmed ShotNumber) Input {
	lead := t.latest.MeasureLead(confirmed)
	if lead == 0 {
		t.latest = confirmed
	}
	if intent.Fire {
		t.pendingPulls = min(t.pendingPulls+1, maxShotLead)
	}
	if t.pendingPulls > 0 && lead < maxShotLead {
		t.latest, t.pendingPulls = t.latest.Next(), t.pendingPulls-1
	}
	return Input(intent.Move) | Input(t.latest)<<4
}

// Event is an external state change, applied at the start of a frame.
type Event struct {
	Kind EventKind
	Seat Seat
	Team Team // for Join
}

type EventKind uint8

const (
	Join   EventKind = iota // a new player takes the seat, with no score
	Leave                   // the tank leaves the field; the score stays
	Return                  // the player who left has reconnected
	Pause
	Resume
)
