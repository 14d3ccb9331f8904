package sshd

import (
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/crypto/ssh"
)

// LoadHostKey reads the key at path, and creates it if the file does not exist.
func LoadHostKey(path string) (ssh.Signer, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = createHostKey(path)
	case err == nil && info.Mode().IsRegular() && info.Mode().Perm()&0o077 != 0:
		err = os.Chmod(path, 0o600) // a copy may have lost the mode
	}
	if err != nil {
		return nil, fmt.Errorf("cannot store the SSH host key: %w", err)
	}
	encoded, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the SSH host key: %w", err)
	}
	key, err := ssh.ParsePrivateKey(encoded)
	if err != nil {
		return nil, &InvalidHostKeyError{path, err}
	}
	return key, nil
}

func createHostKey(path string) error {
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	block, err := ssh.MarshalPrivateKey(private, "")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	// A temporary file has mode 0600, and the rename is atomic.
	file, err := os.CreateTemp(filepath.Dir(path), ".host-key-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(pem.Encode(file, block), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
