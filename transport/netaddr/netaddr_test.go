package netaddr

import (
	"errors"
	"net/netip"
	"slices"
	"strings"
	"testing"
)

func TestResolve(t *testing.T) {
	for input, expected := range map[string]string{
		"192.168.1.20":         "192.168.1.20:8265",
		" 192.168.1.20:9000\n": "192.168.1.20:9000",
		"fd00::20":             "[fd00::20]:8265",
		"[fd00::20]":           "[fd00::20]:8265",
		"[FD00::20]:9000":      "[fd00::20]:9000",
		"fe80::1%eth0":         "[fe80::1%eth0]:8265",
		"::ffff:10.0.0.1":      "10.0.0.1:8265",
		"0.0.0.0:9000":         "127.0.0.1:9000",
		"[::]:9000":            "[::1]:9000",
		"localhost":            "127.0.0.1:8265",
		"localhost:9000":       "127.0.0.1:9000",
		":9000":                "127.0.0.1:9000",
		"9000":                 "127.0.0.1:9000",
	} {
		addrs, err := Resolve(t.Context(), input)
		if err != nil || addrs[0].String() != expected {
			t.Errorf("Resolve(%q) = %v, %v; expected %s first", input, addrs, err, expected)
			continue
		}
		if reparsed, err := Resolve(t.Context(), FormatAddr(addrs[0])); err != nil || reparsed[0] != addrs[0] {
			t.Errorf("%q reads back as %v, %v", FormatAddr(addrs[0]), reparsed, err)
		}
	}
}

func TestResolveErrorNamesTheCause(t *testing.T) {
	for input, expected := range map[string]error{
		"10.0.0.1:70000": ErrInvalidPort,
		"10.0.0.1:":      ErrInvalidPort,
		"10.0.0.1:http":  ErrInvalidPort,
		"10.0.0.1:0":     ErrZeroPort,
		"10.0.0.256":     ErrInvalidIPv4,
		"10.0.1":         ErrInvalidIPv4,
		"fd00::zz":       ErrSyntax,
		"[fd00::1":       ErrSyntax,
	} {
		if _, err := Resolve(t.Context(), input); !errors.Is(err, expected) {
			t.Errorf("Resolve(%q) = %v, expected %v", input, err, expected)
		}
	}
}

func FuzzSplitHostPort(f *testing.F) {
	for _, input := range []string{"", "[]", "[::1]:5", "a:b:c", "5"} {
		f.Add(input)
	}
	f.Fuzz(func(t *testing.T, input string) {
		if _, _, err := SplitHostPort(input, DefaultPort); err != nil && strings.ContainsAny(err.Error(), "\n\x1b") {
			t.Errorf("the error is not one plain line: %q", err)
		}
	})
}

func TestHostCandidatesOfBoundSocket(t *testing.T) {
	testAddr := netip.MustParseAddrPort("10.0.0.1:8265")
	if actual := GatherHostCandidates(testAddr, nil); !slices.Equal(actual, []netip.AddrPort{testAddr}) {
		t.Errorf("GatherHostCandidates(%v) = %v, expected only that address", testAddr, actual)
	}
}
