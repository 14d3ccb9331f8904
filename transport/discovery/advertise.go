package discovery

import (
	"log/slog"

	"tanks/transport/internal/mdns"
	"tanks/transport/netaddr/netif"
)

// Advertiser advertises a game until it is closed. It is not safe for concurrent use.
type Advertiser struct {
	responder *mdns.Responder
	info      Info
}

// Advertise offers the game on port at the addresses that listAddresses returns,
// and follows changes to them. While there are none, it has no socket open. logger may be nil.
func Advertise(port uint16, listAddresses func() []netif.Address, info Info, logger *slog.Logger) *Advertiser {
	return &Advertiser{mdns.StartResponder(mdns.Service{Type: serviceType, Port: port, Text: info.encodeText()}, listAddresses, logger), info}
}

// Update replaces the game's Info. It sends nothing if info is unchanged.
func (a *Advertiser) Update(info Info) {
	if info != a.info {
		a.info = info
		a.responder.SetText(info.encodeText())
	}
}

// Close withdraws the advertisement.
func (a *Advertiser) Close() { a.responder.Close() }
