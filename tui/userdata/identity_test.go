package userdata

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"

	"tanks/transport"
)

func TestConcurrentFirstRunsShareOnePrivateSecret(t *testing.T) {
	paths := NewPathsUnder(t.TempDir())
	secrets := make([][32]byte, 4)
	var group sync.WaitGroup
	for i := range secrets {
		group.Go(func() {
			var err error
			if secrets[i], err = paths.LoadSecret(); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	otherUserSecret, _ := NewPathsUnder(t.TempDir()).LoadSecret()
	if len(slices.Compact(secrets)) != 1 || secrets[0] == otherUserSecret {
		t.Errorf("secrets are %x, and another user's is %x", secrets, otherUserSecret)
	}
	info, err := os.Stat(filepath.Join(paths.IdentityDirectory, secretFileName))
	if err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("secret file is %v (%v), expected mode 0600", info, err)
	}
}

func TestTruncatedSecretIsReportedAndKept(t *testing.T) {
	paths := NewPathsUnder(t.TempDir())
	path := filepath.Join(paths.IdentityDirectory, secretFileName)
	if err := WriteFile(path, []byte("short")); err != nil {
		t.Fatal(err)
	}
	_, err := paths.LoadSecret()
	if data, _ := os.ReadFile(path); err == nil || string(data) != "short" {
		t.Errorf("error is %v, and the file holds %q", err, data)
	}
}

func TestUnwritableHomeUsesOnlyAPrivateTemporaryDirectory(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("requires TMPDIR and Unix permissions")
	}
	t.Setenv("TMPDIR", t.TempDir())
	paths := NewPathsUnder(os.DevNull) // not even root can create a directory below it
	first, firstErr := paths.LoadSecret()
	second, secondErr := paths.LoadSecret()
	if firstErr != nil || secondErr != nil || first != second {
		t.Fatalf("secrets are %x (%v) and %x (%v)", first, firstErr, second, secondErr)
	}
	fallback, _ := filepath.Glob(filepath.Join(os.TempDir(), "tanks-*"))
	if err := os.Chmod(fallback[0], 0o777); err != nil {
		t.Fatal(err)
	}
	if _, err := paths.LoadSecret(); err == nil {
		t.Error("a secret was read from a world-writable directory")
	}
}

func TestRegisterPeerListsOnlyRunningPeers(t *testing.T) {
	paths := NewPathsUnder(t.TempDir())
	register := func(id byte, expected ...transport.Fingerprint) func() {
		t.Helper()
		running, unregister, err := paths.RegisterPeer(transport.Fingerprint{id})
		if err != nil || !slices.Equal(running, expected) {
			t.Fatalf("peer %d sees %v (%v), expected %v", id, running, err, expected)
		}
		t.Cleanup(unregister)
		return unregister
	}
	unregisterFirst := register(1)
	register(2, transport.Fingerprint{1})
	unregisterFirst()
	register(3, transport.Fingerprint{2})
}
