package sim

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
)

// codec encodes or decodes a snapshot. One serialize method per type serves both directions and
// states each value's range, so encoding, decoding and validation cannot diverge.
type codec struct {
	data     []byte // the output when encoding; the remaining input when decoding
	decoding bool
	version  uint8 // the World.Version, which selects the layout
	err      error
}

var errSnapshotTruncated = errors.New("truncated data")

func (c *codec) setError(err error) {
	if c.err == nil {
		c.err = err
	}
	c.data = nil
}

type integer interface {
	~int8 | ~uint8 | ~uint16 | ~int32 | ~uint32
}

// codeRange codes *n, which must be in [low, high]. No value in a World is negative.
func (c *codec) codeRange[T integer](n *T, low, high T) {
	if c.decoding {
		*n = T(c.decodeRange(int64(low), int64(high)))
	} else {
		c.data = binary.AppendUvarint(c.data, uint64(uint32(*n)))
	}
}

// decodeRange returns the next value, or low after any error, so the result is always in range.
func (c *codec) decodeRange(low, high int64) int64 {
	n, size := binary.Uvarint(c.data)
	switch {
	case size <= 0:
		c.setError(errSnapshotTruncated)
	case int64(n) < low || int64(n) > high:
		c.setError(fmt.Errorf("value %d is outside the range [%d, %d]", n, low, high))
	default:
		c.data = c.data[size:]
		return int64(n)
	}
	return low
}

func (c *codec) codeMax[T integer](n *T, high T) { c.codeRange(n, 0, high) }

// codeUints codes unsigned values that may span their type's full range.
func (c *codec) codeUints[T ~uint8 | ~uint16 | ~uint32](numbers ...*T) {
	if !c.decoding { // most of a snapshot takes this path, so it avoids a call per value
		data := c.data
		for _, n := range numbers {
			data = binary.AppendUvarint(data, uint64(*n))
		}
		c.data = data
		return
	}
	for _, n := range numbers {
		c.codeRange(n, 0, ^T(0))
	}
}

// codeBool codes *b and returns its value.
func (c *codec) codeBool(b *bool) bool {
	if c.decoding {
		*b = c.decodeRange(0, 1) == 1
	} else if *b {
		c.data = append(c.data, 1)
	} else {
		c.data = append(c.data, 0)
	}
	return *b
}

// readBytes returns the next n bytes, or nil if fewer remain.
func (c *codec) readBytes(n int) []byte {
	if len(c.data) < n {
		c.setError(errSnapshotTruncated)
		return nil
	}
	bytes := c.data[:n]
	c.data = c.data[n:]
	return bytes
}

func (c *codec) codeRandom(r *rand.PCG) {
	const size = len("pcg:") + 16
	if !c.decoding {
		c.data, _ = r.AppendBinary(c.data) // PCG.AppendBinary returns no error
	} else if err := r.UnmarshalBinary(c.readBytes(size)); err != nil {
		c.setError(err)
	}
}

// codeTerrainRow codes width cells at two per byte. If width is odd, the padding cell must be
// Empty.
func (c *codec) codeTerrainRow(cells *[MaxCells]Terrain, width int) {
	if !c.decoding {
		data := c.data
		for x := 0; x < width; x += 2 {
			data = append(data, byte(cells[x]|cells[x+1]<<4))
		}
		c.data = data
		return
	}
	for i, pair := range c.readBytes((width + 1) / 2) {
		left, right := Terrain(pair&15), Terrain(pair>>4)
		if max(left, right) > Ice || 2*i+1 == width && right != Empty {
			c.setError(fmt.Errorf("invalid terrain byte %#02x at column %d", pair, 2*i))
			return
		}
		cells[2*i], cells[2*i+1] = left, right
	}
}
