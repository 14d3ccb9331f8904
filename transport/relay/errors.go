package relay

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"syscall"
	"time"
)

// The reasons why a client is not in a room.
var (
	ErrNoResponse      = errors.New("no response from the server")
	ErrVersionMismatch = errors.New("the server uses another version of the relay protocol")
	ErrUnknownRoom     = errors.New("the server has no room with that number")
	ErrEmptyRoom       = errors.New("no member of the room responds")
	ErrWrongPassword   = errors.New("the server password is missing or wrong")
	ErrInvalidToken    = errors.New("the server rejected the room token")
	ErrSourceLimit     = errors.New("this address has too many rooms or sessions on the server")
	ErrFull            = errors.New("the server or the room is full")
	ErrBusy            = errors.New("the server or the room is busy")
)

// The causes of [ErrNoResponse] that [DiagnoseNoResponse] distinguishes.
var (
	ErrPortClosed  = fmt.Errorf("%w: the machine is up, but no program listens on that UDP port", ErrNoResponse)
	ErrUDPBlocked  = fmt.Errorf("%w: the machine answers TCP, so UDP is blocked", ErrNoResponse)
	ErrUnreachable = fmt.Errorf("%w: the machine is unreachable", ErrNoResponse)
)

func (code statusCode) toError() error {
	causes := [...]error{
		statusOK: nil, statusVersionMismatch: ErrVersionMismatch, statusUnknownRoom: ErrUnknownRoom,
		statusEmptyRoom: ErrEmptyRoom, statusWrongPassword: ErrWrongPassword, statusInvalidToken: ErrInvalidToken,
		statusSourceLimit: ErrSourceLimit, statusFull: ErrFull, statusBusy: ErrBusy,
	}
	if int(code) >= len(causes) {
		return ErrVersionMismatch
	}
	return causes[code]
}

// DialFunc has the signature of [net.Dialer.DialContext].
type DialFunc func(ctx context.Context, network, address string) (net.Conn, error)

// DiagnoseNoResponse returns why server sent no response, within 1.5 s. A
// connected UDP socket reports ICMP "port unreachable", and a TCP connection that
// is accepted or refused proves that the machine is reachable.
func DiagnoseNoResponse(ctx context.Context, dial DialFunc, server netip.AddrPort) error {
	ctx, cancel := context.WithTimeout(ctx, 1500*time.Millisecond)
	defer cancel()
	tcpResult := make(chan error, 1)
	go func() {
		conn, err := dial(ctx, "tcp", server.String())
		if err == nil {
			conn.Close()
		}
		tcpResult <- err
	}()
	udpErr := exchangeDatagram(ctx, dial, server)
	switch tcpErr := <-tcpResult; {
	case udpErr == nil:
		return ErrNoResponse // the server has just come up, or the loss is heavy
	case isRefused(udpErr):
		return ErrPortClosed
	case tcpErr == nil || isRefused(tcpErr):
		return ErrUDPBlocked
	}
	return ErrUnreachable
}

// exchangeDatagram repeats a request without a cookie until any reply arrives. Linux sends one
// ICMP error a second, and the client's own requests have just used up that allowance.
func exchangeDatagram(ctx context.Context, dial DialFunc, server netip.AddrPort) error {
	conn, err := dial(ctx, "udp", server.String())
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	datagram := encodeMessage(request{Header: header{Type: typeRequest}, Version: protocolVersion, Operation: operationJoin, Peer: 1})
	for {
		conn.SetReadDeadline(time.Now().Add(retransmitInterval))
		if _, err = conn.Write(datagram); err == nil {
			_, err = conn.Read(make([]byte, len(datagram)))
		}
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return err
		}
	}
}

func isRefused(err error) bool {
	// Windows reports ICMP "port unreachable" as WSAECONNRESET.
	const windowsConnReset, windowsConnRefused = syscall.Errno(10054), syscall.Errno(10061)
	return errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, windowsConnRefused) || errors.Is(err, windowsConnReset)
}
