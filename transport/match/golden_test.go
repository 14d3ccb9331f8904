package match

import (
	"fmt"
	"reflect"
	"testing"

	"tanks/transport/internal/wiretest"
	"tanks/transport/lockstep"
)

func TestWireFieldsHaveIntegerKeys(t *testing.T) {
	for _, root := range []reflect.Type{
		reflect.TypeFor[directMessage](), reflect.TypeFor[command](), reflect.TypeFor[snapshot](), reflect.TypeFor[historyEntry](),
	} {
		for _, err := range wiretest.FindKeyErrors(root) {
			t.Error(err)
		}
	}
}

func TestWireFormatMatchesGolden(t *testing.T) {
	wiretest.CheckGolden(t,
		fmt.Sprint("protocol version: ", protocolVersion),
		fmt.Sprint("command kinds: ", []commandKind{commandAdmit, commandQuit, commandChat, commandSetReady, commandSetTeam, commandSetColor, commandSetPaused, commandReportTakeover, commandReportDesync, commandSetWatching, commandVote, commandConfigure, commandStartRound, commandReturnToLobby, commandRestartRound, commandShuffleTeams, commandKick}),
		formatSample[directMessage](t, "direct messages"),
		formatSample[command](t, "command"),
		formatSample[snapshot](t, "snapshot"),
		formatSample[[]historyEntry](t, "state history"),
	)
}

func formatSample[T any](t *testing.T, name string) string {
	return wiretest.FormatCBOR(t, name, lockstep.Marshal(wiretest.BuildSample[T]()))
}
