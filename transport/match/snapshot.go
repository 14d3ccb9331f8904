package match

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"tanks/sim"
	"tanks/sim/sanitize"
	"tanks/transport/lockstep"
)

func (s *replicatedState) encode() []byte {
	out := snapshot{State: s}
	if s.Playing {
		out.World = encodeWorld(nil, &s.world)
	}
	return lockstep.Marshal(out)
}

func encodeWorld(buffer []byte, w *sim.World) []byte {
	buffer, _ = w.AppendBinary(buffer) // the error is there only to fit encoding.BinaryAppender
	return buffer
}

// decodeState decodes and validates an untrusted snapshot.
func decodeState(data []byte) (*replicatedState, error) {
	var in snapshot
	if err := lockstep.Unmarshal(data, &in); err != nil {
		return nil, fmt.Errorf("decode snapshot: %w", err)
	}
	s := in.State
	if s == nil {
		return nil, errors.New("invalid snapshot: State is missing")
	}
	if err := s.validate(); err != nil {
		return nil, fmt.Errorf("invalid snapshot: %w", err)
	}
	if s.Playing {
		if err := s.world.UnmarshalBinary(in.World); err != nil {
			return nil, fmt.Errorf("invalid snapshot: World: %w", err)
		}
	}
	return s, nil
}

// validate returns an error for the first field that no valid peer could have produced.
// Errors quote no name or chat text, so they are safe to log.
func (s *replicatedState) validate() error {
	switch {
	case len(s.Members) > MaxPeers:
		return fmt.Errorf("member count %d exceeds MaxPeers (%d)", len(s.Members), MaxPeers)
	case len(s.Departed) > maxDeparted:
		return fmt.Errorf("departed player count %d exceeds maxDeparted (%d)", len(s.Departed), maxDeparted)
	case len(s.Kicked) > maxKicked:
		return fmt.Errorf("kick record count %d exceeds maxKicked (%d)", len(s.Kicked), maxKicked)
	}
	return cmp.Or(
		wrapFieldError("Setup", s.Setup.Validate()),
		wrapFieldError("DedicatedState", s.DedicatedState.validate()),
		s.validateServerRoom(),
		wrapFieldError("Series", s.Series.validate()),
		wrapFieldError("Internet", s.Internet.validate()),
		validateText("Title", s.Title, sanitize.MaxChatLength),
		validateEach("Members", s.Members, (*member).validate),
		validateEach("Members", s.Members, s.validateProxy),
		validateEach("Departed", s.Departed, (*member).validate),
		validateEach("Seats", s.Seats[:], (*seat).validate),
		validateEach("Log", s.Log, (*logRecord).validate),
	)
}

// validateProxy also rules out cycles, on which deletePlayer would not terminate.
func (s *replicatedState) validateProxy(m *member) error {
	if proxy := s.findMember(m.Proxy); m.isClient() && (proxy == nil || proxy.isClient()) {
		return fmt.Errorf("proxy %x is not a peer of the match", m.Proxy)
	}
	if s.findMember(m.getID()) != m {
		return fmt.Errorf("ID %x is not unique", m.getID())
	}
	return nil
}

func (d *dedicatedState) validate() error {
	if d.OperatorSetup != nil {
		if err := d.OperatorSetup.Validate(); err != nil {
			return wrapFieldError("OperatorSetup", err)
		}
	}
	return validateText("SetupAuthor", d.SetupAuthor, sanitize.MaxNameLength)
}

func (m *member) validate() error {
	switch {
	case m.getID() == 0:
		return errors.New("peer ID is 0")
	case m.Vote > CandidateCount:
		return fmt.Errorf("vote %d is outside the range [0, %d]", m.Vote, CandidateCount)
	case m.Seating.Ticket != 0 && (!m.Seating.IsWatching || len(m.Names) == 0):
		return errors.New("a member in the queue is not a named watcher")
	}
	return m.joinParams.validate()
}

func (params *joinParams) validate() error {
	switch {
	case len(params.Names) > sim.MaxSeats:
		return fmt.Errorf("name count %d exceeds MaxSeats (%d)", len(params.Names), sim.MaxSeats)
	case slices.Contains(params.Names, ""):
		return errors.New("a name is empty")
	}
	validateName := func(name *string) error { return validateText("name", *name, sanitize.MaxNameLength) }
	return cmp.Or(params.Color.validate(), validateEach("Names", params.Names, validateName))
}

func (t *seat) validate() error {
	switch {
	case t.Team >= sim.Teams:
		return fmt.Errorf("team %d is outside the range [0, %d]", t.Team, sim.Teams-1)
	case t.HasSubstitute && (t.Bot || t.Name == ""):
		return errors.New("HasSubstitute is set on a seat that no player has reserved")
	}
	return cmp.Or(t.Color.validate(), validateText("Name", t.Name, sanitize.MaxNameLength))
}

func (c Color) validate() error {
	if c >= sim.MaxSeats {
		return fmt.Errorf("color %d is outside the range [0, %d]", c, sim.MaxSeats-1)
	}
	return nil
}

func (r *logRecord) validate() error {
	return cmp.Or(validateText("From", r.From, sanitize.MaxNameLength), validateText("Text", r.Text, sanitize.MaxChatLength))
}

func validateText(field, text string, maxRunes int) error {
	if !isSanitized(text, maxRunes) {
		return fmt.Errorf("%s is not a sanitized line of at most %d code points", field, maxRunes)
	}
	return nil
}

func validateEach[T any](field string, items []T, validate func(*T) error) error {
	for i := range items {
		if err := validate(&items[i]); err != nil {
			return fmt.Errorf("%s[%d]: %w", field, i, err)
		}
	}
	return nil
}

func wrapFieldError(field string, err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", field, err)
	}
	return nil
}
