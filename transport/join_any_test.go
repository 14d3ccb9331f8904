package transport

import (
	"errors"
	"net/netip"
	"testing"
)

func TestJoinAnyWaitsForSuccess(t *testing.T) {
	for name, startWrongResponder := range map[string]func(*testNetwork){
		"other code":    func(n *testNetwork) { n.startNode("10.0.0.9:8265").AcceptWithCode("other-code") },
		"open game":     func(n *testNetwork) { n.startNode("10.0.0.9:8265").AcceptWithCode("") },
		"other version": func(n *testNetwork) { n.startNode("10.0.0.9:8265", "2").AcceptWithCode(testCode) },
		"no response":   func(*testNetwork) {},
	} {
		t.Run(name, func(t *testing.T) {
			runSimulation(t, func(t *testing.T, n *testNetwork) {
				startWrongResponder(n)
				host, guest := n.startHost(), n.startNode("10.0.0.2:4000")
				key, err := guest.JoinAny(t.Context(), []netip.AddrPort{netip.MustParseAddrPort("10.0.0.9:8265"), host.GetLocalAddr()}, testCode)
				if err != nil || key != host.GetFingerprint() {
					t.Errorf("JoinAny = %v, %v; expected the host's fingerprint", key, err)
				}
			})
		})
	}
}

func TestJoinAnyReturnsMostUsefulError(t *testing.T) {
	runSimulation(t, func(t *testing.T, n *testNetwork) {
		otherVersion, host, guest := n.startNode("10.0.0.9:8265", "2"), n.startHost(), n.startNode("10.0.0.2:4000")
		otherVersion.AcceptWithCode(testCode)
		addrs := []netip.AddrPort{netip.MustParseAddrPort("10.0.0.8:8265"), otherVersion.GetLocalAddr(), host.GetLocalAddr()}
		if _, err := guest.JoinAny(t.Context(), addrs, ""); !errors.Is(err, ErrCodeRequired) {
			t.Errorf("JoinAny = %v, expected ErrCodeNeeded", err)
		}
	})
}
