package lockstep

import "math/bits"

// bitCodec encodes or decodes a bit stream, most significant bit first. Each code function
// works in both directions, so a format is defined once and its encoder and decoder cannot
// disagree.
type bitCodec struct {
	data       []byte
	bitOffset  int
	isDecoding bool
	hasFailed  bool // the data was truncated or a value was out of range
}

type integer interface {
	~int | ~int64 | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

func (c *bitCodec) codeBool(b *bool) {
	index, mask := c.bitOffset/8, byte(0x80)>>(c.bitOffset%8)
	c.bitOffset++
	if c.isDecoding {
		c.hasFailed = c.hasFailed || index >= len(c.data)
		*b = !c.hasFailed && c.data[index]&mask != 0
		return
	}
	if index == len(c.data) {
		c.data = append(c.data, 0)
	}
	if *b {
		c.data[index] |= mask
	}
}

// codePresence encodes or decodes one bit, and returns its value. Decoding ignores present.
func (c *bitCodec) codePresence(present bool) bool {
	c.codeBool(&present)
	return present
}

// codeFixedWidth codes the low width bits of value.
func codeFixedWidth[T integer](c *bitCodec, value *T, width int) {
	var coded uint64
	for i := width - 1; i >= 0; i-- {
		coded <<= 1
		if c.codePresence(uint64(*value)>>i&1 != 0) {
			coded |= 1
		}
	}
	if c.isDecoding {
		*value = T(coded)
	}
}

// codeExpGolomb codes a value in [0, limit]. 0 takes 1 bit, 1 and 2 take 3 bits, and 3 to 6 take 5 bits.
func codeExpGolomb[T integer](c *bitCodec, value *T, limit T) {
	coded := uint64(*value) + 1
	width := 0
	for !c.codePresence(width == bits.Len64(coded)-1) && !c.hasFailed && width < 63 {
		width++
	}
	codeFixedWidth(c, &coded, width)
	if c.isDecoding {
		coded = (coded | 1<<width) - 1
		c.hasFailed = c.hasFailed || coded > uint64(limit)
		*value = T(min(coded, uint64(limit)))
	}
}

// maxFrameOffset is the largest offset that codeFrameDelta codes exactly.
const maxFrameOffset = 1 << 14

// codeFrameDelta codes frame as a zigzag offset from base, clamped to maxFrameOffset.
func codeFrameDelta(c *bitCodec, frame *Frame, base Frame) {
	distance := min(max(base-*frame, -maxFrameOffset), maxFrameOffset)
	zigzag := distance<<1 ^ distance>>63
	codeExpGolomb(c, &zigzag, 2*maxFrameOffset)
	if c.isDecoding {
		*frame = base - (zigzag>>1 ^ -(zigzag & 1))
	}
}

// codeList codes the length of items, at most limit, and then each element with code.
func codeList[T any](c *bitCodec, items *[]T, limit int, code func(i int, item *T)) {
	count := len(*items)
	codeExpGolomb(c, &count, limit)
	for i := 0; i < count && !c.hasFailed; i++ {
		if c.isDecoding {
			*items = append(*items, *new(T))
		}
		code(i, &(*items)[i])
	}
}
