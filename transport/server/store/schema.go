package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
)

// applicationID is "TANK". It marks the file, so that another program's database is never altered.
const applicationID = 0x54414e4b

// migrations[i] converts schema version i to i+1. Never edit a released entry: append one, and
// add a database of the previous version to testdata.
var migrations = []string{`
CREATE TABLE players (
	id             INTEGER PRIMARY KEY,
	key            TEXT NOT NULL UNIQUE, -- the public key's fingerprint
	name           TEXT NOT NULL,
	folded_name    TEXT NOT NULL UNIQUE,
	settings       TEXT NOT NULL DEFAULT '',
	seen_hints     INTEGER NOT NULL DEFAULT 0,
	created_at     INTEGER NOT NULL DEFAULT 0, -- all times are Unix times
	rating         INTEGER NOT NULL,
	round_count    INTEGER NOT NULL DEFAULT 0,
	win_count      INTEGER NOT NULL DEFAULT 0,
	kill_count     INTEGER NOT NULL DEFAULT 0,
	death_count    INTEGER NOT NULL DEFAULT 0,
	played_seconds INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX leaderboard ON players (rating DESC, win_count DESC) WHERE round_count > 0;

-- A histogram of the leaderboard. A rank is a sum over it, whatever the number of players.
CREATE TABLE rating_counts (rating INTEGER PRIMARY KEY, player_count INTEGER NOT NULL) STRICT;
CREATE TRIGGER count_update AFTER UPDATE OF rating, round_count ON players BEGIN
	UPDATE rating_counts SET player_count = player_count - 1 WHERE rating = old.rating AND old.round_count > 0;
	INSERT INTO rating_counts SELECT new.rating, 1 WHERE new.round_count > 0 ON CONFLICT DO UPDATE SET player_count = player_count + 1;
END;
CREATE TRIGGER count_delete AFTER DELETE ON players BEGIN
	UPDATE rating_counts SET player_count = player_count - 1 WHERE rating = old.rating AND old.round_count > 0;
END;

CREATE TABLE campaigns (
	player_id     INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
	difficulty    TEXT NOT NULL,
	cleared_stage INTEGER NOT NULL,
	best_score    INTEGER NOT NULL,
	PRIMARY KEY (player_id, difficulty)
) STRICT, WITHOUT ROWID;

CREATE TABLE rounds (id INTEGER PRIMARY KEY, ended_at INTEGER NOT NULL, mode TEXT NOT NULL, level TEXT NOT NULL) STRICT;
CREATE TABLE results (
	player_id     INTEGER NOT NULL REFERENCES players ON DELETE CASCADE,
	round_id      INTEGER NOT NULL REFERENCES rounds,
	kill_count    INTEGER NOT NULL,
	death_count   INTEGER NOT NULL,
	has_won       INTEGER NOT NULL,
	rating_change INTEGER NOT NULL,
	PRIMARY KEY (player_id, round_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE sanctions (
	kind       TEXT NOT NULL,
	subject    TEXT NOT NULL, -- a key's fingerprint, or an address prefix
	name       TEXT NOT NULL,
	reason     TEXT NOT NULL,
	created_at INTEGER NOT NULL,
	expires_at INTEGER NOT NULL, -- 0 for never
	PRIMARY KEY (kind, subject)
) STRICT, WITHOUT ROWID;

-- end_offset is the running total of size, which gives the sum without a scan.
CREATE TABLE replay_files (end_offset INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, size INTEGER NOT NULL) STRICT;
`}

// ErrForeignDatabase is a SQLite file that another program created.
var ErrForeignDatabase = errors.New("the file is another application's database")

// NewerSchemaError is a database that a later release has migrated.
type NewerSchemaError struct{ Version, MaxVersion int }

func (e *NewerSchemaError) Error() string {
	return fmt.Sprintf("schema version %d is newer than this program's (%d)", e.Version, e.MaxVersion)
}

// migrateSchema applies the missing steps in one transaction. It writes nothing if there are none.
func (s *Store) migrateSchema(steps []string) error {
	return s.runTransaction(context.Background(), func(tx *sql.Tx) error {
		var id, version, objectCount int
		err := tx.QueryRow(`SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version`).Scan(&id, &version, &objectCount)
		switch {
		case err != nil:
			return err
		case id != applicationID && (id != 0 || version != 0 || objectCount > 0), version < 0:
			return ErrForeignDatabase
		case version > len(steps):
			return &NewerSchemaError{version, len(steps)}
		}
		for ; version < len(steps); version++ {
			versionPragmas := fmt.Sprintf("; PRAGMA application_id = %d; PRAGMA user_version = %d", applicationID, version+1)
			if _, err := tx.Exec(steps[version] + versionPragmas); err != nil {
				return fmt.Errorf("migrate to schema version %d: %w", version+1, err)
			}
		}
		return nil
	})
}
