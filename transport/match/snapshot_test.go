package match

import (
	"strings"
	"testing"

	"tanks/sim"
)

func TestInvalidSnapshotErrorNamesTheField(t *testing.T) {
	type state = replicatedState
	for expected, corrupt := range map[string]func(*state){
		"member count 25":                 func(s *state) { s.Members = make([]member, MaxPeers+1) },
		"departed player count 25":        func(s *state) { s.Departed = make([]member, maxDeparted+1) },
		"kick record count 129":           func(s *state) { s.Kicked = make([]kickRecord, maxKicked+1) },
		"Setup: ":                         func(s *state) { s.Setup.BotCount = -1 },
		"DedicatedState: OperatorSetup: ": func(s *state) { s.DedicatedState.OperatorSetup = &Setup{Stage: -1} },
		"DedicatedState: SetupAuthor":     func(s *state) { s.DedicatedState.SetupAuthor = "\x1b" },
		"Title":                           func(s *state) { s.Title = "\x1b" },
		"Members[0]: name count 9":        func(s *state) { s.Members[0].Names = make([]string, sim.MaxSeats+1) },
		"Members[0]: a name is":           func(s *state) { s.Members[0].Names = []string{""} },
		"Members[0]: Names[1]":            func(s *state) { s.Members[0].Names = []string{"a", "\x1b"} },
		"Members[0]: color 8":             func(s *state) { s.Members[0].Color = sim.MaxSeats },
		"Departed[0]: peer ID":            func(s *state) { s.Departed = make([]member, 1) },
		"Seats[1]: team 2":                func(s *state) { s.Seats[1].Team = sim.Teams },
		"Seats[2]: color 8":               func(s *state) { s.Seats[2].Color = sim.MaxSeats },
		"Seats[3]: Name":                  func(s *state) { s.Seats[3].Name = "\x1b" },
		"Log[0]: From":                    func(s *state) { s.Log = []logRecord{{From: "\x1b"}} },
		"Log[0]: Text":                    func(s *state) { s.Log = []logRecord{{Text: "\x1b"}} },
		"Members[0]: vote 4":              func(s *state) { s.Members[0].Vote = CandidateCount + 1 },
		"Members[0]: a member in":         func(s *state) { s.Members[0].Seating.Ticket = 1 },
		"Seats[7]: HasSubstitute":         func(s *state) { s.Seats[7].HasSubstitute = true },
		"Series: Standings[0]":            func(s *state) { s.Series.Standings = []Standing{{Name: "\x1b"}} },
		"Series: standing count":          func(s *state) { s.Series.Standings = make([]Standing, maxStandings+1) },
		"Setup: WinTarget":                func(s *state) { s.Setup.WinTarget = -1 },
		"Setup: a playlist cannot":        func(s *state) { s.Setup.Playlist = []PlaylistEntry{{}} },
		"Setup: playlist entry 1":         func(s *state) { s.Setup = Setup{Mode: sim.Hill, Playlist: []PlaylistEntry{{Mode: sim.LastMode + 1}}} },
		"Setup: playlist entry 2": func(s *state) {
			s.Setup = Setup{Mode: sim.Hill, Playlist: []PlaylistEntry{{sim.Hill, ""}, {sim.Hill, "none"}}}
		},
	} {
		s := newHost(toFingerprint(1), newNamedOptions("p"), Setup{}).state
		corrupt(s)
		if _, err := decodeState(s.encode()); err == nil || !strings.Contains(err.Error(), "invalid snapshot: "+expected) {
			t.Errorf("decodeState returned %v, expected an error with %q", err, expected)
		}
	}
}
