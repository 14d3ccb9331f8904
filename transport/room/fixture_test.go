package room

import (
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"tanks/sim"
	"tanks/transport/discovery"
	"tanks/transport/joincode"
	"tanks/transport/match"
	"tanks/transport/memnet"
	"tanks/transport/netaddr/netif"
)

const testCode joincode.Code = "red-oak-owl"

// testLAN runs rooms on memnet in virtual time. A synctest bubble does not end while a
// goroutine remains, so each test also shows that Close leaks none.
type testLAN struct {
	*testing.T
	network *memnet.Network
	conns   map[int]*memnet.Conn // by machine
	logger  *slog.Logger

	mutex          sync.Mutex
	advertisements map[int]discovery.Info // by machine
	log            strings.Builder
}

func runLANTest(t *testing.T, test func(*testLAN)) {
	synctest.Test(t, func(t *testing.T) {
		lan := &testLAN{T: t, network: memnet.New(1, memnet.Link{}), conns: map[int]*memnet.Conn{}, advertisements: map[int]discovery.Info{}}
		lan.logger = slog.New(slog.NewTextHandler(lan, &slog.HandlerOptions{Level: slog.LevelDebug}))
		test(lan)
	})
}

func getMachineAddr(machine int) netip.AddrPort {
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte{10, 0, 0, byte(machine)}), 8265)
}

func (lan *testLAN) newConfig(machine int) Config {
	return Config{
		ListenAddress: getMachineAddr(machine).String(),
		Logger:        lan.logger,
		ListenPacket: func(address string) (net.PacketConn, error) {
			lan.conns[machine] = lan.network.Listen(address)
			return lan.conns[machine], nil
		},
		Advertise: func(_ uint16, _ func() []netif.Address, info discovery.Info) Advertiser {
			advertiser := fakeAdvertiser{lan, machine}
			advertiser.Update(info)
			return advertiser
		},
		ListenSSH: func(string, *Room) (SSHServer, error) { return new(fakeSSHServer), nil },
	}
}

// requireRoom fails the test if err is set, and otherwise closes r when the test ends.
func (lan *testLAN) requireRoom(r *Room, err error) *Room {
	lan.Helper()
	if err != nil {
		lan.Fatal(err)
	}
	lan.Cleanup(r.Close)
	time.Sleep(time.Second) // for the admission to reach every peer
	return r
}

func newOptions(name string) match.Options { return match.Options{Names: []string{name}} }

// startHost opens a lobby on machine 1 that does not start by itself.
func (lan *testLAN) startHost(hostOptions HostOptions, options match.Options) *Room {
	hostOptions.Code = testCode
	return lan.requireRoom(Host(lan.newConfig(1), hostOptions, options, match.Setup{Mode: sim.Deathmatch, AutoStartPlayerCount: sim.MaxSeats}))
}

func (lan *testLAN) joinHost(machine int, code joincode.Code) (*Room, error) {
	return Join(lan.Context(), lan.newConfig(machine), []netip.AddrPort{getMachineAddr(1)}, code, newOptions(fmt.Sprint("guest", machine)))
}

func (lan *testLAN) getAdvertisements() map[int]discovery.Info {
	lan.mutex.Lock()
	defer lan.mutex.Unlock()
	return maps.Clone(lan.advertisements)
}

// Write receives the output of lan.logger.
func (lan *testLAN) Write(record []byte) (int, error) {
	lan.mutex.Lock()
	defer lan.mutex.Unlock()
	return lan.log.Write(record)
}

func (lan *testLAN) getLog() string {
	lan.mutex.Lock()
	defer lan.mutex.Unlock()
	return lan.log.String()
}

type fakeAdvertiser struct {
	lan     *testLAN
	machine int
}

func (a fakeAdvertiser) Update(info discovery.Info) {
	a.lan.mutex.Lock()
	defer a.lan.mutex.Unlock()
	a.lan.advertisements[a.machine] = info
}

func (a fakeAdvertiser) Close() {
	a.lan.mutex.Lock()
	defer a.lan.mutex.Unlock()
	delete(a.lan.advertisements, a.machine)
}

type fakeSSHServer struct {
	SSHServer // nil; the tests call only the methods below
	code      atomic.Pointer[joincode.Code]
}

func (s *fakeSSHServer) SetCode(code joincode.Code) { s.code.Store(&code) }
func (s *fakeSSHServer) Close() error               { return nil }
