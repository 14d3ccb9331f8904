package room

import (
	"errors"
	"net"
	"strings"
	"testing"
	"time"

	"tanks/transport"
	"tanks/transport/match"
	"tanks/transport/netaddr"
)

func TestLogHasCausesButNoCodeOrChat(t *testing.T) {
	runLANTest(t, func(lan *testLAN) {
		const wrongCode, chat = "blue-elm-fox", "private words"
		host := lan.startHost(HostOptions{}, newOptions("ada"))
		if _, err := lan.joinHost(2, wrongCode); !errors.Is(err, transport.ErrWrongCode) {
			lan.Fatalf("Join = %v, expected ErrWrongCode", err)
		}
		guest, kicked := lan.requireRoom(lan.joinHost(3, testCode)), lan.requireRoom(lan.joinHost(4, testCode))
		client := lan.requireRoom(host.JoinInProcess(lan.Context(), "account", newOptions("bea")))
		for _, r := range []*Room{host, guest, kicked, client} {
			r.SendChat(chat, false)
		}
		host.Kick(host.GetView().Seats[2].Peer, true)
		time.Sleep(time.Second)
		lan.conns[1].Disconnect()
		time.Sleep(10 * time.Second)
		lan.logger.Warn("lookup", "error", &netaddr.LookupError{Host: string(testCode), Err: &net.DNSError{Name: string(testCode), Err: "no such host"}})

		log := lan.getLog()
		for _, expected := range []string{
			"inbound authentication rejected", transport.ErrWrongCode.Error(), "snapshot installed", match.ErrKicked.Error(), "became the sequencer", "redial failed", "no such host",
		} {
			if !strings.Contains(log, expected) {
				lan.Errorf("the log lacks %q:\n%s", expected, log)
			}
		}
		for _, secret := range []string{string(testCode), wrongCode, string(guest.GetView().Code), chat} {
			if strings.Contains(log, secret) {
				lan.Errorf("the log contains %q:\n%s", secret, log)
			}
		}
	})
}
