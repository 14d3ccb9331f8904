//go:build unix

package userdata

import (
	"io/fs"
	"os"
	"syscall"
)

// isPrivateDirectory reports whether info is a directory that only the current user can access.
func isPrivateDirectory(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && info.IsDir() && info.Mode().Perm() == 0o700 && int(stat.Uid) == os.Getuid()
}
