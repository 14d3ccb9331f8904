package terminal

import "time"

// Diagnostics holds the results of probing a terminal.
type Diagnostics struct {
	Capabilities     Capabilities // before SetDisplayOverrides
	Width, Height    int
	Term             string
	IsKnownTerm      bool
	IsLegacy         bool // a console or a serial terminal
	HasNoColorEnv    bool // NO_COLOR is set
	IsUTF8           bool
	HasKittyKeyboard bool // supports the kitty keyboard protocol, and so key releases
	RepliesToQueries bool // required for flow control
	RoundTripTime    time.Duration
}

// ProbeTerminal waits up to timeout for replies to the setup queries, and returns the results.
func (s *Screen) ProbeTerminal(timeout time.Duration) Diagnostics {
	select {
	case <-s.allAckedSignal:
	case <-s.closed:
	case <-time.After(timeout):
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.detectedProfile
	return Diagnostics{
		Capabilities: p.Capabilities, Width: s.size.x, Height: s.size.y,
		Term: p.term, IsKnownTerm: p.isKnownTerm, IsLegacy: p.isLegacy, HasNoColorEnv: p.hasNoColorEnv, IsUTF8: p.isUTF8,
		HasKittyKeyboard: p.hasKittyKeyboard, RepliesToQueries: s.flow.hasReceivedAck, RoundTripTime: s.flow.roundTripTime,
	}
}
