// Package netsim is a seeded, lossy network in virtual time. It runs state
// machines one event at a time on one goroutine, so a seed repeats a run exactly
// and an hour passes in seconds.
package netsim

import (
	"container/heap"
	"math/rand/v2"
	"time"

	"tanks/transport/lockstep"
)

// Machine is a state machine on the network. All its times are in its own local clock.
type Machine interface {
	Receive(now lockstep.Time, from lockstep.PeerID, data []byte)
	Advance(now lockstep.Time)
	GetDeadline() lockstep.Time
	DrainOutbox() []lockstep.Message
}

// Link describes the delay and loss in one direction between two hosts.
type Link struct {
	Delay     time.Duration
	Jitter    time.Duration // the maximum deviation from Delay; it causes reordering
	Loss      float64
	Duplicate float64
}

// Blackhole drops every datagram.
var Blackhole = Link{Loss: 1}

const (
	// headerSize is the bytes that IPv4, UDP and DTLS add to a message.
	headerSize = 20 + 8 + 37
	// maxQueueDelay is the backlog at which a rate-limited link drops datagrams.
	maxQueueDelay = 2 * time.Second
)

// socketBufferCapacity is how many datagrams are queued for a suspended host. Later ones are dropped.
const socketBufferCapacity = 256

// Network is a discrete-event simulation of hosts and the links between them.
type Network struct {
	// Route returns the link for a datagram. It may be replaced between runs.
	Route func(from, to lockstep.PeerID) Link
	// Tap, if not nil, is called for each datagram as it is sent.
	Tap func(from lockstep.PeerID, m lockstep.Message)
	// FailoverDelay, unless zero, is the time after which the traffic of a Blackhole passes through
	// a third host, if there is one with working links to both ends.
	FailoverDelay time.Duration

	outages     map[[2]lockstep.PeerID]time.Duration // when each sender and receiver first met a Blackhole
	now         time.Duration
	random      *rand.Rand
	hosts       map[lockstep.PeerID]*host
	queue       eventQueue
	eventCount  int
	accessLinks map[lockstep.PeerID]*accessLink
}

// accessLink is a rate limit that all of one host's traffic shares.
type accessLink struct{ uplink, downlink rateLimiter }

// rateLimiter is a FIFO queue that drains at a fixed rate.
type rateLimiter struct {
	bitsPerSecond int
	busyUntil     time.Duration
}

// enqueue returns when a message of size bytes leaves the queue, or false if the queue is full.
func (r *rateLimiter) enqueue(now time.Duration, size int) (departure time.Duration, ok bool) {
	if r.busyUntil-now > maxQueueDelay {
		return 0, false
	}
	r.busyUntil = max(r.busyUntil, now) + time.Duration(8*(size+headerSize))*time.Second/time.Duration(r.bitsPerSecond)
	return r.busyUntil, true
}

type host struct {
	id            lockstep.PeerID
	machine       Machine
	startedAt     time.Duration
	clockRate     float64
	resumeAt      time.Duration
	bufferedCount int // datagrams in the socket buffer
}

// New returns a network on which every link is the same.
func New(seed uint64, link Link) *Network {
	return &Network{
		Route:       func(_, _ lockstep.PeerID) Link { return link },
		random:      rand.New(rand.NewPCG(seed, 0)),
		outages:     map[[2]lockstep.PeerID]time.Duration{},
		accessLinks: map[lockstep.PeerID]*accessLink{},
		hosts:       map[lockstep.PeerID]*host{},
	}
}

func (n *Network) Now() time.Duration { return n.now }

// AddMachine starts m. Its clock reads zero now, and runs at rate times the network's.
func (n *Network) AddMachine(id lockstep.PeerID, m Machine, rate float64) {
	h := &host{id: id, machine: m, startedAt: n.now, clockRate: rate}
	n.hosts[id] = h
	n.scheduleEvent(n.now, func() { n.tickHost(h) })
}

// LimitBandwidth limits the traffic of host id to bitsPerSecond in each direction.
func (n *Network) LimitBandwidth(id lockstep.PeerID, bitsPerSecond int) {
	limiter := rateLimiter{bitsPerSecond: bitsPerSecond}
	n.accessLinks[id] = &accessLink{limiter, limiter}
}

// StopMachine removes host id. Its datagrams in flight are still delivered.
func (n *Network) StopMachine(id lockstep.PeerID) { delete(n.hosts, id) }

// SuspendMachine suspends host id for d. Its clock advances and its socket buffer fills.
func (n *Network) SuspendMachine(id lockstep.PeerID, d time.Duration) {
	if h := n.hosts[id]; h != nil {
		h.resumeAt, h.bufferedCount = max(h.resumeAt, n.now+d), 0
	}
}

// CallMachine runs action with the local time of host id, as a local event such as a key, and
// sends the resulting messages.
func (n *Network) CallMachine(id lockstep.PeerID, action func(now lockstep.Time)) {
	if h := n.hosts[id]; h != nil && n.now >= h.resumeAt {
		action(h.getLocalTime(n.now))
		n.sendOutbox(h)
	}
}

// RunFor advances the simulation by d.
func (n *Network) RunFor(d time.Duration) {
	end := n.now + d
	for len(n.queue) > 0 && n.queue[0].time <= end {
		e := heap.Pop(&n.queue).(event)
		n.now = e.time
		e.action()
	}
	n.now = end
}

// RunUntil advances the simulation until isDone returns true, or returns false after limit.
func (n *Network) RunUntil(limit time.Duration, isDone func() bool) bool {
	for end := n.now + limit; !isDone(); n.RunFor(5 * time.Millisecond) {
		if n.now >= end {
			return false
		}
	}
	return true
}

func (h *host) getLocalTime(now time.Duration) lockstep.Time {
	return time.Duration(float64(now-h.startedAt) * h.clockRate)
}

func (n *Network) tickHost(h *host) {
	if n.hosts[h.id] != h {
		return
	}
	if n.now >= h.resumeAt {
		h.machine.Advance(h.getLocalTime(n.now))
		n.sendOutbox(h)
	}
	// The extra microsecond covers rounding, and lets a resumed host read its socket first.
	next := max(h.startedAt+time.Duration(float64(h.machine.GetDeadline())/h.clockRate), h.resumeAt, n.now)
	n.scheduleEvent(next+time.Microsecond, func() { n.tickHost(h) })
}

func (n *Network) sendOutbox(h *host) {
	for _, m := range h.machine.DrainOutbox() {
		if n.Tap != nil {
			n.Tap(h.id, m)
		}
		departure, ok := n.now, true
		if access := n.accessLinks[h.id]; access != nil {
			if departure, ok = access.uplink.enqueue(n.now, len(m.Data)); !ok {
				continue
			}
		}
		link := n.selectLink(h.id, m.To)
		copies := 1
		if n.random.Float64() < link.Duplicate {
			copies++
		}
		for range copies {
			if n.random.Float64() >= link.Loss {
				delay := link.Delay + time.Duration((2*n.random.Float64()-1)*float64(link.Jitter))
				n.scheduleEvent(departure+max(delay, 0), func() { n.enterDownlink(h.id, m) })
			}
		}
	}
}

func (n *Network) enterDownlink(from lockstep.PeerID, m lockstep.Message) {
	if access := n.accessLinks[m.To]; access == nil {
		n.deliverMessage(from, m)
	} else if arrival, ok := access.downlink.enqueue(n.now, len(m.Data)); ok {
		n.scheduleEvent(arrival, func() { n.deliverMessage(from, m) })
	}
}

func (n *Network) deliverMessage(from lockstep.PeerID, m lockstep.Message) {
	switch h := n.hosts[m.To]; {
	case h == nil:
	case n.now >= h.resumeAt:
		h.machine.Receive(h.getLocalTime(n.now), from, m.Data)
		n.sendOutbox(h)
	case h.bufferedCount < socketBufferCapacity:
		h.bufferedCount++
		n.scheduleEvent(h.resumeAt, func() { n.deliverMessage(from, m) })
	}
}

func (n *Network) scheduleEvent(t time.Duration, do func()) {
	n.eventCount++
	heap.Push(&n.queue, event{t, n.eventCount, do})
}

type event struct {
	time     time.Duration
	sequence int // breaks ties
	action   func()
}

// eventQueue is a heap.Interface.
type eventQueue []event

func (q eventQueue) Len() int      { return len(q) }
func (q eventQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *eventQueue) Push(e any)   { *q = append(*q, e.(event)) }

func (q eventQueue) Less(i, j int) bool {
	return q[i].time < q[j].time || q[i].time == q[j].time && q[i].sequence < q[j].sequence
}

func (q *eventQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
