package terminal

import (
	"math"
	"slices"
	"time"
)

const (
	// packetOverhead approximates the bytes that SSH, TCP and IP add to a write.
	packetOverhead = 90

	// setupQueryCount is the number of queries that precede the first ack: an empty write, which
	// measures roundTripTime, and the terminal's setup.
	setupQueryCount = 2

	// An uncongested link is queried after queryInterval or maxUnqueriedBytes, because reading a
	// reply costs a server about as much as writing a frame.
	queryInterval     = time.Second
	maxUnqueriedBytes = 4 << 10
	// On a congested link, replies compete with keys for the upstream.
	congestedQueryInterval = 60 * time.Millisecond

	// An ack is late if it takes congestionThreshold longer than roundTripTime, which exceeds the
	// 20 ms by which OpenSSH delays input. The link then counts as congested until it has carried
	// recoveryBytes at minRecoveryRate with no late ack. A timeout would expire during a still
	// screen, just before the largest frames.
	congestionThreshold = 25 * time.Millisecond
	recoveryBytes       = 16 << 10
	minRecoveryRate     = 32 << 10
	// toleratedJitter is the value of flowController.jitter that congestionThreshold covers.
	toleratedJitter = 16 * time.Millisecond
	// maxTransmitTime limits a write on a congested link, and so the wait of a key response behind it.
	maxTransmitTime = 33 * time.Millisecond
	minFrameBudget  = 100
	// maxKeyQueueDelay is the longest queue that a key response joins.
	maxKeyQueueDelay = 60 * time.Millisecond

	// Output stops while an ack is later than roundTripTime by maxAckDelay, and key responses stop
	// at maxAckDelayForKeys. After ackTimeout a key shows that the acks were lost.
	maxAckDelay        = 120 * time.Millisecond
	maxAckDelayForKeys = 400 * time.Millisecond
	ackTimeout         = 3 * time.Second

	// Late acks alone cannot tell a slow link from a longer path. After rttCheckDelay of them,
	// frames shrink so that an ack can be on time. After rttProbeDelay, roundTripTime is measured again.
	rttCheckDelay = 2 * time.Second
	rttProbeDelay = 3 * time.Second
	// ackTimeError is added to each measured transmit time, which keeps a rate sample finite.
	ackTimeError = time.Millisecond
	// minSampleBytes is the least payload whose transmit time says something about the rate.
	minSampleBytes = 50
	// The rate estimate is the best sample of the current and the previous ratePeriod.
	ratePeriod        = 2 * time.Second
	minBytesPerSecond = 1000
	// flowController.crossTrafficTime rises with each queued write, and falls with each other. It
	// settles where a tenth of the writes are queued.
	crossTrafficIncrement = 2 * time.Millisecond
	crossTrafficDecrement = crossTrafficIncrement / 9

	// fallbackBytesPerSecond and fallbackBurstTime limit output to a remote terminal that never
	// acks. They fit a 64 kbit/s link.
	fallbackBytesPerSecond = 6000
	fallbackBurstTime      = 1400 * time.Millisecond
)

// flowController decides when the next frame may be written, and how large it may be.
//
// Buffers on the path to a remote terminal accept seconds of output, so a write never blocks in
// time. Instead some writes end with a status query, whose reply (the ack) shows when they
// arrived. From the acks it estimates the link's rate, and from the rate the time at which the
// link's queue drains. On a congested link, a frame waits for that time.
type flowController struct {
	isRemote       bool
	hasReceivedAck bool

	unackedWrites      []unackedWrite // oldest first
	unackedQueryCount  int
	unqueriedByteCount int
	queriedAt          time.Time

	roundTripTime  time.Duration // the ack latency of an idle link
	rttByteCount   int           // the size of the write that measured roundTripTime
	firstLateAckAt time.Time     // of the current series of late acks
	lateDuration   time.Duration // of that series; 0 if the last ack was on time
	// remainingRecoveryBytes is positive while the link is congested.
	remainingRecoveryBytes int

	rateSamples   [2]int // the best of the current and the previous ratePeriod, in bytes per second
	ratePeriodEnd time.Time
	drainAt       time.Time
	// crossTrafficTime is the link time per write that other traffic appears to take, such as SSH pings.
	crossTrafficTime time.Duration
	// jitter is the smoothed difference between consecutive values of queueDelay, as in RFC 3550.
	jitter, queueDelay time.Duration
}

type unackedWrite struct {
	sentAt    time.Time
	byteCount int
	hasQuery  bool
}

func (c *flowController) isCongested() bool { return c.remainingRecoveryBytes > 0 }

func (c *flowController) getBytesPerSecond() int {
	if !c.hasReceivedAck {
		return fallbackBytesPerSecond
	}
	return max(c.rateSamples[0], c.rateSamples[1], minBytesPerSecond)
}

func (c *flowController) getTransmitTime(byteCount int) time.Duration {
	return time.Duration(byteCount) * time.Second / time.Duration(c.getBytesPerSecond())
}

func (c *flowController) getQueryInterval() time.Duration {
	if c.isCongested() {
		return congestedQueryInterval
	}
	return queryInterval
}

// getJitterAllowance returns the delay that jitter explains, beyond what congestionThreshold allows.
// Without it, a fast mobile link would be paced as a slow one.
func (c *flowController) getJitterAllowance() time.Duration {
	return 6 * max(c.jitter-toleratedJitter, 0)
}

// findOldestQuery returns an index into unackedWrites. unackedQueryCount must be positive.
func (c *flowController) findOldestQuery() (index int) {
	for !c.unackedWrites[index].hasQuery {
		index++
	}
	return index
}

// getSendDelay reports whether a frame must wait. If so, call it again after the next ack, or
// after retryDelay if that is positive.
func (c *flowController) getSendDelay(now time.Time, isKeyResponse bool) (retryDelay time.Duration, mustWait bool) {
	var queueAllowance time.Duration
	ackAllowance := maxAckDelay
	if isKeyResponse {
		queueAllowance, ackAllowance = maxKeyQueueDelay, maxAckDelayForKeys
	}
	if c.hasReceivedAck && c.unackedQueryCount > 0 {
		switch age := now.Sub(c.unackedWrites[c.findOldestQuery()].sentAt); {
		case isKeyResponse && age > ackTimeout:
			*c = flowController{isRemote: c.isRemote}
		case age > c.roundTripTime+ackAllowance || !isKeyResponse && c.needsRTTProbe():
			return 0, true
		}
	}
	switch {
	case !c.hasReceivedAck && c.isRemote:
		queueAllowance += fallbackBurstTime
	case !c.isCongested():
		return 0, false
	}
	retryDelay = c.drainAt.Sub(now.Add(queueAllowance))
	return retryDelay, retryDelay > 0
}

// getFrameBudget returns the byte budget of the next frame. On a congested link a large change
// is split, so that key responses can be sent between its parts.
func (c *flowController) getFrameBudget() int {
	if !c.isCongested() {
		return math.MaxInt
	}
	if c.lateDuration > rttCheckDelay {
		return minFrameBudget
	}
	return max(int(float64(c.getBytesPerSecond())*(maxTransmitTime+c.getJitterAllowance()-c.crossTrafficTime).Seconds())-packetOverhead, minFrameBudget)
}

// needsRTTProbe reports whether to drain the link and send a query with no payload. Without
// this, an increase in latency would be treated as permanent congestion.
func (c *flowController) needsRTTProbe() bool { return c.lateDuration > rttProbeDelay }

// recordWrite records a write of byteCount bytes and reports whether it must end with a status
// query. requestsAck asks for one even if none is due.
func (c *flowController) recordWrite(now time.Time, byteCount int, requestsAck bool) (needsQuery bool) {
	if byteCount == 0 {
		c.lateDuration = 0 // the probe is in flight
	}
	c.unqueriedByteCount += byteCount
	write := unackedWrite{now, byteCount + packetOverhead, c.unackedQueryCount < setupQueryCount}
	c.addToQueue(write)
	if c.hasReceivedAck {
		write.hasQuery = requestsAck || c.unqueriedByteCount >= maxUnqueriedBytes || now.Sub(c.queriedAt) >= c.getQueryInterval()
	} else if len(c.unackedWrites) > setupQueryCount { // the terminal may never ack, so the list must not grow
		c.unackedWrites[setupQueryCount].byteCount += write.byteCount
		return false
	}
	if write.hasQuery {
		c.unackedQueryCount++
		c.unqueriedByteCount, c.queriedAt = 0, now
	}
	c.unackedWrites = append(c.unackedWrites, write)
	return write.hasQuery
}

func (c *flowController) addToQueue(write unackedWrite) {
	if c.drainAt.Before(write.sentAt) {
		c.drainAt = write.sentAt
	}
	c.drainAt = c.drainAt.Add(c.getTransmitTime(write.byteCount) + c.crossTrafficTime)
}

// handleAck removes the writes up to the oldest query, and updates the estimates.
func (c *flowController) handleAck(now time.Time) {
	if c.unackedQueryCount == 0 {
		return
	}
	ackedWrites := c.unackedWrites[:c.findOldestQuery()+1]
	c.updateRoundTripTime(now, ackedWrites)
	c.sampleRate(now, ackedWrites)
	c.correctPacing(now, ackedWrites[len(ackedWrites)-1])

	c.unackedWrites = c.unackedWrites[:copy(c.unackedWrites, c.unackedWrites[len(ackedWrites):])]
	c.unackedQueryCount--
	c.drainAt = now.Add(min(c.getTransmitTime(c.rttByteCount)-c.roundTripTime, 0))
	for _, write := range c.unackedWrites {
		c.addToQueue(write)
	}
}

// updateRoundTripTime updates roundTripTime and the congestion state from writes, which were just acked.
func (c *flowController) updateRoundTripTime(now time.Time, writes []unackedWrite) {
	query := writes[len(writes)-1]
	elapsed := now.Sub(query.sentAt)
	isLate, isProbe := elapsed > c.roundTripTime+congestionThreshold+c.getJitterAllowance(), query.byteCount == packetOverhead
	if !c.hasReceivedAck || elapsed < c.roundTripTime || isProbe && isLate {
		c.hasReceivedAck, c.roundTripTime, isLate = true, elapsed, false
		c.rttByteCount = min(query.byteCount, packetOverhead+minFrameBudget-minSampleBytes) // or paced writes would be too small to sample
	}
	if isLate {
		if c.lateDuration == 0 {
			c.firstLateAckAt = now
		}
		c.lateDuration, c.remainingRecoveryBytes = max(now.Sub(c.firstLateAckAt), time.Nanosecond), recoveryBytes
		return
	}
	c.lateDuration = 0
	if c.getBytesPerSecond() >= minRecoveryRate { // below it, the ack is on time only because of pacing
		for _, write := range writes {
			c.remainingRecoveryBytes = max(c.remainingRecoveryBytes-write.byteCount, 0)
		}
	}
}

// sampleRate updates rateSamples from writes, which were just acked. Each suffix of them took at
// most its latency beyond roundTripTime to transmit, which gives a lower bound on the rate.
func (c *flowController) sampleRate(now time.Time, writes []unackedWrite) {
	byteCount := -c.rttByteCount
	for _, write := range slices.Backward(writes) {
		if byteCount += write.byteCount; byteCount < minSampleBytes {
			continue
		}
		if now.After(c.ratePeriodEnd) {
			c.rateSamples, c.ratePeriodEnd = [2]int{0, c.rateSamples[0]}, now.Add(ratePeriod)
		}
		transmitTime := now.Sub(write.sentAt) - c.roundTripTime + ackTimeError
		c.rateSamples[0] = max(c.rateSamples[0], int(float64(byteCount)/transmitTime.Seconds()))
	}
}

// correctPacing slows the output if query, which was just acked, was queued even though it was
// paced. Either other traffic shares the link, or jitter inflated a rate sample.
func (c *flowController) correctPacing(now time.Time, query unackedWrite) {
	queueDelay := now.Sub(query.sentAt) - c.roundTripTime - c.getTransmitTime(query.byteCount-c.rttByteCount)
	c.jitter, c.queueDelay = c.jitter+(min((queueDelay-c.queueDelay).Abs(), maxAckDelay)-c.jitter)/16, queueDelay
	if queueDelay -= c.getJitterAllowance(); queueDelay <= congestionThreshold {
		c.crossTrafficTime = max(c.crossTrafficTime-crossTrafficDecrement, 0)
		return
	}
	c.crossTrafficTime = min(c.crossTrafficTime+crossTrafficIncrement, maxTransmitTime)
	if queueDelay > 2*congestionThreshold {
		for i := range c.rateSamples {
			c.rateSamples[i] -= c.rateSamples[i] / 4
		}
	}
}
