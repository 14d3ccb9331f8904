package room

import (
	"context"
	"errors"
	"net/netip"
	"slices"

	"tanks/sim/sanitize"
	"tanks/transport"
	"tanks/transport/joincode"
	"tanks/transport/match"
	"tanks/transport/netaddr"
)

// StartLocal starts a match that uses no network.
func StartLocal(config Config, options match.Options, setup match.Setup) (*Room, error) {
	r := newRoom(config, nil, &options)
	return r.attachSession(match.StartLocal(options, setup))
}

// Host is [HostContext] without cancellation.
func Host(config Config, hostOptions HostOptions, options match.Options, setup match.Setup) (*Room, error) {
	return HostContext(context.Background(), config, hostOptions, options, setup)
}

// HostContext opens a lobby. It blocks only if hostOptions names a relay server.
func HostContext(ctx context.Context, config Config, hostOptions HostOptions, options match.Options, setup match.Setup) (*Room, error) {
	endpoint, err := config.openEndpoint(transport.Config.ListenHost)
	if err != nil {
		return nil, err
	}
	r := newRoom(config, endpoint, &options)
	r.advertisedName = sanitize.CleanLine(hostOptions.ServerName, sanitize.MaxNameLength)
	if options.Internet, err = r.createRelayRoom(ctx, hostOptions.Internet); err == nil {
		r.Session, err = match.Host(endpoint, hostOptions.Code, options, setup)
	}
	if err == nil && hostOptions.SSHAddress != "" {
		err = r.listenSSH(hostOptions.SSHAddress)
	}
	return r.attachSession(r.Session, err)
}

// Resolve is [netaddr.Resolve], and logs the cause of a failed lookup.
func Resolve(ctx context.Context, config Config, address string) ([]netip.AddrPort, error) {
	addrs, err := netaddr.Resolve(ctx, address)
	if lookupErr, ok := errors.AsType[*netaddr.LookupError](err); ok {
		config.getLogger().Warn("host name lookup failed", "error", lookupErr)
	}
	return addrs, err
}

// Join enters the match at the first of addrs that accepts code.
func Join(ctx context.Context, config Config, addrs []netip.AddrPort, code joincode.Code, options match.Options) (*Room, error) {
	return JoinTarget(ctx, config, Target{Addrs: addrs}, code, options)
}

// JoinTarget enters the match at target.
func JoinTarget(ctx context.Context, config Config, target Target, code joincode.Code, options match.Options) (*Room, error) {
	endpoint, err := config.OpenEndpointFor(slices.Concat(target.Addrs, target.Server.Addrs))
	if err != nil {
		return nil, err
	}
	if target.Room == 0 {
		return JoinFromEndpoint(ctx, config, endpoint, target.Addrs, code, options)
	}
	r, server := newRoom(config, endpoint, &options), target.Server
	bootstrap, err := endpoint.JoinRoom(ctx, server.Addrs, target.Room, code)
	if err != nil {
		return r.attachSession(nil, server.wrapError(ctx, config, formatRoomAddress(target.Room, server.FormatShortName()), err))
	}
	r.relayServer = server
	return r.attachSession(match.Join(ctx, endpoint, bootstrap, code, options))
}

// OpenEndpointFor opens an endpoint from which to connect to addrs.
func (c Config) OpenEndpointFor(addrs []netip.AddrPort) (*transport.Endpoint, error) {
	// Every member admits players and may become the sequencer, so the guest of a
	// loopback-only match must bind to loopback too.
	if c.ListenAddress == "" && len(addrs) > 0 && !slices.ContainsFunc(addrs, isRemote) {
		c.ListenAddress = addrs[0].Addr().String()
	}
	return c.openEndpoint(transport.Config.Listen)
}

// JoinFromEndpoint is [Join] over an existing endpoint, of which it takes ownership.
func JoinFromEndpoint(ctx context.Context, config Config, endpoint *transport.Endpoint, addrs []netip.AddrPort, code joincode.Code, options match.Options) (*Room, error) {
	r := newRoom(config, endpoint, &options)
	bootstrap, err := endpoint.JoinAny(ctx, addrs, code)
	if err != nil {
		return r.attachSession(nil, err)
	}
	// Guests who share a router can reach each other only at their LAN addresses.
	endpoint.SetCandidates(endpoint.GatherHostCandidates())
	return r.attachSession(match.Join(ctx, endpoint, bootstrap, code, options))
}

func isRemote(addr netip.AddrPort) bool { return !addr.Addr().IsLoopback() }

// newRoom also connects options to the resources of config. endpoint is nil for a local match.
func newRoom(config Config, endpoint *transport.Endpoint, options *match.Options) *Room {
	config.Logger = config.getLogger()
	r := &Room{config: config, isSpectator: options.Spectator, endpoint: endpoint, guestSecret: match.GenerateSecret()}
	options.Notify, options.Logger, options.UsesKernelTimer = r.postNotice, config.Logger, config.UsesKernelTimer
	if endpoint == nil {
		options.OnViewChange = r.wakeSubscribers
	}
	if config.NewRecorder != nil {
		r.recorder = config.NewRecorder(r.postNotice)
		options.Recorder = r.recorder
	}
	if config.SaveDesyncReport != nil {
		options.ReportDesync = func(report string) { r.tasks.Go(func() { r.saveDesyncReport(report) }) }
	}
	if config.Identity != nil && endpoint != nil {
		r.loadIdentity(options)
	}
	return r
}

// attachSession takes the result of starting the session. If err is not nil, it closes r.
func (r *Room) attachSession(session *match.Session, err error) (*Room, error) {
	r.Session = session
	if err != nil {
		r.config.Logger.Warn("opening a room failed", "error", err)
		r.Close()
		return nil, err
	}
	if r.endpoint != nil {
		r.startInternet(r.GetView().Internet)
		r.config.Logger.Info("room opened", "address", r.GetLocalAddr(), "ssh", r.ssh != nil)
		r.tasks.Go(r.dispatchViews)
	}
	return r, nil
}

// loadIdentity sets options.Secret and options.RunningPeers. A failure is not fatal.
func (r *Room) loadIdentity(options *match.Options) {
	var err error
	if options.Secret, err = r.config.Identity.LoadSecret(); err != nil {
		r.config.Logger.Warn("loading the identity secret failed", "error", err)
		r.postNotice("Your seat will not survive a restart: " + err.Error())
	}
	// On failure, players of this account are still distinguished by name and idle time.
	if options.RunningPeers, r.unregisterPeer, err = r.config.Identity.RegisterPeer(r.endpoint.GetFingerprint()); err != nil {
		r.config.Logger.Warn("registering the running peer failed", "error", err)
	}
}

func (r *Room) saveDesyncReport(report string) {
	path, err := r.config.SaveDesyncReport(report)
	if err != nil {
		r.config.Logger.Warn("saving the desync report failed", "error", err)
		r.postNotice("A desync was repaired, but its report is lost: " + err.Error())
		return
	}
	r.postNotice("A desync was repaired. The report is " + path)
}
