package lockstep

import "github.com/fxamacker/cbor/v2"

// The options are constant and valid, so these cannot fail.
var (
	encoder, _ = cbor.CoreDetEncOptions().EncMode()
	decoder, _ = cbor.DecOptions{MaxArrayElements: 256, MaxMapPairs: 256}.DecMode()
)

// Marshal encodes value as deterministic CBOR, so equal values have equal encodings on every peer.
func Marshal[T any](value T) []byte {
	data, err := encoder.Marshal(value)
	if err != nil {
		panic(err) // only a type that is not plain data can fail
	}
	return data
}

// Unmarshal decodes untrusted CBOR, with at most 256 elements per array or map.
func Unmarshal[T any](data []byte, value *T) error { return decoder.Unmarshal(data, value) }
