package server

import (
	"errors"
	"io"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"tanks/transport/match"
	"tanks/transport/relay"
	"tanks/transport/server/store"
)

func TestKeyKeepsItsNameAndSettings(t *testing.T) {
	runOnBothTransports(t, "", func(s *testServer, connect func(string) Lobby) {
		settings := strings.Repeat("bell = false\n", 300)
		ada := connect("ada")
		s.callLobby(ada, RequestRename, " Ada\x1b L ")
		s.callLobby(ada, RequestSaveSettings, settings)
		s.restartServer()
		s.requireEnd(ada, ErrShutdown)
		for _, keyLabel := range []string{"", "another key"} {
			impostor := requireValue(s.Connect(s.Context(), s.makeIdentity("ADAL", keyLabel)))
			if _, err := impostor.Call(s.Context(), Request{RequestRename, "ada l"}); !errors.Is(err, ErrNameTaken) || !strings.HasPrefix(impostor.profile.Name, "ADAL-") {
				s.Errorf("impostor is called %q and renaming returned %v, expected a suffix and ErrNameTaken", impostor.profile.Name, err)
			}
		}
		if p := connect("ada").GetProfile(); p.Name != "Ada L" || p.Settings != settings || p.Guest != 0 {
			s.Errorf("name = %q and Guest = %v, expected the stored account", p.Name, p.Guest)
		}
		if p := connect("ada").GetProfile(); p.Guest != GuestKeyInUse || p.Name == "Ada L" {
			s.Errorf("second visit: name = %q and Guest = %v, expected a guest", p.Name, p.Guest)
		}
	})
}

func TestReservedNamesAreReplaced(t *testing.T) {
	runServerTest(t, "", func(s *testServer) {
		for _, name := range []string{"", "Bot-3", "the server", "12", "10.0.0.1", "::1", "\u3164", "\u2800", "\u0430dmin", "ADM1N", "b\u043et-3", "Announcement"} {
			if v := requireValue(s.Connect(s.Context(), s.makeIdentity(name, ""))); !strings.HasPrefix(v.profile.Name, "guest") {
				s.Errorf("name %q became %q, expected guest", name, v.profile.Name)
			}
		}
	})
}

func TestHintIsNewOncePerKey(t *testing.T) {
	runServerTest(t, "", func(s *testServer) {
		for _, expected := range []bool{true, false} {
			v := s.connectVisitor("ada")
			if isNew := v.MarkHintSeen(s.Context(), store.KeyDelayHint); isNew != expected {
				s.Errorf("MarkHintSeen = %v, expected %v", isNew, expected)
			}
			v.Close()
		}
	})
}

func TestLimitsRefuseAllButAdmins(t *testing.T) {
	runServerTest(t, "[limits]\nvisitors = 3\nper_address = 2\n", func(s *testServer) {
		shared := s.makeIdentity("nat", "")
		first := requireValue(s.Connect(s.Context(), shared))
		requireValue(s.Connect(s.Context(), shared))
		s.requireRefusal(shared, ErrAddressLimit)
		s.connectVisitor("third")
		s.requireRefusal(s.makeIdentity("fourth", ""), ErrServerFull)
		if _, err := s.dialWithConfig(s.makeClientConfig("installed")); !errors.Is(err, ErrServerFull) {
			s.Errorf("Dial returned %v, expected ErrServerFull", err)
		}
		s.connectVisitor("admin").Close()
		var err error
		for loginCount := 0; err == nil && loginCount < 100; loginCount++ {
			first.Close()
			first, err = s.Connect(s.Context(), shared)
		}
		if err != ErrRateLimit {
			s.Errorf("repeated logins returned %v, expected ErrRateLimit", err)
		}
	})
}

func TestIdleVisitorIsDisconnected(t *testing.T) {
	runServerTest(t, "", func(s *testServer) {
		idle, active := s.connectVisitor("idle"), s.connectVisitor("active")
		for range 3 {
			s.callLobby(active, RequestStatistics, "")
			time.Sleep(visitorIdleTimeout / 2)
		}
		if s.requireEnd(idle, ErrIdle); active.ctx.Err() != nil {
			s.Error("the active visitor was disconnected")
		}
	})
}

func TestBanSurvivesARestartAndADroppedKey(t *testing.T) {
	runServerTest(t, "", func(s *testServer) {
		troll, neighbor := s.makeIdentity("troll", "troll"), s.makeIdentity("neighbor", "neighbor")
		neighbor.Addr = troll.Addr
		bystander, banned := requireValue(s.Connect(s.Context(), neighbor)), requireValue(s.Connect(s.Context(), troll))
		time.Sleep(time.Second)
		s.runAsAdmin("ban TROLL 7d spam")
		if s.requireEnd(banned, ErrBanned); bystander.ctx.Err() != nil {
			s.Error("a registered player at the same address was disconnected")
		}
		s.restartServer()
		requireValue(s.Connect(s.Context(), neighbor))
		s.requireRefusal(s.makeIdentity("troll", "troll"), ErrBanned)
		for _, keyLabel := range []string{"", "new key"} {
			evader := s.makeIdentity("angel", keyLabel)
			evader.Addr = troll.Addr
			s.requireRefusal(evader, ErrBanned)
		}
		if output := s.runAsAdmin("unban troll"); strings.Count(output, "removed ban") != 2 {
			s.Errorf("unban printed %q, expected the key and the address", output)
		}
		s.restartServer()
		requireValue(s.Connect(s.Context(), troll))
	})
}

func TestAdminCommandsReachBothTransports(t *testing.T) {
	runOnBothTransports(t, "", func(s *testServer, connect func(string) Lobby) {
		troll, reader := connect("troll"), connect("reader")
		spoken, heard := s.enterIdle(troll, RoomRequest{}), s.enterIdle(reader, RoomRequest{})
		isHeard := func(text string) bool {
			spoken.SendChat(text, false)
			time.Sleep(2 * time.Second)
			return slices.ContainsFunc(heard.GetView().Log, func(e match.LogEntry) bool { return e.Text == text })
		}
		s.runAsAdmin("mute troll 15s")
		if time.Sleep(time.Second); isHeard("muted") {
			s.Error("a muted player was heard")
		}
		if spoken = s.enterIdle(troll, RoomRequest{ID: 1}); isHeard("entered again") {
			s.Error("entering again ended the mute")
		}
		if time.Sleep(12 * time.Second); !isHeard("expired") {
			s.Error("the mute did not expire")
		}
		s.runAsAdmin("announce Back in five")
		s.waitForEvent(reader, "Back in five")
		if list := s.runAsAdmin("list"); !strings.Contains(list, "1       troll   room 1") {
			s.Errorf("list printed\n%s", list)
		}
		s.runAsAdmin("kick 1 be nice")
		s.requireEnd(troll, ErrKicked)
		s.waitUntil("the member to leave", func() bool { return isDone(spoken) && len(heard.GetView().Peers) == 2 })
		if _, err := reader.Call(s.Context(), Request{RequestAdminCommand, "list"}); !errors.Is(err, ErrNotAdmin) {
			s.Errorf("a player's command returned %v, expected ErrNotAdmin", err)
		}
	})
}

func TestInvalidAdminCommandsChangeNothing(t *testing.T) {
	runServerTest(t, "", func(s *testServer) {
		ada := s.connectVisitor("ada")
		s.connectVisitor("admin")
		for _, line := range []string{"ban", "ban nobody", "ban ada 7", "ban ada 1y", "ban ada 0d", "unban ada", "kick 99", "shutdown", "ban 2", "ban 0.0.0.0/0"} {
			if _, err := s.RunAdminCommand(s.Context(), s.makeIdentity("admin", "admin"), line); !errors.Is(err, ErrInvalidArgument) {
				s.Errorf("%q returned %v, expected ErrInvalidArgument", line, err)
			}
		}
		if len(s.listSanctions()) > 0 || ada.ctx.Err() != nil {
			s.Error("an invalid command took effect")
		}
	})
}

func (s *testServer) getHTTPBody(path string) string {
	recorder := httptest.NewRecorder()
	NewMetricsHandler(s.Server, func() relay.Stats { return relay.Stats{} }).ServeHTTP(recorder, httptest.NewRequest("GET", path, nil))
	return string(requireValue(io.ReadAll(recorder.Body)))
}

func TestFailedDatabaseCostsOnlyTheStatistics(t *testing.T) {
	runServerTest(t, duelConfig, func(s *testServer) {
		r := s.enterAsBot(s.connectVisitor("ada"), RoomRequest{})
		if health := s.getHTTPBody("/healthz"); health != "ok\n" {
			s.Errorf("health = %q, expected ok", health)
		}
		s.store.Close()
		late := s.connectVisitor("late")
		s.enterAsBot(late, RoomRequest{})
		s.waitUntil("the second round", func() bool { return r.GetView().Round == 2 })
		health, metrics := s.getHTTPBody("/healthz"), s.getHTTPBody("/metrics")
		if late.profile.Guest != GuestDatabaseFailed || !strings.HasPrefix(health, "degraded") {
			s.Errorf("Guest = %v and health = %q, expected GuestDatabaseFailed and degraded", late.profile.Guest, health)
		}
		for _, line := range []string{"tanks_players 2", "tanks_rooms 1", `tanks_rounds_total{mode="deathmatch"} 1`, `tanks_visits_total{transport="ssh"} 2`} {
			if !strings.Contains(metrics, line+"\n") {
				s.Errorf("the metrics lack %q", line)
			}
		}
		if _, err := s.RunAdminCommand(s.Context(), s.makeIdentity("admin", "admin"), "ban 2"); !errors.Is(err, ErrDatabase) {
			s.Errorf("ban returned %v, expected ErrDatabase", err)
		}
		s.requireEnd(late, ErrBanned)
	})
}

func TestConfusableNameIsTaken(t *testing.T) {
	runServerTest(t, "", func(s *testServer) {
		s.connectVisitor("Alice Ho").Close()
		s.connectVisitor("Davy").Close()
		impostor := s.connectVisitor("impostor")
		for _, name := range []string{"Da\u03bdy", "ser\u03bder", "\u0410lice Ho", "Alic\u0435 Ho", "Alice \u041do", "AIice Ho", "A1ice H0", "ALICE HO", "Alice\u2800Ho"} {
			if _, err := impostor.Call(s.Context(), Request{RequestRename, name}); !errors.Is(err, ErrNameTaken) {
				s.Errorf("renaming to %+q returned %v, expected ErrNameTaken", name, err)
			}
		}
		for _, name := range []string{"Alicia Ho", "Алиса", "アリス", "lo"} {
			s.callLobby(impostor, RequestRename, name)
		}
		for _, line := range []string{"kick 10", "ban 10"} {
			if _, err := s.RunAdminCommand(s.Context(), s.makeIdentity("admin", "admin"), line); !errors.Is(err, ErrInvalidArgument) {
				s.Errorf("%q returned %v, expected that a number does not match the name lo", line, err)
			}
		}
	})
}

func TestBanOfANeighborKeepsTheLongerBanOfTheAddress(t *testing.T) {
	runServerTest(t, "", func(s *testServer) {
		troll, neighbor := s.makeIdentity("troll", ""), s.makeIdentity("neighbor", "neighbor")
		neighbor.Addr = troll.Addr
		requireValue(s.Connect(s.Context(), neighbor))
		requireValue(s.Connect(s.Context(), troll))
		time.Sleep(time.Second)
		s.runAsAdmin("ban troll")
		s.runAsAdmin("ban neighbor 1m")
		s.requireRefusal(neighbor, ErrBanned)
		time.Sleep(2 * time.Minute)
		s.requireRefusal(troll, ErrBanned)
		requireValue(s.Connect(s.Context(), neighbor))
	})
}

func TestSecondServerCannotOpenTheDatabase(t *testing.T) {
	runServerTest(t, "", func(s *testServer) {
		second, err := Open(s.config, s.directory, nil)
		if !errors.Is(err, store.ErrDatabaseInUse) {
			second.Close()
			s.Fatalf("Open returned %v, expected ErrDatabaseInUse", err)
		}
		s.restartServer()
	})
}
