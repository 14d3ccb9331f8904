// Package store is a server's database: its players, their results, and its bans and mutes, in
// one SQLite file. Every write is one transaction, and is durable when its method returns.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // registers the driver
)

// ErrDatabaseInUse is a database that another process has open.
var ErrDatabaseInUse = errors.New("another server is using the file")

// Store is safe for concurrent use.
type Store struct {
	db *sql.DB
	// lock excludes a second server, whose sanctions and names in memory would diverge from this
	// one's. SQLite's own exclusive mode would also exclude backups.
	lock *flock.Flock
}

// Open opens or creates the database at path, and migrates it to the current schema.
func Open(path string) (*Store, error) {
	s, err := openWithMigrations(path, migrations)
	if err != nil {
		return nil, fmt.Errorf("open database %s: %w", path, err)
	}
	return s, nil
}

func openWithMigrations(path string, steps []string) (*Store, error) {
	// SQLite would create the file readable by all, and it holds the addresses of banned players.
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	file.Close()
	lock := flock.New(path + ".lock")
	if isLocked, err := lock.TryLock(); !isLocked {
		return nil, cmp.Or(err, ErrDatabaseInUse)
	}
	// The default rollback journal suits a few writes a second. Unlike a write-ahead log, it
	// keeps all data in one file and needs no disk space for reading.
	uri := url.URL{Scheme: "file", OmitHost: true, Path: filepath.ToSlash(path), RawQuery: "_busy_timeout=2000&_foreign_keys=on&_synchronous=full&_txlock=immediate"}
	db, err := sql.Open("sqlite", uri.String())
	if err != nil {
		lock.Unlock()
		return nil, err
	}
	db.SetMaxOpenConns(1)
	s := &Store{db, lock}
	if err := s.migrateSchema(steps); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close waits for running queries.
func (s *Store) Close() error { return errors.Join(s.db.Close(), s.lock.Unlock()) }

// runTransaction commits the statements of run, or none of them if it returns an error.
func (s *Store) runTransaction(ctx context.Context, run func(*sql.Tx) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if err := run(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// queryRows returns one T for each row. listColumns returns pointers to the fields to scan into.
func queryRows[T any](ctx context.Context, db *sql.DB, listColumns func(*T) []any, query string, args ...any) (items []T, err error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var item T
		if err := rows.Scan(listColumns(&item)...); err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, rows.Err()
}
