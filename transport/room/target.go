package room

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"

	"tanks/transport"
	"tanks/transport/match"
	"tanks/transport/netaddr"
	"tanks/transport/relay"
)

// Server is a resolved relay server.
type Server struct {
	// Name is HOST:PORT, with the host as the user gave it.
	Name  string
	Addrs []netip.AddrPort
}

// Target is where to join: at one of Addrs, or else in a room of Server.
type Target struct {
	Addrs  []netip.AddrPort
	Server Server
	Room   relay.RoomNumber
}

// ErrRoomSyntax is the cause of a [netaddr.AddressError] for an address that contains "@".
var ErrRoomSyntax = errors.New("not of the form ROOM@SERVER")

// ServerError is a failure to use a relay server, or to join a room on it.
type ServerError struct {
	// Address is SERVER or ROOM@SERVER.
	Address string
	Err     error
}

func (e *ServerError) Error() string { return fmt.Sprintf("relay %s: %v", e.Address, e.Err) }
func (e *ServerError) Unwrap() error { return e.Err }

// ResolveServer resolves HOST[:PORT].
func ResolveServer(ctx context.Context, config Config, address string) (Server, error) {
	host, port, err := netaddr.SplitHostPort(address, relay.DefaultPort)
	if err == nil && (host == "" || strings.Contains(host, "@")) {
		err = &netaddr.AddressError{Input: address, Err: netaddr.ErrSyntax}
	}
	if err != nil {
		return Server{}, err
	}
	name := net.JoinHostPort(host, strconv.Itoa(int(port)))
	addrs, err := Resolve(ctx, config, name)
	if excess := len(addrs) - match.MaxServerAddrs; excess > 0 {
		addrs = append(addrs[:1], addrs[1+excess:]...) // keeps both address families
	}
	return Server{name, addrs}, err
}

// ResolveTarget resolves HOST[:PORT] or ROOM@SERVER.
func ResolveTarget(ctx context.Context, config Config, address string) (target Target, err error) {
	roomText, serverText, hasRoom := strings.Cut(strings.TrimSpace(address), "@")
	if !hasRoom {
		target.Addrs, err = Resolve(ctx, config, address)
		return target, err
	}
	number, err := strconv.ParseUint(roomText, 10, 32)
	if err != nil || number == 0 || serverText == "" {
		return Target{}, &netaddr.AddressError{Input: address, Err: ErrRoomSyntax}
	}
	target.Room = relay.RoomNumber(number)
	target.Server, err = ResolveServer(ctx, config, serverText)
	return target, err
}

// QueryServer returns this machine's address as the server at address sees it.
func QueryServer(ctx context.Context, config Config, address string) (netip.AddrPort, error) {
	server, err := ResolveServer(ctx, config, address)
	if err != nil {
		return netip.AddrPort{}, err
	}
	endpoint, err := config.openEndpoint(transport.Config.Listen)
	if err != nil {
		return netip.AddrPort{}, err
	}
	defer endpoint.Close()
	observedAddr, err := endpoint.QueryServer(ctx, server.Addrs)
	if err != nil {
		err = server.wrapError(ctx, config, server.FormatShortName(), err)
	}
	return observedAddr, err
}

// FormatShortName returns s.Name without the default port.
func (s Server) FormatShortName() string {
	return strings.TrimSuffix(s.Name, ":"+strconv.Itoa(relay.DefaultPort))
}

func formatRoomAddress(number relay.RoomNumber, serverName string) string {
	return fmt.Sprintf("%d@%s", number, serverName)
}

// wrapError names address, and adds the cause of a timeout if config can determine it.
func (s Server) wrapError(ctx context.Context, config Config, address string, err error) error {
	if err == relay.ErrNoResponse && config.DialServer != nil {
		err = relay.DiagnoseNoResponse(ctx, config.DialServer, s.Addrs[0])
	}
	return &ServerError{address, err}
}
