package store

import (
	"bufio"
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func requireValue[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func openTestStore(t testing.TB, path string) *Store {
	t.Helper()
	s, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

// getTestPath has the characters that are special in a URI.
func getTestPath(t testing.TB) string { return filepath.Join(t.TempDir(), "a #%41&.db") }

func addPlayers(t testing.TB, s *Store, count int) {
	for i := range count {
		requireValue(s.SavePlayer(t.Context(), Player{Key: Key(fmt.Sprint("key", i+1)), Name: fmt.Sprint("p", i+1)}))
	}
}

func makeDuel(winner, loser PlayerID) Round {
	return Round{Mode: "deathmatch", Level: "Yard", Results: []Result{
		{Player: winner, Side: 0, Performance: 1, Share: 1, HasWon: true, KillCount: 3, DeathCount: 1, PlayedSeconds: 60},
		{Player: loser, Side: 1, Share: 1, KillCount: 1, DeathCount: 3, PlayedSeconds: 60},
	}}
}

func TestNamesAreUniqueWhateverTheirForm(t *testing.T) {
	s := openTestStore(t, getTestPath(t))
	const name = "Ada'; -- Ö"
	id := requireValue(s.SavePlayer(t.Context(), Player{Key: "a", Name: name}))
	for _, variant := range []string{name, "ada';--ö", "ＡＤＡ'; -- O\u0308", "A\u200dda'; -- Ö\u3164"} {
		if p := requireValue(s.FindPlayerByName(t.Context(), variant)); p.ID != id || p.Name != name {
			t.Errorf("FindPlayerByName(%q) = %+v, expected player %d", variant, p, id)
		}
		if _, err := s.SavePlayer(t.Context(), Player{Key: "b", Name: variant}); err == nil {
			t.Errorf("a second key registered %q", variant)
		}
	}
}

func TestRatingChanges(t *testing.T) {
	for name, c := range map[string]struct {
		results           []Result
		ratings, expected []int
	}{
		"equal duel":   {[]Result{{Side: 0, Performance: 1, Share: 1}, {Side: 1, Share: 1}}, []int{1000, 1000}, []int{16, -16}},
		"upset":        {[]Result{{Side: 0, Performance: 1, Share: 1}, {Side: 1, Share: 1}}, []int{1000, 1400}, []int{29, -29}},
		"draw":         {[]Result{{Side: 0, Share: 1}, {Side: 1, Share: 1}}, []int{1400, 1000}, []int{-13, 13}},
		"half a round": {[]Result{{Side: 0, Performance: 1, Share: 1}, {Side: 1, Share: 0.5}}, []int{1000, 1000}, []int{8, -8}},
		"no opponent":  {[]Result{{Performance: 1, Share: 1}, {Share: 1}}, []int{1000, 1000}, []int{0, 0}},
		"three":        {[]Result{{Side: 0, Performance: 2, Share: 1}, {Side: 1, Performance: 1, Share: 1}, {Side: 2, Share: 1}}, []int{1000, 1000, 1000}, []int{16, 0, -16}},
	} {
		if actual := computeRatingChanges(c.results, c.ratings); !slices.Equal(actual, c.expected) {
			t.Errorf("%s: changes = %v, expected %v", name, actual, c.expected)
		}
	}
}

func TestRanksAgreeWithTheLeaderboard(t *testing.T) {
	const playerCount = 20
	s, random := openTestStore(t, getTestPath(t)), rand.New(rand.NewPCG(1, 1))
	requireValue(s.db.Exec(`PRAGMA synchronous = off`))
	addPlayers(t, s, playerCount)
	for range 25 {
		ids := random.Perm(playerCount - 1) // the last player stays unranked
		requireValue(s.AddRound(t.Context(), makeDuel(PlayerID(ids[0]+1), PlayerID(ids[1]+1))))
	}
	requireValue(s.db.Exec(`DELETE FROM players WHERE rating = (SELECT max(rating) FROM players)`))
	leaders := requireValue(s.ListLeaders(t.Context(), playerCount))
	for _, leader := range leaders {
		if own := requireValue(s.GetTotals(t.Context(), requireValue(s.FindPlayerByName(t.Context(), leader.Name)).ID)); own != leader {
			t.Errorf("totals = %+v, expected the leaderboard's %+v", own, leader)
		}
	}
	if unranked := requireValue(s.GetTotals(t.Context(), playerCount)); unranked.Rank != 0 || len(leaders) < 10 {
		t.Errorf("rank without a round = %d with %d leaders, expected 0 with at least 10", unranked.Rank, len(leaders))
	}
}

// copySchema1 returns the path of a copy of a database that schema version 1 wrote.
func copySchema1(t *testing.T) string {
	path := getTestPath(t)
	if err := os.WriteFile(path, requireValue(os.ReadFile("testdata/schema1.db")), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func checkSchema1Content(t *testing.T, s *Store) {
	t.Helper()
	p := requireValue(s.FindPlayerByKey(t.Context(), "key1"))
	actual := fmt.Sprint(p, requireValue(s.GetTotals(t.Context(), p.ID)), requireValue(s.ListPastRounds(t.Context(), p.ID, 5)),
		requireValue(s.ListCampaigns(t.Context(), p.ID)), requireValue(s.ListSanctions(t.Context(), time.Unix(100, 0))))
	const expected = "{1 key1 Ada bell = false 1 0} {Ada 1 1016 1 1 3 1 60} [{deathmatch Yard 3 1 true 16}] [{hard 7 900}] [{ban key2 p2 spam 10 0}]"
	if actual != expected {
		t.Errorf("content = %s, expected %s", actual, expected)
	}
}

func TestSchema1Opens(t *testing.T) { checkSchema1Content(t, openTestStore(t, copySchema1(t))) }

func TestMigrationIsAtomic(t *testing.T) {
	path := copySchema1(t)
	steps := append(slices.Clone(migrations), `ALTER TABLE players ADD COLUMN motto TEXT`)
	if _, err := openWithMigrations(path, append(slices.Clone(steps), `DROP TABLE results; not SQL`)); err == nil {
		t.Fatal("an invalid migration succeeded")
	}
	s := requireValue(openWithMigrations(path, steps))
	checkSchema1Content(t, s)
	s.Close()
	if _, err := Open(path); !errors.As(err, new(*NewerSchemaError)) {
		t.Errorf("Open of a newer schema returned %v, expected a NewerSchemaError", err)
	}
}

func TestOtherFilesAreNotAltered(t *testing.T) {
	directory := t.TempDir()
	foreignPath, textPath := filepath.Join(directory, "foreign.db"), filepath.Join(directory, "notes.txt")
	db := requireValue(sql.Open("sqlite", foreignPath))
	requireValue(db.Exec(`CREATE TABLE recipes (name)`))
	db.Close()
	os.WriteFile(textPath, bytes.Repeat([]byte("notes\n"), 100), 0o600)
	for _, path := range []string{foreignPath, textPath} {
		before := requireValue(os.ReadFile(path))
		if _, err := Open(path); err == nil || !bytes.Equal(requireValue(os.ReadFile(path)), before) {
			t.Errorf("Open(%s) returned %v, expected an error and an unchanged file", path, err)
		}
	}
}

func TestFullDiskLosesOnlyTheNewRound(t *testing.T) {
	s := openTestStore(t, copySchema1(t))
	requireValue(s.db.Exec(`PRAGMA max_page_count = 1`)) // SQLite raises it to the current size
	round := makeDuel(1, 2)
	round.Level = strings.Repeat("x", 10_000)
	if _, err := s.AddRound(t.Context(), round); err == nil || !strings.Contains(err.Error(), "full") {
		t.Fatalf("AddRound returned %v, expected SQLITE_FULL", err)
	}
	checkSchema1Content(t, s)
	requireValue(s.db.Exec(`PRAGMA max_page_count = 1000`))
	requireValue(s.AddRound(t.Context(), round))
}

func TestRoundsSurviveSIGKILL(t *testing.T) {
	const pathVariable, reportedCount = "TANKS_TEST_DATABASE", 5
	if path := os.Getenv(pathVariable); path != "" {
		s := openTestStore(t, path)
		addPlayers(t, s, 2)
		for range 10_000 {
			requireValue(s.AddRound(t.Context(), makeDuel(1, 2)))
			fmt.Println("stored")
		}
		return
	}
	path := getTestPath(t)
	writer := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	writer.Env = append(os.Environ(), pathVariable+"="+path)
	lines := bufio.NewScanner(requireValue(writer.StdoutPipe()))
	if err := writer.Start(); err != nil {
		t.Fatal(err)
	}
	for range reportedCount {
		lines.Scan()
	}
	writer.Process.Kill()
	writer.Wait()
	s := openTestStore(t, path)
	winner, loser := requireValue(s.GetTotals(t.Context(), 1)), requireValue(s.GetTotals(t.Context(), 2))
	if winner.RoundCount < reportedCount || winner.RoundCount != loser.RoundCount || winner.Rating+loser.Rating != 2*InitialRating {
		t.Errorf("totals = %+v and %+v, expected at least %d whole rounds", winner, loser, reportedCount)
	}
}

func BenchmarkQueries(b *testing.B) {
	for _, playerCount := range []int{100_000, 1_000_000} {
		s := openTestStore(b, getTestPath(b))
		requireValue(s.db.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
			INSERT INTO players (key, name, folded_name, rating, round_count) SELECT i, i, i, 1000 + random() % 500 + random() % 500, 1 FROM n;
			INSERT INTO rating_counts SELECT rating, count(*) FROM players GROUP BY rating;
			UPDATE players SET rating = 0 WHERE id = 1`, playerCount))
		runQuery := func(name string, query func()) {
			b.Run(fmt.Sprint(name, "/players=", playerCount), func(b *testing.B) {
				for b.Loop() {
					query()
				}
			})
		}
		runQuery("top100", func() { requireValue(s.ListLeaders(b.Context(), 100)) })
		runQuery("lastRank", func() { requireValue(s.GetTotals(b.Context(), 1)) })
		runQuery("login", func() { requireValue(s.FindPlayerByKey(b.Context(), "5000")) })
		runQuery("addRound", func() { requireValue(s.AddRound(b.Context(), makeDuel(2, 3))) })
	}
}
