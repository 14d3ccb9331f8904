package cpace

import (
	"bytes"
	"encoding/hex"
	"testing"

	"github.com/gtank/ristretto255"
)

func decodeHex(t *testing.T, digits string) []byte {
	t.Helper()
	b, err := hex.DecodeString(digits)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// newDraftExchange starts an exchange on the inputs of the ristretto255 test vectors
// of draft-irtf-cfrg-cpace (github.com/cfrg/draft-irtf-cfrg-cpace, testvectors.md).
func newDraftExchange(t *testing.T, scalar string) Exchange {
	secret := ristretto255.NewScalar()
	if err := secret.Decode(decodeHex(t, scalar)); err != nil {
		t.Fatal(err)
	}
	return newExchangeWithSecret([]byte("Password"), []byte("oc\x0bB_responder\x0bA_initiator"),
		decodeHex(t, "7e4b4791d6a8ef019b936c79fb7f2c57"), secret)
}

func TestExchangeMatchesDraftVectors(t *testing.T) {
	a := newDraftExchange(t, "da3d23700a9e5699258aef94dc060dfda5ebb61f02a5ea77fad53f4ff0976d08")
	b := newDraftExchange(t, "d2316b454718c35362d83d69df6320f38578ed5984651435e2949762d900b80d")
	initiator, responder := Party{a.Share, []byte("ADa")}, Party{b.Share, []byte("ADb")}
	keyA, _ := a.DeriveSessionKey(b.Share, initiator, responder)
	keyB, _ := b.DeriveSessionKey(a.Share, initiator, responder)
	const isk = "4c5469a16b2364c4b944ebc1a79e51d1674ad47db26e8718154f59faebfaa52d" +
		"8346f30aa58377117eb20d527f2cbc5c76381f7fd372e89df8239f87f2e02ed1"
	for _, c := range []struct {
		name     string
		actual   []byte
		expected string
	}{
		{"Ya", a.Share, "d40fb265a7abeaee7939d91a585fe59f7053f982c296ec413c624c669308f87a"},
		{"Yb", b.Share, "08bcf6e9777a9c313a3db6daa510f2d398403319c2341bd506a92e672eb7e307"},
		{"A's ISK", keyA, isk},
		{"B's ISK", keyB, isk},
	} {
		if actual := hex.EncodeToString(c.actual); actual != c.expected {
			t.Errorf("%s = %s, expected %s", c.name, actual, c.expected)
		}
	}
	if bytes.Equal(a.ComputeProof(keyA, initiator), a.ComputeProof(keyA, responder)) {
		t.Error("one side's proof can be reflected as the other's")
	}
}

func TestExchangeRejectsInvalidShares(t *testing.T) {
	exchange := newDraftExchange(t, "7cd0e075fa7955ba52c02759a6c90dbbfc10e6d40aea8d283e407d88cf538a05")
	for name, share := range map[string][]byte{
		"not a point":  decodeHex(t, "2b3c6b8c4f3800e7aef6864025b4ed79bd599117e427c41bd47d93d654b4a51c"),
		"the identity": make([]byte, 32),
		"short":        exchange.Share[:31],
		"empty":        nil,
	} {
		if _, ok := exchange.DeriveSessionKey(share, Party{}, Party{}); ok {
			t.Errorf("accepted a share that is %s", name)
		}
	}
}
