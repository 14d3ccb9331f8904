package portmap

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"net/netip"
	"time"
)

// The messages of PCP (RFC 6887, sections 7 and 11.1).

const (
	pcpVersion        = 2
	pcpOpcodeAnnounce = 0
	pcpOpcodeMap      = 1
	responseBit       = 0x80 // in the opcode, for NAT-PMP too
	ipProtocolUDP     = 17
)

type pcpRequestHeader struct {
	Version, Opcode uint8
	_               uint16
	Lifetime        uint32
	ClientIP        [16]byte
}

type pcpResponseHeader struct {
	Version, Opcode uint8
	_               uint8
	ResultCode      uint8
	Lifetime, Epoch uint32
	_               [12]byte
}

type pcpMapBody struct {
	Nonce                      [12]byte
	Protocol                   uint8
	_                          [3]byte
	InternalPort, ExternalPort uint16
	ExternalIP                 [16]byte
}

type pcpMapResponse struct {
	Header pcpResponseHeader
	Body   pcpMapBody
}

// encodeFields concatenates fixed-size values in network byte order.
func encodeFields(values ...any) (data []byte) {
	for _, value := range values {
		data, _ = binary.Append(data, binary.BigEndian, value) // callers pass only fixed-size types
	}
	return data
}

func decodeFields[T any](data []byte, value *T) bool {
	_, err := binary.Decode(data, binary.BigEndian, value)
	return err == nil
}

type pcpClient struct {
	local, server netip.AddrPort
	// body holds the nonce that owns the mapping, and the external address to suggest.
	body pcpMapBody
}

func newPCPClient(local, server netip.AddrPort) *pcpClient {
	body := pcpMapBody{Nonce: pcpNonce, Protocol: ipProtocolUDP, InternalPort: local.Port(), ExternalPort: local.Port(), ExternalIP: netip.IPv4Unspecified().As16()}
	return &pcpClient{local, server, body}
}

// pcpNonce lasts as long as the process: a router refuses to renew a mapping for another nonce.
var pcpNonce = [12]byte([]byte(rand.Text()))

func (c *pcpClient) getName() string { return "PCP" }

func (c *pcpClient) discoverService(ctx context.Context) error {
	request := encodeFields(pcpRequestHeader{Version: pcpVersion, Opcode: pcpOpcodeAnnounce, ClientIP: c.local.Addr().As16()})
	var isSupported bool
	err := exchangeDatagrams(ctx, c.local.Addr(), request, func(data []byte) bool {
		var header pcpResponseHeader
		isSupported = decodeFields(data, &header) && header.Version == pcpVersion
		return len(data) >= 2 && data[1]&responseBit != 0
	}, c.server)
	if err == nil && !isSupported {
		return fmt.Errorf("%s does not support PCP version %d", c.server, pcpVersion)
	}
	return err
}

func (c *pcpClient) requestMapping(ctx context.Context) (lease, error) {
	response, err := c.sendMapRequest(ctx, leaseTime, c.body)
	if err != nil {
		return lease{}, err
	}
	c.body = response.Body
	addr := netip.AddrPortFrom(netip.AddrFrom16(c.body.ExternalIP).Unmap(), c.body.ExternalPort)
	return lease{addr, time.Duration(response.Header.Lifetime) * time.Second}, nil
}

func (c *pcpClient) removeMapping(ctx context.Context) error {
	body := c.body
	body.ExternalPort, body.ExternalIP = 0, netip.IPv4Unspecified().As16()
	_, err := c.sendMapRequest(ctx, 0, body)
	return err
}

func (c *pcpClient) sendMapRequest(ctx context.Context, lifetime time.Duration, body pcpMapBody) (response pcpMapResponse, err error) {
	header := pcpRequestHeader{Version: pcpVersion, Opcode: pcpOpcodeMap, Lifetime: uint32(lifetime.Seconds()), ClientIP: c.local.Addr().As16()}
	err = exchangeDatagrams(ctx, c.local.Addr(), encodeFields(header, body), func(data []byte) (ok bool) {
		response, ok = parsePCPMapResponse(data, body)
		return ok
	}, c.server)
	return response, cmp.Or(err, checkResultCode(uint16(response.Header.ResultCode)))
}

// parsePCPMapResponse accepts only the response to request.
func parsePCPMapResponse(data []byte, request pcpMapBody) (r pcpMapResponse, ok bool) {
	ok = decodeFields(data, &r)
	return r, ok && r.Header.Version == pcpVersion && r.Header.Opcode == responseBit|pcpOpcodeMap &&
		r.Body.Nonce == request.Nonce && r.Body.Protocol == request.Protocol && r.Body.InternalPort == request.InternalPort
}

func checkResultCode(code uint16) error {
	if code != 0 {
		return fmt.Errorf("result code %d", code)
	}
	return nil
}
