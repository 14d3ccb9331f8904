package room

import (
	"slices"
	"strings"
	"unicode"

	"tanks/transport/joincode"
	"tanks/transport/match"
	"tanks/transport/netaddr"
)

// Invite is what another player needs to join.
type Invite struct {
	// Command omits the code, which would otherwise appear in ps and the shell history.
	Command string
	Code    joincode.Code // empty for an open game
	// Kind is the room's. On a server, the commands lead to its welcome page.
	Kind match.Kind
	// IsLoopback is set if the address in Command works only on this machine.
	IsLoopback bool
	// LANCommand is for players on this network, if Command is for the internet.
	LANCommand string
	// IPv6Command is set if a match has no server, and this machine has a global IPv6 address.
	IPv6Command string
	Internet    InternetStatus
	// SSHCommand and HostKeyFingerprint are empty unless the room accepts SSH guests.
	SSHCommand, HostKeyFingerprint string
}

// GetInvite returns the current invite of an online room. It names the room on the relay server,
// or else the sequencer's address.
func (r *Room) GetInvite() Invite {
	if r.proxyRoom != nil {
		return r.proxyRoom.GetInvite()
	}
	if r.serverInvite != nil {
		return *r.serverInvite
	}
	view, address, status, isLocal := r.GetView(), r.getReachableAddr(), r.getInternetStatus(), true
	for _, peer := range view.Peers {
		if peer.IsSequencer && !peer.IsLocal && peer.Addr.IsValid() {
			address, isLocal = peer.Addr, false
		}
	}
	invite := Invite{Command: formatJoinCommand(netaddr.FormatAddr(address)), Code: view.Code, IsLoopback: !isRemote(address), Internet: status}
	if status.Room != 0 {
		invite.Command = formatJoinCommand(formatRoomAddress(status.Room, r.relayServer.FormatShortName()))
		invite.IsLoopback = !slices.ContainsFunc(r.relayServer.Addrs, isRemote)
	} else if isLocal {
		if status.PublicAddr.IsValid() && status.PublicAddr != address {
			invite.LANCommand, invite.Command = invite.Command, formatJoinCommand(netaddr.FormatAddr(status.PublicAddr))
		}
		if status.IPv6Addr.IsValid() && status.IPv6Addr != address {
			invite.IPv6Command = formatJoinCommand(netaddr.FormatAddr(status.IPv6Addr))
		}
	}
	if r.ssh != nil {
		invite.SSHCommand, invite.HostKeyFingerprint = r.ssh.FormatClientCommand(), r.ssh.GetHostKeyFingerprint()
	}
	return invite
}

func formatJoinCommand(address string) string { return "tanks join " + quoteForShell(address) }

// quoteForShell single-quotes word if it may contain a shell metacharacter.
func quoteForShell(word string) string {
	needsQuoting := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.:%@", r)
	}
	if !strings.ContainsFunc(word, needsQuoting) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
