package room

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"os"
	"slices"
	"sync"
	"time"

	"tanks/sim"
	"tanks/transport/discovery"
	"tanks/transport/match"
	"tanks/transport/netaddr/netif"
)

// advertisement is the state of a room's LAN advertisement.
type advertisement struct {
	mu               sync.Mutex
	advertiser       Advertiser         // nil unless this peer is the sequencer
	stopAddressWatch context.CancelFunc // set while advertiser is
	isClosed         bool
}

func (a *advertisement) stopAdvertiserLocked() {
	if a.advertiser != nil {
		a.stopAddressWatch()
		a.advertiser.Close()
		a.advertiser = nil
	}
}

func (a *advertisement) closeAdvertiser() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.isClosed = true
	a.stopAdvertiserLocked()
}

// updateAdvertisement advertises the match while this peer is its sequencer, so that it is listed once.
func (r *Room) updateAdvertisement(view *match.View) {
	a := &r.advertisement
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case r.endpoint == nil || r.config.Advertise == nil || a.isClosed:
	case !view.IsSequencer:
		a.stopAdvertiserLocked()
	case a.advertiser != nil:
		a.advertiser.Update(r.buildDiscoveryInfo(view))
	default:
		addresses := r.endpoint.ListLocalAddresses()
		if len(addresses) > 0 && !slices.ContainsFunc(addresses, func(a netif.Address) bool { return a.Flags&net.FlagMulticast != 0 }) {
			r.postNotice("This network has no multicast, so friends must type the address.")
		}
		a.advertiser = r.config.Advertise(r.GetLocalAddr().Port(), r.endpoint.ListLocalAddresses, r.buildDiscoveryInfo(view))
		var ctx context.Context
		ctx, a.stopAddressWatch = context.WithCancel(context.Background())
		go r.watchAddress(ctx, r.getReachableAddr())
	}
}

func (r *Room) buildDiscoveryInfo(view *match.View) discovery.Info {
	info := discovery.Info{MatchID: discovery.MatchID(view.MatchID), Mode: view.Setup.Mode, SeatCount: sim.MaxSeats, Open: view.Code == "", Playing: view.Playing}
	for _, peer := range view.Peers {
		if peer.IsLocal {
			info.Name = cmp.Or(peer.Name, r.advertisedName, getHostname())
		}
	}
	for _, seat := range view.Seats {
		if seat.Name != "" && !seat.Bot && seat.Link.State != match.LinkDisconnected {
			info.PlayerCount++
		}
	}
	return info
}

// getHostname names a dedicated host, which has no player name.
var getHostname = sync.OnceValue(func() string {
	name, _ := os.Hostname()
	return cmp.Or(name, "server")
})

// getReachableAddr returns the address at which another player now reaches r.endpoint.
func (r *Room) getReachableAddr() netip.AddrPort { return r.endpoint.GatherHostCandidates()[0] }

// watchAddress posts a notice with the new invite whenever the address differs
// from previous, until ctx ends.
func (r *Room) watchAddress(ctx context.Context, previous netip.AddrPort) {
	ticks := time.Tick(netif.PollInterval)
	for {
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
		if current := r.getReachableAddr(); current != previous {
			previous = current
			if isRemote(current) && r.getInternetStatus().Room == 0 {
				r.postNotice("New address. To join: " + r.GetInvite().Command)
			}
		}
	}
}
