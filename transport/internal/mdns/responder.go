package mdns

import (
	"context"
	"crypto/rand"
	"log/slog"
	mathrand "math/rand/v2"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/dns/dnsmessage"
	"golang.org/x/time/rate"

	"tanks/transport/internal/ratelimit"
	"tanks/transport/netaddr/netif"
)

const (
	// recordTTL, in seconds, is how long a crashed host stays listed. It is also
	// the maximum for a response to a one-shot query (section 6.7).
	recordTTL = 10
	// minMulticastInterval separates multicasts of a record on a link (section 6).
	minMulticastInterval = time.Second
	// A response with a shared record is delayed at random in this range (section 6).
	minResponseDelay, maxResponseDelay = 20 * time.Millisecond, 120 * time.Millisecond
	// announcementCount is how many unsolicited responses follow a change (section 8.3).
	announcementCount = 2
	// maxUnicastRate limits responses to one-shot queries, per second.
	maxUnicastRate = 100
	// cacheFlushBit marks a unique record (section 10.2). In a question it requests unicast.
	cacheFlushBit dnsmessage.Class = 1 << 15
	// serviceTypesName enumerates service types (RFC 6763, section 9).
	serviceTypesName = "_services._dns-sd._udp.local."
)

// Service is a service instance to advertise.
type Service struct {
	Type string // such as "_http._tcp"
	Port uint16
	Text []string // the TXT record, at most 255 bytes a string
}

// Responder advertises a Service. Its methods are safe for concurrent use.
type Responder struct {
	textUpdates chan []string
	cancel      context.CancelFunc
	done        chan struct{}

	// Owned by the goroutine of runLoop.
	conn           *conn
	service        Service
	label          string // of the instance and of its host name
	schedules      map[*link]*multicastSchedule
	unicastLimiter *rate.Limiter
}

// multicastSchedule holds the pending multicast responses of one link.
type multicastSchedule struct {
	pendingCount int
	nextSendAt   time.Time
}

// StartResponder advertises service at the addresses that listAddresses returns,
// on their interfaces only. It polls listAddresses, which may return none.
func StartResponder(service Service, listAddresses func() []netif.Address, logger *slog.Logger) *Responder {
	c := newConn(listAddresses, openUDPSocket, mdnsPort)
	c.logger = ratelimit.NewLogger(logger)
	return startResponder(service, c)
}

func startResponder(service Service, c *conn) *Responder {
	ctx, cancel := context.WithCancel(context.Background())
	r := &Responder{
		textUpdates: make(chan []string), cancel: cancel, done: make(chan struct{}),
		conn: c, service: service, unicastLimiter: rate.NewLimiter(maxUnicastRate, maxUnicastRate),
		// 60 random bits make a conflict negligible, which saves the second of probing (section 8.1).
		label: "tanks-" + strings.ToLower(rand.Text()[:12]),
	}
	go r.runLoop(ctx)
	return r
}

// SetText replaces the TXT record, and announces it.
func (r *Responder) SetText(text []string) {
	select {
	case r.textUpdates <- text:
	case <-r.done:
	}
}

// Close sends a goodbye (section 10.1) and closes the sockets.
func (r *Responder) Close() {
	r.cancel()
	<-r.done
}

func (r *Responder) runLoop(ctx context.Context) {
	defer close(r.done)
	defer r.conn.closeLinks()
	pollTicker := time.NewTicker(netif.PollInterval)
	defer pollTicker.Stop()
	r.refreshLinks()
	for {
		select {
		case <-r.sendDueResponses():
		case <-pollTicker.C:
			r.refreshLinks()
		case p := <-r.conn.packets:
			r.handleQuery(p)
		case text := <-r.textUpdates:
			r.service.Text = text
			r.scheduleAnnouncements()
		case <-ctx.Done():
			for _, l := range r.conn.links {
				r.logSendError(l.sendMulticast(newResponse(r.buildRecords(l, 0))))
			}
			return
		}
	}
}

func (r *Responder) refreshLinks() {
	if r.conn.refreshLinks() {
		r.schedules = make(map[*link]*multicastSchedule)
		for _, l := range r.conn.links {
			r.schedules[l] = &multicastSchedule{}
		}
		r.scheduleAnnouncements()
	}
}

func (r *Responder) scheduleAnnouncements() {
	for _, schedule := range r.schedules {
		schedule.pendingCount = announcementCount
	}
}

// sendDueResponses returns a channel that receives when the next one is due, or
// nil if none is pending. Every response holds all records.
func (r *Responder) sendDueResponses() <-chan time.Time {
	var delays []time.Duration
	for l, schedule := range r.schedules {
		if schedule.pendingCount > 0 && time.Until(schedule.nextSendAt) <= 0 {
			r.logSendError(l.sendMulticast(newResponse(r.buildRecords(l, recordTTL))))
			*schedule = multicastSchedule{schedule.pendingCount - 1, time.Now().Add(minMulticastInterval)}
		}
		if schedule.pendingCount > 0 {
			delays = append(delays, time.Until(schedule.nextSendAt))
		}
	}
	if len(delays) == 0 {
		return nil
	}
	return time.After(slices.Min(delays))
}

func (r *Responder) handleQuery(p packet) {
	schedule := r.schedules[p.link] // nil if the link has been closed since
	if p.Response || schedule == nil {
		return
	}
	response := newResponse(nil)
	for _, record := range r.buildRecords(p.link, recordTTL) {
		record.Header.Class &^= cacheFlushBit // forbidden in the unicast response (section 6.7)
		if isRequested(record, &p.Message) {
			response.Answers = append(response.Answers, record)
		} else {
			response.Additionals = append(response.Additionals, record)
		}
	}
	switch {
	case len(response.Answers) == 0:
	case p.source.Port() != mdnsPort:
		if r.unicastLimiter.Allow() {
			response.ID, response.Questions = p.ID, p.Questions
			r.logSendError(p.link.sendTo(response, p.source))
		}
	case schedule.pendingCount == 0:
		delay := minResponseDelay + mathrand.N(maxResponseDelay-minResponseDelay)
		*schedule = multicastSchedule{1, time.Now().Add(max(delay, time.Until(schedule.nextSendAt)))}
	}
}

// isRequested reports whether record answers a question of query, and is not a
// known answer with at least half of its TTL left (section 7.1).
func isRequested(record dnsmessage.Resource, query *dnsmessage.Message) bool {
	return slices.ContainsFunc(query.Questions, func(q dnsmessage.Question) bool {
		return normalizeName(q.Name) == normalizeName(record.Header.Name) && (q.Type == record.Header.Type || q.Type == dnsmessage.TypeALL)
	}) && !slices.ContainsFunc(query.Answers, func(known dnsmessage.Resource) bool {
		// Resource bodies have no equality method, and GoString prints all their data.
		return normalizeName(known.Header.Name) == normalizeName(record.Header.Name) &&
			known.Header.TTL >= record.Header.TTL/2 && known.Body.GoString() == record.Body.GoString()
	})
}

// buildRecords returns the records for l. A ttl of 0 makes them a goodbye.
func (r *Responder) buildRecords(l *link, ttl uint32) []dnsmessage.Resource {
	const shared, unique = dnsmessage.ClassINET, dnsmessage.ClassINET | cacheFlushBit
	serviceName := dnsmessage.MustNewName(r.service.Type + ".local.")
	instanceName := dnsmessage.MustNewName(r.label + "." + serviceName.String())
	hostName := dnsmessage.MustNewName(r.label + ".local.")
	var records []dnsmessage.Resource
	addRecord := func(name dnsmessage.Name, recordType dnsmessage.Type, class dnsmessage.Class, body dnsmessage.ResourceBody) {
		records = append(records, dnsmessage.Resource{Header: dnsmessage.ResourceHeader{Name: name, Type: recordType, Class: class, TTL: ttl}, Body: body})
	}
	addRecord(serviceName, dnsmessage.TypePTR, shared, &dnsmessage.PTRResource{PTR: instanceName})
	addRecord(instanceName, dnsmessage.TypeSRV, unique, &dnsmessage.SRVResource{Target: hostName, Port: r.service.Port})
	addRecord(instanceName, dnsmessage.TypeTXT, unique, &dnsmessage.TXTResource{TXT: r.service.Text})
	for _, a := range l.interfaceAddrs {
		if a.Addr().Is4() {
			addRecord(hostName, dnsmessage.TypeA, unique, &dnsmessage.AResource{A: a.Addr().As4()})
		} else {
			addRecord(hostName, dnsmessage.TypeAAAA, unique, &dnsmessage.AAAAResource{AAAA: a.Addr().As16()})
		}
	}
	if ttl > 0 { // other instances of the type still assert this record
		addRecord(dnsmessage.MustNewName(serviceTypesName), dnsmessage.TypePTR, shared, &dnsmessage.PTRResource{PTR: serviceName})
	}
	return records
}

func newResponse(answers []dnsmessage.Resource) dnsmessage.Message {
	return dnsmessage.Message{Response: true, Authoritative: true, Answers: answers}
}

// normalizeName returns name in the form in which names are compared (section 16).
func normalizeName(name dnsmessage.Name) string { return strings.ToLower(name.String()) }

// logSendError logs err unless it is nil. A failed send otherwise counts as packet loss.
func (r *Responder) logSendError(err error) {
	if err != nil {
		r.conn.logger.Warn("mDNS send failed", "error", err)
	}
}
