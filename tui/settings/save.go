package settings

import (
	"bytes"
	"fmt"
	"slices"

	"tanks/tui/controls"
	"tanks/tui/userdata"
)

// SaveChanges applies the differences between base and edited to the settings file,
// so that changes from other processes are kept. An invalid file is replaced by
// edited. A file with manual edits is backed up first.
func SaveChanges(path string, base, edited Settings) error {
	return userdata.RunWithLock(path, func() error {
		data, err := userdata.ReadFile(path)
		if err != nil {
			return err
		}
		stored, parseErr := Parse(data)
		if len(data) > 0 && !bytes.Equal(data, Format(stored)) {
			if err := writeBackup(path, data); err != nil {
				return err
			}
		}
		if parseErr != nil {
			stored = edited
		} else if err := stored.applyChanges(base, edited); err != nil {
			return err
		}
		return userdata.WriteFile(path, Format(stored))
	})
}

// applyChanges copies to s each option and key binding of edited that differs from base.
func (s *Settings) applyChanges(base, edited Settings) (err error) {
	for _, option := range ListOptions() {
		if value := option.Get(&edited); value != option.Get(&base) {
			if err := option.Set(s, value); err != nil {
				return err
			}
		}
	}
	for _, binding := range controls.ListBindings() {
		if keys := edited.Controls.Keys[binding]; !slices.Equal(keys, base.Controls.Keys[binding]) {
			if s.Controls.Keys, err = s.Controls.Keys.WithBinding(binding, keys...); err != nil {
				return err
			}
		}
	}
	return nil
}

// writeBackup writes data to the first unused name of path.bak, path.bak2 and so on,
// unless an existing backup already contains it.
func writeBackup(path string, data []byte) error {
	backupPath := path + ".bak"
	for number := 2; ; number++ {
		existing, err := userdata.ReadFile(backupPath)
		switch {
		case err != nil || bytes.Equal(existing, data):
			return err
		case len(existing) == 0:
			return userdata.WriteFile(backupPath, data)
		}
		backupPath = fmt.Sprintf("%s.bak%d", path, number)
	}
}
