package netif

import (
	"fmt"
	"net"
	"net/netip"
	"testing"
)

func newAddress(prefix, interfaceName string, flags net.Flags) Address {
	return Address{Prefix: netip.MustParsePrefix(prefix), InterfaceName: interfaceName, Flags: flags}
}

func TestRankAddresses(t *testing.T) {
	addresses := []Address{
		newAddress("172.17.0.1/16", "br-lan", 0),
		newAddress("10.8.0.2/32", "wg0", net.FlagPointToPoint),
		newAddress("10.147.17.5/24", "ztabcdef", 0),
		newAddress("169.254.3.4/16", "eth1", 0),
		newAddress("10.9.0.2/24", "office", 0),
		newAddress("fe80::1/64", "wlan0", 0),
		newAddress("fd00::20/64", "wlan0", 0),
		newAddress("192.168.1.20/24", "wlan0", 0),
	}
	for defaultSource, expected := range map[string]string{
		"192.168.1.20": "[192.168.1.20 fd00::20 10.9.0.2 10.8.0.2 10.147.17.5 169.254.3.4 172.17.0.1]",
		"fd00::20":     "[192.168.1.20 fd00::20 10.9.0.2 10.8.0.2 10.147.17.5 169.254.3.4 172.17.0.1]",
		"10.8.0.2":     "[10.9.0.2 192.168.1.20 fd00::20 10.8.0.2 10.147.17.5 169.254.3.4 172.17.0.1]",
		"172.17.0.1":   "[172.17.0.1 10.9.0.2 192.168.1.20 fd00::20 10.8.0.2 10.147.17.5 169.254.3.4]",
	} {
		if actual := RankAddresses(addresses, []netip.Addr{netip.MustParseAddr(defaultSource)}); fmt.Sprint(actual) != expected {
			t.Errorf("default route from %s: got %v, expected %s", defaultSource, actual, expected)
		}
	}
}

func TestNetworkContains(t *testing.T) {
	for _, test := range []struct {
		subnet   string
		address  Address
		expected bool
	}{
		{"10.8.0.0/24", newAddress("10.8.0.77/24", "eth0", 0), true},
		{"10.8.0.0/24", newAddress("10.8.0.77/24", "eth1", 0), false},
		{"10.8.0.0/24", newAddress("10.9.0.77/24", "eth0", 0), false},
		{"10.8.0.0/24", newAddress("2001:db8::1/64", "eth0", 0), false},
		{"fe80::/64", newAddress("10.8.0.77/24", "eth0", 0), true},
		{"fe80::/64", newAddress("fe80::1/64", "eth1", 0), false},
	} {
		network := Network{"eth0", netip.MustParsePrefix(test.subnet)}
		if actual := network.Contains(test.address); actual != test.expected {
			t.Errorf("%s on eth0 contains %v on %s = %t", test.subnet, test.address, test.address.InterfaceName, actual)
		}
	}
}
