package connect

import (
	"testing"

	"tanks/transport/joincode"
)

func TestParseInvite(t *testing.T) {
	for typed, expected := range map[string][2]string{
		" attic.local:8266 ":                                {"attic.local:8266", ""},
		"10.0.0.2 --code red-oak-owl":                       {"10.0.0.2", "red-oak-owl"},
		"Come to 4821@play.example.org, code: red oak owl.": {"4821@play.example.org", "red-oak-owl"},
		"Friends type tanks join 4821@play.example.org Join code red-oak-owl Host key SHA256:x": {"4821@play.example.org", "red-oak-owl"},
		"tanks join 10.0.0.2":                       {"10.0.0.2", ""},
		"tanks join 10.0.0.2 --code red-oak-owl":    {"10.0.0.2", "red-oak-owl"},
		"./tanks join '[fd00::2]:9' --code='A dog'": {"[fd00::2]:9", "a-dog"},
	} {
		if address, code := parseInvite(typed); address != expected[0] || code != joincode.Code(expected[1]) {
			t.Errorf("parseInvite(%q) = %q, %q, expected %q", typed, address, code, expected)
		}
	}
}
