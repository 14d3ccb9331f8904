package portmap

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

var localAddr = netip.MustParseAddrPort("127.0.0.1:8265")

// startUDPMock answers each datagram on a loopback port with the result of respond.
func startUDPMock(t *testing.T, respond func(request []byte) []byte) netip.AddrPort {
	conn, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	go func() {
		buffer := make([]byte, 2048)
		for {
			size, from, err := conn.ReadFromUDPAddrPort(buffer)
			if err != nil {
				return
			}
			conn.WriteToUDPAddrPort(respond(buffer[:size]), from)
		}
	}()
	return netip.MustParseAddrPort(conn.LocalAddr().String())
}

// startScriptedMock answers with hexadecimal messages, and fails for any other request.
func startScriptedMock(t *testing.T, responses map[string]string) netip.AddrPort {
	decodeHex := func(text string) []byte {
		data, _ := hex.DecodeString(strings.NewReplacer(" ", "", "NONCE", hex.EncodeToString(pcpNonce[:])).Replace(text))
		return data
	}
	return startUDPMock(t, func(request []byte) []byte {
		for expected, response := range responses {
			if bytes.Equal(request, decodeHex(expected)) {
				return decodeHex(response)
			}
		}
		t.Errorf("unexpected request %x", request)
		return nil
	})
}

// checkLifecycle discovers, maps, renews and removes.
func checkLifecycle(t *testing.T, c client) lease {
	t.Helper()
	if err := c.discoverService(t.Context()); err != nil {
		t.Fatal(err)
	}
	granted, err := c.requestMapping(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if renewed, err := c.requestMapping(t.Context()); err != nil || renewed != granted {
		t.Errorf("renewal = %v, %v; expected %v", renewed, err, granted)
	}
	if err := c.removeMapping(t.Context()); err != nil {
		t.Error(err)
	}
	return granted
}

// The scripted routers grant port 9000 (0x2328) for 120 s, when asked for 8265 (0x2049) for 600 s.
var expectedLease = lease{netip.MustParseAddrPort("203.0.113.2:9000"), 120 * time.Second}

func TestPCP(t *testing.T) {
	const (
		v4       = " 00000000000000000000ffff"
		reserved = " 00000001 000000000000000000000000 "
		granted  = "0281 0000 00000078" + reserved + "NONCE 11000000 2049 2328" + v4 + "cb007102"
	)
	server := startScriptedMock(t, map[string]string{
		"0200 0000 00000000" + v4 + "7f000001":                                            "0280 0000 00000000" + reserved,
		"0201 0000 00000258" + v4 + "7f000001 NONCE 11000000 2049 2049" + v4 + "00000000": granted,
		"0201 0000 00000258" + v4 + "7f000001 NONCE 11000000 2049 2328" + v4 + "cb007102": granted,
		"0201 0000 00000000" + v4 + "7f000001 NONCE 11000000 2049 0000" + v4 + "00000000": "0281 0000 00000000" + reserved + "NONCE 11000000 2049 0000" + v4 + "00000000",
	})
	if granted := checkLifecycle(t, newPCPClient(localAddr, server)); granted != expectedLease {
		t.Errorf("lease = %v, expected %v", granted, expectedLease)
	}
}

func TestPCPDetectsNATPMPOnlyRouter(t *testing.T) {
	server := startUDPMock(t, func([]byte) []byte { return []byte{0, 0x80, 0, 1, 0, 0, 0, 1} })
	if newPCPClient(localAddr, server).discoverService(t.Context()) == nil {
		t.Error("discoverService accepted an \"unsupported version\" response")
	}
}

func TestNATPMP(t *testing.T) {
	server := startScriptedMock(t, map[string]string{
		"0000":                         "0080 0000 00000001 cb007102",
		"0001 0000 2049 2049 00000258": "0081 0000 00000001 2049 2328 00000078",
		"0001 0000 2049 2328 00000258": "0081 0000 00000001 2049 2328 00000078",
		"0001 0000 2049 0000 00000000": "0081 0000 00000001 2049 0000 00000000",
	})
	if granted := checkLifecycle(t, &pmpClient{local: localAddr, server: server}); granted != expectedLease {
		t.Errorf("lease = %v, expected %v", granted, expectedLease)
	}
}

const (
	testDescription = `<?xml version="1.0" encoding="ISO-8859-1"?><root xmlns="urn:schemas-upnp-org:device-1-0"><device><deviceList><device><serviceList>
<service><serviceType>urn:schemas-upnp-org:service:WANPPPConnection:1</serviceType><controlURL>/offline</controlURL></service>
<service><serviceType>urn:schemas-upnp-org:service:WANIPConnection:1</serviceType><controlURL>/online</controlURL></service>
</serviceList></device></deviceList></device></root>`
	testSearchResponse = "HTTP/1.1 200 OK\r\nST: urn:schemas-upnp-org:device:InternetGatewayDevice:1\r\nLOCATION: %s/root.xml\r\n\r\n"
	testEnvelope       = `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>%s</s:Body></s:Envelope>`
	testFault          = `<s:Fault><detail><UPnPError><errorCode>%d</errorCode></UPnPError></detail></s:Fault>`
)

// The router has port 8265 in use, and grants only permanent leases.
func TestUPnP(t *testing.T) {
	actions := make(chan string, 16)
	router := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, action, _ := strings.Cut(strings.Trim(r.Header.Get("SOAPAction"), `"`), "#")
		response := "<u:Response/>"
		switch {
		case r.URL.Path == "/root.xml":
			io.WriteString(w, testDescription)
			return
		case r.URL.Path == "/offline":
		case action == "GetExternalIPAddress":
			response = "<u:Response><NewExternalIPAddress>203.0.113.2</NewExternalIPAddress></u:Response>"
		case bytes.Contains(body, []byte("<NewExternalPort>8265<")):
			response = fmt.Sprintf(testFault, upnpMappingConflict)
		case bytes.Contains(body, []byte("<NewLeaseDuration>600<")):
			response = fmt.Sprintf(testFault, upnpOnlyPermanentLeases)
		default:
			actions <- action + " " + strings.Join(strings.Fields(regexp.MustCompile("<[^>]*>").ReplaceAllString(string(body), " ")), " ")
		}
		fmt.Fprintf(w, testEnvelope, response)
	}))
	defer router.Close()
	ssdp := startUDPMock(t, func([]byte) []byte { return fmt.Appendf(nil, testSearchResponse, router.URL) })
	granted := checkLifecycle(t, newUPnPClient(localAddr, ssdp))
	close(actions)
	var applied []string
	for action := range actions {
		applied = append(applied, action)
	}
	add := fmt.Sprintf("AddPortMapping %d UDP 8265 127.0.0.1 1 tanks 0", granted.externalAddr.Port())
	expected := []string{add, add, fmt.Sprintf("DeletePortMapping %d UDP", granted.externalAddr.Port())}
	if !slices.Equal(applied, expected) || granted.externalAddr.Addr() != publicAddr.Addr() {
		t.Errorf("lease = %v, actions = %q, expected %q", granted, applied, expected)
	}
}

func TestUPnPContactsOnlyTheGateway(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the client contacted another host") }))
	defer other.Close()
	c := newUPnPClient(localAddr, netip.MustParseAddrPort("127.0.0.2:1900")) // no search is sent
	if _, err := c.httpClient.Get(other.URL); err == nil || !strings.Contains(err.Error(), "is not the gateway") {
		t.Errorf("error = %v, expected a refusal", err)
	}
}

func FuzzParseResponses(f *testing.F) {
	request := newPCPClient(localAddr, localAddr).body
	f.Add(encodeFields(pcpResponseHeader{Version: pcpVersion, Opcode: responseBit | pcpOpcodeMap}, request))
	f.Add(encodeFields(pmpResponseHeader{Opcode: responseBit | pmpOpcodeMapUDP}, pmpMapBody{}))
	f.Add(fmt.Appendf(nil, testSearchResponse, "http://192.168.1.1:5000"))
	f.Add([]byte(testDescription))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, ok := parsePCPMapResponse(data, request); ok && !bytes.Contains(data, request.Nonce[:]) {
			t.Error("accepted a PCP response without the nonce")
		}
		if _, code, ok := parsePMPResponse[pmpMapBody](data, pmpOpcodeMapUDP); ok && code == 0 && len(data) < 16 {
			t.Error("accepted a truncated NAT-PMP mapping")
		}
		if location := parseSearchResponse(data); location != nil && location.Scheme != "http" {
			t.Errorf("accepted location %v", location)
		}
		if services, err := parseDescription(bytes.NewReader(data), &url.URL{Scheme: "http", Host: "192.168.1.1"}); err == nil && len(services) == 0 {
			t.Error("accepted a description without a service")
		}
	})
}
