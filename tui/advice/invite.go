package advice

import (
	"tanks/transport/match"
	"tanks/transport/room"
)

// HostKeyHint accompanies room.Invite.HostKeyFingerprint. OpenSSH verifies a fingerprint
// that is entered at its host key prompt.
const HostKeyHint = `When ssh asks, paste the host key instead of "yes".`

// DescribeAccess says who can use invite. It returns "" in the usual case: anyone on the
// network who has the code.
func DescribeAccess(invite room.Invite) string {
	switch {
	case invite.Kind == match.UnlistedRoom:
		return `There they choose "With friends", and type the code.`
	case invite.Kind == match.PublicRoom:
		return `There they find you under "Rooms".`
	case invite.Code == "" && invite.IsLoopback && invite.SSHCommand == "":
		return "Open game: anyone on this machine can join, with no code."
	case invite.Code == "":
		return "Open game: anyone who can reach this address can join, with no code."
	case invite.IsLoopback:
		return "That address works on this machine only."
	}
	return ""
}
