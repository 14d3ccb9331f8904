package portmap

import (
	"context"
	"errors"
	"log/slog"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

var publicAddr = netip.MustParseAddrPort("203.0.113.2:8265")

// fakeClient is a protocol whose gateway answers after discoveryDelay.
type fakeClient struct {
	name           string
	discoveryDelay time.Duration

	mutex        sync.Mutex
	externalAddr netip.AddrPort // zero to refuse requests
	expiresAt    time.Time
}

const fakeLifetime = 20 * time.Second

func (c *fakeClient) getName() string { return c.name }

func (c *fakeClient) discoverService(ctx context.Context) error {
	sleepContext(ctx, c.discoveryDelay)
	return ctx.Err()
}

func (c *fakeClient) requestMapping(context.Context) (lease, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !c.externalAddr.IsValid() {
		return lease{}, checkResultCode(2)
	}
	c.expiresAt = time.Now().Add(fakeLifetime)
	return lease{c.externalAddr, fakeLifetime}, nil
}

func (c *fakeClient) removeMapping(context.Context) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.expiresAt = time.Time{}
	return nil
}

func (c *fakeClient) isMapped() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return time.Now().Before(c.expiresAt)
}

func (c *fakeClient) setExternalAddr(addr netip.AddrPort) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.externalAddr = addr
}

type testMapper struct {
	status atomic.Value
	stop   func()
}

func (m *testMapper) getStatus() Status { return m.status.Load().(Status) }

func startWithClients(clients ...client) *testMapper {
	ctx, cancel := context.WithCancel(context.Background())
	m := &testMapper{stop: func() {
		cancel()
		synctest.Wait()
	}}
	go mapper{func(status Status) { m.status.Store(status) }, slog.New(slog.DiscardHandler)}.runAttempts(ctx, func() ([]client, error) { return clients, nil })
	return m
}

func TestMappingIsRenewedAndRemoved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		silent := &fakeClient{name: "silent", discoveryDelay: time.Hour}
		refusing := &fakeClient{name: "refusing"}
		fast := &fakeClient{name: "fast", discoveryDelay: 40 * time.Millisecond, externalAddr: publicAddr}
		slow := &fakeClient{name: "slow", discoveryDelay: 2 * time.Second, externalAddr: publicAddr}
		mapper := startWithClients(silent, refusing, slow, fast)
		synctest.Sleep(50 * time.Millisecond)
		if status, expected := mapper.getStatus(), (Status{ExternalAddr: publicAddr, Protocol: "fast"}); status != expected {
			t.Errorf("status = %+v, expected %+v", status, expected)
		}
		for second := range 300 {
			if synctest.Sleep(time.Second); !fast.isMapped() || slow.isMapped() {
				t.Fatalf("after %d s: fast mapped = %v, slow mapped = %v", second, fast.isMapped(), slow.isMapped())
			}
		}
		fast.setExternalAddr(netip.AddrPort{})
		if synctest.Sleep(fakeLifetime); mapper.getStatus().Protocol != "slow" {
			t.Errorf("status after a failed renewal = %+v, expected protocol slow", mapper.getStatus())
		}
		if mapper.stop(); slow.isMapped() {
			t.Error("cancellation did not remove the mapping")
		}
	})
}

func TestStatusNamesTheFailure(t *testing.T) {
	for expected, gateway := range map[error]*fakeClient{
		ErrUnsupported: {discoveryDelay: time.Hour},
		ErrRefused:     {},
		ErrDoubleNAT:   {externalAddr: netip.MustParseAddrPort("100.64.0.9:8265")},
	} {
		synctest.Test(t, func(t *testing.T) {
			mapper := startWithClients(gateway)
			defer mapper.stop()
			if synctest.Sleep(requestTimeout); !errors.Is(mapper.getStatus().Err, expected) {
				t.Errorf("status = %+v, expected %v", mapper.getStatus(), expected)
			}
		})
	}
}

func TestLoopbackSocketHasNoGateway(t *testing.T) {
	if _, err := createDefaultClients(netip.MustParseAddrPort("127.0.0.1:8265")); !errors.Is(err, ErrNoGateway) {
		t.Errorf("error = %v, expected ErrNoGateway", err)
	}
}
