package pathmux

import (
	"log/slog"
	"net/netip"
	"slices"
	"testing"
	"time"

	"tanks/transport/internal/udpsock"
)

// The tests of package transport run this package beneath real DTLS, behind NATs.
// These cover the input that no honest peer sends.

var (
	// testRecord begins like an encrypted DTLS record.
	testRecord = []byte{23, 0xfe, 0xfd, 0, 1, 0}
	otherAddr  = netip.MustParseAddrPort("198.51.100.1:1")
)

func getTestRoute(id PeerID) udpsock.Route {
	return udpsock.Route{Remote: netip.AddrPortFrom(netip.AddrFrom4([4]byte{203, 0, 113, byte(id)}), 8265)}
}

// testRouter is peer 1. It has direct paths to the members 2 and 3, and to the non-member 4.
type testRouter struct {
	*router
	now time.Time
}

var remoteKey = probeKey{1}

func newTestRouter(isHub bool) *testRouter {
	r := &testRouter{newRouter(1, isHub, slog.New(slog.DiscardHandler)), time.Unix(1e9, 0)}
	r.setMembers(r.now, []PeerID{2, 3})
	for id := PeerID(2); id <= 4; id++ {
		r.addPeer(r.now, id, getTestRoute(id))
		r.peers[id].local.Key = probeKey{byte(id)}
		r.handleSignal(r.now, id, encodeSignal(signal{Info: peerInfo{Key: remoteKey}, Version: 1}))
	}
	r.advance(r.now)
	r.output = output{}
	return r
}

// collectReplies returns what the router sends in response to data.
func (r *testRouter) collectReplies(from netip.AddrPort, data []byte) []udpsock.Datagram {
	r.output = output{}
	r.handleDatagram(r.now, udpsock.Datagram{Route: udpsock.Route{Remote: from}, Data: data})
	return r.output.datagrams
}

// sendIntoSilence sends to peer 2 for duration with no reply, and returns the pings to addr.
func (r *testRouter) sendIntoSilence(duration time.Duration, addr netip.AddrPort) (pings []probe) {
	for end := r.now.Add(duration); r.now.Before(end); r.now = r.now.Add(25 * time.Millisecond) {
		r.output = output{}
		r.sendPayload(r.now, 2, testRecord)
		r.advance(r.now)
		for _, d := range r.output.datagrams {
			if ping, ok := decodeProbe(d.Data); ok && d.Route.Remote == addr {
				pings = append(pings, ping)
			}
		}
	}
	return pings
}

func (r *testRouter) offerCandidate(addr netip.AddrPort) {
	r.handleSignal(r.now, 2, encodeSignal(signal{Info: peerInfo{Key: remoteKey, Candidates: []netip.AddrPort{addr}}, Version: 2}))
}

func TestOnlyAnAuthenticatedEchoValidatesAPath(t *testing.T) {
	r := newTestRouter(false)
	r.offerCandidate(otherAddr)
	nonce := r.sendIntoSilence(200*time.Millisecond, otherAddr)[0].Nonce
	for _, test := range []struct {
		name     string
		from     netip.AddrPort
		key      probeKey
		message  probe
		expected bool
	}{
		{"a ping", otherAddr, probeKey{2}, probe{Type: typePing, Sender: 2, Nonce: nonce, Counter: 1}, false},
		{"another member's key", otherAddr, probeKey{3}, probe{Type: typePong, Sender: 2, Nonce: nonce}, false},
		{"a guessed nonce", otherAddr, probeKey{2}, probe{Type: typePong, Sender: 2}, false},
		{"another source", getTestRoute(2).Remote, probeKey{2}, probe{Type: typePong, Sender: 2, Nonce: nonce}, false},
		{"the echo", otherAddr, probeKey{2}, probe{Type: typePong, Sender: 2, Nonce: nonce}, true},
	} {
		r.collectReplies(test.from, test.key.encodeProbe(test.message))
		if isValid := r.peers[2].selected.isValid(); isValid != test.expected {
			t.Errorf("after %s: isValid = %v", test.name, isValid)
		}
	}
}

func TestReplayedPingIsIgnored(t *testing.T) {
	r := newTestRouter(false)
	ping := probeKey{2}.encodeProbe(probe{Type: typePing, Sender: 2, Counter: 1})
	if first, replayed := r.collectReplies(getTestRoute(2).Remote, ping), r.collectReplies(otherAddr, ping); len(first) != 1 || len(replayed) != 0 {
		t.Errorf("%d replies to the ping and %d to its replay, expected 1 and 0", len(first), len(replayed))
	}
}

func TestProbesBackOff(t *testing.T) {
	r := newTestRouter(false)
	r.offerCandidate(otherAddr)
	early := len(r.sendIntoSilence(silenceTimeout+fastProbePeriod, otherAddr))
	r.sendIntoSilence(5*time.Second, otherAddr)
	if late := len(r.sendIntoSilence(10*time.Second, otherAddr)); early != 20 || late != 10 {
		t.Errorf("%d pings in the first 2 s and %d in a later 10 s, expected 20 and 10", early, late)
	}
}

func TestForbiddenCandidatesAreNotProbed(t *testing.T) {
	for _, text := range []string{"127.0.0.1:1", "169.254.0.1:1", "224.0.0.1:1", "255.255.255.255:1", "0.0.0.0:1", "198.51.100.1:0", "[::ffff:127.0.0.1]:1", "[100::1]:1"} {
		r, addr := newTestRouter(false), netip.MustParseAddrPort(text)
		if r.offerCandidate(addr); len(r.sendIntoSilence(time.Second, addr)) != 0 {
			t.Errorf("%s was probed", addr)
		}
	}
	hub := newTestRouter(true)
	if hub.offerCandidate(otherAddr); len(hub.sendIntoSilence(time.Second, otherAddr)) != 0 {
		t.Error("a hub probed a candidate")
	}
}

func TestOnlyMembersAreForwarded(t *testing.T) {
	for _, test := range []struct {
		isHub    bool
		from, to PeerID
		expected int
	}{{false, 2, 3, 1}, {false, 2, 4, 0}, {false, 4, 3, 0}, {false, 9, 3, 0}, {false, 2, 2, 0}, {true, 2, 3, 0}} {
		r := newTestRouter(test.isHub)
		if replies := r.collectReplies(getTestRoute(test.from).Remote, encodeForward(typeForwardRequest, test.to, testRecord)); len(replies) != test.expected {
			t.Errorf("%+v: %d datagrams", test, len(replies))
		}
	}
}

func TestHubNamesNoPeerToAnother(t *testing.T) {
	for isHub, expected := range map[bool][]PeerID{false: {2, 3}, true: nil} {
		if neighbors := newTestRouter(isHub).peers[2].local.Neighbors; !slices.Equal(neighbors, expected) {
			t.Errorf("isHub = %v: neighbors = %v, expected %v", isHub, neighbors, expected)
		}
	}
}

// A member's datagram draws at most a pong and a ping, and leaves the path table bounded.
func FuzzDatagram(f *testing.F) {
	f.Add(testRecord)
	f.Add(encodeForward(typeForwardRequest, 3, testRecord))
	f.Add(probeKey{2}.encodeProbe(probe{Type: typePing, Sender: 2, Counter: 1, IsSilent: true}))
	f.Add(encodeForward(typeForwarded, 3, probeKey{3}.encodeProbe(probe{Type: typePing, Sender: 3, Counter: 1 << 62})))
	f.Fuzz(func(t *testing.T, data []byte) {
		r := newTestRouter(false)
		if len(data) >= probeBodySize { // the MAC would otherwise hide the handlers from the fuzzer
			body := data[:probeBodySize:probeBodySize]
			r.collectReplies(otherAddr, append(body, probeKey{2}.computeMAC(body)...))
		}
		if replies := r.collectReplies(getTestRoute(2).Remote, data); len(replies) > 2 {
			t.Errorf("%d replies", len(replies))
		}
		if selected := r.peers[2].selected; selected.Addr != getTestRoute(2).Remote {
			t.Errorf("path %+v was selected without a pong", selected.Path)
		}
	})
}

func FuzzSignal(f *testing.F) {
	f.Add(encodeSignal(signal{Info: peerInfo{remoteKey, []netip.AddrPort{otherAddr}, []PeerID{3}, otherAddr}, Version: 2, NeedsAck: true}))
	f.Add(encodeSignal(signal{Info: peerInfo{Key: probeKey{9}, Candidates: make([]netip.AddrPort, maxCandidates+1)}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		r := newTestRouter(false)
		r.handleSignal(r.now, 2, data)
		r.sendIntoSilence(200*time.Millisecond, otherAddr)
		for _, state := range r.peers[2].paths {
			if state.Kind == Direct && !isValidCandidate(state.Addr) || len(r.peers[2].paths) > maxCandidates+1 {
				t.Errorf("path %+v of %d", state.Path, len(r.peers[2].paths))
			}
		}
	})
}
