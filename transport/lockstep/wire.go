package lockstep

import (
	"math"
	"time"
)

const maxEvents = 64

// encode drops the newest turns from r until it fits in MaxMessageSize. One turn always fits.
func (r *inputPacket) encode() []byte {
	for {
		c := bitCodec{data: make([]byte, 0, 32)}
		r.codeFields(&c, nil)
		if len(c.data) <= MaxMessageSize || len(r.turns) == 0 {
			return c.data
		}
		r.turns = r.turns[:len(r.turns)/2]
	}
}

// decodeInputPacket resolves a relative packet against the record in sent that it
// acknowledges. If there is no such record, only the sequence of the result is meaningful.
func decodeInputPacket(data []byte, sent *sendHistory) (r inputPacket, ok bool) {
	c := bitCodec{data: data, isDecoding: true}
	r.codeFields(&c, sent)
	return r, !c.hasFailed
}

func (r *inputPacket) codeFields(c *bitCodec, sent *sendHistory) {
	if c.codePresence(false) {
		c.hasFailed = true // a first bit of 1 starts another kind of message
	}
	codeFixedWidth(c, &r.sequence, 16)
	if c.codeBool(&r.hasAck); r.hasAck {
		codeFixedWidth(c, &r.ackedSequence, 16)
		ackDelay := r.ackDelay.Milliseconds()
		codeExpGolomb(c, &ackDelay, maxAckAge.Milliseconds())
		r.ackDelay = time.Duration(ackDelay) * time.Millisecond
	}

	if c.codeBool(&r.isRelative); r.isRelative {
		if c.isDecoding {
			acked, _ := sent.findRecord(r.ackedSequence)
			r.epoch, r.baseFrame = acked.epoch, acked.frame
		}
		codeFrameDelta(c, &r.frame, r.baseFrame)
	} else {
		r.epoch.codeFields(c)
		codeExpGolomb(c, &r.frame, maxFrame)
		if c.codePresence(r.fork != forkPoint{}) {
			r.fork.epoch.codeFields(c)
			codeExpGolomb(c, &r.fork.frame, maxFrame)
		}
	}
	if codeExpGolomb(c, &r.sequencerStatus, sequencerFailed); r.sequencerStatus != sequencerAlive {
		c.codeBool(&r.isJoining)
	}
	if c.codePresence(r.weight != groupWeight{}) {
		codeExpGolomb(c, &r.weight.PlayerCount, math.MaxUint8)
		codeExpGolomb(c, &r.weight.ActiveCount, math.MaxUint8)
		codeExpGolomb(c, &r.weight.PeerCount, math.MaxUint8)
	}

	codeFrameDelta(c, &r.commitFrame, r.frame)
	codeFrameDelta(c, &r.ackFrame, r.frame)

	codeList(c, &r.actions, MaxSeats, func(_ int, a *action) { a.codeFields(c, r.frame) })
	codeList(c, &r.turns, maxPacketTurns, func(i int, t *committedTurn) {
		if i == 0 {
			codeFrameDelta(c, &t.start, r.frame-1)
			codeTurnLength(c, &t.length)
		} else {
			t.start, t.length = r.turns[i-1].getEndFrame(), r.turns[i-1].nextLength
		}
		t.codeFields(c)
	})
}

func (e *Epoch) codeFields(c *bitCodec) {
	codeFixedWidth(c, &e.Number, 32)
	codeFixedWidth(c, &e.Sequencer, 64)
	codeFixedWidth(c, &e.SequencerNumber, 32)
	c.hasFailed = c.hasFailed || e.Sequencer == 0
}

func (a *action) codeFields(c *bitCodec, frame Frame) {
	codeFixedWidth(c, &a.seat, 3)
	codeFrameDelta(c, &a.end, frame+1)
	codeList(c, &a.inputs, inputBufferFrames, func(i int, in *Input) {
		if i > 0 && c.codePresence(*in == a.inputs[i-1]) {
			*in = a.inputs[i-1]
		} else {
			codeFixedWidth(c, in, 8)
		}
	})
}

func (t *committedTurn) codeFields(c *bitCodec) {
	codeTurnLength(c, &t.nextLength)
	codeList(c, &t.changes, MaxSeats*MaxTurnLength, func(_ int, ch *inputChange) {
		codeExpGolomb(c, &ch.offset, t.length-1)
		codeFixedWidth(c, &ch.seat, 3)
		codeFixedWidth(c, &ch.input, 8)
	})
	codeList(c, &t.events, maxEvents, func(_ int, e *turnEvent) {
		codeExpGolomb(c, &e.kind, PeerReconnected)
		codeFixedWidth(c, &e.peer, 64)
		if e.kind == CommandEvent {
			codeFixedWidth(c, &e.command.Number, 32)
			c.codeBool(&e.command.HasMore)
			c.codeBool(&e.command.IsCompressed)
			codeList(c, &e.command.Body, maxFragmentSize, func(_ int, b *byte) { codeFixedWidth(c, b, 8) })
		}
	})
	if c.codePresence(t.checksum != checksum{}) {
		codeFrameDelta(c, &t.checksum.frame, t.start)
		codeFixedWidth(c, &t.checksum.hash, hashBits)
	}
}

func codeTurnLength(c *bitCodec, length *Frame) {
	extra := *length - 1
	codeExpGolomb(c, &extra, MaxTurnLength-1)
	*length = extra + 1
}

func (h inputHint) encode() []byte {
	c := bitCodec{data: []byte{hintPrefix}, bitOffset: 8}
	h.codeFields(&c)
	return c.data
}

func decodeHint(data []byte) (h inputHint, ok bool) {
	c := bitCodec{data: data, bitOffset: 8, isDecoding: true}
	h.codeFields(&c)
	return h, !c.hasFailed
}

func (h *inputHint) codeFields(c *bitCodec) {
	codeFixedWidth(c, &h.seat, 3)
	codeExpGolomb(c, &h.frame, maxFrame)
	codeFixedWidth(c, &h.input, 8)
}
