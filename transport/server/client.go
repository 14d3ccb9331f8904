package server

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"

	"tanks/sim"
	"tanks/sim/sanitize"
	"tanks/transport"
	"tanks/transport/joincode"
	"tanks/transport/lockstep"
	"tanks/transport/match"
	"tanks/transport/room"
	"tanks/transport/server/store"
)

// ClientConfig configures [Dial].
type ClientConfig struct {
	// Name is used if the server has no account for this player.
	Name string
	// ReplacesName renames an existing account to Name, if that is available.
	ReplacesName bool
	AccessCode   joincode.Code
	// Secret is the source of the player's key, which differs for each server. Zero makes a guest.
	Secret match.Secret
	// CheckServerKey is called before anything about the player is sent. An error aborts Dial.
	CheckServerKey func(store.Key) error
	// Room supplies the socket, and the recorder and the logger of each match.
	Room room.Config
}

// Client is an installed player's connection to a server. It implements [Lobby]. In a room the
// player is a lockstep peer with its own prediction, whose only link is to the server.
type Client struct {
	config      ClientConfig
	endpoint    *transport.Endpoint
	server      transport.Fingerprint
	serverKey   store.Key
	profile     Profile
	events      chan Event
	replies     chan fragment
	ctx         context.Context
	cancel      context.CancelCauseFunc
	tasks       sync.WaitGroup
	reservation atomic.Pointer[clientReservation]

	// callLock is a channel, so that waiting for it can be canceled.
	callLock chan struct{}
	lastID   callID
}

// clientReservation is the client's side of a reservation.
type clientReservation struct {
	ticket  *ticket
	network virtualNetwork
	ctx     context.Context
	cancel  context.CancelFunc
}

// Dial logs in at the first address of target that answers.
func Dial(ctx context.Context, target room.Server, config ClientConfig) (*Client, error) {
	endpoint, err := config.Room.OpenEndpointFor(target.Addrs)
	if err != nil {
		return nil, err
	}
	fingerprint, err := endpoint.JoinAny(ctx, target.Addrs, config.AccessCode)
	if joinErr, ok := errors.AsType[*transport.JoinError](err); ok {
		err = &DialError{target.FormatShortName(), joinErr.Err}
	}
	if err != nil {
		endpoint.Close()
		return nil, err
	}
	endpoint.SetPeers([]transport.Peer{{Fingerprint: fingerprint}}) // it redials after a change of address
	c := &Client{
		config: config, endpoint: endpoint, server: fingerprint,
		events: make(chan Event, eventQueueLength), replies: make(chan fragment, maxReplyFragments), callLock: make(chan struct{}, 1),
	}
	c.ctx, c.cancel = context.WithCancelCause(context.Background())
	go c.runReceiveLoop()
	if err := c.logIn(ctx); err != nil {
		c.Close()
		return nil, err
	}
	c.tasks.Go(c.runPollLoop)
	return c, nil
}

func (c *Client) logIn(ctx context.Context) error {
	hello, err := c.runCall(ctx, call{IsHello: true})
	if err != nil {
		return err
	}
	serverKey := verifyProof(hello.ServerProof, c.server, c.endpoint.GetFingerprint())
	if serverKey == nil {
		return ErrInvalidProof
	}
	c.serverKey = getKey(serverKey)
	if err := c.config.CheckServerKey(c.serverKey); err != nil {
		return err
	}
	request := login{Name: c.config.Name}
	if c.config.Secret != (match.Secret{}) {
		seed := c.config.Secret.Derive(append([]byte("tanks server account"), serverKey.Marshal()...))
		signer, err := ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(seed[:]))
		if err != nil {
			return err
		}
		if request.Proof, err = signProof(signer, c.endpoint.GetFingerprint(), c.server); err != nil {
			return err
		}
	}
	result, err := c.runCall(ctx, call{Login: &request})
	c.profile = *cmp.Or(result.Profile, new(Profile))
	if err == nil && c.config.ReplacesName && c.profile.Name != c.config.Name {
		if renamed, err := c.Call(ctx, Request{RequestRename, c.config.Name}); err == nil {
			c.profile.Name = renamed.Text
		}
	}
	return err
}

func (c *Client) runReceiveLoop() {
	for packet := range c.endpoint.GetReceiveChannel() {
		if packet.From != c.server {
			continue
		}
		if !isFragment(packet.Data) {
			if res := c.reservation.Load(); res != nil {
				res.network.deliverPacket(res.ticket.ServerAlias, packet.Data)
			}
			continue
		}
		var final reply
		switch f, ok := decodeFragment(packet.Data, maxReplyFragments); {
		case ok && f.id == finalReplyID && lockstep.Unmarshal(f.data, &final) == nil && final.Error != nil:
			c.cancel(sanitizeError(final.Error))
		case ok && len(c.replies) < cap(c.replies):
			c.replies <- f
		}
	}
}

func sanitizeError(e *Error) *Error {
	const maxLength = 500
	return &Error{Reason(sanitize.CleanLine(string(e.Reason), maxLength)), sanitize.CleanLine(e.Detail, maxLength)}
}

func (c *Client) runPollLoop() {
	for ticks := time.Tick(pollInterval); ; {
		select {
		case <-ticks:
		case <-c.ctx.Done():
			return
		}
		res := c.reservation.Load()
		result, err := c.runCall(c.ctx, call{})
		if err != nil {
			c.cancel(err)
			return
		}
		if res != nil && !result.IsInRoom {
			res.cancel()
		}
		for _, e := range result.Events[:min(len(result.Events), cap(c.events)-len(c.events))] {
			c.events <- e
		}
	}
}

// runCall sends message until its reply is complete. A timeout ends the visit.
func (c *Client) runCall(ctx context.Context, message call) (result reply, err error) {
	select {
	case c.callLock <- struct{}{}:
		defer func() { <-c.callLock }()
	case <-ctx.Done():
		return result, context.Cause(ctx)
	}
	c.lastID++
	var incoming reassembler
	datagrams, retry, timeout := encodeFragments(c.lastID, message), time.NewTimer(0), time.After(connectionTimeout)
	for {
		select {
		case <-retry.C:
			for _, datagram := range datagrams {
				c.endpoint.Send(c.server, datagram)
			}
			retry.Reset(retryInterval)
		case f := <-c.replies:
			if f.id != c.lastID {
				continue
			}
			if data := incoming.addFragment(f); data != nil {
				if err = lockstep.Unmarshal(data, &result); err == nil && result.Error != nil {
					err = sanitizeError(result.Error)
				}
				return result, err
			}
		case <-timeout:
			c.cancel(ErrServerTimeout)
		case <-ctx.Done():
			return result, context.Cause(ctx)
		case <-c.ctx.Done():
			return result, context.Cause(c.ctx)
		}
	}
}

func (c *Client) GetProfile() Profile           { return c.profile }
func (c *Client) GetEventChannel() <-chan Event { return c.events }
func (c *Client) GetContext() context.Context   { return c.ctx }

func (c *Client) Call(ctx context.Context, request Request) (Response, error) {
	result, err := c.runCall(ctx, call{Request: &request})
	response := *cmp.Or(result.Response, new(Response))
	// A mode indexes tables. Text needs no check, because screens draw no control character.
	response.Status.Rooms = slices.DeleteFunc(response.Status.Rooms, func(info RoomInfo) bool { return info.Mode > sim.LastMode })
	return response, err
}

func (c *Client) EnterRoom(ctx context.Context, request RoomRequest, options match.Options) (*room.Room, error) {
	// The call is not canceled with ctx, because only its reply names the reservation to leave.
	result, err := c.runCall(c.ctx, call{Enter: &request})
	if err != nil || result.Ticket == nil {
		return nil, cmp.Or(err, error(ErrUnknownRoom))
	}
	res := &clientReservation{ticket: result.Ticket}
	res.ctx, res.cancel = context.WithCancel(c.ctx)
	res.network = virtualNetwork{res.ticket.Alias, make(chan transport.Packet, inboxLength), func(_ transport.Fingerprint, data []byte) {
		if c.reservation.Load() == res {
			c.endpoint.Send(c.server, data)
		}
	}}
	if previous := c.reservation.Swap(res); previous != nil {
		previous.cancel()
	}
	options.Names, options.Spectator, options.Secret = []string{res.ticket.Name}, res.ticket.IsSpectator, c.config.Secret
	r, err := room.JoinOnServer(ctx, c.config.Room, res.network, res.ticket.Invite.toInvite(c.serverKey), res.ticket.ServerAlias, options)
	c.tasks.Go(func() {
		if err == nil {
			select {
			case <-r.Done():
			case <-res.ctx.Done():
				r.Session.Close()
			}
		}
		res.cancel()
		c.runCall(c.ctx, call{Leave: &res.ticket.Alias})
	})
	return r, err
}

// Close ends the visit and closes the endpoint.
func (c *Client) Close() {
	c.cancel(nil)
	c.tasks.Wait()
	for _, datagram := range slices.Repeat(encodeFragments(finalReplyID, call{}), finalReplyCount) {
		c.endpoint.Send(c.server, datagram)
	}
	c.endpoint.Close()
}
