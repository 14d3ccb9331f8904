package cli

import (
	"context"
	"log/slog"
	"net"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"tanks/sim/replay/store"
	"tanks/transport/discovery"
	"tanks/transport/match"
	"tanks/transport/netaddr"
	"tanks/transport/netaddr/netif"
	"tanks/transport/portmap"
	"tanks/transport/room"
	"tanks/transport/sshd"
	"tanks/tui"
	"tanks/tui/advice"
	"tanks/tui/page/connect"
	"tanks/tui/settings"
	"tanks/tui/userdata"
)

// loadConfig reads the settings, and connects the flags to this machine's files and network.
func (f *playerFlags) loadConfig() (tui.Config, error) {
	paths := userdata.GetUserPaths()
	userSettings, err := settings.Load(paths.SettingsFile)
	roomConfig := f.buildRoomConfig(paths)
	return tui.Config{
		Settings: userSettings, NameOverride: f.name, Paths: &paths, LocalRoom: roomConfig,
		Storage:    settings.FileStorage{SettingsFile: paths.SettingsFile, RecordsFile: paths.RecordsFile},
		Network:    &connect.Network{Room: roomConfig, Finder: lanFinder{f.listenAddress}, ServerPassword: getServerPassword()},
		DialServer: f.newServerDialer(paths, roomConfig),
	}, err
}

func getServerPassword() string { return strings.TrimSpace(os.Getenv(advice.PasswordVariable)) }

// newNetworkConfig returns a configuration that uses this machine's network, and none of its files.
func newNetworkConfig(listenAddress string) room.Config {
	return room.Config{ListenAddress: listenAddress, Logger: slog.Default(), MapPort: portmap.Run, DialServer: new(net.Dialer).DialContext, UsesKernelTimer: true}
}

func (f *playerFlags) buildRoomConfig(paths userdata.Paths) room.Config {
	config := newNetworkConfig(f.listenAddress)
	config.Identity, config.SaveDesyncReport = paths, paths.SaveDesyncReport
	config.NewRecorder = func(postNotice func(string)) room.Recorder {
		return store.NewRecorder(store.Options{Directory: paths.ReplaysDirectory, Path: f.recordPath, OnNotice: postNotice})
	}
	config.Advertise = func(port uint16, listAddresses func() []netif.Address, info discovery.Info) room.Advertiser {
		return discovery.Advertise(port, listAddresses, info, slog.Default())
	}
	config.ListenSSH = func(address string, host *room.Room) (room.SSHServer, error) {
		runtime.SetDefaultGOMAXPROCS() // runApp limits one screen to one core, but each guest adds a screen
		return sshd.Listen(address, sshd.Config{
			Code: host.GetView().Code, HostKeyFile: paths.HostKeyFile, Handler: newSSHHandler(host), Logger: slog.Default(),
			FormatError: func(err error) string { return advice.Explain(err, advice.SSH) },
		})
	}
	return config
}

// newSSHHandler returns a handler that gives each SSH session a screen in the match of host.
func newSSHHandler(host *room.Room) func(context.Context, sshd.Session) error {
	const maxHintedAccounts = 1024
	var mutex sync.Mutex
	var hintedAccounts []string
	return func(ctx context.Context, session sshd.Session) error {
		var hint string
		mutex.Lock()
		if session.DelaysKeys && !slices.Contains(hintedAccounts, session.GetAccountID()) {
			hint, hintedAccounts = advice.KeyDelayHint, append(hintedAccounts[len(hintedAccounts)/maxHintedAccounts:], session.GetAccountID())
		}
		mutex.Unlock()
		return tui.ServeGuest(ctx, session, hint, func(ctx context.Context, options match.Options) (*room.Room, error) {
			return host.JoinInProcess(ctx, session.GetAccountID(), options)
		})
	}
}

// lanFinder is a connect.GameFinder that uses mDNS, unless listenAddress is on loopback.
type lanFinder struct{ listenAddress string }

func (f lanFinder) Find(ctx context.Context) ([]discovery.Game, error) {
	if err := f.checkNotLoopback(); err != nil {
		return nil, err
	}
	return discovery.Find(ctx)
}

func (f lanFinder) Browse(ctx context.Context) (<-chan []discovery.Game, error) {
	if err := f.checkNotLoopback(); err != nil {
		return nil, err
	}
	return discovery.Browse(ctx)
}

// checkNotLoopback keeps a process that is bound to loopback from sending anything to the network.
func (f lanFinder) checkNotLoopback() error {
	addr, err := netaddr.ParseListenAddr(f.listenAddress, 0)
	if err == nil && addr.Addr().IsLoopback() {
		return discovery.ErrLoopbackOnly
	}
	return err
}
