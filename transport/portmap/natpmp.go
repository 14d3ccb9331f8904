package portmap

import (
	"cmp"
	"context"
	"net/netip"
	"time"
)

// The messages of NAT-PMP (RFC 6886, sections 3.2 and 3.3). Its version is 0.

const (
	pmpOpcodeAddress = 0
	pmpOpcodeMapUDP  = 1
)

type pmpMapRequest struct {
	Version, Opcode            uint8
	_                          uint16
	InternalPort, ExternalPort uint16
	Lifetime                   uint32
}

type pmpResponseHeader struct {
	Version, Opcode uint8
	ResultCode      uint16
	Epoch           uint32
}

type pmpMapBody struct {
	InternalPort, ExternalPort uint16
	Lifetime                   uint32
}

type pmpClient struct {
	local, server netip.AddrPort
	externalPort  uint16 // zero until a mapping is granted
}

func (c *pmpClient) getName() string { return "NAT-PMP" }

func (c *pmpClient) discoverService(ctx context.Context) error {
	_, _, err := exchangePMP[[4]byte](ctx, c, []byte{0, pmpOpcodeAddress})
	return err
}

func (c *pmpClient) requestMapping(ctx context.Context) (lease, error) {
	ip, code, err := exchangePMP[[4]byte](ctx, c, []byte{0, pmpOpcodeAddress})
	if err = cmp.Or(err, checkResultCode(code)); err != nil {
		return lease{}, err
	}
	body, err := c.sendMapRequest(ctx, cmp.Or(c.externalPort, c.local.Port()), leaseTime)
	c.externalPort = body.ExternalPort
	return lease{netip.AddrPortFrom(netip.AddrFrom4(ip), body.ExternalPort), time.Duration(body.Lifetime) * time.Second}, err
}

func (c *pmpClient) removeMapping(ctx context.Context) error {
	_, err := c.sendMapRequest(ctx, 0, 0)
	return err
}

func (c *pmpClient) sendMapRequest(ctx context.Context, externalPort uint16, lifetime time.Duration) (pmpMapBody, error) {
	request := pmpMapRequest{Opcode: pmpOpcodeMapUDP, InternalPort: c.local.Port(), ExternalPort: externalPort, Lifetime: uint32(lifetime.Seconds())}
	body, code, err := exchangePMP[pmpMapBody](ctx, c, encodeFields(request))
	return body, cmp.Or(err, checkResultCode(code))
}

func exchangePMP[Body any](ctx context.Context, c *pmpClient, request []byte) (body Body, resultCode uint16, err error) {
	err = exchangeDatagrams(ctx, c.local.Addr(), request, func(data []byte) (ok bool) {
		body, resultCode, ok = parsePMPResponse[Body](data, request[1])
		return ok
	}, c.server)
	return body, resultCode, err
}

// parsePMPResponse accepts only a response to opcode. An error response may lack its body.
func parsePMPResponse[Body any](data []byte, opcode uint8) (body Body, resultCode uint16, ok bool) {
	const headerSize = 8
	var header pmpResponseHeader
	if !decodeFields(data, &header) || header.Version != 0 || header.Opcode != responseBit|opcode {
		return body, 0, false
	}
	ok = decodeFields(data[headerSize:], &body)
	return body, header.ResultCode, ok || header.ResultCode != 0
}
