package lockstep

const (
	// ChecksumInterval is the number of frames between checksums, rounded to turn boundaries.
	ChecksumInterval = 8
	hashBits         = 24
)

// desyncDetector compares local checksums with those that the sequencer puts in committed
// turns. Only confirmed state is hashed, so a misprediction is never a desync.
type desyncDetector struct {
	recent      [8]checksum // newest first
	hasUnsent   bool
	desyncFrame Frame // of the first mismatch; 0 if there is none
}

// verifyTurn compares the checksum that t carries, and records a new one if it is due. game
// must have just executed t.
func (c *desyncDetector) verifyTurn(t *committedTurn, game Game) {
	for _, local := range c.recent {
		if local.frame == t.checksum.frame && local != t.checksum && c.desyncFrame == 0 {
			c.desyncFrame = local.frame
		}
	}
	if t.getEndFrame()/ChecksumInterval > t.start/ChecksumInterval {
		copy(c.recent[1:], c.recent[:])
		c.recent[0] = checksum{t.getEndFrame(), uint32(game.ComputeHash() % (1 << hashBits))}
		c.hasUnsent = true
	}
}

// takeUnsentChecksum returns the newest checksum once, and afterwards the zero checksum.
func (c *desyncDetector) takeUnsentChecksum() checksum {
	if !c.hasUnsent {
		return checksum{}
	}
	c.hasUnsent = false
	return c.recent[0]
}
