package store

import (
	"context"
	"database/sql"
	"time"
)

// SanctionKind is stored, so its values never change.
type SanctionKind string

const (
	Ban  SanctionKind = "ban"
	Mute SanctionKind = "mute"
)

// Sanction is a ban or a mute. There is at most one of each kind for a subject.
type Sanction struct {
	Kind SanctionKind
	// Subject is a Key or an address prefix.
	Subject string
	// Name is the player's name at the time, by which an admin lifts the sanction.
	Name, Reason string
	// These are Unix times. ExpiresAt is 0 for never.
	CreatedAt, ExpiresAt int64
}

// IsExpired reports whether s has ended by now.
func (s Sanction) IsExpired(now time.Time) bool { return s.ExpiresAt != 0 && s.ExpiresAt <= now.Unix() }

// SaveSanctions replaces any sanction of the same kind and subject.
func (s *Store) SaveSanctions(ctx context.Context, sanctions []Sanction) error {
	return s.runTransaction(ctx, func(tx *sql.Tx) (err error) {
		for _, n := range sanctions {
			if _, err = tx.Exec(`REPLACE INTO sanctions VALUES (?, ?, ?, ?, ?, ?)`, string(n.Kind), n.Subject, n.Name, n.Reason, n.CreatedAt, n.ExpiresAt); err != nil {
				break
			}
		}
		return err
	})
}

// DeleteSanctions deletes by kind and subject.
func (s *Store) DeleteSanctions(ctx context.Context, sanctions []Sanction) error {
	return s.runTransaction(ctx, func(tx *sql.Tx) (err error) {
		for _, n := range sanctions {
			if _, err = tx.Exec(`DELETE FROM sanctions WHERE kind = ? AND subject = ?`, string(n.Kind), n.Subject); err != nil {
				break
			}
		}
		return err
	})
}

// ListSanctions returns the sanctions that are in force at now.
func (s *Store) ListSanctions(ctx context.Context, now time.Time) ([]Sanction, error) {
	listColumns := func(n *Sanction) []any {
		return []any{&n.Kind, &n.Subject, &n.Name, &n.Reason, &n.CreatedAt, &n.ExpiresAt}
	}
	return queryRows(ctx, s.db, listColumns, `SELECT kind, subject, name, reason, created_at, expires_at FROM sanctions WHERE expires_at = 0 OR expires_at > ?`, now.Unix())
}
