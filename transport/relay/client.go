package relay

import (
	"crypto/rand"
	"encoding/binary"
	"net/netip"
	"slices"
	"time"

	"tanks/transport/internal/udpsock"
)

const (
	// refreshInterval keeps the NAT mapping open, and bounds how long a restart
	// of the server goes unnoticed.
	refreshInterval = 2 * time.Second
	// An unanswered request is repeated after retransmitInterval, and after
	// refreshInterval once responseTimeout has passed.
	retransmitInterval = 250 * time.Millisecond
	responseTimeout    = 3 * time.Second
	// minRequestInterval bounds the requests that repeated challenges cause.
	minRequestInterval = 100 * time.Millisecond
	// A client that receives statusBusy retries for busyTimeout.
	busyRetryInterval = time.Second / failuresPerSecond
	busyTimeout       = 8 * time.Second
)

// ClientConfig selects a server, and what a [Client] asks of it.
type ClientConfig struct {
	// ServerAddrs are the addresses of one server, tried in turn. It must not be empty.
	ServerAddrs []netip.AddrPort
	// Ticket is zero to create a room, has only Room to join one as a newcomer,
	// and is complete to register as a member.
	Ticket Ticket
	// PasswordKey is used only to create a room.
	PasswordKey PasswordKey
}

// ClientStatus is what a client knows of its session.
type ClientStatus struct {
	// IsConnected is true while the server accepts the session.
	IsConnected bool
	// Err says why IsConnected is false. It is nil until the first outcome.
	Err        error
	ServerAddr netip.AddrPort
	// ObservedAddr is the client's address as the server last saw it.
	ObservedAddr netip.AddrPort
	Ticket       Ticket
	// EntryPeer is the member that a newcomer must authenticate to.
	EntryPeer PeerID
}

// Client is the state machine of one session. After any failure it keeps
// retrying, so it reclaims its room from a restarted server. It is not safe for
// concurrent use.
type Client struct {
	config  ClientConfig
	self    PeerID
	session sessionID
	cookie  mac
	status  ClientStatus

	nextRequestAt time.Time
	lastRequestAt time.Time
	pendingSince  time.Time // of the oldest unanswered request; zero if there is none
	busySince     time.Time
	isServerAlive bool // a message has arrived since the last request
}

// NewClient returns a client whose first request is due at now.
func NewClient(now time.Time, self PeerID, config ClientConfig) *Client {
	var session [8]byte
	rand.Read(session[:])
	return &Client{
		config: config, self: self, session: sessionID(binary.BigEndian.Uint64(session[:])),
		status:        ClientStatus{ServerAddr: config.ServerAddrs[0], Ticket: config.Ticket},
		nextRequestAt: now, isServerAlive: true,
	}
}

// GetStatus returns the current status.
func (c *Client) GetStatus() ClientStatus { return c.status }

// GetDeadline returns when [Client.PollRequest] next has a request.
func (c *Client) GetDeadline() time.Time { return c.nextRequestAt }

// SetTicket turns a newcomer into a member.
func (c *Client) SetTicket(now time.Time, ticket Ticket) {
	if c.status.Ticket != ticket {
		c.status.Ticket, c.nextRequestAt = ticket, now
	}
}

func (c *Client) getOperation() operation {
	switch ticket := c.status.Ticket; {
	case ticket.Room == 0:
		return operationCreate
	case ticket.Token == Token{}:
		return operationJoin
	}
	return operationRegister
}

// PollRequest returns the request that is due at now, if any.
func (c *Client) PollRequest(now time.Time) (d udpsock.Datagram, ok bool) {
	if now.Before(c.nextRequestAt) {
		return udpsock.Datagram{}, false
	}
	if c.pendingSince.IsZero() {
		c.pendingSince = now
	}
	pendingTime := now.Sub(c.pendingSince)
	// A connected client changes address only after the timeout: one lost datagram is no reason.
	if addrs := c.config.ServerAddrs; !c.isServerAlive && !c.status.IsConnected {
		c.status.ServerAddr = addrs[(slices.Index(addrs, c.status.ServerAddr)+1)%len(addrs)]
	}
	c.isServerAlive, c.lastRequestAt, c.nextRequestAt = false, now, now.Add(retransmitInterval)
	if pendingTime >= responseTimeout {
		c.status.IsConnected, c.status.Err, c.nextRequestAt = false, ErrNoResponse, now.Add(refreshInterval)
	}
	r := request{
		Header: header{typeRequest, c.session}, Version: protocolVersion, Operation: c.getOperation(),
		Cookie: c.cookie, Peer: c.self, Ticket: c.status.Ticket,
	}
	if r.Operation == operationCreate {
		r.Proof = c.config.PasswordKey.computeProof(c.session, c.cookie)
	}
	return c.addressToServer(encodeMessage(r)), true
}

func (c *Client) addressToServer(data []byte) udpsock.Datagram {
	return udpsock.Datagram{Route: udpsock.Route{Remote: c.status.ServerAddr}, Data: data}
}

// EncodeData returns the datagram that relays payload to destination.
func (c *Client) EncodeData(destination PeerID, payload []byte) udpsock.Datagram {
	data := appendDataHeader(make([]byte, 0, dataHeaderSize+len(payload)), header{typeOutboundData, c.session}, destination)
	return c.addressToServer(append(data, payload...))
}

// EncodeLeave returns the datagram that ends the session.
func (c *Client) EncodeLeave() udpsock.Datagram {
	return c.addressToServer(encodeMessage(header{typeLeave, c.session}))
}

// HandleDatagram processes a message from the server. For relayed data it
// returns the sender, as the server claims, and a payload that aliases d.Data.
func (c *Client) HandleDatagram(now time.Time, d udpsock.Datagram) (sender PeerID, payload []byte) {
	h, ok := decodeHeader(d.Data)
	if !ok || h.Session != c.session || !slices.Contains(c.config.ServerAddrs, d.Route.Remote) {
		return 0, nil
	}
	switch h.Type {
	case typeInboundData:
		sender, payload, _ = decodeData(d.Data)
	case typeChallenge:
		if m, ok := decodeMessage[challenge](d.Data); ok {
			c.status.ServerAddr, c.isServerAlive = d.Route.Remote, true
			c.handleChallenge(now, m.Cookie)
		}
	case typeResponse:
		if r, ok := decodeMessage[response](d.Data); ok && r.Operation == c.getOperation() {
			c.status.ServerAddr, c.isServerAlive = d.Route.Remote, true
			c.handleResponse(now, &r)
		}
	}
	return sender, payload
}

func (c *Client) handleChallenge(now time.Time, cookie mac) {
	dueAt := c.lastRequestAt.Add(minRequestInterval)
	if cookie != c.cookie {
		c.cookie, dueAt = cookie, now
	}
	if dueAt.Before(c.nextRequestAt) {
		c.nextRequestAt = dueAt
	}
}

func (c *Client) handleResponse(now time.Time, r *response) {
	c.pendingSince, c.nextRequestAt = time.Time{}, now.Add(refreshInterval)
	c.status.ObservedAddr = r.getObservedAddr()
	if r.Status != statusBusy {
		c.busySince = time.Time{}
	} else {
		if c.busySince.IsZero() {
			c.busySince = now
		}
		if c.nextRequestAt = now.Add(busyRetryInterval); now.Sub(c.busySince) < busyTimeout {
			return
		}
	}
	c.status.IsConnected, c.status.Err = r.Status == statusOK, r.Status.toError()
	if r.Status == statusOK && r.Operation == operationCreate {
		c.status.Ticket = r.Ticket
	}
	if r.Status == statusOK && r.Operation == operationJoin {
		c.status.EntryPeer = r.EntryPeer
	}
}
