package advice

import (
	"errors"
	"fmt"

	"tanks/transport"
	"tanks/transport/server"
	"tanks/transport/server/store"
)

// KeyDelayHint is for clients of which sshd.Session.DelaysKeys is true.
const KeyDelayHint = "Your ssh delays keys by up to 20 ms. Add: -o ObscureKeystrokeTiming=no"

// serverRules explains the errors of a public server and of its clients.
var serverRules = []rule{
	explainRefusal,
	matchSentinel(server.ErrServerTimeout, "the server has stopped answering: check your connection, and join again", nil),
	matchSentinel(server.ErrInvalidProof, "the server could not prove its key, so someone may be intercepting the connection", nil),
	matchType(func(e *server.KeyChangedError, _ Audience) string {
		return fmt.Sprintf("the server's key has changed to %s, so this may be an impostor: if its operator confirms the new key, delete %s", e.Presented, e.Path)
	}),
	matchType(func(e *server.DialError, _ Audience) string {
		switch {
		case errors.Is(e, transport.ErrNoResponse):
			return "no public rooms answer at " + e.Address + ": check the name and port, that UDP gets through, and that it runs tanks serve with --ssh"
		case errors.Is(e, transport.ErrWrongCode):
			return "wrong access code for " + e.Address + ": ask its operator"
		case errors.Is(e, transport.ErrCodeRequired):
			return e.Address + " needs an access code: ask its operator, and pass it with --code"
		}
		return ""
	}),
	matchSentinel(store.ErrDatabaseInUse, "another tanks serve is using this data directory: stop it, or give --data another directory", nil),
	matchType(func(e *store.NewerSchemaError, _ Audience) string {
		return fmt.Sprintf("the database is from a newer version of tanks (schema %d, and this has %d): upgrade, or give --data another directory", e.Version, e.MaxVersion)
	}),
}

func explainRefusal(err error, _ Audience) string {
	e := server.ConvertError(err)
	if e == nil {
		return ""
	}
	appendDetail := func(text string) string {
		if e.Detail == "" {
			return text
		}
		return text + ": " + e.Detail
	}
	switch e.Reason {
	case server.ErrServerFull:
		return "the server is full, with " + e.Detail + " visitors: try again later"
	case server.ErrAddressLimit:
		return "the server allows " + e.Detail + " connections from one address: close one, and try again"
	case server.ErrRateLimit:
		return "too many attempts from your address: wait a few seconds"
	case server.ErrBanned:
		return appendDetail("you are banned from this server")
	case server.ErrKicked:
		return appendDetail("an admin disconnected you")
	case server.ErrIdle:
		return "you were idle for too long: connect again"
	case server.ErrShutdown:
		return "the server is shutting down: connect again in a moment"
	case server.ErrVisitExpired:
		return "the server has lost your connection: join again"
	case server.ErrUnknownRoom:
		return "there is no such room: it has closed, or the code is wrong"
	case server.ErrRoomFull:
		return "that room has no space, even to watch: try another"
	case server.ErrRoomLimit:
		return "the server cannot open another unlisted room: try again later"
	case server.ErrNameTaken:
		return fmt.Sprintf("the name %q is taken or reserved", e.Detail)
	case server.ErrNotAdmin:
		if e.Detail == "" {
			return "commands need an admin's SSH key: to play, connect again without a command"
		}
		return "commands are for admins, and your key " + e.Detail + " is not one: to play, connect again without a command"
	case server.ErrDatabase:
		return appendDetail("the server's database is failing")
	case server.ErrInvalidArgument:
		return e.Detail
	}
	return ""
}
