package store

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"unicode"

	"github.com/mtibben/confusables"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// PlayerID is zero for a player who is not in the database.
type PlayerID int64

// Key is the SHA-256 fingerprint of a public key, as ssh-keygen -l prints it.
type Key string

// Player is the account of one key.
type Player struct {
	ID   PlayerID
	Key  Key
	Name string
	// Settings is opaque to the server. It holds the display options and key bindings.
	Settings  string
	SeenHints Hints
	CreatedAt int64 // Unix time
}

// Hints is a set of messages that a player is shown only once. Its values are stored.
type Hints int

// KeyDelayHint is the advice about OpenSSH's ObscureKeystrokeTiming.
const KeyDelayHint Hints = 1

// Totals sums a player's rated rounds.
type Totals struct {
	Name          string `cbor:"1,keyasint"`
	Rank          int    `cbor:"2,keyasint"` // from 1, and equal for equal ratings; 0 before the first round
	Rating        int    `cbor:"3,keyasint"`
	RoundCount    int    `cbor:"4,keyasint"`
	WinCount      int    `cbor:"5,keyasint"`
	KillCount     int    `cbor:"6,keyasint"`
	DeathCount    int    `cbor:"7,keyasint"`
	PlayedSeconds int    `cbor:"8,keyasint"`
}

const totalsColumns = `name, rating, round_count, win_count, kill_count, death_count, played_seconds`

func (t *Totals) listColumns() []any {
	return []any{&t.Name, &t.Rating, &t.RoundCount, &t.WinCount, &t.KillCount, &t.DeathCount, &t.PlayedSeconds}
}

// FoldName returns the form in which names are compared. It ignores case, width, spaces and
// invisible characters, and equates the characters that Unicode TS #39 lists as confusable.
// Its results are stored, so a change needs a migration.
func FoldName(name string) string {
	const brailleBlank = '\u2800'
	// A letter can be confusable in either case: Cyrillic en resembles H only as a capital.
	name = confusables.Skeleton(strings.ToUpper(cases.Fold().String(norm.NFKC.String(name))))
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == brailleBlank || unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			return -1
		}
		return r
	}, confusables.Skeleton(cases.Fold().String(name)))
}

// ListAliases returns name, and the name that it looks like as written. They differ under FoldName
// if a letter's cases resemble different letters: Greek nu is N as a capital, and otherwise v.
func ListAliases(name string) []string {
	if alias := confusables.Skeleton(name); FoldName(alias) != FoldName(name) {
		return []string{name, alias}
	}
	return []string{name}
}

// FindPlayerByKey returns the zero Player if key is not registered.
func (s *Store) FindPlayerByKey(ctx context.Context, key Key) (Player, error) {
	return s.findPlayer(ctx, `key = ?`, string(key))
}

// FindPlayerByName returns the zero Player if no name is equal to name under FoldName.
func (s *Store) FindPlayerByName(ctx context.Context, name string) (Player, error) {
	return s.findPlayer(ctx, `folded_name = ?`, FoldName(name))
}

func (s *Store) findPlayer(ctx context.Context, condition, value string) (p Player, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT id, key, name, settings, seen_hints, created_at FROM players WHERE `+condition, value).
		Scan(&p.ID, &p.Key, &p.Name, &p.Settings, &p.SeenHints, &p.CreatedAt)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return p, err
}

// SavePlayer inserts or updates the player of p.Key, and returns its ID. It fails if another player has the name.
func (s *Store) SavePlayer(ctx context.Context, p Player) (id PlayerID, err error) {
	err = s.runTransaction(ctx, func(tx *sql.Tx) error {
		return tx.QueryRow(`INSERT INTO players (key, name, folded_name, settings, seen_hints, created_at, rating) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
			ON CONFLICT (key) DO UPDATE SET name = ?2, folded_name = ?3, settings = ?4, seen_hints = ?5 RETURNING id`,
			string(p.Key), p.Name, FoldName(p.Name), p.Settings, p.SeenHints, p.CreatedAt, InitialRating).Scan(&id)
	})
	if err != nil {
		return 0, err
	}
	return id, nil
}

// GetTotals returns the totals and the rank of the player id.
func (s *Store) GetTotals(ctx context.Context, id PlayerID) (t Totals, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT `+totalsColumns+`,
		iif(round_count > 0, 1 + (SELECT coalesce(sum(player_count), 0) FROM rating_counts c WHERE c.rating > players.rating), 0)
		FROM players WHERE id = ?`, id).Scan(append(t.listColumns(), &t.Rank)...)
	return t, err
}

// ListLeaders returns the maxCount players of highest rating.
func (s *Store) ListLeaders(ctx context.Context, maxCount int) ([]Totals, error) {
	leaders, err := queryRows(ctx, s.db, (*Totals).listColumns,
		`SELECT `+totalsColumns+` FROM players WHERE round_count > 0 ORDER BY rating DESC, win_count DESC LIMIT ?`, maxCount)
	for i := range leaders {
		if leaders[i].Rank = i + 1; i > 0 && leaders[i].Rating == leaders[i-1].Rating {
			leaders[i].Rank = leaders[i-1].Rank
		}
	}
	return leaders, err
}
