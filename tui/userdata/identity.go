package userdata

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"tanks/transport"
)

const (
	secretFileName = "secret"
	// minSecretLength is the length of rand.Text, which has 128 bits of entropy.
	minSecretLength = 26
	// identityLockTimeout bounds the wait for a process that was stopped while it held the directory's lock.
	identityLockTimeout = time.Second
)

// LoadSecret returns the user's secret, and creates it on first use.
func (p Paths) LoadSecret() (secret [sha256.Size]byte, err error) {
	// An existing secret needs no lock, so it is usable in a read-only directory.
	if secret, err = readSecret(filepath.Join(p.IdentityDirectory, secretFileName)); err == nil {
		return secret, nil
	}
	err = p.runWithIdentityLock(func(directory string) (err error) {
		path := filepath.Join(directory, secretFileName)
		if secret, err = readSecret(path); !errors.Is(err, errNoSecret) {
			return err
		}
		if err := WriteFile(path, []byte(rand.Text()+"\n")); err != nil {
			return err
		}
		secret, err = readSecret(path)
		return err
	})
	return secret, err
}

var errNoSecret = errors.New("the secret file is missing or empty")

func readSecret(path string) (secret [sha256.Size]byte, err error) {
	data, err := ReadFile(path)
	switch data = bytes.TrimSpace(data); {
	case err != nil:
		return secret, err
	case len(data) == 0:
		return secret, errNoSecret
	case len(data) < minSecretLength:
		return secret, fmt.Errorf("%s has %d characters, expected at least %d: restore or delete it", path, len(data), minSecretLength)
	}
	if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o077 != 0 {
		_ = os.Chmod(path, 0o600) // fails only where the mode cannot be changed, and the secret is still valid
	}
	return sha256.Sum256(data), nil
}

// RegisterPeer marks fingerprint as running until unregister is called or the process exits,
// and returns the user's other running peers. A stopped process keeps its lock and a killed
// one does not, which distinguishes a frozen player from one who is restarting.
func (p Paths) RegisterPeer(fingerprint transport.Fingerprint) (running []transport.Fingerprint, unregister func(), err error) {
	var lock *flock.Flock
	err = p.runWithIdentityLock(func(directory string) error {
		entries, err := os.ReadDir(directory)
		if err != nil {
			return err
		}
		running = nil
		for _, entry := range entries {
			key, err := hex.DecodeString(entry.Name())
			if err != nil || len(key) != len(fingerprint) {
				continue
			}
			other := flock.New(filepath.Join(directory, entry.Name()))
			if isStale, err := other.TryLock(); isStale {
				deleteLock(other)
			} else if err == nil {
				running = append(running, transport.Fingerprint(key))
			}
		}
		lock = flock.New(filepath.Join(directory, hex.EncodeToString(fingerprint[:])))
		return lock.Lock()
	})
	if err != nil {
		return nil, nil, err
	}
	return running, func() { deleteLock(lock) }, nil
}

// deleteLock ignores errors, since the next RegisterPeer deletes any file that is left.
func deleteLock(lock *flock.Flock) {
	_ = lock.Unlock()
	_ = os.Remove(lock.Path())
}

// runWithIdentityLock calls update with p.IdentityDirectory locked. If that fails, as in a
// read-only home, it tries again with a private temporary directory.
func (p Paths) runWithIdentityLock(update func(directory string) error) error {
	err := updateDirectory(p.IdentityDirectory, update)
	if _, isFileError := errors.AsType[*os.PathError](err); !isFileError {
		return err
	}
	fallback := filepath.Join(os.TempDir(), "tanks-"+strconv.Itoa(os.Getuid()))
	_ = os.Mkdir(fallback, 0o700) // Lstat reports whether it exists
	if info, statErr := os.Lstat(fallback); statErr != nil || !isPrivateDirectory(info) || updateDirectory(fallback, update) != nil {
		return err
	}
	return nil
}

func updateDirectory(directory string, update func(directory string) error) error {
	if err := os.MkdirAll(directory, 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), identityLockTimeout)
	defer cancel()
	// Opening for writing detects a read-only file system before update runs.
	lock := flock.New(filepath.Join(directory, "lock"), flock.SetFlag(os.O_CREATE|os.O_RDWR))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return fmt.Errorf("lock %s: %w", directory, err)
	}
	defer lock.Unlock()
	return update(directory)
}
