package mdns

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/net/dns/dnsmessage"

	"tanks/transport/netaddr/netif"
)

var testService = Service{Type: "_test._udp", Port: 8265, Text: []string{"a=1"}}

type datagram struct {
	data                []byte
	source, destination netip.AddrPort
	sentAt              time.Time
}

// fakeLAN is one link in memory. It logs every datagram.
type fakeLAN struct {
	mu      sync.Mutex
	sockets []*fakeSocket
	log     []datagram
}

type fakeSocket struct {
	lan    *fakeLAN
	addr   netip.AddrPort
	queue  chan datagram
	closed chan struct{}
}

func (lan *fakeLAN) openSocket(local netif.Address, port uint16) (socket, error) {
	lan.mu.Lock()
	defer lan.mu.Unlock()
	if port == 0 {
		port = uint16(40000 + len(lan.sockets))
	}
	s := &fakeSocket{lan, netip.AddrPortFrom(local.Addr(), port), make(chan datagram, 1000), make(chan struct{})}
	lan.sockets = append(lan.sockets, s)
	return s, nil
}

func (s *fakeSocket) Close() error { close(s.closed); return nil }

func (s *fakeSocket) readFrom(buffer []byte) (int, netip.AddrPort, error) {
	select {
	case d := <-s.queue:
		return copy(buffer, d.data), d.source, nil
	case <-s.closed:
		return 0, netip.AddrPort{}, net.ErrClosed
	}
}

func (s *fakeSocket) writeTo(data []byte, destination netip.AddrPort) error {
	s.lan.mu.Lock()
	defer s.lan.mu.Unlock()
	d := datagram{data, s.addr, destination, time.Now()}
	s.lan.log = append(s.lan.log, d)
	for _, receiver := range s.lan.sockets {
		if receiver.addr == destination || destination == groupIPv4 && receiver.addr.Port() == mdnsPort {
			receiver.queue <- d
		}
	}
	return nil
}

// listSent returns the datagrams sent from source so far.
func (lan *fakeLAN) listSent(source string) []datagram {
	synctest.Wait()
	lan.mu.Lock()
	defer lan.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(lan.log), func(d datagram) bool { return d.source.String() != source })
}

// sendFrom multicasts message from source.
func (lan *fakeLAN) sendFrom(source string, message dnsmessage.Message) {
	(&link{socket: &fakeSocket{lan: lan, addr: netip.MustParseAddrPort(source)}}).sendTo(message, groupIPv4)
	synctest.Wait()
}

func listAddress(ip string) []netif.Address {
	return []netif.Address{{Prefix: netip.MustParsePrefix(ip + "/24"), InterfaceName: "eth0", InterfaceIndex: 1, Flags: net.FlagMulticast}}
}

func (lan *fakeLAN) newConn(ip string, ports ...uint16) *conn {
	return newConn(func() []netif.Address { return listAddress(ip) }, lan.openSocket, ports...)
}

// startHost starts a responder at 10.0.0.1, and waits for the end of its announcements.
func (lan *fakeLAN) startHost(t *testing.T) *Responder {
	r := startResponder(testService, lan.newConn("10.0.0.1", mdnsPort))
	t.Cleanup(r.Close)
	time.Sleep(5 * time.Second)
	return r
}

// startBrowser browses from 10.0.0.2, and returns a function that gets the latest list.
func (lan *fakeLAN) startBrowser(t *testing.T) func() []Instance {
	lists, err := browseService(t.Context(), lan.newConn("10.0.0.2", mdnsPort, 0), testService.Type)
	if err != nil {
		t.Fatal(err)
	}
	requests := make(chan []Instance)
	go func() {
		var latest []Instance
		for isOpen := true; isOpen; {
			select {
			case latest, isOpen = <-lists:
			case requests <- latest:
			}
		}
	}()
	return func() []Instance {
		synctest.Wait()
		return <-requests
	}
}

func runOnFakeLAN(t *testing.T, test func(*testing.T, *fakeLAN)) {
	synctest.Test(t, func(t *testing.T) { test(t, &fakeLAN{}) })
}

func assertListed(t *testing.T, instances []Instance, expected string) {
	t.Helper()
	actual := ""
	for _, instance := range instances {
		actual += fmt.Sprint(instance.Addrs, instance.Text)
	}
	if actual != expected {
		t.Fatalf("listed %q, expected %q", actual, expected)
	}
}

func newQuery(name string, recordType dnsmessage.Type) dnsmessage.Message {
	return dnsmessage.Message{Questions: []dnsmessage.Question{{Name: dnsmessage.MustNewName(name), Type: recordType, Class: dnsmessage.ClassINET}}}
}

func TestBrowseFollowsInstance(t *testing.T) {
	runOnFakeLAN(t, func(t *testing.T, lan *fakeLAN) {
		host := lan.startHost(t)
		getList := lan.startBrowser(t)
		assertListed(t, getList(), "[10.0.0.1:8265] [a=1]") // with no delay
		host.SetText([]string{"a=2"})
		time.Sleep(maxResponseDelay)
		for range 600 {
			assertListed(t, getList(), "[10.0.0.1:8265] [a=2]")
			time.Sleep(timerInterval)
		}
		host.Close()
		time.Sleep(flushDelay + timerInterval)
		assertListed(t, getList(), "")
	})
}

func TestResponderFollowsAddressChanges(t *testing.T) {
	runOnFakeLAN(t, func(t *testing.T, lan *fakeLAN) {
		var mu sync.Mutex
		var addresses []netif.Address
		setAddresses := func(next []netif.Address, wait time.Duration) {
			mu.Lock()
			addresses = next
			mu.Unlock()
			time.Sleep(wait)
		}
		defer startResponder(testService, newConn(func() []netif.Address {
			mu.Lock()
			defer mu.Unlock()
			return slices.Clone(addresses)
		}, lan.openSocket, mdnsPort)).Close()
		getList := lan.startBrowser(t)
		time.Sleep(time.Minute)
		setAddresses(listAddress("10.0.0.1"), netif.PollInterval)
		assertListed(t, getList(), "[10.0.0.1:8265] [a=1]")
		setAddresses(listAddress("10.0.0.7"), netif.PollInterval+flushDelay)
		assertListed(t, getList(), "[10.0.0.7:8265] [a=1]")
		setAddresses(nil, (recordTTL+1)*time.Second) // no goodbye can be sent
		assertListed(t, getList(), "")
	})
}

func TestQueriesBackOff(t *testing.T) {
	runOnFakeLAN(t, func(t *testing.T, lan *fakeLAN) {
		lan.startBrowser(t)
		start := time.Now()
		time.Sleep(time.Minute)
		var offsets []time.Duration
		for _, d := range lan.listSent("10.0.0.2:5353") {
			offsets = append(offsets, d.sentAt.Sub(start))
			var query dnsmessage.Message
			if err := query.Unpack(d.data); err != nil || query.Questions[0].Class != dnsmessage.ClassINET {
				t.Errorf("query %v (%v) must not request a unicast response", query, err)
			}
		}
		if expected := "[0s 1s 3s 7s 15s 31s]"; fmt.Sprint(offsets) != expected {
			t.Errorf("queries at %v, expected %s", offsets, expected)
		}
	})
}

func TestKnownAnswersSuppressResponses(t *testing.T) {
	runOnFakeLAN(t, func(t *testing.T, lan *fakeLAN) {
		lan.startHost(t)
		lan.startBrowser(t)
		time.Sleep(4 * time.Second)
		// The one-shot query and the first of three others get a response.
		if actual := len(lan.listSent("10.0.0.1:5353")) - announcementCount; actual != 2 {
			t.Errorf("%d responses, expected 2", actual)
		}
	})
}

func TestResponderLimitsMulticastAndIgnoresOtherSubnets(t *testing.T) {
	for source, expected := range map[string]int{"10.0.0.2:5353": 3, "10.0.0.2:40000": 20, "10.0.1.2:5353": 0, "10.0.1.2:40000": 0} {
		runOnFakeLAN(t, func(t *testing.T, lan *fakeLAN) {
			lan.startHost(t)
			for range 20 {
				lan.sendFrom(source, newQuery("_TEST._udp.local.", dnsmessage.TypePTR))
				time.Sleep(100 * time.Millisecond)
			}
			time.Sleep(time.Minute)
			if actual := len(lan.listSent("10.0.0.1:5353")) - announcementCount; actual != expected {
				t.Errorf("20 queries from %s in 2 s got %d responses, expected %d", source, actual, expected)
			}
		})
	}
}

func TestLookupHost(t *testing.T) {
	runOnFakeLAN(t, func(t *testing.T, lan *fakeLAN) {
		host := lan.startHost(t)
		for name, expected := range map[string]string{host.label + ".LOCAL": "[10.0.0.1]", host.label + ".local.": "[10.0.0.1]", "other.local": "[]", "a..local": "[]"} {
			ctx, cancel := context.WithTimeout(t.Context(), 4*time.Second)
			addrs, err := lookupHost(ctx, lan.newConn("10.0.0.2", mdnsPort, 0), name)
			cancel()
			if fmt.Sprint(addrs) != expected || (err == nil) != (len(addrs) > 0) {
				t.Errorf("lookupHost(%q) = %v, %v; expected %s", name, addrs, err, expected)
			}
		}
	})
}

func buildResponse(service Service, label, ip string) dnsmessage.Message {
	return newResponse((&Responder{service: service, label: label}).buildRecords(&link{interfaceAddrs: listAddress(ip)}, recordTTL))
}

func TestBrowseRejectsInvalidResponses(t *testing.T) {
	runOnFakeLAN(t, func(t *testing.T, lan *fakeLAN) {
		getList := lan.startBrowser(t)
		lan.sendFrom("10.0.0.1:5353", buildResponse(Service{"_ipp._tcp", 631, testService.Text}, "a", "10.0.0.1"))
		lan.sendFrom("10.0.0.1:5353", buildResponse(Service{testService.Type, 0, testService.Text}, "a", "10.0.0.1"))
		for _, ip := range []string{"255.255.255.255", "224.0.0.1", "127.0.0.1"} {
			lan.sendFrom("10.0.0.1:5353", buildResponse(testService, "a", ip))
		}
		for _, source := range []string{"10.0.1.1:5353", "10.0.0.1:40000"} {
			lan.sendFrom(source, buildResponse(testService, "a", "10.0.0.1"))
		}
		assertListed(t, getList(), "")
	})
}

func TestCacheIsBounded(t *testing.T) {
	cache := instanceCache{dnsmessage.MustNewName("_test._udp.local."), make(map[cacheKey]*cacheEntry)}
	now := time.Now()
	for i := range 2000 {
		cache.handleResponse(packet{Message: buildResponse(testService, fmt.Sprint(i%100), fmt.Sprint("10.0.0.", i/100)), link: &link{}}, now)
	}
	if list := cache.listInstances(); len(list) != maxInstanceCount || len(list[0].Addrs) != maxAddrCount {
		t.Errorf("%d instances, the first with %d addresses", len(list), len(list[0].Addrs))
	}
}

// FuzzHandlePacket checks that no packet makes the responder or the cache panic.
func FuzzHandlePacket(f *testing.F) {
	for _, message := range []dnsmessage.Message{buildResponse(testService, "a", "10.0.0.1"), newQuery("_test._udp.local.", dnsmessage.TypeALL)} {
		data, _ := message.Pack()
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		runOnFakeLAN(t, func(t *testing.T, lan *fakeLAN) {
			lan.startHost(t)
			lan.startBrowser(t)
			for _, source := range []string{"10.0.0.3:5353", "10.0.0.3:40000"} {
				(&fakeSocket{lan: lan, addr: netip.MustParseAddrPort(source)}).writeTo(data, groupIPv4)
			}
			time.Sleep(2 * time.Second)
		})
	})
}
