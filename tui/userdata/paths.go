// Package userdata locates a user's files, and reads, writes and locks them. It also stores the
// identity secret, the join codes of dedicated hosts and desync reports.
package userdata

import (
	"path/filepath"

	"github.com/adrg/xdg"
)

// Paths holds the paths of a user's files. They may not exist yet.
type Paths struct {
	SettingsFile        string
	RecordsFile         string
	HostKeyFile         string // the SSH server's key file
	JoinCodesDirectory  string // the directory of the dedicated hosts' code files
	IdentityDirectory   string // the directory of the secret and of the locks of running peers
	ServerDirectory     string // the data directory of a public server
	ServerKeysDirectory string // the pinned keys of the servers that the user has joined
	LevelsDirectory     string
	ReplaysDirectory    string
	ReportsDirectory    string
}

// GetUserPaths returns the platform's standard user paths.
func GetUserPaths() Paths { return newPaths(xdg.ConfigHome, xdg.DataHome, xdg.StateHome) }

// NewPathsUnder returns paths that are all under root.
func NewPathsUnder(root string) Paths { return newPaths(root, root, root) }

func newPaths(configHome, dataHome, stateHome string) Paths {
	const app = "tanks"
	return Paths{
		SettingsFile:        filepath.Join(configHome, app, "settings.toml"),
		RecordsFile:         filepath.Join(dataHome, app, "records.json"),
		HostKeyFile:         filepath.Join(dataHome, app, "ssh_host_key"),
		JoinCodesDirectory:  filepath.Join(dataHome, app, "join-codes"),
		IdentityDirectory:   filepath.Join(dataHome, app, "identity"),
		ServerDirectory:     filepath.Join(dataHome, app, "server"),
		ServerKeysDirectory: filepath.Join(dataHome, app, "server-keys"),
		LevelsDirectory:     filepath.Join(dataHome, app, "levels"),
		ReplaysDirectory:    filepath.Join(dataHome, app, "replays"),
		ReportsDirectory:    filepath.Join(stateHome, app, "reports"),
	}
}
