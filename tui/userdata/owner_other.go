//go:build !unix

package userdata

import "io/fs"

// isPrivateDirectory relies on Windows giving each user a separate temporary directory.
func isPrivateDirectory(info fs.FileInfo) bool { return info.IsDir() }
