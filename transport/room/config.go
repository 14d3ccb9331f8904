package room

import (
	"cmp"
	"context"
	"crypto/sha256"
	"log/slog"
	"net"
	"net/netip"

	"tanks/transport"
	"tanks/transport/discovery"
	"tanks/transport/joincode"
	"tanks/transport/match"
	"tanks/transport/netaddr/netif"
	"tanks/transport/portmap"
	"tanks/transport/relay"
)

// Config holds the resources that a room may use. With the zero value a room
// opens a UDP socket if it is online, and nothing else.
type Config struct {
	// ListenAddress is the [HOST][:PORT] to bind. The default is every interface.
	ListenAddress string
	// ListenPacket, if set, opens the socket for ListenAddress in place of UDP.
	ListenPacket func(address string) (net.PacketConn, error)
	// MapPort has the contract of [portmap.Run]. It is called only in an internet match.
	MapPort func(ctx context.Context, local netip.AddrPort, report func(portmap.Status), logger *slog.Logger)
	// DialServer, if set, is used to find out why a relay server does not respond.
	DialServer relay.DialFunc
	// Advertise starts a LAN advertisement. It is called whenever this peer becomes the sequencer.
	Advertise func(port uint16, listAddresses func() []netif.Address, info discovery.Info) Advertiser
	// ListenSSH starts the server for HostOptions.SSHAddress. Its sessions call [Room.JoinInProcess] on host.
	ListenSSH func(address string, host *Room) (SSHServer, error)
	// NewRecorder creates the room's recorder. postNotice does not block.
	NewRecorder func(postNotice func(text string)) Recorder
	// SaveDesyncReport stores report and returns its path. It may block.
	SaveDesyncReport func(report string) (path string, err error)
	// Identity makes the player's identity persistent. Without it, the identity lasts as long as the room.
	Identity IdentityStore
	// UsesKernelTimer is the value for match.Options.
	UsesKernelTimer bool
	// Logger receives diagnostics, which never contain a join code or chat. The default discards them.
	Logger *slog.Logger
}

// HostOptions controls access to a hosted room.
type HostOptions struct {
	// Code is the join code. If it is empty, anyone may join.
	Code joincode.Code
	// ServerName is advertised for a dedicated host. The default is the host name.
	ServerName string
	// SSHAddress, if set, is passed to Config.ListenSSH.
	SSHAddress string
	Internet   InternetOptions
}

// Advertiser is a running LAN advertisement. A room serializes its calls.
type Advertiser interface {
	Update(discovery.Info)
	Close()
}

// Recorder is a match.Recorder that the room closes after the match.
type Recorder interface {
	match.Recorder
	Close()
	// HasFailed reports whether any part of the recording was lost.
	HasFailed() bool
}

// IdentityStore holds what identifies one user across processes.
type IdentityStore interface {
	// LoadSecret returns the value for match.Options.Secret.
	LoadSecret() ([sha256.Size]byte, error)
	// RegisterPeer marks fingerprint as running, and returns the user's other running peers.
	RegisterPeer(fingerprint transport.Fingerprint) (running []transport.Fingerprint, unregister func(), err error)
}

// openEndpoint uses c.ListenPacket if it is set, and otherwise listenUDP.
func (c Config) openEndpoint(listenUDP func(transport.Config, string) (*transport.Endpoint, error)) (*transport.Endpoint, error) {
	config := transport.Config{Version: match.Version, Logger: c.Logger}
	if c.ListenPacket == nil {
		return listenUDP(config, c.ListenAddress)
	}
	conn, err := c.ListenPacket(c.ListenAddress)
	if err != nil {
		return nil, err
	}
	return config.NewEndpoint(conn)
}

func (c Config) getLogger() *slog.Logger { return cmp.Or(c.Logger, slog.New(slog.DiscardHandler)) }
