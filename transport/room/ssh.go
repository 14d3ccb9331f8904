package room

import (
	"context"
	"errors"
	"net/netip"

	"tanks/transport/joincode"
	"tanks/transport/match"
)

// SSHServer is what a room needs of the server that Config.ListenSSH starts.
type SSHServer interface {
	GetLocalAddr() netip.AddrPort
	GetHostKeyFingerprint() string
	// FormatClientCommand returns the ssh command that connects to the server.
	FormatClientCommand() string
	// SetCode is called with the current join code after every change of the view.
	SetCode(joincode.Code)
	CountSessions() int
	// Close returns once every session has ended.
	Close() error
}

var errNoSSHListener = errors.New("HostOptions.SSHAddress is set, but Config.ListenSSH is nil")

func (r *Room) listenSSH(address string) error {
	if r.config.ListenSSH == nil {
		return errNoSSHListener
	}
	server, err := r.config.ListenSSH(address, r)
	if err == nil {
		r.ssh = server
	}
	return err
}

// GetSSHAddr returns the address of the SSH server, or the zero value if there is none.
func (r *Room) GetSSHAddr() netip.AddrPort {
	if r.ssh == nil {
		return netip.AddrPort{}
	}
	return r.ssh.GetLocalAddr()
}

// CountSSHGuests returns the number of players whom Close would disconnect.
func (r *Room) CountSSHGuests() int {
	if r.ssh == nil {
		return 0
	}
	return r.ssh.CountSessions()
}

// JoinInProcess adds a player whom the caller has authenticated, such as an SSH guest, and
// returns that player's room, which has none of r's resources. Seats and kicks follow accountID.
// The player is a client of r: see [match.Session.AttachClient].
func (r *Room) JoinInProcess(ctx context.Context, accountID string, options match.Options) (*Room, error) {
	// An account ID is not confidential, so it is keyed with a secret that only this process holds.
	options.Secret = r.guestSecret.Derive([]byte(accountID))
	guest := newRoom(Config{Logger: r.config.Logger}, nil, &options)
	guest.proxyRoom = r
	return guest.attachSession(r.AttachClient(ctx, options))
}
