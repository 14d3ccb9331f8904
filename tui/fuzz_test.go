package tui

import (
	"bytes"
	"net/netip"
	"strings"
	"testing"
	"time"

	"tanks/sim"
	"tanks/transport"
	"tanks/transport/lockstep"
	"tanks/transport/match"
	"tanks/transport/memnet"
	"tanks/transport/room"
)

// cborMap spells out wire messages, whose types are not exported.
type cborMap = map[int]any

const admitKind, sayKind, configureKind, startKind, kickKind = 0, 2, 11, 12, 16

// FuzzWireToDraw has the leader of a match send arbitrary bytes over DTLS, as a
// command and as a datagram, while a guest's App draws the lobby and the battle.
// Coverage varies with the random keys, so run it with -fuzzminimizetime 0.
func FuzzWireToDraw(f *testing.F) {
	for index, command := range []cborMap{
		{1: admitKind, 9: cborMap{1: []string{"a", "b", "c"}, 12: transport.Peer{Fingerprint: transport.Fingerprint{1}}}},
		{1: sayKind, 3: "\x1b[2J\u202e世界"},
		{1: configureKind, 8: match.Setup{Mode: sim.CaptureTheFlag, BotCount: 8}},
		{1: kickKind, 2: true},
	} {
		f.Add(lockstep.Marshal(command), index%2 == 1)
	}
	f.Fuzz(func(t *testing.T, body []byte, isSpectator bool) {
		runAppTest(t, (*App).OpenTitleMenu, func(h *appHarness) { sendToDrawnGuest(h, body, isSpectator) })
	})
}

// A change to the wire format would otherwise leave FuzzWireToDraw sending commands that are all ignored.
func TestFuzzedCommandsReachTheGuest(t *testing.T) {
	runAppTest(t, (*App).OpenTitleMenu, func(h *appHarness) {
		if !sendToDrawnGuest(h, nil, false) {
			t.Error("the start command had no effect")
		}
	})
}

// sendToDrawnGuest sends body before the guest joins, in the lobby and in battle. A panic in the draw fails d.
func sendToDrawnGuest(h *appHarness, body []byte, isSpectator bool) (isPlaying bool) {
	network := memnet.New(1, memnet.Link{})
	var endpoints [3]*transport.Endpoint
	for i, address := range []string{"127.0.0.1:1", "127.0.0.1:2", "127.0.0.1:3"} {
		var err error
		if endpoints[i], err = transport.NewEndpoint(network.Listen(address), match.Version); err != nil {
			h.Fatal(err)
		}
		defer endpoints[i].Close()
	}
	serverEndpoint, senderEndpoint, guestEndpoint := endpoints[0], endpoints[1], endpoints[2]
	server, err := match.Host(serverEndpoint, "", match.Options{}, match.Setup{AutoStartPlayerCount: sim.MaxSeats})
	if err != nil {
		h.Fatal(err)
	}
	defer server.Close()
	join := func(endpoint *transport.Endpoint, options match.Options) *room.Room {
		game, err := room.JoinFromEndpoint(h.Context(), room.Config{}, endpoint, []netip.AddrPort{serverEndpoint.GetLocalAddr()}, "", options)
		if err != nil {
			h.Fatal(err)
		}
		time.Sleep(time.Second / 2)
		return game
	}
	sender := join(senderEndpoint, match.Options{Names: []string{"sender"}})
	defer sender.Close()
	commandNumber := 0
	sendCommand := func(body []byte) {
		commandNumber++
		list := []cborMap{{1: commandNumber, 3: body}}
		senderEndpoint.Send(serverEndpoint.GetFingerprint(), append([]byte{0x80}, lockstep.Marshal(cborMap{1: list})...))
		senderEndpoint.Send(guestEndpoint.GetFingerprint(), body)
		time.Sleep(time.Second / 4)
	}

	// A body cannot know the guest's random fingerprint, so Key{1} stands for it.
	guestKey := guestEndpoint.GetFingerprint()
	body = bytes.ReplaceAll(body, new(transport.Fingerprint{1})[:], guestKey[:])
	sendCommand(body)
	playerCount := 1
	if isSpectator {
		playerCount = 0
	}
	options, input := h.app.console.NewMatchOptions(playerCount)
	guest := join(guestEndpoint, options)
	defer guest.Session.Close()
	h.app.loop.Post(func() { h.app.openOnlineMatch(guest, input) })
	sendCommand(body)
	h.getScreenText()
	sendCommand(lockstep.Marshal(cborMap{1: startKind}))
	sendCommand(body)
	h.getScreenText()
	for _, session := range []*match.Session{server, guest.Session} {
		if err := session.Err(); err != nil && strings.Contains(err.Error(), "crashed") {
			h.Error(err)
		}
	}
	return guest.GetView().Playing
}
