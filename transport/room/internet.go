package room

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"time"

	"tanks/transport"
	"tanks/transport/match"
	"tanks/transport/netaddr/netif"
	"tanks/transport/portmap"
	"tanks/transport/relay"
)

// InternetOptions opens a hosted room to the internet. With the zero value, a room
// contacts neither the router nor any server.
type InternetOptions struct {
	// IsEnabled turns on port mapping and IPv6. Server implies it.
	IsEnabled bool
	// Server is the HOST[:PORT] of a relay server, or empty.
	Server   string
	Password string
	// IsServerOptional opens the room even if Server is unreachable. InternetStatus.ServerErr then says why.
	IsServerOptional bool
}

// WithDefaultServer returns o with server as its optional server, if o is enabled and names none.
func (o InternetOptions) WithDefaultServer(server string) InternetOptions {
	if o.IsEnabled && o.Server == "" {
		o.Server, o.IsServerOptional = server, true
	}
	return o
}

// InternetStatus says how players outside the LAN can reach a room.
type InternetStatus struct {
	IsEnabled bool
	// Port is the local UDP port.
	Port uint16
	// ServerName and Room are zero if the match has no relay server.
	ServerName string
	Room       relay.RoomNumber
	// ServerErr says why the server cannot be used now.
	ServerErr error
	// PublicAddr is this machine's public IPv4 address, or one that its router maps.
	PublicAddr netip.AddrPort
	// PublicAddrErr says why PublicAddr is zero. It is nil while the router is being asked.
	PublicAddrErr error
	// IPv6Addr is this machine's global IPv6 address, if it has one. A firewall may block it.
	IPv6Addr netip.AddrPort
}

// FormatRoomAddress returns ROOM@HOST:PORT, or "" if there is no room.
func (s InternetStatus) FormatRoomAddress() string {
	if s.Room == 0 {
		return ""
	}
	return formatRoomAddress(s.Room, s.ServerName)
}

// IsPending reports whether the router has yet to answer.
func (s InternetStatus) IsPending() bool {
	return s.IsEnabled && !s.PublicAddr.IsValid() && s.PublicAddrErr == nil
}

// createRelayRoom returns the value to replicate for options. It runs before the session starts.
func (r *Room) createRelayRoom(ctx context.Context, options InternetOptions) (match.Internet, error) {
	internet := match.Internet{IsEnabled: options.IsEnabled || options.Server != ""}
	if options.Server == "" {
		return internet, nil
	}
	server, err := ResolveServer(ctx, r.config, options.Server)
	if err == nil {
		if internet.Ticket, err = r.endpoint.CreateRoom(ctx, server.Addrs, relay.DerivePasswordKey(options.Password)); err != nil {
			err = server.wrapError(ctx, r.config, server.FormatShortName(), err)
		}
	}
	if err == nil {
		internet.ServerName, internet.ServerAddrs, r.relayServer = server.Name, server.Addrs, server
	} else if options.IsServerOptional && ctx.Err() == nil && !errors.Is(err, relay.ErrWrongPassword) {
		r.internet.ServerErr, err = err, nil
	}
	return internet, err
}

// startInternet applies the match's replicated settings, which never change.
func (r *Room) startInternet(internet match.Internet) {
	if !internet.IsEnabled {
		return
	}
	r.mu.Lock() // an SSH guest may already be reading the invite
	r.internet.IsEnabled, r.internet.Port = true, r.GetLocalAddr().Port()
	// A guest that came through the server keeps the name that worked for it.
	if r.relayServer.Name == "" {
		r.relayServer = Server{internet.ServerName, slices.DeleteFunc(slices.Clone(internet.ServerAddrs), func(addr netip.AddrPort) bool {
			return !addr.Addr().IsGlobalUnicast() && !(addr.Addr().IsLoopback() && !isRemote(r.GetLocalAddr()))
		})}
	}
	if internet.Ticket.Room != 0 && len(r.relayServer.Addrs) > 0 {
		r.internet.ServerName, r.internet.Room = r.relayServer.Name, internet.Ticket.Room
		r.endpoint.RegisterInRoom(r.relayServer.Addrs, internet.Ticket)
	}
	r.mu.Unlock()

	var ctx context.Context
	ctx, r.stopInternet = context.WithCancel(context.Background())
	mapping := portmap.Status{Err: portmap.ErrNoGateway}
	mappings := make(chan portmap.Status, 1)
	if _, hasPublicAddr := findPublicAddr(listDefaultAddrs(r.endpoint), netip.Addr.Is4); !hasPublicAddr && r.config.MapPort != nil {
		mapping = portmap.Status{}
		r.tasks.Go(func() {
			r.config.MapPort(ctx, r.GetLocalAddr(), func(status portmap.Status) {
				select {
				case mappings <- status:
				case <-ctx.Done():
				}
			}, r.config.Logger)
		})
	}
	r.updateInternet(mapping)
	r.tasks.Go(func() {
		for ticks := time.Tick(netif.PollInterval); ; r.updateInternet(mapping) {
			select {
			case mapping = <-mappings:
			case <-ticks:
			case <-ctx.Done():
				return
			}
		}
	})
}

// listDefaultAddrs returns the endpoint's preferred address and those of the default routes.
// Its other networks, such as VPNs, are no concern of the other members.
func listDefaultAddrs(endpoint *transport.Endpoint) []netip.AddrPort {
	addrs, bound := endpoint.GatherHostCandidates()[:1], endpoint.GetLocalAddr()
	if bound.Addr().IsUnspecified() {
		for _, ip := range netif.FindDefaultSourceAddrs() {
			addrs = append(addrs, netip.AddrPortFrom(ip, bound.Port()))
		}
	}
	return addrs
}

func findPublicAddr(addrs []netip.AddrPort, isFamily func(netip.Addr) bool) (netip.AddrPort, bool) {
	for _, addr := range addrs {
		if isFamily(addr.Addr()) && portmap.IsPublic(addr.Addr()) {
			return addr, true
		}
	}
	return netip.AddrPort{}, false
}

// updateInternet refreshes the endpoint's candidates and r.internet.
func (r *Room) updateInternet(mapping portmap.Status) {
	addrs := listDefaultAddrs(r.endpoint)
	r.endpoint.SetCandidates(append(addrs, mapping.ExternalAddr))

	r.mu.Lock()
	previous, status := r.internet, &r.internet
	status.IPv6Addr, _ = findPublicAddr(addrs, netip.Addr.Is6)
	var hasPublicAddr bool
	if status.PublicAddr, hasPublicAddr = findPublicAddr(append(addrs, mapping.ExternalAddr), netip.Addr.Is4); hasPublicAddr {
		mapping.Err = nil
	}
	status.PublicAddrErr = mapping.Err
	if status.Room != 0 {
		status.ServerErr = r.endpoint.GetRelayStatus().Err
	}
	isChanged := status.PublicAddr != previous.PublicAddr || status.PublicAddrErr != previous.PublicAddrErr ||
		status.IPv6Addr != previous.IPv6Addr || status.ServerErr != previous.ServerErr
	r.mu.Unlock()
	if isChanged {
		r.wakeSubscribers()
	}
}

func (r *Room) getInternetStatus() InternetStatus {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.internet
}
