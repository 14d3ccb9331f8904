package mdns

import (
	"maps"
	"math/rand/v2"
	"net/netip"
	"slices"
	"time"

	"golang.org/x/net/dns/dnsmessage"
)

const (
	// Anyone on the link can invent instances and addresses, so both are limited.
	maxInstanceCount = 64
	maxAddrCount     = 16
	// maxCacheTTL bounds how long an invented instance occupies the cache.
	maxCacheTTL = 2 * time.Minute
	// flushDelay is how long a record outlasts its goodbye or replacement (sections 10.1 and 10.2).
	flushDelay = time.Second
)

// Instance is a service instance as seen on one interface.
type Instance struct {
	Addrs     []netip.AddrPort // at least one
	Text      []string
	FirstSeen time.Time
}

type cacheKey struct{ instanceName, interfaceName string }

type cacheEntry struct {
	name      dnsmessage.Name
	port      uint16
	text      []string
	addrs     map[netip.Addr]time.Time // when each was last received
	firstSeen time.Time
	ttl       time.Duration
	expiresAt time.Time
	refreshAt time.Time
}

// instanceCache holds the instances of one service type. An instance needs its
// PTR, SRV, TXT and address records in one response, as a [Responder] sends them.
type instanceCache struct {
	serviceName dnsmessage.Name
	entries     map[cacheKey]*cacheEntry
}

func (c *instanceCache) handleResponse(p packet, now time.Time) {
	for _, record := range p.Answers {
		pointer, isPointer := record.Body.(*dnsmessage.PTRResource)
		if !isPointer || normalizeName(record.Header.Name) != normalizeName(c.serviceName) {
			continue
		}
		key := cacheKey{normalizeName(pointer.PTR), p.link.local.InterfaceName}
		entry := c.entries[key]
		if record.Header.TTL == 0 {
			if entry != nil {
				entry.expiresAt, entry.refreshAt = now.Add(flushDelay), now.Add(flushDelay)
			}
			continue
		}
		servers, texts := findRecords[*dnsmessage.SRVResource](p, pointer.PTR), findRecords[*dnsmessage.TXTResource](p, pointer.PTR)
		if len(servers) == 0 || len(texts) == 0 || servers[0].Port == 0 {
			continue
		}
		addrs := findAddrs(p, servers[0].Target)
		if len(addrs) == 0 || entry == nil && len(c.entries) == maxInstanceCount {
			continue
		}
		if entry == nil {
			entry = &cacheEntry{name: pointer.PTR, addrs: make(map[netip.Addr]time.Time), firstSeen: now}
			c.entries[key] = entry
		}
		entry.port, entry.text = servers[0].Port, texts[0].TXT
		entry.updateAddrs(addrs, now)
		entry.setTTL(min(time.Duration(record.Header.TTL)*time.Second, maxCacheTTL), now)
	}
}

func (e *cacheEntry) updateAddrs(addrs []netip.Addr, now time.Time) {
	maps.DeleteFunc(e.addrs, func(_ netip.Addr, receivedAt time.Time) bool { return now.Sub(receivedAt) >= flushDelay })
	for _, addr := range addrs {
		if _, isKnown := e.addrs[addr]; isKnown || len(e.addrs) < maxAddrCount {
			e.addrs[addr] = now
		}
	}
}

// setTTL schedules the first refresh at 80% to 82% of ttl (section 5.2).
func (e *cacheEntry) setTTL(ttl time.Duration, now time.Time) {
	e.ttl, e.expiresAt, e.refreshAt = ttl, now.Add(ttl), now.Add(ttl*80/100+rand.N(ttl*2/100))
}

// expireEntries removes expired entries, and reports whether another needs a
// refresh query. Unanswered refreshes recur every 5% of the TTL (section 5.2).
func (c *instanceCache) expireEntries(now time.Time) (needsRefresh bool) {
	for key, entry := range c.entries {
		if !now.Before(entry.expiresAt) {
			delete(c.entries, key)
		} else if !now.Before(entry.refreshAt) {
			entry.refreshAt, needsRefresh = now.Add(entry.ttl*5/100), true
		}
	}
	return needsRefresh
}

// listKnownAnswers returns the PTR records of the interface that have over half
// of their TTL left (section 7.1), as many as fit an unfragmented packet.
func (c *instanceCache) listKnownAnswers(interfaceName string, now time.Time) []dnsmessage.Resource {
	const maxKnownAnswerCount = 32
	var records []dnsmessage.Resource
	for key, entry := range c.entries {
		if remaining := entry.expiresAt.Sub(now); key.interfaceName == interfaceName && remaining > entry.ttl/2 && len(records) < maxKnownAnswerCount {
			records = append(records, dnsmessage.Resource{
				Header: dnsmessage.ResourceHeader{Name: c.serviceName, Class: dnsmessage.ClassINET, TTL: uint32(remaining / time.Second)},
				Body:   &dnsmessage.PTRResource{PTR: entry.name},
			})
		}
	}
	return records
}

func (c *instanceCache) listInstances() []Instance {
	var instances []Instance
	for _, entry := range c.entries {
		instance := Instance{Text: entry.text, FirstSeen: entry.firstSeen}
		for addr := range entry.addrs {
			instance.Addrs = append(instance.Addrs, netip.AddrPortFrom(addr, entry.port))
		}
		instances = append(instances, instance)
	}
	return instances
}

// findRecords returns the bodies of type Body in p that belong to name, except goodbyes.
func findRecords[Body dnsmessage.ResourceBody](p packet, name dnsmessage.Name) []Body {
	var bodies []Body
	for _, section := range [][]dnsmessage.Resource{p.Answers, p.Additionals} {
		for i := range section {
			if body, ok := section[i].Body.(Body); ok && section[i].Header.TTL > 0 && normalizeName(section[i].Header.Name) == normalizeName(name) {
				bodies = append(bodies, body)
			}
		}
	}
	return bodies
}

// findAddrs returns the unicast addresses of hostName in p, other than loopback.
func findAddrs(p packet, hostName dnsmessage.Name) []netip.Addr {
	var addrs []netip.Addr
	for _, body := range findRecords[*dnsmessage.AResource](p, hostName) {
		addrs = append(addrs, netip.AddrFrom4(body.A))
	}
	for _, body := range findRecords[*dnsmessage.AAAAResource](p, hostName) {
		addrs = append(addrs, addZone(netip.AddrFrom16(body.AAAA).Unmap(), p.link.local))
	}
	return slices.DeleteFunc(addrs, func(addr netip.Addr) bool { return !addr.IsGlobalUnicast() && !addr.IsLinkLocalUnicast() })
}
