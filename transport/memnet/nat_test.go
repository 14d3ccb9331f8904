package memnet

import (
	"net"
	"net/netip"
	"testing"
	"testing/synctest"
	"time"
)

// sendProbe returns the source address that receiver sees, or zero if the datagram is dropped.
func sendProbe(sender *Conn, to netip.AddrPort, receiver *Conn) netip.AddrPort {
	sender.WriteTo([]byte("probe"), net.UDPAddrFromAddrPort(to))
	time.Sleep(time.Second)
	select {
	case d := <-receiver.inbox:
		return d.From
	default:
		return netip.AddrPort{}
	}
}

func TestHolePunching(t *testing.T) {
	for _, test := range []struct {
		first, second NATType
		expected      bool
	}{{Cone, Cone, true}, {Cone, Symmetric, false}, {Symmetric, Symmetric, false}, {Cone, NoUDP, false}} {
		synctest.Test(t, func(t *testing.T) {
			network := New(1, Link{RoundTrip: 60 * time.Millisecond})
			server := network.Listen("203.0.113.1:1")
			first := network.AddRouter("203.0.113.2", test.first).Listen("192.168.2.2:1")
			second := network.AddRouter("203.0.113.3", test.second).Listen("192.168.3.2:1")
			firstAddr, secondAddr := sendProbe(first, server.GetAddr(), server), sendProbe(second, server.GetAddr(), server)
			if sendProbe(first, secondAddr, second).IsValid() {
				t.Errorf("%+v: an unsolicited datagram passed the filter", test)
			}
			if isDirect := sendProbe(second, firstAddr, first).IsValid(); isDirect != test.expected {
				t.Errorf("%+v: isDirect = %v", test, isDirect)
			}
		})
	}
}

func TestMappingLifetime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := New(1, Link{})
		server := network.Listen("203.0.113.1:1")
		router := network.AddRouter("203.0.113.2", Symmetric)
		client, neighbor := router.Listen("192.168.2.2:1"), router.Listen("192.168.2.3:1")
		checkDelivery := func(name string, source netip.AddrPort, expected bool) {
			if source.IsValid() != expected {
				t.Errorf("%s: source = %v, expected delivery = %v", name, source, expected)
			}
		}
		mapped := sendProbe(client, server.GetAddr(), server)
		checkDelivery("reply", sendProbe(server, mapped, client), true)
		checkDelivery("same LAN", sendProbe(neighbor, client.GetAddr(), client), true)
		checkDelivery("hairpin", sendProbe(neighbor, mapped, client), false)
		time.Sleep(MappingTimeout)
		checkDelivery("after timeout", sendProbe(server, mapped, client), false)
		mapped = sendProbe(client, server.GetAddr(), server)
		router.Rebind("203.0.113.2")
		checkDelivery("after rebind", sendProbe(server, mapped, client), false)
		mapped = router.MapPort(client)
		checkDelivery("static mapping", sendProbe(server, mapped, client), true)
		if source := sendProbe(client, server.GetAddr(), server); source != mapped {
			t.Errorf("reply through the static mapping has source %v, expected %v", source, mapped)
		}
	})
}
