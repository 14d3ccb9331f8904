package room

import (
	"context"

	"tanks/transport"
	"tanks/transport/match"
)

// HostOnServer opens a server's room on network, which the caller closes afterwards. invite is
// what [Room.GetInvite] returns.
func HostOnServer(config Config, network match.Network, invite Invite, kind match.Kind, authorize match.JoinAuthorizer, options match.Options, setup match.Setup) (*Room, error) {
	r := newRoom(config, nil, &options)
	r.serverInvite = &invite
	return r.attachSession(match.HostOnServer(network, kind, authorize, options, setup))
}

// JoinOnServer enters the room that the peer server hosts on network, which the caller closes afterwards.
func JoinOnServer(ctx context.Context, config Config, network match.Network, invite Invite, server transport.Fingerprint, options match.Options) (*Room, error) {
	r := newRoom(config, nil, &options)
	r.serverInvite = &invite
	return r.attachSession(match.Join(ctx, network, server, "", options))
}

// FormatPublicJoinCommand returns the command that enters the public rooms of s.
func (s Server) FormatPublicJoinCommand() string { return formatJoinCommand("@" + s.FormatShortName()) }
