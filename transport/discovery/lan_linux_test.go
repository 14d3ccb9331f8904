package discovery

import (
	"errors"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/net/dns/dnsmessage"
	"golang.org/x/sys/unix"

	"tanks/transport"
	"tanks/transport/netaddr"
)

var mdnsGroup = &net.UDPAddr{IP: net.IPv4(224, 0, 0, 251), Port: 5353}

// enterPrivateNetwork reports whether the test runs in a network namespace of its
// own, which has only a loopback interface. If not, it runs it again in one.
func enterPrivateNetwork(t *testing.T) bool {
	const marker = "TANKS_TEST_PRIVATE_NETWORK"
	if os.Getenv(marker) != "" {
		return true
	}
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=20s", "-test.v")
	child.Env = append(os.Environ(), marker+"=1")
	child.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
	}
	output, err := child.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		t.Fatalf("%s", output)
	} else if err != nil || strings.Contains(string(output), "--- SKIP") {
		t.Skipf("this system allows no private network: %v %s", err, output)
	}
	return false
}

// setUpLoopback also adds addresses in two subnets, since 127.0.0.1 sends no multicast.
func setUpLoopback(t *testing.T, flags uint16) {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Close(socket)
	request, _ := unix.NewIfreq("lo")
	request.SetUint16(flags)
	errs := []error{unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)}
	for name, addr := range map[string][]byte{"lo:1": {192, 0, 2, 1}, "lo:2": {203, 0, 113, 1}} {
		alias, _ := unix.NewIfreq(name)
		alias.SetInet4Addr(addr)
		errs = append(errs, unix.IoctlIfreq(socket, unix.SIOCSIFADDR, alias))
	}
	if err := errors.Join(errs...); err != nil {
		t.Skip(err)
	}
}

func advertiseGame(t *testing.T, info Info) *Advertiser {
	endpoint, err := transport.Config{Version: "1"}.ListenHost("")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { endpoint.Close() })
	endpoint.AcceptWithCode("")
	advert := Advertise(endpoint.GetLocalAddr().Port(), endpoint.ListLocalAddresses, info, nil)
	t.Cleanup(advert.Close)
	return advert
}

func TestTwoHostsOnOneMachine(t *testing.T) {
	if !enterPrivateNetwork(t) {
		return
	}
	setUpLoopback(t, unix.IFF_UP)
	if _, err := Find(t.Context()); !errors.Is(err, ErrMulticastUnavailable) {
		t.Errorf("without multicast, Find = %v", err)
	}
	setUpLoopback(t, unix.IFF_UP|unix.IFF_MULTICAST)

	bob := Info{Name: "bob", PlayerCount: 1, SeatCount: 4}
	first, second := advertiseGame(t, ada), advertiseGame(t, bob)
	lists, err := Browse(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	until := func(done func([]Game) bool) (games []Game) {
		for games = <-lists; !done(games); games = <-lists {
		}
		return games
	}
	games := until(func(g []Game) bool { return len(g) == 2 })
	if games[0].Info != ada || games[1].Info != bob || games[0].Addrs[0].Port() != 8265 || games[1].Addrs[0].Port() != 8266 {
		t.Fatalf("found %v", games)
	}
	bob.PlayerCount++
	second.Update(bob)
	until(func(g []Game) bool { return len(g) == 2 && g[1].Info == bob })
	first.Close()
	until(func(g []Game) bool { return len(g) == 1 })

	if games, err = Find(t.Context()); err != nil || len(games) != 1 || games[0].Info != bob {
		t.Fatalf("Find = %v, %v", games, err)
	}
	guest, err := transport.Config{Version: "1"}.Listen("")
	if err != nil {
		t.Fatal(err)
	}
	defer guest.Close()
	// A host on every interface must answer from whichever address is dialled.
	for _, addr := range []netip.AddrPort{games[0].Addrs[0], netip.MustParseAddrPort("127.0.1.1:8266")} {
		if _, err := guest.Join(t.Context(), addr, ""); err != nil {
			t.Error(err)
		}
	}
}

func TestUnicastReachesSystemResponder(t *testing.T) {
	if !enterPrivateNetwork(t) {
		return
	}
	setUpLoopback(t, unix.IFF_UP|unix.IFF_MULTICAST)
	// For a multicast address this binds the wildcard with SO_REUSEADDR, as avahi does.
	systemResponder, err := net.ListenUDP("udp4", mdnsGroup)
	if err != nil {
		t.Fatal(err)
	}
	defer systemResponder.Close()
	advertiseGame(t, ada)
	if _, err := Find(t.Context()); err != nil { // the advert's sockets are open
		t.Fatal(err)
	}
	const payload = "unicast"
	systemResponder.WriteTo([]byte(payload), &net.UDPAddr{IP: net.IPv4(192, 0, 2, 1), Port: 5353})
	systemResponder.SetDeadline(time.Now().Add(5 * time.Second))
	buffer := make([]byte, 1500)
	for n := 0; string(buffer[:n]) != payload; {
		if n, err = systemResponder.Read(buffer); err != nil {
			t.Fatal(err)
		}
	}
}

func TestResolveLocalName(t *testing.T) {
	if !enterPrivateNetwork(t) {
		return
	}
	setUpLoopback(t, unix.IFF_UP|unix.IFF_MULTICAST)
	loopback, _ := net.InterfaceByName("lo")
	responder, err := net.ListenMulticastUDP("udp4", loopback, mdnsGroup)
	if err != nil {
		t.Fatal(err)
	}
	defer responder.Close()
	response, _ := (&dnsmessage.Message{Response: true, Answers: []dnsmessage.Resource{{
		Header: dnsmessage.ResourceHeader{Name: dnsmessage.MustNewName("Mira.local."), Class: dnsmessage.ClassINET, TTL: 10},
		Body:   &dnsmessage.AResource{A: [4]byte{192, 0, 2, 7}},
	}}}).Pack()
	go func() {
		for {
			_, source, err := responder.ReadFromUDP(make([]byte, 1500))
			if err != nil {
				return
			}
			if source.Port != mdnsGroup.Port {
				responder.WriteToUDP(response, source)
			}
		}
	}()
	addrs, err := netaddr.Resolve(t.Context(), "mira.local:9000")
	if expected := netip.MustParseAddrPort("192.0.2.7:9000"); err != nil || addrs[0] != expected {
		t.Errorf("Resolve = %v, %v; expected %v", addrs, err, expected)
	}
}

func TestGuestKeepsToJoinedNetwork(t *testing.T) {
	if !enterPrivateNetwork(t) {
		return
	}
	setUpLoopback(t, unix.IFF_UP|unix.IFF_MULTICAST)
	openEndpoint := func(address string) *transport.Endpoint {
		endpoint, err := transport.Config{Version: "1"}.Listen(address)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { endpoint.Close() })
		endpoint.AcceptWithCode("")
		return endpoint
	}
	vpnHost, guest := openEndpoint("203.0.113.1"), openEndpoint(":9000")
	if _, err := guest.JoinAny(t.Context(), []netip.AddrPort{vpnHost.GetLocalAddr()}, ""); err != nil {
		t.Fatal(err)
	}
	vpnAddr, lanAddr := netip.MustParseAddrPort("203.0.113.1:9000"), netip.MustParseAddrPort("192.0.2.1:9000")
	for _, addr := range []netip.AddrPort{lanAddr, vpnAddr} {
		if _, err := openEndpoint("192.0.2.1").Join(t.Context(), addr, ""); !errors.Is(err, transport.ErrNoResponse) {
			t.Errorf("Join(%v) from the other network = %v, expected ErrNobody", addr, err)
		}
	}
	if _, err := openEndpoint("203.0.113.1").Join(t.Context(), vpnAddr, ""); err != nil {
		t.Errorf("Join from the joined network: %v", err)
	}
	defer Advertise(guest.GetLocalAddr().Port(), guest.ListLocalAddresses, ada, nil).Close()
	expected := []netip.AddrPort{vpnAddr}
	if games, err := Find(t.Context()); err != nil || !slices.Equal(games[0].Addrs, expected) || !slices.Equal(guest.GatherHostCandidates(), expected) {
		t.Errorf("Find = %v, %v and FriendAddrs = %v; expected only %v", games, err, guest.GatherHostCandidates(), vpnAddr)
	}
}
