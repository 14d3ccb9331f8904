package server

import (
	"fmt"
	"reflect"
	"testing"

	"tanks/transport"
	"tanks/transport/internal/wiretest"
	"tanks/transport/lockstep"
)

func TestWireFormatMatchesGolden(t *testing.T) {
	for _, root := range []reflect.Type{reflect.TypeFor[call](), reflect.TypeFor[reply]()} {
		for _, err := range wiretest.FindKeyErrors(root) {
			t.Error(err)
		}
	}
	wiretest.CheckGolden(t,
		fmt.Sprintf("fragment: %x", encodeFragments(7, call{IsHello: true})),
		fmt.Sprintf("proof: %x", formatProofMessage(transport.Fingerprint{1}, transport.Fingerprint{2})),
		wiretest.FormatCBOR(t, "call", lockstep.Marshal(wiretest.BuildSample[call]())),
		wiretest.FormatCBOR(t, "reply", lockstep.Marshal(wiretest.BuildSample[reply]())),
	)
}
