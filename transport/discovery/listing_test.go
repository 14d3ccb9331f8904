package discovery

import (
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"tanks/sim"
	"tanks/transport/internal/mdns"
)

var ada = Info{MatchID: 0xada, Name: "Adá 戦車", Mode: sim.Deathmatch, PlayerCount: 2, SeatCount: 8, Open: true, Playing: true}

func parseAddrs(texts ...string) (addrs []netip.AddrPort) {
	for _, text := range texts {
		addrs = append(addrs, netip.MustParseAddrPort(text))
	}
	return addrs
}

func TestMatchIsListedOnceDuringTakeover(t *testing.T) {
	bob, now := ada, time.Now()
	bob.Name = "bob"
	actual := buildGameList([]mdns.Instance{
		{Addrs: parseAddrs("10.0.0.1:8265"), Text: ada.encodeText(), FirstSeen: now},
		{Addrs: parseAddrs("[fd00::3]:9", "[fd00::2]:9", "[fd00::1]:9", "10.0.0.2:9"), Text: bob.encodeText(), FirstSeen: now.Add(time.Second)},
	})
	if expected := []Game{{bob, parseAddrs("10.0.0.2:9", "10.0.0.1:8265", "[fd00::1]:9", "[fd00::2]:9")}}; !reflect.DeepEqual(actual, expected) {
		t.Errorf("got %v, expected %v", actual, expected)
	}
}

func TestInvalidTextIsNotListed(t *testing.T) {
	for name, text := range map[string][]string{
		"no text":          nil,
		"too many players": Info{PlayerCount: 9, SeatCount: 8}.encodeText(),
		"too many seats":   Info{SeatCount: 1000}.encodeText(),
		"an unknown mode":  append(ada.encodeText(), "mode=chess"),
	} {
		if games := buildGameList([]mdns.Instance{{Addrs: parseAddrs("10.0.0.1:1"), Text: text}}); len(games) > 0 {
			t.Errorf("listed an advert with %s", name)
		}
	}
}

func FuzzDecodeText(f *testing.F) {
	f.Add("ada\x1b[2J\u202e\r\n"+strings.Repeat("x", 200), "coop", "1", "8")
	f.Add("\xff\u009b", "ctf", "-1", "99999999999999999999")
	f.Fuzz(func(t *testing.T, name, mode, players, seats string) {
		info, ok := decodeText([]string{"txtvers=1", "match=ada", "name=" + name, "mode=" + mode, "players=" + players, "seats=" + seats})
		if strings.ContainsAny(info.Name, "\x1b\r\n\u009b\u202e") || len(info.Name) > 4*maxNameLength {
			t.Errorf("the name is %q", info.Name)
		}
		if again, stillOK := decodeText(info.encodeText()); ok && (!stillOK || again != info) {
			t.Errorf("%+v reads back as %+v", info, again)
		}
	})
}
