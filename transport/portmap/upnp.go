package portmap

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"github.com/huin/goupnp"
	"github.com/huin/goupnp/soap"
	"golang.org/x/net/html/charset"
)

var ssdpMulticastAddr = netip.MustParseAddrPort("239.255.255.250:1900")

// searchRequest also finds version 2 gateways, which must answer for version 1.
const searchRequest = "M-SEARCH * HTTP/1.1\r\nHOST: 239.255.255.250:1900\r\nMAN: \"ssdp:discover\"\r\nMX: 1\r\n" +
	"ST: urn:schemas-upnp-org:device:InternetGatewayDevice:1\r\n\r\n"

// Error codes of WANIPConnection's AddPortMapping.
const (
	upnpMappingConflict     = 718
	upnpOnlyPermanentLeases = 725
)

const maxDescriptionSize = 1 << 20

// upnpClient does its own discovery and HTTP set-up. That of goupnp searches on
// every interface, and follows any URL that any device names.
type upnpClient struct {
	local       netip.AddrPort
	searchAddrs []netip.AddrPort // the first is the gateway's
	httpClient  http.Client

	service      *goupnp.Service
	externalPort uint16
	isPermanent  bool
	isRequested  bool // the router may hold our mapping of externalPort
}

func newUPnPClient(local netip.AddrPort, searchAddrs ...netip.AddrPort) *upnpClient {
	dialGateway := func(ctx context.Context, network, address string) (net.Conn, error) {
		if addr, err := netip.ParseAddrPort(address); err != nil || addr.Addr() != searchAddrs[0].Addr() {
			return nil, fmt.Errorf("URL host %q is not the gateway %s", address, searchAddrs[0].Addr())
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	return &upnpClient{
		local: local, searchAddrs: searchAddrs, externalPort: local.Port(),
		httpClient: http.Client{Transport: &http.Transport{DialContext: dialGateway, DisableKeepAlives: true}},
	}
}

func (c *upnpClient) getName() string { return "UPnP" }

func (c *upnpClient) discoverService(ctx context.Context) error {
	var location *url.URL
	err := exchangeDatagrams(ctx, c.local.Addr(), []byte(searchRequest), func(data []byte) bool {
		location = parseSearchResponse(data)
		return location != nil
	}, c.searchAddrs...)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location.String(), nil)
	if err != nil {
		return err
	}
	response, err := c.httpClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	services, err := parseDescription(response.Body, location)
	if err != nil {
		return fmt.Errorf("parse %s: %w", location, err)
	}
	// A router may list a connection service for each of its uplinks, connected or not.
	for _, c.service = range services {
		if _, err := c.getExternalIP(ctx); err == nil {
			break
		}
	}
	return nil
}

// parseSearchResponse returns the URL of a gateway's description, or nil.
func parseSearchResponse(data []byte) *url.URL {
	response, err := http.ReadResponse(bufio.NewReader(bytes.NewReader(data)), nil)
	if err != nil || !strings.Contains(response.Header.Get("ST"), "InternetGatewayDevice") {
		return nil
	}
	location, err := response.Location()
	if err != nil || location.Scheme != "http" {
		return nil
	}
	return location
}

// parseDescription returns the connection services of a device: at least one, or an error.
func parseDescription(description io.Reader, location *url.URL) (services []*goupnp.Service, err error) {
	decoder := xml.NewDecoder(io.LimitReader(description, maxDescriptionSize))
	decoder.DefaultSpace, decoder.CharsetReader = goupnp.DeviceXMLNamespace, charset.NewReaderLabel
	var root goupnp.RootDevice
	if err := decoder.Decode(&root); err != nil {
		return nil, err
	}
	base, err := location.Parse(root.URLBaseStr)
	if err != nil {
		return nil, err
	}
	root.SetURLBase(base)
	root.Device.VisitServices(func(s *goupnp.Service) {
		if s.ControlURL.Ok && (strings.Contains(s.ServiceType, ":WANIPConnection:") || strings.Contains(s.ServiceType, ":WANPPPConnection:")) {
			services = append(services, s)
		}
	})
	if len(services) == 0 {
		return nil, errors.New("no WANIPConnection or WANPPPConnection service")
	}
	return services, nil
}

// upnpError omits the router's own text, which would otherwise reach the screen.
type upnpError int

func (e upnpError) Error() string { return fmt.Sprintf("error code %d", int(e)) }

func (c *upnpClient) performAction(ctx context.Context, action string, arguments, results any) error {
	soapClient := soap.SOAPClient{EndpointURL: c.service.ControlURL.URL, HTTPClient: c.httpClient}
	err := soapClient.PerformActionCtx(ctx, c.service.ServiceType, action, arguments, results)
	if fault, ok := errors.AsType[*soap.SOAPFaultError](err); ok {
		return upnpError(fault.Detail.UPnPError.Errorcode)
	}
	return err
}

func (c *upnpClient) getExternalIP(ctx context.Context) (netip.Addr, error) {
	var results struct{ NewExternalIPAddress string }
	if err := c.performAction(ctx, "GetExternalIPAddress", nil, &results); err != nil {
		return netip.Addr{}, err
	}
	ip, err := netip.ParseAddr(strings.TrimSpace(results.NewExternalIPAddress))
	if err != nil || !ip.Is4() || ip.IsUnspecified() {
		return netip.Addr{}, errors.New("it reports no external IPv4 address")
	}
	return ip, nil
}

func (c *upnpClient) requestMapping(ctx context.Context) (lease, error) {
	ip, err := c.getExternalIP(ctx)
	if err != nil {
		return lease{}, err
	}
	const maxAttempts = 5
	for range maxAttempts {
		err = c.addMapping(ctx)
		code, isRefused := errors.AsType[upnpError](err)
		c.isRequested = !isRefused
		if code == upnpMappingConflict {
			c.externalPort = 1024 + rand.N[uint16](1<<16-1024)
		} else if code == upnpOnlyPermanentLeases && !c.isPermanent {
			c.isPermanent = true
		} else {
			break
		}
	}
	return lease{netip.AddrPortFrom(ip, c.externalPort), leaseTime}, err
}

func (c *upnpClient) addMapping(ctx context.Context) error {
	var leaseSeconds string
	if !c.isPermanent {
		leaseSeconds = strconv.Itoa(int(leaseTime.Seconds()))
	}
	return c.performAction(ctx, "AddPortMapping", &struct {
		NewRemoteHost, NewExternalPort, NewProtocol, NewInternalPort, NewInternalClient string
		NewEnabled, NewPortMappingDescription, NewLeaseDuration                         string
	}{
		"", strconv.Itoa(int(c.externalPort)), "UDP", strconv.Itoa(int(c.local.Port())), c.local.Addr().String(),
		"1", "tanks", cmp.Or(leaseSeconds, "0"),
	}, nil)
}

func (c *upnpClient) removeMapping(ctx context.Context) error {
	if !c.isRequested { // externalPort may belong to another host
		return nil
	}
	return c.performAction(ctx, "DeletePortMapping", &struct{ NewRemoteHost, NewExternalPort, NewProtocol string }{
		"", strconv.Itoa(int(c.externalPort)), "UDP",
	}, nil)
}
