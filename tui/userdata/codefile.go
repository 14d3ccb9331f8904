package userdata

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"

	"tanks/transport/joincode"
)

// CodeFile stores the join code of one dedicated host across restarts. It holds
// a lock while open, so two running hosts never share a file.
type CodeFile struct {
	Path string
	// Code is the stored code, or empty if the file is new.
	Code joincode.Code
	lock *flock.Flock
}

// OpenCodeFile opens the file in directory for a host that listens at udpAddr and
// sshAddr, either of which may be zero. Hosts that map to the same name get numbered
// files in start order, which is also the order in which they take the default ports.
func OpenCodeFile(directory string, udpAddr, sshAddr netip.AddrPort) (*CodeFile, error) {
	if err := os.MkdirAll(directory, 0o700); err != nil {
		return nil, err
	}
	baseName := getCodeFileName(udpAddr, sshAddr)
	for index, name := 1, baseName; ; index, name = index+1, fmt.Sprintf("%s.%d", baseName, index+1) {
		// The lock is a separate file because Save replaces the code file.
		file := &CodeFile{Path: filepath.Join(directory, name+".txt"), lock: flock.New(filepath.Join(directory, name+".lock"))}
		if isLocked, err := file.lock.TryLock(); err != nil {
			return nil, err
		} else if !isLocked {
			continue
		}
		if err := file.loadCode(); err != nil {
			file.Close()
			return nil, err
		}
		return file, nil
	}
}

// getCodeFileName names a host by a fixed address that its guests type: the
// game's if it has one, or else the SSH server's.
func getCodeFileName(udpAddr, sshAddr netip.AddrPort) string {
	formatName := func(prefix string, addr netip.AddrPort) string {
		if addr.Addr().IsValid() && !addr.Addr().IsUnspecified() {
			prefix += "-" + strings.NewReplacer(":", "_", "%", "_", "/", "_").Replace(addr.Addr().String())
		}
		return fmt.Sprintf("%s-%d", prefix, addr.Port())
	}
	switch {
	case udpAddr.Port() != 0:
		return formatName("udp", udpAddr)
	case sshAddr.Port() != 0:
		return formatName("ssh", sshAddr)
	}
	return "default"
}

func (f *CodeFile) loadCode() error {
	content, err := os.ReadFile(f.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	f.Code = joincode.Parse(string(content))
	// The operator may have created the file. Save preserves an existing file's mode.
	return cmp.Or(err, os.Chmod(f.Path, 0o600))
}

// Save stores code. A new file has mode 0600.
func (f *CodeFile) Save(code joincode.Code) error {
	f.Code = code
	return atomic.WriteFile(f.Path, strings.NewReader(string(code)+"\n"))
}

// Close releases the lock.
func (f *CodeFile) Close() error { return f.lock.Unlock() }
