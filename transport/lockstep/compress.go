package lockstep

import (
	"bytes"
	"compress/gzip"
	"io"
)

func compress(data []byte) []byte {
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed) // writes to a Buffer cannot fail
	_, _ = writer.Write(data)
	_ = writer.Close()
	return compressed.Bytes()
}

// decompress reports false if compressed is malformed or expands to more than maxSize bytes.
func decompress(compressed []byte, maxSize int) (data []byte, ok bool) {
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, false
	}
	data, err = io.ReadAll(io.LimitReader(reader, int64(maxSize)+1))
	return data, err == nil && len(data) <= maxSize
}
