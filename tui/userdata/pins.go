package userdata

import (
	"net/url"
	"path/filepath"
	"strings"
)

// PinServerKey returns the key that is pinned for the server at address, and the file that
// holds it. If there is none, it pins presentedKey.
func (p Paths) PinServerKey(address, presentedKey string) (pinnedKey, path string, err error) {
	path = filepath.Join(p.ServerKeysDirectory, url.QueryEscape(strings.ToLower(address)))
	err = RunWithLock(path, func() error {
		data, err := ReadFile(path)
		if pinnedKey = strings.TrimSpace(string(data)); err != nil || pinnedKey != "" {
			return err
		}
		pinnedKey = presentedKey
		return WriteFile(path, []byte(presentedKey+"\n"))
	})
	return pinnedKey, path, err
}
