package userdata

import (
	"net/netip"
	"os"
	"runtime"
	"testing"

	"tanks/transport/joincode"
)

func openTestCodeFile(t *testing.T, directory, listenAddress, sshAddress string) *CodeFile {
	t.Helper()
	udpAddr, _ := netip.ParseAddrPort(listenAddress) // zero if it is empty
	sshAddr, _ := netip.ParseAddrPort(sshAddress)
	file, err := OpenCodeFile(directory, udpAddr, sshAddr)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { file.Close() })
	return file
}

func TestCodeFilesFollowAddressesNotStartOrder(t *testing.T) {
	directory := t.TempDir()
	addressesByCode := map[joincode.Code][2]string{
		"a": {"", ""}, "b": {"[::]:9000", ""}, "c": {"127.0.0.1:9000", "[::]:2222"}, "d": {"[::1]:9000", ""}, "e": {"", "[::]:2222"}, "f": {"", "[::]:2223"},
	}
	for code, addresses := range addressesByCode {
		file := openTestCodeFile(t, directory, addresses[0], addresses[1])
		for _, code := range []joincode.Code{"replaced", code} {
			if err := file.Save(code); err != nil {
				t.Fatal(err)
			}
		}
		file.Close()
	}
	for expected, addresses := range addressesByCode {
		if file := openTestCodeFile(t, directory, addresses[0], addresses[1]); file.Code != expected {
			t.Errorf("Code for %q = %q, expected %q", addresses, file.Code, expected)
		}
	}
}

func TestOperatorWrittenCodeFileBecomesPrivate(t *testing.T) {
	directory := t.TempDir()
	file := openTestCodeFile(t, directory, "", "")
	file.Close()
	if err := os.WriteFile(file.Path, []byte("Pizza at noon\r\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	if file = openTestCodeFile(t, directory, "", ""); file.Code != "pizza-at-noon" {
		t.Errorf("Code = %q, expected pizza-at-noon", file.Code)
	}
	if info, _ := os.Stat(file.Path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("mode = %v, expected 0600", info.Mode())
	}
}
