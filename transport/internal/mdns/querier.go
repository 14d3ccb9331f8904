package mdns

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/dns/dnsmessage"

	"tanks/transport/netaddr/netif"
)

const (
	// The interval between queries doubles within this range (section 5.2).
	minQueryInterval, maxQueryInterval = time.Second, time.Hour
	// timerInterval is the resolution of query and cache timers.
	timerInterval = 100 * time.Millisecond
	// resolutionDelay is how long LookupHost waits for more addresses after the first.
	resolutionDelay = 50 * time.Millisecond
)

// ErrNoMulticast means that a query could not be sent on any interface.
var ErrNoMulticast = errors.New("no interface can send multicast")

// querier repeats questions from port 5353, with backoff. It also sends them once
// from an ephemeral port (section 5.1): responders answer that query without delay
// or rate limit, but by unicast, which a firewall may drop.
type querier struct {
	conn        *conn
	questions   []dnsmessage.Question
	cache       instanceCache // empty in a host lookup
	interval    time.Duration
	nextQueryAt time.Time
}

func newQuerierConn() *conn { return newConn(netif.ListAddresses, openUDPSocket, mdnsPort, 0) }

// startQuerier sends the first queries. After a success the caller must call runLoop.
func startQuerier(c *conn, name dnsmessage.Name, types ...dnsmessage.Type) (*querier, error) {
	q := &querier{conn: c, cache: instanceCache{name, make(map[cacheKey]*cacheEntry)}}
	for _, recordType := range types {
		q.questions = append(q.questions, dnsmessage.Question{Name: name, Type: recordType, Class: dnsmessage.ClassINET})
	}
	c.refreshLinks()
	if !q.restartQueries() {
		c.closeLinks()
		return nil, ErrNoMulticast
	}
	return q, nil
}

// restartQueries resets the backoff, and reports whether any query was sent.
func (q *querier) restartQueries() bool {
	q.interval, q.nextQueryAt = minQueryInterval, time.Now().Add(minQueryInterval)
	sentOneShot := q.sendQueries(0)
	return q.sendQueries(mdnsPort) || sentOneShot
}

// sendQueries sends on the links with the given port, and reports whether any succeeded.
func (q *querier) sendQueries(port uint16) (sent bool) {
	for _, l := range q.conn.links {
		if l.port != port {
			continue
		}
		query := dnsmessage.Message{Questions: q.questions}
		if port == mdnsPort {
			query.Answers = q.cache.listKnownAnswers(l.local.InterfaceName, time.Now())
		} else {
			query.ID = uint16(rand.Uint32())
		}
		sent = l.sendMulticast(query) == nil || sent
	}
	return sent
}

// runLoop calls handleResponse for each response, and handleTick every
// timerInterval, until ctx ends. It then closes the sockets.
func (q *querier) runLoop(ctx context.Context, handleResponse func(packet), handleTick func()) {
	defer q.conn.closeLinks()
	pollTicker, ticker := time.NewTicker(netif.PollInterval), time.NewTicker(timerInterval)
	defer pollTicker.Stop()
	defer ticker.Stop()
	for {
		select {
		case p := <-q.conn.packets:
			if p.Response {
				handleResponse(p)
			}
		case <-pollTicker.C:
			if q.conn.refreshLinks() {
				q.restartQueries()
			}
		case <-ticker.C:
			now := time.Now()
			isDue := !now.Before(q.nextQueryAt)
			if isDue {
				// Doubling the elapsed interval keeps the ratio at 2 or more despite the timer's resolution.
				q.interval = min(2*(q.interval+now.Sub(q.nextQueryAt)), maxQueryInterval)
				q.nextQueryAt = now.Add(q.interval)
			}
			if q.cache.expireEntries(now) || isDue {
				q.sendQueries(mdnsPort)
			}
			handleTick()
		case <-ctx.Done():
			return
		}
	}
}

// Browse sends the unordered list of instances of serviceType whenever it may
// have changed. The caller must receive until the channel closes, after ctx ends.
func Browse(ctx context.Context, serviceType string) (<-chan []Instance, error) {
	return browseService(ctx, newQuerierConn(), serviceType)
}

func browseService(ctx context.Context, c *conn, serviceType string) (<-chan []Instance, error) {
	q, err := startQuerier(c, dnsmessage.MustNewName(serviceType+".local."), dnsmessage.TypePTR)
	if err != nil {
		return nil, err
	}
	lists := make(chan []Instance)
	publishedCount := 0
	publishList := func() {
		publishedCount = len(q.cache.entries)
		lists <- q.cache.listInstances()
	}
	go func() {
		defer close(lists)
		q.runLoop(ctx, func(p packet) {
			q.cache.handleResponse(p, time.Now())
			publishList()
		}, func() {
			if len(q.cache.entries) != publishedCount {
				publishList()
			}
		})
	}()
	return lists, nil
}

// IsLocalName reports whether host is in the .local domain.
func IsLocalName(host string) bool {
	return strings.HasSuffix(strings.ToLower(strings.TrimSuffix(host, ".")), ".local")
}

// LookupHost returns the addresses of host, a name in .local. It queries until
// it has a response or ctx ends.
func LookupHost(ctx context.Context, host string) ([]netip.Addr, error) {
	return lookupHost(ctx, newQuerierConn(), host)
}

func lookupHost(ctx context.Context, c *conn, host string) ([]netip.Addr, error) {
	name, err := dnsmessage.NewName(strings.TrimSuffix(host, ".") + ".")
	if err != nil {
		return nil, fmt.Errorf("invalid mDNS host name: %w", err)
	}
	q, err := startQuerier(c, name, dnsmessage.TypeA, dnsmessage.TypeAAAA)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var addrs []netip.Addr
	q.runLoop(ctx, func(p packet) {
		for _, addr := range findAddrs(p, name) {
			if len(addrs) == 0 {
				time.AfterFunc(resolutionDelay, cancel)
			}
			if !slices.Contains(addrs, addr) && len(addrs) < maxAddrCount {
				addrs = append(addrs, addr)
			}
		}
	}, func() {})
	if len(addrs) == 0 {
		return nil, fmt.Errorf("no mDNS response: %w", ctx.Err())
	}
	return addrs, nil
}
